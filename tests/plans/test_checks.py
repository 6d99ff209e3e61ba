"""The engine's rarer checks, each in the one case that needs it."""

import asyncio
from functools import partial

import pytest
from aiohttp import web
from msgspec.structs import replace

import toolcut
from tests.plans.inventory import ID, RETIRE, SPEC
from tests.safety.notes import key_of, outcome
from tests.scripts.tracker import Person
from tests.support.specs import obj, openapi, operation
from toolcut import Decision
from toolcut.store.decisions import Decider
from toolcut.store.retention import Retention
from toolcut.store.runs import Lease, Lost, StepRow


def script(code):
    return "run_script", {"code": code}


def test_an_action_is_not_taken_on_a_thing_whose_state_has_changed(api, load):
    order = {"id": "7", "status": "paid"}
    api.answer(lambda _: order)
    paths = {
        "/orders/{id}": {"get": operation("getOrder", ID)},
        "/orders/{id}/refund": {"post": operation("refund", ID)},
    }
    result = load(openapi(paths)).call_sync(
        "refund", {"id": "7"}, approve=lambda _: order.update(status="back") or True
    )
    assert (outcome(result), api.writes) == ("CONFLICT", [])


def test_a_step_that_was_shown_with_its_subject_does_not_go_unchecked(start, api):
    key = key_of(start().call_sync("update_host", {"id": "h1", "note": "a"}))
    assert (outcome(start(preview=False).call_sync("confirm_call", key, approve=Person())), api.writes) == (
        "CONFLICT",
        [],
    )


async def test_a_write_is_checked_again_after_it_has_waited_for_the_same_one(start, inventory):
    inventory.before = lambda request: asyncio.sleep(0.3) if request.method == "PATCH" else None
    calls = [script(f"await update_host(id='h1', note='a')  # {each}") for each in "12"]
    keys = [key_of(await start().call(*call)) for call in calls]
    results = await asyncio.gather(*(start().call("confirm_call", key, approve=Person()) for key in keys))
    assert (sorted(map(outcome, results)), len(inventory.effects)) == (["CONFLICT", "ok"], 1)


def test_a_change_to_what_the_run_has_just_made_is_a_conflict(start, inventory):
    def meddle(request):
        if request.method == "GET" and inventory.effects:
            inventory.hosts["new1"]["note"] = "theirs"

    inventory.before = meddle
    code = "await update_host(id=(await create_host(name='a'))['id'], note='mine')"
    assert outcome(start().call_sync(*script(code), approve=Person())) == "CONFLICT"


def test_another_writers_change_in_a_reply_is_not_taken_for_the_runs_own(start, inventory):
    inventory.before = lambda request: (
        inventory.hosts["h1"].update(note="theirs") if request.method == "PATCH" else None
    )
    code = "await update_host(id='h1', zone='z')\nawait update_host(id='h1', note='mine')"
    assert outcome(start().call_sync(*script(code), approve=Person())) == "CONFLICT"


def test_a_number_that_has_changed_once_is_no_clock(start, inventory):
    inventory.hosts["h1"]["note"] = "5 users"
    result = start().call_sync(
        "delete_host", {"id": "h1"}, approve=lambda _: inventory.hosts["h1"].update(note="6 users") or True
    )
    assert (outcome(result), inventory.effects) == ("CONFLICT", [])


def test_a_scripts_earlier_read_does_not_stand_for_the_check(start, inventory):
    def meddle_during_the_last_read(request):
        if request.path == "/hosts/h3" and len(inventory.effects) == 1:
            inventory.hosts["h2"]["note"] = "theirs"

    inventory.before = meddle_during_the_last_read
    code = """
await create_host(name="a")
await get_host(id="h2")
await get_host(id="h3")
await update_host(id="h2", note="b")
"""
    assert outcome(start().call_sync(*script(code), approve=Person())) == "CONFLICT"


def test_an_approved_step_does_not_pass_a_write_that_only_a_result_brought_up(start, inventory):
    code = """
made = await create_host(name="a")
try:
    await update_host(id="h1", note="a")
except CallError:
    await create_host(name="backup")
await delete_host(id="h2")
"""
    inventory.before = lambda request: web.Response(status=422) if request.method == "PATCH" else None
    start().call_sync(*script(code), approve=Person(True, False))
    assert "h2" in inventory.hosts


def test_in_a_loop_a_step_waits_for_a_new_one_on_its_own_subject(start, inventory):
    code = "for note in (await get_host(id='h1'))['note'] + 'z':\n    await update_host(id='h2', note=note)"
    answers = Person(True, False)
    start().call_sync(*script(code), approve=lambda staged: inventory.hosts["h1"].update(note="y") or answers(staged))
    assert inventory.effects == []


def test_a_step_whose_level_has_risen_is_asked_about_again(start, api):
    key = key_of(start().call_sync(*script("await update_host(id='h1', note='a')")))
    person = Person(True, False)
    start(levels={"updateHost": 5}).call_sync("confirm_call", key, approve=person)
    assert ([staged.level for staged in person.asked], api.writes) == ([3, 5], [])


def test_a_list_that_gives_its_items_in_another_form_does_not_stand_for_them(start, inventory):
    listed = [{**host, "status": "active", "name": "…"} for host in inventory.hosts.values()]
    inventory.before = lambda request: (
        web.json_response({"items": listed, "total": 3}) if request.path == "/hosts" else None
    )
    assert start().call_sync(*script(RETIRE), approve=Person()).status == "ok"


