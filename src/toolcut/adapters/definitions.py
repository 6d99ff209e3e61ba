"""Additions to `Toolset.definitions` that only some providers take."""

from collections.abc import Sequence

import jsonschema_rs

from toolcut.catalog.formats import Definition, plain_copy
from toolcut.common.errors import ToolcutError
from toolcut.common.jsontext import dumps
from toolcut.toolset import Toolset


def with_input_examples(toolset: Toolset, definitions: Sequence[Definition]) -> list[Definition]:
    """Anthropic definitions, with each tool's `examples` moved from its description to `input_examples`.

    An example that does not fit the schema stays in the description, since the API would refuse the whole request.
    """
    if definitions and not _are_anthropics(definitions):
        raise ToolcutError("only definitions in the format 'anthropic' take `input_examples`")
    return [_move_examples(toolset, each) for each in definitions]


def with_cache_breakpoint(definitions: Sequence[Definition]) -> list[Definition]:
    """Anthropic or Bedrock definitions, marked so that the provider caches them all."""
    if any("toolSpec" in each for each in definitions):
        return [*definitions, {"cachePoint": {"type": "default"}}]
    if definitions and not _are_anthropics(definitions):
        raise ToolcutError("only definitions in the formats 'anthropic' and 'bedrock' take a cache breakpoint")
    marked = list(definitions)
    # A deferred tool is no part of the prompt, and Anthropic refuses a breakpoint on it.
    if loaded := [at for at, each in enumerate(marked) if not each.get("defer_loading")]:
        marked[loaded[-1]] = {**marked[loaded[-1]], "cache_control": {"type": "ephemeral"}}
    return marked


def _are_anthropics(definitions: Sequence[Definition]) -> bool:
    return any("input_schema" in each for each in definitions)


def _move_examples(toolset: Toolset, definition: Definition) -> Definition:
    tool = toolset.find(definition["name"]) if "input_schema" in definition else None
    if tool is None or not tool.settings.examples:
        return definition
    check = jsonschema_rs.Draft202012Validator(definition["input_schema"], validate_formats=True, offline=True)
    description, moved = definition["description"], []
    for example in tool.settings.examples:
        if check.is_valid(plain := plain_copy(example)):
            description = description.replace(f" Example: {dumps(example)}", "")
            moved.append(plain)
    return {**definition, "description": description, "input_examples": moved} if moved else definition
