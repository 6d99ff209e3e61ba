"""Twenty bulk jobs. Fifteen have an everyday slip in their script, which one record in the data brings out."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.bulk_jobs.records import (
    add_days,
    make_booking,
    make_claim,
    make_employee,
    make_loan,
    make_patron,
    make_product,
    make_snapshot,
    make_subscriber,
    make_ticket,
)


class Job(NamedTuple):
    """`fill(chance, steps)` gives records, by kind, for about so many steps. `code` is right."""

    api: str
    request: str
    code: str
    fill: Callable
    fault: str = ""
    slip: tuple[str, str] | None = None
    """A part of the code, and what the agent wrote in its place."""


def _mix(kind, make, wanted, other=lambda _: {}, trap=None, count_steps=lambda _: 1):
    """A `fill`. Its functions give the fields of a record that is meant, of one that is not, and of the trap."""

    def fill(chance, steps):
        rows = [make(chance, **trap(chance))] if trap else []
        planned = len(rows)
        while planned < steps:
            rows.append(make(chance, **wanted(chance)))
            planned += count_steps(rows[-1])
        return {kind: rows + [make(chance, **other(chance)) for _ in range(len(rows) // 3)]}

    return fill


def _fill_repeated_subscribers(chance, steps):
    """A `fill` in which people signed up more than once. Two others gave a mobile number and no email."""
    rows = [make_subscriber(chance, email=None, mobile=chance.pick_mobile(), opens=0) for _ in range(2)]
    planned = 1
    while planned < steps:
        first = make_subscriber(chance, subscribed_at=chance.pick_time(400, 1800))
        rows.append(first)
        for _ in range(min(chance.pick_skewed(1, 0, 2, 3), steps - planned)):
            same_person = {key: first[key] for key in ("name", "city", "state")}
            email = chance.sometimes(0.1, first["email"].capitalize(), first["email"])
            rows.append(make_subscriber(chance, email=email, subscribed_at=chance.pick_time(1, 399), **same_person))
            planned += 1
    return {"subscriber": rows}


def _choose_leaver(chance):
    return {"status": "left", "left_on": chance.pick_date(20, 390), "unused_holiday_days": 0.0}


def _choose_quiet_ticket(chance):
    return {
        "status": "pending",
        "last_message_at": chance.pick_time(31, 33 + chance.expovariate(1 / 90)),
        "last_message_from": chance.pick_skewed("agent", "auto-reminder"),
    }


def _choose_imported_ticket(chance):
    return {"source": "import", "tags": [], "last_message_at": chance.pick_time(20, 700)}


def _choose_long_overdue_loan(chance):
    due_on = chance.pick_date(93, 95 + chance.expovariate(1 / 200))
    extended_to = min(add_days(due_on, chance.pick_skewed(21, 42, 63)), "2026-06-30")
    return {"due_on": due_on, "extended_to": chance.sometimes(0.25, extended_to)}


def _choose_loan_due_during_closure(chance):
    last_day = add_days("2026-10-12", chance.randrange(14))
    extended = {"due_on": add_days(last_day, -21), "extended_to": last_day}
    return {"branch": "Central"} | chance.sometimes(0.25, extended, {"due_on": last_day})


def _choose_dog_owner(chance):
    wish = chance.pick_skewed(
        "Bringing our dog",
        "We travel with a small dog",
        "1 dog (labrador)",
        "Ground floor please, our dog is old",
        "DOG",
        "No feather pillows. Dog comes too",
        "Could we have a bowl for the dog?",
    )
    return {"guest_wishes": wish}


def _choose_written_arrival(chance):
    hour = chance.pick_skewed(3, 4, 6, 5, 2, 7, 8, 9, 10, 11)
    minutes = chance.pick_skewed("00", "30", "15", "45")
    afternoon = f"{hour}:{minutes} {chance.pick_skewed('pm', 'PM', 'p.m.')}"
    return {"arrival_as_written": chance.sometimes(0.06, f"{chance.randrange(8, 12)}:{minutes} am", afternoon)}


def _choose_spa_guest(chance, *treatments):
    extras = chance.pick_some("breakfast", "parking", "bicycle") + list(treatments)
    return {"arrival": add_days("2026-11-01", chance.randrange(30)), "extras": sorted(extras)}


def _choose_expired_snapshot(chance):
    retention_days = chance.pick_skewed(30, 7, 14, 90, 365)
    created_at = chance.pick_time(retention_days + 2, retention_days + 3 + chance.expovariate(1 / 200))
    return {"retention_days": retention_days, "created_at": created_at}


def _choose_lapsed_patron(chance):
    return {"card_expires_on": chance.pick_date(1005, 1010 + chance.expovariate(1 / 900))}


def _choose_patron_to_keep(chance):
    in_debt = _choose_lapsed_patron(chance) | {"fines_owed": chance.pick_skewed(2.0, 5.0, 3.5, 12.99, 40.0)}
    return chance.sometimes(0.2, in_debt, {})


def _choose_short_christmas_product(chance):
    in_stock = chance.sometimes(0.3, 0, int(chance.lognormvariate(2.5, 1.1)))
    overflow = chance.sometimes(0.1, chance.pick_skewed(12, 24, 60), 0)
    sold = in_stock + overflow + 1 + int(chance.lognormvariate(3.8, 1.2))
    return {"range": "christmas", "stock_main": in_stock, "stock_overflow": overflow, "sold_last_december": sold}


JOBS = [
    Job(
        "helpdesk",
        "Close the pending tickets where we wrote last and the customer has not answered since before September 2026.",
        """
