"""Search results as compact signatures, which are usually enough to call from."""

from collections.abc import Callable, Sequence
from typing import Any

from toolcut.catalog.search.entries import headline
from toolcut.catalog.search.terms import stem, terms_of
from toolcut.common.jsontext import dumps
from toolcut.model.operation import Definitions, Schema
from toolcut.model.tool import Argument, Tool
from toolcut.schema.files import is_file
from toolcut.schema.prose import fit
from toolcut.schema.resolve import properties_of, types_of, variants

_BUDGET = 2050
"""In bytes, which keeps an answer under 600 tokens."""
_ROOM_FOR_ARGUMENTS = (300, 200, 140, 90, 90)
"""In characters, by rank. Required arguments are always named; later hits show only those."""
_LONGEST_SUMMARY, _LONGEST_CHOICES, _MOST_KEYS = 80, 70, 5
_TYPE_NAMES = {"integer": "int", "number": "number", "boolean": "bool", "string": "str"}


def describe_hits(query: str, tools: Sequence[Tool], suppliers: Callable[[Tool], list[Tool]]) -> list[dict[str, Any]]:
    """As many of `tools`, in order, as the budget holds."""
    asked = set(map(stem, terms_of(query)))
    hits: list[dict[str, Any]] = []
    for rank, tool in enumerate(tools):
        room = _ROOM_FOR_ARGUMENTS[rank] if rank < len(_ROOM_FOR_ARGUMENTS) else 0
        hit = {
            "name": tool.name,
            "level": tool.level,
            "summary": fit([headline(tool)], _LONGEST_SUMMARY, _LONGEST_SUMMARY).rstrip("."),
            "arguments": _signature(tool, asked, room),
            "ids_from": [each.name for each in suppliers(tool)[:2]] if rank < 3 else [],
        }
        hits.append({key: value for key, value in hit.items() if value})
        if rank and len(dumps(hits).encode()) > _BUDGET:
            return hits[:-1]
    return hits


def _signature(tool: Tool, asked: set[str], room: int) -> str:
    """Such as `id:int, state?:open|closed, +3 more`. An argument with no type is a string."""
    arguments, definitions = tool.bindings.arguments.values(), tool.bindings.definitions
    shown = [_argument(each, definitions) for each in arguments if each.required]
    optional = [each for each in arguments if not each.required]
    if room:
        spelled = [(each, _argument(each, definitions)) for each in optional]
        # First those that the request speaks of, and last those that every tool has.
        spelled.sort(key=lambda pair: (asked.isdisjoint(map(stem, terms_of(pair[1]))), pair[0].is_option))
        for _, text in spelled:
            if sum(map(len, shown)) + 2 * len(shown) + len(text) <= room:
                shown.append(text)
    left = len(arguments) - len(shown)
    return ", ".join([*shown, f"+{left} more"] if left else shown)


def _argument(argument: Argument, definitions: Definitions) -> str:
    kind = _type(argument.schema, definitions)
    return f"{argument.name}{'' if argument.required else '?'}{'' if kind == 'str' else f':{kind}'}"


def _type(schema: Schema, definitions: Definitions, depth: int = 0) -> str:
    if is_file(schema):
        return "file"
    forms = [form for form in variants(schema, definitions) if types_of(form) != ["null"]]
    kind = next((kind for form in forms for kind in types_of(form) if kind != "null"), "any")
    if kind == "string":
        return _text_type(forms)
    if kind == "array":
        return f"[{_type(forms[0].get('items', {}), definitions, depth + 1) if depth < 2 else '…'}]"
    if kind == "object":
        return _object_type(forms[0], definitions)
    return _TYPE_NAMES.get(kind, kind)


def _text_type(forms: list[Schema]) -> str:
    choices = "|".join(dict.fromkeys(str(v) for form in forms for v in form.get("enum", ()) if v is not None))
    if choices and all("enum" in form for form in forms):
        return choices if len(choices) <= _LONGEST_CHOICES else choices[:_LONGEST_CHOICES].rpartition("|")[0] + "|…"
    return str(forms[0]["format"]) if forms[0].get("format") in ("date", "date-time") else "str"


def _object_type(form: Schema, definitions: Definitions) -> str:
    required = form.get("required", ())
    keys = sorted(properties_of(form, definitions), key=lambda key: key not in required)
    named = [key if key in required else f"{key}?" for key in keys[:_MOST_KEYS]]
    if not keys or len(keys) > _MOST_KEYS:
        named.append("…")
    return "{" + ",".join(named) + "}"
