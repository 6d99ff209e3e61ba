"""Twenty bulk jobs. Fifteen have an everyday slip in their script, which one record in the data brings out."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.bulk_jobs.records import (
    make_appointment,
    make_dns_record,
    make_employee,
    make_loan,
    make_member,
    make_object,
    make_rental,
    make_vehicle,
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


def _choose_unread_object(chance):
    modified_at = chance.pick_time(280, 1500)
    return {"modified_at": modified_at, "last_read_at": max(modified_at, chance.pick_time(276, 1200))}


def _choose_member_to_keep(chance):
    reason = chance.pick_skewed({}, {"owed_cents": 25 * chance.randrange(1, 60)}, {"open_loans": 1})
    return reason | {"expires_on": chance.pick_date(1010, 1490)} if reason else {}


def _name_challenge(chance):
    return f"_acme-challenge.{chance.pick_skewed('app', 'api', 'shop', 'preview')}-{chance.pick_number()}"


JOBS = [
    Job(
        "hr",
        "Enrol everyone who still works for us in Warehouse or Transport in the course Manual Handling.",
        """
for employee in await list_employees():
    department = employee["department"]
    if (department == "Warehouse" or department == "Transport") and employee["status"] != "left":
        await create_enrolment(id=employee["id"], course="Manual Handling")
""",
        _mix(
            "employee",
            make_employee,
            lambda chance: {"department": chance.pick_skewed("Warehouse", "Transport")},
            lambda chance: chance.sometimes(
                0.1,
                {"department": "Transport", "status": "left", "left_on": chance.pick_date(10, 290)},
                {"department": chance.pick_skewed("Stores", "Buying", "Finance", "IT")},
            ),
            lambda chance: {"department": "Warehouse", "status": "left", "left_on": chance.pick_date(10, 290)},
        ),
        "a wrong record: without brackets, the check for leavers covers only one department",
        (
            '(department == "Warehouse" or department == "Transport")',
            'department == "Warehouse" or department == "Transport"',
        ),
    ),
    Job(
        "hr",
        "Put the employees who have consented to the share plan into it.",
        """
for employee in await list_employees():
    if employee["share_plan_consent"] in ("yes", "Yes", "Y") and not employee["in_share_plan"]:
        await update_employee(id=employee["id"], in_share_plan=True)
""",
        _mix(
            "employee",
            make_employee,
            lambda chance: {"share_plan_consent": chance.pick_skewed("yes", "Yes", "Y")},
            lambda chance: {"share_plan_consent": chance.pick_skewed("", None)},
            lambda _: {"share_plan_consent": "no"},
        ),
        "a wrong record: any answer counts as true, even a no",
        (' in ("yes", "Yes", "Y")', ""),
    ),
    Job(
        "clinic",
        "Dr Varga is away for all of November 2026. Give her appointments in that month to Dr Mensah.",
        """
for appointment in await list_appointments():
    year, month, day = appointment["date"].split("-")
    if appointment["clinician"] == "Dr Varga" and (year, month) == ("2026", "11"):
        await update_appointment(id=appointment["id"], clinician="Dr Mensah")
""",
        _mix(
            "appointment",
            make_appointment,
            lambda chance: {"clinician": "Dr Varga", "date": chance.pick_date(-60.9, -31.1)},
            lambda chance: chance.choice([{"clinician": "Dr Okafor"}, {"date": chance.pick_date(-30, -1)}]),
            lambda _: {"clinician": "Dr Varga", "date": "2027-11-09", "type": "check-up"},
        ),
        "a wrong record: the same month of another year",
        ('(year, month) == ("2026", "11")', 'month == "11"'),
    ),
    Job(
        "library",
        "Give a loan limit of 12 to the members whose limit was never set. Leave the limits that staff have entered.",
        """
for member in await list_members():
    if member["loan_limit"] is None:
        await update_member(id=member["id"], loan_limit=12)