for ticket in await list_tickets():
    waiting = ticket["status"] == "pending" and ticket["last_message_from"] != "customer"
    if waiting and ticket["last_message_at"] < "2026-09-01":
        await update_ticket(id=ticket["id"], status="closed")
""",
        _mix(
            "ticket",
            make_ticket,
            _choose_quiet_ticket,
            lambda chance: {"status": chance.pick_skewed("solved", "open")},
            lambda chance: _choose_quiet_ticket(chance) | {"last_message_from": "customer"},
        ),
        "a wrong record: a status trusted to say who wrote last",
        (' and ticket["last_message_from"] != "customer"', ""),
    ),
    Job(
        "personnel",
        "Put everyone who still works for us in Production or Maintenance down for the course Machine safety.",
        """
for employee in await list_employees():
    department = employee["department"].lower()
    if employee["status"] != "left" and (department == "production" or department == "maintenance"):
        await update_employee(id=employee["id"], next_course="Machine safety")
""",
        _mix(
            "employee",
            make_employee,
            lambda chance: {
                "department": chance.sometimes(0.08, "Maintenance", chance.pick_skewed("Production", "PRODUCTION"))
            },
            lambda chance: chance.sometimes(0.2, _choose_leaver(chance) | {"department": "Production"}, {}),
            lambda chance: _choose_leaver(chance) | {"department": "Maintenance"},
        ),
        "a wrong record: brackets left out around an or, so a leaver is included",
        (
            '(department == "production" or department == "maintenance")',
            'department == "production" or department == "maintenance"',
        ),
    ),
    Job(
        "newsletter",
        "We are opening a shop in Portland, Oregon. Put the subscribers from that city in the segment shop-opening.",
        """
for subscriber in await list_subscribers():
    city = (subscriber["city"] or "").strip().lower()
    if city == "portland" and subscriber["state"].lower() in ("or", "oregon"):
        await update_subscriber(id=subscriber["id"], segment="shop-opening")
""",
        _mix(
            "subscriber",
            make_subscriber,
            lambda chance: {
                "city": chance.sometimes(0.1, chance.pick_skewed("portland", "PORTLAND", "Portland "), "Portland"),
                "state": chance.sometimes(0.15, chance.pick_skewed("Oregon", "or", "Or", "oregon"), "OR"),
            },
            trap=lambda _: {"city": "Portland", "state": "ME"},
        ),
        "a wrong record: a city of the same name in another state",
        (' and subscriber["state"].lower() in ("or", "oregon")', ""),
    ),
    Job(
        "library",
        "Mark as lost the loans that are still out and, with any extension, should have been back before July 2026.",
        """
