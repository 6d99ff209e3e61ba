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
_BRANCHES = "Central", "Eastgate", "Riverside", "Northfield", "Mobile Library"
_DEPOTS = "Airport", "Main Station", "Harbour", "Trade Fair"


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


def make_member(chance, **given):
    first, last = chance.pick_person()
    address = f"{first[0]}{last}{chance.pick_number()}@{chance.pick_skewed('post', 'inbox', 'uni', 'school')}.example"
    return {
        "id": chance.pick_number(),
        "name": chance.sometimes(0.02, f"{last.upper()}, {first}", f"{first} {last}"),
        "email": chance.sometimes(0.8, address.lower().replace("'", "")),
        "category": chance.pick_skewed("adult", "child", "senior", "student", "housebound", "staff"),
        "branch": chance.pick_skewed(*_BRANCHES),
        "language": chance.pick_skewed("en", "pl", "ur", "cy", "so"),
        "loan_limit": chance.pick_skewed(12, 6, 20, 30, 3),
        "open_loans": chance.pick_skewed(0, 1, 2, 3),
        "owed_cents": chance.sometimes(0.12, 25 * chance.randrange(1, 60), 0),
        "newsletter": chance.random() < 0.3,
        "joined_on": chance.pick_date(1500, 7000),
        "expires_on": chance.pick_date(-700, -1),
        "note": chance.pick_note("Card replaced", "Prefers large print", "Reading group", "moved house"),
    } | given


def make_loan(chance, **given):
    due_on = given.get("due_on") or chance.pick_date(-21, 15)
    renewals = chance.pick_skewed(0, 1, 2, 3)
    opening = chance.choice(["The Last", "A Short History of the", "Beyond the", "The Quiet", "Letters from the"])
    return {
        "id": chance.pick_id("loan"),
        "member_id": chance.pick_number(),
        "barcode": f"{chance.pick_skewed('30120', 'B', '00')}{chance.pick_number()}",
        "title": f"{opening} {chance.choice(['Orchard', 'Tide', 'Atom', 'Border', 'Lighthouse', 'Kitchen'])}",
        "author": chance.sometimes(0.96, " ".join(chance.pick_person())),
        "format": chance.pick_skewed("paperback", "hardback", "dvd", "audiobook", "large print", "score"),
        "branch": chance.pick_skewed(*_BRANCHES),
        "status": "out",
        "lent_on": _add_days(due_on, -21 * (renewals + 1)),
        "due_on": due_on,
        "renewals": renewals,
        "self_service": chance.random() < 0.7,
        "replacement_cents": round(chance.lognormvariate(2.6, 0.6)) * 100 + 99,
        "note": chance.pick_note("Spine loose", "Map in the back pocket", "Gift copy"),
    } | given


def make_appointment(chance, **given):
    day = given.get("date") or chance.pick_date(-90, -1)
    hour, minute = chance.choice([8, 9, 9, 10, 10, 11, 13, 14, 15, 16, 17]), chance.pick_skewed(0, 30, 15, 45, 10)
    texts_allowed = chance.random() < 0.85
    return {
        "id": chance.pick_id("apt"),
        "patient": " ".join(chance.pick_person()),
        "mobile": chance.pick_mobile() if texts_allowed else None,
        "texts_allowed": texts_allowed,
        "clinician": chance.pick_skewed("Dr Varga", "Dr Okafor", "Nurse Silva", "Dr Lindqvist", "Dr Sato"),
        "site": chance.pick_skewed("High Street", "Mill Lane", "Parkside"),
        "type": chance.pick_skewed("check-up", "follow-up", "blood test", "vaccination", "first visit", "dressing"),
        "status": "booked",
        "date": day,
        "start": f"{hour:02}:{minute:02}",
        "diary_time": f"{hour % 12}:{minute:02} {'AM' if hour < 12 else 'PM'}",
        "minutes": chance.pick_skewed(15, 10, 30, 20, 60),
        "booked_on": _add_days(min(day, f"{TODAY:%Y-%m-%d}"), -chance.randrange(1, 60)),
        "note": chance.pick_note("Needs step-free access", "Interpreter booked", "fasting", "Comes with a carer"),
    } | given


