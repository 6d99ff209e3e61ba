"""Twenty bulk jobs. Fifteen have an everyday slip in their script, which one record in the data brings out."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.bulk_jobs.records import (
    make_account,
    make_booking,
    make_claim,
    make_employee,
    make_invoice,
    make_loan,
    make_parcel,
    make_patron,
    make_product,
    make_snapshot,
    make_subscriber,
    make_ticket,
)

_SOLD_OUT = {"stock_main": 0, "stock_overflow": 0}


class Job(NamedTuple):
    """`fill(chance, steps)` gives records, by kind, for about so many steps. `code` is right."""

    api: str
    request: str
    code: str
    fill: Callable
    fault: str = ""
    slip: tuple[str, str] | None = None
    """A part of the code, and what the agent wrote in its place."""


def _mix(kind, make, wanted, other=lambda _: {}, trap=None):
    """A `fill`. Its functions give the fields of a record that is meant, of one that is not, and of the trap."""

    def fill(chance, steps):
        rows = [make(chance, **trap(chance))] if trap else []
        while len(rows) < steps:
            rows.append(make(chance, **wanted(chance)))
        return {kind: rows + [make(chance, **other(chance)) for _ in range(len(rows) // 3)]}

    return fill


def _choose_portland_subscriber(chance):
    return {"city": chance.pick_skewed("Portland", "portland", "PORTLAND", "Portland "), "state": "OR"}


def _choose_part_paid_invoice(chance, due_on):
    total_cents = make_invoice(chance)["total_cents"]
    paid_cents = total_cents // chance.pick_skewed(2, 3, 10)
    return {"status": "part paid", "due_on": due_on, "total_cents": total_cents, "paid_cents": paid_cents}


def _choose_overdue_invoice(chance):
    due_on = chance.pick_date(17, 18 + chance.expovariate(1 / 40))
    return chance.sometimes(0.08, _choose_part_paid_invoice(chance, due_on), {"status": "sent", "due_on": due_on})


def _choose_draft_invoice(chance):
    return {"status": "draft", "due_on": chance.pick_date(-7, -5)}


def _choose_settled_invoice(chance, cents_short):
    total_cents = make_invoice(chance)["total_cents"]
    return {"total_cents": total_cents, "paid_cents": total_cents - cents_short}


def _choose_idle_editor(chance, roles=None):
    fields = {"licence": "editor", "last_sign_in_at": chance.pick_time(93, 95 + chance.expovariate(1 / 150))}
    if roles:
        fields["roles"] = roles
    return fields


def _choose_harbour_guest(chance):
    return {"type": "guest", "projects": ["harbour"], "last_sign_in_at": chance.pick_time(1, 200)}


def _choose_account_to_keep(chance):
    staff_on_project = {"projects": sorted({"harbour", *chance.pick_some("atlas", "intranet")})}
    return chance.pick_skewed({}, staff_on_project, {"type": "guest"})


def _choose_heavy_parcel(chance):
    kilograms = 30.5 + chance.expovariate(1 / 14)
    if chance.random() < 0.04:
        return {"status": "waiting", "weight": round(kilograms * 2.2046, 1), "weight_unit": "lb"}
    return {"status": "waiting", "weight": round(kilograms, 1), "weight_unit": "kg"}


def _choose_old_parcel(chance, *statuses):
    return {
        "status": chance.pick_skewed(*statuses),
        "created_at": chance.pick_time(62, 64 + chance.expovariate(1 / 90)),
    }


def _choose_approved_claim(chance):
    blank_excess = {"excess": None, "amount": round(170 + chance.lognormvariate(6.4, 1.2), 2)}
    return {"status": "approved"} | chance.sometimes(0.08, blank_excess, {})


def _choose_leaver(chance):
    return {"status": "left", "left_on": chance.pick_date(10, 390), "unused_holiday_days": 0.0}


def _choose_overdue_loan(chance):
    """One whose fine is still below what the item costs."""
    replacement_pence = chance.pick_skewed(899, 1299, 2000, 599, 6500)
    days_late = 1 + int(chance.expovariate(1 / 14)) % (replacement_pence // 15)
    return {"due_on": chance.pick_date(days_late, days_late), "replacement_pence": replacement_pence}


def _choose_lapsed_card(chance):
    category = chance.pick_skewed("adult", "senior")
    born_on = chance.pick_date(30 * 365, 65 * 365) if category == "adult" else chance.pick_date(75 * 365, 95 * 365)
    expires_on = chance.pick_date(1370, 1375 + min(chance.expovariate(1 / 600), 2000))
    return {"category": category, "born_on": born_on, "card_expires_on": expires_on}


def _choose_patron_to_keep(chance):
    in_debt = _choose_lapsed_card(chance) | {"fines_owed": chance.pick_skewed(4.5, 1.2, 12.0, 27.35)}
    return chance.sometimes(0.2, in_debt, {})


def _choose_spa_booking(chance, *treatments):
    extras = sorted([*treatments, *chance.pick_some("breakfast", "parking", "bicycle")])
    return {"arrival": chance.pick_date(-60, -31), "extras": extras}


def _choose_expired_snapshot(chance):
    retention_days = chance.pick_skewed(30, 7, 14, 90, 365)
    created_at = chance.pick_time(retention_days + 2, retention_days + 3 + chance.expovariate(1 / 120))
    return {"retention_days": retention_days, "created_at": created_at}


def _choose_delivery_ticket(chance):
    tags = sorted({"delivery", *chance.pick_some("delivery", "billing", "returns", "vip")})
    return {"status": chance.pick_skewed("open", "pending", "on hold"), "tags": tags}


def _choose_low_stock(chance):
    return {"range": "core", "stock_main": chance.randrange(14), "stock_overflow": chance.sometimes(0.1, 6, 0)}


JOBS = [
    Job(
        "newsletter",
        "Our shop in Portland, Oregon opens next month. Put the subscribers who live there in the segment pdx-opening.",
        """
