"""A saved script as a tool: what is read from its file, and what a call of it does."""

import asyncio
from pathlib import Path

import pytest

import toolcut
from tests.saved.conftest import CLOSE_SOME, key_of, write_scripts
from tests.scripts.tracker import Person
from toolcut import Decision, ToolcutError

COUNT = 'async def main(state: str = "open"):\n    return len(await list_issues(state=state))'
EVERYTHING = {"methods": ["GET", "POST", "PATCH", "DELETE"]}


@pytest.fixture
def saved(tracker_file, opened):
    """A toolset with these saved scripts. `entries` adds to them under `tools`."""

    def load(entries=None, settings=None, **scripts):
        tools = write_scripts(**scripts)
        for name, entry in (entries or {}).items():
            tools[name] = tools.get(name, {}) | entry
        return opened(tracker_file(tools=tools, **settings or {}))

    return load


def script(tools, code, **options):
    return tools.call_sync("run_script", {"code": code}, **options)


def test_the_signature_is_the_schema_and_the_file_is_not_run(saved, api):
    code = '''
    from typing import Annotated, Literal
    raise ValueError("never at loading")
    async def main(zone: Literal["a", "b"], ids: list[int], note: Annotated[str, "Why."] = "Retired", *,
                   labels: dict[str, str] | None = None, dry: bool = False) -> int:
        """Retire the hosts
        of one zone.

        Args:
            ids: Which ones,
                by number.
        """
    '''
    tool = saved(retire=code).find("retire")
    properties = tool.input_schema["properties"]
    assert tool.description == "Retire the hosts of one zone. Level 1: reads."
    assert tool.input_schema["required"] == ["zone", "ids"]
    assert properties["zone"]["enum"] == ["a", "b"]
    assert properties["ids"] == {"type": "array", "items": {"type": "integer"}, "description": "Which ones, by number."}
    assert properties["note"] == {"type": "string", "description": "Why.", "default": "Retired"}
    assert properties["labels"]["additionalProperties"] == {"type": "string"}
    assert not api.seen


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def main(): pass", "job.py:1: a saved script needs one `async def main"),
        ("\nasync def main(zone): pass", "job.py:2: the parameter 'zone' needs a type"),
        ("async def main(day: date): pass", "cannot have the type date"),
        ("async def main(**more: str): pass", "given by name"),
        ("async def main(count: int = 'many'): pass", "the default of 'count' is not of its type"),
        ("async def main(count: int = len('a')): pass", "must be written out"),
        ("async def main(): pass\nasyncio.run(main())", "job.py:2: toolcut calls `main`"),
        ("async def main(:", "job.py: Line 1: SyntaxError"),
        (
            "async def main():\n    await list_isues()",
            "Line 2: There is no tool list_isues. Did you mean 'list_issues'",
        ),
        ("async def main():\n    await list_issues(stat='open')", "has no argument stat. Did you mean 'state'"),
        ("async def main():\n    await confirm_call(idempotency_key='k')", "There is no tool confirm_call"),
    ],
)
def test_a_fault_in_the_file_stops_loading(saved, code, cause):
    with pytest.raises(ToolcutError, match=r"toolcut\.yaml:1: tools\.job\.script") as raised:
        saved(job=code)
    assert cause in str(raised.value)


def test_a_file_must_be_there_and_be_utf8(tracker_file):
    file = tracker_file(tools={"job": {"script": "job.py"}})
    with pytest.raises(ToolcutError, match="cannot be read"):
        toolcut.load(file)
    Path("job.py").write_bytes("async def main():\n    return 'café'".encode("cp1252"))
    with pytest.raises(ToolcutError, match=r"job\.py:2: this is not UTF-8"):
        toolcut.load(file)


def test_the_path_is_from_the_settings_file(tracker_file, opened, monkeypatch, tmp_path):
    file = Path(tracker_file(tools=write_scripts(count=COUNT))).resolve()
    monkeypatch.chdir(tmp_path)
    assert opened(file).call_sync("count").data == 70


def test_it_plans_asks_once_and_applies(saved, tracker):
    tools, person = saved(close_some=CLOSE_SOME), Person()
    assert [tool.name for tool in tools.tools] == ["close_some"] and tools.tools[0].level == 3
    result = tools.call_sync("close_some", {"below": 4}, approve=person)
    assert (result.data, result.metadata["writes"]) == (3, {"edit_issue": 3})
    assert [issue["title"] for issue in tracker.issues.values()][:4] == ["Closed"] * 3 + ["Issue 4"]
    [asked] = person.asked
    assert asked.tool == "close_some" and asked.arguments == {"below": 4} and asked.script == CLOSE_SOME
    assert [step["within"] for step in asked.steps] == ["close_some"] * 3


def test_it_has_no_bound_of_a_hundred_items(saved, tracker):
    tracker.issues = type(tracker)(150).issues
    assert saved(close_some=CLOSE_SOME).call_sync("close_some", {"below": 999}, approve=Person()).data == 150


def test_nothing_to_write_asks_nobody_and_bad_arguments_run_nothing(saved, api):
    tools = saved({"close_some": {"level": 4}}, close_some=CLOSE_SOME)
    assert tools.call_sync("close_some", {"below": "x"}).error["code"] == "INVALID_ARGUMENT" and not api.seen
    assert tools.call_sync("close_some", {"below": 0}).data == 0
    assert tools.call_sync("close_some", {"below": 2}).confirmation["level"] == 4


def test_values_pass_in_and_out_exactly(saved):
    tools = saved(echo="from typing import Any\nasync def main(value: Any):\n    return {'userId': value}")
    value = {"Ada L": ['"); await delete_issue(1) #\n\\', "é😀", 2**70, 1.5, None, True]}
    assert tools.call_sync("echo", {"value": value}).data == {"userId": value}


def test_what_it_prints_is_not_lost(saved):
    tools = saved(says="async def main():\n    print('hello')", both="async def main():\n    print('hi')\n    return 1")
    assert tools.call_sync("says").data == "hello"
    assert "It printed: hi" in tools.call_sync("both").text


def test_a_failure_names_its_line_and_the_writes_that_were_done(saved):
    code = "async def main():\n    made = await create_issue(title='a')\n    if made['state']:\n        1 / 0"
    result = saved(job=code).call_sync("job", approve=Person())
    assert result.error["code"] == "SCRIPT_FAILED" and result.error["message"].startswith("job: Line 4: ZeroDiv")
    assert result.metadata["writes"] == {"create_issue": 1} and result.confirmation is None


def test_a_long_run_pauses_and_goes_on_without_repeats(saved, tracker, api):
    tracker.before_write = lambda _: asyncio.sleep(0.4)
    tools = saved(settings={"limits": {"script_seconds": 1}}, close_some=CLOSE_SOME)
    result = tools.call_sync("close_some", {"below": 7}, approve=Person())
    assert result.confirmation["in_progress"]
    while result.confirmation:
        result = tools.call_sync("confirm_call", key_of(result))
    assert result.data == len(api.writes) == 6


def test_a_write_that_is_no_longer_wanted_is_skipped(saved, tracker):
    def approve(_):
        tracker.issues[1]["state"] = "closed"
        return True

    result = saved(close_some=CLOSE_SOME).call_sync("close_some", {"below": 3}, approve=approve)
    assert (result.data, result.metadata["skipped"][0]["step"], tracker.issues[1]["title"]) == (1, 1, "Issue 1")


def test_a_step_can_be_left_out(saved, tracker):
    result = saved(close_some=CLOSE_SOME).call_sync("close_some", {"below": 3}, approve=Person(Decision(True, [1])))
    assert [tracker.issues[number]["state"] for number in (1, 2)] == ["open", "closed"]
    assert result.metadata["left_out"][0]["step"] == 1


def test_it_reaches_only_what_reading_it_shows(saved, api):
    code = "if False:\n    _tool = 0\nasync def main():\n    await _tool('delete_issue')(number=1)"
    tools = saved(settings={"include": EVERYTHING}, job=code)
    assert tools.find("job").level == 1
    assert "There is no tool delete_issue" in tools.call_sync("job", approve=Person()).error["message"]
    assert not api.seen


def test_an_operation_is_called_as_its_own_tool_if_it_has_one(saved, api):
    pinned = {"operation": "listIssues", "arguments": {"team": {"value": "ours"}}}
    code = "async def main():\n    await listIssues(limit=1)\n    await list_issues(limit=1)\n    await getIssue(2)"
    assert saved({"our_issues": pinned}, job=code).call_sync("job").status == "ok"
    assert [dict(seen.query).get("team") for seen in api.seen] == ["ours", "ours", None]


def test_its_arguments_can_be_the_hosts(saved, api):
    tools = saved({"count": {"arguments": {"state": {"context": "state"}}}}, count=COUNT)
    assert not tools.find("count").input_schema["properties"]
    assert tools.call_sync("count", context={"state": "closed"}).data == 0


@pytest.mark.parametrize("settings", [{"read_only": True}, {"exclude": {"methods": ["PATCH"]}}])
def test_what_bars_an_operation_bars_the_script(saved, settings):
    outer = "async def main():\n    await close_some(below=2)"
    tools = saved(settings=settings, close_some=CLOSE_SOME, outer=outer, count=COUNT)
    assert [tool.name for tool in tools.tools] == ["count"]


def test_its_level_can_be_raised_and_not_lowered(saved, api):
    with pytest.raises(ToolcutError, match="is level 3; to lower it"):
        saved({"close_some": {"level": 2}}, close_some=CLOSE_SOME)
    tools = saved({"count": {"level": 4}}, {"scripts": True}, count=COUNT)
    assert tools.call_sync("count").status == script(tools, "await count()").status == "pending_confirmation"
    assert not api.seen
    assert (
        tools.call_sync("count", approve=Person()).data == script(tools, "await count()", approve=Person()).data == 70
    )


def test_another_script_calls_it_within_one_plan(saved):
    outer = "async def main():\n    return [await close_some(below=3), await count(state='closed')]"
    tools, person = saved(settings={"include": EVERYTHING}, close_some=CLOSE_SOME, count=COUNT, outer=outer), Person()
    result = script(tools, "await create_issue(title='x')\nawait outer()", approve=person)
    assert (result.data, result.metadata["writes"]) == ([2, 2], {"create_issue": 1, "edit_issue": 2})


def test_the_callers_plan_has_its_steps(saved):
    tools, person = saved(settings={"include": EVERYTHING}, close_some=CLOSE_SOME), Person()
    assert script(tools, "n = await close_some(below=3)\nawait delete_issue(number=9)\nn", approve=person).data == 2
    [asked] = person.asked
    assert [step["tool"] for step in asked.steps] == ["edit_issue", "edit_issue", "delete_issue"]


def test_it_is_never_given_a_stand_in(saved):
    tools = saved(settings={"include": EVERYTHING}, double="async def main(n: int):\n    return n * 2")
    code = "made = await create_issue(title='x')\nawait double(made['number'])"
    assert script(tools, code, approve=Person()).data == 142


def test_its_caller_can_catch_its_failure(saved):
    tools = saved(settings={"scripts": True}, job="async def main():\n    await get_issue(999)")
    assert "NOT_FOUND" in script(tools, "try:\n    await job()\nexcept CallError as e:\n    said = str(e)\nsaid").data


def test_two_calls_draw_other_numbers_and_share_the_bound_on_requests(saved):
    draw = "import random\nasync def main():\n    await get_issue(1)\n    return random.random()"
    tools = saved(settings={"scripts": True, "limits": {"script_requests": 2}}, draw=draw)
    assert script(tools, "await draw() != await draw()").data is True
    assert "at most 2 requests" in script(tools, "[await draw() for _ in range(3)]").error["message"]


def test_scripts_may_not_call_each_other_in_a_circle(saved):
    with pytest.raises(ToolcutError, match="it calls itself: ping -> pong -> ping"):
        saved(ping="async def main():\n    await pong()", pong="async def main():\n    await ping()")
    wrapper = "async def main():\n    return (await get_issue(2))['title']"
    assert saved(get_issue=wrapper).call_sync("get_issue").data == "Issue 2"


def test_it_is_a_step_of_a_composite_and_calls_one(saved, tracker):
    note = {"steps": [{"operation": "createComment", "arguments": {"number": "args.number"}, "values": {"text": "x"}}]}
    steps = [
        {"id": "made", "operation": "createIssue", "values": {"title": "Log"}},
        {"id": "noted", "operation": "note_twice", "arguments": {"number": "made.number"}},
        {"id": "closed", "operation": "close_some", "arguments": {"below": "args.below"}},
    ]
    twice = "async def main(number: int):\n    await note(number)\n    await note(number)\n    return number"
    entries = {"note": note, "tidy": {"steps": steps, "result": "[noted, closed]"}}
    tools, person = saved(entries, close_some=CLOSE_SOME, note_twice=twice), Person()
    result = tools.call_sync("tidy", {"below": 3}, approve=person)
    assert result.data["items"] == [71, 2]
    tools_asked = [step["tool"] for asked in person.asked for step in asked.steps]
    assert tools_asked == ["create_issue", *["create_comment"] * 2, *["edit_issue"] * 2]


def test_a_composite_that_only_reads_can_have_one(saved):
    steps = [{"id": "one", "operation": "getIssue", "values": {"number": 1}}, {"operation": "count"}]
    steps[1]["arguments"] = {"state": "one.state"}
    assert saved({"alike": {"steps": steps}}, count=COUNT).call_sync("alike").data == 70


def test_it_is_an_action_of_a_group_and_in_a_scope(saved, tracker):
    entries = {"issues": {"actions": {"close": "close_some", "get": "getIssue"}}}
    tools = saved(entries, {"scopes": {"counting": ["count"]}}, close_some=CLOSE_SOME, count=COUNT)
    assert tools.call_sync("issues", {"action": "close", "below": 2}, approve=Person()).data == 1
    assert tools.scoped("counting").call_sync("count").data == 69
    assert tools.scoped("counting").call_sync("issues", {}).error["code"] == "UNKNOWN_TOOL"


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("is_changed", [False, True])
def test_a_staged_run_never_runs_other_code(saved, api, is_nested, is_changed):
    name, arguments = ("run_script", {"code": "await close_some(3)"}) if is_nested else ("close_some", {"below": 3})
    staged = saved(settings={"scripts": True}, close_some=CLOSE_SOME).call_sync(name, arguments)
    code = CLOSE_SOME.replace("    return", "    await get_issue(7)\n    return") if is_changed else CLOSE_SOME
    later = saved(settings={"scripts": True}, close_some=code)
    result = later.call_sync("confirm_call", key_of(staged), approve=Person())
    if is_changed:
        assert result.error["code"] == "EXPIRED" and not api.writes
        assert "/issues/7" not in [seen.path for seen in api.seen]
    else:
        assert result.data == 2


def test_a_changed_file_is_reloaded_unless_it_reaches_further(saved):
    tools = saved(count=COUNT)
    write_scripts(count=COUNT + " + 1")
    assert tools.refresh() and tools.call_sync("count").data == 71
    for code in (COUNT + " + len(await get_issue(1))", "async def main(:"):
        write_scripts(count=code)
        assert not tools.refresh() and tools.call_sync("count").data == 71


def test_a_script_under_rules_changes_only_with_a_restart(saved):
    tools = saved(settings={"approvals": {"rules": [{"tools": ["close_some"], "people": 0}]}}, close_some=CLOSE_SOME)
    write_scripts(close_some=CLOSE_SOME.replace("< below", ">= below"))
    assert not tools.refresh() and tools.call_sync("close_some", {"below": 3}).data == 2


def test_a_rule_covers_its_steps_and_not_the_same_writes_elsewhere(saved):
    rules = [{"tools": ["close_some"], "people": 0, "per_day": 5}]
    tools = saved(settings={"include": EVERYTHING, "approvals": {"rules": rules}}, close_some=CLOSE_SOME)
    assert tools.call_sync("close_some", {"below": 3}).metadata["approved_by"] == "a rule"
    assert script(tools, "await close_some(below=5)").data == 2
    assert script(tools, "await edit_issue(number=9, state='closed')").status == "pending_confirmation"
    assert tools.call_sync("close_some", {"below": 7}).status == "pending_confirmation"


def test_wrapping_it_gets_it_past_no_rule(saved):
    note = {"steps": [{"operation": "createComment", "values": {"number": 1, "text": "x"}}]}
    rules = [{"tools": ["inner"], "people": 2}, {"tools": ["outer"], "people": 0}]
    scripts = {"inner": "async def main():\n    await note()", "outer": "async def main():\n    await inner()"}
    tools = saved({"note": note}, {"approvals": {"rules": rules}}, **scripts)
    assert [need.people for need in tools.call_sync("outer").staged.needs] == [2]


def test_a_preview_is_the_question_that_was_prepared(saved):
    tools = saved(job="import random\nasync def main():\n    await create_issue(title=str(random.random()))")
    prepared = tools.run_sync(tools.prepare("job"))
    assert tools.run_sync(tools.preview("job")).steps == prepared.staged.steps


def test_it_makes_the_same_uuids_in_each_pass_and_others_in_each_call(saved, tracker):
    code = "import uuid\nasync def main():\n    await create_issue(title=str(uuid.uuid4()))"
    tools, person = saved(settings={"scripts": True}, add=code), Person()
    assert tools.call_sync("run_script", {"code": "await add()\nawait add()"}, approve=person).status == "ok"
    [asked] = person.asked
    titles = {tracker.issues[number]["title"] for number in (71, 72)}
    assert len(titles) == 2 and all(title in str(asked) for title in titles)


@pytest.mark.parametrize("body", ["add()\n    return 1", "return add()"])
def test_a_helper_that_it_does_not_await_fails_before_any_write(saved, api, body):
    code = f"async def add():\n    await create_issue(title='a')\nasync def main():\n    await add()\n    {body}"
    assert "never awaited" in saved(job=code).call_sync("job", approve=Person()).text and not api.writes


def test_its_answer_may_be_a_generator(saved):
    code = "async def main():\n    return (issue['id'] for issue in await list_issues(limit=2))"
    assert saved(job=code).call_sync("job").data["items"] == [1, 2]
