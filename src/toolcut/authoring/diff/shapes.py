"""One side's schemas in a shape that does not depend on how they were written: order, `$ref`, `allOf` or unions."""

from toolcut.common import jsontext
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import ANNOTATIONS, allows, json_type, map_children, resolve, types_of, variants

_UNORDERED = ("required", "enum", "type", "anyOf", "oneOf", "allOf")
_VALUE_LISTS = frozenset({"enum"}) | ANNOTATIONS


class Shapes:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self._forms: dict[bytes, list[Schema]] = {}
        self._prints: dict[tuple[bytes, int], str] = {}

    def forms(self, schema: Schema) -> list[Schema]:
        """The alternatives, each with one type or none. Those that differ only in their listed values are joined."""
        key = jsontext.encode(schema)
        if key not in self._forms:
            forms: list[Schema] = []
            lists: dict[str, Schema] = {}
            for form in (each for variant in variants(schema, self.definitions) for each in _by_type(variant)):
                rest = {name: value for name, value in form.items() if name not in _VALUE_LISTS}
                if "enum" not in form:
                    forms.append(form)
                elif (joined := lists.setdefault(jsontext.digest(rest), form)) is not form:
                    joined["enum"] = [*joined["enum"], *form["enum"]]
            self._forms[key] = [*lists.values(), *forms]
        return self._forms[key]

    def fingerprint(self, schema: Schema, depth: int) -> str:
        """Equal for schemas that demand the same, down to `depth`."""
        if depth == 0:
            return ""
        key = jsontext.encode(schema), depth
        if key not in self._prints:
            bare = {name: value for name, value in resolve(schema, self.definitions).items() if name not in ANNOTATIONS}
            flat = map_children(bare, lambda child: {"is": self.fingerprint(child, depth - 1)})
            for name in _UNORDERED:
                if isinstance(flat.get(name), list):
                    flat[name] = sorted(flat[name], key=jsontext.encode)
            self._prints[key] = jsontext.digest(flat)
        return self._prints[key]

    def tags(self, form: Schema) -> dict[str, str]:
        """The properties with one possible value, which tell the variants of a union apart."""
        listed = {
            name: resolve(child, self.definitions).get("enum", ()) for name, child in form.get("properties", {}).items()
        }
        return {name: jsontext.dumps(values[0]) for name, values in listed.items() if len(values) == 1}


def _by_type(variant: Schema) -> list[Schema]:
    forms = []
    for kind in types_of(variant):
        form = {**variant, "type": kind}
        if "enum" in variant:
            form["enum"] = [value for value in variant["enum"] if allows([kind], json_type(value))]
        if form.get("enum", True):
            forms.append({"type": "null"} if kind == "null" else form)
    return forms if types_of(variant) else [variant]
