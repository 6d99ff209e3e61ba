"""Tool definitions in each host's own shape."""

from collections.abc import Callable, Sequence
from typing import Any

from toolcut.model.errors import ToolcutError, did_you_mean
from toolcut.model.problem import Problem
from toolcut.model.tool import HARMLESS, READ, Tool

FORMATS = ("mcp",)


def render(
    tools: Sequence[Tool], format: str, report: Callable[[Problem], None], *, strict: bool = False, defer: bool = False
) -> list[dict[str, Any]]:
    if format not in FORMATS:
        raise ToolcutError(f"unknown format '{format}'.{did_you_mean(format, FORMATS)} Known: {', '.join(FORMATS)}.")
    return [mcp_definition(tool) for tool in tools]


def mcp_definition(tool: Tool) -> dict[str, Any]:
    annotations = {"readOnlyHint": tool.level == READ, "destructiveHint": tool.level > HARMLESS}
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        "annotations": annotations,
    }
