"""A script's plan through each framework's interrupt."""

import json

import pytest

from tests.hosts.frameworks import DeepAgents, LangChain, OpenAIAgents, PydanticAI
from tests.hosts.story import Person
from tests.scripts.tracker import SPEC, Tracker

pytestmark = pytest.mark.real

CLOSE_OPEN = """
for issue in await list_issues(state="open"):
    await create_comment(number=issue["number"], text="Closing.")
    await edit_issue(number=issue["number"], state="closed")
"done"
"""
FOLLOW_UP = (
    "made = await create_issue(title='New')\nif not made['locked']:\n    await edit_issue(number=2, title='Next')"
)


@pytest.fixture(params=[LangChain, DeepAgents, OpenAIAgents, PydanticAI])
def framework(request):
    pytest.importorskip(request.param.module)
    return request.param()


@pytest.fixture
def tracker(api):
    api.answer(tracker := Tracker(3))
    return tracker


@pytest.fixture
def run(framework, load, tracker):
    """Has the model make one call, and gives what it was told."""
    tools = load(SPEC)

    async def run(person, name="run_script", **arguments):
        model, told = framework.model([[(name, arguments)]])
        await framework.run(tools, model, person, {"user": "ada"})
        return told[0]

    return run


async def test_a_plan_is_approved_once(run, api):
    person = Person()
    assert json.loads(await run(person, code=CLOSE_OPEN))["data"] == "done"
    [question] = person.questions
    assert "create_comment" in question and "edit_issue" in question and len(api.writes) == 6


async def test_a_rejected_plan_sends_nothing(run, api):
    await run(lambda question: False, code=CLOSE_OPEN)
    assert api.seen and not api.writes


async def test_a_script_that_only_reads_is_not_put_to_a_person(run):
    person = Person()
    assert json.loads(await run(person, code="len(await list_issues())"))["data"] == 3
    assert person.questions == []


async def test_a_follow_up_plan_needs_a_yes_of_its_own(run, api):
    person = Person()
    first = json.loads(await run(person, code=FOLLOW_UP))
    assert (first["status"], len(api.writes)) == ("pending_confirmation", 1)

    second = json.loads(await run(person, "confirm_call", **first["confirmation"]["confirmation_method"]["params"]))
    assert (second["status"], len(api.writes)) == ("ok", 2)
    assert ["Next" in each for each in person.questions] == [False, True]


async def test_a_yes_does_not_cover_writes_that_were_not_shown(run, api, tracker):
    def approve_too_late(question):
        tracker.issues[4] = {**tracker.issues[3], "id": 4, "number": 4}
        return True

    assert json.loads(await run(approve_too_late, code=CLOSE_OPEN))["status"] == "pending_confirmation"
    assert [issue["state"] for issue in tracker.issues.values()] == ["closed"] * 3 + ["open"] and len(api.writes) == 6


async def test_a_script_that_only_read_when_it_was_checked_writes_nothing_unasked(run, api, tracker):
    async def answer(request):
        tracker.issues[1]["locked"] = len(api.seen) > 1
        return await tracker(request)

    api.answer(answer)
    await run(lambda question: False, code="if (await get_issue(number=1))['locked']:\n    await edit_issue(number=2)")
    assert len(api.seen) > 1 and not api.writes
