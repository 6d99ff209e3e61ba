"""Schemas in a few characters each, for signatures."""

from collections.abc import Callable
from functools import partial

from toolcut.common.casing import snake_case
from toolcut.conventions.field_ranks import DRAFTED_BY_RANK, SELECTED_CONTENT, SELECTED_LAST, SELECTED_STATES
from toolcut.conventions.fields import HANDLES, NAMES, Role, role_of
from toolcut.model.operation import Definitions, Schema
from toolcut.model.related import Related
from toolcut.model.tool import READ, Tool
from toolcut.schema.files import is_file
from toolcut.schema.replies import Declared, schema_at
from toolcut.schema.resolve import as_one_object, properties_of, resolve, types_of, variants

_LONGEST_CHOICES = 60
_MOST_KEYS_OF_AN_INPUT = 6
_MOST_FIELDS, _MOST_FIELDS_IN_BRIEF, _MOST_FIELDS_OF_A_WRITE = 12, 6, 2
_MOST_INNER_FIELDS = 4
_MOST_REFERENCES = 3
_DEEPEST_INPUT = 3
_TYPE_NAMES = {"integer": "int", "number": "number", "boolean": "bool", "string": "str"}


def write_type(schema: Schema, definitions: Definitions, depth: int = 0, *, names_every_key: bool = False) -> str:
    """The type of an input. `names_every_key` is for an object that holds what are in effect the arguments."""
    if is_file(schema):
        return "file"
    forms = [form for form in variants(schema, definitions) if types_of(form) != ["null"]]
    kind = next((kind for form in forms for kind in types_of(form) if kind != "null"), "any")
    if kind == "string":
        return _write_text_type(forms)
    if kind == "array":
        return f"[{write_type(forms[0].get('items', {}), definitions, depth) if depth < _DEEPEST_INPUT else '…'}]"
    if kind == "object":
        return _write_object_type(forms, definitions, depth, names_every_key)
    return _TYPE_NAMES.get(kind, kind)


def write_result_shape(tool: Tool, related: Related, *, is_brief: bool) -> str:
    """The fields that an agent needs most of what the tool gives, in brackets for a list. Empty if none is known."""
    plan, operation = tool.bindings.reply_plan, tool.operation
    name = partial(related.list_shown_keys, tool)
    most = _MOST_FIELDS_IN_BRIEF if is_brief else _MOST_FIELDS
    if plan.fields:
        shape = "{" + ", ".join([*plan.fields.tree, *plan.fields.renamed]) + "}" if not plan.fields.expression else ""
    elif operation is None or operation.output.schema is None:
        return ""
    elif tool.level != READ:
        is_making = operation.method == "POST" and not is_brief
        if not is_making:
            return ""
        return _write_fields(operation.output.schema, operation.definitions, _MOST_FIELDS_OF_A_WRITE, name)
    else:
        path = (plan.paging and plan.paging.items) or ()
        entity = schema_at(operation.output.schema, path, operation.definitions)
        if path[-1:] == ("edges",):
            entity = schema_at(entity, ("node",), operation.definitions)
        shape = _write_fields(entity, operation.definitions, most, name) or write_type(entity, operation.definitions)
    is_list = plan.paging is not None and (plan.paging.items is not None or _gives_array(tool))
    return f"[{shape}]" if shape and is_list else shape


def _gives_array(tool: Tool) -> bool:
    operation = tool.operation
    return operation is not None and "array" in types_of(resolve(operation.output.schema or {}, operation.definitions))


def _write_fields(schema: Schema, definitions: Definitions, most: int, name: Callable[[list[str]], list[str]]) -> str:
    """`name` gives keys as the data will have them."""
    properties = properties_of(schema, definitions)
    keys = sorted((key for key in properties if role_of(key) in (Role.PLAIN, Role.DOWNLOAD)), key=_rank)
    if not keys:
        return ""
    # A thing may refer to a dozen others, which would crowd out all that it says of itself.
    crowding = [key for key in keys if snake_case(key).endswith("_id")][_MOST_REFERENCES:]
    keys.sort(key=crowding.__contains__)
    shown = dict(zip(properties, name(list(properties)), strict=True))
    fields = [shown[key] + _write_inner(properties[key], definitions) for key in keys[:most]]
    return "{" + ", ".join([*fields, "…"] if len(keys) > most else fields) + "}"


def _write_inner(schema: Schema, definitions: Definitions) -> str:
    """What lies under a field, by its id and its name, or in full if it has neither."""
    forms = variants(schema, definitions)
    is_list = any("array" in types_of(form) for form in forms)
    keys = Declared(schema, definitions).keys()
    if not keys:
        return ":[]" if is_list else ""
    labels = [key for name in (*HANDLES, *NAMES) for key in keys if snake_case(key) == name][:1]
    ids = [key for key in keys if key == "id"]
    plain = sorted((key for key in keys if role_of(key) is Role.PLAIN), key=_rank)
    inner = "{" + ",".join([*ids, *labels] if labels and ids else plain[:_MOST_INNER_FIELDS]) + "}"
    return f":[{inner}]" if is_list else f":{inner}"


def _rank(key: str) -> float:
    name = snake_case(key)
    for rank, pattern in enumerate(DRAFTED_BY_RANK):
        if pattern.fullmatch(name):
            return rank
    is_minor = SELECTED_LAST.fullmatch(name) or name.startswith(("allow_", "original_", "default_merge"))
    if (name.endswith("_id") and not is_minor) or SELECTED_STATES.fullmatch(name):
        return 2.5
    if SELECTED_CONTENT.fullmatch(name):
        return len(DRAFTED_BY_RANK)
    return len(DRAFTED_BY_RANK) + (3 if is_minor else 1 + name.count("_") / 10)


def _write_text_type(forms: list[Schema]) -> str:
    choices = "|".join(dict.fromkeys(str(v) for form in forms for v in form.get("enum", ()) if v is not None))
    if choices and all("enum" in form for form in forms):
        return choices if len(choices) <= _LONGEST_CHOICES else choices[:_LONGEST_CHOICES].rpartition("|")[0] + "|…"
    if forms[0].get("format") == "byte" or forms[0].get("contentEncoding") == "base64":
        return "base64"
    return str(forms[0]["format"]) if forms[0].get("format") in ("date", "date-time") else "str"


def _write_object_type(forms: list[Schema], definitions: Definitions, depth: int, names_every_key: bool) -> str:
    merged = as_one_object([form for form in forms if "object" in types_of(form)], definitions)
    required, properties = merged.get("required", ()), merged.get("properties", {})
    if not properties or depth >= _DEEPEST_INPUT - 1:
        return "{…}"
    keys = sorted(properties, key=lambda key: key not in required)
    most = len(keys) if names_every_key else _MOST_KEYS_OF_AN_INPUT
    named = []
    for key in keys[:most]:
        # What lies under an optional key is left to `describe_tool`.
        kind = write_type(properties[key], definitions, depth + 1 if key in required else _DEEPEST_INPUT)
        name = key if key in required else f"{key}?"
        named.append(name if kind in ("str", "any", "{…}") else f"{name}:{kind}")
    return "{" + ",".join([*named, "…"] if keys[most:] else named) + "}"
