"""The built-ins that stand in for a catalog too large to list."""

from __future__ import annotations

from functools import partial

from toolcut.catalog.descriptions import describe_for_host
from toolcut.catalog.input_schema import full_input_schema
from toolcut.common.jsontext import encode
from toolcut.model.result import Result
from toolcut.model.tool import IRREVERSIBLE, READ, Forward, RunBuiltIn, Tool
from toolcut.runtime.call import Call
from toolcut.schema.prose import brief
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.view import View

_MOST_HITS = 10
_ENVELOPE_BYTES = 200
_QUERY = argument("query", {"type": "string"}, "The task, in plain words.", required=True)
_NAME = argument("name", {"type": "string"}, "Tool name.", required=True)
_CALL = [_NAME, argument("arguments", {"type": "object"}, "Its arguments.")]


def search_tools(view: View) -> list[Tool]:
    titles = ", ".join(brief(each.loaded.api.title, 40, 40).rstrip(".") for each in view.apis.wired[:4])
    return [
        built_in(
            "search_tools",
            READ,
            f"Find tools for a task in {titles}. In hits, ? marks optional arguments; untyped ones are strings.",
            [_QUERY],
            RunBuiltIn(partial(_search, view), is_local=True, stands_in=True),
        ),
        built_in(
            "describe_tool",
            READ,
            "Show a tool's full description and input schema.",
            [_NAME],
            RunBuiltIn(partial(_describe, view), is_local=True, stands_in=True),
        ),
        built_in(
            "call_read_tool",
            READ,
            "Call a found tool of level 1, a read.",
            _CALL,
            Forward(reads_only=True),
        ),
        built_in(
            "call_write_tool",
            IRREVERSIBLE,
            "Call a found tool of level 2-5. From 3 it is staged for confirmation.",
            _CALL,
            Forward(reads_only=False),
        ),
    ]


async def _search(view: View, call: Call) -> Result:
    from toolcut.catalog.search.hits import describe_hits

    query, index = call.arguments["query"], view.search_index()
    hits = describe_hits(query, index.find(query, _MOST_HITS), index.suppliers)
    advice = {} if hits else {"hint": "Nothing matched. Try other words for the thing and the action."}
    return Result("ok", {"items": hits, **advice})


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