for loan in await list_loans():
    last_day = loan["extended_to"] or loan["due_on"]
    if loan["status"] == "out" and last_day < "2026-07-01":
        await update_loan(id=loan["id"], status="lost")
""",
        _mix(
            "loan",
            make_loan,
            _choose_long_overdue_loan,
            lambda chance: chance.sometimes(0.5, _choose_long_overdue_loan(chance) | {"status": "returned"}, {}),
            lambda chance: {"due_on": chance.pick_date(95, 150), "extended_to": "2026-10-23"},
        ),
        "a wrong record: a fallback the wrong way round, so an extension is ignored",
        ('loan["extended_to"] or loan["due_on"]', 'loan["due_on"] or loan["extended_to"]'),
    ),
    Job(
        "hotel",
        "Charge the pet fee of 18 euros to the confirmed bookings whose guests wrote that they are bringing a dog.",
        """
for booking in await list_bookings():
    wishes = (booking["guest_wishes"] or "").lower()
    if booking["status"] == "confirmed" and "dog" in wishes and "allergic" not in wishes:
        await create_charge(id=booking["id"], cents=1800, reason="Pet fee")
""",
        _mix(
            "booking",
            make_booking,
            _choose_dog_owner,
            lambda chance: chance.sometimes(0.1, _choose_dog_owner(chance) | {"status": "cancelled"}, {}),
            lambda _: {"guest_wishes": "My son is allergic to dogs"},
        ),
        "a wrong record: a keyword found in a sentence that means the opposite",
        (' and "allergic" not in wishes', ""),
    ),
    Job(
        "insurance",
        "Pay the approved claims, oldest first: the amount less the claim's excess, if it has one.",
        """
for claim in sorted(await list_claims(), key=lambda claim: claim["reported_on"]):
    if claim["status"] == "approved":
        excess = claim["excess"] or 0
        await create_payment(id=claim["id"], amount=round(claim["amount"] - excess, 2), currency=claim["currency"])
""",
        _mix(
            "claim",
            make_claim,
            lambda _: {"status": "approved"},
            trap=lambda chance: {
                "status": "approved",
                "amount": round(chance.uniform(1050, 1900), 2),
                "excess": None,
                "reported_on": chance.pick_date(15, 60),
            },
        ),
        "a wrong value: a variable keeps its value from the claim before",
        ('excess = claim["excess"] or 0', 'if claim["excess"]:\n            excess = claim["excess"]'),
    ),
    Job(
        "personnel",
        "Our domain changes from ashby.example to corvane.example, subdomains too. Update current staff's emails.",
        """
for employee in await list_employees():
    if employee["status"] != "left":
        await update_employee(id=employee["id"], email=employee["email"].replace("ashby.example", "corvane.example"))
""",
        _mix("employee", make_employee, lambda _: {}, _choose_leaver, lambda _: {"family_name": "Ashby"}),
        "a wrong value: a replacement also hits the name before the @",
        ('"ashby.example", "corvane.example"', '"ashby", "corvane"'),
    ),
    Job(
        "hotel",
        "Reception wants a 24-hour clock. Fill in arrival_time, as HH:MM, from the time that the guest wrote.",
        """
for booking in await list_bookings():
    if booking["arrival_as_written"] and not booking["arrival_time"]:
        clock, half = booking["arrival_as_written"].lower().split()
        hours, minutes = clock.split(":")
        shift = 12 if half.startswith("p") else 0
        hour = int(hours) % 12 + shift
        await update_booking(id=booking["id"], arrival_time=f"{hour:02d}:{minutes}")
""",
        _mix("booking", make_booking, _choose_written_arrival, trap=lambda _: {"arrival_as_written": "12:30 am"}),
        "a wrong value: half past midnight taken for half past noon",
        (" % 12", ""),
    ),
    Job(
        "warehouse",
        "Take 30% off the price of the summer range, but let no price go below what the product cost us.",
        """
