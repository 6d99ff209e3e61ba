"""Staging, approval and running once, through the Python API."""

import asyncio
import time

import pytest

from tests.support.api import reply, reset
from tests.support.specs import obj, openapi, operation, parameter

ID = parameter("id", "path")
SPEC = openapi(
    {
        "/notes": {"post": operation("createNote", body=obj(text="string"))},
        "/notes/{id}": {
            "get": operation("getNote", ID),
            "put": operation("replaceNote", ID, body=obj(text="string", colour="string")),
            "delete": operation("deleteNote", ID),
        },
    },
    schemes={"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
)


def key_of(result):
    return result.confirmation["confirmation_method"]["params"]


def test_a_change_is_staged_then_runs_once(api, load):
    tools = load(SPEC)
    staged = tools.call_sync("create_note", {"text": "a"})
    assert (staged.status, staged.confirmation["level"], api.seen) == ("pending_confirmation", 3, [])
    assert key_of(tools.call_sync("create_note", {"text": "a"})) == key_of(staged)

    api.answer({"id": 7})
    first, second = (tools.call_sync("confirm_call", key_of(staged)).to_dict() for _ in range(2))

    assert first == {"status": "ok", "data": {"id": 7}}
    assert second == {"status": "already_processed", "data": {"id": 7}}
    assert [seen.json for seen in api.seen] == [{"text": "a"}]
    assert key_of(tools.call_sync("create_note", {"text": "a"})) != key_of(staged)


def test_confirm_takes_no_new_arguments(api, load):
    tools = load(SPEC)
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    assert tools.call_sync("confirm_call", {**key, "text": "b"}).error["code"] == "INVALID_ARGUMENT"
    assert api.seen == []


def test_a_cancelled_call_cannot_be_confirmed(api, load):
    tools = load(SPEC)
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    assert tools.call_sync("cancel_call", key).status == "ok"
    assert (tools.call_sync("confirm_call", key).error["code"], api.seen) == ("DECLINED", [])


def test_a_staged_call_expires(api, load):
    tools = load(SPEC, limits={"staged_for": 0.01})
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    time.sleep(0.02)
    assert (tools.call_sync("confirm_call", key).error["code"], api.seen) == ("EXPIRED", [])


def test_the_model_cannot_confirm_a_delete(api, load):
    tools = load(SPEC)
    key = key_of(tools.call_sync("delete_note", {"id": "7"}))
    assert (tools.call_sync("confirm_call", key).error["code"], api.seen) == ("APPROVAL_REQUIRED", [])


@pytest.mark.parametrize(
    ("answer", "outcome"), [(True, "ok"), (False, "DECLINED"), ("no", "DECLINED"), (None, "pending_confirmation")]
)
def test_only_true_approves(api, load, answer, outcome):
    asked = []
    result = load(SPEC, approve=lambda staged: asked.append(staged) or answer).call_sync("delete_note", {"id": "n7"})
    assert (result.error["code"] if result.error else result.status) == outcome
    assert len(api.seen) == (outcome == "ok")
    assert [(staged.tool, staged.level, staged.key_detail) for staged in asked] == [("delete_note", 5, "n7")]


async def test_parallel_identical_calls_ask_once_and_send_once(api, load):
    asked = []

    async def approve(staged):
        asked.append(staged)
        await asyncio.sleep(0.2)
        return True

    tools = load(SPEC, approve=approve)
    results = await asyncio.gather(*(tools.call("create_note", {"text": "a"}) for _ in range(5)))
    assert sorted(result.status for result in results) == ["already_processed"] * 4 + ["ok"]
    assert (len(asked), len(api.seen)) == (1, 1)


async def test_an_irreversible_call_can_be_cancelled_during_its_window(api, load):
    asked = []
    tools = load(SPEC, approve=lambda staged: asked.append(staged) or True, limits={"cancel_window": 1})
    deleting = asyncio.create_task(tools.call("delete_note", {"id": "7"}))
    while not asked:
        await asyncio.sleep(0.05)
    await tools.call("cancel_call", {"idempotency_key": asked[0].key})
    assert ((await deleting).error["code"], api.seen) == ("DECLINED", [])


def test_a_staged_call_is_bound_to_caller_credential_base_url_and_tool(api, other_api, load, monkeypatch):
    ada = {"user": "ada"}
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "test-key-0001")
    key = key_of(load(SPEC).call_sync("create_note", {"text": "a"}, context=ada))

    def code(tools, context=ada):
        return tools.call_sync("confirm_call", key, context=context).error["code"]

    assert code(load(SPEC), {"user": "eve"}) == "NOT_FOUND"
    assert code(load(SPEC, base_url=other_api.url)) == "NOT_FOUND"
    with monkeypatch.context() as changed:
        changed.setenv("TOOLCUT_AUTH_KEY", "live-key-0002")
        assert code(load(SPEC)) == "NOT_FOUND"
    assert code(load(SPEC, levels={"createNote": 4})) == "EXPIRED"
    assert api.seen == other_api.seen == []


def test_a_staged_put_names_what_it_may_erase(load):
    staged = load(SPEC).call_sync("replace_note", {"id": "7", "text": "a"})
    assert staged.confirmation["details"]["left_out_and_may_be_erased"] == ["colour"]


def test_an_intent_makes_a_harmless_call_run_once(api, load):
    statuses = [
        load(SPEC, levels={"createNote": 2}).call_sync("create_note", {"text": "a"}, context=context).status
        for context in ({"intent": "run-1"}, {"intent": "run-1"}, {"intent": "run-2"}, {}, {})
    ]
    assert (statuses, len(api.seen)) == (["ok", "already_processed", "ok", "ok", "ok"], 4)


@pytest.mark.parametrize("settings", [{"levels": {"createNote": 2}}, {"approve": lambda _: True}])
def test_after_an_unknown_outcome_the_same_call_is_staged_with_a_warning(api, load, settings):
    api.answer(reset, {"id": 1})
    tools = load(SPEC, **settings)
    assert tools.call_sync("create_note", {"text": "a"}).error["code"] == "OUTCOME_UNKNOWN"

    again = tools.call_sync("create_note", {"text": "a"})
    assert "may have taken effect" in again.confirmation["details"]["warning"]
    assert len(api.seen) == 1

    assert tools.call_sync("confirm_call", key_of(again)).status == "ok"
    assert tools.call_sync("create_note", {"text": "a"}).status == "ok"


def test_a_write_that_was_throttled_can_be_confirmed_again(api, load):
    api.answer(reply(429, headers={"Retry-After": "600"}), {"id": 1})
    tools = load(SPEC)
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    assert tools.call_sync("confirm_call", key).error["details"]["retry_after_seconds"] == 600
    assert tools.call_sync("confirm_call", key).status == "ok"


def test_without_a_store_a_write_is_not_sent_and_a_read_works(api, load, tmp_path):
    tools = load(SPEC, levels={"createNote": 2}, store=tmp_path / "missing" / "store.db")
    assert (tools.call_sync("create_note", {"text": "a"}).error["code"], api.seen) == ("INTERNAL_ERROR", [])
    assert tools.call_sync("get_note", {"id": "7"}).status == "ok"