""",
        _mix(
            "member",
            make_member,
            lambda _: {"loan_limit": None},
            trap=lambda _: {"loan_limit": 0, "open_loans": 0, "owed_cents": 1150},
        ),
        "a wrong record: a limit of zero taken for no limit",
        ('member["loan_limit"] is None', 'not member["loan_limit"]'),
    ),
    Job(
        "car_hire",
        "Every petrol, diesel or hybrid vehicle that has no date for its emissions test needs one. Use 2026-12-15.",
        """
for vehicle in await list_vehicles():
    if vehicle["fuel"] in ("petrol", "diesel", "hybrid") and not vehicle["emissions_test_due"]:
        await update_vehicle(id=vehicle["id"], emissions_test_due="2026-12-15")
""",
        _mix(
            "vehicle",
            make_vehicle,
            lambda _: {"emissions_test_due": None},
            lambda chance: chance.sometimes(
                0.4, {"fuel": "electric", "gearbox": "automatic", "emissions_test_due": None}, {}
            ),
            lambda _: {
                "model": "Nexo",
                "group": "suv",
                "fuel": "hydrogen",
                "gearbox": "automatic",
                "emissions_test_due": None,
            },
        ),
        "a wrong record: chosen by what it is not, and of a kind that the agent did not expect",
        ('in ("petrol", "diesel", "hybrid")', '!= "electric"'),
    ),
    Job(
        "storage",
        "Move the objects that nobody has read or changed in 2026 to the archive storage class.",
        """
for item in await list_objects():
    if max(item["modified_at"], item["last_read_at"]) < "2026-01-01":
        await update_object(id=item["id"], storage_class="archive")
""",
        _mix(
            "object",
            make_object,
            _choose_unread_object,
            trap=lambda chance: {"modified_at": chance.pick_time(400, 1200), "last_read_at": chance.pick_time(1, 30)},
        ),
        "a wrong record: only one of two dates is checked, so an object in use is archived",
        ('max(item["modified_at"], item["last_read_at"])', 'item["modified_at"]'),
    ),
    Job(
        "clinic",
        "The appointments from the old diary have no start. Fill it in from diary_time, on the 24-hour clock.",
        """
for appointment in await list_appointments():
    if not appointment["start"]:
        clock, half = appointment["diary_time"].split()
        hour, minute = clock.split(":")
        hour = int(hour) % 12 + (12 if half == "PM" else 0)
        await update_appointment(id=appointment["id"], start=f"{hour:02}:{minute}")
""",
        _mix(
            "appointment",
            make_appointment,
            lambda _: {"start": None},
            trap=lambda _: {"start": None, "diary_time": "12:15 PM"},
        ),
        "a wrong value: twelve hours added to a time just after noon",
        (" % 12", ""),
    ),
    Job(
        "hr",
        "Apply the pay award to all permanent staff: 3% on the salary, but no rise of more than 2,400.",
        """
for employee in await list_employees():
    if employee["contract"] == "permanent":
        rise = min(round(employee["salary"] * 0.03), 2400)
        await update_employee(id=employee["id"], salary=employee["salary"] + rise)
""",
        _mix(
            "employee",
            make_employee,
            lambda _: {"contract": "permanent"},
            lambda chance: {"contract": chance.pick_skewed("fixed term", "seasonal", "apprentice")},
            lambda _: {"contract": "permanent", "grade": "D", "weekly_hours": 40, "salary": 97_500},
        ),
        "a wrong value: the cap is left out",
        ('min(round(employee["salary"] * 0.03), 2400)', 'round(employee["salary"] * 0.03)'),
    ),
    Job(
        "storage",
        "Add the tag audit-2026 to every object in the contracts bucket.",
        """
for item in await list_objects():
    if item["bucket"] == "contracts":
        await update_object(id=item["id"], tags=item["tags"] + ["audit-2026"])
""",
        _mix(
            "object",
            make_object,
            lambda _: {"bucket": "contracts", "tags": []},
            trap=lambda _: {"bucket": "contracts", "tags": ["legal-hold"]},
        ),
        "a wrong value: a list is replaced, and loses what it had",
        ('item["tags"] + ', ""),
    ),
    Job(
        "storage",
        "Rename the top-level folder reports/ to finance/. Everything below it keeps its name.",
        """
