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
FIRST_NAMES, LAST_NAMES = _FIRST_NAMES.split(), _LAST_NAMES.split()
COMPANIES = [
    first + second
    for first in ("North", "Blue", "Iron", "Bright", "Oak", "Silver", "Rapid", "Clear", "Summit", "Harbor")
    for second in ("field", "works", "line", "stone", "gate", "labs")
]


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

    def pick_number(self):
        """One that has not been given before."""
        while (number := self.randrange(100_000, 1_000_000)) in self._numbers:
            pass
        self._numbers.add(number)
        return number

    def pick_id(self, prefix):
        return f"{prefix}_{self.getrandbits(48):012x}"

    def pick_person(self):
        return self.choice(FIRST_NAMES), self.choice(LAST_NAMES)


def make_host(chance, **given):
    env = given.get("env") or chance.pick_skewed("production", "staging", "development")
    role = chance.pick_skewed("web", "worker", "api", "db", "cache", "queue", "search", "bastion")
    short = given.pop("named_as", {"production": "prd", "staging": "stg", "development": "dev"}[env])
    return {
        "id": chance.pick_id("host"),
        "hostname": f"{role}-{short}-{chance.pick_number()}",
        "env": env,
        "role": role,
        "region": chance.pick_skewed("eu-west", "us-east", "eu-north", "us-west", "ap-south"),
        "os": chance.pick_skewed("ubuntu-22.04", "ubuntu-24.04", "debian-12", "rhel-9", "windows-2022", "centos-7"),
        "status": chance.sometimes(0.04, "maintenance", "running"),
        "team": chance.pick_skewed("platform", "payments", "data", "growth", "mobile", "security"),
        "cpu_count": chance.pick_skewed(4, 2, 8, 16, 32, 96),
        "agent_version": chance.pick_skewed("7.9.0", "7.9.2", "7.9.1"),
        "monitored": chance.random() < 0.97,
        "tags": chance.pick_some("autoscaled", "spot", "pci", "legacy", "gpu"),
        "created_at": chance.pick_time(500, 1500),
        "last_seen_at": chance.pick_time(0, 3),
        "note": chance.sometimes(0.03, chance.choice(["Disk replaced", "See the runbook", "Noisy alerts"]), ""),
    } | given


def make_product(chance, **given):
    things = {
        "kitchen": ("Skillet", "Kettle", "Knife Set", "Mixing Bowl", "Espresso Machine"),
        "garden": ("Hose", "Planter", "Pruner", "Bench"),
        "lighting": ("Desk Lamp", "Pendant", "Bulb Pack"),
        "textiles": ("Throw", "Cushion", "Rug"),
    }
    category = given.get("category") or chance.pick_skewed(*things)
    price = given.get("price") or min(round(chance.lognormvariate(3.6, 0.9)), 900) + chance.pick_skewed(0.99, 0.5, 0.95)
    finish = chance.choice(["Oak", "Steel", "Copper", "Slate", "Linen", "Matte Black", "Classic", "Compact"])
    return {
        "id": chance.pick_number(),
        "sku": f"{category[:3].upper()}-{chance.pick_number()}",
        "title": f"{finish} {chance.choice(things[category])}{chance.sometimes(0.2, ', large', '')}",
        "category": category,
        "brand": chance.pick_skewed(*COMPANIES[:14]),
        "price": price,
        "cost": round(price * chance.uniform(0.35, 0.7), 2),
        "stock": chance.sometimes(0.1, 0, int(chance.lognormvariate(3, 1.3))),
        "status": chance.pick_skewed("active", "draft", "preorder"),
        "legacy_weight": f"{chance.lognormvariate(0.3, 1) + 0.05:.2f} kg",
        "shipping_grams": None,
        "rating": chance.sometimes(0.8, round(chance.triangular(1, 5, 4.6), 1)),
        "updated_at": chance.pick_time(0, 400),
    } | given


