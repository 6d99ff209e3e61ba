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


@held_out.question("How many hours of effort do the unfinished chores of each estuary need? Answer as estuary=hours.")
def sum_open_effort(state):
    hours = Counter()
    for chore in select(state["chores"], finished=False).values():
        hours[state["leases"][chore["leaseRef"]]["estuary"]] += chore["effortHours"]
    return hours


@held_out.change("On each lease in the estuary Tavy, lower the alarm's highest temperature by 2. Keep everything else.")
def lower_alarms(state):
    for lease in select(state["leases"], estuary="Tavy").values():
        lease["alarms"]["maxTempC"] -= 2


@held_out.change("Recall every dispatched consignment from a lease that has a failed saxitoxin assay.")
def recall_tainted(state):
    tainted = {each["leaseRef"] for each in select(state["assays"], analyte="saxitoxin", verdict="fail").values()}
    for consignment in select(state["consignments"], stage="dispatched").values():
        if consignment["leaseRef"] in tainted:
            consignment["stage"] = "recalled"


@held_out.question("How many dead oysters did the cages' last gradings find, by species? Answer as species=count.")
def count_dead(state):
    dead = Counter()
    for cage in state["cages"].values():
        dead[state["cohorts"][cage["cohortRef"]]["species"]] += cage["lastGrading"]["deadCount"]
    return dead


@held_out.change("Add noor to the end of the crew of every unfinished chore of high urgency.")
def reinforce_crews(state):
    for chore in select(state["chores"], finished=False, urgency="high").values():
        chore["crew"].append("noor")


@held_out.question(
    "How many dozens of jumbo oysters are in packed consignments to restaurants? Answer with the number."
)
def count_jumbos(state):
    buyers = select(state["buyers"], channel="restaurant")
    packed = [each for each in select(state["consignments"], stage="packed").values() if each["buyerRef"] in buyers]
    return sum(line["dozens"] for each in packed for line in each["lines"] if line["grade"] == "jumbo")


@held_out.change("Delete every draft consignment to a buyer who is on stop.")
def delete_stopped_drafts(state):
    stopped = select(state["buyers"], onStop=True)
    for ref, consignment in select(state["consignments"], stage="draft").items():
        if consignment["buyerRef"] in stopped:
            del state["consignments"][ref]


@held_out.change("Open every closed lease of water class A or B again.")
def reopen_leases(state):
    for lease in select(state["leases"], access="closed").values():
        if lease["waterClass"] != "C":
            lease.update(access="open", closureReason="")


@held_out.question("Which leases of growers on probation hold ten or more cages? Answer with their plot codes.")
def find_crowded(state):
    growers = select(state["growers"], standing="probation")
    cages = Counter(each["leaseRef"] for each in state["cages"].values())
    return [
        each["plotCode"] for ref, each in state["leases"].items() if each["growerRef"] in growers and cages[ref] >= 10
    ]


@held_out.change(
    "For each lapsed grower, create a levy of 2500 pence on that grower, titled Rejoining and the grower's "
    "trading name (such as Rejoining Heron Oysters). Set nothing else."
)
def levy_lapsed(state):
    for ref, grower in select(state["growers"], standing="lapsed").items():
        title = f"Rejoining {grower['tradingName']}"
        state["levies"][make_ref("levies", title)] = {"title": title, "growerRef": ref, "amountPence": 2500}
