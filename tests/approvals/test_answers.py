"""Leaving steps out and giving a reason, on each channel."""

import pytest
from mcp import Client

from tests.approvals.people import (
    CHAIN,
    DELETE,
    NOTE,
    WAITS,
    Person,
    approve_as,
    confirm,
    list_left_out,
    list_written,
    look_up,
    note_hosts,
    script,
)
from tests.mcp import support as mcp
from tests.plans.inventory import JOBS
from tests.safety.notes import at_terminal, key_of, outcome
from toolcut import Decision
from toolcut.adapters.mcp import ToolServer
from toolcut.cli.prompt import name_local_user


def test_a_step_that_needs_one_that_is_left_out_goes_too(start, inventory):
    person = Person(Decision(True, leave_out=[1], reason="We have enough"))
    result = start().call_sync(*script(CHAIN), approve=person)
    assert (result.status, list_written(inventory), len(person.questions)) == ("ok", ["h1", "h2"], 1)
    assert list_left_out(result.metadata) == [(1, "We have enough"), (3, "We have enough")]
    assert "may be untrue" in result.metadata["note"]


def test_so_does_one_that_needs_it_through_another(start, inventory):
    code = f"{CHAIN}\nlast = await update_host(id=made['id'], zone='b')\nawait update_host(id='h3', note=last['zone'])"
    result = start().call_sync(*script(code), approve=Person(Decision(True, [1])))
    assert ([step for step, _ in list_left_out(result.metadata)], list_written(inventory)) == (
        [1, 3, 5, 6],
        ["h1", "h2"],
    )


@pytest.mark.parametrize("form", ["script", "composite", "composite in a script"])
def test_any_plan_can_go_without_a_step(start, inventory, form):
    result = start().call_sync(*JOBS[form], approve=Person(Decision(True, {2})))
    assert (result.status, list_written(inventory)) == ("ok", ["h1", "h3"])
    assert list_left_out(result.metadata) == [(2, "The approver left it out.")]


def test_a_step_stays_out_when_the_run_is_taken_up_again(start, inventory):
    inventory.after = lambda request: inventory.hosts["h3"].update(note="theirs")
    tools = start()
    assert outcome(tools.call_sync(*note_hosts(1, 2, 3), approve=Person(Decision(True, [2])))) == "CONFLICT"
    inventory.after = lambda request: None
    result = tools.call_sync(*note_hosts(1, 2, 3), approve=Person())
    assert (list_written(inventory), [step for step, _ in list_left_out(result.metadata)]) == (["h1", "h3"], [2])


@pytest.mark.parametrize(
    ("call", "decision"),
    [
        (NOTE, Decision(False, reason="Not today")),
        (NOTE, Decision(True, [1], "Not today")),
        (note_hosts(1, 2), Decision(False, reason="Not today")),
        (note_hosts(1, 2), Decision(True, [1, 2], "Not today")),
    ],
)
def test_the_model_is_told_why_nothing_was_sent(start, inventory, call, decision):
    error = start().call_sync(*call, approve=Person(decision)).error
    assert (error["code"], error["details"]["reason"], inventory.effects) == ("DECLINED", "Not today", [])


@pytest.mark.parametrize("leave_out", [[0], [3], [-1], ["1"], [True], "1", 1])
def test_a_number_that_is_no_step_approves_nothing(start, inventory, leave_out):
    result = start().call_sync(*note_hosts(1, 2), approve=Person(Decision(True, leave_out)))
    assert (outcome(result), inventory.effects) == ("INTERNAL_ERROR", [])


async def test_approve_may_be_async_and_may_answer_later(start, inventory):
    tools, kept = start(), []

    async def ask_later(staged):
        kept.append(staged)

    waiting = await tools.call(*script(CHAIN), approve=ask_later)
    assert (waiting.status, inventory.effects) == (WAITS, [])
    answer = Decision(True, [2, 4])
    await tools.call(
        "confirm_call", key_of(waiting), approve=lambda asked: answer if asked.key == kept[0].key else None
    )
    assert list_written(inventory) == ["", "new1"]


