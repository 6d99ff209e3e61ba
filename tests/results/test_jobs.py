"""Work that goes on after the reply."""

import pytest

from tests.support.api import reply
from tests.support.specs import openapi, operation

ACCEPTED = reply(202, {"id": 9}, headers={"Location": "/jobs/9"})


@pytest.fixture
def exports(load):
    def exports(tool=None, status="202", **results):
        spec = openapi({"/exports": {"post": operation("startExport", responses={status: {"description": "Taken"}})}})
        return load(spec, tools={"export": {"operation": "startExport", "level": 2, **(tool or {})}}, results=results)

    return exports


def test_a_quick_job_is_waited_for(api, exports):
    api.answer(ACCEPTED, {"status": "InProgress"}, {"status": "Succeeded", "rows": 3})
    assert exports().call_sync("export").data == {"status": "succeeded", "result": {"status": "Succeeded", "rows": 3}}
    assert [(seen.method, seen.path) for seen in api.seen] == [("POST", "/exports"), *[("GET", "/jobs/9")] * 2]


@pytest.mark.parametrize(("status", "checker"), [("202", "check_job"), ("200", "read_result")])
def test_a_slow_job_gives_a_handle_for_a_listed_tool(api, exports, status, checker):
    api.answer(ACCEPTED, {"state": "queued"})
    tools = exports(status=status, job_wait=0)
    started = tools.call_sync("export")
    (action,) = started.available_actions
    assert started.data["status"] == "running" and started.data["accepted"] == {"id": 9}
    assert action["tool"] == checker and ("check_job" in [tool.name for tool in tools.listed]) == (status == "202")
    assert tools.call_sync(checker, action["params"]).data["status"] == "running"
    assert tools.call_sync(checker, action["params"], context={"user": "other"}).error["code"] == "EXPIRED"
    api.answer(reply(303, headers={"Location": "/exports/9"}), {"id": 9, "state": "archived"})
    assert tools.call_sync(checker, action["params"]).data == {
        "status": "succeeded",
        "result": {"id": 9, "state": "archived"},
    }
    assert [seen.method for seen in api.seen].count("POST") == 1


def test_checks_are_bounded(api, exports):
    api.answer(ACCEPTED, {"status": "a word nobody knows"})
    tools = exports(job_wait=0, job_checks=2)
    params = tools.call_sync("export").available_actions[0]["params"]
    assert [tools.call_sync("check_job", params).status for _ in range(4)] == ["ok", "ok", "error", "error"]
    assert len(api.seen) == 4


def test_a_failed_job_is_no_success(api, exports):
    api.answer(ACCEPTED, {"status": "failed", "error": "Disk full."})
    error = exports().call_sync("export").error
    assert error["details"] == {"status": "failed", "error": "Disk full."} and not error["retryable"]


def test_a_failed_poll_does_not_fail_the_write(api, exports):
    api.answer(ACCEPTED, reply(404))
    assert exports().call_sync("export").data["status"] == "running"


def test_a_job_can_be_configured(api, exports):
    api.answer({"task": {"id": "a/b"}}, {"step": "done"}, {"step": "shipped"})
    job = {"url": "/tasks/{task.id}", "status": "step", "succeeded": ["shipped"]}
    assert exports({"job": job}, "200").call_sync("export").data == {
        "status": "succeeded",
        "result": {"step": "shipped"},
    }
    assert api.seen[1].path == "/tasks/a%2Fb"


def test_a_status_location_on_another_origin_is_not_polled(api, other_api, exports):
    api.answer(reply(202, {"id": 9}, headers={"Location": f"{other_api.url}/jobs/9"}))
    result = exports().call_sync("export")
    assert result.data == {"id": 9} and "not be done" in result.metadata["warnings"][0] and not other_api.seen