for subscriber in await list_subscribers():
    city = (subscriber["city"] or "").strip().lower()
    if city == "portland" and subscriber["state"] == "OR":
        await update_subscriber(id=subscriber["id"], segment="pdx-opening")
""",
        _mix(
            "subscriber",
            make_subscriber,
            _choose_portland_subscriber,
            trap=lambda _: {"city": "Portland", "state": "ME"},
        ),
        "a wrong record: two cities have the same name",
        (' and subscriber["state"] == "OR"', ""),
    ),
    Job(
        "warehouse",
        "We're winding down the gifts range. Set the gifts that we have no stock of anywhere to discontinued.",
        """
for product in await list_products():
    stock = product["stock_main"] + product["stock_overflow"]
    if product["range"] == "gifts" and stock == 0:
        await update_product(id=product["id"], status="discontinued")
""",
        _mix(
            "product",
            make_product,
            lambda _: _SOLD_OUT | {"range": "gifts"},
            lambda chance: chance.sometimes(0.1, _SOLD_OUT | {"range": "core"}, {"stock_main": chance.randint(1, 150)}),
            lambda _: {"range": "gifts", "stock_main": 0, "stock_overflow": 48},
        ),
        "a wrong record: a second store is not counted",
        (' + product["stock_overflow"]', ""),
    ),
    Job(
        "billing",
        "Set the collection stage to reminder on part paid or sent invoices that were due before 15 September 2026.",
        """
for invoice in await list_invoices():
    status = invoice["status"]
    if (status == "part paid" or status == "sent") and invoice["due_on"] < "2026-09-15":
        await update_invoice(id=invoice["id"], collection_stage="reminder")
""",
        _mix(
            "invoice",
            make_invoice,
            _choose_overdue_invoice,
            lambda chance: chance.sometimes(0.4, {"status": "sent", "due_on": chance.pick_date(-6, 14)}, {}),
            lambda chance: _choose_part_paid_invoice(chance, "2026-10-06"),
        ),
        "a wrong record: brackets are missing around an or",
        ('(status == "part paid" or status == "sent")', 'status == "part paid" or status == "sent"'),
    ),
    Job(
        "directory",
        "We're over our seat count. Drop editors who last signed in before July 2026 to a viewer licence. Don't touch "
        "admins.",
        """
