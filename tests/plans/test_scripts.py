"""What a script wants may change while a person decides. Only what is approved and still wanted is sent."""

import gc
import sys

import pytest
from aiohttp import web

from tests.plans.inventory import RETIRE
from tests.safety.notes import key_of, outcome
from tests.scripts.tracker import Person

STAGING = RETIRE.replace('== "active"', '== "active" and host["env"] == "staging"')


@pytest.fixture
def run(start):
    return lambda code, approve=None, **settings: start(**settings).call_sync(
        "run_script", {"code": code}, approve=approve
    )


class Meddler(Person):
    """A person during whose every question `act` is done."""

    def __init__(self, act, *answers):
        super().__init__(*answers)
        self._act = act

    def __call__(self, staged):
        self._act()
        return super().__call__(staged)


def test_a_step_that_is_no_longer_wanted_is_skipped_and_named(run, inventory):
    result = run(STAGING, Meddler(lambda: inventory.hosts["h2"].update(env="prod")))
    assert (result.status, inventory.list_values("status")) == ("ok", ["retired", "active", "retired"])
    assert [(each["step"], "no longer wanted" in each["reason"]) for each in result.metadata["skipped"]] == [(2, True)]


def test_a_field_that_a_step_was_chosen_by_is_checked_just_before_it(run, inventory):
    inventory.after = lambda _: inventory.hosts["h3"].update(env="prod")
    assert (outcome(run(STAGING, Person())), inventory.hosts["h3"]["status"]) == ("CONFLICT", "active")


def test_a_new_step_needs_its_own_approval(run, inventory):
    person = Meddler(lambda: inventory.grow(4), True, False)
    assert outcome(run(RETIRE, person)) == "DECLINED"
    assert inventory.list_values("status") == ["retired"] * 3 + ["active"]
    assert [step["arguments"]["id"] for step in person.asked[1].steps] == ["h4"]


def test_a_queue_that_keeps_growing_ends_after_two_questions(run, inventory):
    person = Meddler(lambda: inventory.grow(len(inventory.hosts) + 1))
    result = run(RETIRE, person)
    assert (result.status, len(person.asked), inventory.list_values("status")) == (
        "ok",
        2,
        ["retired"] * 4 + ["active"],
    )
    assert "came up after the approval" in result.metadata["skipped"][0]["reason"]


def test_a_figure_that_differs_at_every_read_goes_as_it_was_shown(start, inventory):
    def tick(_):
        inventory.hosts["h1"]["note"] += "i"

    inventory.before, person = tick, Person()
    code = "await create_host(name=(await get_host(id='h1'))['note'])"
    assert start().call_sync("run_script", {"code": code}, approve=person).status == "ok"
    assert [body for _, _, body, _ in inventory.effects] == [person.asked[1].steps[0]["arguments"]]


def test_an_approved_step_waits_for_a_new_one_that_comes_before_it(run, inventory):
    code = """
if (await get_host(id="h1"))["note"]:
    await create_host(name="backup")
await delete_host(id="h2")
"""
    person = Meddler(lambda: inventory.hosts["h1"].update(note="Back up first."), True, False)
    assert (outcome(run(code, person)), inventory.effects) == ("DECLINED", [])


def test_writes_to_one_thing_are_not_sent_in_another_order_than_was_shown(run, inventory):
    code = "for note in (await get_host(id='h1'))['note'] or 'ab':\n    await update_host(id='h2', note=note)"
    person = Meddler(lambda: inventory.hosts["h1"].update(note="ba"), True, False)
    run(code, person)
    assert inventory.hosts["h2"]["note"] != "a"


def test_the_same_arguments_are_not_sent_as_another_request(start, api):
    key = key_of(start().call_sync("run_script", {"code": "await update_host(id='h1', note='a')"}))
    changed = start(arguments={"env": {"value": "prod"}})
    result = changed.call_sync("confirm_call", key, approve=Person(True, False))
    assert (outcome(result), api.writes) == ("DECLINED", [])


def test_a_read_that_the_plan_rests_on_pauses_it_while_it_fails(start, inventory):
    def break_reads():
        inventory.before = lambda _: web.Response(status=503)

    code = "try:\n    keep = (await get_host(id='h1'))['note']\nexcept CallError:\n    keep = ''\n"
    code += "if not keep:\n    await create_host(name='a')"
    result = start(limits={"attempts": 1}).call_sync("run_script", {"code": code}, approve=Meddler(break_reads))
    assert "which the plan rests on" in result.text and result.confirmation


