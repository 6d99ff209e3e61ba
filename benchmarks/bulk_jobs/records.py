"""Made-up records with the noise of real ones: long tails, gaps, and rare values that mean nothing."""

import random
from collections import Counter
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
        self._logins = Counter()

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

    def pick_login(self, first, last):
        """One that has not been given before: namesakes get a number."""
        login = f"{first}.{last}".lower().replace("'", "")
        self._logins[login] += 1
        return login if self._logins[login] == 1 else f"{login}{self._logins[login]}"

    def pick_email(self, first, last):
        domain = self.pick_skewed("post.example", "inbox.example", "webmail.example", "uni.example", "isp.example")
        email = f"{self.pick_login(first, last)}@{domain}"
        return self.sometimes(0.03, email.capitalize(), email)

    def pick_mobile(self):
        return f"{self.pick_skewed('206-555-', '+1503555', '(208) 555 ')}01{self.randrange(100):02}"

    def pick_note(self, *notes):
        """Most records have none, and a few of those have an empty one."""
        return self.sometimes(0.05, self.choice(notes), self.sometimes(0.1, ""))


def make_product(chance, **given):
    cost_cents = round(chance.lognormvariate(6.4, 1)) + 60
    markup = 1.5 + chance.lognormvariate(-0.7, 0.6)
    article = chance.choice(["Trowel", "Planter", "Lantern", "Doormat", "Hose reel", "Bird feeder", "Twine", "Candle"])
    return {
        "id": chance.pick_number(),
        "name": article + chance.pick_skewed("", ", large", ", green", " (set of 3)", " - NEW", " 2nd quality"),
        "barcode": chance.sometimes(0.94, f"{chance.pick_skewed('5012345', '8712345', '0')}{chance.pick_number()}"),
        "supplier": chance.pick_skewed("Fernlea", "Van Aken BV", "Moss & Daughter", "FERNLEA LTD", "Hokuto"),
        "range": chance.pick_skewed("core", "garden", "gifts", "trade"),
        "status": "active",
        "stock_main": int(chance.lognormvariate(3.6, 1.3)),
        "stock_overflow": chance.sometimes(0.12, int(chance.lognormvariate(4, 1)) + 1, 0),
        "case_size": chance.pick_skewed(6, 12, 1, 24, 50),
        "sold_last_december": int(chance.lognormvariate(2.6, 1.4)),
        "cost_cents": cost_cents,
        "price_cents": round(cost_cents * markup / 10) * 10 + chance.pick_skewed(9, 5, 0),
        "created_by": chance.pick_skewed("import", "greta", "omar"),
        "created_at": chance.pick_time(300, 2500),
        "counted_on": chance.sometimes(0.92, chance.pick_date(0, 420)),
        "note": chance.pick_note("Fragile", "top shelf only", "Box says 8, holds 6", "Photo is out of date"),
    } | given


def make_booking(chance, **given):
    first, last = chance.pick_person()
    arrival = given.get("arrival") or chance.pick_date(-2 - min(chance.expovariate(1 / 50), 300), -1)
    prices = {"double": 12_500, "twin": 11_500, "single": 8_000, "apartment": 19_000, "suite": 31_000}
    room_type = chance.pick_skewed(*prices)
    nightly_cents = round(prices[room_type] * chance.lognormvariate(0, 0.25) / 50) * 50
    wishes = "Quiet room please", "cot for the baby", "Invoice to my company", "Gluten free", "not next to the lift"
    return {
        "id": chance.pick_id("bkg"),
        "guest": chance.sometimes(0.05, f"{last.upper()}, {first}", f"{first} {last}"),
        "email": chance.sometimes(0.88, chance.pick_email(first, last)),
        "country": chance.pick_skewed("DE", "NL", "CH", "GB", "US", "JP", "IS"),
        "channel": chance.pick_skewed("portal", "website", "phone", "travel agent"),
        "status": "confirmed",
        "building": chance.pick_skewed("main house", "garden wing"),
        "room_type": room_type,
        "adults": 1 if room_type == "single" else chance.pick_skewed(2, 1, 3),
        "arrival": arrival,
        "departure": add_days(arrival, chance.pick_skewed(2, 1, 3, 5, 7, 21)),
        "nightly_cents": nightly_cents,
        "deposit_cents": chance.pick_skewed(0, nightly_cents, 5000),
        "extras": chance.pick_some("breakfast", "parking", "bicycle", "flowers"),
        "guest_wishes": chance.sometimes(0.25, chance.pick_skewed(*wishes), chance.sometimes(0.1, "")),
    } | given