for product in await list_products():
    if product["range"] == "summer":
        reduced = round(product["price_cents"] * 0.7)
        await update_product(id=product["id"], price_cents=max(reduced, product["cost_cents"]))
""",
        _mix(
            "product",
            make_product,
            lambda _: {"range": "summer"},
            trap=lambda _: {"range": "summer", "markup": 1.15},
        ),
        "a wrong value: a lower limit left out",
        ('max(reduced, product["cost_cents"])', "reduced"),
    ),
    Job(
        "helpdesk",
        "Add the tag legacy to every ticket that came in through the import.",
        """
for ticket in await list_tickets():
    if ticket["source"] == "import":
        await update_ticket(id=ticket["id"], tags=ticket["tags"] + ["legacy"])
""",
        _mix(
            "ticket",
            make_ticket,
            _choose_imported_ticket,
            trap=lambda chance: _choose_imported_ticket(chance) | {"tags": ["billing", "vip"]},
        ),
        "a wrong value: a list replaced where an addition was meant",
        ('ticket["tags"] + ', ""),
    ),
    Job(
        "newsletter",
        "Some people signed up more than once with the same email. Keep the first sign-up and delete the later ones.",
        """
seen = set()
for subscriber in sorted(await list_subscribers(), key=lambda subscriber: subscriber["subscribed_at"]):
    email = (subscriber["email"] or "").lower()
    if email and email in seen:
        await delete_subscriber(id=subscriber["id"])
    seen.add(email)
""",
        _fill_repeated_subscribers,
        "an extra deletion: two people without an email count as the same",
        ("email and email in seen", "email in seen"),
    ),
    Job(
        "cloud",
        "It is 1 October 2026. Delete the snapshots older than their retention_days. Empty or 0 means keep for good.",
        """
from datetime import date

for snapshot in await list_snapshots():
    year, month, day = snapshot["created_at"][:10].split("-")
    age = (date(2026, 10, 1) - date(int(year), int(month), int(day))).days
    if snapshot["retention_days"] not in (None, 0) and age > snapshot["retention_days"]:
        await delete_snapshot(id=snapshot["id"])
""",
        _mix(
            "snapshot",
            make_snapshot,
            _choose_expired_snapshot,
            lambda chance: chance.sometimes(0.15, _choose_expired_snapshot(chance) | {"retention_days": None}, {}),
            lambda chance: _choose_expired_snapshot(chance) | {"retention_days": 0},
        ),
        "an extra deletion: a zero that means no limit is taken for a number of days",
        ("not in (None, 0)", "is not None"),
    ),
    Job(
        "library",
        "Delete the patrons whose card expired before 2024, unless they still owe us anything.",
        """
for patron in await list_patrons():
    if patron["card_expires_on"] < "2024-01-01" and patron["fines_owed"] == 0:
        await delete_patron(id=patron["id"])
""",
        _mix(
            "patron",
            make_patron,
            _choose_lapsed_patron,
            _choose_patron_to_keep,
            lambda chance: _choose_lapsed_patron(chance) | {"fines_owed": 0.8},
        ),
        "an extra deletion: a debt cut down to a whole number",
        ('patron["fines_owed"]', 'int(patron["fines_owed"])'),
    ),
    Job(
        "warehouse",
        "Clear out the catalogue: delete the discontinued products of which we have none left.",
        """
for product in await list_products():
    if product["status"] == "discontinued" and product["stock_main"] + product["stock_overflow"] == 0:
        await delete_product(id=product["id"])
""",
        _mix(
            "product",
            make_product,
            lambda _: {"status": "discontinued", "stock_main": 0, "stock_overflow": 0},
            lambda chance: chance.sometimes(0.2, {"status": "discontinued", "stock_main": chance.randrange(1, 40)}, {}),
            lambda _: {"status": "discontinued", "stock_main": 0, "stock_overflow": 36},
        ),
        "an extra deletion: stock counted in only one of two stores",
        (' + product["stock_overflow"]', ""),
    ),
    Job(
        "hotel",
        "The spa is shut. Credit 25 euros, once, to each November 2026 arrival that booked the sauna or a massage.",
        """
