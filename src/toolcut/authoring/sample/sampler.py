"""Seeded, plausible values that a schema accepts."""

from collections.abc import Iterator
from itertools import chain
from random import Random
from typing import Any

from jsonschema_rs import Validator

from toolcut.authoring.sample.numbers import number
from toolcut.authoring.sample.patterns import candidates
from toolcut.authoring.sample.text import names_an_address, realistic
from toolcut.model.operation import Definitions, Schema
from toolcut.schema.files import is_file
from toolcut.schema.resolve import ANNOTATIONS, allows, merge, resolve, types_of
from toolcut.schema.validate import Direction, validator

# What cannot be met by construction is met by trying again.
_BY_TRIAL = frozenset({"oneOf", "not", "if", "allOf", "dependentSchemas", "patternProperties", "propertyNames"})
_SCALAR_RULES = (
    "type",
    "enum",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "multipleOf",
    "not",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
)
_TRIES, _DEEPEST, _OPTIONAL_VALUES, _ALL_VALUES, _LONGEST = 12, 24, 400, 20_000, 100_000
_ALL_CHARACTERS, _FEW_VALUES = 2_000_000, 50


def sample(schema: Schema, definitions: Definitions | None = None, *, seed: object = 0, depth: int = 2) -> Any:
    """One value to send. See `Sampler.value`."""
    return Sampler(definitions or {}).value(schema, seed=seed, depth=depth)


class Sampler:
    """Makes values for the schemas of one API. A request has no readOnly property, and a reply no writeOnly one."""

    def __init__(self, definitions: Definitions, direction: Direction = "request") -> None:
        self.definitions = definitions
        self.direction: Direction = direction
        # Keyed by identity, so each entry holds on to its schema.
        self._resolved: dict[int, tuple[Schema, Schema]] = {}
        self._validators: dict[object, tuple[Schema, Validator]] = {}
        self._too_large: dict[tuple[int, int], Schema] = {}

    def value(self, schema: Schema, name: str = "", *, seed: object = 0, depth: int = 2, examples: bool = True) -> Any:
        """The same seed gives the same value. Optional properties are filled in down to `depth` levels.

        `name` is the field's, which makes text fit it. A schema that nothing satisfies, or only a huge value,
        gives a value that it refuses.
        """
        random = Random(f"{seed}/{name}")
        if (key := (id(schema), depth)) not in self._too_large:
            draw = _Draw(self, random, examples, _ALL_VALUES)
            value = draw.value(schema, name, depth, 0)
            if not draw.is_spent or self.check(schema).is_valid(value):
                return value
            self._too_large[key] = schema
        # A short wrong value says as much as a long one, whose every fault a validator would list.
        return _Draw(self, random, examples, _FEW_VALUES).value(schema, name, depth, 0)

    def resolved(self, schema: Schema) -> Schema:
        if "$ref" not in schema and "allOf" not in schema:
            return schema
        if id(schema) not in self._resolved:
            self._resolved[id(schema)] = schema, resolve(schema, self.definitions)
        return self._resolved[id(schema)][1]

    def check(self, schema: Schema) -> Validator:
        key = repr(schema) if len(schema) == 1 and "$ref" in schema else id(schema)
        return self._validator(key, schema)

    def fits_scalar(self, schema: Schema, value: Any) -> bool:
        """As `check`, for a resolved schema with no union; and far cheaper, since many fields have the same rules."""
        rules = {key: schema[key] for key in _SCALAR_RULES if key in schema}
        return self._validator(repr(rules), rules).is_valid(value)

    def _validator(self, key: object, schema: Schema) -> Validator:
        if key not in self._validators:
            self._validators[key] = schema, validator(schema, self.definitions, self.direction)
        return self._validators[key][1]


