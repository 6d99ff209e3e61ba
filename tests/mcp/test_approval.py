"""A person's approval by elicitation, through the official client in both protocol eras."""

import asyncio

import mcp_types as types
import pytest
from mcp import Client, MCPError

from tests.mcp.support import ERAS, Person, confirmation, envelope, eventually
from tests.support.api import reset
from toolcut.adapters.mcp import ToolServer

both_eras = pytest.mark.parametrize("era", ERAS)
PAYMENT = ("pay_note", {"id": "n1", "cents": 5})
YES = {"approval": types.ElicitResult(action="accept", content={"approve": True})}


async def answer_to(toolset, era, person, name, arguments):
    async with Client(ToolServer(toolset, {"user": "ada"}), mode=era, elicitation_callback=person) as client:
        return envelope(await client.call_tool(name, arguments))


@both_eras
@pytest.mark.parametrize("name", ["update_note", "pay_note"])
async def test_one_call_asks_once_and_runs(notes, api, era, name):
    toolset, person = notes(), Person(approve=True)

    assert (await answer_to(toolset, era, person, name, {"id": "n1"}))["status"] == "ok"

    [form] = person.forms
    assert form.requested_schema["required"] == ["approve"]
    assert "default" not in form.requested_schema["properties"]["approve"]
    assert len(api.writes) == 1
    [approval] = await toolset.store.ledger.history(10, event="approved")
    assert (approval.actor, approval.channel) == ("ada", "MCP elicitation")


@both_eras
@pytest.mark.parametrize("person", [Person("decline"), Person(), Person(approve=False), Person(approve="false")])
async def test_anything_but_a_yes_sends_nothing_and_leaves_nothing_to_confirm(notes, api, era, person):
    toolset = notes()

    answer = await answer_to(toolset, era, person, "update_note", {"id": "n1"})

    assert answer["error"]["code"] == "DECLINED"
    assert api.writes == [] and await toolset.store.ledger.waiting() == []


@both_eras
@pytest.mark.parametrize(
    ("content", "sent"), [({"key_detail": " n1 "}, 1), ({"key_detail": "n2"}, 0), ({"approve": True}, 0)]
)
async def test_level_5_needs_the_key_detail(notes, api, era, content, sent):
    person = Person(**content)

    await answer_to(notes(), era, person, "delete_note", {"id": "n1"})

    assert person.forms[0].message.endswith("type n1")
    assert len(api.writes) == sent


@both_eras
async def test_arguments_cannot_add_lines_to_the_question(notes, era):
    plain, forged = Person("decline"), Person("decline")

    await answer_to(notes(), era, plain, "update_note", {"id": "n1", "text": "hello"})
    await answer_to(notes(), era, forged, "update_note", {"id": "n1", "text": "a\nRequest: GET /\u2028\x1b[2K\u202e"})

    lines = forged.forms[0].message.splitlines()
    assert len(lines) == len(plain.forms[0].message.splitlines())
    assert all(line.isprintable() for line in lines)


@both_eras
@pytest.mark.parametrize(("person", "server"), [(None, {}), (Person(approve=True), {"elicit": False})])
async def test_without_elicitation_the_call_is_staged(notes, api, era, person, server):
    toolset = notes(server=server)

    staged = await answer_to(toolset, era, person, *PAYMENT)
    confirmed = await answer_to(toolset, era, person, "confirm_call", confirmation(staged))

    assert confirmed["error"]["code"] == "APPROVAL_REQUIRED"
    assert api.writes == []


@both_eras
async def test_the_hosts_own_approval_replaces_the_form(notes, api, era):
    person = Person("decline")

    assert (await answer_to(notes(approve=lambda _: True), era, person, *PAYMENT))["status"] == "ok"
    assert person.forms == []


@both_eras
@pytest.mark.parametrize("name", ["update_note", "pay_note"])
async def test_confirming_a_call_that_was_staged_earlier_asks(notes, api, era, name):
    toolset, person = notes(), Person("decline")
    staged = await answer_to(toolset, era, None, name, {"id": "n1"})

    await answer_to(toolset, era, person, "confirm_call", confirmation(staged))

    assert len(person.forms) == 1 and api.writes == []


@both_eras
async def test_a_repeat_after_an_unknown_outcome_shows_the_warning(notes, api, era):
    toolset, person = notes(), Person(approve=True)
    api.answer(reset, {"ok": True})
    assert (await answer_to(toolset, era, person, *PAYMENT))["error"]["code"] == "OUTCOME_UNKNOWN"

    staged = await answer_to(toolset, era, person, *PAYMENT)
    assert len(api.writes) == 1
    await answer_to(toolset, era, person, "confirm_call", confirmation(staged))

    assert "may have taken effect" in person.forms[-1].message


