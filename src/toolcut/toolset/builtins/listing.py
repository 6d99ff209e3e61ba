"""toolcut's own tools, and which of them a model is shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolcut.model.tool import READ, Tool
from toolcut.toolset.builtins.results import needed_result_tools, result_tools
from toolcut.toolset.builtins.search import search_tools
from toolcut.toolset.builtins.staged import staged_tools

if TYPE_CHECKING:
    from toolcut.toolset.toolset import Toolset

MOST_LISTED = 30


def built_in_tools(toolset: Toolset) -> dict[str, Tool]:
    return {tool.name: tool for tool in (*search_tools(toolset), *staged_tools(toolset), *result_tools(toolset))}


def listed_built_ins(selected: list[Tool], is_searched: bool) -> list[str]:
    """The names that the `selected` tools need."""
    writes = any(tool.level != READ for tool in selected)
    if is_searched:
        names = ["search_tools", "describe_tool", "call_read_tool", *["call_write_tool"] * writes]
    else:
        names = ["describe_tool"] * any(tool.definition.summarized for tool in selected)
    # Level 2 needs them too: a call whose outcome is unknown is staged when it is repeated.
    names += ["confirm_call", "cancel_call"] * writes
    return names + needed_result_tools(None if is_searched else selected)
