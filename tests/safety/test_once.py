"""A write is sent at most once, and none that was not sent is called done."""

import socket

import pytest
from click.testing import CliRunner

from tests.safety.notes import agree
from tests.support.api import reply
from tests.support.clock import FastClock
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.adapters.providers import run_tool_calls_sync
from toolcut.cli import main

ID = parameter("id", "path", "integer")
REPEATABLE = [parameter(f"Repeatability-{name}", "header") for name in ("Request-ID", "First-Sent")]
SPEC = openapi(
    {
        "/lamps": {"get": operation("listLamps"), "post": operation("createLamp", body=obj(name="string"))},
        "/lamps/{id}": {
            "patch": operation("updateLamp", ID, body=obj(on="boolean")),
            "delete": operation("deleteLamp", ID),
        },
        "/rooms": {"post": operation("createRoom", *REPEATABLE)},
    }
)
SECRET = "Zq8vT3kLm9Xw2RbN7cYd4HsF"


def stage(tools, name, /, **arguments):
    return tools.call_sync(name, arguments).confirmation["confirmation_method"]["params"]


def test_on_off_and_on_are_three_calls(api, load):
    tools = load(SPEC)
    for key in [stage(tools, "update_lamp", id=1, on=on) for on in (True, False, True, True)]:
        tools.call_sync("confirm_call", key, approve=agree)
    assert [seen.json["on"] for seen in api.writes] == [True, False, True]


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [("update_lamp", {"id": 1, "on": True}, {"id": 2, "on": False}), ("create_lamp", {"name": "a"}, {"name": "b"})],
)
def test_a_repeat_after_an_unrelated_call_is_the_same_call(load, name, one, other):
    tools = load(SPEC)
    first, _, again = (stage(tools, name, **arguments) for arguments in (one, other, one))
    assert first == again


@pytest.mark.parametrize(
    ("name", "arguments", "status", "location", "is_done"),
    [
        ("delete_lamp", {"id": 1}, 302, "/v2/elsewhere", False),
        ("create_lamp", {}, 302, "/v2/lamps/", False),
        ("create_lamp", {}, 302, "/lamps/9", True),
        ("delete_lamp", {"id": 1}, 303, "/lamps", True),
    ],
)
def test_a_redirect_is_success_only_where_it_leads_to_a_result(api, load, name, arguments, status, location, is_done):
    api.answer(reply(status, headers={"Location": location}), {"id": 9})
    result = load(SPEC, preview=False).call_sync(name, arguments, approve=lambda _: True)
    assert (result.error["code"] if result.is_error else "ok") == ("ok" if is_done else "OUTCOME_UNKNOWN")


def test_both_repeatability_headers_stay_the_same(api, load):
    api.answer(reply(502), {"id": 1})
    assert load(SPEC).call_sync("create_room", approve=lambda _: True).status == "ok"
    first, second = ([seen.headers[each["name"]] for each in REPEATABLE] for seen in api.seen)
    assert first == second


def test_a_write_that_never_left_is_not_called_unknown(load):
    with socket.create_server(("127.0.0.1", 0)) as silent:  # It never answers the TLS handshake.
        tools = load(SPEC, base_url=f"https://127.0.0.1:{silent.getsockname()[1]}", limits={"deadline": 0.5})
        assert "Could not connect" in tools.call_sync("create_lamp", approve=lambda _: True).error["message"]


@pytest.mark.parametrize(("envelope", "sent"), [({"data": None}, 1), ({}, 2)])
def test_a_throttled_mutation_is_resent_only_if_it_never_began(api, load, tmp_path, envelope, sent):
    schema = tmp_path / "schema.graphql"
    schema.write_text("type Note { id: ID } type Query { note: Note } type Mutation { createNote: Note! }")
    api.answer({**envelope, "errors": [{"message": "rate limit exceeded"}]}, {"data": {"createNote": {"id": "1"}}})
    load(schema).call_sync("create_note", approve=lambda _: True)
    assert len(api.seen) == sent


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        pytest.param(
            reply(403, {"message": "You have exceeded a secondary rate limit"}), 60, id="GITHUB_SECONDARY_LIMIT"
        ),
        (reply(429, headers={"RateLimit": '"burst";r=0;t=1, "day";t=5000;r=0, "month";r=9;t=90000'}), 5000),
        (reply(503, headers={"Retry-After": "120"}), 120),
    ],
)
def test_the_model_learns_how_long_to_wait(api, load, answer, seconds):
    api.answer(answer)
    error = load(SPEC).call_sync("list_lamps").error
    assert (error["details"]["retry_after_seconds"], len(api.seen)) == (seconds, 1)


USE = {"type": "tool_use", "id": "t", "name": "create_lamp", "input": {}}
FUNCTION = {"id": "c", "type": "function", "function": {"name": "create_lamp", "arguments": ""}}
BEDROCK = {
    "message": {"role": "assistant", "content": [{"toolUse": {"toolUseId": "t", "name": "create_lamp", "input": {}}}]}
}
GEMINI = {"parts": [{"functionCall": {"name": "create_lamp", "args": {}}}]}
RESPONSE = {"type": "function_call", "call_id": "c", "name": "create_lamp", "arguments": ""}


@pytest.mark.parametrize(
    ("make_reply", "good", "bad"),
    [
        (lambda end: {"role": "assistant", "stop_reason": end, "content": [USE]}, "tool_use", "refusal"),
        (lambda end: {"stopReason": end, "output": BEDROCK}, "tool_use", "guardrail_intervened"),
        (
            lambda end: {"choices": [{"finish_reason": end, "message": {"tool_calls": [FUNCTION]}}]},
            "tool_calls",
            "length",
        ),
        (lambda end: {"candidates": [{"finishReason": end, "content": GEMINI}]}, "STOP", "MALFORMED_FUNCTION_CALL"),
        (lambda end: {"output": [{**RESPONSE, "status": end}]}, "completed", "incomplete"),
    ],
)
def test_a_call_that_its_provider_discards_is_not_run(api, load, make_reply, good, bad):
    tools = load(SPEC, approve=lambda _: True)
    assert "it was not run" in str(run_tool_calls_sync(tools, make_reply(bad))) and api.seen == []
    run_tool_calls_sync(tools, make_reply(good))
    assert len(api.writes) == 1


def test_a_once_only_secret_and_its_key_are_never_in_the_store(api, load, stored_bytes):
    api.answer({"id": 1, "client_secret": SECRET})
    tools = load(SPEC)
    key = stage(tools, "create_lamp")
    notes = [tools.call_sync("confirm_call", key, approve=agree).metadata["secret"] for _ in range(2)]
    handle = notes[1].split()[-1]
    assert notes[0] == notes[1] and SECRET.encode() not in stored_bytes() and handle.encode() not in stored_bytes()
    assert [CliRunner().invoke(main, ["secret", handle]).stdout for _ in range(2)] == [f"{SECRET}\n", ""]


def test_an_expired_secret_is_dropped_by_the_next_write(api, load):
    api.answer({"id": 1, "client_secret": SECRET}, {"id": 2})
    clock = FastClock()
    tools = load(SPEC, preview=False, clock=clock, approve=lambda _: True)
    handle = tools.call_sync("create_lamp").metadata["secret"].split()[-1]
    clock.skip(86_400)
    tools.call_sync("create_lamp")
    assert CliRunner().invoke(main, ["secret", handle]).exit_code == 1
