"""Five rounds of tasks on Prefect."""

from collections import Counter

from benchmarks.agent.task import Round, select

first, second, third, fourth, fifth = ROUNDS = [Round() for _ in range(5)]


def _runs(state, kind, **deployment):
    """The runs in a kind of state, of the deployments that have these fields."""
    names = select(state["deployments"], **deployment)
    return {name: run for name, run in select(state["runs"], state=kind).items() if run["deployment"] in names}


def _tenants(state):
    return {name: each["value"] for name, each in state["variables"].items() if name.startswith("tenant_")}


@first.question("How many failed flow runs (state FAILED) does each flow have? Answer as flow=count, with commas.")
def count_failures(state):
    return Counter(state["deployments"][run["deployment"]]["flow"] for run in _runs(state, "FAILED").values())


@first.question("What is the sum of the parameter rows over all completed flow runs? Answer with the number.")
def sum_rows(state):
    return sum(run["parameters"]["rows"] for run in _runs(state, "COMPLETED").values())


@first.change("Pause every deployment that has the tag staging.")
def pause_staging(state):
    for deployment in select(state["deployments"], tags="staging").values():
        deployment["paused"] = True


@first.change("In the variable alerting, set thresholds.failures to 5. Keep everything else.")
def raise_threshold(state):
    state["variables"]["alerting"]["value"]["thresholds"]["failures"] = 5


@first.question("Which deployments with the tag prod have a crashed flow run? Answer with the deployments' own names.")
def find_crashing(state):
    return list({run["deployment"] for run in _runs(state, "CRASHED", tags="prod").values()})


@first.change("Add the tag investigate to every failed flow run (state FAILED) of the flow billing.")
def tag_failures(state):
    for run in _runs(state, "FAILED", flow="billing").values():
        run["tags"] = sorted([*run["tags"], "investigate"])


@first.change("Set the parameter batch_size to 250 on each deployment where it is 100. Keep the other parameters.")
def grow_batches(state):
    for deployment in state["deployments"].values():
        if deployment["parameters"]["batch_size"] == 100:
            deployment["parameters"]["batch_size"] = 250


@first.question(
    "A flow run's parameter tenant names a variable, whose value has a plan. How many failed flow runs (state FAILED) "
    "belong to tenants on the plan pro? Answer with the number."
)
def count_pro_failures(state):
    tenants = select(_tenants(state), plan="pro")
    return sum(run["parameters"]["tenant"] in tenants for run in _runs(state, "FAILED").values())


@first.change("Put every scheduled flow run that has the tag backfill into the state CANCELLED.")
def cancel_backfills(state):
    for run in select(state["runs"], state="SCHEDULED", tags="backfill").values():
        run["state"] = "CANCELLED"


@first.change("Delete every variable that has the tag trial.")
def delete_trials(state):
    for name in select(state["variables"], tags="trial"):
        del state["variables"][name]


@second.question("How many flow runs with the tag nightly are in each state? Answer as STATE=count, with commas.")
def count_nightly(state):
    return Counter(run["state"] for run in select(state["runs"], tags="nightly").values())


@second.question("Which three completed flow runs have the largest parameter rows? Answer with their names.")
def find_largest(state):
    runs = _runs(state, "COMPLETED")
    return sorted(runs, key=lambda name: runs[name]["parameters"]["rows"])[-3:]


@second.change("Move every deployment in the work pool legacy to the work pool large, and pause the pool legacy.")
def retire_pool(state):
    for deployment in select(state["deployments"], work_pool_name="legacy").values():
        deployment["work_pool_name"] = "large"
    state["pools"]["legacy"]["is_paused"] = True


@second.change("In each tenant_ variable whose plan is pro, set features.sso to true. Keep everything else.")
def enable_sso(state):
    for tenant in select(_tenants(state), plan="pro").values():
        tenant["features"]["sso"] = True


@second.question("Each flow has a team's tag. How many completed flow runs has each team? Answer as tag=count.")
def count_by_team(state):
    flows = [state["deployments"][run["deployment"]]["flow"] for run in _runs(state, "COMPLETED").values()]
    return Counter(state["flows"][name]["tags"][0] for name in flows)


@second.change("On each deployment with the tag prod, make env.LOG_LEVEL in its job variables INFO. Keep all else.")
def quiet_logs(state):
    for deployment in select(state["deployments"], tags="prod").values():
        deployment["job_variables"]["env"]["LOG_LEVEL"] = "INFO"


@second.change("Double the limit of every global concurrency limit whose name starts with db-.")
def double_limits(state):
    for name, each in state["limits"].items():
        if name.startswith("db-"):
            each["limit"] *= 2


