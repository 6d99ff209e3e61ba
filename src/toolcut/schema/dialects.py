"""A shown schema in a provider's own dialect: one walker, and a small profile for each dialect.

The input is what `simplify` gives, so it holds no `$ref`, `allOf`, `oneOf` or conditional.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.jsontext import dumps
from toolcut.conventions.notation import regex
from toolcut.model.operation import Schema
from toolcut.schema.portable import LONGEST_DESCRIPTION
from toolcut.schema.resolve import json_type, types_of


class Profile(Struct, frozen=True, kw_only=True):
    keeps: frozenset[str]
    """The constraints that the dialect takes. Any other is told in the description."""
    formats: frozenset[str] = frozenset()
    closed: bool = False
    """Whether every object must name all its keys, and every value its type."""
    fills_every_key: bool = False
    """Whether every key must be required, so that an optional one becomes nullable."""
    open_as_text: bool = False
    """Whether an object that cannot be closed is asked for as JSON text, and not refused."""
    each_tool: Mapping[str, int] = {}
    all_tools: Mapping[str, int] = {}
    """Limits, by the names that the walker counts under: for one tool, and for all those of a request."""


TOOLS, PROPERTIES, OPTIONAL, UNIONS = "strict tools", "properties", "optional properties", "unions"
DEPTH, ENUM_VALUES, CHARACTERS = "levels of nesting", "enum values", "characters of names and values"

_COMMON_FORMATS = frozenset({"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"})
_BOUNDS = frozenset({"minimum", "maximum", "minItems", "maxItems"})

OPENAI_STRICT = Profile(
    keeps=_BOUNDS | {"exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"},
    formats=_COMMON_FORMATS,
    closed=True,
    fills_every_key=True,
    each_tool={PROPERTIES: 5000, DEPTH: 10, ENUM_VALUES: 1000, CHARACTERS: 120_000},
)
ALWAYS_STRICT = replace(OPENAI_STRICT, open_as_text=True, each_tool={})
"""For a host that puts every tool in OpenAI's strict mode, so that none can be left out of it."""
ANTHROPIC_STRICT = Profile(
    keeps=frozenset({"default"}),
    formats=_COMMON_FORMATS | {"uri"},
    closed=True,
    all_tools={TOOLS: 20, OPTIONAL: 24, UNIONS: 16},
)
GEMINI = Profile(keeps=_BOUNDS, formats=frozenset({"date-time", "date", "time"}))

_IN_WORDS = {
    "format": "Format: {}.",
    "pattern": "Must match {}",
    "minimum": "At least {}.",
    "maximum": "At most {}.",
    "exclusiveMinimum": "Above {}.",
    "exclusiveMaximum": "Below {}.",
    "multipleOf": "A multiple of {}.",
    "minLength": "At least {} characters.",
    "maxLength": "At most {} characters.",
    "minItems": "At least {} items.",
    "maxItems": "At most {} items.",
    "enum": "One of {}.",
    "default": "Default: {}.",
}
# A decoder's grammar has no lookaround, flags, backreferences or boundaries, and matches the whole text.
_DECODABLE_PATTERN = regex(r"\^(?!.*(\(\?[^:]|\\[1-9bBkpPAZz])).*\$")
_SCALARS = ("string", "number", "boolean")


class Inexpressible(Exception):
    """The dialect has no way to say this schema. The message says which part."""


def translate(schema: Schema, profile: Profile, spent: Counter[str] | None = None) -> Schema:
    """A tool's input schema in the dialect. Raises Inexpressible.

    `spent` is what earlier tools of the same request used of `all_tools`; this one's share is added to it.
    """
    walker = _Walker(profile)
    translated = {"type": "object", **walker.members(schema, "", 1)}
    total = walker.counts + (spent or Counter())
    for limits, counts, holder in ((profile.each_tool, walker.counts, "tool"), (profile.all_tools, total, "request")):
        for name, most in limits.items():
            if counts[name] > most:
                raise Inexpressible(f"a {holder} may have at most {most} {name}")
    if spent is not None:
        spent.update(walker.counts)
    return translated


def noted(schema: Schema, *notes: str) -> Schema:
    """`schema` with `notes` after its description, which gives way if both do not fit."""
    if not notes:
        return schema
    tail = " ".join(notes)[:LONGEST_DESCRIPTION]
    own = schema.get("description", "")[: max(LONGEST_DESCRIPTION - len(tail) - 1, 0)]
    return {**schema, "description": f"{own} {tail}".strip()}