def make_contact(chance, **given):
    (first, last), company = chance.pick_person(), chance.choice(COMPANIES)
    domain = given.pop("domain", f"{company.lower()}.example")
    local = f"{first}.{last}{chance.pick_number()}".lower().replace("'", "")
    return {
        "id": chance.pick_id("con"),
        "name": f"{first} {chance.sometimes(0.05, 'J. ', '')}{last}",
        "first_name": first,
        "email": f"{local}@{domain}",
        "phone": chance.sometimes(0.7, f"+1{chance.randrange(201, 990)}55501{chance.randrange(100):02}"),
        "company": chance.sometimes(0.9, company),
        "country": chance.pick_skewed("US", "DE", "GB", "FR", "NL", "CA", "SE", "JP", "BR", "NZ"),
        "stage": chance.pick_skewed("lead", "customer", "prospect", "churned", "partner"),
        "source": chance.pick_skewed("web form", "import", "event", "referral"),
        "subscribed": chance.random() < 0.8,
        "lifetime_value": chance.sometimes(0.4, round(chance.lognormvariate(6, 1.5)), 0),
        "created_at": chance.pick_time(400, 2000),
    } | given


def make_ticket(chance, **given):
    trouble = chance.choice(["Cannot open", "Question about", "Error in", "Slow", "Please change", "Missing"])
    topic = chance.choice(["invoice", "export", "dashboard", "sign-in", "report", "mobile app", "webhook"])
    return {
        "id": chance.pick_number(),
        "subject": f"{chance.sometimes(0.1, 'Re: ', '')}{trouble} {topic}",
        "status": chance.pick_skewed("open", "pending", "on_hold"),
        "priority": chance.pick_skewed("normal", "low", "high", "urgent"),
        "channel": chance.pick_skewed("email", "web", "chat", "phone", "api"),
        "assignee": chance.sometimes(0.9, chance.choice(["Tom Berg", "Ines Costa", "Kofi Mensah", "Mei Chen"])),
        "customer_id": chance.pick_id("cus"),
        "plan": chance.pick_skewed("free", "business", "enterprise"),
        "language": chance.pick_skewed("en", "de", "fr", "es", "ja", "pt"),
        "tags": chance.pick_some("billing", "bug", "how-to", "feedback", "vip", "escalated"),
        "replies": int(chance.lognormvariate(1, 0.9)),
        "updated_at": chance.pick_time(0, 25),
    } | given


def make_charge(chance, **given):
    return {
        "id": chance.pick_id("ch"),
        "description": f"Order {chance.pick_number()}",
        "customer_id": chance.pick_id("cus"),
        "amount": round(chance.lognormvariate(8.3, 1)) + 200,
        "amount_refunded": 0,
        "currency": chance.pick_skewed("usd", "eur", "gbp", "cad", "chf"),
        "method": chance.pick_skewed("card", "wallet", "debit", "transfer"),
        "status": "succeeded",
        "event": chance.choice(["Jazz Night", "Winter Gala", "Film Week"]),
        "risk_score": int(chance.triangular(0, 90, 10)),
        "created_at": chance.pick_time(5, 90),
    } | given


def make_invoice(chance, **given):
    return {
        "id": chance.pick_id("in"),
        "number": f"INV-{chance.pick_number()}",
        "customer": chance.choice(COMPANIES),
        "total": round(chance.lognormvariate(6, 1.2), 2),
        "currency": chance.pick_skewed("usd", "eur", "gbp", "cad", "chf"),
        "status": chance.pick_skewed("paid", "open", "overdue"),
        "terms": chance.pick_skewed("net 30", "net 14", "on receipt", "net 60"),
        "issued_on": chance.pick_time(0, 900)[:10],
        "memo": chance.sometimes(0.08, f"PO {chance.pick_number()}"),
    } | given


def make_user(chance, **given):
    first, last = chance.pick_person()
    return {
        "id": chance.pick_id("usr"),
        "name": f"{first} {last}",
        "email": f"{first}.{last}{chance.pick_number()}@corp.example".lower().replace("'", ""),
        "department": chance.pick_skewed("Sales", "Engineering", "Support", "Finance", "People", "Legal"),
        "office": chance.pick_skewed("Berlin", "Austin", "Remote", "London", "Tokyo"),
        "employment": chance.pick_skewed("employee", "contractor", "intern"),
        "licence": "pro",
        "mfa": chance.random() < 0.93,
        "groups": chance.pick_some("everyone", "vpn", "wiki-editors", "on-call", "admins"),
        "last_login_at": chance.pick_time(0, 80),
    } | given


APIS = {
    "fleet": {"host": make_host},
    "shop": {"product": make_product},
    "crm": {"contact": make_contact},
    "helpdesk": {"ticket": make_ticket},
    "billing": {"charge": make_charge, "invoice": make_invoice},
    "directory": {"user": make_user},
}
"""The kinds of record that each API has."""