@pytest.mark.parametrize("zone", [None, "", " "])
@pytest.mark.parametrize("form", ["script", "composite"])
def test_a_reference_that_turns_out_empty_stops_the_run(start, api, inventory, zone, form):
    inventory.after = lambda _: web.json_response({"id": "new", "zone": zone})
    steps = [
        {"id": "made", "operation": "createHost", "values": {"name": "a"}},
        {"operation": "deleteHosts", "arguments": {"zone": "made.zone"}},
    ]
    tools = start(tools={"swap": {"description": "Swap.", "steps": steps}})
    code = "await delete_hosts(zone=(await create_host(name='a'))['zone'])"
    person = Person()
    result = tools.call_sync(*(("swap", {}) if form == "composite" else ("run_script", {"code": code})), approve=person)
    assert (outcome(result), [seen.method for seen in api.writes], len(person.asked)) == ("CONFLICT", ["POST"], 1)


def test_a_runs_own_steps_are_no_conflict(run, inventory):
    code = """
made = await create_host(name="a")
for id in (made["id"], "h1"):
    for note in "xyx":
        await update_host(id=id, note=note, name=note)
    await delete_host(id=id)
"""
    assert (run(code, Person()).status, list(inventory.hosts)) == ("ok", ["h2", "h3"])


@pytest.mark.parametrize("target", ["made['id']", "'h1'"])
def test_a_change_between_two_own_steps_is_a_conflict(run, inventory, target):
    def meddle_before_the_check(request):
        if request.method == "GET" and len(inventory.effects) == 2:
            inventory.hosts[request.path.rpartition("/")[2]]["note"] = "theirs"

    inventory.before = meddle_before_the_check
    code = f"made = await create_host(name='a')\nfor note in 'xy':\n    await update_host(id={target}, note=note)"
    assert (outcome(run(code, Person())), "theirs" in inventory.list_values("note")) == ("CONFLICT", True)


def test_a_thing_that_appears_where_none_was_found_is_not_replaced(run, inventory):
    result = run("await update_host(id='h4', note='mine')", Meddler(lambda: inventory.grow(4)))
    assert (outcome(result), inventory.effects) == ("CONFLICT", [])


def test_a_result_names_each_write_that_failed(run, inventory):
    inventory.before = lambda request: (
        web.Response(status=422) if request.method == "PATCH" and "1" not in request.path else None
    )
    code = (
        "await asyncio.gather(*[update_host(id=f'h{n}', note='a') for n in (1, 2, 3)], return_exceptions=True)\n'done'"
    )
    metadata = run(code, Person()).metadata
    assert (metadata["writes"], [each["step"] for each in metadata["failed"]]) == ({"update_host": 1}, [2, 3])


def test_the_limit_counts_attempts(run, api, inventory):
    inventory.before = lambda _: web.Response(status=422)
    code = """
while True:
    try:
        if (await create_host(name="a"))["id"]:
            break
    except CallError:
        pass
"""
    result = run(code, Person(), limits={"script_writes": 4})
    assert ("at most 4 writes" in result.text, len(api.writes)) == (True, 4)


def test_an_increment_is_not_made_again_when_the_rest_is_planned(start, inventory):
    code = "for host in await list_hosts():\n    await update_host(id=host['id'], note=host['note'] + '+')"
    inventory.after = lambda _: inventory.hosts["h3"].update(note="theirs")
    assert outcome(start().call_sync("run_script", {"code": code}, approve=Person())) == "CONFLICT"
    inventory.after = lambda _: None
    assert start().call_sync("run_script", {"code": code}, approve=Person()).status == "ok"
    assert inventory.list_values("note") == ["+", "+", "theirs+"]


def test_200_updates_cost_little_more_than_one_read_each(run, api, inventory):
    inventory.grow(200)
    assert run(RETIRE, Person()).metadata["writes"] == {"update_host": 200}
    assert len(api.seen) - len(api.writes) <= 205


def test_the_library_leaves_the_interpreter_as_it_is(run, inventory, monkeypatch):
    touched = []
    for module, name in [(sys, "setswitchinterval"), *((gc, each) for each in ("disable", "freeze", "set_threshold"))]:
        monkeypatch.setattr(module, name, lambda *_, name=name: touched.append(name))
    inventory.hosts["h1"]["note"] = "x" * 300_000
    assert (run(RETIRE, Person()).status, touched) == ("ok", [])
