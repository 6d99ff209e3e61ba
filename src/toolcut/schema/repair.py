"""Lossless repairs of the slips that models make."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from toolcut.common import jsontext
from toolcut.common.paths import Terms, key_shown_as
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import allows, allows_null, as_one_object, json_type, types_of, variants

_LARGEST_WHOLE = 10**30


class Repairer:
    """The repairs to one call's values.

    JSON text is parsed where text is not allowed, a key that results respell gets its wire spelling back, and a
    null is left out where null is not allowed. It stays in the kinds of value that `keeps_nulls_in` names: `maps`,
    `objects`, or anywhere inside `lists`.
    """

    def __init__(
        self, definitions: Definitions, terms: Terms | None = None, *, keeps_nulls_in: Collection[str] = ()
    ) -> None:
        self._definitions = definitions
        self._terms = terms or {}
        self._keeps_nulls_in = keeps_nulls_in
        self.dropped_nulls: list[str] = []
        """By path."""

    def repair(self, value: Any, schema: Schema, place: str = "", *, digits_as_text: bool = False) -> Any:
        """`digits_as_text` lets an integer stand for text, as an id does that is a number in one operation only."""
        forms = variants(schema, self._definitions)
        if forms == [{}]:
            return value
        if isinstance(value, str) and not any(_takes_text(form, value) for form in forms):
            value = _parsed(value, forms)
        if not any(not types_of(form) or "number" in types_of(form) for form in forms):
            value = as_integer(value)
        fitting = [form for form in forms if allows(types_of(form), json_type(value))]
        if not fitting:
            return str(value) if digits_as_text and type(value) is int else value
        if isinstance(value, list):
            return [self.repair(item, _item_schema(fitting, at), f"{place}[]") for at, item in enumerate(value)]
        return self._repair_object(value, fitting, place) if isinstance(value, dict) else value

    def _repair_object(self, value: dict[str, Any], forms: list[Schema], place: str) -> dict[str, Any]:
        merged = as_one_object(forms, self._definitions)
        properties, others = merged.get("properties", {}), merged.get("additionalProperties", False)
        repaired = {}
        for key, child in value.items():
            # In a map, a key that looks like a field's other spelling may be the user's own.
            if key not in properties and others is False:
                wire_key = key_shown_as(properties, key, self._terms)
                key = wire_key if wire_key and wire_key not in value else key
            schema = properties.get(key, others if isinstance(others, dict) else {})
            if child is not None:
                repaired[key] = self.repair(child, schema, f"{place}.{key}")
            elif self._keeps_null(place, is_field=key in properties) or allows_null(schema, self._definitions):
                repaired[key] = None
            else:
                self.dropped_nulls.append(f"{place}.{key}")
        return repaired

    def _keeps_null(self, place: str, *, is_field: bool) -> bool:
        kinds = self._keeps_nulls_in
        return ("objects" if is_field else "maps") in kinds or ("lists" in kinds and "[]" in place)


def repair(value: Any, schema: Schema, definitions: Definitions, *, digits_as_text: bool = False) -> Any:
    """One value, repaired."""
    return Repairer(definitions).repair(value, schema, digits_as_text=digits_as_text)


def as_integer(value: Any) -> Any:
    """`value`, or the integer that it equals if it is a whole float."""
    if isinstance(value, float | Decimal) and -_LARGEST_WHOLE < value < _LARGEST_WHOLE and value == int(value):
        return int(Decimal(str(value)))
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
