"""Plan, approve once, apply: no write leaves that the person was not shown."""

import asyncio

import pytest
from click.testing import CliRunner

from tests.safety.notes import approve_elsewhere, key_of, outcome
from tests.scripts.tracker import SPEC, Person
from tests.support.api import reset
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.cli import main

CLOSE_SOME = """
for issue in await list_issues(limit=%d):
    await create_comment(number=issue["number"], text="Closing.")
    await edit_issue(number=issue["number"], state="closed")
print("closed")
"done"
"""


def sent(api):
    return [f"{seen.method} {seen.path}" for seen in api.writes]


def shown(api, person):
    return [step["request"].replace(api.url, "") for staged in person.asked for step in staged.steps]


def test_all_writes_are_one_question(api, run):
    person = Person()
    result = run(CLOSE_SOME % 20, person)
    assert (result.data, len(person.asked), sent(api)) == ("done", 1, shown(api, person))
    assert result.metadata == {
        "run": person.asked[0].key,
        "printed": "closed",
        "writes": {"create_comment": 20, "edit_issue": 20},
        "approved_by": "a person",
    }
    assert [seen.path for seen in api.seen].count("/issues") == 2


def test_like_steps_are_grouped_and_deletions_come_first(api, load, tracker):
    code = CLOSE_SOME % 70 + "await delete_issue(number=9)\nawait delete_issue(number=8)"
    staged = load(SPEC).call_sync("run_script", {"code": code}).staged
    assert (staged.level, staged.key_detail, len(staged.steps)) == (5, "2", 142)
    assert [line.split(", level")[0] for line in staged.details["plan"] if line.startswith("Steps")] == [
        "Steps 141-142: delete_issue",
        "Steps 1, 3, … 139: create_comment",
        "Steps 2, 4, … 140: edit_issue",
    ]
    assert '  state: "open" -> "closed"' in staged.details["plan"]
    first, second = staged.details["each_step"][:2]
    assert 'REMOVES {"id":9,"number":9,"title":"Issue 9"' in first
    assert 'REMOVES {"id":8,"number":8,"title":"Issue 8"' in second


@pytest.mark.parametrize(
    ("code", "answer", "error"),
    [
        (CLOSE_SOME % 20, False, "DECLINED"),
        (
            "for n in range(1, 41):\n  await edit_issue(number=n, state='shut' if n == 30 else 'closed')",
            True,
            "SCRIPT_FAILED",
        ),
        ("await create_issue(title='a')\n{}['missing']", True, "SCRIPT_FAILED"),
        ("made = await create_issue(title='a')\nawait edit_issue(number=made['nubmer'])", True, "SCRIPT_FAILED"),
    ],
)
def test_a_declined_or_faulty_plan_sends_nothing(api, run, code, answer, error):
    assert (outcome(run(code, Person(answer))), api.writes) == (error, [])


def test_a_write_may_use_an_earlier_result(api, run):
    person = Person()
    code = """
titles = []
for title in "ab":
    made = await create_issue(title=title)
    await create_issue(title="Part of #" + str(made["number"]), parent=made["number"])
    await create_comment(number=made.get("number"), text=f"See {made['title']}")
    back = await get_issue(number=made["number"])
    titles.append([back["title"], len(made["title"]), [c for c in made["title"]]])
titles"""
    assert run(code, person).data == [["a", 1, ["a"]], ["b", 1, ["b"]]]
    assert len(person.asked) == 1 and "POST /issues/<step 4.number>/comments" in shown(api, person)
    assert [seen.json for seen in api.writes[1:3]] == [{"title": "Part of #71", "parent": 71}, {"text": "See a"}]


@pytest.mark.parametrize(
    "condition",
    [
        "made['locked']",
        "not made['locked'] is False",
        "made['number'] > 100",
        "made['number'] + 1 == 5",
        "'x' in made['title']",
        "made['title'].startswith('x')",
        "isinstance(made, list)",
        "len(await list_issues()) == 70",
        "(await get_issue(number=made['number']))['locked']",
    ],
)
def test_a_branch_on_a_result_ends_the_plan_there(api, run, condition):
    person = Person()
    code = f"made = await create_issue(title='a')\nif {condition}:\n  await delete_issue(number=1)\n"
    code += "else:\n  await edit_issue(number=2, title='b')"
    assert run(code, person).metadata["writes"] == {"create_issue": 1, "edit_issue": 1}
    assert sent(api) == shown(api, person) == ["POST /issues", "PATCH /issues/2"] and len(person.asked) == 2


