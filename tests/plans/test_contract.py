"""What every kind of write promises: the same tests run on each."""

import asyncio
import json
import subprocess
import sys
import time

import pytest
from aiohttp import web
from click.testing import CliRunner

from tests.plans.inventory import IDS, JOBS
from tests.safety.notes import key_of, outcome
from tests.scripts.tracker import Person
from tests.support.api import reset
from tests.support.clock import FastClock
from tests.support.outside import ROOT
from toolcut.cli import main
from toolcut.store.retention import Retention

APPLY = """
import json, sys, toolcut
from tests.plans.inventory import SETTINGS, SPEC, add_function
settings, key = json.loads(sys.argv[1])
add_function(toolcut.load(SPEC, **SETTINGS, **settings)).call_sync("confirm_call", key, approve=lambda _: True)
"""


@pytest.fixture(params=JOBS)
def kind(request):
    return request.param


@pytest.fixture
def job(kind):
    return JOBS[kind]


@pytest.fixture
def ids(kind):
    return ["h2"] if kind == "single" else IDS


def written(inventory):
    return [key for _, key, _, _ in inventory.effects]


def on_write_to_h2(answer):
    return lambda request: answer(request) if (request.method, request.path) == ("PATCH", "/hosts/h2") else None


def throttle(_):
    return web.json_response({"message": "Slow down."}, status=429, headers={"Retry-After": "3600"})


def after_h2_was_seen(kind, inventory, act):
    """A person who approves, and then `act`: once they, or a Python tool's own read, have seen h2."""
    if "python" in kind:
        inventory.after = lambda request: act() if request.path == "/hosts/h1" else None
        return Person()
    return lambda _: act() or True


def test_it_is_asked_about_once_and_sent_once(start, inventory, job, ids):
    person = Person()
    result = start().call_sync(*job, approve=person)
    assert (result.status, written(inventory), len(person.asked)) == ("ok", ids, 1)
    assert result.metadata["run"] == person.asked[0].key
    again = start().call_sync("confirm_call", {"idempotency_key": result.metadata["run"]})
    assert (again.status, written(inventory)) == ("already_processed", ids)


@pytest.mark.parametrize("answer", [False, None])
def test_nothing_is_sent_without_a_yes(start, api, job, answer):
    assert (start().call_sync(*job, approve=Person(answer)).status != "ok", api.writes) == (True, [])


@pytest.mark.parametrize("note", ["theirs", "mine"])
def test_a_value_that_someone_has_changed_is_not_replaced(start, inventory, kind, job, ids, note):
    person = after_h2_was_seen(kind, inventory, lambda: inventory.hosts["h2"].update(note=note))
    result = start().call_sync(*job, approve=person)
    assert (result.is_error, "CONFLICT" in result.text) == (True, True)
    assert (written(inventory), inventory.hosts["h2"]["note"]) == (ids[: ids.index("h2")], note)


def test_a_record_that_has_been_renamed_is_not_the_one_that_was_shown(start, inventory, kind, job):
    person = after_h2_was_seen(kind, inventory, lambda: inventory.hosts["h2"].update(name="db-main"))
    assert "CONFLICT" in start().call_sync(*job, approve=person).text
    assert "h2" not in written(inventory)


def test_a_record_that_has_gone_is_not_written_to(start, api, inventory, kind, job):
    person = after_h2_was_seen(kind, inventory, lambda: inventory.hosts.pop("h2") and None)
    assert "CONFLICT" in start().call_sync(*job, approve=person).text
    assert "/hosts/h2" not in [seen.path for seen in api.writes]


def test_a_change_to_another_field_is_no_conflict(start, inventory, kind, job, ids):
    person = after_h2_was_seen(kind, inventory, lambda: inventory.hosts["h2"].update(zone="z"))
    assert (start().call_sync(*job, approve=person).status, written(inventory)) == ("ok", ids)


def test_after_a_conflict_the_same_call_does_the_rest(start, inventory, kind, job, ids):
    start().call_sync(*job, approve=after_h2_was_seen(kind, inventory, lambda: inventory.hosts["h2"].update(note="x")))
    inventory.after, person = lambda _: None, Person()
    assert (start().call_sync(*job, approve=person).status, written(inventory), len(person.asked)) == ("ok", ids, 1)
    assert '"x"' in str(person.asked[0])


