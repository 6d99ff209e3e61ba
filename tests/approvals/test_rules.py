"""`approvals.rules`: which steps a rule matches, and what their run then needs."""

import pytest
from aiohttp import web

from tests.approvals.people import (
    DELETE,
    NOTE,
    WAITS,
    Person,
    approve_as,
    confirm,
    list_written,
    note_hosts,
    script,
)
from tests.plans.inventory import JOBS, SETTINGS, SPEC
from tests.safety.notes import outcome
from tests.support.clock import FastClock
from toolcut import Decision

STAGING, PRODUCTION = "before.env == 'staging'", "before.env == 'prod'"
NOTE_AND_DELETE = script("await update_host(id='h1', note='mine')\nawait delete_host(id='h2')")


def count_people(result):
    """How many a run waits for."""
    return max((max(need.people, 1) for need in result.staged.needs), default=0) if result.staged else 0


@pytest.mark.parametrize(
    ("conditions", "matches"),
    [
        ({}, True),
        ({"tools": ["update_host"]}, True),
        ({"tools": ["create_host", "upd*"]}, True),
        ({"tools": ["delete_*"]}, False),
        ({"levels": [3]}, True),
        ({"levels": [2, 4]}, False),
        ({"callers": ["ada"]}, True),
        ({"callers": ["bob"]}, False),
        ({"when": "args.note == 'mine'"}, True),
        ({"when": "args.status"}, False),
        ({"when": STAGING}, True),
        ({"when": PRODUCTION}, False),
        ({"tools": ["update_host"], "levels": [3], "callers": ["ada"], "when": PRODUCTION}, False),
    ],
)
@pytest.mark.parametrize("people", [0, 2])
def test_a_rule_decides_where_all_its_conditions_hold(ruled, inventory, conditions, matches, people):
    result = ruled({**conditions, "people": people}).call_sync(*NOTE, context={"user": "ada"})
    assert count_people(result) == (people if matches else 1)
    assert len(inventory.effects) == (matches and people == 0)


@pytest.mark.parametrize(("first", "second"), [(0, 2), (2, 0), (1, 2)])
def test_the_first_match_decides(ruled, first, second):
    result = ruled({"when": STAGING, "people": first}, {"levels": [3], "people": second}).call_sync(*NOTE)
    assert count_people(result) == first


@pytest.mark.parametrize("form", JOBS)
def test_every_form_of_a_write_goes_under_its_rule(ruled, inventory, form):
    assert count_people(ruled({"tools": ["update_host"], "people": 2}).call_sync(*JOBS[form])) == 2
    assert inventory.effects == []


@pytest.mark.parametrize(
    ("pattern", "form", "expected"),
    [
        ("note_by_steps", "composite", "ok"),
        ("note_by_steps", "composite in a script", "ok"),
        ("note_by_steps", "single", WAITS),
        ("python:note_by_function", "python", "ok"),
        ("run_script", "script", "ok"),
        ("run_script", "single", WAITS),
        ("update_host", "script", "ok"),
        ("update_host", "composite", "ok"),
    ],
)
def test_a_rule_may_name_the_tool_whose_run_it_is(ruled, pattern, form, expected):
    assert outcome(ruled({"tools": [pattern], "people": 0}).call_sync(*JOBS[form])) == expected


@pytest.mark.parametrize(("people", "expected"), [(2, 2), (0, 1)])
def test_another_name_for_an_operation_escapes_no_rule_and_borrows_none(ruled, people, expected):
    names = {name: {"operation": "updateHost"} for name in ("update_host", "edit_host")}
    result = ruled({"tools": ["update_host"], "people": people}, tools=names).call_sync("edit_host", NOTE[1])
    assert count_people(result) == expected


def test_a_steps_id_is_no_tools_name(ruled):
    step = {"id": "update_host", "operation": "deleteHost", "values": {"id": "h1"}}
    tools = ruled({"tools": ["update_host"], "people": 0}, tools={"tidy": {"description": "Tidy.", "steps": [step]}})
    assert count_people(tools.call_sync("tidy")) == 1