# An MCP form.


async def fill_form(tools, call, era="auto", **content):
    person = mcp.Person(**content)
    async with Client(ToolServer(tools, {"user": "ada"}), mode=era, elicitation_callback=person) as client:
        return mcp.envelope(await client.call_tool(*call)), person.forms


@pytest.mark.parametrize("era", mcp.ERAS)
async def test_a_form_leaves_out_with_a_reason(start, inventory, era):
    result, [form] = await fill_form(start(), script(CHAIN), era, approve=True, leave_out="1 - 2", reason="Not these")
    assert form.requested_schema["required"] == ["approve"]
    assert list_written(inventory) == ["h2"]
    assert list_left_out(result["metadata"]) == [(step, "Not these") for step in (1, 2, 3)]


@pytest.mark.parametrize("era", mcp.ERAS)
async def test_a_form_declines_with_a_reason(start, inventory, era):
    result, _ = await fill_form(start(), NOTE, era, approve=False, reason="Not today")
    assert (result["error"]["details"]["reason"], inventory.effects) == ("Not today", [])


@pytest.mark.parametrize("leave_out", ["5", "the second", "2-1"])
async def test_a_form_whose_steps_cannot_be_read_approves_nothing(start, inventory, leave_out):
    result, _ = await fill_form(start(), script(CHAIN), approve=True, leave_out=leave_out)
    assert (result["status"], inventory.effects) == (WAITS, [])


async def test_a_form_is_one_person_and_never_a_named_approver(ruled, inventory):
    _, forms = await fill_form(ruled({"by": ["ada"]}), NOTE, approve=True)
    result, _ = await fill_form(ruled({"people": 2}), note_hosts(1), approve=True)
    assert (forms, inventory.effects) == ([], [])
    assert "approved so far by ada" in result["confirmation"]["needs"]


async def test_a_form_says_of_undoing_only_what_is_forecast(start):
    _, [form] = await fill_form(start(), DELETE, key_detail="h2")
    assert "Can be undone in part" in form.message and "cannot be undone" not in form.message.lower()


# A terminal.


def answer_at_terminal(waiting, *answers):
    """Gives what `toolcut approve` has shown."""
    with at_terminal("approve", key_of(waiting)["idempotency_key"]) as terminal:
        terminal.wait_for("(level")
        terminal.type("".join(f"{answer}\n" for answer in answers))
        terminal.finish()
    return terminal.shown


def test_a_terminal_leaves_out_with_a_reason_as_the_local_account(ruled, inventory):
    tools = ruled({"by": [name_local_user(), "dee"], "people": 2})
    waiting = tools.call_sync(*script(CHAIN))
    shown = answer_at_terminal(waiting, "except 9", "all", "except 1", "except 4 Not these", "y")
    assert "Give steps from 1 to 4" in shown and 'note = "needs step 1"' in shown and "steps 1, 3-4." in shown
    assert (look_up(tools, waiting).verdicts[0].actor, inventory.effects) == (name_local_user(), [])
    assert (approve_as(tools, waiting, "dee"), list_written(inventory)) == ("ok", ["h1"])
    assert list_left_out(confirm(tools, waiting).metadata) == [(step, "Not these") for step in (1, 3, 4)]


def test_a_terminal_declines_with_a_reason_and_forecasts_the_steps_that_stay(start, inventory):
    tools = start()
    waiting = tools.call_sync(*script("await delete_host(id='h1')\nawait delete_hosts(zone='c')"))
    shown = answer_at_terminal(waiting, "except 2", "no, ask Dee")
    assert "run_script (level 5). 1 cannot be undone; 1 can be undone in part" in shown
    assert "run_script (level 5). Can be undone in part" in shown
    assert (confirm(tools, waiting).error["details"]["reason"], inventory.effects) == ("ask Dee", [])
