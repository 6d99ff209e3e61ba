"""The short ways to write a type under `routes`, as JSON Schema."""

from collections.abc import Mapping
from typing import Any

from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.jsontext import as_list
from toolcut.conventions.notation import regex, words
from toolcut.model.operation import Schema

_TYPES: dict[str, Schema] = {
    **{name: {"type": "string"} for name in ("string", "str", "text")},
    **{name: {"type": "integer"} for name in ("integer", "int", "long", "int32", "int64")},
    **{name: {"type": "number"} for name in ("number", "float", "double")},
    **{name: {"type": "boolean"} for name in ("boolean", "bool")},
    **{name: {"type": "array", "items": {}} for name in ("array", "list")},
    **{name: {"type": "object"} for name in ("object", "dict", "map")},
    **{name: {"type": "string", "format": name} for name in ("date", "date-time", "uuid", "email")},
    "datetime": {"type": "string", "format": "date-time"},
    "file": {"type": "string", "format": "binary"},
    "null": {"type": "null"},
    "any": {},
    "json": {},
}
_KEYWORDS = words(
    "type description title default example examples enum const format pattern required nullable deprecated items"
    " properties additionalProperties anyOf oneOf allOf minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"
    " minLength maxLength minItems maxItems uniqueItems minProperties maxProperties $ref"
)
_UNIONS = ("anyOf", "oneOf", "allOf")
_MARK = regex(r"\s*(?:([!*]|[\s,(]required\)?)|\?|[\s,(]optional\)?)$")
_LIST_OF = regex(r"(.+)\[\]|(?:list|array)\[(.+)\]|\[(.+)\]")
_HOW = "A type is string, integer, number, boolean, object, array, file or any; `[string]` is a list of them."


def read_body_schema(written: Any, place: KeyPath) -> Schema:
    """A body's fields by name, or its whole type. Here `{type: string}` is a field that is called `type`."""
    if isinstance(written, Mapping) and not is_whole_schema(written):
        return read_fields(written, place)
    if isinstance(written, list) and len(written) > 1:
        return read_fields(written, place)
    return _read_type(written, place)[0]


def read_fields(written: Any, place: KeyPath) -> Schema:
    """An object's schema from `{name: type}`, or from a list of names."""
    if isinstance(written, list) and all(isinstance(each, str) for each in written):
        written = dict.fromkeys(written, "string")
    if not isinstance(written, Mapping | None):
        raise SettingError(place, "expected `name: type` for each input, or a list of names")
    properties, required = {}, []
    for key, value in (written or {}).items():
        name, is_marked = _without_mark(str(key))
        properties[name], is_required = _read_type(value, (*place, key))
        required += [name] if is_marked or is_required else []
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def is_schema(written: Mapping[str, Any]) -> bool:
    """Whether a mapping is JSON Schema, and not the fields of an object."""
    if not written.keys() <= _KEYWORDS:
        return is_whole_schema(written)
    # `{title: string, description: string}` are two fields.
    return "type" in written or "items" in written or not all(map(_names_type, written.values()))


def is_whole_schema(written: Mapping[str, Any]) -> bool:
    if "$ref" in written or any(isinstance(written.get(key), list) for key in _UNIONS):
        return True
    if written.get("type") in ("object", "array"):
        return written.keys() <= _KEYWORDS or isinstance(written.get("properties"), Mapping)
    return isinstance(written.get("properties"), Mapping) and written.keys() <= {"properties", "required"}


def _read_type(written: Any, place: KeyPath) -> tuple[Schema, bool]:
    """The schema, and whether it is marked as required."""
    if written is None:
        return {}, False
    if isinstance(written, str):
        text, is_required = _without_mark(written)
        return _named_type(text, place), is_required
    if isinstance(written, list):
        if len(written) > 1:
            raise SettingError(place, "a list holds one type, as in `[string]`; write choices as `{enum: [a, b]}`")
        return {"type": "array", "items": _read_type(written[0], (*place, 0))[0] if written else {}}, False
    if not isinstance(written, Mapping):
        raise SettingError(place, f"expected a type, and not a value. {_HOW}")
    if is_schema(written):
        return _read_schema(written, place), written.get("required") is True
    return read_fields(written, place), False


def _read_schema(written: Mapping[str, Any], place: KeyPath) -> Schema:
    """JSON Schema, in which the short forms work too."""
    if "$ref" in written:
        raise SettingError((*place, "$ref"), "is not followed here; write the schema out, or use a YAML anchor")
    schema = {key: value for key, value in written.items() if key != "required" or isinstance(value, list)}
    if "type" in written:
        names = ("null" if each is None else str(each) for each in as_list(schema.pop("type")))
        schema = {**_named_type("|".join(names), (*place, "type")), **schema}
    if "properties" in written:
        fields = read_fields(written["properties"], (*place, "properties"))
        required = [*schema.get("required", ()), *fields.get("required", ())]
        schema |= {"properties": fields["properties"], **({"required": required} if required else {})}
    for key in ("items", "additionalProperties"):
        if key in written and (key == "items" or not isinstance(written[key], bool)):
            schema[key] = _read_type(written[key], (*place, key))[0]
    for key in ("enum", *_UNIONS):
        if not isinstance(written.get(key, []), list):
            raise SettingError((*place, key), "expected a list")
        if key in written and key != "enum":
            schema[key] = [_read_type(each, (*place, key, index))[0] for index, each in enumerate(written[key])]
    return schema


def _named_type(text: str, place: KeyPath) -> Schema:
    name = text.strip().lower()
    if name in _TYPES:
        return dict(_TYPES[name])
    if "|" in name:
        return {"anyOf": [_named_type(each, place) for each in name.split("|")]}
    if listed := _LIST_OF.fullmatch(name):
        return {"type": "array", "items": _named_type(next(filter(None, listed.groups())), place)}
    # It may be an example value, and so a secret, which is why the message does not repeat it.
    raise SettingError(place, f"unknown type.{did_you_mean(name, _TYPES)} {_HOW}")


def _names_type(written: Any) -> bool:
    return isinstance(written, str) and _without_mark(written)[0].lower() in _TYPES


def _without_mark(text: str) -> tuple[str, bool]:
    """`id!`, `id*` and `string required` are required. `id?` says what is so anyway."""
    mark = _MARK.search(text)
    return (text[: mark.start()].rstrip(" ,"), bool(mark[1])) if mark else (text, False)
