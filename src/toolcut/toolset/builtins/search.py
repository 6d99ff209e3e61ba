"""The built-ins that stand in for a catalog too large to list."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from toolcut.catalog.descriptions import describe_for_host
from toolcut.catalog.input_schema import full_input_schema
from toolcut.catalog.overview import write_overview
from toolcut.common.jsontext import as_list, encode
from toolcut.model.result import CallError, Result
from toolcut.model.tool import IRREVERSIBLE, READ, Definition, Forward, RunBuiltIn, Tool
from toolcut.runtime.call import Call
from toolcut.schema.prose import brief
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.view import View

_MOST_QUERIES = 10
_ENVELOPE_BYTES = 200
_QUERY = argument(
    "query", {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}, required=True
)
_NAME = argument("name", {"type": "string"}, required=True)
_CALL = [_NAME, argument("arguments", {"type": "object"})]


def search_tools(view: View) -> list[Tool]:
    titles = ", ".join(brief(each.loaded.api.title, 30, 30).rstrip(".…") for each in view.apis.wired[:4])
    return [
        built_in(
            "search_tools",
            READ,
            f"Find {titles} tools by English verb and noun.",
            [_QUERY],
            RunBuiltIn(partial(_search, view), is_local=True, stands_in=True),
        ),
        built_in(
            "describe_tool",
            READ,
            "Show a tool schema.",
            [_NAME],
            RunBuiltIn(partial(_describe, view), is_local=True, stands_in=True),
        ),
        built_in(
            "call_read_tool",
            READ,
            "Call a read tool.",
            _CALL,
            Forward(reads_only=True),
        ),
        built_in(
            "call_write_tool",
            IRREVERSIBLE,
            "Call a write tool.",
            _CALL,
            Forward(reads_only=False),
        ),
    ]


def add_overview(search: Tool, selected: Sequence[Tool]) -> Tool:
    """`search_tools` as it is listed: with the nouns and the names of the tools that it finds now."""

    def define(_: Tool) -> Definition:
        return replace(search.definition, description=f"{search.description} {write_overview(selected)}".rstrip())

    return replace(search, define=define)


async def _search(view: View, call: Call) -> Result:
    from toolcut.catalog.search.hits import describe_hits

    queries = as_list(call.arguments["query"])
    if not 0 < len(queries) <= _MOST_QUERIES:
        raise CallError("INVALID_ARGUMENT", f"Give from 1 to {_MOST_QUERIES} queries.")
    return Result("ok", describe_hits(queries, view.search_index(), view.related_of))


async def _describe(view: View, call: Call) -> Result:
    tool = view.require(call.arguments["name"])
    about = {
        "name": tool.name,
        "level": tool.level,
        "description": describe_for_host(tool, asks=call.caller.approve is not None),
    }
    room = view.apis.settings.result_bytes - len(encode(about)) - _ENVELOPE_BYTES
    # The schema's budget is a rough one, so it is tightened until the answer fits.
    for share in (1.0, 0.7, 0.4, 0.1):
        schema = full_input_schema(tool.bindings, int(room * share))
        if len(encode(schema)) <= room:
            break
    return Result("ok", {**about, "input_schema": schema})
