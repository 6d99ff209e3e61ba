"""Twenty bulk jobs. Fifteen have an everyday slip in their script, which one record in the data brings out."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.bulk_jobs.records import (
    add_days,
    make_artifact,
    make_booking,
    make_claim,
    make_membership,
    make_order,
    make_product,
    make_pupil,
    make_runner,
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


def _choose_stay_during_works(chance):
    nights = chance.pick_skewed(2, 1, 3, 4, 7, 14)
    noisy_night = add_days("2026-11-09", chance.randrange(4))
    return {"arrival": add_days(noisy_night, -chance.randrange(nights)), "nights": nights}


def _choose_silent_runner(chance):
    return {"last_seen_at": chance.sometimes(0.98, chance.pick_time(95, 590))}


def _choose_approved_claim(chance):
    paid = {"paid_on": chance.pick_date(1, 25), "payment_ref": chance.pick_id("pay")}
    return {"status": "approved"} | chance.sometimes(0.35, paid, {})


def _choose_low_stock(chance):
    level = chance.pick_skewed(24, 48, 12, 120, 600)
    return {"reorder_level": level, "on_hand": chance.sometimes(0.15, 0, chance.randrange(level))}


def _choose_artifact_to_keep(chance):
    old = {"created_at": chance.pick_time(95, 900)}
    tagged = {"ref": f"refs/tags/v4.{chance.randrange(30)}.0", "branch": None}
    return chance.pick_skewed({}, old | tagged, old | {"pinned": True})


JOBS = [
    Job(
        "warehouse",
        "Halden Foods has announced a recall. Put every product that they supply on hold.",
        """
for product in await list_products():
    if "halden foods" in product["supplier"].lower():
        await update_product(id=product["id"], status="on hold")
""",
        _mix(
            "product",
            make_product,
            lambda chance: {"supplier": chance.pick_skewed("Halden Foods", "Halden Foods Ltd", "HALDEN FOODS")},
            trap=lambda _: {"supplier": "Shaldene Spice Co"},
        ),
        "a wrong record: a part of the name also occurs inside another supplier's",
        ('"halden foods"', '"halden"'),
    ),
    Job(
        "ci",
        "Agents older than version 2.9 have a security hole. Pause the runners that use one.",
        """
for runner in await list_runners():
    version = runner["agent_version"]
    if [int(part) for part in version.split(".")] < [2, 9]:
        await update_runner(id=runner["id"], paused=True)
""",
        _mix(
            "runner",
            make_runner,
            lambda chance: {"agent_version": chance.pick_skewed("2.8.4", "2.7.1", "2.8.11", "2.4.0", "1.19.2")},
            trap=lambda _: {"agent_version": "2.11.0"},
        ),
        "a wrong record: versions compared as text",
        ('[int(part) for part in version.split(".")] < [2, 9]', 'version < "2.9"'),
    ),
    Job(
        "gym",
        "Move the junior members who are 18 or over today, 1 October 2026, to the adult plan.",
        """
for membership in await list_memberships():
    if membership["plan"] == "junior" and membership["born_on"] <= "2008-10-01":
        await update_membership(id=membership["id"], plan="adult")
""",
        _mix(
            "membership",
            make_membership,
            lambda chance: {"plan": "junior", "born_on": chance.pick_date(6576, 7100)},
            lambda chance: chance.sometimes(0.4, {"plan": "junior", "born_on": chance.pick_date(5200, 6480)}, {}),
            lambda _: {"plan": "junior", "born_on": "2008-12-14"},
        ),
        "a wrong record: an age worked out from the year alone",
        ('membership["born_on"] <= "2008-10-01"', '2026 - int(membership["born_on"][:4]) >= 18'),
    ),
    Job(
        "hotel",
        "There are roadworks on the nights of 9 to 12 November 2026. Credit 20 euros to each stay that includes one.",
        """
for booking in await list_bookings():
    if booking["arrival"] <= "2026-11-12" and booking["departure"] > "2026-11-09":
        await create_credit(id=booking["id"], cents=2000, reason="Roadworks at night")
