"""Made-up records with the noise of real ones: long tails, gaps, and rare values that mean nothing."""

import random
from datetime import datetime, timedelta

TODAY = datetime(2026, 10, 1)
_FIRST_NAMES = (
    "Maria Jonas Aiko Liam Fatima Noah Elena Omar Sofia Lucas Amara Felix Ines Mateo Hana Viktor Chloe Ravi Greta "
    "Diego Nadia Oscar Yuki Emil Zara Pablo Freya Kofi Lena Marco Anouk Tariq Ida Bruno Mei Sven Leila Hugo Nora Chidi"
)
_LAST_NAMES = (
    "Keller Novak Tanaka Murphy Haddad Jensen Rossi Okafor Silva Dubois Larsen Costa Weber Kowalski Chen Petrov Moreau "
    "Berg Alvarez Sato Fischer Mensah Varga Nielsen Khan Romano Lindqvist Park Horvat Meyer O'Neill Yilmaz Bauer Singh"
)


class Chance(random.Random):
    """A seeded source of values."""

    def __init__(self, seed):
        super().__init__(seed)
        self._numbers = set()

    def pick_skewed(self, *values):
        """The first is the commonest, and the last is rare."""
        return self.choices(values, [1 / rank**2 for rank in range(1, len(values) + 1)])[0]

    def pick_some(self, *values):
        return sorted({self.pick_skewed(*values) for _ in range(self.pick_skewed(1, 0, 2, 3))})

    def sometimes(self, share, value, otherwise=None):
        return value if self.random() < share else otherwise

    def pick_time(self, fewest_days_ago, most_days_ago):
        return f"{TODAY - timedelta(days=self.uniform(fewest_days_ago, most_days_ago)):%Y-%m-%dT%H:%M:%SZ}"

    def pick_date(self, fewest_days_ago, most_days_ago):
        """A negative number of days is in the future."""
        return self.pick_time(fewest_days_ago, most_days_ago)[:10]

    def pick_number(self):
        """One that has not been given before."""
        while (number := self.randrange(100_000, 1_000_000)) in self._numbers:
            pass
        self._numbers.add(number)
        return number

    def pick_id(self, prefix):
        return f"{prefix}_{self.getrandbits(48):012x}"

    def pick_person(self):
        return self.choice(_FIRST_NAMES.split()), self.choice(_LAST_NAMES.split())

    def pick_mobile(self):
        return f"{self.pick_skewed('07700 900', '+447700900', '07700900')}{self.randrange(1000):03}"

    def pick_note(self, *notes):
        """Most records have none, and a few of those have an empty one."""
        return self.sometimes(0.05, self.choice(notes), self.sometimes(0.1, ""))


def make_pupil(chance, last_year=None, **given):
    """`last_year` is the year in which a former pupil left."""
    first, last = chance.pick_person()
    last += chance.sometimes(0.04, "-" + chance.pick_person()[1], "")
    group = chance.pick_skewed(11, 10, 9, 8, 7) if last_year else chance.randrange(7, 12)
    first_year = (last_year or TODAY.year + 1) - group + 6
    left_on = chance.sometimes(0.02, f"17/07/{last_year}", f"{last_year}-{chance.pick_skewed('07-17', '03-28')}")
    return {
        "id": f"P{chance.pick_number()}",
        "name": f"{first} {last}",
        "given_name": first,
        "family_name": last,
        "born_on": add_days(f"{first_year - 12}-09-01", chance.randrange(365)),
        "year_group": group,
        "house": chance.sometimes(0.97, chance.choice(["Kestrel", "Heron", "Osprey", "Merlin"])),
        "home_language": chance.pick_skewed("English", "Polish", "Urdu", "english", "Romanian", "Tigrinya"),
        "meals": chance.pick_skewed("paid", "packed lunch", "free", "goes home"),
        "attendance_percent": round(max(90, 100 - chance.expovariate(1 / 3)), 1),
        "attendance_action": None,
        "joined_on": f"{first_year}-09-{chance.pick_skewed('03', '04', '21')}",
        "left_on": left_on if last_year else None,
        "note": chance.pick_note("Inhaler in the office", "Bus pass", "sibling in sixth form", "Plays the cello"),
    } | given