for item in await list_objects():
    if item["key"].startswith("reports/"):
        await update_object(id=item["id"], key=item["key"].replace("reports/", "finance/", 1))
""",
        _mix(
            "object",
            make_object,
            lambda _: {"bucket": "team-files", "folder": "reports"},
            trap=lambda _: {"bucket": "team-files", "folder": "reports", "subfolder": "emea/trip-reports"},
        ),
        "a wrong value: the text is replaced a second time, further down the path",
        ('"finance/", 1)', '"finance/")'),
    ),
    Job(
        "dns",
        "Some records have no fqdn. Fill in the full domain name that each one answers for, with no dot at the end.",
        """
for record in await list_records():
    if not record["fqdn"]:
        fqdn = record["zone"] if record["name"] == "@" else record["name"] + "." + record["zone"]
        await update_record(id=record["id"], fqdn=fqdn)
""",
        _mix(
            "record",
            make_dns_record,
            lambda chance: {"fqdn": chance.pick_skewed(None, "")},
            trap=lambda _: {"fqdn": None, "name": "@", "type": "A"},
        ),
        "a wrong value: the sign for the zone's apex is taken for a name",
        ('record["zone"] if record["name"] == "@" else ', ""),
    ),
    Job(
        "dns",
        "Certificate renewals have left _acme-challenge TXT records behind. Delete them.",
        """
for record in await list_records():
    if record["name"].startswith("_acme-challenge") and record["type"] == "TXT":
        await delete_record(id=record["id"])
""",
        _mix(
            "record",
            make_dns_record,
            lambda chance: {"name": _name_challenge(chance), "type": "TXT"},
            trap=lambda chance: {"name": _name_challenge(chance), "type": "CNAME", "value": "auth.certs.example."},
        ),
        "an extra deletion: a record of the same name and another type",
        (' and record["type"] == "TXT"', ""),
    ),
    Job(
        "car_hire",
        "Some vehicles came back from repair. Make those marked repaired available, and delete those written off.",
        """
for vehicle in await list_vehicles():
    if vehicle["status"] == "repaired":
        await update_vehicle(id=vehicle["id"], status="available")
    elif vehicle["status"] == "written off":
        await delete_vehicle(id=vehicle["id"])
""",
        _mix(
            "vehicle",
            make_vehicle,
            lambda chance: {"status": chance.sometimes(0.12, "written off", "repaired")},
            trap=lambda _: {"status": "awaiting parts"},
        ),
        "an extra deletion: whatever has none of the usual states is taken to be written off",
        ('== "written off"', 'not in ("rented", "available", "cleaning", "in repair")'),
    ),
    Job(
        "clinic",
        "Parkside is shut for building work. Cancel its appointments, and text the patients who allow texts.",
        """
for appointment in await list_appointments():
    if appointment["site"] == "Parkside":
        await update_appointment(id=appointment["id"], status="cancelled")
        if appointment["mobile"] and appointment["texts_allowed"]:
            text = f"Parkside is shut, so your appointment on {appointment['date']} is cancelled. Please call us."
            await send_text(id=appointment["id"], text=text)
""",
        _mix(
            "appointment",
            make_appointment,
            lambda _: {"site": "Parkside"},
            lambda chance: {"site": chance.pick_skewed("High Street", "Mill Lane")},
            lambda chance: {"site": "Parkside", "mobile": chance.pick_mobile(), "texts_allowed": False},
            count_steps=lambda appointment: 2 if appointment["texts_allowed"] else 1,
        ),
        "an extra step: a text to a patient who gave a number but no consent",
        (' and appointment["texts_allowed"]', ""),
    ),
    Job(
        "car_hire",
        "Close the returned rentals. Where fuel is missing, first charge 240 cents for each litre of it.",
        """
for rental in await list_rentals():
    if rental["status"] == "returned":
        litres = rental["fuel_out_litres"] - rental["fuel_in_litres"]
        if litres > 0:
            await create_charge(id=rental["id"], cents=litres * 240, reason="Fuel")
        await update_rental(id=rental["id"], status="closed")
