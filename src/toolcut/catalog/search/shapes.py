"""Schemas in a few characters each, for signatures."""

from collections.abc import Callable, Container
from functools import partial

from toolcut.catalog.search.entries import Entry
from toolcut.catalog.search.terms import stem, terms_of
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
_MOST_REFERENCES = _MOST_ASKED = 3
_MOST_FIELDS_IN_FULL, _MOST_INNER_FIELDS_IN_FULL = 24, 8
_LONGEST_WHOLE = 420
_DEEPEST_RESULT = 4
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


def write_result_shape(tool: Tool, related: Related, asked: Container[str] = (), *, is_brief: bool) -> str:
    """The fields of what the tool gives, in brackets for a list. Empty if none is known. `asked` has stems."""
    plan, operation = tool.bindings.reply_plan, tool.operation
    if plan.fields:
        shape = "{" + " ".join([*plan.fields.tree, *plan.fields.renamed]) + "}" if not plan.fields.expression else ""
    elif operation is None or operation.output.schema is None:
        return ""
    elif tool.level != READ:
        # What a write makes has an id that the next call needs. An action's reply seldom has anything new.
        is_making = not is_brief and Entry(tool).kind == "create"
        fields = _Fields(operation.definitions, partial(related.list_shown_keys, tool))
        return fields.write_main(operation.output.schema, _MOST_FIELDS_OF_A_WRITE) if is_making else ""
    else:
        path = (plan.paging and plan.paging.items) or ()
        entity = schema_at(operation.output.schema, path, operation.definitions)
        if path[-1:] == ("edges",):
            entity = schema_at(entity, ("node",), operation.definitions)
        fields = _Fields(operation.definitions, partial(related.list_shown_keys, tool), asked)
        shape = fields.write_main(entity, _MOST_FIELDS_IN_BRIEF) if is_brief else fields.write_most(entity)
        shape = shape or write_type(entity, operation.definitions)
    return f"[{shape}]" if shape and gives_list(tool) else shape


def gives_list(tool: Tool) -> bool:
    paging, operation = tool.bindings.reply_plan.paging, tool.operation
    if paging is None or paging.items is not None:
        return paging is not None
    return operation is not None and "array" in types_of(resolve(operation.output.schema or {}, operation.definitions))


class _Fields:
    """The writer of a reply's fields. They are set apart by spaces, since each comma would be a token."""

    def __init__(
        self, definitions: Definitions, name: Callable[[list[str]], list[str]], asked: Container[str] = ()
    ) -> None:
        """`name` gives keys as the data will have them."""
        self._definitions = definitions
        self._name = name
        self._asked = asked

    def write_most(self, schema: Schema) -> str:
        """A small entity whole, which spares a model a look at the data. Of a large one, the main fields."""
        if len(self._list_keys(schema)) <= _MOST_FIELDS_IN_FULL:
            for depth in range(_DEEPEST_RESULT, 0, -1):
                if len(whole := self._write_whole(schema, depth, self._spell(schema))) <= _LONGEST_WHOLE:
                    return whole
        return self.write_main(schema, _MOST_FIELDS)

    def write_main(self, schema: Schema, most: int) -> str:
        properties = properties_of(schema, self._definitions)
        keys = sorted(self._list_keys(schema), key=_rank)
        # A thing may refer to a dozen others, which would crowd out all that it says of itself.
        crowding = [key for key in keys if snake_case(key).endswith("_id")][_MOST_REFERENCES:]
        keys.sort(key=crowding.__contains__)
        chosen = [*keys[:most], *list(filter(self._is_asked, keys[most:]))[:_MOST_ASKED]]
        shown = self._spell(schema)
        fields = [shown[key] + self._write_inner(properties[key]) for key in chosen]
        return _in_braces([*fields, "…"] if len(keys) > len(chosen) else fields)

    def _write_whole(self, schema: Schema, depth: int, shown: dict[str, str]) -> str:
        properties, keys = properties_of(schema, self._definitions), self._list_keys(schema)
        return _in_braces([shown.get(key, key) + self._write_value(properties[key], depth) for key in keys])

    def _write_value(self, schema: Schema, depth: int) -> str:
        """What follows a field's name: its own fields, or the values that it can have."""
        forms = [form for form in variants(schema, self._definitions) if types_of(form) != ["null"]]
        is_list = bool(forms) and all("array" in types_of(form) for form in forms)
        items = forms[0].get("items", {}) if is_list else None
        inner = schema if items is None else items
        keys = self._list_keys(inner)
        if keys and (depth <= 1 or len(keys) > _MOST_INNER_FIELDS_IN_FULL):
            return self._write_inner(schema)
        kind = self._write_whole(inner, depth - 1, {}) if keys else self._write_kind(inner)
        if items is not None:
            return f":[{kind}]"
        return f":{kind}" if kind else ""

    def _write_kind(self, schema: Schema) -> str:
        """Only what a field's name cannot tell."""
        kind = write_type(schema, self._definitions, _DEEPEST_INPUT)
        return kind if "|" in kind or kind == "{…}" else ""

    def _write_inner(self, schema: Schema) -> str:
        """What lies under a field, by its id and its name, or by its main fields if it has neither."""
        is_list = any("array" in types_of(form) for form in variants(schema, self._definitions))
        keys = Declared(schema, self._definitions).keys()
        if not keys:
            return ":[]" if is_list else ""
        labels = [key for name in (*HANDLES, *NAMES) for key in keys if snake_case(key) == name][:1]
        ids = [key for key in keys if key == "id"]
        plain = sorted((key for key in keys if role_of(key) is Role.PLAIN), key=_rank)
        chosen = [*ids, *labels] if labels and ids else plain[:_MOST_INNER_FIELDS]
        inner = _in_braces(chosen) or "{…}"
        return f":[{inner}]" if is_list else f":{inner}"

    def _list_keys(self, schema: Schema) -> list[str]:
        return [key for key in properties_of(schema, self._definitions) if role_of(key) in (Role.PLAIN, Role.DOWNLOAD)]

    def _spell(self, entity: Schema) -> dict[str, str]:
        """Only an entity's own keys are respelled, and not those inside them."""
        keys = list(properties_of(entity, self._definitions))
        return dict(zip(keys, self._name(keys), strict=True))

    def _is_asked(self, key: str) -> bool:
        return any(stem(term) in self._asked for term in terms_of(key))


def _in_braces(fields: list[str]) -> str:
    return "{" + " ".join(fields) + "}" if fields else ""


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
