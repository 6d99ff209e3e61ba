"""The schema that a model is shown: self-contained, portable, and within a budget."""

from typing import Any

from toolcut.common.jsontext import encode
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.portable import LONGEST_DESCRIPTION, PORTABLE_KEY
from toolcut.schema.prose import brief, clipped
from toolcut.schema.resolve import (
    ANNOTATIONS,
    alternatives,
    as_one_object,
    is_marked,
    ref_key,
    resolve,
    types_of,
    union_of,
    variants,
)

_KEPT = (
    *("format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "default"),
)
# Most arguments are plain scalars, which need no walk.
_SCALARS = ("string", "integer", "number", "boolean")
_PLAIN_KEYS = frozenset({"type", *_KEPT, *ANNOTATIONS})
_SILENT_FORMATS = frozenset({"int32", "int64", "float", "double", "string", "text", "integer", "boolean", "enum"})
# Bounds that only restate a machine type or a storage limit tell a model nothing.
_HUGE_BOUND = 2**31 - 1
_ROOMY_LENGTH = 1000
_LONGEST_PATTERN = 80
_DEPTHS = (5, 3, 2, 1)
_NESTED_ENUM, _TOP_ENUM = 25, 80
_MOST_VARIANTS = 4
_SUMMARY_SIZE = 200
_MOST_EXPLAINED, _MEANINGS = 8, "x-meanings"
# Arrays cost no depth, so unions of them need a bound of their own.
_LONGEST_TRAIL, _LAST_BUDGET = 12, 20_000

_KnownForms = dict[object, tuple[Schema, list[Schema]]]
"""The variants that earlier attempts worked out. Holding each schema keeps its id from being reused."""


class _OverBudget(Exception):
    pass


def simplify(schema: Schema, definitions: Definitions, budget: int, every_value: bool = False) -> tuple[Schema, bool]:
    """The most detailed view of `schema` within about `budget` characters, and whether structure was left out.

    The view's `description` holds only notes on what was left out; the caller puts its own text first.
    Long enums are cut to a few examples unless `every_value` is set.
    """
    if schema.get("type") in _SCALARS and schema.keys() <= _PLAIN_KEYS:
        kind = schema["type"]
        return {"type": kind, **{k: v for k, v in schema.items() if k in _KEPT and _informs(k, v, kind)}}, False
    attempts = [(_DEPTHS[0], True), (2, True), *((depth, False) for depth in _DEPTHS)]
    known: _KnownForms = {}
    for depth, with_descriptions in attempts:
        view = _View(definitions, known, budget, with_descriptions, every_value)
        try:
            return view.of(schema, depth, (), top=True), view.summarized
        except _OverBudget:
            continue
    view = _View(definitions, known, _LAST_BUDGET, False, False)
    try:
        return view.of(schema, 0, (), top=True), view.summarized
    except _OverBudget:
        return {"description": "Has too many forms to list."}, True


def described(schema: Schema, text: str) -> Schema:
    """`schema` with `text` before its own notes."""
    joined = " ".join(filter(None, (text, schema.get("description"))))
    return {**schema, "description": clipped(joined, LONGEST_DESCRIPTION)} if joined else schema


class _View:
    def __init__(
        self, definitions: Definitions, known: _KnownForms, budget: int, with_descriptions: bool, every_value: bool
    ) -> None:
        self._known = known
        self._definitions = definitions
        self._budget = budget
        self._with_descriptions = with_descriptions
        self._every_value = every_value
        self.summarized = False

    def of(self, schema: Schema, depth: int, trail: tuple[str, ...], top: bool = False) -> Schema:
        """`depth` is how many more levels of objects are spelled out; `trail` holds the definitions entered."""
        if entered := _refs_of(schema):
            if any(key in trail for key in entered) or len(trail) > _LONGEST_TRAIL:
                return self._repeated(schema)
            trail = (*trail, *entered)
        forms = self._forms(schema)
        nullable = any("null" in types_of(form) for form in forms)
        forms = _with_enums_joined([form for form in forms if types_of(form) != ["null"]])
        forms = self._join_objects(forms, depth)
        views = [self._form(form, kind, depth, trail, top) for form in forms for kind in _kinds(form)]
        view = views[0] if len(views) == 1 else _union(views)
        if "default" in schema and schema["default"] is not None and "default" not in view:
            view = {**view, "default": schema["default"]}
        return _or_null(view) if nullable else view

    def _join_objects(self, forms: list[Schema], depth: int) -> list[Schema]:
        """The variants, with their objects as one where telling them apart would cost more than it says."""
        objects = [form for form in forms if "object" in types_of(form) and form.get("properties")]
        if len(objects) > 1 and (depth == 0 or len(objects) > _MOST_VARIANTS or _same_keys(objects)):
            others = [form for form in forms if not any(form is each for each in objects)]
            return [as_one_object(objects, self._definitions), *others]
        return forms

    def _forms(self, schema: Schema) -> list[Schema]:
        key = schema["$ref"] if schema.keys() == {"$ref"} else id(schema)
        if key not in self._known:
            self._known[key] = schema, variants(schema, self._definitions)
        return self._known[key][1]

    def _form(self, form: Schema, kind: str | None, depth: int, trail: tuple[str, ...], top: bool) -> Schema:
        view: Schema = {"type": kind} if kind else {}
        view.update((key, form[key]) for key in _KEPT if key in form and _informs(key, form[key], kind))
        if "enum" in form:
            view = self._choices(view, form["enum"], _TOP_ENUM if top else _NESTED_ENUM)
            if form.get(_MEANINGS) and (top or self._with_descriptions):
                view["description"] = form[_MEANINGS]
        self._spend(len(encode(view)))
        if kind == "array":
            items = form.get("items") or {"anyOf": form.get("prefixItems") or [{}]}
            view["items"] = self.of(items, depth, (*trail, ""), top)
        elif kind == "object":
            view.update(self._members(form, depth, trail))
        return view

    def _choices(self, view: Schema, values: list[Any], most: int) -> Schema:
        values = [value for value in values if value is not None]
        view = {key: view[key] for key in ("type", "default") if key in view}
        if len(values) <= most or self._every_value:
            return {**view, "enum": values}
        self.summarized = True
        return {**view, "description": f"One of {len(values)} values, such as {_listed(map(str, values[:5]), 120)}."}

    def _members(self, form: Schema, depth: int, trail: tuple[str, ...]) -> Schema:
        form = as_one_object([form], self._definitions)
        properties = {
            name: child
            for name, child in form.get("properties", {}).items()
            if not is_marked(child, "readOnly", self._definitions)
        }
        required = [name for name in form.get("required", ()) if name in properties]
        if properties and depth == 0:
            return self._summary(properties, required)
        members: Schema = {}
        # Some providers refuse a whole request over one odd key, so those are told in words.
        odd = {name: child for name, child in properties.items() if not PORTABLE_KEY.fullmatch(name)}
        if plain := {name: child for name, child in properties.items() if name not in odd}:
            members["properties"] = {name: self._property(name, child, depth, trail) for name, child in plain.items()}
        if shown_required := [name for name in required if name in plain]:
            members["required"] = shown_required
        if odd:
            members["description"] = self._summary(odd, required, "Also takes")["description"]
        if values := form.get("additionalProperties"):
            members["additionalProperties"] = self.of(values, max(depth - 1, 0), (*trail, "")) or True
        elif odd:
            members["additionalProperties"] = True
        return members

    def _property(self, name: str, schema: Schema, depth: int, trail: tuple[str, ...]) -> Schema:
        view = self.of(schema, depth - 1, trail)
        text = brief(description_of(schema, self._definitions), 90, 200) if self._with_descriptions else ""
        self._spend(len(name) + len(text) + (20 if text else 4))
        return described(view, text)

    def _summary(self, properties: dict[str, Schema], required: list[str], lead: str = "Keys:") -> Schema:
        self.summarized = True
        names = sorted(properties, key=lambda name: name not in required)
        text = f"{lead} {_listed((f'{n} (required)' if n in required else n for n in names), _SUMMARY_SIZE)}."
        self._spend(len(text) + 16)
        return {"description": text}

    def _repeated(self, schema: Schema) -> Schema:
        kinds = [kind for form in self._forms(schema) for kind in _kinds(form)]
        self._spend(60)
        note = "Same shape as the enclosing value of this kind, to any depth."
        return {"type": "object", "description": note} if set(kinds) == {"object"} else {"description": note}

    def _spend(self, characters: int) -> None:
        self._budget -= characters
        if self._budget < 0:
            raise _OverBudget


def description_of(schema: Schema, definitions: Definitions) -> str:
    """A schema's own description, or else that of its first described variant."""
    resolved = resolve(schema, definitions)
    members = (resolve(member, definitions) for member in alternatives(resolved))
    return str(resolved.get("description") or next((m["description"] for m in members if m.get("description")), ""))


def _refs_of(schema: Schema) -> list[str]:
    if "$ref" in schema:
        return [ref_key(schema)]
    return [key for keyword in ("allOf", "anyOf", "oneOf") for s in schema.get(keyword, ()) for key in _refs_of(s)]


def _kinds(form: Schema) -> list[str | None]:
    kinds: list[str | None] = [kind for kind in types_of(form) if kind != "null"]
    if not kinds or ("enum" in form and len(kinds) > 1):
        return [None]
    return kinds


def _same_keys(objects: list[Schema]) -> bool:
    """Whether variants differ only in what they require, so that spelling out each would repeat them."""
    return all(form["properties"] == objects[0]["properties"] for form in objects)


def _informs(key: str, value: Any, kind: str | None) -> bool:
    if key == "default":
        return value is not None and value != "" and len(encode(value)) <= 100
    if key == "format":
        return value not in _SILENT_FORMATS
    if key == "pattern":
        return kind == "string" and len(value) <= _LONGEST_PATTERN
    if key.endswith("Length"):
        return kind == "string" and 1 < value < _ROOMY_LENGTH
    if key.endswith("Items"):
        return kind == "array" and 0 < value < _ROOMY_LENGTH
    return kind in ("integer", "number") and abs(value) < _HUGE_BOUND


def _with_enums_joined(forms: list[Schema]) -> list[Schema]:
    """The enums of one type as one enum. A union of constants is how authors say what each value means."""
    if len(forms) == 1:
        return forms
    groups: dict[object, list[Schema]] = {}
    for index, form in enumerate(forms):
        groups.setdefault(tuple(_kinds(form)) if "enum" in form else index, []).append(form)
    return [group[0] if len(group) == 1 else _one_enum(group) for group in groups.values()]


def _one_enum(forms: list[Schema]) -> Schema:
    values = {encode(value): value for form in forms for value in form["enum"]}
    meanings = [
        f"{form['enum'][0]}: {brief(text, 0, 80)}"
        for form in forms
        if len(forms) <= _MOST_EXPLAINED and len(form["enum"]) == 1
        if (text := form.get("description") or form.get("title")) and text != form["enum"][0]
    ]
    return {**forms[0], "enum": list(values.values()), _MEANINGS: " ".join(meanings)}


def _union(views: list[Schema]) -> Schema:
    views = list({encode(view): view for view in views}.values())
    return {} if {} in views else union_of(views)


def _or_null(view: Schema) -> Schema:
    if "anyOf" in view:
        return {**view, "anyOf": [*view["anyOf"], {"type": "null"}]}
    if "enum" in view:
        view = {**view, "enum": [*view["enum"], None]}
    return {**view, "type": [view["type"], "null"]} if "type" in view else view


def _listed(names: Any, most: int) -> str:
    names = list(names)
    shown: list[str] = []
    for name in names:
        most -= len(name) + 2
        if most < 0:
            return ", ".join([*shown, f"and {len(names) - len(shown)} more"])
        shown.append(name)
    return ", ".join(shown)
