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

_NEVER_STOCKED = {"stock_main": 0, "stock_overflow": 0, "sold_last_december": 0, "counted_on": None}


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


def _choose_paid_claim(chance, share=1):
    """`share` is how much of what is due has been paid."""
    claim = make_claim(chance)
    paid = round((claim["amount"] - claim["excess"]) * share, 2)
    return {"status": "approved", "amount": claim["amount"], "excess": claim["excess"], "paid": paid}


def _choose_abandoned_draft(chance):
    days_ago = 200 + chance.expovariate(1 / 200)
    edited_on = chance.sometimes(0.7, chance.pick_date(days_ago - 14, days_ago))
    return {"status": "draft", "reported_on": chance.pick_date(days_ago, days_ago), "edited_on": edited_on}


def _choose_claim_to_keep(chance):
    resumed = _choose_abandoned_draft(chance) | {"edited_on": chance.pick_date(1, 170)}
    return chance.sometimes(0.15, resumed, {})


def _choose_test_snapshot(chance):
    return {"environment": chance.pick_skewed("staging", "dev", "qa", "Staging", "sandbox")}


def _choose_old_build_snapshot(chance, note=None):
    fields = {"created_by": "ci", "created_at": chance.pick_time(31, 33 + chance.expovariate(1 / 120))}
    if note:
        fields["note"] = note
    return fields | _choose_test_snapshot(chance)


def _choose_snapshot_to_keep(chance):
    note = chance.pick_skewed("keep", "please keep", "keep until the release", "flaky test, keep")
    return chance.sometimes(0.1, _choose_old_build_snapshot(chance, note), {})


def _choose_child_card(chance, youngest, oldest):
    return {"category": "child", "born_on": chance.pick_date(youngest * 365.25, oldest * 365.25)}


def _choose_returned_loan(chance, fewest_days_ago, most_days_ago):
    returned_on = chance.pick_date(fewest_days_ago, most_days_ago)
    due_on = add_days(returned_on, chance.pick_skewed(0, 3, 9, -2, 16, -30))
    return {"status": "returned", "due_on": due_on, "returned_on": returned_on}


def _choose_stay(chance, first_arrival, days):
    """A stay that starts within so many days of `first_arrival`."""
    arrival = add_days(first_arrival, chance.randrange(days))
    return {"arrival": arrival, "departure": add_days(arrival, chance.pick_skewed(2, 1, 3, 5, 7, 10))}


def _choose_stay_without_noise(chance):
    main_house = _choose_stay(chance, "2026-11-02", 26) | {"building": "main house"}
    return chance.sometimes(0.6, main_house, _choose_stay(chance, "2026-10-03", 19))


def _choose_no_show(chance):
    return {"status": "no-show", "arrival": chance.pick_date(1, 270)}


def _choose_written_weight(chance):
    grams = round(chance.lognormvariate(6.2, 1.1) / 10) * 10 + 10
    if grams < 1000:
        return {"weight_as_written": f"{grams} {chance.pick_skewed('g', 'gr', 'G')}"}
    return {"weight_as_written": f"{round(grams / 1000, 1):g} {chance.pick_skewed('kg', 'KG', 'Kg')}"}


def _choose_order_ticket(chance):
    subject = chance.pick_skewed(
        "Order {}",
        "Re: Your order {}",
        "Where is order #{}?",
        "order {} arrived damaged",
        "Fwd: Order confirmation {}",
        "Order {}: 2 items missing",
        "CANCEL ORDER {}",
    )
    return {"subject": subject.format(chance.pick_number())}


def _choose_spam_ticket(chance):
    sender = chance.pick_skewed("info", "sales", "noreply", "Offers", chance.pick_login(*chance.pick_person()))
    domain = chance.pick_skewed("deals.example", "mail.deals.example", "news.deals.example", "DEALS.example")
    subject = chance.pick_skewed("Grow your traffic", "Re: our offer", f"Invoice {chance.pick_number()}", "", "Hello")
    return {"requester": f"{sender}@{domain}", "subject": subject, "source": "email", "tags": []}


