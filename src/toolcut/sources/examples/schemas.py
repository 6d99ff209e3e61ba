"""Schemas from example values.

An example shows one valid request and rules out no other. So the schema of an input tells a model what was seen, and
refuses nothing that the API might take.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.conventions.examples import looks_like_id
from toolcut.conventions.paging import DOUBTFUL_INPUTS, SOUNDS_LIKE_A_POSITION, input_role
from toolcut.model.operation import Schema
from toolcut.schema.resolve import json_type
from toolcut.sources.examples.example import Field

_DEEPEST, _MOST_ITEMS, _LONGEST_NAME = 8, 200, 80
_NAME = re.compile(r"[@$#]?[^\W\d][\w.\[\]$@:<>! -]*")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
# A collection that was made from OpenAPI has these in place of values.
_STAND_INS = {
    **dict.fromkeys(("<integer>", "<long>", "<number>", "<double>", "<float>"), "number"),
    "<boolean>": "boolean",
}
_KIND_IN_WORDS = {"string": "text", "number": "a number", "boolean": "true or false"}
_TEXT_FORMS = {
    "a date, as YYYY-MM-DD": re.compile(r"\d{4}-\d\d-\d\d"),
    "a time in ISO 8601": re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d.*"),
}


def is_name(key: str) -> bool:
    """Whether a key is a word of the API. One that is data, as in a map by id or by token, is never kept."""
    return bool(_NAME.fullmatch(key)) and not looks_like_id(key.lstrip("@"))


def is_field_name(name: str) -> bool:
    """As `is_name`, for a query or a form. There, digits may number a field, as in `3` or `answer_12`."""
    return is_name(re.sub(r"(?<![A-Za-z\d])\d{1,6}(?![A-Za-z\d])", "n", name)) and len(name) <= _LONGEST_NAME


def kind_of(value: Any) -> str:
    if isinstance(value, str):
        return _STAND_INS.get(value, "string")
    return "number" if json_type(value) == "integer" else json_type(value)


def input_schema(values: Sequence[Any], depth: int = 0) -> Schema:
    """For JSON that is sent. It has no `type`, which would refuse; `properties` and `items` only imply one."""
    forms: list[Schema] = []
    if depth < _DEEPEST and any(isinstance(each, dict) for each in values):
        properties = {name: input_schema(seen, depth + 1) for name, seen in _values_by_key(values).items()}
        # At the top, this is what lets a model give fields that no example has.
        is_open = depth == 0 or not properties
        forms.append({"properties": properties, **({"additionalProperties": True} if is_open else {})})
    if depth < _DEEPEST and any(isinstance(each, list) for each in values):
        forms.append({"items": input_schema(_items(values), depth + 1)})
    scalars = [each for each in values if kind_of(each) in _KIND_IN_WORDS]
    if scalars or not forms:
        return {"description": f"Usually {_in_words(scalars)}."} if scalars and not forms else {}
    forms += [{"type": "null"}] if depth else []
    return forms[0] if len(forms) == 1 else {"anyOf": forms}


def reply_schema(values: Sequence[Any], depth: int = 0) -> Schema:
    kinds = sorted(set(map(kind_of, values)) - {"null"})
    if len(kinds) != 1 or depth >= _DEEPEST:
        return {}
    schema: Schema = {"type": [kinds[0], "null"] if depth else kinds[0]}
    if kinds == ["array"]:
        schema["items"] = reply_schema(_items(values), depth + 1)
    elif kinds == ["object"]:
        schema["properties"] = {name: reply_schema(seen, depth + 1) for name, seen in _values_by_key(values).items()}
    return schema


def field_schema(fields: Sequence[Field], *, repeats: bool) -> Schema:
    """For a query parameter or a form's field. On the wire all are text, so text is always taken."""
    schema: Schema
    if any(each.is_file for each in fields):
        schema = {"type": "string", "format": "binary"}
        return {"type": "array", "items": schema} if repeats else schema
    kinds = {text_kind(each.value) for each in fields if each.value} or _possible_kinds(fields[0].name)
    types = [*sorted(kinds - {"string"}, reverse=True), "string"]
    schema = {"type": types if len(types) > 1 else "string"}
    if form := _text_form([each.value for each in fields]):
        schema["description"] = f"Usually {form}."
    return {"anyOf": [{"type": "array", "items": schema}, schema]} if repeats else schema


def text_kind(text: str) -> str:
    if text.lower() in ("true", "false"):
        return "boolean"
    return "number" if _NUMBER.fullmatch(text) else kind_of(text)


def _possible_kinds(name: str) -> set[str]:
    """For a field with no saved value. One that may be a boolean would not be taken to page its list."""
    name = snake_case(name)
    is_doubtful = any(name in names for names in DOUBTFUL_INPUTS.values())
    may_page = input_role(name) or is_doubtful or SOUNDS_LIKE_A_POSITION.search(name)
    return {"number"} if may_page else {"number", "boolean"}


def _values_by_key(values: Iterable[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for value in values:
        for key, child in value.items() if isinstance(value, dict) else ():
            found.setdefault(key, []).append(child)
    return {key: seen for key, seen in found.items() if is_name(key)}


def _items(values: Iterable[Any]) -> list[Any]:
    return [item for value in values if isinstance(value, list) for item in value[:_MOST_ITEMS]]


def _in_words(scalars: list[Any]) -> str:
    return _text_form(scalars) or " or ".join(dict.fromkeys(_KIND_IN_WORDS[kind_of(each)] for each in scalars))


def _text_form(values: list[Any]) -> str | None:
    for words, form in _TEXT_FORMS.items():
        if all(isinstance(each, str) and form.fullmatch(each) for each in values):
            return words
    return None