def test_a_look_at_the_result_costs_no_second_question(run):
    person = Person()
    code = "await edit_issue(number=1, state='closed')\nassert (await get_issue(number=1))['state'] == 'closed'\n'sure'"
    assert (run(code, person).data, len(person.asked)) == ("sure", 1)


def test_reading_each_thing_before_its_write_is_one_plan(run):
    person = Person()
    code = "for n in range(1, 9):\n  await edit_issue(number=n, title=(await get_issue(number=n))['title'] + '!')"
    assert (run(code, person).metadata["writes"], len(person.asked)) == ({"edit_issue": 8}, 1)


def test_a_step_that_has_changed_is_asked_anew(api, run, tracker):
    def rename_then_decline(staged):
        tracker.issues[2]["title"] = "Renamed"
        return "already_done" not in staged.details

    code = "for n in (1, 2, 3):\n  await create_issue(title=(await get_issue(number=n))['title'])"
    result = run(code, rename_then_decline)
    assert (outcome(result), result.metadata["writes"], len(api.writes)) == ("DECLINED", {"create_issue": 2}, 2)
    assert [seen.json["title"] for seen in api.writes] == ["Issue 1", "Issue 3"]
    assert "nothing more was sent" in result.error["message"]


def test_the_clock_and_chance_repeat_in_a_replay(run):
    person = Person()
    code = "import random, time\nawait create_issue(title=f'{time.time()} {random.random()} {set(\"abcdefg\")}')"
    assert (run(code, person).status, len(person.asked)) == ("ok", 1)


def test_a_failed_write_says_what_was_done(api, run):
    result = run("for n in (1, 99, 2):\n  await create_comment(number=n, text='a')", Person())
    assert result.error["message"].startswith("Line 2: create_comment: NOT_FOUND")
    assert (result.metadata["writes"], len(api.writes)) == ({"create_comment": 1}, 2)


def test_a_plan_stops_at_the_step_that_is_out_of_date(api, run, tracker):
    def approve(_):
        tracker.issues[3]["title"] = "Edited meanwhile"
        return True

    result = run("for n in (1, 2, 3):\n  await edit_issue(number=n, title='x')", approve)
    assert (outcome(result), len(api.writes)) == ("CONFLICT", 2) and "Step 3" in result.text


def test_an_unknown_outcome_stops_the_script_and_warns_the_next(api, run, tracker):
    async def drop_the_second(request):
        return reset(request) if len(api.writes) == 2 else None

    tracker.before_write = drop_the_second
    code = "for t in 'abc':\n  try:\n    await create_issue(title=t)\n  except BaseException:\n    pass"
    result = run(code, Person())
    assert (outcome(result), result.metadata["writes"], len(api.writes)) == ("OUTCOME_UNKNOWN", {"create_issue": 1}, 2)
    rest = run(code, Person()).confirmation["details"]
    assert "step 1 was sent before" in rest["warning"] and rest["already_done"] == {"create_issue": 1}


@pytest.mark.parametrize(
    ("code", "level", "confirmed"),
    [
        ("await create_issue(title='a')", 2, None),
        ("await edit_issue(number=1)", 3, "APPROVAL_REQUIRED"),
        ("await delete_issue(number=1)", 5, "APPROVAL_REQUIRED"),
    ],
)
def test_a_plan_has_the_highest_level_of_its_writes(api, load, tracker, code, level, confirmed):
    tools = load(SPEC, levels={"createIssue": 2})
    result = tools.call_sync("run_script", {"code": f"await create_issue(title='b')\n{code}"})
    if confirmed is None:
        assert result.metadata["writes"] == {"create_issue": 2}
        return
    assert (result.confirmation["level"], api.writes) == (level, [])
    assert outcome(tools.call_sync("confirm_call", key_of(result), context={"user": "eve"})) == "NOT_FOUND"
    assert outcome(tools.call_sync("confirm_call", key_of(result))) == confirmed