def make_claim(chance, **given):
    excess = chance.pick_skewed(150, 250, 100, 500, 1000)
    amount = excess + 20 + chance.lognormvariate(6.4, 1.2)
    reported_on = given.get("reported_on") or chance.pick_date(10, 12 + chance.expovariate(1 / 70))
    return {
        "id": f"CL-{chance.pick_number()}",
        "policy_number": f"{chance.pick_skewed('HC', 'HB', 'T-', 'mig/')}{chance.pick_number()}",
        "claimant": " ".join(chance.pick_person()),
        "peril": chance.pick_skewed("water", "storm", "theft", "accident", "fire", "subsidence"),
        "status": chance.pick_skewed("closed", "open", "declined", "withdrawn"),
        "handler": chance.pick_skewed("a.mensah", "l.varga", "auto", "c.romano", "temp07"),
        "currency": chance.pick_skewed("EUR", "GBP", "CHF"),
        "amount": round(amount, chance.pick_skewed(2, 0, -1)),
        "excess": excess,
        "paid": 0.0,
        "documents": chance.pick_skewed(2, 1, 3, 5, 0, 19),
        "reported_on": reported_on,
        "edited_on": chance.sometimes(0.7, add_days(reported_on, chance.randrange(10))),
        "note": chance.pick_note("Receipts checked", "prefers email", "Neighbour is a witness", "Second claim"),
    } | given


def make_ticket(chance, **given):
    subject = chance.pick_skewed("Order {}", "Cannot log in", "Re: invoice {}", "Fwd: wrong size", "", "HELP!!")
    last_message_at = given.get("last_message_at") or chance.pick_time(0, 28)
    days_open = int(chance.lognormvariate(0.8, 1.1))
    return {
        "id": chance.pick_number(),
        "subject": subject.format(chance.pick_number()),
        "requester": chance.pick_email(*chance.pick_person()),
        "source": chance.pick_skewed("email", "web form", "chat", "phone"),
        "language": chance.pick_skewed("en", "de", "fr", "en-GB", "pt"),
        "status": chance.pick_skewed("solved", "open", "pending", "on hold"),
        "priority": chance.pick_skewed("normal", "low", "high", None, "urgent"),
        "assignee": chance.pick_skewed("freya", "tariq", None, "mei", "weekend-team"),
        "tags": chance.pick_some("delivery", "billing", "account", "returns", "vip"),
        "messages": 2 + int(chance.lognormvariate(0.3, 1)),
        "opened_on": add_days(last_message_at[:10], -days_open),
        "last_message_at": last_message_at,
        "last_message_from": chance.pick_skewed("agent", "customer", "auto-reminder"),
    } | given


def make_employee(chance, **given):
    first, last = chance.pick_person()
    domain = chance.pick_skewed("ashby.example", "depot.ashby.example", "labs.ashby.example")
    return {
        "id": f"E{chance.pick_number()}",
        "name": f"{first} {last}",
        "email": f"{chance.pick_login(first, last)}@{domain}",
        "department": chance.pick_skewed("Sales", "Logistics", "Finance", "IT", "sales", "Legal"),
        "site": chance.pick_skewed("Leeds", "Derby", "Remote", "Cork", "Leeds (old mill)"),
        "contract": chance.pick_skewed("permanent", "fixed term", "apprentice", "casual"),
        "weekly_hours": chance.pick_skewed(37.5, 40.0, 30.0, 22.5, 8.0),
        "status": chance.sometimes(0.04, "on leave", "employed"),
        "started_on": chance.pick_date(400, 400 + min(chance.expovariate(1 / 2500), 13_000)),
        "left_on": None,
        "unused_holiday_days": min(round(chance.lognormvariate(1, 0.9) * 2) / 2, 28.0),
        "carried_over_days": chance.pick_skewed(0.0, 5.0, 2.0, None, 0.5),
        "hourly_pence": 1221 + int(chance.lognormvariate(6, 1.1)),
        "note": chance.pick_note("First aider", "no Fridays", "Cycle scheme", "Joined from an agency"),
    } | given


