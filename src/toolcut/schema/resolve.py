"""Following `$ref`, merging `allOf`, and seeing a union as one object."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from toolcut.common.jsontext import as_list
from toolcut.model.operation import Definitions, Schema

REF_PREFIX = "#/$defs/"
ANNOTATIONS = frozenset({"description", "title", "default", "examples", "readOnly", "writeOnly", "deprecated"})

_ONE_SCHEMA = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_LOWER_BOUNDS = frozenset({"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"})
_UPPER_BOUNDS = frozenset({"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"})
_DEEPEST_UNION, _MOST_VARIANTS = 5, 600
_CONDITION = ("if", "then", "else")
_UNMERGEABLE = ("anyOf", "oneOf", "not", "pattern", "multipleOf", "contains")
_JSON_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", Decimal: "number", str: "string"}


def map_children(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of `schema` with `change` applied to each schema directly inside it."""
    changed = dict(schema)
    for key, value in schema.items():
        if key in _SCHEMA_MAPS:
            changed[key] = {name: change(child) for name, child in value.items()}
        elif key in _SCHEMA_LISTS:
            changed[key] = [change(child) for child in value]
        elif key in _ONE_SCHEMA and isinstance(value, dict):
            changed[key] = change(value)
    return changed


def list_children(schema: Schema) -> list[Schema]:
    """The schemas directly inside `schema`."""
    children: list[Schema] = []
    for key, value in schema.items():
        if key in _SCHEMA_MAPS:
            children += value.values()
        elif key in _SCHEMA_LISTS:
            children += value
        elif key in _ONE_SCHEMA and isinstance(value, dict):
            children.append(value)
    return children


def ref_key(schema: Schema) -> str:
    return str(schema["$ref"]).removeprefix(REF_PREFIX)


def resolve(schema: Schema, definitions: Definitions, _entered: set[str] | None = None) -> Schema:
    """`schema` with its own `$ref` followed and its `allOf` merged. Do not change what it returns.

    Only constraints that one schema cannot hold twice, such as two unions, stay under `allOf`.
    """
    if "$ref" not in schema and "allOf" not in schema:
        return schema
    # Each definition is merged once, however many parents lead to it. That ends cycles, and keeps diamonds linear.
    entered = set() if _entered is None else _entered
    merged: Schema = {}
    if "$ref" in schema and (key := ref_key(schema)) not in entered:
        entered.add(key)
        merged = resolve(definitions[key], definitions, entered)
        if len(schema) == 1:
            return merged
    for member in schema.get("allOf", ()):
        merged = merge(merged, resolve(member, definitions, entered))
    return merge(merged, {key: value for key, value in schema.items() if key not in ("$ref", "allOf")})


def merge(first: Schema, second: Schema) -> Schema:
    """Both resolved schemas as one. Where they contradict, the second is taken to override the first."""
    merged = {**first, **second}
    for key in first.keys() & second.keys():
        if first[key] != second[key]:
            merged[key] = _merge_keyword(key, first[key], second[key])
    leftovers = [*first.get("allOf", ()), *second.get("allOf", ())]
    for key in _UNMERGEABLE:
        if key in first and key in second and first[key] != second[key]:
            leftovers.append({key: first[key]})
    if "if" in first and "if" in second:
        leftovers.append({key: first[key] for key in _CONDITION if key in first})
        merged = {key: value for key, value in merged.items() if key in second or key not in _CONDITION}
    if leftovers:
        merged["allOf"] = leftovers
    return merged


def _merge_keyword(key: str, old: Any, new: Any) -> Any:
    if key == "properties":
        return {**old, **{name: both(old[name], new[name]) if name in old else new[name] for name in new}}
    if key == "items":
        return both(old, new)
    if key == "required":
        return list(dict.fromkeys([*old, *new]))
    if key == "enum":
        return _shared_values(old, new) or new
    if key == "type":
        shared = _shared_types(as_list(old), as_list(new))
        return shared[0] if len(shared) == 1 else shared
    if key in _LOWER_BOUNDS:
        return max(old, new)
    if key in _UPPER_BOUNDS:
        return min(old, new)
    if key in ("patternProperties", "dependentRequired", "dependentSchemas"):
        return {**old, **new}
    return new


def _shared_values(old: list[Any], new: list[Any]) -> list[Any]:
    texts = {value for value in new if isinstance(value, str)}  # A long enum is nearly always of texts.
    return [value for value in old if value in (texts if isinstance(value, str) else new)]


def without_repeats(values: list[Any]) -> list[Any]:
    """Each JSON value once. Python takes `true` for 1, and JSON does not."""
    first: dict[tuple[str, Any], Any] = {}
    for value in values:
        is_scalar = not isinstance(value, dict | list)
        first.setdefault((json_type(value).replace("integer", "number"), value if is_scalar else repr(value)), value)
    return list(first.values())


def _shared_types(old: list[str], new: list[str]) -> list[str]:
    return [kind for kind in dict.fromkeys([*new, *old]) if allows(old, kind) and allows(new, kind)] or new


def union_of(schemas: list[Schema]) -> Schema:
    """A schema that any of `schemas` satisfies. Of none, nothing is known."""
    if len(schemas) > 1:
        return {"anyOf": schemas}
    return schemas[0] if schemas else {}