def _choose_tea_drinker(chance, consent):
    return {"interests": sorted({"tea", *chance.pick_some("coffee", "equipment", "courses")}), "consent": consent}


def _choose_leaver(chance, fewest_days_ago, most_days_ago):
    left_on = chance.pick_date(fewest_days_ago, most_days_ago)
    started_on = add_days(left_on, -30 - int(chance.expovariate(1 / 1200)))
    return {"status": "left", "started_on": started_on, "left_on": left_on, "unused_holiday_days": 0.0}


JOBS = [
    Job(
        "insurance",
        "Close the approved claims that we have paid in full, which is the amount less the excess.",
        """
for claim in await list_claims():
    if claim["status"] == "approved" and claim["paid"] >= round(claim["amount"] - claim["excess"], 2):
        await update_claim(id=claim["id"], status="closed")
""",
        _mix(
            "claim",
            make_claim,
            _choose_paid_claim,
            lambda chance: chance.sometimes(0.4, {"status": "approved"}, {}),
            lambda chance: _choose_paid_claim(chance, share=0.5),
        ),
        "a wrong record: any payment taken for a full one",
        ('>= round(claim["amount"] - claim["excess"], 2)', "> 0"),
    ),
    Job(
        "cloud",
        "Storage costs too much. Cut the retention to 3 days for all snapshots that are not from production.",
        """
for snapshot in await list_snapshots():
    if snapshot["environment"].lower() not in ("production", "prod"):
        await update_snapshot(id=snapshot["id"], retention_days=3)
""",
        _mix(
            "snapshot",
            make_snapshot,
            _choose_test_snapshot,
            lambda _: {"environment": "production"},
            lambda _: {"environment": "prod"},
        ),
        "a wrong record: an exclusion misses a second spelling",
        ('not in ("production", "prod")', '!= "production"'),
    ),
    Job(
        "library",
        "Move the patrons with a child's card to the adult category if they are 18 or older today, 1 October 2026.",
        """
for patron in await list_patrons():
    born_on = patron["born_on"]
    if "/" in born_on:
        day, month, year = born_on.split("/")
        born_on = f"{year}-{month}-{day}"
    if patron["category"] == "child" and born_on <= "2008-10-01":
        await update_patron(id=patron["id"], category="adult")
""",
        _mix(
            "patron",
            make_patron,
            lambda chance: _choose_child_card(chance, 18.01, 18.1 + chance.expovariate(1 / 2)),
            trap=lambda _: {"category": "child", "born_on": "14/03/2015"},
        ),
        "a wrong record: a date in another format compared as text",
        (
            '    if "/" in born_on:\n'
            '        day, month, year = born_on.split("/")\n'
            '        born_on = f"{year}-{month}-{day}"\n',
            "",
        ),
    ),
    Job(
        "hotel",
        "Builders are in the garden wing. Credit 20 euros to its confirmed bookings that stay any night from 2 to 27 "
        "November 2026.",
        """
for booking in await list_bookings():
    overlaps = booking["arrival"] <= "2026-11-27" and booking["departure"] > "2026-11-02"
    if booking["building"] == "garden wing" and booking["status"] == "confirmed" and overlaps:
        await create_credit(id=booking["id"], cents=2000, reason="Building noise")
""",
        _mix(
            "booking",
            make_booking,
            lambda chance: _choose_stay(chance, "2026-11-02", 26) | {"building": "garden wing"},
            _choose_stay_without_noise,
            lambda _: {"building": "garden wing", "arrival": "2026-10-30", "departure": "2026-11-02"},
        ),
        "a wrong record: the day of departure counted as a night",
        ('["departure"] > ', '["departure"] >= '),
    ),
    Job(
        "newsletter",
        "Put the subscribers who are interested in tea in the segment tea-club, but only those who gave their consent.",
        """
for subscriber in await list_subscribers():
    if "tea" in subscriber["interests"] and subscriber["consent"] in (True, "yes"):
        await update_subscriber(id=subscriber["id"], segment="tea-club")
""",
        _mix(
            "subscriber",
            make_subscriber,
            lambda chance: _choose_tea_drinker(chance, chance.sometimes(0.06, "yes", True)),
            lambda chance: chance.sometimes(0.4, _choose_tea_drinker(chance, False), {"interests": ["coffee"]}),
            lambda chance: _choose_tea_drinker(chance, "no"),
        ),
        "a wrong record: the text no counts as true",
        (' in (True, "yes")', ""),
    ),
    Job(
        "warehouse",
        "The carrier needs weights. Fill in weight_grams from the weight that the supplier wrote.",
        """
for product in await list_products():
    if product["weight_as_written"] and product["weight_grams"] is None:
        number, unit = product["weight_as_written"].lower().replace(",", ".").split()
        factor = 1000 if unit == "kg" else 1
        await update_product(id=product["id"], weight_grams=round(float(number) * factor))
""",
        _mix("product", make_product, _choose_written_weight, trap=lambda _: {"weight_as_written": "1,2 kg"}),
        "a wrong value: a decimal comma taken for a thousands separator",
        ('replace(",", ".")', 'replace(",", "")'),
    ),
    Job(
        "insurance",
        "Send an advance on each open storm claim: a quarter of the amount claimed, in the claim's own currency.",
        """
for claim in await list_claims():
    if claim["status"] == "open" and claim["peril"] == "storm":
        await create_payment(id=claim["id"], amount=round(claim["amount"] / 4, 2), currency=claim["currency"])
""",
        _mix(
            "claim",
            make_claim,
            lambda _: {"status": "open", "peril": "storm", "currency": "EUR"},
            lambda chance: chance.sometimes(0.2, {"status": "closed"}, {"peril": chance.pick_skewed("water", "theft")}),
            lambda _: {"status": "open", "peril": "storm", "currency": "GBP"},
        ),
        "a wrong value: the usual currency written into the script",
        ('claim["currency"]', '"EUR"'),
    ),
    Job(
        "newsletter",
        "We want to greet people by their first name. Fill in first_name for every subscriber who gave a name.",
        """
for subscriber in await list_subscribers():
    if subscriber["name"]:
        words = [word for word in subscriber["name"].split() if word not in ("Dr", "Mr", "Mrs", "Ms")]
        await update_subscriber(id=subscriber["id"], first_name=words[0].capitalize())
""",
        _mix(
            "subscriber",
            make_subscriber,
            lambda _: {},
            lambda _: {"name": None},
            lambda _: {"title": "Mrs"},
            count_steps=lambda subscriber: 1 if subscriber["name"] else 0,
        ),
        "a wrong value: a title taken for a first name",
        (
            '[word for word in subscriber["name"].split() if word not in ("Dr", "Mr", "Mrs", "Ms")]',
            'subscriber["name"].split()',
        ),
    ),
    Job(
        "hotel",
        "Charge the city tax, 2.50 euros per adult and night, to confirmed arrivals from 5 to 18 October 2026.",
        """
from datetime import date

for booking in await list_bookings():
    if booking["status"] == "confirmed" and "2026-10-05" <= booking["arrival"] <= "2026-10-18":
        arrival = date(*[int(part) for part in booking["arrival"].split("-")])
        departure = date(*[int(part) for part in booking["departure"].split("-")])
        nights = (departure - arrival).days
        await create_charge(id=booking["id"], cents=250 * booking["adults"] * nights, reason="City tax")
""",
        _mix(
            "booking",
            make_booking,
            lambda chance: _choose_stay(chance, "2026-10-05", 14),
            lambda chance: _choose_stay(chance, "2026-10-19", 90),
            lambda _: {"arrival": "2026-10-09", "departure": "2026-11-13", "room_type": "apartment"},
        ),
        "a wrong value: nights counted from the days of the month alone",
        ("(departure - arrival).days", "departure.day - arrival.day"),
    ),
    Job(
        "helpdesk",
        "Where a ticket's subject names an order, copy the order's number into order_number.",
        """
import re

for ticket in await list_tickets():
    number = re.search("[0-9]{6}", ticket["subject"])
    if number and "order" in ticket["subject"].lower():
        await update_ticket(id=ticket["id"], order_number=number.group(0))
""",
        _mix(
            "ticket",
            make_ticket,
            _choose_order_ticket,
            lambda chance: {"subject": chance.pick_skewed("Cannot log in", "Wrong size", "How do I order?", "")},
            lambda chance: {"subject": f"Charged 2 times for order {chance.pick_number()}"},
        ),
        "a wrong value: the first number in a text is not the one meant",
        ("[0-9]{6}", "[0-9]+"),
    ),
    Job(
        "cloud",
        "Delete the snapshots that ci made before September 2026, unless their note says to keep them.",
        """
for snapshot in await list_snapshots():
    note = snapshot["note"] or ""
    if snapshot["created_by"] == "ci" and snapshot["created_at"] < "2026-09-01" and "keep" not in note.lower():
        await delete_snapshot(id=snapshot["id"])
""",
        _mix(
            "snapshot",
            make_snapshot,
            _choose_old_build_snapshot,
            _choose_snapshot_to_keep,
            lambda chance: _choose_old_build_snapshot(chance, "Keep for Ines"),
        ),
        "an extra deletion: a search misses a word that has a capital",
        ("note.lower()", "note"),
    ),
    Job(
        "helpdesk",
        "We were flooded with spam. Delete all tickets sent from deals.example or one of its subdomains.",
        """
for ticket in await list_tickets():
    domain = ticket["requester"].lower().split("@")[1]
    if domain == "deals.example" or domain.endswith(".deals.example"):
        await delete_ticket(id=ticket["id"])
""",
        _mix("ticket", make_ticket, _choose_spam_ticket, trap=lambda _: {"requester": "nora.berg@ideals.example"}),
        "an extra deletion: another domain has the same ending",
        ('domain == "deals.example" or domain.endswith(".deals.example")', 'domain.endswith("deals.example")'),
    ),
    Job(
        "personnel",
        "We keep the files of former staff for six years. Delete those of people who have been gone since before "
        "October 2020.",
        """
for employee in await list_employees():
    if employee["status"] == "left" and employee["left_on"] < "2020-10-01":
        await delete_employee(id=employee["id"])
""",
        _mix(
            "employee",
            make_employee,
            lambda chance: _choose_leaver(chance, 2195, 2200 + chance.expovariate(1 / 1800)),
            lambda chance: chance.sometimes(0.3, _choose_leaver(chance, 10, 2150), {}),
            lambda chance: {"left_on": chance.pick_date(2300, 3400), "started_on": chance.pick_date(400, 1500)},
        ),
        "an extra deletion: someone who was hired again still has a leaving date",
        ('employee["status"] == "left"', 'employee["left_on"]'),
    ),
    Job(
        "insurance",
        "Delete the draft claims that were reported before April 2026 and have not been edited since then.",
        """
for claim in await list_claims():
    last_touched = claim["edited_on"] or claim["reported_on"]
    if claim["status"] == "draft" and last_touched < "2026-04-01":
        await delete_claim(id=claim["id"])
""",
        _mix(
            "claim",
            make_claim,
            _choose_abandoned_draft,
            _choose_claim_to_keep,
            lambda chance: {"status": "draft", "reported_on": chance.pick_date(2, 25), "edited_on": None},
        ),
        "an extra deletion: a missing date sorts before all others",
        ('or claim["reported_on"]', 'or ""'),
    ),
    Job(
        "warehouse",
        "The import of 22 September 2026 used the wrong file. Delete the products that it created on that day.",
        """
for product in await list_products():
    if product["created_by"] == "import" and product["created_at"][:10] == "2026-09-22":
        await delete_product(id=product["id"])
""",
        _mix(
            "product",
            make_product,
            lambda chance: {"created_by": "import", "created_at": chance.pick_time(8.55, 8.6)} | _NEVER_STOCKED,
            trap=lambda chance: {"created_by": "import", "created_at": chance.pick_time(2.3, 2.6)} | _NEVER_STOCKED,
        ),
        "an extra deletion: a range of dates has no end",
        ('[:10] == "2026-09-22"', ' >= "2026-09-22"'),
    ),
    Job(
        "warehouse",
        "Fernlea charges 6% more from today. Raise the cost of all our active products from them, to the nearest cent.",
        """
for product in await list_products():
    if product["status"] == "active" and product["supplier"].lower().startswith("fernlea"):
        await update_product(id=product["id"], cost_cents=round(product["cost_cents"] * 1.06))
""",
        _mix(
            "product",
            make_product,
            lambda chance: {
                "supplier": chance.sometimes(0.07, chance.pick_skewed("FERNLEA LTD", "fernlea"), "Fernlea")
            },
            lambda chance: chance.sometimes(0.3, {"status": "discontinued"}, {"supplier": "Van Aken BV"}),
        ),
    ),
    Job(
        "helpdesk",
        "Tariq is leaving. Hand his unsolved tickets to mei if they are in English, and to freya otherwise.",
        """
for ticket in await list_tickets():
    if ticket["assignee"] == "tariq" and ticket["status"] != "solved":
        assignee = "mei" if ticket["language"].startswith("en") else "freya"
        await update_ticket(id=ticket["id"], assignee=assignee)
""",
        _mix(
            "ticket",
            make_ticket,
            lambda chance: {"assignee": "tariq", "status": chance.pick_skewed("open", "pending", "on hold")},
            lambda chance: chance.sometimes(0.5, {"status": "solved"}, {"assignee": "freya"}),
        ),
    ),
    Job(
        "library",
        "We promised not to keep reading histories. Delete the loans that were returned before 2025.",
        """
for loan in await list_loans():
    if loan["returned_on"] and loan["returned_on"] < "2025-01-01":
        await delete_loan(id=loan["id"])
""",
        _mix(
            "loan",
            make_loan,
            lambda chance: _choose_returned_loan(chance, 640, 645 + chance.expovariate(1 / 700)),
            lambda chance: chance.sometimes(0.6, _choose_returned_loan(chance, 1, 630), {}),
        ),
    ),
    Job(
        "hotel",
        "Settle the no-shows: charge one night less the deposit, if that leaves anything, and set them to closed.",
        """
for booking in await list_bookings():
    if booking["status"] == "no-show":
        owed = booking["nightly_cents"] - booking["deposit_cents"]
        if owed > 0:
            await create_charge(id=booking["id"], cents=owed, reason="No-show")
        await update_booking(id=booking["id"], status="closed")
""",
        _mix(
            "booking",
            make_booking,
            _choose_no_show,
            count_steps=lambda booking: 2 if booking["nightly_cents"] > booking["deposit_cents"] else 1,
        ),
    ),
    Job(
        "personnel",
        "Set current staff's yearly holiday_hours to 5.6 times their weekly hours, rounded up to a whole hour.",
        """
import math

for employee in await list_employees():
    if employee["status"] != "left":
        await update_employee(id=employee["id"], holiday_hours=math.ceil(employee["weekly_hours"] * 56 / 10))
""",
        _mix("employee", make_employee, lambda _: {}, lambda chance: _choose_leaver(chance, 10, 2150)),
    ),
]