def make_product(chance, **given):
    grams = chance.pick_skewed(500, 1000, 250, 400, 2500, 75, 25_000, 8)
    reorder_level = given.get("reorder_level") or chance.pick_skewed(24, 48, 12, 120, 600)
    food = chance.choice(["Oats", "Lentils", "Rice", "Cocoa", "Almonds", "Sea salt", "Paprika", "Flour", "Raisins"])
    return {
        "id": chance.pick_number(),
        "name": food + chance.pick_skewed("", ", organic", ", value", " (new pack)", " PROMO"),
        "barcode": chance.sometimes(0.95, f"{chance.pick_skewed('5012345', '4006381', '0')}{chance.pick_number()}"),
        "supplier": chance.pick_skewed("Brightwell Mills", "Oster & Sons", "Terra Import", "OSTER AND SONS", "Kivu"),
        "bin": f"{chance.pick_skewed('A', 'B', 'C', 'MEZZ')}-{chance.randrange(1, 40):02}-{chance.randrange(1, 6)}",
        "status": "active",
        "on_hand": reorder_level + int(chance.lognormvariate(3.5, 1.3)),
        "reorder_level": reorder_level,
        "case_size": chance.pick_skewed(12, 6, 24, 10, 1),
        "label_weight": f"{grams / 1000:g} kg" if grams >= 1000 else f"{grams} {chance.sometimes(0.03, 'G', 'g')}",
        "weight_grams": grams,
        "cost_cents": round(grams**0.7 * chance.lognormvariate(0.8, 0.6)) + 10,
        "counted_on": chance.sometimes(0.93, chance.pick_date(0, 400)),
        "note": chance.pick_note("Keep dry", "Do not stack", "label in French", "Moved from the old shed"),
    } | given


def make_order(chance, **given):
    lines = len(given.get("line_states", [])) or chance.pick_skewed(1, 2, 3, 4, 7)
    return {
        "id": f"SO-{chance.pick_number()}",
        "customer": chance.pick_person()[1] + chance.pick_skewed(" Stores", " Cafe", " Bakery", " Catering Ltd"),
        "customer_ref": chance.sometimes(0.4, f"{chance.pick_skewed('PO', 'po ', '#')}{chance.pick_number()}"),
        "country": chance.pick_skewed("GB", "IE", "FR", "NL", "JE", "MT"),
        "channel": chance.pick_skewed("web", "edi", "phone", "rep"),
        "carrier": chance.pick_skewed("own van", "parcel", "pallet", "collects"),
        "priority": chance.pick_skewed("standard", "next day", "low"),
        "status": "picking",
        "line_states": ["waiting"] * lines,
        "total_cents": round(lines * chance.lognormvariate(8.3, 0.9)),
        "picker": chance.pick_skewed("ida.b", "kofi.m", "agency-3", "marco.r", "agency-11"),
        "placed_at": chance.pick_time(0, 1 + chance.expovariate(1 / 3)),
        "note": chance.pick_note("Ring the back bell", "No deliveries on Monday", "tail lift", "First order"),
    } | given


def make_booking(chance, nights=None, **given):
    first, last = chance.pick_person()
    arrival = given.get("arrival") or chance.pick_date(-200, -45)
    prices = {"double": 11_000, "twin": 10_500, "single": 7_500, "family": 16_000, "suite": 34_000}
    room_type = chance.pick_skewed(*prices)
    return {
        "id": chance.pick_id("bkg"),
        "guest": chance.sometimes(0.04, f"{last.upper()}/{first.upper()}", f"{first} {last}"),
        "email": chance.sometimes(0.9, f"{first.lower()}{chance.pick_number()}@post.example"),
        "country": chance.pick_skewed("AT", "DE", "IT", "US", "GB", "KR", "NZ"),
        "room_type": room_type,
        "adults": 1 if room_type == "single" else chance.pick_skewed(2, 1),
        "children": chance.randrange(1, 4) if room_type == "family" else 0,
        "rate": chance.pick_skewed("saver", "flexible", "corporate", "Saver", "group"),
        "nightly_cents": round(prices[room_type] * chance.lognormvariate(0, 0.2) / 100) * 100,
        "channel": chance.pick_skewed("agency", "website", "phone", "tour operator"),
        "status": "confirmed",
        "arrival": arrival,
        "departure": add_days(arrival, nights or chance.pick_skewed(2, 1, 3, 4, 7, 14)),
        "note": chance.pick_note("High floor", "Arrives after midnight", "brings a dog", "Anniversary"),
    } | given


def make_claim(chance, **given):
    per_euro = {"EUR": 1, "GBP": 0.85, "CHF": 0.94, "DKK": 7.46, "HUF": 395}
    currency = given.get("currency") or chance.pick_skewed("EUR", "GBP", "CHF", "DKK")
    amount_eur = given.get("amount_eur") or round(chance.lognormvariate(6.8, 1) + 50, 2)
    amount = round(float(amount_eur * per_euro[currency]), 2)
    quote = chance.pick_skewed("{} {:,.2f}", "{} {:,.2f} incl. VAT", "Total {}{:,.2f}", "approx. {} {:,.0f}")
    return {
        "id": f"CL-{chance.pick_number()}",
        "policy_number": f"{chance.pick_skewed('H', 'HX', 'old/')}{chance.pick_number()}",
        "claimant": " ".join(chance.pick_person()),
        "peril": chance.pick_skewed("water", "storm", "theft", "fire", "impact", "lightning"),
        "status": "open",
        "handler": chance.pick_skewed("n.horvat", "s.park", "e.moreau", "t.yilmaz", "temp02"),
        "currency": currency,
        "amount": amount,
        "amount_eur": amount_eur,
        "repair_quote": quote.format(currency, amount),
        "reserve": amount,
        "reported_on": chance.pick_date(30, 30 + chance.expovariate(1 / 60)),
        "payment_method": chance.pick_skewed("transfer", "card refund", "cheque"),
        "payment_ref": None,
        "paid_on": None,
        "note": chance.pick_note("Photos received", "Call after 5pm", "broker chasing", "Tenant, not owner"),
    } | given


