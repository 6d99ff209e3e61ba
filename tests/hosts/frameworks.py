"""Each framework's real agent loop behind one interface, with its scripted model.

`model(turns)` gives a model that makes each turn's calls and stops, and the list in which it notes what it is told.
`run` wires the framework's approval only if it is given a `person`.
"""

from uuid import uuid4

from tests.hosts.wires import numbered
from toolcut.toolset.preview import preview


class LangChain:
    module, heading = "langchain", "LangChain and LangGraph"

    def model(self, turns, ids=numbered):
        from langchain_core.language_models import GenericFakeChatModel
        from langchain_core.messages import AIMessage

        told = []

        class Model(GenericFakeChatModel):
            def bind_tools(self, tools, **_):
                return self

            def _generate(self, messages, *arguments, **options):
                told[:] = [each.text for each in messages if each.type == "tool"]
                return super()._generate(messages, *arguments, **options)

        made = [AIMessage("", tool_calls=[{"id": i, "name": n, "args": a} for i, n, a in each]) for each in ids(turns)]
        return Model(messages=iter([*made, AIMessage("Done.")])), told

    def agent(self, toolset, model, wired, **options):
        from langchain.agents import create_agent
        from langchain.agents.middleware import HumanInTheLoopMiddleware
        from langgraph.checkpoint.memory import InMemorySaver

        from toolcut.adapters import langchain

        review = [HumanInTheLoopMiddleware(langchain.interrupt_on(toolset, context=options.get("context")))] * wired
        return create_agent(model, langchain.tools(toolset, **options), middleware=review, checkpointer=InMemorySaver())

    async def run(self, toolset, model, person=None, run_context=None, **options):
        from langgraph.types import Command

        agent = self.agent(toolset, model, person is not None, **options)
        run = {"config": {"configurable": {"thread_id": uuid4().hex}}, "context": run_context}
        state = await agent.ainvoke({"messages": "Go."}, **run)
        while "__interrupt__" in state:
            answers = [person(each["description"]) for each in state["__interrupt__"][0].value["action_requests"]]
            decisions = [a if isinstance(a, dict) else {"type": "approve" if a else "reject"} for a in answers]
            state = await agent.ainvoke(Command(resume={"decisions": decisions}), **run)

    def run_sync(self, toolset, model):
        self.agent(toolset, model, False).invoke({"messages": "Go."}, {"configurable": {"thread_id": "1"}})

    def schema(self, agent, name):
        from langchain_core.utils.function_calling import convert_to_openai_tool

        tool = agent.nodes["tools"].bound.tools_by_name[name]
        return convert_to_openai_tool(tool, strict=True)["function"]["parameters"]


class DeepAgents(LangChain):
    module, heading = "deepagents", "DeepAgents"

    def agent(self, toolset, model, wired, **options):
        from deepagents import create_deep_agent
        from langgraph.checkpoint.memory import InMemorySaver

        from toolcut.adapters import deepagents

        given = deepagents.options(toolset, **options) | ({} if wired else {"interrupt_on": None})
        return create_deep_agent(model, **given, checkpointer=InMemorySaver())


class OpenAIAgents:
    module, heading = "agents", "OpenAI Agents SDK"

    def model(self, turns, ids=numbered):
        from agents.testing import ScriptedModel, assistant_message, function_call

        told = []

        class Model(ScriptedModel):
            async def get_response(self, *arguments, **options):
                response = await super().get_response(*arguments, **options)
                told[:] = [each["output"] for each in self.calls[-1].input if "output" in each]
                return response

        made = [[function_call(n, a, call_id=i) for i, n, a in each] for each in ids(turns)]
        return Model([*made, [assistant_message("Done.")]]), told

    def agent(self, toolset, model, wired, **options):
        from agents import Agent

        from toolcut.adapters import openai_agents

        return Agent("clerk", model=model, tools=openai_agents.tools(toolset, interrupt=wired, **options))

    async def run(self, toolset, model, person=None, run_context=None, always=False, **options):
        from agents import Runner

        agent = self.agent(toolset, model, person is not None, **options)
        result = await Runner.run(agent, "Go.", context=run_context)
        while result.interruptions:
            state = result.to_state()
            for call in result.interruptions:
                question = await preview(toolset, call.name, call.arguments, context=run_context)
                (state.approve if person(question) else state.reject)(call, always)
            result = await Runner.run(agent, state)

    def run_sync(self, toolset, model):
        from agents import Runner

        Runner.run_sync(self.agent(toolset, model, False), "Go.")

    def schema(self, agent, name):
        return next(tool.params_json_schema for tool in agent.tools if tool.name == name and tool.strict_json_schema)


class PydanticAI:
    module, heading = "pydantic_ai", "Pydantic AI"

    def model(self, turns, ids=numbered):
        from pydantic_ai import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
        from pydantic_ai.models.function import FunctionModel

        told = []
        made = iter([[ToolCallPart(n, a, i) for i, n, a in each] for each in ids(turns)])

        def answer(messages, _):
            told[:] = [part.content for each in messages for part in each.parts if isinstance(part, ToolReturnPart)]
            return ModelResponse(next(made, [TextPart("Done.")]))

        return FunctionModel(answer), told

    def agent(self, toolset, model, wired, **options):
        from pydantic_ai import Agent, DeferredToolRequests

        from toolcut.adapters import pydantic_ai

        tools = pydantic_ai.tools(toolset, interrupt=wired, **options)
        return Agent(model, tools=tools, output_type=[str, DeferredToolRequests] if wired else str)

    async def run(self, toolset, model, person=None, run_context=None, **options):
        from pydantic_ai import DeferredToolRequests, DeferredToolResults

        agent = self.agent(toolset, model, person is not None, **options)
        result = await agent.run("Go.", deps=run_context)
        while isinstance(result.output, DeferredToolRequests):
            answers = DeferredToolResults(
                approvals={call: person(about["question"]) for call, about in result.output.metadata.items()}
            )
            result = await agent.run(
                message_history=result.all_messages(), deferred_tool_results=answers, deps=run_context
            )

    def run_sync(self, toolset, model):
        self.agent(toolset, model, False).run_sync("Go.")

    def schema(self, agent, name):
        return agent.toolsets[0].tools[name].tool_def.parameters_json_schema
