"""A description's schemas, in any dialect, as JSON Schema 2020-12 with one flat table of definitions."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import permutations
from typing import Any

from toolcut.common.errors import BrokenOperation
from toolcut.common.jsontext import as_list
from toolcut.model.operation import Schema
from toolcut.schema.resolve import ANNOTATIONS, REF_PREFIX
from toolcut.sources.keywords import value_keywords
from toolcut.sources.references import References

_DEEPEST_NESTING = 64
_SUBSCHEMAS = ("not", "if", "then", "else", "contains", "propertyNames")
_STRUCTURE = frozenset(
    {"properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "items", "prefixItems"}
    | {"dependentSchemas", "dependentRequired", "allOf", "anyOf", "oneOf", *_SUBSCHEMAS}
)
_FILES = (".json", ".yaml", ".yml")
_KEPT_BESIDE_OLD_REF = ANNOTATIONS | {"$ref", "nullable", "x-nullable", "example"}


class Schemas(Mapping[str, Schema]):
    """The `definitions` of every operation in one API. Each is converted when it is first read."""

    def __init__(self, references: References, report: Callable[[str], None], *, siblings_count: bool) -> None:
        """`siblings_count` is false before OpenAPI 3.1, where constraints beside a `$ref` are ignored."""
        self._references = references
        self._report = report
        self._siblings_count = siblings_count
        self._keys: dict[tuple[int, bool], str] = {}
        self._targets: dict[str, tuple[Any, str, bool]] = {}
        self._converted: dict[str, Schema] = {}
        # Operations share parameters. Holding the original keeps its id from being reused.
        self._inline: dict[int, tuple[Any, Schema]] = {}

    def __getitem__(self, key: str) -> Schema:
        if key not in self._converted:
            raw, base, with_subtypes = self._targets[key]
            self._converted[key] = self._family(raw, base, key) if with_subtypes else self._convert(raw, base, 0, raw)
        return self._converted[key]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._targets))

    def __len__(self) -> int:
        return len(self._targets)

    def convert(self, raw: Any, base: str) -> Schema:
        """Raises BrokenOperation when `raw` is a `$ref` to nothing. Deeper ones become any value, and are reported."""
        if id(raw) not in self._inline:
            self._references.follow(raw, base)
            self._inline[id(raw)] = raw, self._convert(raw, base, 0)
        return self._inline[id(raw)][1]

    def _convert(self, raw: Any, base: str, depth: int, definition: Any = None) -> Schema:
        """`definition` is the named schema whose top level this is, if any."""
        if raw is False:
            return {"not": {}}
        if not isinstance(raw, dict):
            return {}
        if depth > _DEEPEST_NESTING:
            self._report(f"a schema is nested more than {_DEEPEST_NESTING} levels deep; below that it takes any value")
            return {}
        if isinstance(reference := raw.get("$ref") or raw.get("$dynamicRef"), str):
            if len(raw) == 1:
                return self._reference(reference, base)
            if not self._siblings_count:
                raw = {key: value for key, value in raw.items() if key in _KEPT_BESIDE_OLD_REF}
        schema = value_keywords(raw)
        if isinstance(reference, str):
            schema.update(self._reference(reference, base))
        if not _STRUCTURE.isdisjoint(raw) or schema.get("type") == "array":
            self._add_members(schema, raw, base, depth + 1)
            self._add_combinations(schema, raw, base, depth + 1, definition)
            if self._is_id_or_object(schema, raw, base):
                schema = _id_or_object(schema)
        return _nullable(schema) if _says_nullable(raw) else schema

    def _add_members(self, schema: Schema, raw: dict[str, Any], base: str, depth: int) -> None:
        self._add_properties(schema, raw, base, depth)
        self._add_items(schema, raw, base, depth)
        for keyword in raw.keys() & _SUBSCHEMAS:
            # An unusable `not` must not turn into one that refuses everything.
            if (child := self._convert(raw[keyword], base, depth)) or keyword != "not":
                schema[keyword] = child

    def _add_properties(self, schema: Schema, raw: dict[str, Any], base: str, depth: int) -> None:
        for keyword in ("properties", "patternProperties", "dependentSchemas"):
            if isinstance(children := raw.get(keyword), dict):
                schema[keyword] = {str(name): self._convert(child, base, depth) for name, child in children.items()}
        if "properties" in schema:
            marked = [n for n, c in raw["properties"].items() if isinstance(c, dict) and c.get("required") is True]
            if marked:
                schema["required"] = list(dict.fromkeys([*schema.get("required", ()), *marked]))
        extra = raw.get("additionalProperties", raw.get("unevaluatedProperties"))
        if isinstance(extra, dict | bool) and _limits_own_keys(raw, extra):
            schema["additionalProperties"] = False if extra is False else self._convert(extra, base, depth)
        if isinstance(needs := raw.get("dependentRequired"), dict):
            schema["dependentRequired"] = {
                name: list(dict.fromkeys(map(str, others)))
                for name, others in needs.items()
                if isinstance(others, list)
            }

    def _add_items(self, schema: Schema, raw: dict[str, Any], base: str, depth: int) -> None:
        positions = raw.get("prefixItems", raw.get("items"))
        if isinstance(positions, list) and positions:
            schema["prefixItems"] = [self._convert(item, base, depth) for item in positions]
        if isinstance(raw.get("items"), dict | bool):
            schema["items"] = self._convert(raw["items"], base, depth)
        if schema.get("type") == "array" and not any(isinstance(choice, list) for choice in schema.get("enum", [[]])):
            schema["items"] = {"enum": schema.pop("enum"), **schema.get("items", {})}

    def _add_combinations(self, schema: Schema, raw: dict[str, Any], base: str, depth: int, definition: Any) -> None:
        if isinstance(members := raw.get("allOf"), list) and members:
            inherits = len(members) > 1 or definition is not None or "properties" in raw
            schema["allOf"] = [
                self._reference(member["$ref"], base, as_parent=True)
                if inherits and _is_reference(member)
                else self._convert(member, base, depth)
                for member in members
            ]
        for keyword in ("anyOf", "oneOf"):
            if isinstance(members := raw.get(keyword), list) and members:
                converted = [self._tagged(self._convert(m, base, depth), m, raw, base) for m in members]
                # Authors write oneOf for variants that overlap, and mean that any may match.
                if keyword == "oneOf" and "anyOf" not in schema and not _exclude_each_other(converted):
                    keyword = "anyOf"
                schema[keyword] = converted

    def _is_id_or_object(self, schema: Schema, raw: dict[str, Any], base: str) -> bool:
        """Whether an id's type stands beside a union of objects. No value is both, so authors mean either."""
        members = raw.get("oneOf") or raw.get("anyOf")
        types = set(as_list(schema.get("type", []))) - {"null"}
        if not types or not types <= {"string", "integer", "number"} or not isinstance(members, list):
            return False
        try:
            forms = [self._references.follow(member, base)[0] for member in members]
        except BrokenOperation:
            return False
        return bool(forms) and all(_under(form, "type") == "object" or _under(form, "properties") for form in forms)

    def _reference(self, reference: str, base: str, *, as_parent: bool = False) -> Schema:
        try:
            target, base = self._references.look_up(reference, base)
        except BrokenOperation as error:
            self._report(f"{error}; that value is not checked")
            return {}
        with_subtypes = not as_parent and _has_subtypes(target)
        return self._named(target, base, reference.rpartition("/")[2], with_subtypes)

    def _named(self, target: Any, base: str, name: str, with_subtypes: bool = False) -> Schema:
        identity = id(target), with_subtypes
        if identity not in self._keys:
            key = name if name not in self._targets else f"{name}.{len(self._targets)}"
            self._keys[identity], self._targets[key] = key, (target, base, with_subtypes)
        return {"$ref": REF_PREFIX + self._keys[identity]}

    def _tagged(self, variant: Schema, raw_variant: Any, union: dict[str, Any], base: str) -> Schema:
        """A variant that also demands the discriminator value which selects it."""
        tag, by_value = _discriminator(union)
        if not tag or not _is_reference(raw_variant):
            return variant
        reference = raw_variant["$ref"]
        name = reference.rpartition("/")[2]
        variant = self._reference(reference, base, as_parent=True)
        values = [value for value, target in by_value.items() if target in (reference, name)]
        if _under(union["discriminator"], "defaultMapping") in (reference, name):
            others = _values_of_others(union, by_value, (reference, name))
            return _with_tag(variant, tag, {"not": {"enum": others}}) if others else variant
        if not values and "$ref" in variant:
            # The schema's name is the default value, unless the variant lists its own.
            declared = repr(self._references.look_up(reference, base)[0])
            values = [] if "'enum'" in declared or "'const'" in declared or "'default'" in declared else [name]
        return _with_tag(variant, tag, {"enum": values}) if values and not _is_numeric(values) else variant

    def _family(self, parent: dict[str, Any], base: str, key: str) -> Schema:
        """A parent schema with a discriminator, as the union of its subtypes and itself."""
        tag, by_value = _discriminator(parent)
        targets = {
            value: t if "/" in t or "#" in t or t.endswith(_FILES) else self._schema_reference(t)
            for value, t in by_value.items()
        }
        for name in self._descendants(parent):
            if self._schema_reference(name) not in targets.values():
                targets.setdefault(name, self._schema_reference(name))
        own = self._named(parent, base, key)
        subtypes = [
            _with_tag(self._reference(target, base, as_parent=True), tag, {"enum": [value]}, required=True)
            for value, target in targets.items()
        ]
        if not subtypes:
            return own
        return {**own, "anyOf": [*subtypes, {"properties": {tag: {"not": {"enum": list(targets)}}}}]}

    def _schema_reference(self, name: str) -> str:
        return f"#/definitions/{name}" if "swagger" in self._references.root else f"#/components/schemas/{name}"

    def _descendants(self, parent: Any) -> list[str]:
        names = list(self._children.get(id(parent), ()))
        for name in names:
            names += [child for child in self._children.get(id(self._by_name[name]), ()) if child not in names]
        return names

    @cached_property
    def _by_name(self) -> dict[str, Any]:
        root = self._references.root
        named = root.get("definitions") or _under(root.get("components"), "schemas")
        return named if isinstance(named, dict) else {}

    @cached_property
    def _children(self) -> dict[int, list[str]]:
        """The names of the schemas that extend each schema through `allOf`."""
        named = self._by_name
        children: dict[int, list[str]] = {}
        for name, schema in named.items():
            for member in filter(_is_reference, _members(schema)):
                children.setdefault(id(named.get(member["$ref"].rpartition("/")[2])), []).append(name)
        return children


