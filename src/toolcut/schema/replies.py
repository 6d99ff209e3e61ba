"""What a reply's schema says about its shape."""

from collections.abc import Collection
from functools import reduce
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, key_for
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


class Declared:
    """The keys that a schema declares for an object, or for the items of a list, over all its variants."""

    def __init__(self, schema: Schema, definitions: Definitions) -> None:
        self._definitions = definitions
        forms = variants(schema, definitions)
        forms += [item for form in forms if "items" in form for item in variants(form["items"], definitions)]
        self._properties: dict[str, Schema] = {}
        for form in forms:
            self._properties |= form.get("properties", {})
        self._names = {*self._properties, *map(snake_case, self._properties)}
        self._children: dict[str, Declared] = {}

    def __bool__(self) -> bool:
        return bool(self._properties)

    def __contains__(self, key: str) -> bool:
        return key in self._properties

    def covers(self, keys: Collection[str]) -> bool:
        """Whether most of an object's keys are declared. If not, it is a document of the user's own."""
        return sum(key in self._names for key in keys) * 2 > len(keys)

    def keys(self) -> list[str]:
        return list(self._properties)

    def inside(self, key: str) -> "Declared":
        """What is declared under a key, in either spelling."""
        wire_key = key_for(self._properties, key)
        if wire_key is None:
            return UNDECLARED
        if wire_key not in self._children:
            self._children[wire_key] = Declared(self._properties[wire_key], self._definitions)
        return self._children[wire_key]

    def at(self, path: FieldPath) -> "Declared":
        return reduce(Declared.inside, path, self)


UNDECLARED = Declared({}, {})
