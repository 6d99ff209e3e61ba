"""What a reply's schema says about its shape."""

from typing import Any

from toolcut.common.paths import FieldPath
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import properties_of, resolve, types_of, variants


def skeleton(schema: Schema, definitions: Definitions, depth: int = 3) -> Any:
    """A value with the schema's keys, lists and objects. None where the schema says nothing."""
    form = _main_form(schema, definitions)
    kinds = types_of(form)
    if "array" in kinds:
        is_scalar = {"string", "integer", "number"}.intersection(types_of(resolve(form.get("items", {}), definitions)))
        return [""] if is_scalar else [{}]
    if "object" not in kinds:
        return "" if kinds else None
    properties = form.get("properties", {})
    if depth == 0 or not properties:
        return {} if properties or form.get("additionalProperties") else None
    # What has an id is one thing, whatever it holds, and reading all that it refers to would be slow.
    if "id" in properties and "items" not in properties and "data" not in properties:
        return dict.fromkeys(properties, "")
    return {name: skeleton(child, definitions, depth - 1) for name, child in properties.items()}


def schema_at(schema: Schema, path: FieldPath, definitions: Definitions) -> Schema:
    """The schema of the value at `path`, or of its items if it is a list. Empty where nothing is declared."""
    form = _main_form(schema, definitions)
    if "array" in types_of(form):
        schema = form.get("items", {})
    if not path:
        return resolve(schema, definitions)
    return schema_at(properties_of(schema, definitions).get(path[0], {}), path[1:], definitions)


def _main_form(schema: Schema, definitions: Definitions) -> Schema:
    """Of a union, the list if there is one."""
    forms = [form for form in variants(schema, definitions) if types_of(form) != ["null"]] or [{}]
    return next((form for form in forms if "array" in types_of(form)), forms[0])
