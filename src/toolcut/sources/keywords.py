"""The value keywords of a schema, as real descriptions write them, in the spelling of JSON Schema 2020-12."""

import math
from contextlib import suppress
from decimal import Decimal
from typing import Any

from toolcut.common import jsontext
from toolcut.conventions.notation import regex
from toolcut.model.operation import Schema
from toolcut.schema.resolve import allows, json_type, without_repeats

_TYPES = {
    **{name: name for name in ("string", "integer", "number", "boolean", "array", "object", "null")},
    **dict.fromkeys(("int", "int32", "int64", "long"), "integer"),
    **dict.fromkeys(("float", "double", "decimal"), "number"),
    **dict.fromkeys(("file", "text", "str", "date", "datetime", "date-time", "uuid"), "string"),
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}
_JAVASCRIPT_LITERAL = regex(r"/(\^.*|.*[$\]+*}])/([gimsuy]*)")
_TEXTS = frozenset({"description", "title", "format", "pattern", "contentMediaType", "contentEncoding"})
_FLAGS = frozenset({"readOnly", "writeOnly", "deprecated", "uniqueItems"})
_BOUNDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"})
_COUNTS = frozenset({"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"})


def value_keywords(raw: dict[str, Any]) -> Schema:
    """Everything of `raw` but its subschemas. A keyword with a value that makes no sense is left out."""
    schema: Schema = {}
    types = _types(raw.get("type"))
    if types:
        schema["type"] = types[0] if len(types) == 1 else types
    _copy_rules(raw, schema)
    _respell_rules(raw, schema)
    _copy_values(raw, schema, types)
    if isinstance(raw.get("required"), list):
        schema["required"] = list(dict.fromkeys(name for name in raw["required"] if isinstance(name, str)))
    return schema


def _copy_rules(raw: dict[str, Any], schema: Schema) -> None:
    for key, value in raw.items():
        if key in _TEXTS and isinstance(value, str) and value:
            schema[key] = value
        elif key in _FLAGS and value is True:
            schema[key] = True
        elif key in _BOUNDS or key in _COUNTS or key == "multipleOf":
            _set_number(schema, key, value)


def _respell_rules(raw: dict[str, Any], schema: Schema) -> None:
    """Draft 4's exclusive bounds, Swagger's files and JavaScript's pattern literals."""
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if bound in schema and raw.get(flag) is True:
            schema[flag] = schema.pop(bound)
    if raw.get("type") == "file":
        schema["format"] = "binary"
    if "pattern" in schema and (literal := _JAVASCRIPT_LITERAL.fullmatch(schema["pattern"])):
        pattern, flags = literal.groups()
        schema["pattern"] = f"(?i){pattern}" if "i" in flags else pattern


def _copy_values(raw: dict[str, Any], schema: Schema, types: list[str]) -> None:
    choices = [raw["const"]] if "const" in raw else raw.get("enum")
    if isinstance(choices, list) and choices:
        schema["enum"] = without_repeats([_as_type(choice, types) for choice in choices])
    if "default" in raw and allows(types, json_type(default := _as_type(raw["default"], types))):
        schema["default"] = default
    examples = [raw["example"]] if "example" in raw else raw.get("examples")
    if examples:
        schema["examples"] = examples if isinstance(examples, list) else []


def _types(declared: Any) -> list[str]:
    if isinstance(declared, str):
        return [_TYPES[declared.lower()]] if declared.lower() in _TYPES else []
    names = [("null" if name is None else str(name).lower()) for name in declared] if isinstance(declared, list) else []
    return list(dict.fromkeys(_TYPES[name] for name in names)) if all(name in _TYPES for name in names) else []


def _set_number(schema: Schema, key: str, value: Any) -> None:
    value = _as_type(value, ["number"])
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return
    if not isinstance(value, int) and not math.isfinite(value):
        return
    if key in _COUNTS:
        if 0 <= value < 2**53:
            schema[key] = int(value)
    elif key in _BOUNDS or value > 0:
        schema[key] = int(value) if value == int(value) else float(value)


def _as_type(value: Any, types: list[str]) -> Any:
    """YAML makes `1` a number and authors write `"true"`, whatever the schema's type says."""
    if value is None or allows(types, json_type(value)):
        return value
    if "string" in types and not isinstance(value, dict | list):
        return jsontext.dumps(value)
    if isinstance(value, str):
        with suppress(ValueError):
            value = jsontext.decode(value) if not {"array", "object"} & set(types) else value
    return int(value) if isinstance(value, float) and "integer" in types and value.is_integer() else value