for account in await list_accounts():
    is_idle = account["last_sign_in_at"] < "2026-07-01"
    if account["licence"] == "editor" and is_idle and "admin" not in account["roles"]:
        await update_account(id=account["id"], licence="viewer")
""",
        _mix(
            "account",
            make_account,
            _choose_idle_editor,
            lambda chance: chance.sometimes(0.06, _choose_idle_editor(chance, ["admin"]), {}),
            lambda chance: _choose_idle_editor(chance, ["member", "admin"]),
        ),
        "a wrong record: only the first item of a list is checked",
        ('"admin" not in account["roles"]', 'account["roles"][0] != "admin"'),
    ),
    Job(
        "shipping",
        "The courier won't take anything over 30 kg any more. Switch the waiting parcels above that to freight.",
        """
for parcel in await list_parcels():
    kilograms = parcel["weight"] / 2.2046 if parcel["weight_unit"] == "lb" else parcel["weight"]
    if parcel["status"] == "waiting" and kilograms > 30:
        await update_parcel(id=parcel["id"], service="freight")
""",
        _mix(
            "parcel",
            make_parcel,
            _choose_heavy_parcel,
            trap=lambda _: {"status": "waiting", "weight": 38.5, "weight_unit": "lb"},
        ),
        "a wrong record: pounds taken for kilograms",
        ('parcel["weight"] / 2.2046 if parcel["weight_unit"] == "lb" else ', ""),
    ),
    Job(
        "insurance",
        "Pay out the approved claims: the amount less the excess. If the excess was left blank, use the standard 150.",
        """
for claim in await list_claims():
    if claim["status"] == "approved":
        excess = 150 if claim["excess"] is None else claim["excess"]
        await create_payment(id=claim["id"], amount=round(claim["amount"] - excess, 2), currency=claim["currency"])
""",
        _mix(
            "claim",
            make_claim,
            _choose_approved_claim,
            trap=lambda _: {"status": "approved", "amount": 864.2, "excess": 0},
        ),
        "a wrong value: a default replaces a zero",
        ('150 if claim["excess"] is None else claim["excess"]', 'claim["excess"] or 150'),
    ),
    Job(
        "personnel",
        "The rebrand is live. Change the email domain of all current staff from ashby.example to norvale.example, "
        "subdomains too.",
        """
for employee in await list_employees():
    if employee["status"] != "left":
        email = employee["email"].replace("ashby.example", "norvale.example")
        await update_employee(id=employee["id"], email=email)
""",
        _mix(
            "employee",
            make_employee,
            lambda _: {},
            _choose_leaver,
            lambda _: {"name": "Freya Ashby", "email": "freya.ashby@ashby.example"},
        ),
        "a wrong value: a replacement also changes a surname",
        ('"ashby.example", "norvale.example"', '"ashby", "norvale"'),
    ),
    Job(
        "library",
        "Update the fines on overdue loans as of 1 October 2026: 15p a day, up to the replacement cost of the item.",
        """
from datetime import date

for loan in await list_loans():
    days_late = (date(2026, 10, 1) - date.fromisoformat(loan["due_on"])).days
    if loan["status"] == "out" and days_late > 0:
        await update_loan(id=loan["id"], fine_pence=min(15 * days_late, loan["replacement_pence"]))
""",
        _mix(
            "loan",
            make_loan,
            _choose_overdue_loan,
            lambda chance: {"due_on": chance.pick_date(-20, -1)},
            lambda _: {"due_on": "2026-07-16", "replacement_pence": 899},
        ),
        "a wrong value: a cap is left out",
        ('min(15 * days_late, loan["replacement_pence"])', "15 * days_late"),
    ),
    Job(
        "billing",
        "The drafts have no VAT rate yet. Set 19% for Germany, 21% for the Netherlands, 20% for Austria and 0 for the "
        "rest.",
        """
RATES = {"DE": 19, "NL": 21, "AT": 20}
invoices = await list_invoices()
for invoice in invoices:
    rate = 0
    if invoice["status"] == "draft":
        if invoice["country"] in RATES:
            rate = RATES[invoice["country"]]
        await update_invoice(id=invoice["id"], vat_percent=rate)
