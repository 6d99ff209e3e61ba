"""Two rounds of tasks on Tidewrack. The first is for tuning, and the second is held out."""

from collections import Counter

from benchmarks.agent.oysters.seed import make_ref
from benchmarks.agent.task import Round, select

tuning, held_out = ROUNDS = [Round(), Round()]


def _select_on_leases(state, kind, lease, **fields):
    """The records that have these `fields`, and whose lease has the fields in `lease`."""
    leases = select(state["leases"], **lease)
    return {ref: each for ref, each in select(state[kind], **fields).items() if each["leaseRef"] in leases}


@tuning.question("How many oysters are in the cages of each estuary? Answer as estuary=count.")
def count_oysters(state):
    counts = Counter()
    for cage in state["cages"].values():
        counts[state["leases"][cage["leaseRef"]]["estuary"]] += cage["headcount"]
    return counts


@tuning.change("Add the flag scrub to every heavily fouled cage in the estuary Orrel, after the flags that it has.")
def flag_fouled(state):
    for cage in _select_on_leases(state, "cages", {"estuary": "Orrel"}, fouling="heavy").values():
        cage["flags"].append("scrub")


@tuning.question("Which growers hold a lease with a failed norovirus assay? Answer with the first word of each name.")
def find_failing_growers(state):
    leases = [
        state["leases"][each["leaseRef"]]
        for each in select(state["assays"], analyte="norovirus", verdict="fail").values()
    ]
    return list({state["growers"][each["growerRef"]]["tradingName"].split()[0] for each in leases})


@tuning.change("Close every open lease of water class C to harvesting, with the reason: Reclassified")
def close_class_c(state):
    for lease in select(state["leases"], waterClass="C", access="open").values():
        lease.update(access="closed", closureReason="Reclassified")


@tuning.change("Give each export buyer 45 days of credit. Keep the other terms.")
def extend_credit(state):
    for buyer in select(state["buyers"], channel="export").values():
        buyer["terms"]["creditDays"] = 45


@tuning.question("What are the dispatched consignments to buyers in Ghent worth, in pence and before any discount?")
def value_deliveries(state):
    buyers = select(state["buyers"], town="Ghent")
    sent = [each for each in select(state["consignments"], stage="dispatched").values() if each["buyerRef"] in buyers]
    return sum(line["dozens"] * line["pencePerDozen"] for each in sent for line in each["lines"])


@tuning.change("Delete every void assay of the laboratory Galway.")
def delete_void(state):
    for ref in select(state["assays"], verdict="void", laboratory="Galway"):
        del state["assays"][ref]


@tuning.change("Move every cage of the lease P-09 to the lease P-10.")
def move_cages(state):
    for cage in _select_on_leases(state, "cages", {"plotCode": "P-09"}).values():
        cage["leaseRef"] = make_ref("leases", "P-10")


@tuning.question(
    "How many cages had reached their cohort's target shell size when last graded? Answer with the number."
)
def count_ready(state):
    targets = {ref: each["husbandry"]["targetShellMm"] for ref, each in state["cohorts"].items()}
    return sum(each["lastGrading"]["meanShellMm"] >= targets[each["cohortRef"]] for each in state["cages"].values())


@tuning.change(
    "For each lease that was closed for Storm damage, create a chore of high urgency on it, titled Inspect and the "
    "plot code (such as Inspect P-01). Set nothing else."
)
def plan_inspections(state):
    for ref, lease in select(state["leases"], closureReason="Storm damage").items():
        title = f"Inspect {lease['plotCode']}"
        state["chores"][make_ref("chores", title)] = {"title": title, "leaseRef": ref, "urgency": "high"}
