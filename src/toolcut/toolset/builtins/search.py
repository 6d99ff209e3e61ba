"""The built-ins that stand in for a catalog too large to list."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from toolcut.catalog.arguments import handler_bindings
from toolcut.catalog.input_schema import full_input_schema
from toolcut.common.collector import collector_paused
from toolcut.common.jsontext import encode
from toolcut.model.result import CallError, Result
from toolcut.model.tool import IRREVERSIBLE, READ, Tool
from toolcut.runtime.binding import Binder
from toolcut.runtime.call import Call
from toolcut.schema.prose import brief
from toolcut.toolset.builtins.common import argument, built_in

if TYPE_CHECKING:
    from toolcut.catalog.search import Search
    from toolcut.toolset.loading import Part
    from toolcut.toolset.toolset import Toolset

_MOST_HITS = 10
_ENVELOPE_BYTES = 200
_QUERY = argument("query", {"type": "string"}, "The task, in plain words.", required=True)
_NAME = argument("name", {"type": "string"}, "Tool name.", required=True)
_CALL = [_NAME, argument("arguments", {"type": "object"}, "Its arguments.")]

_indexes: WeakKeyDictionary[Part, dict[str | None, Search]] = WeakKeyDictionary()
"""By first part and scope, so that the views of one toolset share them and a reload lets go of them."""


def search_tools(toolset: Toolset) -> list[Tool]:
    titles = ", ".join(brief(part.api.title, 40, 40).rstrip(".") for part in toolset.parts[:4])
    return [
        built_in(
            "search_tools",
            READ,
            f"Find tools for a task in {titles}. In hits, ? marks optional arguments; untyped ones are strings.",
            [_QUERY],
            handler=partial(_search, toolset),
        ),
        built_in(
            "describe_tool",
            READ,
            "Show a tool's full description and input schema.",
            [_NAME],
            handler=partial(_describe, toolset),
        ),
        built_in(
            "call_read_tool",
            READ,
            "Call a found tool of level 1, a read.",
            _CALL,
            redirect=partial(_read_target, toolset),
        ),
        built_in(
            "call_write_tool",
            IRREVERSIBLE,
            "Call a found tool of level 2-5. From 3 it is staged for confirmation.",
            _CALL,
            redirect=partial(_target, toolset),
        ),
    ]


def search(toolset: Toolset, query: str, limit: int) -> list[Tool]:
    return search_index(toolset).find(query, limit) if limit > 0 else []


def search_index(toolset: Toolset) -> Search:
    """The index of the tools that the toolset has now. It is built on first use, and again when they change."""
    from toolcut.catalog.search import Search

    tools = [tool for part in toolset.parts for tool in part.catalog.in_scope(toolset.scope)]
    by_scope = _indexes.setdefault(toolset.parts[0], {})
    if toolset.scope not in by_scope or by_scope[toolset.scope].tools != tools:
        catalogs = {part.catalog.prefix: part.catalog for part in toolset.parts}
        with collector_paused():
            by_scope[toolset.scope] = Search(tools, lambda tool: catalogs[tool.api].is_usable(tool))
    return by_scope[toolset.scope]


async def _search(toolset: Toolset, call: Call) -> Result:
    from toolcut.catalog.search.hits import describe_hits

    query, index = call.arguments["query"], search_index(toolset)
    hits = describe_hits(query, index.find(query, _MOST_HITS), index.suppliers)
    advice = {} if hits else {"hint": "Nothing matched. Try other words for the thing and the action."}
    return Result("ok", {"items": hits, **advice})


async def _describe(toolset: Toolset, call: Call) -> Result:
    tool = toolset.find(call.arguments["name"])
    if tool is None:
        raise _unknown(toolset, call.arguments["name"])
    about = {"name": tool.name, "level": tool.level, "description": tool.description}
    room = call.executor.settings.limits.result_bytes - len(encode(about)) - _ENVELOPE_BYTES
    # The schema's budget is a rough one, so it is tightened until the answer fits.
    for share in (1.0, 0.7, 0.4, 0.1):
        schema = full_input_schema(tool.bindings, int(room * share))
        if len(encode(schema)) <= room:
            return Result("ok", {**about, "input_schema": schema})
    return await call.present({**about, "input_schema": schema})


def _target(toolset: Toolset, given: dict[str, Any]) -> tuple[Tool, Any]:
    name, arguments = _name_and_arguments(given)
    tool = toolset.find(name)
    if tool is None:
        raise _unknown(toolset, name)
    if tool.is_built_in:
        raise CallError("INVALID_ARGUMENT", f"{name} is not called through another tool.", f"Call {name} itself.")
    return toolset.resolve(name, arguments)


def _read_target(toolset: Toolset, given: dict[str, Any]) -> tuple[Tool, Any]:
    tool, arguments = _target(toolset, given)
    if tool.level != READ:
        message = f"{tool.name} is level {tool.level}, and call_read_tool only reads. Nothing was sent."
        suggestion = {"tool": "call_write_tool", "reason": "It calls writes.", "params": {"name": given["name"]}}
        raise CallError("INVALID_ARGUMENT", message, "Use call_write_tool.", suggestions=[suggestion])
    return tool, arguments


def _name_and_arguments(given: dict[str, Any]) -> tuple[str, Any]:
    """The target checks its own arguments, in whatever form they came."""
    checked, _ = Binder(handler_bindings(_CALL)).bind({**given, "arguments": {}}, {})
    return checked["name"], given.get("arguments")


def _unknown(toolset: Toolset, name: str) -> CallError:
    error = toolset.unknown_tool(name)
    error.remediation = "Use a name exactly as it was listed, or find one with search_tools."
    return error