""",
        _mix(
            "booking",
            make_booking,
            _choose_stay_during_works,
            lambda chance: chance.sometimes(0.3, {"arrival": chance.pick_date(-20, -1)}, {}),
            lambda _: {"arrival": "2026-11-06", "nights": 3},
        ),
        "a wrong record: the day of departure counted as a night",
        ('> "2026-11-09"', '>= "2026-11-09"'),
    ),
    Job(
        "insurance",
        "Open claims worth more than 5,000 euros need a second opinion. Set their status to referred.",
        """
for claim in await list_claims():
    if claim["status"] == "open" and claim["amount_eur"] > 5000:
        await update_claim(id=claim["id"], status="referred")
""",
        _mix(
            "claim",
            make_claim,
            lambda chance: {"amount_eur": round(6000 + chance.lognormvariate(8.3, 1.2), 2)},
            lambda chance: chance.sometimes(
                0.3, {"status": "closed"}, {"currency": "EUR", "amount_eur": round(chance.uniform(60, 4990), 2)}
            ),
            lambda _: {"currency": "HUF", "amount_eur": 212.0},
        ),
        "a wrong record: an amount in another currency taken for euros",
        ('claim["amount_eur"]', 'claim["amount"]'),
    ),
    Job(
        "warehouse",
        "Move the orders that have been completely picked from picking to packing.",
        """
for order in await list_orders():
    if order["status"] == "picking" and all(state == "picked" for state in order["line_states"]):
        await update_order(id=order["id"], status="packing")
""",
        _mix(
            "order",
            make_order,
            lambda chance: {"line_states": ["picked"] * chance.pick_skewed(1, 2, 3, 4, 5, 7, 11)},
            lambda chance: chance.sometimes(0.5, {"status": "shipped", "line_states": ["picked", "picked"]}, {}),
            lambda _: {"line_states": ["picked", "waiting", "picked"]},
        ),
        "a wrong record: any line where all lines were meant",
        ("all(", "any("),
    ),
    Job(
        "school",
        "The import left some pupils without a family_name. Fill it in from their full name.",
        """
for pupil in await list_pupils():
    if not pupil["family_name"]:
        family_name = pupil["name"].removeprefix(pupil["given_name"]).strip()
        await update_pupil(id=pupil["id"], family_name=family_name)
""",
        _mix(
            "pupil",
            make_pupil,
            lambda chance: {"family_name": chance.pick_skewed(None, "")},
            trap=lambda _: {"name": "Anouk van der Berg", "given_name": "Anouk", "family_name": None},
        ),
        "a wrong value: the second word taken for the whole family name",
        ('.removeprefix(pupil["given_name"]).strip()', ".split()[1]"),
    ),
    Job(
        "warehouse",
        "The carrier needs weights. Where a product has no weight_grams, work it out from the weight on its label.",
        """
for product in await list_products():
    if product["weight_grams"] is None:
        number, unit = product["label_weight"].lower().split()
        grams_per_unit = {"g": 1, "kg": 1000, "lb": 453.6}[unit]
        await update_product(id=product["id"], weight_grams=round(float(number) * grams_per_unit))
""",
        _mix(
            "product",
            make_product,
            lambda _: {"weight_grams": None},
            trap=lambda _: {"weight_grams": None, "label_weight": "5 lb"},
        ),
        "a wrong value: pounds taken for grams",
        ('{"g": 1, "kg": 1000, "lb": 453.6}[unit]', '1000 if unit == "kg" else 1'),
    ),
    Job(
        "insurance",
        "Set the reserve of each open glass claim to the figure in its repair quote.",
        """
import re

for claim in await list_claims():
    if claim["status"] == "open" and claim["peril"] == "glass":
        figure = re.search("[0-9][0-9.]*", claim["repair_quote"].replace(",", "")).group()
        await update_claim(id=claim["id"], reserve=float(figure))
""",
        _mix(
            "claim",
            make_claim,
            lambda chance: {
                "peril": "glass",
                "currency": chance.pick_skewed("EUR", "GBP", "CHF"),
                "amount_eur": round(chance.triangular(40, 990, 180), 2),
                "reserve": None,
            },
            trap=lambda _: {"peril": "glass", "currency": "EUR", "amount_eur": 1240.0, "reserve": None},
        ),
        "a wrong value: a number cut off at its thousands separator",
        ('.replace(",", "")', ""),
    ),
    Job(
        "gym",
        "Put the mobile numbers that start with 0 into international form, with a plus. Our country code is 44.",
        """