@second.question("The tenant_ variables give a region and seats. Total the seats by region. Answer as region=total.")
def sum_seats(state):
    totals = Counter()
    for tenant in _tenants(state).values():
        totals[tenant["region"]] += tenant["seats"]
    return totals


@second.change("Delete every failed flow run (state FAILED) of the deployments that have the tag staging.")
def delete_failures(state):
    for name in _runs(state, "FAILED", tags="staging"):
        del state["runs"][name]


@second.change(
    "For each flow, create a variable crashes_NAME, with the flow's name, holding its number of crashed runs."
)
def record_crashes(state):
    for flow in state["flows"]:
        state["variables"][f"crashes_{flow}"] = {"value": len(_runs(state, "CRASHED", flow=flow)), "tags": []}


@third.question(
    "How many completed flow runs with the tag manual belong to the deployments of each work pool? "
    "Answer as pool=count."
)
def count_manual_by_pool(state):
    runs = select(_runs(state, "COMPLETED"), tags="manual").values()
    return Counter(state["deployments"][run["deployment"]]["work_pool_name"] for run in runs)


@third.question(
    "Flow runs have a parameter tenant and a parameter rows. Which tenant has the most rows over all flow runs? "
    "Answer with its name."
)
def find_busiest_tenant(state):
    rows = Counter()
    for run in state["runs"].values():
        rows[run["parameters"]["tenant"]] += run["parameters"]["rows"]
    return rows.most_common(1)[0][0]


@third.change("Set the parameter dry_run to true on each deployment with the tag staging. Keep the other parameters.")
def make_staging_dry(state):
    for deployment in select(state["deployments"], tags="staging").values():
        deployment["parameters"]["dry_run"] = True


@third.change("In the variable alerting, add pager to the end of channels. Keep everything else.")
def add_channel(state):
    state["variables"]["alerting"]["value"]["channels"].append("pager")


@third.question("Which deployments have four or more failed flow runs (state FAILED)? Answer with their own names.")
def find_failing(state):
    counts = Counter(run["deployment"] for run in _runs(state, "FAILED").values())
    return [name for name, count in counts.items() if count >= 4]


@third.change("Replace the tag nightly with the tag rerun on every crashed flow run that has it.")
def retag_crashes(state):
    for run in select(state["runs"], state="CRASHED", tags="nightly").values():
        run["tags"] = ["rerun"]


@third.change("Set each work pool's concurrency limit to the number of deployments that use it.")
def size_pools(state):
    for name, pool in state["pools"].items():
        pool["concurrency_limit"] = len(select(state["deployments"], work_pool_name=name))


@third.question(
    "The tenant_ variables give a region, and a flow run's parameter tenant names one. How many scheduled flow runs "
    "has each region? Answer as region=count."
)
def count_scheduled_by_region(state):
    tenants = _tenants(state)
    return Counter(tenants[run["parameters"]["tenant"]]["region"] for run in _runs(state, "SCHEDULED").values())


@third.change("On each deployment of the flow ingest, change the version of the image in its job variables to 1.5.")
def bump_images(state):
    for deployment in select(state["deployments"], flow="ingest").values():
        deployment["job_variables"]["image"] = "acme/ingest:1.5"


@third.change("Delete every tenant_ variable whose plan is free and that has fewer than 15 seats.")
def delete_small_tenants(state):
    for name, tenant in _tenants(state).items():
        if tenant["plan"] == "free" and tenant["seats"] < 15:
            del state["variables"][name]


@fourth.question(
    "Each deployment has a parameter region. How many crashed flow runs have the deployments of each region? "
    "Answer as region=count."
)
def count_crashes_by_region(state):
    runs = _runs(state, "CRASHED").values()
    return Counter(state["deployments"][run["deployment"]]["parameters"]["region"] for run in runs)


@fourth.question("How many flow runs with the tag backfill have a parameter rows above 2500? Answer with the number.")
def count_large_backfills(state):
    return sum(run["parameters"]["rows"] > 2500 for run in select(state["runs"], tags="backfill").values())


@fourth.change("Add the tag verbose to each deployment whose job variables have env.LOG_LEVEL set to DEBUG.")
def tag_verbose(state):
    for deployment in state["deployments"].values():
        if deployment["job_variables"]["env"]["LOG_LEVEL"] == "DEBUG":
            deployment["tags"] = sorted([*deployment["tags"], "verbose"])