def test_a_step_has_the_level_to_which_its_tool_was_raised(ruled):
    raised = {"note_by_steps": {**SETTINGS["tools"]["note_by_steps"], "level": 4}}
    assert count_people(ruled({"levels": [3], "people": 0}, tools=raised).call_sync(*JOBS["composite"])) == 1


@pytest.mark.parametrize("level", [2, 3])
def test_a_rule_that_asks_for_a_person_outranks_a_level_that_was_set(ruled, inventory, level):
    tools = ruled({"tools": ["update_host"]}, levels={"updateHost": level})
    assert (outcome(confirm(tools, tools.call_sync(*NOTE))), inventory.effects) == ("APPROVAL_REQUIRED", [])


def test_a_rule_is_named_as_the_approver_and_nobody_is_asked(ruled):
    tools, person = ruled({"tools": ["update_host"], "people": 0}), Person()
    done = tools.call_sync(*note_hosts(1, 2), approve=person)
    [verdict] = tools.run_sync(tools.reviews.get(done.metadata["run"])).verdicts
    assert (person.questions, verdict.rule, verdict.steps) == ([], 'rule {"tools":["update_host"]}', 2)


def test_a_run_needs_all_that_its_steps_need(ruled, inventory):
    tools = ruled({"tools": ["delete_*"], "people": 2}, {"tools": ["update_host"], "by": ["dee"]})
    waiting = tools.call_sync(*NOTE_AND_DELETE)
    assert "It needs a person among dee, and 2 people." in str(waiting.staged)
    assert [approve_as(tools, waiting, name) for name in ("lou", "eli")] == ["APPROVAL_REQUIRED"] * 2
    assert inventory.effects == [] and approve_as(tools, waiting, "dee") == "ok"


def test_one_step_that_needs_a_person_holds_back_the_delegated_ones(ruled, inventory):
    tools = ruled({"tools": ["update_host"], "people": 0})
    assert (outcome(confirm(tools, tools.call_sync(*NOTE_AND_DELETE))), inventory.effects) == ("APPROVAL_REQUIRED", [])


def test_a_step_that_is_left_out_takes_its_need_with_it(ruled, inventory):
    result = ruled({"tools": ["delete_*"], "people": 2}).call_sync(
        *NOTE_AND_DELETE, approve=Person(Decision(True, [2]))
    )
    assert (result.status, list_written(inventory)) == ("ok", ["h1"])


def test_a_need_stays_while_any_of_its_steps_does(ruled, inventory):
    call = script(f"{NOTE_AND_DELETE[1]['code']}\nawait delete_host(id='h3')")
    result = ruled({"tools": ["delete_*"], "people": 2}).call_sync(*call, approve=Person(Decision(True, [2])))
    assert (result.status, inventory.effects) == (WAITS, [])


# Who counts.


@pytest.mark.parametrize("again", ["dee", "DEE", " dee ", "\uff44ee", ""])
def test_one_name_twice_is_not_two_people(ruled, inventory, again):
    tools = ruled({"people": 2})
    waiting = tools.call_sync(*DELETE)
    assert [approve_as(tools, waiting, name) for name in ("dee", again)] == ["APPROVAL_REQUIRED"] * 2
    assert "2 people (approved so far by dee)" in confirm(tools, waiting).error["message"]
    assert inventory.effects == [] and approve_as(tools, waiting, "lou") == "ok"


def test_the_caller_is_the_same_person_under_their_name_as_an_approver(ruled, inventory):
    tools, dee = ruled({"people": 2}), {"user": "dee"}
    waiting = tools.call_sync(*DELETE, context=dee, approve=Person())
    again = confirm(tools, waiting, context={**dee, "approver": "dee"}, approve=Person())
    assert (outcome(again), inventory.effects) == ("APPROVAL_REQUIRED", [])
    assert outcome(confirm(tools, waiting, context={**dee, "approver": "lou"}, approve=Person())) == "ok"