def make_subscriber(chance, **given):
    first, last = chance.pick_person()
    name = chance.pick_skewed(f"{first} {last}", first, None, f"{first} {last}".lower())
    city, state = chance.pick_skewed(
        ("Seattle", "WA"), ("Eugene", "OR"), ("Boise", "ID"), (None, None), ("san jose", "CA"), ("Boston", "MA")
    )
    return {
        "id": chance.pick_id("sub"),
        "name": name,
        "email": chance.pick_email(first, last),
        "mobile": chance.sometimes(0.3, chance.pick_mobile()),
        "city": city,
        "state": state,
        "source": chance.pick_skewed("checkout", "footer form", "giveaway", "market stall", "import 2021"),
        "consent": chance.random() < 0.85,
        "segment": None,
        "interests": chance.pick_some("coffee", "tea", "equipment", "courses"),
        "last_bounce": chance.sometimes(0.04, "soft"),
        "orders": int(chance.lognormvariate(0, 1.3)),
        "opens": int(chance.lognormvariate(1.4, 1.4)),
        "subscribed_at": chance.pick_time(5, 1800),
    } | given


def make_patron(chance, **given):
    first, last = chance.pick_person()
    expires_on = given.get("card_expires_on") or chance.pick_date(-1000, 900)
    ages = {"adult": (19, 65), "child": (6, 17), "senior": (66, 95), "student": (18, 28), "housebound": (50, 98)}
    category = chance.pick_skewed(*ages)
    youngest, oldest = ages[category]
    last_visit_on = add_days(min(expires_on, f"{TODAY:%Y-%m-%d}"), -chance.randrange(1000))
    return {
        "id": chance.pick_number(),
        "name": chance.sometimes(0.04, f"{last}, {first}".upper(), f"{last}, {first}"),
        "email": chance.sometimes(0.7, chance.pick_email(first, last)),
        "category": category,
        "born_on": chance.pick_date(youngest * 365, oldest * 365),
        "branch": _pick_branch(chance),
        "card_expires_on": expires_on,
        "last_visit_on": chance.sometimes(0.93, last_visit_on),
        "loans_ever": int(chance.lognormvariate(2.6, 1.5)),
        "fines_owed": 0.0,
        "note": chance.pick_note("Large print", "replacement card", "Reading group", "Post came back"),
    } | given


def make_loan(chance, **given):
    due_on = given.get("due_on") or chance.pick_date(-20, 60)
    title = f"The {chance.choice(['Salt', 'Winter', 'Glass', 'Last', 'Quiet'])} {chance.choice(['Road', 'House'])}"
    return {
        "id": f"L{chance.pick_number()}",
        "patron_id": chance.pick_number(),
        "title": title + chance.pick_skewed("", ": a novel", ", vol. 2", " [2nd ed.]"),
        "format": chance.pick_skewed("book", "dvd", "audiobook", "large print", "score"),
        "branch": _pick_branch(chance),
        "status": "out",
        "lent_at": chance.pick_skewed("kiosk", "desk", "locker"),
        "lent_on": min(add_days(due_on, -chance.pick_skewed(21, 28, 42)), f"{TODAY:%Y-%m-%d}"),
        "due_on": due_on,
        "returned_on": None,
        "fine_pence": 0,
        "replacement_pence": chance.sometimes(0.95, chance.pick_skewed(899, 1299, 2000, 599, 6500)),
        "note": chance.pick_note("Spine loose", "map in the back pocket", "Donated copy", "Stain on p. 40"),
    } | given


def make_snapshot(chance, **given):
    service = chance.pick_skewed("orders-db", "search", "uploads", "grafana", "jenkins_home", "ldap")
    created_at = given.get("created_at") or chance.pick_time(0, 6)
    return {
        "id": chance.pick_id("snap"),
        "name": f"{service}-{created_at[:10]}{chance.pick_skewed('', '-2', '-pre-upgrade', ' (copy)')}",
        "environment": chance.pick_skewed("production", "staging", "dev", "prod", None),
        "region": chance.pick_skewed("eu-west", "eu-north", "us-east", "ap-south"),
        "gigabytes": int(chance.lognormvariate(3.6, 1.4)) + 1,
        "encrypted": chance.random() < 0.9,
        "created_by": chance.pick_skewed("scheduler", "terraform", "ravi", "ines"),
        "created_at": created_at,
        "retention_days": chance.pick_skewed(30, 7, 14, 90, 365),
        "restores": chance.sometimes(0.04, chance.pick_skewed(1, 2, 6), 0),
        "note": chance.pick_note("Taken under load", "retried once", "Checksum verified"),
    } | given


