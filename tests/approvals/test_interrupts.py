"""A Decision through each framework's interrupt."""

import json

import pytest

from tests.approvals.people import CHAIN, NOTE, WAITS, list_left_out, list_written, script
from tests.hosts.frameworks import DeepAgents, LangChain, OpenAIAgents, PydanticAI
from tests.hosts.wires import numbered
from toolcut import Decision

pytestmark = pytest.mark.real


@pytest.fixture(params=[LangChain, DeepAgents, OpenAIAgents, PydanticAI])
def run(request):
    """Has the model make one call, which a person approves. Gives what the model is told."""
    pytest.importorskip(request.param.module)
    framework = request.param()

    async def run(tools, call, decision=None, **context):
        model, told = framework.model([[call]])
        [[(call_id, _, _)]] = numbered([[call]])
        context = {"decisions": {}, **context}

        def person(question):
            if decision:
                context["decisions"][call_id] = decision
            return True

        await framework.run(tools, model, person, context)
        return json.loads(told[0])

    return run


async def test_steps_are_left_out_with_a_reason(run, start, inventory):
    told = await run(start(), script(CHAIN), Decision(True, [1], "We have enough"))
    assert list_written(inventory) == ["h1", "h2"]
    assert list_left_out(told["metadata"]) == [(1, "We have enough"), (3, "We have enough")]


async def test_a_decision_may_decline(run, start, inventory):
    told = await run(start(), NOTE, Decision(False, reason="Not today"))
    assert (told["error"]["details"]["reason"], inventory.effects) == ("Not today", [])


async def test_an_applications_own_decisions_are_left_alone(run, start):
    assert (await run(start(), NOTE, decisions=["ship it"]))["status"] == "ok"


@pytest.mark.parametrize(
    ("rule", "expected"), [({"by": ["dee"]}, "ok"), ({"by": ["lou"]}, WAITS), ({"people": 2}, WAITS)]
)
async def test_the_contexts_approver_is_one_person(run, ruled, inventory, rule, expected):
    told = await run(ruled(rule), NOTE, approver="dee")
    assert (told["status"], len(inventory.effects)) == (expected, expected == "ok")