def test_what_is_done_is_not_done_again_in_another_form(start, inventory):
    code = """
await create_host(name="Copy of " + (await get_host(id="h3"))["note"])
await update_host(id="h1", zone="z")
"""
    inventory.after = lambda _: inventory.hosts["h1"].update(zone="theirs")
    assert outcome(start().call_sync(*script(code), approve=Person())) == "CONFLICT"
    inventory.after, inventory.hosts["h3"]["note"] = lambda _: None, "new"
    assert start().call_sync(*script(code), approve=Person()).status == "ok"
    assert [method for method, *_ in inventory.effects] == ["POST", "PATCH"]


def test_a_retry_of_a_python_tool_that_takes_other_steps_is_stopped(start, inventory):
    tools, names = start(), iter("ab")

    @tools.add(operations=["createHost", "updateHost"])
    async def set_up(client: toolcut.Client):
        await client.call("createHost", {"name": next(names)})
        await client.call("updateHost", {"id": "h1", "note": "a"})

    inventory.before = lambda request: web.Response(status=422) if request.method == "PATCH" else None
    outcomes = [outcome(tools.call_sync("set_up", approve=Person())) for _ in range(2)]
    assert (outcomes, len(inventory.effects)) == (["INVALID_ARGUMENT", "CONFLICT"], 1)


@pytest.mark.parametrize("zone", ["", " "])
def test_an_empty_value_that_is_computed_from_a_write_stops_a_composite(start, api, inventory, zone):
    inventory.after = lambda _: web.json_response({"id": "new", "zone": zone})
    steps = [
        {"id": "made", "operation": "createHost", "values": {"name": "a"}},
        {"operation": "deleteHosts", "arguments": {"zone": "join('', [made.zone])"}},
    ]
    result = start(tools={"swap": {"description": "Swap.", "steps": steps}}).call_sync("swap", approve=Person())
    assert (outcome(result), len(api.writes)) == ("CONFLICT", 1)


def test_a_decision_on_another_plan_is_not_recorded(load, inventory):
    tools = load(SPEC)
    ledger = tools.store.ledger
    one, other = (
        tools.run_sync(ledger.get(tools.call_sync("delete_host", {"id": id}).staged.key)) for id in ("h1", "h2")
    )
    decide = partial(tools.reviews.decide, decision=Decision(True), decider=Decider("dee", "a test"))
    assert tools.run_sync(decide(replace(one, key=other.key))) is None
    assert tools.run_sync(decide(one)).state == "approved"


def test_the_ledger_gives_no_second_claim_on_a_step_that_is_done(load, inventory):
    tools = load(SPEC)
    ledger = tools.store.ledger
    run = tools.run_sync(ledger.get(tools.call_sync(*script(RETIRE)).staged.key))
    lease = Lease(run=run, holder="me", seconds=60)
    lease = replace(lease, run=tools.run_sync(ledger.take(lease))[0], status="held")
    step = StepRow(run=run.key, number=1, state="running", digest="a" * 64, tool="t", level=3, at=0, claimed_until=1e12)
    tools.run_sync(ledger.claim_step(lease, step, "", lambda _: False))
    tools.run_sync(ledger.record_step(lease.run, replace(step, state="done"), "", None))
    with pytest.raises(Lost):
        tools.run_sync(ledger.claim_step(lease, step, "", lambda _: False))


def test_an_own_step_does_not_cover_what_another_had_changed_before_it(api, load):
    ticket = {"id": "7", "state": "open", "state_reason": ""}

    async def answer(request):
        sent = await request.json() if request.method == "PATCH" else {}
        ticket.update({"state_reason": ticket["state_reason"] + " Closed."} if "state" in sent else sent)
        return ticket

    api.answer(answer)
    edit = operation("edit", ID, body=obj(state="string", state_reason="string"))
    tools = load(openapi({"/tickets/{id}": {"get": operation("getTicket", ID), "patch": edit}}))
    key = key_of(tools.call_sync(*script("await edit(id='7', state='shut')\nawait edit(id='7', state_reason='Done')")))
    ticket["state_reason"] = "Theirs."
    assert (outcome(tools.call_sync("confirm_call", key, approve=Person())), len(api.writes)) == ("CONFLICT", 1)


def test_a_figure_that_goes_as_it_was_shown_does_not_go_as_another_request(start, api, inventory):
    inventory.before = lambda _: inventory.hosts["h1"].update(note=inventory.hosts["h1"]["note"] + "i")
    code = "await create_host(name=(await get_host(id='h1'))['note'])"
    key = key_of(start().call_sync(*script(code), approve=Person(True, None)))
    changed = start(arguments={"env": {"value": "prod"}})
    assert (outcome(changed.call_sync("confirm_call", key, approve=Person())), api.writes) == ("CONFLICT", [])


def test_a_step_whose_reference_raises_its_level_is_asked_about_again(start, api, inventory):
    inventory.after = lambda _: web.json_response({"id": "new", "status": "deleted"})
    person = Person(True, False)
    start().call_sync(
        *script("await update_host(id='h1', status=(await create_host(name='a'))['status'])"), approve=person
    )
    assert ([staged.level > 3 for staged in person.asked], len(api.writes)) == ([False, True], 1)


@pytest.mark.parametrize("retention", [Retention(ended_bytes=1), Retention(calls=1)])
def test_a_sweep_keeps_every_run_of_an_unfinished_job(start, inventory, retention):
    code = "if (await create_host(name='a'))['zone']:\n    await update_host(id='h1', note='a')"
    waiting = start().call_sync(*script(code), approve=Person(True, None), context={"intent": "job-1"})
    other = start()
    other.store.retention = retention
    for name in "bc":
        other.call_sync("create_host", {"name": name})
    other.run_sync(other.store.ledger.sweep())
    assert start().call_sync("confirm_call", key_of(waiting), approve=Person()).status == "ok"
