"""The one function that records a decision, as the review page and `toolcut approve` call it."""

import asyncio

import pytest
from msgspec.structs import replace

from tests.approvals.people import DELETE, NOTE, confirm, decide, look_up, note_hosts
from tests.safety.notes import key_of, outcome
from tests.support.clock import FastClock
from toolcut import Decision, ToolcutError
from toolcut.model.decisions import list_unmet
from toolcut.store.decisions import Decider


def test_a_decision_is_kept_with_its_maker_and_its_plan(start):
    tools = start()
    waiting = tools.call_sync(*note_hosts(1, 2))
    run = look_up(tools, waiting).run
    decide(tools, run, "dee", Decision(True, [2], " Not\0 yet "))
    [verdict] = look_up(tools, waiting).verdicts
    assert (verdict.actor, verdict.channel, verdict.plan_digest) == ("dee", "a test", run.plan_digest)
    assert (verdict.left_out, verdict.reason) == ([2], "Not yet")
    assert confirm(tools, waiting).metadata["approved_by"] == "dee"


def test_a_decision_on_another_plan_is_not_recorded(start):
    tools = start()
    waiting, other = (tools.call_sync(*note_hosts(*numbers)) for numbers in ((1, 2), (1,)))
    shown = replace(look_up(tools, other).run, key=look_up(tools, waiting).run.key)
    assert (decide(tools, shown, "dee"), look_up(tools, waiting).verdicts) == (None, [])


def test_a_run_that_is_decided_takes_no_further_answer(start):
    tools = start()
    waiting = tools.call_sync(*note_hosts(1, 2))
    run = look_up(tools, waiting).run
    decide(tools, run, "dee")
    assert decide(tools, run, "lou", Decision(True, [1])) is None
    assert len(look_up(tools, waiting).verdicts) == 1


def test_a_declined_run_keeps_no_request_and_still_lacks_its_approval(start):
    tools = start()
    waiting = tools.call_sync(*NOTE)
    run = look_up(tools, waiting).run
    assert run.plan and not decide(tools, run, "dee", Decision(False)).plan
    assert list_unmet(run.heading.needs, look_up(tools, waiting).verdicts) == run.heading.needs


async def test_answers_that_come_at_once_are_all_counted_and_each_once(ruled, store):
    replicas = [ruled({"people": 2}, **store) for _ in range(3)]
    for number in range(15):
        waiting = await replicas[0].call("create_host", {"name": str(number)})
        run = (await replicas[0].reviews.get(key_of(waiting)["idempotency_key"])).run
        people = zip(replicas, ("dee", "Dee", "lou"), strict=True)
        await asyncio.gather(*(each.reviews.decide(run, Decision(True), Decider(name, "")) for each, name in people))
        review = await replicas[0].reviews.get(run.key)
        assert (review.run.state, len(review.verdicts)) == ("approved", 2)


def test_an_answer_after_the_expiry_is_not_recorded(start):
    clock = FastClock()
    tools = start(clock=clock)
    run = look_up(tools, tools.call_sync(*NOTE)).run
    clock.skip(1801)
    assert decide(tools, run, "dee") is None


def test_the_second_person_gets_as_long_as_the_first(ruled):
    clock = FastClock()
    tools = ruled({"people": 2}, clock=clock)
    run = look_up(tools, tools.call_sync(*NOTE)).run
    states = []
    for name in ("dee", "lou"):
        clock.skip(1700)
        states.append(decide(tools, run, name).state)
    assert states == ["pending", "approved"]


def test_an_approval_that_does_not_count_changes_nothing(ruled):
    tools = ruled({"by": ["dee"]})
    waiting = tools.call_sync(*note_hosts(1, 2))
    assert decide(tools, look_up(tools, waiting).run, "eli", Decision(True, [1])).state == "pending"
    assert look_up(tools, waiting).verdicts == []


def test_level_five_takes_its_key_detail(start):
    tools = start()
    run = look_up(tools, tools.call_sync(*DELETE)).run
    with pytest.raises(ToolcutError, match="key detail"):
        decide(tools, run, "dee", restated="h1")
    assert decide(tools, run, "dee", restated=" h2 ").state == "approved"


@pytest.mark.parametrize("approved", ["no", 1])
def test_only_true_approves(start, inventory, approved):
    result = start().call_sync(*NOTE, approve=lambda _: Decision(approved))
    assert (outcome(result), inventory.effects) == ("DECLINED", [])


@pytest.mark.parametrize("rules", [[], [{"people": 1}], [{"tools": ["delete_*"], "people": 0}]])
def test_the_store_delegates_nothing_that_needs_a_person(ruled, rules):
    tools = ruled(*rules)
    run = look_up(tools, tools.call_sync(*NOTE)).run
    assert tools.run_sync(tools.store.decisions.delegate(run)) is None


def test_nor_a_run_that_no_rule_covers(start):
    tools = start()
    assert not tools.run_sync(tools.store.decisions.fit_budgets([], 1))


def test_a_run_is_charged_to_its_budget_once(ruled):
    tools = ruled({"people": 0, "per_day": 5})
    key = tools.call_sync(*NOTE).metadata["run"]
    run = tools.run_sync(tools.reviews.get(key)).run
    assert tools.run_sync(tools.store.decisions.delegate(run)) is None
    assert [verdict.steps for verdict in tools.run_sync(tools.reviews.get(key)).verdicts] == [1]
