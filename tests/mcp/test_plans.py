"""A script's plan is one form, through the official client in both protocol eras."""

import mcp_types as types
import pytest
from mcp import Client

from tests.mcp.support import ERAS, Person, envelope
from tests.scripts.tracker import SPEC, Tracker
from toolcut.adapters.mcp import ToolServer

pytestmark = pytest.mark.parametrize("era", ERAS)

CLOSE_THREE = """
for issue in await list_issues(limit=3):
    await create_comment(number=issue["number"], text="Closing.")
    await edit_issue(number=issue["number"], state="closed")
"done"
"""
FOLLOW_UP = """
made = await create_issue(title="New")
if not made["locked"]:
    await edit_issue(number=2, title="Next")
"done"
"""


@pytest.fixture
def run(load, api, era):
    api.answer(Tracker())

    async def run(code, person):
        async with Client(ToolServer(load(SPEC), {"user": "ada"}), mode=era, elicitation_callback=person) as client:
            return envelope(await client.call_tool("run_script", {"code": code}))

    return run


def sent(api):
    return [f"{seen.method} {seen.path}" for seen in api.writes]


async def test_a_plan_is_approved_once(run, api):
    person = Person(approve=True)

    assert (await run(CLOSE_THREE, person))["data"] == "done"

    [form] = person.forms
    assert "create_comment" in form.message and "edit_issue" in form.message
    assert sent(api) == [each for n in (1, 2, 3) for each in (f"POST /issues/{n}/comments", f"PATCH /issues/{n}")]


async def test_a_declined_plan_sends_nothing(run, api):
    assert (await run(CLOSE_THREE, Person("decline")))["error"]["code"] == "DECLINED"
    assert api.writes == []


@pytest.mark.parametrize(("key_detail", "count"), [("2", 2), ("1", 0)])
async def test_a_plan_that_deletes_needs_its_key_detail(run, api, key_detail, count):
    await run("await delete_issue(number=8)\nawait delete_issue(number=9)", Person(key_detail=key_detail))
    assert len(api.writes) == count


@pytest.mark.parametrize(
    ("second_action", "status", "count"),
    [("accept", "ok", 2), ("decline", "error", 1), ("cancel", "pending_confirmation", 1)],
)
async def test_a_follow_up_plan_has_a_form_of_its_own(run, api, second_action, status, count):
    forms, actions = [], iter(["accept", second_action])

    async def person(_, form):
        forms.append((form.message, sent(api)))
        action = next(actions)
        return types.ElicitResult(action=action, content={"approve": True} if action == "accept" else None)

    assert (await run(FOLLOW_UP, person))["status"] == status

    assert [("Next" in message, before) for message, before in forms] == [(False, []), (True, ["POST /issues"])]
    assert sent(api) == ["POST /issues", "PATCH /issues/2"][:count]
