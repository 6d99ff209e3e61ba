"""A saved script over several APIs."""

import json
from pathlib import Path

import pytest

import toolcut
from tests.saved.conftest import key_of, write_scripts
from tests.scripts.tracker import Person
from tests.support.api import reply
from tests.support.clock import FastClock
from toolcut import ToolcutError

PUBLISH = """
async def main(number: int):
    issue = await get_issue(number)
    await web_create_page(title=issue["title"])
"""


def test_each_call_goes_to_its_own_api_with_its_own_headers(tracker_file, web_file, opened, api, other_api):
    first = tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH), headers={"X-Who": "tracker"})
    tools = opened(first, web_file(headers={"X-Who": "web"}))
    assert tools.find("t_publish").operations == ("GET /issues/{number}", "web:POST /pages")
    assert tools.call_sync("t_publish", {"number": 2}, approve=Person()).status == "ok"
    assert {seen.headers["X-Who"] for seen in api.seen} == {"tracker"}
    assert [(seen.json, seen.headers["X-Who"]) for seen in other_api.writes] == [({"title": "Issue 2"}, "web")]


def test_alone_it_says_what_is_missing(tracker_file):
    with pytest.raises(
        ToolcutError, match=r"no tool web_create_page\..* If it calls another API, load the two together"
    ):
        toolcut.load(tracker_file(tools=write_scripts(publish=PUBLISH)))


@pytest.mark.parametrize("settings", [{"read_only": True}, {"exclude": {"methods": ["POST"]}}])
def test_the_other_file_can_bar_it(tracker_file, web_file, opened, settings):
    assert not opened(tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH)), web_file(**settings)).find(
        "t_publish"
    )


def test_a_bar_that_is_reloaded_holds_too(tracker_file, web_file, opened):
    tools = opened(tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH)), web_file())
    web_file(read_only=True)
    assert tools.refresh() and not tools.find("t_publish")


def test_an_edit_does_not_reach_further_into_the_other_api(tracker_file, web_file, opened):
    tools = opened(tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH)), web_file())
    write_scripts(publish=PUBLISH + "    await web_edit_page(id='1', title='x')\n")
    assert not tools.refresh()


def test_it_calls_a_script_of_the_other_api(tracker_file, web_file, opened):
    outer = write_scripts(outer="async def main():\n    return await web_title()")
    inner = write_scripts(title="async def main():\n    return (await t_get_issue(3))['title']")
    assert opened(tracker_file(prefix="t", tools=outer), web_file(tools=inner)).call_sync("t_outer").data == "Issue 3"


@pytest.mark.parametrize("people", [0, 2])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_rule_of_its_own_file_covers_its_steps_on_both(tracker_file, web_file, opened, people, is_first):
    rules = [{"tools": ["publish"], "people": people}]
    files = [tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH), approvals={"rules": rules}), web_file()]
    result = opened(*files[:: 1 if is_first else -1]).call_sync("t_publish", {"number": 2})
    assert [need.people for need in result.staged.needs] == [2] if people else result.status == "ok"


def test_a_staged_run_is_bound_to_both_apis(tracker_file, web_file, opened, api):
    first = tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH))
    staged = opened(first, web_file()).call_sync("t_publish", {"number": 2})
    moved = opened(first, web_file(base_url=api.url))
    assert moved.call_sync("confirm_call", key_of(staged), approve=Person()).error["code"] == "NOT_FOUND"


def test_it_waits_for_an_api_that_is_down(tracker_file, web_file, opened, other_api):
    other_api.answer(reply(503))
    clock, first = FastClock(), tracker_file(prefix="t", tools=write_scripts(publish=PUBLISH))
    tools = opened(first, web_file(source=f"{other_api.url}/web.json"), clock=clock)
    assert not tools.find("t_publish") and "t_publish is left out" in str(tools.problems)
    other_api.answer(json.loads(Path("web.json").read_text()))
    clock.skip(30)
    assert tools.refresh() and tools.find("t_publish").level == 3