def make_runner(chance, **given):
    system = chance.pick_skewed("linux", "windows", "macos", "freebsd")
    last_seen_at = given.get("last_seen_at", chance.pick_time(0, chance.pick_skewed(0.01, 2, 60)))
    return {
        "id": chance.pick_number(),
        "name": f"{chance.pick_skewed('build', 'test', 'deploy', 'DESKTOP', 'tmp')}-{chance.getrandbits(20):05x}",
        "os": system,
        "arch": "arm64" if system == "macos" else chance.pick_skewed("x64", "arm64"),
        "agent_version": chance.pick_skewed("3.1.2", "3.0.4", "2.9.3", "2.9.0", "3.2.0"),
        "pool": chance.pick_skewed("shared", "mobile", "data", "security", "lab"),
        "labels": chance.pick_some("docker", "large", "ssd", "gpu", "vpn"),
        "paused": False,
        "concurrency": chance.pick_skewed(1, 2, 4, 8, 32),
        "jobs_run": int(chance.lognormvariate(5, 2)) if last_seen_at else 0,
        "registered_at": chance.pick_time(600, 1500),
        "last_seen_at": last_seen_at,
        "note": chance.pick_note("Under Emil's desk", "spot instance", "Disk replaced", "Slow network"),
    } | given


def make_artifact(chance, **given):
    number = chance.randrange(100, 5000)
    branch = chance.pick_skewed("main", f"bugfix/{number}", f"OPS-{number}-retry", "nightly", "wip/ines/new_ui")
    return {
        "id": chance.pick_id("art"),
        "project": chance.pick_skewed("web", "api", "android", "infra", "docs-old"),
        "name": chance.pick_skewed("test-report.xml", "coverage.zip", "dist.tar.gz", "screenshots.zip", "core"),
        "build": chance.pick_number(),
        "commit": f"{chance.getrandbits(40):010x}",
        "ref": f"refs/heads/{branch}",
        "branch": branch,
        "trigger": chance.pick_skewed("push", "schedule", "manual", "api"),
        "build_result": chance.pick_skewed("passed", "failed", "cancelled", "timed out"),
        "bytes": int(chance.lognormvariate(13, 2.4)),
        "downloads": int(chance.lognormvariate(-0.5, 1.5)),
        "pinned": chance.random() < 0.03,
        "created_at": chance.pick_time(0, 88),
        "note": chance.pick_note("Second attempt", "cache was cold", "Built on the new image"),
    } | given


def make_membership(chance, **given):
    fees = {"adult": 3900, "off-peak": 2700, "corporate": 3300, "all clubs": 6500, "junior": 1800}
    plan = given.get("plan") or chance.pick_skewed("adult", "off-peak", "corporate", "all clubs")
    return {
        "id": chance.pick_id("mem"),
        "name": chance.sometimes(0.03, " ".join(chance.pick_person()).lower(), " ".join(chance.pick_person())),
        "born_on": chance.pick_date(8100, 8100 + min(chance.expovariate(1 / 9000), 24_000)),
        "mobile": chance.sometimes(0.92, chance.pick_mobile()),
        "plan": plan,
        "club": chance.pick_skewed("Canal Street", "Westfield", "The Baths", "Campus"),
        "status": chance.sometimes(0.05, "frozen", "active"),
        "monthly_pence": fees[plan] - chance.pick_skewed(0, 200, 401, 1000),
        "price_locked": chance.random() < 0.08,
        "pays_by": chance.pick_skewed("direct debit", "card", "cash", "voucher"),
        "locker": chance.sometimes(0.1, chance.randrange(1, 400)),
        "visits_last_month": min(int(chance.lognormvariate(1.2, 1.1)), 55),
        "joined_on": chance.pick_date(5, 1400),
        "note": chance.pick_note("Lost fob twice", "Knee injury", "friend referral", "Swims only"),
    } | given


def add_days(day, days):
    return f"{datetime.fromisoformat(day) + timedelta(days=days):%Y-%m-%d}"


APIS = {
    "school": {"pupil": make_pupil},
    "warehouse": {"product": make_product, "order": make_order},
    "hotel": {"booking": make_booking},
    "insurance": {"claim": make_claim},
    "ci": {"runner": make_runner, "artifact": make_artifact},
    "gym": {"membership": make_membership},
}
"""The kinds of record that each API has."""