@pytest.mark.parametrize(
    ("context", "expected"),
    [({"approver": "Dee"}, "ok"), ({"approver": "eli"}, WAITS), ({"user": "dee"}, WAITS), ({}, WAITS)],
)
def test_by_counts_only_a_named_approver_and_asks_nobody_else(ruled, context, expected):
    person = Person()
    result = ruled({"by": ["dee", "lou"]}).call_sync(*DELETE, context=context, approve=person)
    assert (result.status, len(person.questions)) == (expected, expected == "ok")


def test_the_callers_own_answer_does_not_count_for_by_through_another_step(ruled, inventory):
    tools = ruled({"tools": ["delete_*"], "by": ["dee"]})
    person = Person()
    result = tools.call_sync(*NOTE_AND_DELETE, context={"user": "dee"}, approve=person)
    assert (result.status, len(person.questions), inventory.effects) == (WAITS, 1, [])


def test_either_of_two_people_can_decline_or_leave_out(ruled, inventory):
    tools = ruled({"people": 2})
    declined, trimmed = (tools.call_sync(*note_hosts(1, 2, 3, note=note)) for note in ("a", "b"))
    assert [approve_as(tools, declined, "dee"), approve_as(tools, declined, "lou", False)][-1] == "DECLINED"
    approve_as(tools, trimmed, "dee", Decision(True, [1]))
    assert (approve_as(tools, trimmed, "lou", Decision(True, [3])), list_written(inventory)) == ("ok", ["h2"])


# What cannot be known.


@pytest.mark.parametrize(
    "condition", ["before.tier != 'gold'", "before.tier == 'gold'", "before.name > `5`", "!(args.status > `5`)"]
)
@pytest.mark.parametrize(("people", "expected"), [(0, 1), (2, 2)])
def test_a_condition_that_cannot_be_evaluated_is_read_the_stricter_way(ruled, condition, people, expected):
    assert count_people(ruled({"when": condition, "people": people}).call_sync(*NOTE)) == expected


def test_a_missing_field_is_not_null_in_a_wide_record_either(ruled, inventory):
    inventory.hosts["h2"].update({f"field_{number}": number for number in range(400)})
    assert count_people(ruled({"when": "before.tier != 'gold'", "people": 0}).call_sync(*NOTE)) == 1


@pytest.mark.parametrize(("first", "second", "expected"), [(1, 2, 2), (2, 0, 2), (0, 2, 2), (0, 0, 0)])
def test_the_rules_after_one_that_cannot_be_evaluated_still_apply(ruled, first, second, expected):
    tools = ruled({"when": "before.tier == 'gold'", "people": first}, {"people": second})
    assert count_people(tools.call_sync(*NOTE)) == expected


@pytest.mark.parametrize("status", [404, 403])
@pytest.mark.parametrize(
    ("rule", "expected"), [({"when": "before.env != 'prod'", "people": 0}, 1), ({"when": PRODUCTION, "people": 2}, 2)]
)
def test_a_subject_that_was_not_read_is_read_the_stricter_way(ruled, inventory, status, rule, expected):
    inventory.before = lambda request: web.json_response({}, status=status) if request.method == "GET" else None
    assert count_people(ruled(rule).call_sync(*NOTE)) == expected


@pytest.mark.parametrize("call", [NOTE, note_hosts(1, 2)])
def test_no_rule_lets_a_write_go_unasked_whose_subject_cannot_be_read(ruled, inventory, call):
    inventory.before = lambda request: web.json_response({}, status=403) if request.method == "GET" else None
    assert count_people(ruled({"people": 0}).call_sync(*call)) == 1


def test_an_argument_that_waits_for_a_result_is_not_known(ruled, inventory):
    code = "made = await create_host(name='prod')\nawait update_host(id='h1', env=made['name'])"
    tools = ruled({"tools": ["update_host"], "when": "args.env == 'prod'", "people": 2}, {"people": 0})
    assert (count_people(tools.call_sync(*script(code))), inventory.effects) == (2, [])