class _Walker:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self.counts = Counter({TOOLS: 1})

    def members(self, schema: Schema, place: str, depth: int) -> Schema:
        profile, required = self._profile, schema.get("required", [])
        properties = {}
        for name, child in schema.get("properties", {}).items():
            self.counts.update({PROPERTIES: 1, CHARACTERS: len(name), OPTIONAL: name not in required})
            is_filled = profile.fills_every_key and name not in required
            properties[name] = self._value(child, f"{place}.{name}" if place else name, depth, is_filled)
        self.counts[DEPTH] = max(self.counts[DEPTH], depth)
        members: Schema = {"properties": properties} if properties or not place else {}
        if required or profile.fills_every_key:
            members["required"] = list(properties) if profile.fills_every_key else required
        extra = False if profile.closed else schema.get("additionalProperties")
        if extra is not None:
            members["additionalProperties"] = self._value(extra, place, depth) if isinstance(extra, dict) else extra
        return members

    def _value(self, schema: Schema, place: str, depth: int, nullable: bool = False) -> Schema:
        given = self._alternatives(schema, place)
        nullable = nullable or any("null" in types_of(form) for form in given)
        forms = [
            self._form(form, kind, place, depth) for form in given for kind in types_of(form) or [""] if kind != "null"
        ]
        self.counts[UNIONS] += len(forms) + nullable > 1
        if len(forms) == 1 and not nullable:
            value = forms[0]
        elif len(forms) == 1 and "type" in forms[0] and "enum" not in forms[0]:
            value = {**forms[0], "type": [forms[0]["type"], "null"]}
        else:
            # Providers disagree on null inside an enum, and all take it as a variant of its own.
            value = {"anyOf": [*forms, {"type": "null"}] if nullable else forms}
        # One form's notes belong with the description. Those of several stay with the form that each is about.
        notes = [(value if "anyOf" not in value else forms[0]).pop("description", "")] if len(forms) == 1 else []
        if "default" in schema:
            if "default" in self._profile.keeps and "anyOf" not in value:
                value["default"] = schema["default"]
            else:
                notes.append(_in_words("default", schema["default"]))
        if "description" in schema:
            value["description"] = schema["description"]
        return noted(value, *filter(None, notes))

    def _alternatives(self, schema: Schema, place: str) -> list[Schema]:
        forms: list[Schema] = schema.get("anyOf") or [{k: v for k, v in schema.items() if k != "description"}]
        if not self._profile.closed or all(map(types_of, forms)):
            return forms
        if not self._profile.open_as_text:
            raise Inexpressible(f"{place} takes a value of any type")
        return [{"type": kind} for kind in _SCALARS]

    def _form(self, form: Schema, kind: str, place: str, depth: int) -> Schema:
        """One type's share of `form`. Its default is left to the caller."""
        value: Schema = {"type": kind} if kind else {}
        notes = [form["description"]] if "description" in form else []
        if kind == "object" and self._profile.closed and (form.get("additionalProperties") or "properties" not in form):
            if not self._profile.open_as_text:
                raise Inexpressible(f"{place} is an object whose keys are not all listed")
            shape = {key: form[key] for key in ("properties", "required", "additionalProperties") if key in form}
            note = f"An object, as JSON text: {dumps(shape)}." if shape else "An object, as JSON text."
            return noted({"type": "string"}, *notes, note)
        for keyword in _IN_WORDS:
            if keyword in form and keyword != "default":
                given = _of_type(form["enum"], kind) if keyword == "enum" else form[keyword]
                if self._takes(keyword, given):
                    value[keyword] = given
                else:
                    notes.append(_in_words(keyword, given))
        self.counts[ENUM_VALUES] += len(value.get("enum", ()))
        self.counts[CHARACTERS] += sum(len(str(each)) for each in value.get("enum", ()))
        if kind == "array":
            value["items"] = self._value(form.get("items", {}), f"{place}[]", depth + 1)
        elif kind == "object":
            value.update(self.members(form, place, depth + 1))
        return noted(value, *notes)

    def _takes(self, keyword: str, given: Any) -> bool:
        if keyword == "format":
            return given in self._profile.formats
        if keyword == "enum":
            return bool(given) and all(map(_is_plain_choice, given))
        return keyword in self._profile.keeps and (keyword != "pattern" or bool(_DECODABLE_PATTERN.fullmatch(given)))


def _of_type(values: list[Any], kind: str) -> list[Any]:
    return [each for each in values if json_type(each) == kind or (kind, json_type(each)) == ("number", "integer")]


def _is_plain_choice(value: Any) -> bool:
    """A decoder's grammar holds neither text that needs an escape nor a whole object."""
    return dumps(value) == f'"{value}"' if isinstance(value, str) else not isinstance(value, dict | list)


def _in_words(keyword: str, given: Any) -> str:
    if keyword == "enum":
        return _IN_WORDS[keyword].format(", ".join(map(dumps, given)))
    return _IN_WORDS[keyword].format(given if keyword in ("format", "pattern") else dumps(given))