def make_vehicle(chance, **given):
    models = {
        "compact": ("Golf", "Corolla", "Astra"),
        "economy": ("Corsa", "Yaris", "208"),
        "suv": ("Kona", "XC40"),
        "van": ("Transit", "Vivaro"),
        "minibus": ("Sprinter",),
    }
    group = chance.pick_skewed(*models)
    year = given.get("model_year") or chance.pick_skewed(2025, 2024, 2026, 2023)
    return {
        "id": chance.pick_id("veh"),
        "plate": f"{chance.choice('BHKM')}{chance.sometimes(0.05, ' ', '-')}{chance.pick_number()}",
        "model": chance.choice(models[group]),
        "group": group,
        "model_year": year,
        "fuel": chance.pick_skewed("petrol", "diesel", "hybrid"),
        "gearbox": chance.pick_skewed("manual", "automatic"),
        "colour": chance.pick_skewed("white", "grey", "black", "blue", "Silver", "red", "orange"),
        "depot": chance.pick_skewed(*_DEPOTS),
        "status": chance.pick_skewed("rented", "available", "cleaning", "in repair"),
        "odometer_km": round((2027 - year) * chance.lognormvariate(9.8, 0.4)),
        "daily_rate": round(chance.lognormvariate(3.3, 0.6)) + 25,
        "emissions_test_due": chance.pick_date(-500, -1),
        "note": chance.pick_note("Scratch on the rear door", "Tow bar", "2nd key at depot", "Winter tyres"),
    } | given


def make_rental(chance, **given):
    fuel_out = given.get("fuel_out_litres") or chance.pick_skewed(50, 45, 40, 70, 32)
    returned = given.get("status") in ("returned", "closed")
    days = chance.pick_skewed(3, 1, 2, 7, 14, 28)
    return {
        "id": chance.pick_number(),
        "driver": " ".join(chance.pick_person()),
        "licence_country": chance.pick_skewed("DE", "NL", "GB", "US", "PL", "IN", "IS"),
        "vehicle_id": chance.pick_id("veh"),
        "depot": chance.pick_skewed(*_DEPOTS),
        "status": "out",
        "channel": chance.pick_skewed("web", "broker", "counter", "corporate"),
        "cover": chance.pick_skewed("basic", "full", "own insurance"),
        "started_on": chance.pick_date(days, days + 6) if returned else chance.pick_date(0, days),
        "days": days,
        "fuel_out_litres": fuel_out,
        "fuel_in_litres": fuel_out - chance.sometimes(0.3, chance.randrange(1, 25), 0) if returned else None,
        "note": chance.pick_note("Child seat", "Flight delayed", "keys in drop box", "Second driver"),
    } | given


def make_employee(chance, **given):
    first, last = chance.pick_person()
    hours = given.get("weekly_hours") or chance.pick_skewed(40, 32, 20, 24, 37.5, 12)
    grade = given.get("grade") or chance.pick_skewed("A", "B", "C", "D")
    full_time_salary = {"A": 26_000, "B": 34_000, "C": 45_000, "D": 60_000}[grade] * chance.uniform(1, 1.3)
    return {
        "id": f"E{chance.pick_number()}",
        "name": f"{first} {last}{chance.sometimes(0.04, '-' + chance.pick_person()[1], '')}",
        "department": chance.pick_skewed("Stores", "Warehouse", "Transport", "Buying", "Finance", "IT", "Legal"),
        "grade": grade,
        "site": chance.pick_skewed("Leeds", "Bristol", "Glasgow", "Derby", "Belfast"),
        "status": chance.sometimes(0.04, "on leave", "active"),
        "contract": chance.pick_skewed("permanent", "fixed term", "seasonal", "apprentice"),
        "weekly_hours": hours,
        "salary": round(full_time_salary * hours / 40 / 50) * 50,
        "leave_days": round(25 * hours / 40),
        "started_on": chance.pick_date(300, 300 + min(chance.expovariate(1 / 1200), 11_000)),
        "left_on": None,
        "share_plan_consent": chance.pick_skewed("", "yes", None),
        "in_share_plan": False,
        "note": chance.pick_note("First aider", "Rehired", "Union rep", "paper payslip"),
    } | given