def _limits_own_keys(raw: dict[str, Any], extra: Any) -> bool:
    """Whether the rule for further keys can stay. Beside a union, it would refuse the variants' own keys."""
    is_union = "oneOf" in raw or "anyOf" in raw
    if extra is False and is_union and "properties" not in raw:
        return False
    return "additionalProperties" in raw or not (is_union or "if" in raw)


def _is_reference(raw: Any) -> bool:
    return isinstance(raw, dict) and isinstance(raw.get("$ref"), str)


def _is_numeric(values: list[str]) -> bool:
    """Mapping keys are always text, but a property that they tag with digits is usually a number."""
    return all(value.isdecimal() for value in values)


def _discriminator(raw: dict[str, Any]) -> tuple[str, dict[str, str]]:
    declared = raw.get("discriminator")
    if not isinstance(declared, dict):
        return (declared if isinstance(declared, str) else ""), {}
    mapping = declared["mapping"] if isinstance(declared.get("mapping"), dict) else {}
    by_value = {value: target for value, target in mapping.items() if isinstance(target, str)}
    return str(declared.get("propertyName") or ""), by_value


def _values_of_others(union: dict[str, Any], by_value: dict[str, str], own: tuple[str, str]) -> list[str]:
    """The discriminator's values that select another variant than the one whose reference and name are `own`."""
    references = [each["$ref"] for each in union.get("oneOf") or union.get("anyOf") or () if _is_reference(each)]
    by_name = {reference.rpartition("/")[2]: reference for reference in references}
    return [value for value, target in {**by_name, **by_value}.items() if target not in own]


