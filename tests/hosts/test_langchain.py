"""LangChain's decisions, and what counts as evidence of one."""

import json

import pytest

import toolcut
from tests.hosts.frameworks import DeepAgents, LangChain
from tests.hosts.story import MISSING, PATCH, READ, REFUND, Person
from tests.support.api import reply
from tests.support.specs import openapi, operation
from toolcut.authoring.example import SETTINGS

pytestmark = pytest.mark.real
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def lc():
    """Imported here, so that collecting the quick tests does not pay for it."""
    pytest.importorskip("deepagents")
    from types import SimpleNamespace

    return SimpleNamespace(**locals())


@pytest.fixture
def tools(load, shop):
    return load(SETTINGS, base_url=shop.url)


def edit(name, arguments):
    return {"type": "edit", "edited_action": {"name": name, "args": arguments}}


def reviewed(lc, tools, model, saver=None, **options):
    review = lc.HumanInTheLoopMiddleware(lc.adapter.interrupt_on(tools), **options)
    return lc.create_agent(
        model, lc.adapter.tools(tools), middleware=[review], checkpointer=saver or lc.InMemorySaver()
    )


def test_interrupt_on_follows_the_levels(lc, tools):
    assert lc.adapter.interrupt_on(tools).keys() == {"update_order", "refund_order", "delete_order", "confirm_call"}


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
async def test_edit_and_respond(lc, framework, tools, shop, decision, said, sent):
    model, told = framework.model([[REFUND]])
    await framework.run(tools, model, lambda question: decision)
    assert said in told[0] and [body for _, _, body in shop.writes] == sent


@pytest.mark.parametrize(
    ("decision", "writes"), [({"type": "approve"}, 1), ({"type": "reject"}, 0), (edit(PATCH[0], {"order_id": 8}), 0)]
)
def test_per_call_interrupts(lc, tools, shop, decision, writes):
    agent = reviewed(lc, tools, LangChain().model([[PATCH]])[0], interrupt_mode="per_call")
    (pause,) = agent.invoke({"messages": "Go."}, THREAD)["__interrupt__"]
    agent.invoke(lc.Command(resume={pause.id: decision}), THREAD)
    assert len(shop.writes) == writes


def test_a_run_resumes_with_another_toolset_and_agent(lc, load, tools, shop):
    saver = lc.InMemorySaver()
    reviewed(lc, tools, LangChain().model([[REFUND]])[0], saver).invoke({"messages": "Go."}, THREAD)
    later = reviewed(lc, load(SETTINGS, base_url=shop.url), LangChain().model([])[0], saver)
    later.invoke(lc.Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert len(shop.writes) == 1


def test_skipping_past_an_unanswered_interrupt_approves_nothing(lc, tools, shop):
    model, told = LangChain().model([[REFUND]])
    agent = reviewed(lc, tools, model)
    agent.invoke({"messages": "Go."}, THREAD)
    agent.update_state(THREAD, {"hitl_edited_tool_calls": {}}, as_node="HumanInTheLoopMiddleware.after_model")
    agent.invoke(None, THREAD)
    assert json.loads(told[0])["status"] == "pending_confirmation" and not shop.writes


@pytest.mark.parametrize("decision", [{"type": "reject"}, edit("refund_order", {"order_id": 7, "amount_cents": 1})])
@pytest.mark.parametrize("keeps_edits", [False, True])
def test_a_graph_that_ignores_the_decision_gets_a_staged_call(lc, tools, shop, decision, keeps_edits):
    review = lc.HumanInTheLoopMiddleware(lc.adapter.interrupt_on(tools))
    model, _ = LangChain().model([[REFUND]])
    schema = review.state_schema if keeps_edits else lc.AgentState
    graph = lc.StateGraph(schema)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("review", review.after_model, input_schema=schema)
    graph.add_node("tools", lc.ToolNode(lc.adapter.tools(tools)))
    graph = graph.set_entry_point("model").add_edge("model", "review").add_edge("review", "tools")
    agent = graph.compile(lc.InMemorySaver())
    agent.invoke({"messages": "Go."}, THREAD)
    last = agent.invoke(lc.Command(resume={"decisions": [decision]}), THREAD)["messages"][-1]
    assert json.loads(last.text)["status"] == "pending_confirmation" and not shop.writes


async def test_a_subagents_write_is_put_to_the_person(lc, tools, shop):
    person = Person()
    delegation = ("task", {"description": "Ship order 7.", "subagent_type": "general-purpose"})
    model, _ = DeepAgents().model([[delegation], [PATCH], []])
    await DeepAgents().run(tools, model, person)
    assert len(person.questions) == len(shop.writes) == 1


def test_a_name_that_deepagents_has_is_refused(lc, load):
    with pytest.raises(toolcut.ToolcutError, match="its own tool named 'read_file'"):
        lc.deepagents.options(load(openapi({"/f": {"get": operation("readFile")}})))


async def test_a_tool_invoked_by_itself_inside_a_running_loop(lc, tools):
    tool = next(each for each in lc.adapter.tools(tools) if each.name == "get_order")
    assert json.loads(tool.invoke(READ[1]))["data"]["id"] == 7
    assert (await tool.ainvoke({"type": "tool_call", "id": "1", "args": MISSING[1]})).status == "error"


def test_an_image_is_the_messages_artifact(lc, load, api):
    api.answer(reply(body=b"\x89PNG\r\n\x1a\n....", content_type="image/png"))
    tool = next(each for each in lc.adapter.tools(load(SETTINGS)) if each.name == "get_order")
    (image,) = tool.invoke({"type": "tool_call", "id": "1", "args": READ[1]}).artifact
    assert image["mime_type"] == "image/png"