class _Draw:
    """The making of one value. `depth` counts down the levels that get optional parts, and `level` counts up."""

    def __init__(self, sampler: Sampler, random: Random, examples: bool, most_values: int) -> None:
        self._most_values = most_values
        self._sampler = sampler
        self._random = random
        self._examples = examples
        self._is_request = sampler.direction == "request"
        self._made = 0
        self._characters = 0

    @property
    def is_spent(self) -> bool:
        return self._made > self._most_values or self._characters > _ALL_CHARACTERS

    def value(self, schema: Schema, name: str, depth: int, level: int) -> Any:
        return self._checked(self._sampler.resolved(schema), name, depth, level)

    def _checked(self, schema: Schema, name: str, depth: int, level: int, is_lasting: bool = True) -> Any:
        self._made += 1
        if level > _DEEPEST or self.is_spent:
            return None
        depth = depth if self._made < _OPTIONAL_VALUES else min(depth, 0)
        value = self._unchecked(schema, name, depth, level)
        if not _BY_TRIAL.isdisjoint(schema):
            sampler = self._sampler
            check = sampler.check(schema) if is_lasting else validator(schema, sampler.definitions, sampler.direction)
            for attempt in range(_TRIES):
                if self.is_spent or check.is_valid(value):
                    break
                value = self._unchecked(self._branched(schema), name, (depth, 0, 1)[attempt % 3], level, attempt + 1)
        return value

    def _branched(self, schema: Schema) -> Schema:
        """`schema` with one side of its condition, and whatever else could not be merged, taken as its own."""
        parts = [*schema.get("allOf", ()), *schema.get("dependentSchemas", {}).values()]
        self._random.shuffle(parts)
        for holder in [schema, *parts]:
            sides = self._random.choice((("if", "then"), ("else",))) if "if" in holder else ()
            parts += [holder[side] for side in sides if side in holder]
        for part in parts:
            part = self._sampler.resolved(part)
            members = part.get("oneOf") or part.get("anyOf") or [{}]
            own = {key: value for key, value in part.items() if key not in ("oneOf", "anyOf", "if", "then", "else")}
            schema = merge(merge(schema, own), self._sampler.resolved(self._random.choice(members)))
        return schema

    def _unchecked(self, schema: Schema, name: str, depth: int, level: int, attempt: int = 0) -> Any:
        if "enum" in schema:
            return self._counted(self._choice(schema))
        if union := next((key for key in ("oneOf", "anyOf") if key in schema), None):
            member = self._member(schema[union], types_of(schema), depth, attempt)
            shared = {key: value for key, value in schema.items() if key != union}
            if shared.keys() <= ANNOTATIONS - {"examples"}:
                return self._checked(member, name, depth, level + 1)
            return self._checked(merge(shared, member), name, depth, level + 1, is_lasting=False)
        if is_file(schema):
            return {"filename": realistic("filename", "", self._random), "content": realistic("text", "", self._random)}
        kinds = types_of(schema) or [_implied_type(schema)]
        kind = next((each for each in kinds if each != "null"), "null")
        if kind == "null" or (depth < 0 and kind == "object" and "null" in kinds and not attempt):
            return None
        if kind == "object":
            return self._object(schema, name, depth, level, attempt)
        if kind == "array":
            return self._array(schema, name, depth, level)
        return self._counted(self._scalar(schema, name, kind, may_use_example=self._examples and not attempt))

    def _counted(self, value: Any) -> Any:
        self._characters += len(str(value))
        return value

    def _scalar(self, schema: Schema, name: str, kind: str, *, may_use_example: bool) -> Any:
        examples = schema.get("examples", ())[:3] if may_use_example else ()
        for example in examples:
            is_usable = isinstance(example, str | int | float) and example != ""
            is_harmless = not (self._is_request and names_an_address(example))
            if is_usable and is_harmless and self._sampler.fits_scalar(schema, example):
                return example
        if kind == "boolean":
            return self._random.random() < 0.5
        return self._text(schema, name) if kind == "string" else number(schema, name, kind == "integer", self._random)

    def _choice(self, schema: Schema) -> Any:
        fits = self._sampler.fits_scalar
        members = [self._sampler.resolved(each) for each in schema.get("oneOf") or schema.get("anyOf") or [{}]]
        fitting = [each for each in schema["enum"][:50] if fits(schema, each) and any(fits(m, each) for m in members)]
        return self._random.choice([each for each in fitting if each not in (None, "")] or fitting or schema["enum"])

    def _member(self, members: list[Schema], kinds: list[str], depth: int, attempt: int) -> Schema:
        options = [self._sampler.resolved(each) for each in self._random.sample(members, min(len(members), 8))]
        options = [
            each for each in options if any(allows(kinds, k) for k in types_of(each) or kinds or [""])
        ] or options
        if attempt:
            return options[0]

        def cost(option: Schema) -> tuple[bool, bool]:
            is_blank = types_of(option) == ["null"] or option.get("enum") == [""] or option.get("not") == {}
            is_nested = "properties" in option or (depth < -4 and ("anyOf" in option or "oneOf" in option))
            # Far down, the simplest member is what ends a recursive schema.
            return (is_nested, is_blank) if depth < (0 if self._is_request else 1) else (is_blank, False)

        return min(options, key=cost)

    def _object(self, schema: Schema, holder: str, depth: int, level: int, attempt: int) -> dict[str, Any]:
        properties, extra = schema.get("properties", {}), schema.get("additionalProperties", {})
        usable = [name for name, child in properties.items() if self._may_hold(child)]
        least, most = schema.get("minProperties", 0), schema.get("maxProperties", _LONGEST)
        has_optional = not set(usable) <= set(schema.get("required", ()))
        if self._is_request and level and has_optional and depth > -3:
            least = max(least, min(1, most))  # Like an empty list, an empty object cannot be written in a form.
        names = self._choose_keys(schema, usable, (least, most), depth, attempt)
        children = {name: properties.get(name, extra or {}) for name in (*usable, *names) if name in names}
        if _is_map(schema) and depth > 0 and not attempt:
            least = max(least, min(1, most))
        for key, child in self._further_keys(schema, least - len(children)):
            children.setdefault(key, child)
        self._characters += sum(map(len, children))
        told = {"name": f"{holder}_name"}  # A customer's name and a file's are not alike.
        return {name: self.value(child, told.get(name, name), depth - 1, level + 1) for name, child in children.items()}

    def _may_hold(self, child: Schema) -> bool:
        resolved = self._sampler.resolved(child)
        return not resolved.get("readOnly" if self._is_request else "writeOnly") and resolved.get("not") != {}

    def _choose_keys(
        self, schema: Schema, usable: list[str], bounds: tuple[int, int], depth: int, attempt: int
    ) -> list[str]:
        """The required keys, as many optional ones as `depth` and `bounds` ask for, and those that they need."""
        required, (least, most) = schema.get("required", ()), bounds
        names = [name for name in required if name in usable or name not in schema.get("properties", {})]
        optional = [name for name in usable if name not in required]
        wanted = [name for name in optional if not attempt or self._random.random() < 0.5] if depth > 0 else []
        if len(names) + len(wanted) < least:
            wanted = optional[: least - len(names)]
        names += wanted[: most - len(names)]
        for name in names:
            names += [other for other in schema.get("dependentRequired", {}).get(name, ()) if other not in names]
        return names

    def _further_keys(self, schema: Schema, count: int) -> Iterator[tuple[str, Schema]]:
        pattern, child = next(iter(schema.get("patternProperties", {}).items()), (None, None))
        rules = {"type": "string", **self._sampler.resolved(schema.get("propertyNames", {}))}
        for _ in range(min(count, _OPTIONAL_VALUES)):
            key = self.value({**rules, "pattern": pattern} if pattern else rules, "", 0, _DEEPEST - 2)
            yield str(key), child or schema.get("additionalProperties") or {}

    def _array(self, schema: Schema, name: str, depth: int, level: int) -> list[Any]:
        fixed, each = schema.get("prefixItems", []), schema.get("items", {})
        if "contains" in schema:
            fixed = [*fixed, {"allOf": [each, schema["contains"]]}]
        usual = len(fixed) if fixed or each.get("not") == {} else self._usual_length(depth)
        count = min(max(usual, schema.get("minItems", 0)), schema.get("maxItems", _LONGEST), _ALL_VALUES)
        items: list[Any] = []
        examples = self._examples
        for attempt in range(count * _TRIES):
            if len(items) == count or self.is_spent:
                break
            item = self.value(fixed[len(items)] if len(items) < len(fixed) else each, name, depth, level + 1)
            is_owed = not schema.get("uniqueItems") and len(items) < max(schema.get("minItems", 0), len(fixed))
            if item not in items[-100:] or is_owed:
                items.append(item)
            elif attempt > 2 and len(items) >= schema.get("minItems", 0):
                break
            self._examples = False  # One example would make every item the same.
        self._examples = examples
        return items

    def _usual_length(self, depth: int) -> int:
        if not self._is_request:
            return 1 if depth >= 0 else 0
        if depth > 0:
            return 2
        return 1 if depth > -3 else 0  # An empty list cannot be told from none in a query or a form.

    def _text(self, schema: Schema, name: str) -> str:
        shortest, longest = min(schema.get("minLength", 0), _LONGEST), schema.get("maxLength", _LONGEST)
        format = schema.get("format") or schema.get("contentEncoding") or ""
        text = realistic(name, format, self._random)
        fitted = text[:longest].strip().ljust(shortest, "x")
        if "pattern" not in schema:
            return fitted
        tried = chain([fitted], candidates(schema["pattern"], max(shortest, min(1, longest)), longest, self._random))
        return next((each for each in chain(tried, [""]) if self._sampler.fits_scalar(schema, each)), fitted)


def _is_map(schema: Schema) -> bool:
    return not schema.get("properties") and bool(schema.get("additionalProperties") or "patternProperties" in schema)


def _implied_type(schema: Schema) -> str:
    if schema.keys() & {"required", "minProperties", "patternProperties", "dependentRequired"}:
        return "object"
    if schema.keys() & {"minItems", "contains"}:
        return "array"
    return "number" if schema.keys() & {"minimum", "maximum", "multipleOf"} else "string"
