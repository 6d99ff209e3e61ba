"""Tidewrack's records at the start of a round, as `{kind: {ref: record}}`."""

import hashlib
import random
from datetime import date, timedelta

from benchmarks.agent.oysters.description import RESOURCES

GROWERS = ["Saltmarsh", "Curlew", "Samphire", "Heron", "Neap", "Shingle", "Dunlin", "Wrack", "Brackish", "Tern"]
ESTUARIES = ["Orrel", "Maddon", "Skerne", "Tavy"]
CREW = ["ines", "joss", "kemi", "lars", "mina"]


def make_ref(kind, label):
    """An id that says nothing of its record. It follows from the label, so a task can tell a new record's."""
    return f"{kind[:3]}_{hashlib.sha256(label.encode()).hexdigest()[:8]}"


def make_seed(number):
    chance = random.Random(number)
    state = {kind: {} for kind in RESOURCES}
    for kind, (count, make) in _MAKERS.items():
        for index in range(1, count + 1):
            record = make(index, chance, state)
            state[kind][make_ref(kind, record[RESOURCES[kind].label])] = record
    return state


def _pick_day(chance, year):
    return str(date(year, 1, 1) + timedelta(days=chance.randrange(365)))


def _make_grower(index, chance, state):
    name = GROWERS[index - 1]
    return {
        "tradingName": f"{name} Oysters",
        "standing": ["full", "probation", "full", "lapsed"][index % 4],
        "joinedOn": _pick_day(chance, 2010 + index),
        "contact": {"email": f"{name.lower()}@example.com", "phone": f"01632 9600{index:02}", "prefersSms": False},
        "certifications": sorted(chance.sample(["organic", "asc", "haccp"], chance.randint(0, 2))),
    }


def _make_lease(index, chance, state):
    is_closed = index % 9 == 0
    return {
        "plotCode": f"P-{index:02}",
        "growerRef": chance.choice(list(state["growers"])),
        "estuary": ESTUARIES[index % 4],
        "hectares": chance.randint(2, 30),
        "waterClass": chance.choice("AABBC"),
        "expiresOn": _pick_day(chance, chance.choice([2031, 2032, 2033])),
        "access": "closed" if is_closed else "open",
        "closureReason": "Storm damage" if is_closed else "",
        "alarms": {"maxTempC": chance.randint(20, 26), "minSalinity": chance.randint(15, 25), "notify": ["office"]},
    }


def _make_cohort(index, chance, state):
    return {
        "batchCode": f"B{index:03}",
        "species": chance.choice(["pacific", "pacific", "native", "kumamoto"]),
        "ploidy": chance.choice(["diploid", "triploid"]),
        "hatchery": chance.choice(["Morlaix", "Kilbrack", "Yerseke"]),
        "spawnedOn": _pick_day(chance, 2028),
        "husbandry": {
            "tumbleEveryDays": chance.choice([7, 14, 21]),
            "airDryHours": chance.choice([4, 8, 12]),
            "targetShellMm": chance.choice([70, 80, 90]),
        },
    }


def _make_cage(index, chance, state):
    return {
        "tagNumber": f"C{index:04}",
        "leaseRef": chance.choice(list(state["leases"])),
        "cohortRef": chance.choice(list(state["cohorts"])),
        "headcount": chance.randint(80, 600),
        "meshMm": chance.choice([6, 9, 14]),
        "fouling": chance.choices(["none", "light", "heavy"], [5, 4, 1])[0],
        "lastGrading": {
            "gradedOn": _pick_day(chance, 2030),
            "meanShellMm": chance.randint(30, 95),
            "deadCount": chance.randint(0, 40),
        },
        "flags": chance.choice([[], [], ["trial"], ["repaired"]]),
    }


def _make_assay(index, chance, state):
    return {
        "sampleCode": f"S{index:04}",
        "leaseRef": chance.choice(list(state["leases"])),
        "analyte": chance.choice(["ecoli", "norovirus", "saxitoxin"]),
        "reading": chance.randint(1, 900),
        "verdict": chance.choices(["pass", "fail", "void"], [80, 12, 8])[0],
        "drawnOn": _pick_day(chance, 2030),
        "laboratory": chance.choice(["Weymouth", "Galway"]),
    }


def _make_buyer(index, chance, state):
    return {
        "tradingName": f"Buyer {index}",
        "channel": chance.choice(["restaurant", "restaurant", "wholesale", "export"]),
        "town": chance.choice(["Leith", "Ghent", "Cork", "Hull"]),
        "terms": {
            "creditDays": chance.choice([14, 30, 60]),
            "discountPct": chance.choice([0, 5, 10]),
            "needsPurchaseOrder": chance.random() < 0.3,
        },
        "onStop": index % 11 == 0,
    }


def _make_consignment(index, chance, state):
    grades = chance.sample(["cocktail", "bistro", "jumbo"], chance.randint(1, 3))
    return {
        "docket": f"D{index:04}",
        "buyerRef": chance.choice(list(state["buyers"])),
        "leaseRef": chance.choice(list(state["leases"])),
        "stage": chance.choices(["draft", "packed", "dispatched"], [2, 2, 6])[0],
        "dueOn": _pick_day(chance, 2030),
        "lines": [
            {"grade": grade, "dozens": chance.randint(2, 60), "pencePerDozen": chance.choice([700, 850, 1100])}
            for grade in grades
        ],
        "carrier": chance.choice(["Coldline", "Frostway", "own van"]),
    }


def _make_chore(index, chance, state):
    return {
        "title": f"{chance.choice(['Mend', 'Scrub', 'Survey'])} row {index}",
        "leaseRef": chance.choice(list(state["leases"])),
        "urgency": chance.choice(["low", "normal", "high"]),
        "effortHours": chance.randint(1, 12),
        "crew": sorted(chance.sample(CREW, chance.randint(1, 2))),
        "finished": chance.random() < 0.4,
    }


_MAKERS = {
    "growers": (10, _make_grower),
    "leases": (36, _make_lease),
    "cohorts": (18, _make_cohort),
    "cages": (340, _make_cage),
    "assays": (220, _make_assay),
    "buyers": (40, _make_buyer),
    "consignments": (180, _make_consignment),
    "chores": (70, _make_chore),
}
