"""A Prefect server as plain data: its seed, and how it is read and written without any agent."""

import itertools
import random
import time
from contextlib import contextmanager
from urllib.error import HTTPError

from benchmarks.agent.task import index_records
from tests.servers.prefect import running_prefect
from tests.support.outside import ask

SETTING = "You work on a Prefect server."
FLOWS = ["ingest", "billing", "backup", "reports", "training", "cleanup"]
REGIONS = ["eu", "us", "asia", "brazil"]
POOLS = ["small", "large", "legacy"]


def make_seed(number):
    chance = random.Random(number)
    state = {
        "flows": {name: {"tags": [["team-data", "team-finance", "team-ops"][i % 3]]} for i, name in enumerate(FLOWS)},
        "pools": {name: {"is_paused": False, "concurrency_limit": 10} for name in POOLS},
        "limits": {f"db-{region}": {"limit": chance.randint(2, 9)} for region in REGIONS} | {"smtp": {"limit": 3}},
        "variables": {},
        "deployments": {},
        "runs": {},
    }
    for index in range(1, 31):
        value = {"plan": chance.choice(["free", "pro"]), "seats": chance.randint(1, 40), "region": REGIONS[index % 4]}
        value["features"] = {"export": chance.random() < 0.5, "sso": False}
        state["variables"][f"tenant_{index}"] = {"value": value, "tags": ["trial"] if index % 6 == 0 else []}
    alerts = {"channels": ["email", "chat"], "thresholds": {"failures": 3, "late_minutes": 30}, "quiet": None}
    state["variables"]["alerting"] = {"value": alerts, "tags": ["settings"]}
    for flow, region in itertools.product(FLOWS, REGIONS):
        state["deployments"][f"{flow}-{region}"] = {
            "flow": flow,
            "work_pool_name": chance.choice(POOLS),
            "paused": False,
            "tags": [chance.choice(["prod", "prod", "staging"])],
            "parameters": {"region": region, "batch_size": chance.choice([100, 500, 1000]), "dry_run": False},
            "job_variables": {"image": f"acme/{flow}:1.4", "env": {"LOG_LEVEL": chance.choice(["INFO", "DEBUG"])}},
        }
    for index in range(1, 321):
        deployment = chance.choice(list(state["deployments"]))
        state["runs"][f"run-{index}"] = {
            "deployment": deployment,
            "state": chance.choices(["COMPLETED", "FAILED", "CRASHED", "SCHEDULED"], [70, 15, 5, 10])[0],
            "tags": [chance.choice(["nightly", "nightly", "manual", "backfill"])],
            "parameters": {"tenant": f"tenant_{chance.randint(1, 30)}", "rows": chance.randint(10, 5000)},
        }
    return state


@contextmanager
def start(folder):
    with running_prefect(folder) as url:
        yield Prefect(url)


class Prefect:
    def __init__(self, url):
        self.description, self.base_url = f"{url}/openapi.json", url
        self.environment, self.headers = {}, {}
        self._ids = {}

    def fetch_openapi(self):
        return ask(self.description)

    def ask(self, path, body=None, method=None):
        """Prefect answers 503 while its SQLite file is locked."""
        for _ in range(10):
            try:
                return ask(self.base_url + path, body, method)
            except HTTPError as error:
                if error.code != 503:
                    raise
            time.sleep(1)
        return ask(self.base_url + path, body, method)

    def read(self):
        flows, deployments = self._list("/flows"), self._list("/deployments")
        names = {each["id"]: each["name"] for each in flows + deployments}
        for each in deployments:
            each["flow"] = names.get(each["flow_id"])
        runs = self._list("/flow_runs")
        for each in runs:
            each.update(deployment=names.get(each["deployment_id"]), state=each["state_type"])
        return {
            "flows": _keep(flows, "tags"),
            "pools": _keep(self._list("/work_pools"), "is_paused", "concurrency_limit"),
            "limits": _keep(self._list("/v2/concurrency_limits"), "limit"),
            "variables": _keep(self._list("/variables"), "value", "tags"),
            "deployments": _keep(
                deployments, "flow", "work_pool_name", "paused", "tags", "parameters", "job_variables"
            ),
            "runs": _keep(runs, "deployment", "state", "tags", "parameters"),
        }

    def _list(self, path):
        items = []
        while page := self.ask(f"{path}/filter", {"offset": len(items), "limit": 200}):
            items += page
        return items

    def _write(self, path, name, old, new, **on_create):
        """Work pools are addressed by name, and all else by id."""
        if old is None:
            created = self.ask(f"{path}/", {"name": name, **new, **on_create})
            self._ids[path, name] = name if path == "/work_pools" else created["id"]
        else:
            self.ask(f"{path}/{self._ids[path, name]}", new, "DELETE" if new is None else "PATCH")

    def write_flows(self, name, old, new):
        self._write("/flows", name, old, new)

    def write_pools(self, name, old, new):
        self._write("/work_pools", name, old, new, type="process")

    def write_limits(self, name, old, new):
        self._write("/v2/concurrency_limits", name, old, new)

    def write_variables(self, name, old, new):
        self._write("/variables", name, old, new)

    def write_deployments(self, name, old, new):
        fields = {key: value for key, value in new.items() if key != "flow"}
        self._ids["flow of", name] = self._ids["/flows", new["flow"]]
        self._write("/deployments", name, old, fields, flow_id=self._ids["flow of", name])

    def write_runs(self, name, old, new):
        if new is None:
            self._write("/flow_runs", name, old, None)
            return
        fields, state = {"tags": new["tags"], "parameters": new["parameters"]}, {"type": new["state"]}
        flow, deployment = self._ids["flow of", new["deployment"]], self._ids["/deployments", new["deployment"]]
        self._write("/flow_runs", name, old, fields, flow_id=flow, deployment_id=deployment, state=state)
        if old and old["state"] != new["state"]:
            self.ask(f"/flow_runs/{self._ids['/flow_runs', name]}/set_state", {"state": state})


def _keep(items, *fields):
    return index_records(
        (each["name"], {name: sorted(each[name]) if name == "tags" else each[name] for name in fields})
        for each in items
    )