""",
        _mix(
            "invoice",
            make_invoice,
            _choose_draft_invoice,
            lambda _: {"country": "DE", "vat_percent": 19},
            lambda chance: _choose_draft_invoice(chance) | {"country": "CH"},
        ),
        "a wrong value: a variable keeps its value from the record before",
        ("for invoice in invoices:\n    rate = 0\n", "rate = 0\nfor invoice in invoices:\n"),
    ),
    Job(
        "newsletter",
        "The SMS provider wants mobiles as a plus, the country code and digits only. Fix the ones that aren't. No "
        "country code means US.",
        """
for subscriber in await list_subscribers():
    written = subscriber["mobile"]
    if written:
        digits = "".join([character for character in written if character.isdigit()])
        mobile = "+" + digits if written.startswith("+") else "+1" + digits[-10:]
        if mobile != written:
            await update_subscriber(id=subscriber["id"], mobile=mobile)
""",
        _mix(
            "subscriber",
            make_subscriber,
            lambda chance: {"mobile": chance.sometimes(0.1, "+1 ", "") + chance.pick_mobile().removeprefix("+1")},
            lambda _: {"mobile": None},
            lambda _: {"mobile": "+44 7700 900418", "city": None, "state": None},
        ),
        "a wrong value: a foreign number gets the home country's code",
        ('"+" + digits if written.startswith("+") else ', ""),
    ),
    Job(
        "hotel",
        "The spa has shorter hours in November 2026. Give confirmed arrivals that month with a sauna or massage a "
        "credit of 15 euros, one per booking.",
        """
for booking in await list_bookings():
    if booking["status"] == "confirmed" and booking["arrival"].startswith("2026-11"):
        for extra in booking["extras"]:
            if extra in ("sauna", "massage"):
                await create_credit(id=booking["id"], cents=1500, reason="Shorter spa hours")
                break
""",
        _mix(
            "booking",
            make_booking,
            lambda chance: _choose_spa_booking(chance, chance.pick_skewed("sauna", "massage")),
            trap=lambda chance: _choose_spa_booking(chance, "sauna", "massage"),
        ),
        "an extra step: a record that matches twice is credited twice",
        ("                break\n", ""),
    ),
    Job(
        "billing",
        "Clean up the paid invoices where the customer was short by less than 2 euros: write off the difference.",
        """
for invoice in await list_invoices():
    difference = invoice["total_cents"] - invoice["paid_cents"]
    if invoice["status"] == "paid" and 0 < difference < 200:
        await create_write_off(id=invoice["id"], cents=difference, reason="Small underpayment")
""",
        _mix(
            "invoice",
            make_invoice,
            lambda chance: _choose_settled_invoice(chance, chance.pick_skewed(chance.randint(1, 199), 1, 50, 150)),
            lambda chance: chance.sometimes(0.1, _choose_settled_invoice(chance, chance.randint(200, 900)), {}),
            lambda chance: _choose_settled_invoice(chance, -60),
        ),
        "an extra step: a difference loses its sign, so an overpayment is written off",
        ('invoice["total_cents"] - invoice["paid_cents"]', 'abs(invoice["total_cents"] - invoice["paid_cents"])'),
    ),
    Job(
        "cloud",
        "The cleanup job has been down for months. Delete the snapshots that are past their retention as of 1 October "
        "2026. A retention of 0 means keep forever.",
        """
from datetime import date

for snapshot in await list_snapshots():
    age_days = (date(2026, 10, 1) - date.fromisoformat(snapshot["created_at"][:10])).days
    if snapshot["retention_days"] != 0 and age_days > snapshot["retention_days"]:
        await delete_snapshot(id=snapshot["id"])
""",
        _mix(
            "snapshot",
            make_snapshot,
            _choose_expired_snapshot,
            trap=lambda chance: {"retention_days": 0, "created_at": chance.pick_time(40, 300)},
        ),
        "an extra deletion: a zero that means no limit is taken for a limit",
        ("!= 0", "is not None"),
    ),
    Job(
        "library",
        "Delete the patrons whose card expired before 2023, except anyone who still owes us money.",
        """
