"""LangChain's decisions, and what counts as evidence of one."""

import json
from importlib import import_module

import pytest

import toolcut
from tests.hosts.frameworks import DeepAgents, LangChain
from tests.hosts.story import MISSING, PATCH, READ, REFUND, Person
from tests.support.api import reply
from tests.support.specs import openapi, operation
from toolcut.authoring.example import SETTINGS

pytestmark = pytest.mark.real


@pytest.fixture
def graphs():
    pytest.importorskip("deepagents")
    return import_module("tests.hosts.graphs")


@pytest.fixture
def adapter(graphs):
    return graphs.langchain


@pytest.fixture
def tools(load, shop):
    return load(SETTINGS, base_url=shop.url)


def edit(name, arguments):
    return {"type": "edit", "edited_action": {"name": name, "args": arguments}}


def test_interrupt_on_follows_the_levels(adapter, tools):
    writing = {"update_order", "refund_order", "delete_order", "run_script", "confirm_call", "undo_call"}
    assert adapter.interrupt_on(tools).keys() == writing


@pytest.mark.parametrize("framework", [LangChain(), DeepAgents()])
@pytest.mark.parametrize(
    ("decision", "said", "sent"),
    [
        (edit("refund_order", {"order_id": 7, "amount_cents": 100}), '"ok"', [{"amountCents": 100}]),
        (edit("refund_order", {"order_id": 7, "amount_cents": -1}), "INVALID_ARGUMENT", []),
        (edit(*PATCH), '"ok"', [{"status": "shipped"}]),
        ({"type": "respond", "message": "I paid in cash."}, "I paid in cash.", []),
    ],
)
async def test_edit_and_respond(graphs, framework, tools, shop, decision, said, sent):
    model, told = framework.model([[REFUND]])
    await framework.run(tools, model, lambda question: decision)
    assert said in told[0] and [body for _, _, body in shop.writes] == sent


@pytest.mark.parametrize(
    ("decision", "writes"), [({"type": "approve"}, 1), ({"type": "reject"}, 0), (edit(PATCH[0], {"order_id": 8}), 0)]
)
def test_per_call_interrupts(graphs, tools, shop, decision, writes):
    agent = graphs.reviewed(tools, LangChain().model([[PATCH]])[0], interrupt_mode="per_call")
    (pause,) = graphs.start(agent)["__interrupt__"]
    graphs.resume(agent, {pause.id: decision})
    assert len(shop.writes) == writes


def test_a_run_resumes_with_another_toolset_and_agent(graphs, load, tools, shop):
    first = graphs.reviewed(tools, LangChain().model([[REFUND]])[0])
    graphs.start(first)
    later = graphs.reviewed(load(SETTINGS, base_url=shop.url), LangChain().model([])[0], first.checkpointer)
    graphs.resume(later, {"decisions": [{"type": "approve"}]})
    assert len(shop.writes) == 1


def test_skipping_past_an_unanswered_interrupt_approves_nothing(graphs, tools, shop):
    model, told = LangChain().model([[REFUND]])
    agent = graphs.reviewed(tools, model)
    graphs.start(agent)
    agent.update_state(graphs.THREAD, {"hitl_edited_tool_calls": {}}, as_node="HumanInTheLoopMiddleware.after_model")
    agent.invoke(None, graphs.THREAD)
    assert json.loads(told[0])["status"] == "pending_confirmation" and not shop.writes


@pytest.mark.parametrize("decision", [{"type": "reject"}, edit("refund_order", {"order_id": 7, "amount_cents": 1})])
@pytest.mark.parametrize("keeps_edits", [False, True])
def test_a_graph_that_ignores_the_decision_gets_a_staged_call(graphs, tools, shop, decision, keeps_edits):
    agent = graphs.careless(tools, LangChain().model([[REFUND]])[0], keeps_edits)
    graphs.start(agent)
    last = graphs.resume(agent, {"decisions": [decision]})["messages"][-1]
    assert json.loads(last.text)["status"] == "pending_confirmation" and not shop.writes


async def test_a_subagents_write_is_put_to_the_person(graphs, tools, shop):
    person = Person()
    delegation = ("task", {"description": "Ship order 7.", "subagent_type": "general-purpose"})
    model, _ = DeepAgents().model([[delegation], [PATCH], []])
    await DeepAgents().run(tools, model, person)
    assert len(person.questions) == len(shop.writes) == 1


def test_a_name_that_deepagents_has_is_refused(graphs, load):
    with pytest.raises(toolcut.ToolcutError, match="its own tool named 'read_file'"):
        import_module("toolcut.adapters.deepagents").options(load(openapi({"/f": {"get": operation("readFile")}})))


async def test_a_tool_invoked_by_itself_inside_a_running_loop(adapter, tools):
    tool = next(each for each in adapter.tools(tools) if each.name == "get_order")
    assert json.loads(tool.invoke(READ[1]))["data"]["id"] == 7
    assert (await tool.ainvoke({"type": "tool_call", "id": "1", "args": MISSING[1]})).status == "error"


def test_an_image_is_the_messages_artifact(adapter, load, api):
    api.answer(reply(body=b"\x89PNG\r\n\x1a\n....", content_type="image/png"))
    tool = next(each for each in adapter.tools(load(SETTINGS)) if each.name == "get_order")
    (image,) = tool.invoke({"type": "tool_call", "id": "1", "args": READ[1]}).artifact
    assert image["mime_type"] == "image/png"


@pytest.mark.parametrize("forced", [False, True])
def test_a_provider_that_makes_every_key_required_clears_nothing_by_accident(adapter, load, shop, forced):
    from langchain_core.utils.function_calling import convert_to_openai_tool

    tools = load(SETTINGS, base_url=shop.url, approve=lambda staged: True)
    tool = next(each for each in adapter.tools(tools) if each.name == "update_order")
    required = convert_to_openai_tool(tool, strict=forced)["function"]["parameters"]["required"]
    tool.invoke({**dict.fromkeys(required), **PATCH[1], "note": None})
    assert shop.writes[0][2] == ({"status": "shipped"} if forced else {"status": "shipped", "note": None})