def test_a_condition_sees_the_default_that_will_be_sent(ruled):
    defaulted = {"update_host": {"operation": "updateHost", "arguments": {"env": {"default": "prod"}}}}
    assert count_people(ruled({"when": "args.env == 'prod'", "people": 2}, tools=defaulted).call_sync(*NOTE)) == 2


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"when": "args.note == 'other'", "people": 2}, 2),
        ({"when": "args.note != 'other'", "people": 0}, 1),
        ({"per_day": 100, "people": 0}, 1),
    ],
)
def test_a_python_tools_writes_are_not_known_beforehand(ruled, inventory, rule, expected):
    assert (count_people(ruled(rule).call_sync(*JOBS["python"])), inventory.effects) == (expected, [])


def test_a_python_tools_own_arguments_are_not_those_of_its_writes(ruled):
    tools = ruled({"when": "args.env == 'prod'", "people": 2})

    @tools.add(operations=["updateHost"])
    async def promote_all(env: str):
        """Move the hosts of `env` to production."""

    assert count_people(tools.call_sync("promote_all", {"env": "staging"})) == 2


@pytest.mark.parametrize(("levels", "people", "expected"), [([3], 2, 2), ([5], 2, 2), ([3], 0, 1), ([5], 0, 1)])
def test_a_python_tools_writes_may_have_any_level_up_to_its_own(ruled, levels, people, expected):
    tools = ruled({"levels": levels, "people": people})

    @tools.add(operations=["updateHost"], level=5)
    async def note_all():
        """Note."""

    assert count_people(tools.call_sync("note_all")) == expected


@pytest.mark.parametrize("call", [NOTE, note_hosts(2, 3)])
def test_no_rule_repeats_a_write_whose_outcome_is_unknown(ruled, inventory, call):
    tools = ruled({"people": 0})
    inventory.after = lambda request: web.Response(status=500)
    assert outcome(tools.call_sync(*call)) == "OUTCOME_UNKNOWN"
    inventory.after = lambda request: None
    waiting = tools.call_sync(*call)
    assert (outcome(confirm(tools, waiting)), len(inventory.effects)) == ("APPROVAL_REQUIRED", 1)
    assert outcome(confirm(tools, waiting, approve=Person())) == "ok"


def test_no_rule_lets_an_undo_go_unasked(ruled, inventory):
    tools = ruled({"people": 0})
    waiting = tools.call_sync("undo_call", {"run": tools.call_sync(*NOTE).metadata["run"]})
    assert (outcome(confirm(tools, waiting)), len(inventory.effects)) == ("APPROVAL_REQUIRED", 1)


# Just before sending.


@pytest.mark.parametrize("budget", [{}, {"per_day": 9}])
def test_a_delegated_step_stops_once_its_condition_no_longer_holds(ruled, inventory, budget):
    inventory.after = lambda request: inventory.hosts["h2"].update(env="prod")
    tools = ruled({"when": STAGING, "people": 0, **budget})
    assert (outcome(tools.call_sync(*note_hosts(1, 2, 3))), list_written(inventory)) == ("CONFLICT", ["h1"])
    assert count_people(tools.call_sync(*note_hosts(1, 2, 3))) == 1


@pytest.mark.parametrize(
    "rules",
    [
        [{"when": STAGING, "people": 0}],
        [{"when": PRODUCTION, "people": 2}],
        [{"when": PRODUCTION, "by": ["dee"]}],
        [{"when": STAGING, "people": 0}, {"people": 0, "per_day": 1}],
    ],
)
def test_a_run_cannot_move_a_record_out_from_under_its_rule(ruled, inventory, rules):
    code = "await update_host(id='h1', env='prod')\nawait update_host(id='h1', status='retired')"
    result = ruled(*rules).call_sync(*script(code), approve=Person())
    assert (outcome(result), inventory.hosts["h1"]["status"]) == ("CONFLICT", "active")


def test_a_change_while_one_person_decides_does_not_spare_the_second(ruled, inventory):
    person = Person(meanwhile=lambda: inventory.hosts["h2"].update(zone="vault"))
    tools = ruled({"when": "before.zone == 'vault'", "people": 2})
    assert (outcome(tools.call_sync(*NOTE, approve=person)), inventory.effects) == ("CONFLICT", [])