for patron in await list_patrons():
    if patron["card_expires_on"] < "2023-01-01" and patron["fines_owed"] == 0:
        await delete_patron(id=patron["id"])
""",
        _mix(
            "patron",
            make_patron,
            _choose_lapsed_card,
            _choose_patron_to_keep,
            lambda chance: _choose_lapsed_card(chance) | {"fines_owed": 0.75},
        ),
        "an extra deletion: an amount is cut to a whole number",
        ('patron["fines_owed"]', 'int(patron["fines_owed"])'),
    ),
    Job(
        "directory",
        "Project harbour has ended. Delete the guest accounts that were only there for that project.",
        """
for account in await list_accounts():
    if account["type"] == "guest" and account["projects"] == ["harbour"]:
        await delete_account(id=account["id"])
""",
        _mix(
            "account",
            make_account,
            _choose_harbour_guest,
            _choose_account_to_keep,
            lambda chance: _choose_harbour_guest(chance) | {"projects": ["atlas", "harbour"]},
        ),
        "an extra deletion: being in a project is taken for being in that one alone",
        ('account["projects"] == ["harbour"]', '"harbour" in account["projects"]'),
    ),
    Job(
        "helpdesk",
        "Add the tag carrier-strike to all unsolved delivery tickets. If they're tagged vip, make them urgent as well.",
        """
for ticket in await list_tickets():
    if ticket["status"] != "solved" and "delivery" in ticket["tags"]:
        tags = ticket["tags"] + ["carrier-strike"]
        if "vip" in ticket["tags"]:
            await update_ticket(id=ticket["id"], tags=tags, priority="urgent")
        else:
            await update_ticket(id=ticket["id"], tags=tags)
""",
        _mix(
            "ticket",
            make_ticket,
            _choose_delivery_ticket,
            lambda chance: chance.sometimes(0.6, {"status": "solved"}, {"tags": ["account"]}),
        ),
    ),
    Job(
        "warehouse",
        "Reorder the active core products that are under 20 units across both stores. Enough whole cases to reach 60.",
        """
import math

for product in await list_products():
    stock = product["stock_main"] + product["stock_overflow"]
    if product["status"] == "active" and product["range"] == "core" and stock < 20:
        await create_order(id=product["id"], cases=math.ceil((60 - stock) / product["case_size"]))
""",
        _mix(
            "product",
            make_product,
            _choose_low_stock,
            lambda chance: chance.sometimes(0.3, {"range": "garden"}, {"stock_main": chance.randint(20, 300)}),
        ),
    ),
    Job(
        "shipping",
        "Get rid of the draft and cancelled parcels created before August 2026, they clutter the packing screen.",
        """
for parcel in await list_parcels():
    if parcel["status"] in ("draft", "cancelled") and parcel["created_at"] < "2026-08-01":
        await delete_parcel(id=parcel["id"])
""",
        _mix(
            "parcel",
            make_parcel,
            lambda chance: _choose_old_parcel(chance, "draft", "cancelled"),
            lambda chance: chance.sometimes(
                0.7, _choose_old_parcel(chance, "delivered", "returned"), {"status": "draft"}
            ),
        ),
    ),
    Job(
        "personnel",
        "Apply the pay deal to all current staff: 3% on the hourly rate, to the nearest penny, and nobody below 12.80.",
        """
for employee in await list_employees():
    if employee["status"] != "left":
        await update_employee(id=employee["id"], hourly_pence=max(round(employee["hourly_pence"] * 1.03), 1280))
""",
        _mix("employee", make_employee, lambda _: {}, _choose_leaver),
    ),
    Job(
        "directory",
        "Security wants shorter sessions for staff accounts: 4 hours for admins and anyone without two-factor, 24 for "
        "everyone else.",
        """
for account in await list_accounts():
    if account["type"] == "staff":
        is_risky = "admin" in account["roles"] or account["two_factor"] is None
        await update_account(id=account["id"], session_hours=4 if is_risky else 24)
""",
        _mix(
            "account",
            make_account,
            lambda chance: chance.sometimes(0.02, {"roles": ["member", "admin"]}, {}),
            lambda chance: {"type": chance.pick_skewed("guest", "service")},
        ),
    ),
]
