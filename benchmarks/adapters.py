"""CPU for one call through each framework's adapter, beside a bare tool of that framework and toolcut alone.

python -m benchmarks.adapters          # every framework that is installed; run it with CrewAI's Python for CrewAI

The API's reply is canned, so no figure includes the network. Each is the best of five rounds.
"""

import asyncio
import json
import time
from importlib.util import find_spec

import toolcut
from benchmarks.inputs import UNUSED_URL
from toolcut.adapters.providers import run_tool_calls
from toolcut.authoring.example import SETTINGS, Teashop
from toolcut.model.message import Reply

ARGUMENTS = {"order_id": 7}
ORDER = json.dumps(Teashop().orders[7])
CALLS, ROUNDS = 200, 5


class Canned:
    async def send(self, operation, request, deadline):
        return Reply(200, {"content-type": "application/json"}, ORDER.encode(), request.url)

    async def close(self):
        pass


async def get_order(order_id: int) -> str:
    """Get an order."""
    return ORDER


def named(tools):
    return next(tool for tool in tools if tool.name == "get_order")


def langchain(toolset):
    from langchain_core.tools import tool

    from toolcut.adapters import langchain

    call = {"type": "tool_call", "id": "1", "args": ARGUMENTS}
    return [lambda each=each: each.ainvoke(call) for each in (tool(get_order), named(langchain.tools(toolset)))]


def agents(toolset):
    from agents import function_tool
    from agents.tool_context import ToolContext

    from toolcut.adapters import openai_agents

    text = json.dumps(ARGUMENTS)
    run = ToolContext(None, tool_name="get_order", tool_call_id="1", tool_arguments=text)
    both = function_tool(get_order), named(openai_agents.tools(toolset))
    return [lambda each=each: each.on_invoke_tool(run, text) for each in both]


def pydantic_ai(toolset):
    from pydantic_ai import RunContext, RunUsage, Tool
    from pydantic_ai.models.test import TestModel

    from toolcut.adapters import pydantic_ai

    run = RunContext(deps=None, model=TestModel(), usage=RunUsage())
    both = (each.function_schema for each in (Tool(get_order), named(pydantic_ai.tools(toolset))))
    return [lambda each=each: each.call(each.validator.validate_python(ARGUMENTS), run) for each in both]


def crewai(toolset):
    from crewai.tools import tool

    from toolcut.adapters import crewai

    return [lambda each=each: each.arun(**ARGUMENTS) for each in (tool(get_order), named(crewai.tools(toolset)))]


async def microseconds(call):
    assert "neighbour" in str(await call()), "the call failed"
    rounds = []
    for _ in range(ROUNDS):
        started = time.process_time()
        for _ in range(CALLS):
            await call()
        rounds.append(time.process_time() - started)
    return round(min(rounds) / CALLS * 1e6)


async def main():
    async with toolcut.load(SETTINGS, base_url=UNUSED_URL, transport=Canned()) as toolset:
        reply = [{"type": "tool_use", "id": "1", "name": "get_order", "input": ARGUMENTS}]
        print(f"tools.call: {await microseconds(lambda: toolset.call('get_order', ARGUMENTS))} µs")
        print(f"run_tool_calls: {await microseconds(lambda: run_tool_calls(toolset, reply))} µs")
        for framework in (langchain, agents, pydantic_ai, crewai):
            if find_spec(framework.__name__):
                bare, adapted = [await microseconds(call) for call in framework(toolset)]
                print(f"{framework.__name__}: bare tool {bare} µs, toolcut tool {adapted} µs")


if __name__ == "__main__":
    asyncio.run(main())