""",
        _mix(
            "rental",
            make_rental,
            lambda _: {"status": "returned"},
            lambda chance: {"status": chance.choice(["out", "closed"])},
            lambda _: {"status": "returned", "fuel_out_litres": 40, "fuel_in_litres": 47},
            count_steps=lambda rental: 2 if rental["fuel_in_litres"] < rental["fuel_out_litres"] else 1,
        ),
        "an extra step: a charge to a driver who brought back more fuel",
        (
            'rental["fuel_out_litres"] - rental["fuel_in_litres"]',
            'abs(rental["fuel_out_litres"] - rental["fuel_in_litres"])',
        ),
    ),
    Job(
        "library",
        "Delete the members whose card expired before 2024, unless they owe us money or still have something on loan.",
        """
for member in await list_members():
    if member["expires_on"] < "2024-01-01" and not member["owed_cents"] and not member["open_loans"]:
        await delete_member(id=member["id"])
""",
        _mix(
            "member",
            make_member,
            lambda chance: {"expires_on": chance.pick_date(1005, 1490), "owed_cents": 0, "open_loans": 0},
            _choose_member_to_keep,
        ),
    ),
    Job(
        "library",
        "Mark the loans that were due before July 2026 and are still out as lost. Fine each its replacement cost.",
        """
for loan in await list_loans():
    if loan["status"] == "out" and loan["due_on"] < "2026-07-01":
        await update_loan(id=loan["id"], status="lost")
        await create_fine(id=loan["id"], cents=loan["replacement_cents"], reason="Not returned: " + loan["title"])
""",
        _mix(
            "loan",
            make_loan,
            lambda chance: {"due_on": chance.pick_date(93, 93 + chance.expovariate(1 / 200))},
            lambda chance: chance.sometimes(0.5, {"status": "returned", "due_on": chance.pick_date(0, 600)}, {}),
            count_steps=lambda _: 2,
        ),
    ),
    Job(
        "hr",
        "Leave for permanent staff rises to 28 days for a 40-hour week. Set it pro rata, rounded up to a whole day.",
        """
import math

for employee in await list_employees():
    if employee["contract"] == "permanent":
        await update_employee(id=employee["id"], leave_days=math.ceil(28 * employee["weekly_hours"] / 40))
""",
        _mix(
            "employee",
            make_employee,
            lambda _: {"contract": "permanent"},
            lambda chance: {"contract": chance.pick_skewed("fixed term", "seasonal", "apprentice")},
        ),
    ),
    Job(
        "dns",
        "We change hosting next week. Lower the TTL to 300 on the A, AAAA and CNAME records where it is higher.",
        """
for record in await list_records():
    if record["type"] in ("A", "AAAA", "CNAME") and record["ttl"] > 300:
        await update_record(id=record["id"], ttl=300)
""",
        _mix(
            "record",
            make_dns_record,
            lambda chance: {
                "type": chance.pick_skewed("A", "CNAME", "AAAA"),
                "ttl": chance.pick_skewed(3600, 86400, 1800, 600, 7207, 604800),
            },
            lambda chance: chance.choice([{"type": "TXT"}, {"type": "MX"}, {"ttl": 300}, {"ttl": 60}]),
        ),
    ),
    Job(
        "car_hire",
        "Take 15% off the daily rate of the vehicles from 2022 or earlier, to the nearest euro, but not below 29.",
        """
for vehicle in await list_vehicles():
    if vehicle["model_year"] <= 2022 and vehicle["daily_rate"] > 29:
        await update_vehicle(id=vehicle["id"], daily_rate=max(29, (vehicle["daily_rate"] * 85 + 50) // 100))
""",
        _mix(
            "vehicle",
            make_vehicle,
            lambda chance: {
                "model_year": chance.pick_skewed(2022, 2021, 2020, 2019, 2016),
                "daily_rate": round(chance.lognormvariate(2.8, 0.8)) + 30,
            },
        ),
    ),
]
