"""A toolset as tools of the OpenAI Agents SDK."""

from typing import Any
from uuid import uuid4

from agents import FunctionTool, RunContextWrapper, Tool, ToolOutputImage, ToolOutputText
from agents.tool_context import ToolContext

from toolcut.adapters.framework import ContextSource, Link
from toolcut.adapters.images import as_data_url, images_of
from toolcut.toolset import Toolset

_NOBODYS_CALL = uuid4().hex


def tools(
    toolset: Toolset, *, interrupt: bool = False, context: ContextSource = None, strict: bool = False
) -> list[Tool]:
    """The listed tools. With `interrupt`, a valid call that needs a person pauses the run for the SDK's approval."""
    link = Link(toolset, context, "Agents SDK approval")
    pausing = {tool.name for tool in toolset.listed if interrupt and toolset.may_ask(tool)}
    return [
        _function_tool(link, each, each["name"] in pausing)
        for each in toolset.definitions("openai-responses", strict=strict, asks=interrupt)
    ]


def _function_tool(link: Link, definition: dict[str, Any], may_pause: bool) -> FunctionTool:
    name = definition["name"]

    async def needs_approval(run: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        return await link.question(call_id, name, arguments, link.context(run.context)) is not None

    async def invoke(run: ToolContext[Any], arguments: str) -> Any:
        approved_id = run.tool_call_id if _was_approved(run) else None
        result = await link.call(name, arguments, link.context(run.context), approved_id=approved_id)
        images = [ToolOutputImage(image_url=as_data_url(each)) for each in images_of(result)]
        return [ToolOutputText(text=result.text), *images] if images else result.text

    return FunctionTool(
        name,
        definition["description"],
        definition["parameters"],
        invoke,
        strict_json_schema=definition["strict"],
        needs_approval=needs_approval if may_pause else False,
    )


def _was_approved(run: ToolContext[Any]) -> bool:
    """`always_approve` answers for calls that nobody has seen, even a made-up one, so it says nothing of this one."""

    def approves(call_id: str) -> bool:
        return run.is_tool_approved(run.qualified_tool_name, call_id) is True

    return approves(run.tool_call_id) and not approves(_NOBODYS_CALL)