def _id_or_object(schema: Schema) -> Schema:
    annotations = {key: value for key, value in schema.items() if key in ANNOTATIONS}
    as_id = {key: value for key, value in schema.items() if key not in (*ANNOTATIONS, "anyOf", "oneOf")}
    return {**annotations, "anyOf": [as_id, *schema.get("anyOf", ()), *schema.get("oneOf", ())]}


def _has_subtypes(raw: Any) -> bool:
    return isinstance(raw, dict) and bool(_discriminator(raw)[0]) and not raw.keys() & {"oneOf", "anyOf"}


def _with_tag(variant: Schema, tag: str, value: Schema, *, required: bool = False) -> Schema:
    return {"allOf": [variant, {"properties": {tag: value}, **({"required": [tag]} if required else {})}]}


def _exclude_each_other(variants: list[Schema]) -> bool:
    """Whether a oneOf says "this key or that one, not both"."""
    if len(variants) > 16:
        return False
    required = [set(variant.get("required", ())) for variant in variants]
    return not any(first <= second for first, second in permutations(required, 2))


def _says_nullable(raw: dict[str, Any]) -> bool:
    """Nothing counts beside a `$ref` in OpenAPI 3.0, so authors also write `allOf: [$ref, {nullable: true}]`."""
    if raw.get("nullable") is True or raw.get("x-nullable") is True:
        return True
    members = _members(raw) if "allOf" in raw else ()
    return any(each.get("nullable") is True and each.keys() <= _KEPT_BESIDE_OLD_REF - {"$ref"} for each in members)


def _members(raw: Any) -> list[dict[str, Any]]:
    members = _under(raw, "allOf")
    return [member for member in members if isinstance(member, dict)] if isinstance(members, list) else []


def _under(raw: Any, key: str) -> Any:
    return raw.get(key) if isinstance(raw, dict) else None


def _nullable(schema: Schema) -> Schema:
    if schema.keys() & {"$ref", "allOf", "anyOf", "oneOf"}:
        constraints = {key: value for key, value in schema.items() if key not in ANNOTATIONS}
        return {**{key: schema[key] for key in schema.keys() & ANNOTATIONS}, "anyOf": [constraints, {"type": "null"}]}
    if "enum" in schema and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    types = schema.get("type", "object" if "properties" in schema else [])
    if types and "null" not in types:
        schema["type"] = [types, "null"] if isinstance(types, str) else [*types, "null"]
    return schema