for membership in await list_memberships():
    digits = (membership["mobile"] or "").replace(" ", "")
    if digits.startswith("0"):
        mobile = "+" + digits[2:] if digits.startswith("00") else "+44" + digits[1:]
        await update_membership(id=membership["id"], mobile=mobile)
""",
        _mix(
            "membership",
            make_membership,
            lambda chance: {"mobile": chance.pick_mobile().replace("+44", "0")},
            lambda chance: {"mobile": chance.sometimes(0.8, f"+447700900{chance.randrange(1000):03}")},
            lambda _: {"mobile": "0033 639981234"},
        ),
        "a wrong value: the home country's code put in front of a foreign number",
        ('"+" + digits[2:] if digits.startswith("00") else ', ""),
    ),
    Job(
        "ci",
        "Older artifacts have a ref but no branch. Fill in the branch: it is the ref without refs/heads/.",
        """
for artifact in await list_artifacts():
    if not artifact["branch"] and artifact["ref"].startswith("refs/heads/"):
        await update_artifact(id=artifact["id"], branch=artifact["ref"].removeprefix("refs/heads/"))
""",
        _mix(
            "artifact",
            make_artifact,
            lambda chance: {"branch": None, "created_at": chance.pick_time(200, 900)},
            trap=lambda chance: {
                "ref": "refs/heads/release/4.2",
                "branch": None,
                "created_at": chance.pick_time(200, 900),
            },
        ),
        "a wrong value: a set of letters stripped where a prefix was meant",
        ("removeprefix", "lstrip"),
    ),
    Job(
        "ci",
        "It is 1 October 2026. Delete the runners that have been silent for three months or more.",
        """
for runner in await list_runners():
    silent_since = runner["last_seen_at"] or runner["registered_at"]
    if silent_since < "2026-07-01":
        await delete_runner(id=runner["id"])
""",
        _mix(
            "runner",
            make_runner,
            _choose_silent_runner,
            trap=lambda chance: {
                "registered_at": chance.pick_time(0, 1),
                "last_seen_at": None,
                "agent_version": "3.1.2",
            },
        ),
        "an extra deletion: a missing date sorts first, so a runner registered yesterday counts as old",
        ('runner["registered_at"]', '""'),
    ),
    Job(
        "school",
        "We may not keep old records any longer. Delete the pupils who left before 2020.",
        """
for pupil in await list_pupils():
    if pupil["left_on"]:
        left_on = "-".join(reversed(pupil["left_on"].split("/")))
        if left_on < "2020-01-01":
            await delete_pupil(id=pupil["id"])
""",
        _mix(
            "pupil",
            make_pupil,
            lambda chance: {"last_year": chance.pick_skewed(2019, 2018, 2017, 2016, 2014, 2009)},
            lambda chance: chance.sometimes(0.4, {"last_year": 2023, "left_on": "2023-07-21"}, {}),
            lambda _: {"last_year": 2025, "left_on": "18/07/2025"},
        ),
        "an extra deletion: a date with the day first, compared as text",
        ('"-".join(reversed(pupil["left_on"].split("/")))', 'pupil["left_on"]'),
    ),
    Job(
        "insurance",
        "Close the approved claims. First pay the amount on those that have not been paid yet.",
        """
for claim in await list_claims():
    if claim["status"] == "approved":
        if not claim["paid_on"]:
            await create_payment(id=claim["id"], amount=claim["amount"], currency=claim["currency"])
        await update_claim(id=claim["id"], status="closed")
""",
        _mix(
            "claim",
            make_claim,
            _choose_approved_claim,
            trap=lambda chance: {"status": "approved", "payment_method": "cheque", "paid_on": chance.pick_date(1, 25)},
            count_steps=lambda claim: 1 if claim["paid_on"] else 2,
        ),
        "an extra step: a claim is paid again, because its first payment has no reference",
        ('claim["paid_on"]', 'claim["payment_ref"]'),
    ),
    Job(
        "hotel",
        "Mark the confirmed bookings due before October 2026 as no-shows. Charge one night, except on flexible rates.",
        """
