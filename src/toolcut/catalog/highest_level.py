"""How high a tool's level can go, by the arguments that its schema foresees."""

from collections.abc import Iterator
from typing import Any

from toolcut.common.casing import singular, snake_case, split_words
from toolcut.common.jsontext import dumps
from toolcut.conventions.addresses import AddressKind, judge_name
from toolcut.conventions.dangerous_arguments import is_patch_step, judge_argument, names_deletion
from toolcut.conventions.resources import last_word
from toolcut.conventions.verbs import FINDING_WORDS
from toolcut.model.operation import Definitions, Operation, Schema
from toolcut.model.tool import IRREVERSIBLE, LEVEL_OF_DANGER, READ, SENSITIVE, Argument, Tool
from toolcut.schema.resolve import types_of, variants

_DEEPEST = 5
_MOST_SCHEMAS = 400
_RECORDS_OF_ACTIONS = frozenset({"log", "audit", "history", "activity", "trail", "feed", "timeline"})


def may_dispatch(operation: Operation) -> bool:
    """Whether an argument such as `action` may tell a read what to do. For a list it only filters."""
    word = last_word(operation)
    said = set(map(singular, split_words(f"{operation.id or ''} {word}")))
    return singular(word) == word and said.isdisjoint(FINDING_WORDS | _RECORDS_OF_ACTIONS)


def find_highest_level(tool: Tool) -> int:
    return max([tool.level, *list_rises(tool)])


def list_rises(tool: Tool) -> dict[int, list[str]]:
    """Each level above its own that a call can have, with the arguments that lead there.

    A free-form value can raise a call's level too, which no schema shows.
    """
    rises: dict[int, dict[str, None]] = {}
    for level, cause in () if tool.is_built_in else _list_causes(tool):
        if level > tool.level:
            rises.setdefault(level, {})[cause] = None
    return {level: list(rises[level]) for level in sorted(rises)}


def _list_causes(tool: Tool) -> Iterator[tuple[int, str]]:
    yield from ((level, condition) for condition, level in tool.settings.level_when.items())
    if tool.is_group:
        for action, member in tool.members.items():
            chosen = f"action={dumps(action)}"
            yield member.level, chosen
            for level, causes in list_rises(member).items():
                yield from ((level, f"{chosen} with {cause}") for cause in causes)
    elif tool.runs_script:
        yield from ((find_highest_level(member), f"its call of {name}") for name, member in tool.members.items())
    elif tool.level < IRREVERSIBLE and (tool.level != READ or tool.rating.may_dispatch):
        inputs = [(each.target[-1], each.schema) for each in tool.bindings.arguments.values()]
        for key, value in _list_possible_values(inputs, tool.bindings.definitions):
            if danger := judge_argument(key, value, of_read=tool.level == READ):
                yield LEVEL_OF_DANGER[danger], f"{key}={dumps(value)}"
    if takes_address(tool) or (tool.settings.steps and any(map(takes_address, tool.senders))):
        yield SENSITIVE, "an outside address"


def takes_address(tool: Tool) -> bool:
    """Whether it is a read with an argument that is named for an address to fetch or call."""
    return tool.rating.may_fetch and any(
        judge_address(tool, each) == "plain" and _may_be_text(each.schema, tool.bindings.definitions)
        for each in tool.bindings.arguments.values()
    )


def judge_address(tool: Tool, argument: Argument) -> AddressKind | None:
    return judge_name(
        argument.target[-1], argument.description, tool.operation, is_in_path=argument.target[0] == "path"
    )


def _may_be_text(schema: Schema, definitions: Definitions) -> bool:
    forms = [form for form in variants(schema, definitions) if "enum" not in form]
    return any(not types_of(form) or {"string", "array"}.intersection(types_of(form)) for form in forms)


def _list_possible_values(inputs: list[tuple[str, Schema]], definitions: Definitions) -> Iterator[tuple[str, Any]]:
    pending = [(key, schema, 0) for key, schema in inputs]
    for count, (key, schema, depth) in enumerate(pending):
        if count > _MOST_SCHEMAS:
            return
        for form in variants(schema, definitions):
            yield from ((key, value) for value in _telling_values(key, form))
            if depth < _DEEPEST:
                properties = form.get("properties", {})
                if not is_patch_step(properties):
                    pending += [(name, each, depth + 1) for name, each in properties.items()]
                pending += [(key, form["items"], depth + 1)] if "items" in form else []


def _telling_values(key: str, form: Schema) -> list[Any]:
    if "enum" in form:
        return list(form["enum"])
    if "boolean" in types_of(form) or names_deletion(snake_case(key)):
        return [True, False]
    return ["delete"] if snake_case(key) in ("action", "operation", "op") and "string" in types_of(form) else []