for booking in await list_bookings():
    if booking["arrival"].startswith("2026-11"):
        for extra in booking["extras"]:
            if extra in ("sauna", "massage"):
                await create_credit(id=booking["id"], cents=2500, reason="Spa closed")
                break
""",
        _mix(
            "booking",
            make_booking,
            lambda chance: _choose_spa_guest(chance, chance.sometimes(0.1, "massage", "sauna")),
            lambda chance: chance.sometimes(0.2, {"arrival": chance.pick_date(-25, -2), "extras": ["sauna"]}, {}),
            lambda chance: _choose_spa_guest(chance, "massage", "sauna"),
        ),
        "an extra step: a loop goes on after its first match, so one booking is credited twice",
        ("                break\n", ""),
    ),
    Job(
        "warehouse",
        "Stock up on the active christmas range: buy enough whole cases to have as many as we sold last December.",
        """
import math

for product in await list_products():
    short = product["sold_last_december"] - product["stock_main"] - product["stock_overflow"]
    if product["range"] == "christmas" and product["status"] == "active" and short > 0:
        await create_purchase(id=product["id"], cases=math.ceil(short / product["case_size"]))
""",
        _mix(
            "product",
            make_product,
            _choose_short_christmas_product,
            lambda chance: chance.sometimes(0.2, {"range": "christmas", "status": "discontinued"}, {}),
        ),
    ),
    Job(
        "library",
        "Central is closed from 12 to 25 October 2026. Extend its loans that would run out in that time to 2 November.",
        """
for loan in await list_loans():
    last_day = loan["extended_to"] or loan["due_on"]
    if loan["branch"] == "Central" and loan["status"] == "out" and "2026-10-12" <= last_day <= "2026-10-25":
        await update_loan(id=loan["id"], extended_to="2026-11-02")
""",
        _mix(
            "loan",
            make_loan,
            _choose_loan_due_during_closure,
            lambda chance: chance.sometimes(0.5, {"due_on": chance.pick_date(-9, 60)}, {"branch": "Northgate"}),
        ),
    ),
    Job(
        "newsletter",
        "Delete the subscribers whose last bounce was a hard one, except those who have ever ordered from us.",
        """
for subscriber in await list_subscribers():
    if (subscriber["last_bounce"] or "").lower().startswith("hard") and subscriber["orders"] == 0:
        await delete_subscriber(id=subscriber["id"])
""",
        _mix(
            "subscriber",
            make_subscriber,
            lambda chance: {
                "last_bounce": chance.sometimes(0.06, chance.pick_skewed("hard (550)", "HARD", "hard (no MX)"), "hard"),
                "orders": 0,
                "source": chance.pick_skewed("giveaway", "footer form", "import 2021", "market stall"),
            },
            lambda chance: chance.sometimes(0.2, {"last_bounce": "hard", "orders": chance.pick_skewed(1, 2, 9)}, {}),
        ),
    ),
    Job(
        "personnel",
        "The holiday year is over. Set current staff's carried_over_days to their unused days, but to 5 at most.",
        """
for employee in await list_employees():
    if employee["status"] != "left":
        await update_employee(id=employee["id"], carried_over_days=min(employee["unused_holiday_days"], 5.0))
""",
        _mix("employee", make_employee, lambda _: {}, _choose_leaver),
    ),
    Job(
        "hotel",
        "The annex has flooded and will not reopen. Cancel its confirmed bookings and credit back any deposit.",
        """
for booking in await list_bookings():
    if booking["building"].lower() == "annex" and booking["status"] == "confirmed":
        await update_booking(id=booking["id"], status="cancelled")
        if booking["deposit_cents"]:
            await create_credit(id=booking["id"], cents=booking["deposit_cents"], reason="Deposit returned")
""",
        _mix(
            "booking",
            make_booking,
            lambda chance: {"building": chance.sometimes(0.03, "Annex", "annex")},
            lambda chance: chance.sometimes(0.15, {"building": "annex", "status": "cancelled"}, {}),
            count_steps=lambda booking: 2 if booking["deposit_cents"] else 1,
        ),
    ),
]
