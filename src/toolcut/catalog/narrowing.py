"""Narrowing an argument's schema as its settings say, and checking their values against it."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError
from toolcut.model.operation import Definitions, Schema
from toolcut.model.settings.tools import ArgumentSettings
from toolcut.model.tool import Argument
from toolcut.schema.repair import repair
from toolcut.schema.resolve import allows, types_of, variants, without_repeats
from toolcut.schema.validate import compiles, is_valid_schema, leaf_errors, validator

NARROWING_KEYS = {
    **{key: key for key in ("type", "items", "enum", "format", "pattern", "minimum", "maximum")},
    "min_length": "minLength",
    "max_length": "maxLength",
    "min_items": "minItems",
    "max_items": "maxItems",
}
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_KIND_NEEDED = {
    **dict.fromkeys(("minimum", "maximum"), "number"),
    **dict.fromkeys(("pattern", "format", "minLength", "maxLength"), "string"),
    **dict.fromkeys(("items", "minItems", "maxItems"), "array"),
}


def declared_schema(chosen: ArgumentSettings, place: KeyPath) -> Schema:
    if chosen.type not in (None, *_TYPES):
        raise SettingError((*place, "type"), f"must be one of: {', '.join(_TYPES)}")
    if chosen.pattern is not None and not compiles(chosen.pattern):
        raise SettingError((*place, "pattern"), "not a valid regular expression")
    if chosen.items is not None and ("$ref" in repr(chosen.items) or not is_valid_schema(chosen.items)):
        raise SettingError((*place, "items"), "must be a JSON Schema with no $ref, such as {type: string}")
    if chosen.enum == []:
        raise SettingError((*place, "enum"), "must list at least one value")
    return {
        keyword: getattr(chosen, key) for key, keyword in NARROWING_KEYS.items() if getattr(chosen, key) is not None
    }


def applicable_schema(narrower: Schema, argument: Argument, definitions: Definitions, place: KeyPath) -> Schema:
    """`narrower` as it applies to this argument. On a list, what speaks of single values applies to each item."""
    forms = [form for form in variants(argument.schema, definitions) if types_of(form) != ["null"]]
    own = {key: value for key, value in narrower.items() if key == "type" or _KIND_NEEDED.get(key) == "array"}
    is_list = all(set(types_of(form)) - {"null"} == {"array"} for form in forms)
    if is_list and own != narrower and not any(isinstance(value, list) for value in narrower.get("enum", ())):
        item = replace(argument, schema={"anyOf": [form.get("items", {}) for form in forms]})
        inner = {**own.get("items", {}), **{key: narrower[key] for key in narrower if key not in own}}
        return {**own, "items": applicable_schema(inner, item, definitions, place)}
    narrower = _with_type(narrower, forms, argument.nullable, place)
    if "enum" in narrower:
        values = [checked_value(value, argument, definitions, (*place, "enum")) for value in narrower["enum"]]
        narrower["enum"] = without_repeats(values)
    return narrower


def _with_type(narrower: Schema, forms: list[Schema], nullable: bool, place: KeyPath) -> Schema:
    """JSON Schema passes over a bound on a value of another type, so a bound also demands its type."""
    for key in narrower.keys() & _KIND_NEEDED.keys():
        kind = _KIND_NEEDED[key]
        fits = any(allows(types_of(form), "integer" if kind == "number" else kind) for form in forms)
        if not fits:
            raise SettingError(place, f"{snake_case(key)} applies to a value of type {kind}, which this is not")
        narrower = {"type": [kind, "null"] if nullable else kind, **narrower}
    return narrower


def checked_value(value: Any, argument: Argument, definitions: Definitions, place: KeyPath) -> Any:
    """A value from the settings, checked now so that it cannot fail every call later."""
    if value is UNSET:
        return value
    check = validator(argument.schema, definitions)
    spellings = [value, repair(value, argument.schema, definitions), *([str(value)] if type(value) is int else [])]
    for spelling in spellings:
        if check.is_valid(spelling):
            return spelling
    raise SettingError(place, f"the API does not accept this value: {next(leaf_errors(check, value)).message}")
