"""Staging, approval and running once, through the Python API."""

import asyncio
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.safety.notes import HARMLESS, SPEC, STATED, key_of, outcome
from tests.support.api import reply, reset
from tests.support.specs import obj, openapi, operation
from toolcut.store.retention import Retention


def test_a_change_is_staged_then_runs_once(api, load):
    tools = load(SPEC, **STATED)
    staged = tools.call_sync("create_note", {"text": "a"})
    assert (staged.status, staged.confirmation["level"], api.seen) == ("pending_confirmation", 3, [])
    assert key_of(tools.call_sync("create_note", {"text": "a"})) == key_of(staged)

    api.answer({"id": 7})
    first, second = (tools.call_sync("confirm_call", key_of(staged)).to_dict() for _ in range(2))

    assert first == {"status": "ok", "data": {"id": 7}, "metadata": {"run": staged.staged.key}}
    assert second == {**first, "status": "already_processed"}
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
    ("answer", "expected"), [(True, "ok"), (False, "DECLINED"), ("no", "DECLINED"), (None, "pending_confirmation")]
)
def test_only_true_approves(api, load, answer, expected):
    asked = []
    result = load(SPEC, approve=lambda staged: asked.append(staged) or answer).call_sync("delete_note", {"id": "n7"})
    assert outcome(result) == expected
    assert len(api.seen) == (expected == "ok")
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


def test_a_summary_says_what_the_call_does_and_not_what_a_model_is_advised(load):
    chosen = {"operation": "deleteNote", "description": "Drop it", "use_when": "Only when asked."}
    staged = load(SPEC, tools={"drop": chosen}).call_sync("drop", {"id": "7"})
    assert staged.confirmation["summary"] == 'drop(id="7"): Drop it.'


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
    tools = load(SPEC, **STATED)
    key = key_of(tools.call_sync("create_note", {"text": "a"}))
    assert tools.call_sync("confirm_call", key).error["details"]["retry_after_seconds"] == 600
    assert tools.call_sync("confirm_call", key).status == "ok"


def test_without_a_store_a_write_is_not_sent_and_a_read_works(api, load, tmp_path):
    tools = load(SPEC, levels={"createNote": 2}, store=tmp_path / "missing" / "store.db")
    assert (tools.call_sync("create_note", {"text": "a"}).error["code"], api.seen) == ("INTERNAL_ERROR", [])
    assert tools.call_sync("get_note", {"id": "7"}).status == "ok"


def test_a_host_that_can_ask_does_not_take_the_models_word(api, load):
    tools = load(SPEC, approve=lambda _: None, **STATED)
    again = tools.call_sync("confirm_call", key_of(tools.call_sync("create_note", {"text": "a"})))
    assert (again.status, again.staged.tool, api.seen) == ("pending_confirmation", "create_note", [])


async def test_an_answer_counts_while_an_unanswered_question_stands(api, load):
    tools = load(SPEC)
    key = key_of(await tools.call("delete_note", {"id": "7"}))
    silent = tools.call("confirm_call", key, approve=lambda _: time.sleep(0.2))

    async def answered():
        await asyncio.sleep(0.1)
        return await tools.call("confirm_call", key, approve=lambda _: True)

    assert [*map(outcome, await asyncio.gather(silent, answered()))][1] == "ok"
    assert len(api.seen) == 1


def test_calls_on_different_event_loops_ask_once(api, load):
    asked = []
    tools = load(SPEC, approve=lambda staged: asked.append(staged) or time.sleep(0.3) or True)
    key = key_of(load(SPEC).call_sync("delete_note", {"id": "7"}))
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: asyncio.run(tools.call("confirm_call", key)), range(4)))
    assert sorted(map(outcome, results)) == ["already_processed"] * 3 + ["ok"]
    assert (len(asked), len(api.seen)) == (1, 1)


def test_an_approval_covers_one_call_once(api, load):
    tools = load(SPEC)
    key = key_of(tools.call_sync("delete_note", {"id": "7"}))
    assert tools.call_sync("confirm_call", key, approve=lambda _: True).status == "ok"
    for note in ("7", "8"):
        later = key_of(tools.call_sync("delete_note", {"id": note}))
        assert outcome(tools.call_sync("confirm_call", later)) == "APPROVAL_REQUIRED"
    assert len(api.seen) == 1


def test_an_approval_that_comes_too_late_runs_nothing(api, load):
    tools = load(SPEC, approve=lambda _: time.sleep(0.4) or True, limits={"staged_for": 0.3})
    assert (outcome(tools.call_sync("delete_note", {"id": "7"})), api.seen) == ("EXPIRED", [])


