"""Lossless repairs of the slips that models make."""

from typing import Any

from toolcut.common import jsontext
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import allows, allows_null, as_one_object, json_type, types_of, variants


def repair(value: Any, schema: Schema, definitions: Definitions, *, digits_as_text: bool = False) -> Any:
    """`value` with JSON text parsed where text is not allowed, and nulls left out where null is not.

    `digits_as_text` lets an integer stand for text, as an id does that one operation calls a number and another text.
    """
    forms = variants(schema, definitions)
    if isinstance(value, str) and not any(_takes_text(form, value) for form in forms):
        value = _parsed(value, forms)
    fitting = [form for form in forms if allows(types_of(form), json_type(value))]
    if not fitting:
        return str(value) if digits_as_text and type(value) is int else value
    if isinstance(value, list):
        return [repair(item, _item_schema(fitting, index), definitions) for index, item in enumerate(value)]
    if isinstance(value, dict):
        merged = as_one_object(fitting, definitions)
        children = {
            key: merged.get("properties", {}).get(key, merged.get("additionalProperties") or {}) for key in value
        }
        return {
            key: repair(child, children[key], definitions)
            for key, child in value.items()
            if child is not None or allows_null(children[key], definitions)
        }
    return value


def _item_schema(arrays: list[Schema], index: int) -> Schema:
    return {"anyOf": [(form.get("prefixItems", [])[index:] or [form.get("items", {})])[0] for form in arrays]}


def _takes_text(form: Schema, text: str) -> bool:
    return allows(types_of(form), "string") and text in form.get("enum", [text])


def _parsed(text: str, forms: list[Schema]) -> Any:
    try:
        parsed = jsontext.decode(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(parsed, float) and parsed.is_integer():
        parsed = int(parsed)
    # "null" would clear a field, which is too much to read into a slip.
    if parsed is None or isinstance(parsed, str):
        return text
    return parsed if any(allows(types_of(form), json_type(parsed)) for form in forms) else text