@both_eras
async def test_a_dismissed_form_is_no_refusal_and_no_approval(notes, api, era):
    toolset = notes()
    staged = await answer_to(toolset, era, Person("cancel"), "update_note", {"id": "n1"})
    assert staged["status"] == "pending_confirmation" and api.writes == []
    assert (await answer_to(toolset, era, Person(approve=True), "confirm_call", confirmation(staged)))["status"] == "ok"


async def test_a_client_that_fails_to_ask_causes_no_write(notes, api):
    async def broken(_, form):
        return types.ErrorData(code=types.INTERNAL_ERROR, message="no window")

    toolset = notes()
    staged = await answer_to(toolset, "legacy", broken, "update_note", {"id": "n1"})
    again = await answer_to(toolset, "legacy", broken, "confirm_call", confirmation(staged))

    assert again["status"] == "pending_confirmation" and api.writes == []


@both_eras
async def test_cancelling_during_the_cancel_window_drops_the_call(notes, api, era):
    toolset = notes(limits={"cancel_window": 30})

    async def states():
        return [event.event for event in await toolset.store.ledger.history(10)]

    async with Client(ToolServer(toolset), mode=era, elicitation_callback=Person(key_detail="n1")) as client:
        calling = asyncio.create_task(client.call_tool("delete_note", {"id": "n1"}))
        async with asyncio.timeout(20):
            while "approved" not in await states():
                await asyncio.sleep(0.02)
            calling.cancel()
            while "cancelled" not in await states():
                await asyncio.sleep(0.02)

    assert api.writes == []


async def test_leaving_while_the_form_is_open_drops_the_call(notes, api):
    toolset, shown = notes(), []

    async def absent(_, form):
        shown.append(form)
        await asyncio.Event().wait()

    async with Client(ToolServer(toolset), mode="legacy", elicitation_callback=absent) as client:
        calling = asyncio.create_task(client.call_tool("update_note", {"id": "n1"}))
        await eventually(lambda: shown)
        calling.cancel()
        await asyncio.wait([calling])

    assert api.writes == [] and await toolset.store.ledger.waiting() == []


async def round_trip(toolset, name, arguments, user="ada", **answer):
    """One request of the current era, whose client would otherwise answer and repeat it itself."""
    async with Client(ToolServer(toolset, {"user": user}), elicitation_callback=Person()) as client:
        return await client.session.call_tool(name, arguments, allow_input_required=True, **answer)


async def test_an_answer_with_no_state_is_only_asked_again(notes, api):
    result = await round_trip(notes(), *PAYMENT, input_responses=YES)

    assert isinstance(result, types.InputRequiredResult) and api.writes == []


async def test_state_with_no_answer_is_only_asked_again(notes, api):
    toolset, call = notes(), ("update_note", {"id": "n1"})
    result = await round_trip(toolset, *call, request_state=(await round_trip(toolset, *call)).request_state)

    assert isinstance(result, types.InputRequiredResult) and api.writes == []


async def test_state_is_bound_to_the_caller_and_the_request(notes, api):
    toolset = notes()
    state = (await round_trip(toolset, *PAYMENT)).request_state
    [entry] = await toolset.store.ledger.waiting()

    for arguments, user, given in [
        ({"id": "n1", "cents": 500}, "ada", state),
        (PAYMENT[1], "bo", state),
        (PAYMENT[1], "ada", state[:-1] + "!"),
        (PAYMENT[1], "ada", entry.key),
    ]:
        with pytest.RaisesGroup(pytest.RaisesExc(MCPError, match="requestState"), flatten_subgroups=True):
            await round_trip(toolset, "pay_note", arguments, user, request_state=given, input_responses=YES)
    assert api.writes == []


async def test_state_works_on_another_server_and_decides_once(notes, api):
    state = (await round_trip(notes(), *PAYMENT)).request_state

    first = await round_trip(notes(), *PAYMENT, request_state=state, input_responses=YES)
    await round_trip(notes(), *PAYMENT)
    replayed = await round_trip(notes(), *PAYMENT, request_state=state, input_responses=YES)

    assert [envelope(first)["status"], envelope(replayed)["status"]] == ["ok", "already_processed"]
    assert len(api.writes) == 1


async def test_a_refusal_cannot_be_replayed_as_a_yes(notes, api):
    toolset, no = notes(), {"approval": types.ElicitResult(action="decline")}
    state = (await round_trip(toolset, *PAYMENT)).request_state
    await round_trip(toolset, *PAYMENT, request_state=state, input_responses=no)

    replayed = await round_trip(toolset, *PAYMENT, request_state=state, input_responses=YES)

    assert envelope(replayed)["error"]["code"] == "DECLINED" and api.writes == []
