"""Putting the `schema` of an argument's settings in the place of the description's own."""

from typing import Any

from msgspec.structs import replace

from toolcut.common.errors import KeyPath, SettingError
from toolcut.model.operation import Definitions, Schema, Target
from toolcut.model.tool import Argument
from toolcut.schema.resolve import allows_null, list_children, map_children, ref_key, resolve, types_of, variants
from toolcut.schema.validate import is_valid_schema

# The keywords whose subschemas speak of the same value. `if` and `not` only ask about it, so they stay.
_BRANCH_LISTS = ("allOf", "anyOf", "oneOf")
_BRANCHES = ("then", "else")


def with_schema(argument: Argument, written: Schema, definitions: Definitions, place: KeyPath) -> Argument:
    if argument.is_option:
        raise SettingError(place, f"'{argument.name}' is toolcut's own argument, so it can only be narrowed")
    if argument.spread:
        raise SettingError(place, f"'{argument.name}' stands for many fields, so it can only be narrowed")
    if not is_valid_schema(written) or _has_reference(schema := _normalized(written)):
        raise SettingError(place, "must be a JSON Schema with no $ref, such as {type: string}")
    names_null = any("null" in types_of(form) for form in variants(schema, definitions))
    is_in_body = argument.target[0] == "body"
    # Where the old schema refused a null and it was sent even so, as in a merge patch, it still is.
    clears = argument.nullable and not allows_null(argument.schema, definitions)
    return replace(argument, schema=schema, nullable=is_in_body and (names_null or clears), narrowed=True, to_wire=None)


def unchecked_at(schema: Schema, target: Target, definitions: Definitions, entered: tuple[str, ...] = ()) -> Schema:
    """A copy of `schema` that takes any value at `target`. The definitions, which other tools share, are untouched."""
    if not target:
        return {}
    if "$ref" in schema:
        if ref_key(schema) in entered:
            return {}  # A subtype leads back to its parent, whose rules hold already.
        entered = (*entered, ref_key(schema))
    changed = dict(resolve(schema, definitions))
    key, properties = target[0], changed.get("properties", {})
    inner = properties.get(key, changed.get("additionalProperties"))
    if isinstance(inner, dict):
        changed["properties"] = {**properties, key: _unchecked_field(inner, target[1:], definitions)}
    for keyword in changed.keys() & _BRANCH_LISTS:
        changed[keyword] = [unchecked_at(each, target, definitions, entered) for each in changed[keyword]]
    for keyword in changed.keys() & _BRANCHES:
        changed[keyword] = unchecked_at(changed[keyword], target, definitions, entered)
    return changed


def _unchecked_field(schema: Schema, rest: Target, definitions: Definitions) -> Schema:
    # A field that is readOnly in one variant must stay exempt from its `required`.
    if not rest and resolve(schema, definitions).get("readOnly"):
        return {"readOnly": True}
    return unchecked_at(schema, rest, definitions)


def _normalized(written: Any) -> Schema:
    """In the one spelling that the rest of toolcut reads: no `true` or `false` for a schema, and no `const`."""
    if isinstance(written, bool):
        return {} if written else {"not": {}}
    schema = map_children(written, _normalized)
    for keyword, value in written.items():
        if keyword == "const":
            schema["enum"] = [schema.pop("const")]
        elif isinstance(value, bool) and (keyword == "items" or (keyword == "additionalProperties" and value)):
            schema[keyword] = _normalized(value)
    return schema


def _has_reference(schema: Schema) -> bool:
    return "$ref" in schema or any(map(_has_reference, list_children(schema)))
