"""A toolset as CrewAI tools.

CrewAI tells the model that every key is required, so here null always means omitted and `clear_fields` erases.
"""

from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from crewai.hooks import ToolCallHookContext
from crewai.tools import BaseTool
from crewai.tools.tool_failure import ToolFailure
from pydantic import BaseModel, Field

from toolcut.catalog.clear_fields import as_filled
from toolcut.catalog.descriptions import describe_for_host
from toolcut.catalog.formats import plain_copy, strict_schema
from toolcut.model.result import Result
from toolcut.model.staged import Staged
from toolcut.model.tool import IRREVERSIBLE, Tool
from toolcut.schema.dialects import ALWAYS_STRICT, noted
from toolcut.toolset import Toolset


def tools(toolset: Toolset, *, context: Mapping[str, Any] | Callable[[], Mapping[str, Any]] | None = None) -> list[Any]:
    """The listed tools. CrewAI gives a tool no run context, so `context` is fixed, or a function that finds it."""

    def crew_tool(tool: Tool) -> _Tool:
        def call(arguments: dict[str, Any]) -> Coroutine[Any, Any, Result]:
            found = context() if callable(context) else context
            return toolset.call(tool.name, as_filled(tool, arguments), context=found)

        return _Tool(
            name=tool.name,
            description=describe_for_host(tool, asks=toolset.approve is not None),
            args_schema=_arguments_model(tool),
            cache_function=_never,
            call=call,
            wait=toolset.run_sync,
        )

    return [crew_tool(tool) for tool in toolset.listed]


def ask_person(staged: Staged) -> bool:
    """For `approve=`: asks through CrewAI's own console prompt, which pauses its live display."""
    expected = staged.key_detail if staged.level == IRREVERSIBLE else "yes"
    prompt = ToolCallHookContext(staged.tool, staged.arguments, None)
    return bool(prompt.request_human_input(str(staged), f"To approve, type {expected}") == expected)


class _Tool(BaseTool):  # type: ignore[misc]
    """The arguments travel as one dict, since one named `self` cannot pass through CrewAI's own methods."""

    call: Callable[[dict[str, Any]], Coroutine[Any, Any, Result]] = Field(exclude=True, repr=False)
    wait: Callable[[Coroutine[Any, Any, Result]], Result] = Field(exclude=True, repr=False)

    def run(self, /, **arguments: Any) -> Any:
        return super().run(arguments)

    async def arun(self, /, **arguments: Any) -> Any:
        return await super().arun(arguments)

    def _run(self, /, *whole: dict[str, Any], **named: Any) -> Any:
        return _output(self.wait(self.call(dict(*whole, **named))))

    async def _arun(self, arguments: dict[str, Any]) -> Any:
        return _output(await self.call(arguments))


def _output(result: Result) -> Any:
    return ToolFailure(message=result.text, retryable=result.error["retryable"]) if result.error else result.text


def _never(*_: Any) -> bool:
    """CrewAI's cache would skip a repeated write, and answer a read from before one or for another caller."""
    return False


def _arguments_model(tool: Tool) -> type[BaseModel]:
    """A model with no fields of its own, so that CrewAI passes the arguments on as they came."""
    schema, required = strict_schema(tool, ALWAYS_STRICT), tool.input_schema.get("required", ())
    # For a model without function calling, CrewAI strips null from the types that it shows.
    schema["properties"] = {
        name: child if name in required else noted(child, "Null if unused.")
        for name, child in schema["properties"].items()
    }

    class Arguments(BaseModel, extra="allow"):
        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return plain_copy(schema)

    return Arguments