def test_a_step_whose_subject_cannot_be_read_waits(start, inventory, kind, job, ids):
    def break_reads():
        inventory.before = lambda request: web.Response(status=503) if request.path == "/hosts/h2" else None

    tools = start(limits={"attempts": 1})
    failed = tools.call_sync(*job, approve=after_h2_was_seen(kind, inventory, break_reads))
    assert (failed.is_error, written(inventory)) == (True, ids[: ids.index("h2")])
    inventory.before = inventory.after = lambda _: None
    resumed = tools.call_sync("confirm_call", {"idempotency_key": failed.metadata["run"]})
    assert (resumed.status, written(inventory)) == ("ok", ids)


@pytest.mark.parametrize("how", ["confirm_call", "the same call"])
def test_a_rate_limit_pauses_it_and_it_goes_on_unasked(start, inventory, job, ids, how):
    inventory.before, person = on_write_to_h2(throttle), Person()
    paused = start().call_sync(*job, approve=person)
    assert outcome(paused) == "RATE_LIMITED"
    inventory.before = lambda _: None
    again = ("confirm_call", {"idempotency_key": paused.metadata["run"]}) if how == "confirm_call" else job
    assert (start().call_sync(*again, approve=person).status, written(inventory), len(person.asked)) == ("ok", ids, 1)


def test_a_write_is_checked_again_after_a_wait(start, inventory, job):
    def throttle_briefly(_):
        inventory.before = lambda _: None
        inventory.hosts["h2"]["note"] = "theirs"
        return web.Response(status=429, headers={"Retry-After": "0"})

    inventory.before = on_write_to_h2(throttle_briefly)
    assert "CONFLICT" in start().call_sync(*job, approve=Person()).text
    assert inventory.hosts["h2"]["note"] == "theirs"


def test_a_sweep_keeps_what_a_paused_run_has_done(start, inventory, job, ids):
    inventory.before = on_write_to_h2(throttle)
    key = {"idempotency_key": start().call_sync(*job, approve=Person()).metadata["run"]}
    inventory.before, other = lambda _: None, start(levels={"createHost": 2})
    other.store.retention = Retention(calls=1, ended_bytes=1)
    for name in "abc":
        other.call_sync("create_host", {"name": name})
    other.run_sync(other.store.ledger.sweep())
    assert (start().call_sync("confirm_call", key).status, list(filter(None, written(inventory)))) == ("ok", ids)


def test_an_unknown_outcome_stops_it_and_is_not_repeated_unwarned(start, inventory, job, ids):
    inventory.after = on_write_to_h2(reset)
    assert outcome(start().call_sync(*job, approve=Person())) == "OUTCOME_UNKNOWN"
    again = start().call_sync(*job, approve=Person())
    assert "may have taken effect" in again.confirmation["details"]["warning"]
    assert written(inventory) == ids[: ids.index("h2") + 1]


def test_a_process_that_is_killed_while_it_sends_leads_to_no_second_request(start, api, inventory, store, job, ids):
    inventory.after = on_write_to_h2(lambda _: asyncio.Event().wait())
    key = key_of(start(**store).call_sync(*job))
    with subprocess.Popen(
        [sys.executable, "-c", APPLY, json.dumps([{"base_url": api.url, **store}, key])], cwd=ROOT
    ) as process:
        while "h2" not in written(inventory):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    clock = FastClock(speed=20)
    clock.skip(120)
    assert outcome(start(clock=clock, **store).call_sync("confirm_call", key)) == "OUTCOME_UNKNOWN"
    assert written(inventory) == ids[: ids.index("h2") + 1]


async def test_two_hosts_that_confirm_at_once_send_each_write_once(start, inventory, job, ids):
    inventory.after = lambda _: asyncio.sleep(0.05)
    key = key_of(await start().call(*job))
    results = await asyncio.gather(*(start().call("confirm_call", key, approve=Person()) for _ in range(2)))
    assert (sorted(map(outcome, results)), written(inventory)) == (["already_processed", "ok"], ids)


def test_an_approval_is_for_its_caller_alone(start, api, job):
    key = key_of(start().call_sync(*job, context={"user": "ada"}))
    stolen = start().call_sync("confirm_call", key, context={"user": "eve"}, approve=Person())
    assert (outcome(stolen), api.writes) == ("NOT_FOUND", [])


def test_each_request_is_in_the_audit_trail_with_who_approved(start, job, ids):
    run = start().call_sync(*job, approve=Person(), context={"user": "ada", "approver": "dee"}).metadata["run"]
    events = json.loads(CliRunner().invoke(main, ["log", "--json"]).stdout)
    done = [event for event in events if (event["event"], event["tool"]) == ("done", "update_host")]
    assert [(event["key"], event["caller"]) for event in done] == [(run, "ada")] * len(ids)
    assert [event["actor"] for event in events if event["event"] == "approved"] == ["dee"]