def make_dns_record(chance, **given):
    zone = chance.pick_skewed("larkmail.example", "lark.example", "larkcdn.example", "lark-labs.example")
    service = chance.pick_skewed("app", "api", "shop", "preview", "mail", "vpn")
    name = given.get("name") or f"{service}-{chance.pick_number()}"
    values = {
        "A": f"{chance.pick_skewed('203.0.113', '198.51.100', '192.0.2')}.{chance.randrange(1, 255)}",
        "CNAME": f"edge-{chance.randrange(1, 40)}.hosting.example.",
        "TXT": chance.pick_id("token"),
        "AAAA": f"2001:db8::{chance.getrandbits(16):x}",
        "MX": f"{chance.pick_skewed(10, 20, 5)} mx.post.example.",
    }
    record_type = given.get("type") or chance.pick_skewed(*values)
    return {
        "id": chance.pick_id("rec"),
        "zone": zone,
        "name": name,
        "fqdn": zone if name == "@" else f"{name}.{zone}",
        "type": record_type,
        "value": values[record_type],
        "ttl": chance.pick_skewed(3600, 300, 86400, 60, 1800, 7207),
        "enabled": chance.random() < 0.97,
        "created_by": chance.pick_skewed("terraform", "api", "console", "zone import"),
        "queries_last_week": int(chance.lognormvariate(3, 2.5)),
        "modified_at": chance.pick_time(10, 1100),
        "comment": chance.pick_note("from the old provider", "Added for the launch", "Ask networking"),
    } | given


def make_object(chance, **given):
    content_types = {"pdf": "application/pdf", "csv": "text/csv", "jpg": "image/jpeg", "zip": "application/zip"}
    extension = chance.pick_skewed(*content_types)
    folder = given.pop("folder", None) or chance.pick_skewed("uploads", "exports", "scans", "shared")
    subfolder = given.pop("subfolder", None) or chance.pick_skewed("emea", "americas", "apac", "q4/final", "Old Files")
    stem = f"{chance.choice(['summary', 'batch', 'doc', 'scan'])}-{chance.pick_number()}"
    modified_at = given.get("modified_at") or chance.pick_time(0, 260)
    return {
        "id": chance.pick_id("obj"),
        "bucket": chance.pick_skewed("team-files", "media", "analytics", "backups"),
        "key": f"{folder}/{subfolder}/{stem}{chance.sometimes(0.03, ' (1)', '')}.{extension}",
        "content_type": chance.sometimes(0.03, "application/octet-stream", content_types[extension]),
        "bytes": int(chance.lognormvariate(12.5, 2.2)),
        "storage_class": "standard",
        "owner": chance.pick_skewed("svc-ingest", "svc-web", "hana.weber", "ravi.khan", "root"),
        "encryption": chance.pick_skewed("managed", "customer key", "none"),
        "is_current": True,
        "tags": chance.pick_some("internal", "reviewed", "migrated", "pii"),
        "modified_at": modified_at,
        "last_read_at": max(modified_at, chance.pick_time(0, 200)),
    } | given


def _add_days(day, days):
    return f"{datetime.fromisoformat(day) + timedelta(days=days):%Y-%m-%d}"


APIS = {
    "library": {"member": make_member, "loan": make_loan},
    "clinic": {"appointment": make_appointment},
    "car_hire": {"vehicle": make_vehicle, "rental": make_rental},
    "hr": {"employee": make_employee},
    "dns": {"record": make_dns_record},
    "storage": {"object": make_object},
}
"""The kinds of record that each API has."""
