"""A toolset as tools of Pydantic AI."""

from typing import Any, cast

from pydantic_ai import ApprovalRequired, BinaryContent, RunContext, Tool, ToolFailed, ToolReturn

from toolcut.adapters.framework import ContextSource, Link
from toolcut.adapters.images import images_of
from toolcut.model.arguments import parse_arguments
from toolcut.model.result import CallError
from toolcut.model.tool import READ
from toolcut.toolset import Toolset


def tools(
    toolset: Toolset, *, interrupt: bool = False, context: ContextSource = None, strict: bool = False
) -> list[Tool[Any]]:
    """The listed tools. With `interrupt`, a valid call that needs a person is deferred for approval.

    `strict` is OpenAI's strict mode.
    """
    link = Link(toolset, context, "Pydantic AI approval")
    writing = {tool.name for tool in toolset.listed if tool.highest_level != READ}
    return [
        _tool(link, each, each["name"] in writing, interrupt)
        for each in toolset.definitions("openai-responses", strict=strict, asks=interrupt)
    ]


def _tool(link: Link, definition: dict[str, Any], writes: bool, interrupt: bool) -> Tool[Any]:
    name = definition["name"]

    async def invoke(run: RunContext[Any], /, **arguments: Any) -> str | ToolReturn:
        context = {**({"user": run.user_id} if run.user_id else {}), **link.context(run.deps)}
        must_ask = interrupt and writes and not run.tool_call_approved
        if must_ask and (staged := await link.question(run.tool_call_id, name, arguments, context)):
            raise ApprovalRequired({"question": str(staged), "level": staged.level, "key_detail": staged.key_detail})
        approved_id = run.tool_call_id if run.tool_call_approved else None
        result = await link.call(name, arguments, context, approved_id=approved_id)
        if result.is_error:
            raise ToolFailed(result.text)  # ModelRetry would end the run once its budget is spent.
        images = [BinaryContent(each.content, media_type=each.media_type) for each in images_of(result)]
        return ToolReturn([result.text, *images]) if images else result.text

    tool = Tool.from_schema(
        invoke,
        name,
        definition["description"],
        definition["parameters"],
        takes_ctx=True,
        sequential=writes,
        strict=definition["strict"],
    )
    tool.function_schema.validator = cast(Any, _ArgumentReader())
    return tool


class _ArgumentReader:
    """In place of Pydantic's parser, which rounds long decimals and ends the run on text that is no JSON object."""

    def validate_python(self, input: Any, **_: Any) -> dict[str, Any]:
        try:
            return parse_arguments(input)
        except CallError as error:
            raise ToolFailed(error.to_result().text) from None

    validate_json = validate_python