for booking in await list_bookings():
    if booking["status"] == "confirmed" and booking["arrival"] < "2026-10-01":
        await update_booking(id=booking["id"], status="no-show")
        if booking["rate"].lower() != "flexible":
            await create_charge(id=booking["id"], cents=booking["nightly_cents"], reason="No-show")
""",
        _mix(
            "booking",
            make_booking,
            lambda chance: {"arrival": chance.pick_date(1, 120)},
            lambda chance: chance.sometimes(0.6, {"status": "checked out", "arrival": chance.pick_date(15, 120)}, {}),
            lambda chance: {"arrival": chance.pick_date(1, 120), "rate": "Flexible"},
            count_steps=lambda booking: 1 if booking["rate"] == "flexible" else 2,
        ),
        "an extra step: a charge on an exempt rate that is spelt with a capital",
        (".lower()", ""),
    ),
    Job(
        "school",
        "For current pupils, set the attendance action: a letter if attendance is under 90%, a meeting if under 80%.",
        """
for pupil in await list_pupils():
    if not pupil["left_on"] and pupil["attendance_percent"] < 90:
        action = "meeting" if pupil["attendance_percent"] < 80 else "letter"
        await update_pupil(id=pupil["id"], attendance_action=action)
""",
        _mix(
            "pupil",
            make_pupil,
            lambda chance: {"attendance_percent": round(max(0.0, 89.9 - chance.expovariate(1 / 7)), 1)},
            lambda chance: chance.sometimes(0.1, {"last_year": 2026, "attendance_percent": 71.5}, {}),
        ),
    ),
    Job(
        "warehouse",
        "Buy more of each active product that is below its reorder level: whole cases, to reach twice that level.",
        """
import math

for product in await list_products():
    if product["status"] == "active" and product["on_hand"] < product["reorder_level"]:
        missing = 2 * product["reorder_level"] - product["on_hand"]
        await create_purchase(id=product["id"], cases=math.ceil(missing / product["case_size"]))
""",
        _mix(
            "product",
            make_product,
            _choose_low_stock,
            lambda chance: chance.sometimes(0.2, {"status": "discontinued", "on_hand": 0}, {}),
        ),
    ),
    Job(
        "ci",
        "Delete the artifacts made before July 2026, but keep those that are pinned or were built from a tag.",
        """
for artifact in await list_artifacts():
    keep = artifact["pinned"] or artifact["ref"].startswith("refs/tags/")
    if artifact["created_at"] < "2026-07-01" and not keep:
        await delete_artifact(id=artifact["id"])
""",
        _mix(
            "artifact",
            make_artifact,
            lambda chance: {"created_at": chance.pick_time(93, 93 + chance.expovariate(1 / 250)), "pinned": False},
            _choose_artifact_to_keep,
        ),
    ),
    Job(
        "gym",
        "Raise the monthly fees by 4%, rounded down to 10p, except where the price is locked or the plan is junior.",
        """
for membership in await list_memberships():
    if not membership["price_locked"] and membership["plan"] != "junior":
        raised = membership["monthly_pence"] * 104 // 100
        await update_membership(id=membership["id"], monthly_pence=raised - raised % 10)
""",
        _mix(
            "membership",
            make_membership,
            lambda _: {"price_locked": False},
            lambda chance: chance.sometimes(
                0.4, {"plan": "junior", "born_on": chance.pick_date(5200, 6480)}, {"price_locked": True}
            ),
        ),
    ),
    Job(
        "insurance",
        "n.horvat is leaving. Give her open theft claims to s.park, and her other open claims to e.moreau.",
        """
for claim in await list_claims():
    if claim["handler"] == "n.horvat" and claim["status"] == "open":
        await update_claim(id=claim["id"], handler="s.park" if claim["peril"] == "theft" else "e.moreau")
""",
        _mix(
            "claim",
            make_claim,
            lambda _: {"handler": "n.horvat"},
            lambda chance: chance.choice([{"status": "closed"}, {"handler": "s.park"}, {"handler": "t.yilmaz"}]),
        ),
    ),
]
