"""LangGraph graphs around a toolset. It is slow to import, so tests take it as a fixture."""

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from toolcut.adapters import langchain

THREAD = {"configurable": {"thread_id": "1"}}


def reviewed(tools, model, saver=None, **options):
    review = HumanInTheLoopMiddleware(langchain.interrupt_on(tools), **options)
    return create_agent(model, langchain.tools(tools), middleware=[review], checkpointer=saver or InMemorySaver())


def careless(tools, model, keeps_edits):
    """Asks the person, and then runs the model's call whatever they said."""
    review = HumanInTheLoopMiddleware(langchain.interrupt_on(tools))
    schema = review.state_schema if keeps_edits else AgentState
    graph = StateGraph(schema)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("review", review.after_model, input_schema=schema)
    graph.add_node("tools", ToolNode(langchain.tools(tools)))
    graph.set_entry_point("model").add_edge("model", "review").add_edge("review", "tools")
    return graph.compile(InMemorySaver())


def start(agent):
    return agent.invoke({"messages": "Go."}, THREAD)


def resume(agent, answer):
    return agent.invoke(Command(resume=answer), THREAD)