def make_invoice(chance, **given):
    total_cents = given.get("total_cents") or round(chance.lognormvariate(10.4, 1.2)) + 1000
    terms_days = chance.pick_skewed(30, 14, 60, 7)
    due_on = given.get("due_on") or chance.pick_date(-6, 200)
    _, owner = chance.pick_person()
    return {
        "id": f"INV-{chance.pick_number()}",
        "customer": f"{owner} {chance.pick_skewed('Trading', '& Co', 'Logistik', 'Dental', 'Holding (old account)')}",
        "country": chance.pick_skewed("DE", "NL", "AT"),
        "reference": chance.sometimes(0.6, f"{chance.pick_skewed('PO-', 'po ', '')}{chance.pick_number()}"),
        "status": "paid",
        "issued_on": add_days(due_on, -terms_days),
        "due_on": due_on,
        "total_cents": total_cents,
        "paid_cents": total_cents if given.get("status", "paid") == "paid" else 0,
        "vat_percent": None,
        "pays_by": chance.pick_skewed("transfer", "direct debit", "card", "cheque"),
        "lines": 1 + int(chance.lognormvariate(0.5, 1)),
        "collection_stage": None,
        "note": chance.pick_note("Send by post too", "new contact in accounts", "Reissued", "Framework contract"),
    } | given


def make_parcel(chance, **given):
    city, postcode = chance.pick_skewed(
        ("Leeds", "LS1 4AP"),
        ("London", "N1 9GU"),
        ("Bristol", "bs16qf"),
        ("Belfast", "BT1 5GS"),
        ("Lerwick", "ZE1 0LL"),
    )
    return {
        "id": chance.pick_id("pcl"),
        "recipient": " ".join(chance.pick_person()),
        "city": city,
        "postcode": postcode,
        "status": chance.pick_skewed("delivered", "in transit", "waiting", "returned"),
        "service": chance.pick_skewed("standard", "economy", "next day"),
        "weight": round(min(chance.lognormvariate(1, 1) + 0.1, 29), 1),
        "weight_unit": chance.sometimes(0.04, "lb", "kg"),
        "insured_pounds": chance.sometimes(0.3, chance.pick_skewed(100, 250, 50, 1500)),
        "packed_by": chance.pick_skewed("line 1", "line 2", "oscar", "agency"),
        "created_at": chance.pick_time(0, 12),
        "note": chance.pick_note("Leave with neighbour", "ring twice", "This way up", "Gate code on the label"),
    } | given


def make_account(chance, **given):
    first, last = chance.pick_person()
    last_sign_in_at = given.get("last_sign_in_at") or chance.pick_time(0, 1 + min(chance.expovariate(1 / 10), 80))
    return {
        "id": chance.pick_id("usr"),
        "name": f"{first} {last}",
        "email": chance.pick_email(first, last),
        "type": "staff",
        "licence": chance.pick_skewed("editor", "viewer"),
        "roles": [chance.pick_skewed("member", "reviewer"), *chance.sometimes(0.1, ["billing"], [])],
        "projects": chance.pick_some("atlas", "intranet", "rebrand", "audit-2026"),
        "time_zone": chance.pick_skewed("Europe/London", "Europe/Berlin", "UTC", None, "Asia/Tokyo"),
        "two_factor": chance.pick_skewed("app", None, "sms", "hardware key"),
        "session_hours": chance.pick_skewed(720, 168, 336),
        "files": int(chance.lognormvariate(2.2, 1.6)),
        "created_on": add_days(last_sign_in_at[:10], -int(chance.expovariate(1 / 500))),
        "last_sign_in_at": last_sign_in_at,
        "note": chance.pick_note("Name changed", "uses a screen reader", "Moved from the old tenant"),
    } | given


def _pick_branch(chance):
    return chance.pick_skewed("Central", "Northgate", "Millbrook", "Mobile van")


def add_days(day, days):
    return f"{datetime.fromisoformat(day) + timedelta(days=days):%Y-%m-%d}"


APIS = {
    "warehouse": {"product": make_product},
    "hotel": {"booking": make_booking},
    "insurance": {"claim": make_claim},
    "helpdesk": {"ticket": make_ticket},
    "personnel": {"employee": make_employee},
    "newsletter": {"subscriber": make_subscriber},
    "library": {"patron": make_patron, "loan": make_loan},
    "cloud": {"snapshot": make_snapshot},
    "billing": {"invoice": make_invoice},
    "shipping": {"parcel": make_parcel},
    "directory": {"account": make_account},
}
"""The kinds of record that each API has."""
