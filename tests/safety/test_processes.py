"""A write is sent once, however many processes confirm it and whenever they die."""

import asyncio
import json
import time
from collections import Counter

import pytest

from tests.safety.notes import HARMLESS, SPEC, STATED, key_of, outcome
from tests.support.callers import callers
from tests.support.clock import FastClock


def test_fifty_confirmations_from_two_processes_send_one_request(api, store, load):
    api.answer(lambda _: asyncio.sleep(0.2, {"id": 7}))
    key = key_of(load(SPEC, **store, **STATED).call_sync("create_note", {"text": "a"}))
    with callers(2, SPEC, {"base_url": api.url, **store, **STATED}, "confirm_call", key, times=25) as processes:
        results = [result for process in processes for result in json.load(process.stdout)]
    assert len(api.seen) == 1
    assert Counter(str(result.get("error", result["status"])) for result in results) == {
        "ok": 1,
        "already_processed": 49,
    }
    assert all(result["data"] == {"id": 7} for result in results)


@pytest.mark.parametrize("level", [2, 3])
def test_a_process_killed_between_claim_and_reply_leads_to_no_second_request(api, store, load, level):
    api.answer(lambda _: asyncio.Event().wait(), {"id": 7})
    settings, write = {**store, **(HARMLESS if level == 2 else STATED)}, ("create_note", {"text": "a"})
    call = write if level == 2 else ("confirm_call", key_of(load(SPEC, **settings).call_sync(*write)))
    with callers(1, SPEC, {"base_url": api.url, **settings}, *call) as [process]:
        while not api.seen:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()

    clock = FastClock(speed=50)
    restarted = load(SPEC, approve=lambda _: True, clock=clock, **settings)
    at_once = [outcome(restarted.call_sync(*each)) for each in (call, write)]
    clock.skip(60)
    after_the_claim_lapses = restarted.call_sync(*write)

    assert at_once == ["pending_confirmation" if level == 2 else "OUTCOME_UNKNOWN", "pending_confirmation"]
    assert "may have taken effect" in after_the_claim_lapses.confirmation["details"]["warning"]
    assert len(api.seen) == 1
    assert restarted.call_sync("confirm_call", key_of(after_the_claim_lapses)).status == "ok"
    assert restarted.call_sync(*write).status == "ok"


async def test_a_slow_write_is_awaited_for_as_long_as_its_holder_lives(api, load):
    clock = FastClock(speed=6)
    api.answer(lambda _: asyncio.sleep(1.3, {"id": 7}))
    key = key_of(await load(SPEC, clock=clock, **STATED).call("create_note", {"text": "a"}))
    results = await asyncio.gather(*(load(SPEC, clock=clock, **STATED).call("confirm_call", key) for _ in range(2)))
    assert (sorted(map(outcome, results)), len(api.seen)) == (["already_processed", "ok"], 1)
