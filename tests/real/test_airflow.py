"""A live Airflow, whose lists take a cursor or an offset."""

import pytest

import toolcut
from tests.servers.airflow import running_airflow

pytestmark = pytest.mark.real
DAG = "example_bash_operator"


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    with running_airflow(tmp_path_factory.mktemp("airflow")) as server:
        for number in range(60):
            server.ask(f"/dags/{DAG}/dagRuns", {"logical_date": None, "dag_run_id": f"run{number}"})
        yield server


@pytest.fixture
def connect(airflow):
    def connect(**settings):
        headers = {"Authorization": f"Bearer {airflow.get_token()}"}
        return toolcut.load(airflow.description, base_url=airflow.url, headers=headers, **settings)

    return connect


def list_all(tools, name, **arguments):
    page, items = tools.call_sync(name, arguments).data, []
    while True:
        items += [{**page.get("common", {}), **item} for item in page["items"]]
        if page["has_more"] is False:
            return items
        page = tools.call_sync(name, {"cursor": page["next_cursor"]}).data


@pytest.mark.parametrize("limit", [None, 500])
def test_every_run_and_task_instance_is_listed(airflow, connect, limit):
    count = airflow.ask("/dags/~/dagRuns/~/taskInstances")["total_entries"]
    with connect() as tools:
        runs = list_all(tools, "get_dag_runs", dag_id="~", limit=limit)
        instances = list_all(tools, "get_task_instances", dag_id="~", dag_run_id="~", limit=limit)
    assert sorted(run["dag_run_id"] for run in runs) == sorted(f"run{number}" for number in range(60))
    assert len({each["id"] for each in instances}) == len(instances) == count > 300


def test_a_step_counts_every_task_instance(airflow, connect):
    step = {"id": "all", "operation": "get_task_instances", "values": {"dag_id": "~", "dag_run_id": "~"}}
    with connect(tools={"count": {"description": "Count.", "steps": [step], "result": "length(all)"}}) as tools:
        assert tools.call_sync("count").data == airflow.ask("/dags/~/dagRuns/~/taskInstances")["total_entries"]


def test_a_bulk_write_that_deletes_waits_for_a_person(airflow, connect):
    airflow.ask("/variables", {"key": "keep", "value": "1"})
    with connect(limits={"cancel_window": 0}) as tools:
        staged = tools.call_sync("bulk_variables", {"actions": [{"action": "delete", "entities": ["keep"]}]})
        key = staged.confirmation["confirmation_method"]["params"]
        assert tools.call_sync("confirm_call", key).error["code"] == "APPROVAL_REQUIRED"
        assert airflow.ask("/variables")["total_entries"] == 1
        assert tools.call_sync("confirm_call", key, approve=lambda _: True).status == "ok"
    assert airflow.ask("/variables")["total_entries"] == 0
