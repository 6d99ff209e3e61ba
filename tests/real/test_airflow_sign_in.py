"""A live Airflow, reached by password alone, whose tokens last a few seconds."""

import json
import time

import pytest

import toolcut
from tests.safety.notes import key_of, outcome
from tests.servers.airflow import running_airflow
from tests.support.leaks import find_leaks

pytestmark = pytest.mark.real
TOKEN_SECONDS = 5
SETTINGS = """
source: ${AIRFLOW_URL}/openapi.json
base_url: ${AIRFLOW_URL}
auth:
  HTTPBearer:
    sign_in: {url: /auth/token, json: {username: admin, password: "${OPS_PASSWORD}"}, token: access_token}
limits: {cancel_window: 0}
tools:
  list_variables: {operation: get_variables}
  create_variable: {operation: post_variable, level: 3}
"""


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    with running_airflow(tmp_path_factory.mktemp("airflow"), token_seconds=TOKEN_SECONDS) as server:
        yield server


@pytest.fixture
def settings(airflow, tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_URL", airflow.url)
    monkeypatch.setenv("OPS_PASSWORD", airflow.password)
    (tmp_path / "toolcut.yaml").write_text(SETTINGS)
    return tmp_path / "toolcut.yaml"


def sign_ins(sent):
    return [reply for request, reply in sent if request.url.endswith("/auth/token")]


def test_staged_calls_outlive_the_token(airflow, settings, sent, caplog, home):
    with toolcut.load(settings) as tools:
        results = [tools.call_sync("list_variables")]
        staged = [tools.call_sync("create_variable", {"key": key, "value": "blue"}) for key in ("here", "elsewhere")]
        time.sleep(TOKEN_SECONDS + 1)
        results.append(tools.call_sync("confirm_call", key_of(staged[0])))
    with toolcut.load(settings) as restarted:
        results.append(restarted.call_sync("confirm_call", key_of(staged[1])))

    assert list(map(outcome, results)) == ["ok"] * 3
    assert {each["key"] for each in airflow.ask("/variables")["variables"]} == {"here", "elsewhere"}
    tokens = {json.loads(reply.body)["access_token"] for reply in sign_ins(sent)}
    assert len(tokens) == 3
    assert find_leaks([airflow.password, *tokens], results + staged, caplog, home) == []
    assert all(request.url.startswith(f"{airflow.url}/") for request, _ in sent)


def test_a_wrong_password_is_tried_once(settings, sent, monkeypatch, caplog, home):
    monkeypatch.setenv("OPS_PASSWORD", "not-the-password")
    with toolcut.load(settings) as tools:
        results = [tools.call_sync("list_variables") for _ in range(3)]
    assert (set(map(outcome, results)), len(sign_ins(sent))) == ({"AUTH_FAILED"}, 1)
    assert "auth.HTTPBearer" in results[-1].error["remediation"]
    assert find_leaks(["not-the-password"], results, caplog, home) == []
