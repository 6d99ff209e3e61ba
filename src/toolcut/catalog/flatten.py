"""Taking one field out of a nested object's schema."""

from toolcut.catalog.arguments import OWN_RULE, other_names
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import as_one_object, is_marked, properties_of, types_of, variants

# What stays in an object for a property that was lifted out of it: not shown, not required, and not accepted.
_LIFTED = {"readOnly": True, "not": {}}


def lift(schema: Schema, keys: list[str], definitions: Definitions) -> tuple[Schema, Schema, bool] | None:
    """The object without the property at `keys`, that property's schema, and whether it was required all the way."""
    objects = [form for form in variants(schema, definitions) if "object" in (types_of(form) or ["object"])]
    holder = as_one_object(objects, definitions) if objects else {}
    key, properties, required = keys[0], holder.get("properties", {}), holder.get("required", [])
    is_map = bool(objects) and (not properties or "additionalProperties" in holder)
    values = holder.get("additionalProperties", {})
    child = properties.get(key, values if is_map and values is not False else None)
    if child is None or child is _LIFTED:
        return None
    lifted = (_LIFTED, child, True) if len(keys) == 1 else lift(child, keys[1:], definitions)
    if lifted is None:
        return None
    rest, inner, is_required = lifted
    still_required = [name for name in required if name != key or rest.get("required")]
    rest = rest if has_inputs(rest, definitions) else _LIFTED
    remaining = {**holder, "type": "object", "properties": {**properties, key: rest}, "required": still_required}
    remaining |= {"additionalProperties": values} if is_map else {}
    remaining["propertyNames"] = {
        "$comment": OWN_RULE,
        "anyOf": [{"enum": [*properties, key]}, other_names([*properties, key])],
    }
    return remaining, inner, is_required and key in required


def has_inputs(schema: Schema, definitions: Definitions) -> bool:
    children = properties_of(schema, definitions).values()
    is_map = schema.get("additionalProperties", False) is not False
    return is_map or any(not is_marked(child, "readOnly", definitions) for child in children)