def test_a_field_that_a_rule_reads_is_shown_and_must_stay_so(ruled, inventory):
    person = Person(meanwhile=lambda: inventory.hosts["h2"].update(zone="vault"))
    result = ruled({"when": "before.zone == 'c'"}).call_sync(*NOTE, approve=person)
    assert (person.questions[0].details["record"]["zone"], outcome(result)) == ("c", "CONFLICT")


def test_a_rule_that_came_after_the_approval_still_holds(start, ruled, inventory):
    earlier = start()
    waiting = earlier.call_sync(*NOTE)
    assert (approve_as(ruled({"people": 2}), waiting, "dee"), inventory.effects) == ("CONFLICT", [])


def test_a_rule_that_is_gone_lets_nothing_go(start, ruled, inventory):
    inventory.before = lambda request: (
        web.Response(status=429, headers={"Retry-After": "900"}) if request.method != "GET" else None
    )
    limited = ruled({"people": 0}).call_sync(*note_hosts(1, 2))
    inventory.before = lambda request: None
    assert (outcome(limited), outcome(confirm(start(), limited)), inventory.effects) == ("RATE_LIMITED", "CONFLICT", [])


# Budgets.


def test_a_run_that_does_not_fit_its_budget_waits_whole(ruled, inventory):
    tools = ruled({"people": 0, "per_day": 3})
    assert tools.call_sync(*note_hosts(1, 2)).status == "ok"
    waiting = tools.call_sync(*note_hosts(1, 2, note="more"))
    assert (outcome(confirm(tools, waiting)), len(inventory.effects)) == ("APPROVAL_REQUIRED", 2)
    assert outcome(confirm(tools, waiting, approve=Person())) == "ok"
    assert [tools.call_sync("update_host", {"id": "h3", "note": note}).status for note in "ab"] == ["ok", WAITS]


def test_a_budget_counts_the_last_24_hours(ruled):
    clock = FastClock()
    tools = ruled({"people": 0, "per_day": 2}, clock=clock)
    statuses = []
    for number, hours in enumerate((0, 12, 11.9, 0.2, 0)):
        clock.skip(hours * 3600)
        statuses.append(tools.call_sync("update_host", {"id": "h1", "note": str(number)}).status)
    assert statuses == ["ok", "ok", WAITS, "ok", WAITS]


def test_each_rule_pays_for_its_own_steps(ruled):
    tools = ruled({"tools": ["delete_host"], "people": 0, "per_day": 1}, {"people": 0, "per_day": 2})
    calls = NOTE_AND_DELETE, ("delete_host", {"id": "h3"}), note_hosts(3), note_hosts(3, note="more")
    assert [tools.call_sync(*call).status for call in calls] == ["ok", WAITS, "ok", WAITS]


def test_a_budget_holds_when_a_later_rule_has_none(ruled):
    tools = ruled({"levels": [3], "people": 0, "per_day": 1}, {"people": 0})
    assert tools.call_sync(*note_hosts(1, 2)).status == WAITS


async def test_a_framework_is_told_to_ask_only_about_what_does_not_fit(ruled):
    tools = ruled({"people": 0, "per_day": 1})
    assert await tools.preview(*NOTE) is None
    assert await tools.preview(*note_hosts(1, 2)) is not None


# Several APIs.


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [([2], [], 2), ([], [2], 2), ([0], [2], 2), ([2], [0], 2), ([0], [], 0), ([], [0], 0)],
)
def test_the_first_files_rules_hold_for_every_api(load, api, inventory, first, second, expected):
    files = [
        {"source": SPEC, "prefix": prefix, "base_url": api.url, "approvals": {"rules": [{"people": n} for n in people]}}
        for prefix, people in (("one", first), ("two", second))
    ]
    assert count_people(load(files, base_url=None).call_sync("two_update_host", NOTE[1])) == expected