def both(first: Schema, second: Schema) -> Schema:
    """A schema that demands both, to be merged when it is resolved."""
    if first is second:
        return first
    members = {id(member): member for member in (*conjuncts(first), *conjuncts(second))}
    return {"allOf": list(members.values())}


def conjuncts(schema: Schema) -> list[Schema]:
    return schema["allOf"] if len(schema) == 1 and "allOf" in schema else [schema]


def variants(schema: Schema, definitions: Definitions) -> list[Schema]:
    """The resolved alternatives of a union, each with what they share merged in. Any other schema is its only one."""
    forms = [resolve(schema, definitions)]
    if "anyOf" not in forms[0] and "oneOf" not in forms[0]:
        return forms
    for _ in range(_DEEPEST_UNION):
        count = sum(len(alternatives(form)) for form in forms)
        if not count:
            return forms
        if count > _MOST_VARIANTS and len(forms) > 1:
            break
        forms = [variant for form in forms for variant in _one_level(form, definitions)]
    # Unions that hold themselves never end, and nested ones multiply. What is left keeps only what they share.
    return [{key: form[key] for key in form if key not in ("anyOf", "oneOf")} for form in forms]


def alternatives(schema: Schema) -> list[Schema]:
    return schema.get("oneOf") or schema.get("anyOf") or []


def _one_level(form: Schema, definitions: Definitions) -> list[Schema]:
    key = "oneOf" if "oneOf" in form else "anyOf"
    if key not in form:
        return [form]
    shared = {name: value for name, value in form.items() if name != key and name not in ANNOTATIONS}
    return [merge(shared, resolve(member, definitions)) for member in form[key]]


def types_of(schema: Schema) -> list[str]:
    """The types that a resolved schema declares or implies. Empty means any."""
    if "type" in schema:
        return as_list(schema["type"])
    if "enum" in schema:
        return list(dict.fromkeys(map(json_type, schema["enum"])))
    if "properties" in schema or "additionalProperties" in schema:
        return ["object"]
    return ["array"] if "items" in schema or "prefixItems" in schema else []


def json_type(value: Any) -> str:
    return _JSON_TYPES.get(type(value)) or ("object" if isinstance(value, dict) else "array")


def allows(types: list[str], kind: str) -> bool:
    return not types or kind in types or (kind == "integer" and "number" in types)


def allows_null(schema: Schema, definitions: Definitions) -> bool:
    return any(
        allows(types_of(variant), "null") and None in variant.get("enum", [None])
        for variant in variants(schema, definitions)
    )


def only_value(schema: Schema, definitions: Definitions) -> list[Any]:
    """The one value that `schema` allows, in a list; else an empty list."""
    values: list[Any] = resolve(schema, definitions).get("enum", [])
    return values if len(values) == 1 else []


def as_one_object(objects: list[Schema], definitions: Definitions) -> Schema:
    """One object that has every variant's properties, and requires what all of them require."""
    if len(objects) == 1 and "allOf" not in objects[0] and "if" not in objects[0]:
        return objects[0]
    forms: dict[str, list[Schema]] = {}
    for variant in objects:
        for name, child in _declared_properties(variant, definitions):
            known = forms.setdefault(name, [])
            if child not in known:
                known.append(child)
    merged: Schema = {
        "type": "object",
        "properties": {name: known[0] if len(known) == 1 else {"anyOf": known} for name, known in forms.items()},
    }
    if required := [n for n in objects[0].get("required", ()) if all(n in o.get("required", ()) for o in objects)]:
        merged["required"] = required
    if extras := [o["additionalProperties"] for o in objects if o.get("additionalProperties", False) is not False]:
        merged["additionalProperties"] = extras[0] if len(extras) == 1 else {}
    return merged


def _declared_properties(variant: Schema, definitions: Definitions) -> Iterator[tuple[str, Schema]]:
    """An object's properties, then those that only a conditional branch or a second union declares."""
    own = variant.get("properties", {})
    yield from own.items()
    for holder in (variant, *variant.get("allOf", ())):
        branches = [holder[key] for key in ("then", "else") if key in holder]
        if holder is not variant:
            branches.insert(0, holder)
        for branch in branches:
            for form in variants(branch, definitions):
                yield from ((name, child) for name, child in form.get("properties", {}).items() if name not in own)


def properties_of(schema: Schema, definitions: Definitions) -> dict[str, Schema]:
    """The properties that any variant of `schema` has."""
    objects = [variant for variant in variants(schema, definitions) if allows(types_of(variant), "object")]
    return dict(as_one_object(objects, definitions).get("properties", {})) if objects else {}


def is_marked(schema: Schema, annotation: str, definitions: Definitions) -> bool:
    resolved = resolve(schema, definitions)
    if "anyOf" not in resolved and "oneOf" not in resolved:
        return bool(resolved.get(annotation))
    members = [member for member in alternatives(resolved) if member.get("type") != "null"]
    # Making a value nullable wraps it in a union, marks and all.
    return bool(resolved.get(annotation) or (len(members) == 1 and resolve(members[0], definitions).get(annotation)))