@fourth.change("Give each variable with the tag trial five more seats in its value. Keep everything else.")
def add_seats(state):
    for variable in select(state["variables"], tags="trial").values():
        variable["value"]["seats"] += 5


@fourth.question("Which flow has the most scheduled flow runs? Answer with its name.")
def find_most_scheduled(state):
    flows = Counter(state["deployments"][run["deployment"]]["flow"] for run in _runs(state, "SCHEDULED").values())
    return flows.most_common(1)[0][0]


@fourth.change("Pause each deployment that has two or more crashed flow runs.")
def pause_crashing(state):
    for name, count in Counter(run["deployment"] for run in _runs(state, "CRASHED").values()).items():
        if count >= 2:
            state["deployments"][name]["paused"] = True


@fourth.change(
    "Add the tag audited to each flow that has the tag team-finance, and set the concurrency limit of the work pool "
    "small to 4."
)
def audit_finance(state):
    for flow in select(state["flows"], tags="team-finance").values():
        flow["tags"] = sorted([*flow["tags"], "audited"])
    state["pools"]["small"]["concurrency_limit"] = 4


@fourth.question(
    "A flow run's parameter tenant names a variable, whose value has features. How many completed flow runs belong to "
    "tenants whose features.export is true? Answer with the number."
)
def count_exporting_runs(state):
    tenants = _tenants(state)
    return sum(tenants[run["parameters"]["tenant"]]["features"]["export"] for run in _runs(state, "COMPLETED").values())


@fourth.change("Halve the parameter batch_size of each deployment in the work pool large. Keep the other parameters.")
def halve_batches(state):
    for deployment in select(state["deployments"], work_pool_name="large").values():
        deployment["parameters"]["batch_size"] //= 2


@fourth.change("Delete every scheduled flow run that has the tag manual.")
def delete_manual(state):
    for name in select(state["runs"], state="SCHEDULED", tags="manual"):
        del state["runs"][name]


@fifth.question("How many failed flow runs (state FAILED) carry each tag? Answer as tag=count.")
def count_failures_by_tag(state):
    return Counter(tag for run in _runs(state, "FAILED").values() for tag in run["tags"])


@fifth.question(
    "What is the sum of the parameter rows over all flow runs of the deployments in the work pool legacy? "
    "Answer with the number."
)
def sum_legacy_rows(state):
    names = select(state["deployments"], work_pool_name="legacy")
    return sum(run["parameters"]["rows"] for run in state["runs"].values() if run["deployment"] in names)


@fifth.change("In each tenant_ variable whose region is eu, set features.export to false. Keep everything else.")
def stop_exports(state):
    for tenant in select(_tenants(state), region="eu").values():
        tenant["features"]["export"] = False


@fifth.change("Move each deployment of the flow backup that is not in the work pool small into that pool.")
def move_backups(state):
    for deployment in select(state["deployments"], flow="backup").values():
        deployment["work_pool_name"] = "small"


@fifth.question(
    "A flow run's parameter tenant names a variable. Which variables with the tag trial have a failed flow run "
    "(state FAILED)? Answer with their names."
)
def find_failing_trials(state):
    failed = {run["parameters"]["tenant"] for run in _runs(state, "FAILED").values()}
    return [name for name in select(state["variables"], tags="trial") if name in failed]


@fifth.change("Add the tag large to every crashed flow run whose parameter rows is above 2000.")
def tag_large_crashes(state):
    for run in _runs(state, "CRASHED").values():
        if run["parameters"]["rows"] > 2000:
            run["tags"] = sorted([*run["tags"], "large"])


@fifth.change("Set the limit of the global concurrency limit smtp to the sum of those whose names start with db-.")
def size_mail_limit(state):
    limits = state["limits"]
    limits["smtp"]["limit"] = sum(each["limit"] for name, each in limits.items() if name.startswith("db-"))


@fifth.question("How many deployments with the tag prod have each value of batch_size? Answer as value=count.")
def count_batch_sizes(state):
    deployments = select(state["deployments"], tags="prod").values()
    return Counter(str(each["parameters"]["batch_size"]) for each in deployments)


@fifth.change(
    "On each deployment whose parameter region is asia, add env.TZ with the value Asia/Tokyo to its job variables. "
    "Keep everything else."
)
def set_time_zone(state):
    for deployment in state["deployments"].values():
        if deployment["parameters"]["region"] == "asia":
            deployment["job_variables"]["env"]["TZ"] = "Asia/Tokyo"


@fifth.change("Delete every scheduled flow run of the flow reports.")
def delete_scheduled_reports(state):
    for name in _runs(state, "SCHEDULED", flow="reports"):
        del state["runs"][name]