def test_the_approval_of_one_plan_does_not_cover_the_next(api, load, tracker):
    tools = load(SPEC)
    first = tools.call_sync(
        "run_script", {"code": "if (await create_issue(title='a'))['number']:\n  await edit_issue(number=1)"}
    )
    second = tools.call_sync("confirm_call", approve_elsewhere(tools, first))
    assert (second.status, len(api.writes)) == ("pending_confirmation", 1)
    assert (tools.call_sync("confirm_call", key_of(first)).status, len(api.writes)) == ("pending_confirmation", 1)
    approve_elsewhere(tools, second)
    assert [tools.call_sync("confirm_call", key_of(each)).status for each in (second, second, first)] == [
        "ok",
        *["already_processed"] * 2,
    ]


def test_an_intent_runs_a_script_once(api, run):
    statuses = [run(CLOSE_SOME % 2, Person(), {"intent": "job-1"}).status for _ in range(2)]
    assert (statuses, len(api.writes)) == (["ok", "already_processed"], 4)


def test_the_model_sees_no_value_beyond_fields(run):
    entries = {"get": {"operation": "getIssue", "fields": ["number"]}, "edit": {"operation": "editIssue"}}
    result = run("await edit(number=1, title='x')", tools=entries, scripts=True)
    assert "Issue 1" in str(result.staged) and "Issue 1" not in result.text


def test_the_journal_is_sealed_and_each_write_is_in_the_log(load, tracker, stored_bytes):
    tools = load(SPEC, headers={"X-Key": "0123456789abcdef"})
    staged = tools.call_sync("run_script", {"code": CLOSE_SOME % 2})
    assert b"b" * 400 not in stored_bytes() and "2 x edit_issue" in CliRunner().invoke(main, ["pending"]).stdout
    tools.call_sync("confirm_call", approve_elsewhere(tools, staged))
    assert b"b" * 400 not in stored_bytes()
    assert CliRunner().invoke(main, ["log", "--tool", "edit_issue"]).stdout.count("done") == 2


async def test_a_plan_reports_progress_and_goes_on_after_its_caller_gave_up(api, load, tracker):
    tools, progress = load(SPEC), []
    key = approve_elsewhere(tools, await tools.call("run_script", {"code": CLOSE_SOME % 10}))

    def give_up_at_seven(done, planned):
        progress.append((done, planned))
        if done == 7:
            confirming.cancel()

    confirming = asyncio.create_task(tools.call("confirm_call", key, on_progress=give_up_at_seven))
    await asyncio.wait([confirming])
    assert progress[-1] == (7, 20) and len(api.writes) == 7
    assert (await tools.call("confirm_call", key)).metadata["writes"] == {"create_comment": 10, "edit_issue": 10}
    assert len(set(sent(api))) == len(api.writes) == 20


def test_a_running_plan_can_be_cancelled_between_steps(api, load, tracker):
    tools, other = load(SPEC), load(SPEC)
    key = approve_elsewhere(tools, tools.call_sync("run_script", {"code": CLOSE_SOME % 10}))

    async def cancel_at_the_third(_):
        if len(api.writes) == 3:
            await asyncio.to_thread(other.call_sync, "cancel_call", key)

    tracker.before_write = cancel_at_the_third
    for result in (tools.call_sync("confirm_call", key), tools.call_sync("confirm_call", key)):
        assert (outcome(result), sum(result.metadata["writes"].values()), len(api.writes)) == ("DECLINED", 3, 3)


def test_a_plan_that_runs_out_of_time_is_resumed(api, load, tracker):
    async def slowly(_):
        await asyncio.sleep(0.2)

    tools = load(SPEC, limits={"script_seconds": 0.5})
    result = tools.call_sync("run_script", {"code": "for t in 'abcdef':\n  await create_issue(title=t)"})
    approve_elsewhere(tools, result)
    tracker.before_write, rounds = slowly, 0
    while result.status == "pending_confirmation":
        result, rounds = tools.call_sync("confirm_call", key_of(result)), rounds + 1
    assert rounds > 1 and [seen.json["title"] for seen in api.writes] == list("abcdef")


def test_a_body_field_that_repeats_the_paths_id_is_filled_in(api, load):
    body = obj(["id", "title"], id="integer", title="string")
    tools = load(openapi({"/notes/{id}": {"put": operation("putNote", parameter("id", "path", "integer"), body=body)}}))
    tools.call_sync("put_note", {"id": 7, "title": "a"}, approve=lambda _: True)
    tools.call_sync("run_script", {"code": "await put_note(id=8, title='b')"}, approve=lambda _: True)
    assert [seen.json for seen in api.writes] == [{"id": 7, "title": "a"}, {"id": 8, "title": "b"}]
