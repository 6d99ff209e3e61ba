"""Tool definitions in each host's own shape."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from toolcut.catalog.clear_fields import with_clear_fields
from toolcut.catalog.descriptions import describe_for_host
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.common.jsontext import encode
from toolcut.model.operation import Schema
from toolcut.model.problem import Problem
from toolcut.model.tool import HARMLESS, READ, Forward, RunBuiltIn, Tool
from toolcut.schema.dialects import ANTHROPIC_STRICT, GEMINI, OPENAI_STRICT, Inexpressible, Profile, translate

Definition = dict[str, Any]


def _mcp(tool: Tool, named: Definition, schema: Schema, strict: bool) -> Definition:
    action = tool.action
    if tool.level != READ and not tool.is_built_in:  # Some clients fill every key with null.
        schema = with_clear_fields(tool, is_filled=True, only_top_level=True)
    annotations = {"readOnlyHint": tool.highest_level == READ, "destructiveHint": tool.highest_level > HARMLESS}
    if tool.is_built_in and tool.level == READ:  # MCP ignores it on a read, and every conversation lists these.
        del annotations["destructiveHint"]
    if _is_safe_to_repeat(tool):
        annotations["idempotentHint"] = True
    if isinstance(action, RunBuiltIn) and action.is_local:
        annotations["openWorldHint"] = False
    definition = {**named, "inputSchema": schema, "annotations": annotations}
    if isinstance(action, Forward) or (isinstance(action, RunBuiltIn) and action.stands_in):
        # Claude Code would otherwise hide these behind a search of its own.
        definition["_meta"] = {"anthropic/alwaysLoad": True}
    return definition


def _openai(tool: Tool, named: Definition, schema: Schema, strict: bool) -> Definition:
    return {"type": "function", "function": {**named, "parameters": schema, "strict": strict}}


def _openai_responses(tool: Tool, named: Definition, schema: Schema, strict: bool) -> Definition:
    # Without `strict: false`, this API makes the schema strict by itself.
    return {"type": "function", **named, "parameters": schema, "strict": strict}


def _anthropic(tool: Tool, named: Definition, schema: Schema, strict: bool) -> Definition:
    return {**named, "input_schema": schema, **({"strict": True} if strict else {})}


def _gemini(tool: Tool, named: Definition, schema: Schema, strict: bool) -> Definition:
    return {**named, "parametersJsonSchema": translate(schema, GEMINI)}


def _bedrock(tool: Tool, named: Definition, schema: Schema, strict: bool) -> Definition:
    return {"toolSpec": {**named, "inputSchema": {"json": schema}, **({"strict": True} if strict else {})}}


class _Format(Struct, frozen=True):
    define: Callable[[Tool, Definition, Schema, bool], Definition]
    strict: Profile | None = None
    search: Definition | None = None
    """The provider's own tool that finds deferred ones."""
    most_tools: int | None = None


_FORMATS = {
    "mcp": _Format(_mcp),
    "openai": _Format(_openai, OPENAI_STRICT, most_tools=128),
    "openai-responses": _Format(_openai_responses, OPENAI_STRICT, {"type": "tool_search"}),
    "anthropic": _Format(
        _anthropic, ANTHROPIC_STRICT, {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
    ),
    "gemini": _Format(_gemini, most_tools=512),
    "bedrock": _Format(_bedrock, ANTHROPIC_STRICT),
}
FORMATS = tuple(_FORMATS)


def render(
    tools: Sequence[Tool],
    format: str,
    report: Callable[[Problem], None],
    *,
    strict: bool = False,
    defer: bool = False,
    asks: bool = False,
) -> list[Definition]:
    """Definitions that the caller may change. `report` hears of whatever the format could not give."""
    if format not in FORMATS:
        raise ToolcutError(f"unknown format '{format}'.{did_you_mean(format, FORMATS)} Known: {', '.join(FORMATS)}.")
    host = _FORMATS[format]
    if defer and not host.search:
        having = " and ".join(name for name, each in _FORMATS.items() if each.search)
        raise ToolcutError(f"{format} has no deferred loading; {having} do. Use `listing: search` in its place.")
    if strict and not host.strict:
        report(Problem("no-strict-mode", format, "This format has no strict mode.", "info"))
    if host.most_tools and len(tools) > host.most_tools:
        message = f"A request takes at most {host.most_tools} tools, not {len(tools)}. Select fewer, or use search."
        report(Problem("too-many-tools", format, message))
    definitions = [host.search] if defer and host.search else []
    spent: Counter[str] = Counter()
    for tool in tools:
        schema = None
        if strict and host.strict:
            try:
                schema = strict_schema(tool, host.strict, spent)
            except Inexpressible as reason:
                report(Problem("not-strict", tool.name, f"It stays non-strict for {format}: {reason}."))
        named = {"name": tool.name, "description": describe_for_host(tool, asks=asks)}
        definition = host.define(tool, named, schema or tool.input_schema, schema is not None)
        definitions.append({**definition, "defer_loading": True} if defer and not tool.is_built_in else definition)
    return [plain_copy(definition) for definition in definitions]


def strict_schema(tool: Tool, profile: Profile, spent: Counter[str] | None = None) -> Schema:
    """Raises Inexpressible."""
    schema = with_clear_fields(tool, is_filled=True) if profile.fills_every_key else tool.input_schema
    return translate(schema, profile, spent)


def plain_copy(value: dict[str, Any]) -> dict[str, Any]:
    """A deep copy that any SDK can serialize: a long decimal becomes a float."""
    return msgspec.json.decode(encode(value), type=dict[str, Any])


def _is_safe_to_repeat(tool: Tool) -> bool:
    if isinstance(tool.action, RunBuiltIn):
        return tool.action.is_idempotent
    return tool.operation is not None and tool.level != READ and tool.operations[0].startswith(("PUT ", "DELETE "))
