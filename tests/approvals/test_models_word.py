"""What goes with no person when there is no rule: a single write whose level 3 was set, and a few of level 2."""

import pytest
from aiohttp import web

from tests.approvals.people import NOTE, WAITS, Person, confirm, note_hosts, script
from tests.plans.inventory import JOBS, SETTINGS, SPEC
from tests.safety.notes import key_of, outcome

STATED, HARMLESS = {"updateHost": 3}, {"updateHost": 2}


def tool(**settings):
    return {"tools": {"update_host": {"operation": "updateHost", **settings}}}


@pytest.mark.parametrize(
    ("settings", "call"),
    [
        ({"levels": STATED}, NOTE),
        ({"levels": STATED}, note_hosts(2)),
        (tool(level=3), NOTE),
        (tool(level=4, level_when={"note == 'mine'": 3}), NOTE),
        (
            {"tools": {"note_by_steps": {**SETTINGS["tools"]["note_by_steps"], "level": 3}}},
            ("note_by_steps", {"ids": ["h2"]}),
        ),
    ],
)
def test_the_model_confirms_one_write_whose_level_was_set(start, inventory, settings, call):
    tools = start(**settings)
    assert outcome(confirm(tools, tools.call_sync(*call))) == "ok"
    assert len(inventory.effects) == 1


@pytest.mark.parametrize(
    ("settings", "call"),
    [
        *(pytest.param({}, call, id=f"inferred, {form}") for form, call in JOBS.items()),
        *(pytest.param({"levels": STATED}, JOBS[form], id=f"several, {form}") for form in list(JOBS)[1:]),
        pytest.param({}, note_hosts(2), id="inferred, one in a script"),
        pytest.param({"levels": {"updateHost": 4}}, NOTE, id="set to 4"),
        pytest.param(tool(level=3, level_when={"note == 'mine'": 4}), NOTE, id="raised to 4"),
        pytest.param(tool(level_when={"note == 'other'": 3}), NOTE, id="set for other arguments"),
    ],
)
def test_anything_else_needs_a_person(start, inventory, settings, call):
    tools = start(**settings)
    waiting = tools.call_sync(*call)
    assert (outcome(confirm(tools, waiting)), inventory.effects) == ("APPROVAL_REQUIRED", [])
    assert outcome(confirm(tools, waiting, approve=Person())) == "ok"


def test_a_python_tool_is_no_single_write(start):
    tools = start()

    @tools.add(operations=["updateHost"], level=3)
    async def note_all():
        """Note."""

    assert outcome(confirm(tools, tools.call_sync("note_all"))) == "APPROVAL_REQUIRED"


@pytest.mark.parametrize(("form", "expected"), [("single", "ok"), ("python", "APPROVAL_REQUIRED")])
def test_after_an_unknown_outcome_the_model_repeats_only_a_single_harmless_write(start, inventory, form, expected):
    tools = start(levels=HARMLESS)
    inventory.after = lambda request: web.Response(status=500)
    assert outcome(tools.call_sync(*JOBS[form])) == "OUTCOME_UNKNOWN"
    inventory.after = lambda request: None
    name, arguments = JOBS[form]
    waiting = tools.call_sync(*(NOTE if form == "single" else script(f"await {name}(**{arguments})")))
    assert outcome(confirm(tools, waiting)) == expected


@pytest.mark.parametrize("levels", [HARMLESS, STATED])
def test_a_composite_that_is_set_above_its_one_step_needs_a_person(start, inventory, levels):
    tools = start(levels=levels, tools={"note_by_steps": {**SETTINGS["tools"]["note_by_steps"], "level": 4}})
    waiting = tools.call_sync("note_by_steps", {"ids": ["h2"]})
    assert (outcome(confirm(tools, waiting)), inventory.effects) == ("APPROVAL_REQUIRED", [])


def test_a_job_that_asks_for_one_write_at_a_time_is_several(start, inventory):
    tools = start(levels=STATED)
    code = "for id in ['h1', 'h2']:\n    if not (await update_host(id=id, note='mine'))['note']:\n        break"
    second = confirm(tools, tools.call_sync(*script(code)))
    assert (outcome(confirm(tools, second)), len(inventory.effects)) == ("APPROVAL_REQUIRED", 1)


@pytest.mark.parametrize("level", [2, 3])
def test_an_undo_needs_a_person(start, inventory, level):
    tools = start(levels={"updateHost": level})
    done = tools.call_sync(*NOTE, approve=Person())
    waiting = tools.call_sync("undo_call", {"run": done.metadata["run"]})
    assert (outcome(confirm(tools, waiting)), len(inventory.effects)) == ("APPROVAL_REQUIRED", 1)


def test_the_refusal_says_how_to_approve(start):
    tools = start()
    waiting = tools.call_sync(*NOTE)
    command = f"`toolcut approve {key_of(waiting)['idempotency_key']}`"
    error = confirm(tools, waiting).error
    assert "approved by a person" in error["message"]
    assert command in error["remediation"] and command in waiting.confirmation["needs"]


@pytest.mark.parametrize(
    ("count", "limits", "expected"), [(20, {}, "ok"), (21, {}, WAITS), (3, {"unasked_writes": 2}, WAITS)]
)
def test_only_so_many_harmless_writes_go_unasked(start, inventory, count, limits, expected):
    inventory.grow(count)
    tools = start(levels=HARMLESS, limits=limits)
    result = tools.call_sync(*note_hosts(*range(1, count + 1)))
    assert (result.status, len(inventory.effects)) == (expected, count if expected == "ok" else 0)
    assert expected == "ok" or outcome(confirm(tools, result)) == "APPROVAL_REQUIRED"


def test_harmless_writes_count_over_all_the_plans_of_a_job(start, inventory):
    tools = start(levels=HARMLESS, limits={"unasked_writes": 2})
    code = "for id in ['h1', 'h2', 'h3']:\n    if not (await update_host(id=id, note='mine'))['note']:\n        break"
    waiting = tools.call_sync(*script(code))
    assert (outcome(confirm(tools, waiting)), len(inventory.effects)) == ("APPROVAL_REQUIRED", 2)


def test_the_lowest_limit_of_a_runs_apis_holds(load, api, inventory):
    files = [
        {"source": SPEC, "prefix": prefix, "base_url": api.url, "levels": HARMLESS, "limits": {"unasked_writes": most}}
        for prefix, most in (("one", 5), ("two", 1))
    ]
    code = "await one_update_host(id='h1')\nawait two_update_host(id='h2')\nawait two_update_host(id='h3')"
    assert (load(files, base_url=None).call_sync(*script(code)).status, inventory.effects) == (WAITS, [])


def test_a_harmless_python_tool_stops_at_the_limit(start, inventory):
    result = start(levels=HARMLESS, limits={"unasked_writes": 2}).call_sync(*JOBS["python"])
    assert (outcome(result), len(inventory.effects)) == ("APPROVAL_REQUIRED", 2)