def test_a_failing_callback_approves_nothing(api, load):
    result = load(SPEC, approve=lambda _: 1 / 0).call_sync("create_note", {"text": "a"})
    assert (outcome(result), api.seen) == ("INTERNAL_ERROR", [])


async def test_interrupting_the_window_withdraws_the_approval(api, load):
    tools = load(SPEC, limits={"cancel_window": 30})
    key = key_of(await tools.call("delete_note", {"id": "7"}))
    deleting = asyncio.create_task(tools.call("confirm_call", key, approve=lambda _: True))
    while not await tools.store.ledger.history(1, event="approved"):
        await asyncio.sleep(0.02)
    await asyncio.sleep(0.05)
    deleting.cancel()
    await tools.aclose()
    assert (outcome(await load(SPEC).call("confirm_call", key)), api.seen) == ("DECLINED", [])


async def test_a_caller_that_gives_up_leaves_the_outcome_recorded(api, load):
    api.answer(lambda _: asyncio.sleep(0.2, {"id": 7}))
    tools = load(SPEC, **STATED)
    key = key_of(await tools.call("create_note", {"text": "a"}))
    confirming = asyncio.create_task(tools.call("confirm_call", key))
    while not api.seen:
        await asyncio.sleep(0.01)
    confirming.cancel()
    again = await tools.call("confirm_call", key)
    assert (again.status, again.data) == ("already_processed", {"id": 7})
    assert len(api.seen) == 1


def test_a_changed_tool_stages_anew_and_still_knows_its_past(api, load):
    def version(limit):
        return openapi(
            {"/notes": {"post": operation("createNote", body=obj(text={"type": "string", "maxLength": limit}))}}
        )

    def note(limit, text, context=None, **settings):
        return load(version(limit), **settings).call_sync("create_note", {"text": text}, context=context)

    assert key_of(note(5, "a")) != key_of(note(6, "a"))
    assert [note(n, "b", {"intent": "run-1"}, **HARMLESS).status for n in (5, 6)] == ["ok", "already_processed"]
    api.answer(reset)
    assert [outcome(note(n, "c", **HARMLESS)) for n in (5, 6)] == ["OUTCOME_UNKNOWN", "pending_confirmation"]


async def test_no_call_in_a_stream_of_identical_ones_follows_an_unknown_outcome(api, load):
    api.answer(reset)
    tools = load(SPEC, approve=lambda _: True)

    async def call_after(seconds):
        await asyncio.sleep(seconds)
        return outcome(await tools.call("create_note", {"text": "a"}))

    await tools.store.ledger.sweep()
    outcomes = await asyncio.gather(*(call_after(index / 300) for index in range(40)))
    assert len(api.seen) == 1
    assert "OUTCOME_UNKNOWN" in outcomes and set(outcomes) <= {"OUTCOME_UNKNOWN", "pending_confirmation"}


def test_a_request_that_was_changed_in_the_store_is_not_sent(api, load, home):
    tools = load(SPEC)
    seen, unseen = (key_of(tools.call_sync("delete_note", {"id": note})) for note in "78")
    with closing(sqlite3.connect(home / "store.db")) as database, database:
        swap = "UPDATE toolcut_runs SET plan = (SELECT plan FROM toolcut_runs WHERE key = ?) WHERE key = ?"
        database.execute(swap, (*unseen.values(), *seen.values()))
    assert (outcome(tools.call_sync("confirm_call", seen, approve=lambda _: True)), api.seen) == ("INTERNAL_ERROR", [])


def test_the_ledger_is_bounded(api, load):
    tools = load(SPEC, **HARMLESS)
    tools.store.retention = Retention(waiting_per_owner=2, calls=3, events=4)
    staged = [tools.call_sync("delete_note", {"id": note}) for note in "123"]
    assert [*map(outcome, staged)] == ["pending_confirmation", "pending_confirmation", "RATE_LIMITED"]
    for text in "abcdefgh":
        tools.call_sync("create_note", {"text": text})
    ledger = tools.store.ledger
    oldest = tools.run_sync(ledger.history(100, event="done"))[0].key

    tools.run_sync(ledger.sweep())

    assert tools.run_sync(ledger.get(oldest)) is None
    assert (len(tools.run_sync(ledger.history(100))), len(tools.run_sync(ledger.waiting()))) == (4, 2)
