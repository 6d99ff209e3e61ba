"""Validators for full, original schemas. Their library is imported on first use, which listing tools seldom is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal
from uuid import UUID

from toolcut.model.operation import Definitions, Schema
from toolcut.schema.resolve import (
    ANNOTATIONS,
    REF_PREFIX,
    alternatives,
    conjuncts,
    is_marked,
    list_children,
    map_children,
    ref_key,
    resolve,
    variants,
)

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

Direction = Literal["request", "reply"]
_MOST_BRANCHES = 10_000


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def check(text: str) -> bool:
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return check


# Real APIs take more than their `format` says (a date for a date-time, a UUID without dashes),
# so only values that no reading could accept are refused.
_FORMATS = {
    "date": _parses(datetime.fromisoformat),
    "date-time": _parses(lambda text: datetime.fromisoformat(text.upper())),
    "uuid": _parses(UUID),
    "email": lambda text: "@" in text or not text,
}


def validator(schema: Schema, definitions: Definitions, direction: Direction = "request") -> Validator:
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator(
        _Bundle(definitions, direction).of(schema), formats=_FORMATS, validate_formats=True, offline=True
    )


def leaf_errors(check: Validator, value: Any) -> Iterator[ValidationError]:
    """Each fault of `value`. Of a union's branches, only the one that came closest is reported."""
    for error in check.iter_errors(value):
        yield from _closest(error)


def _closest(error: ValidationError) -> list[ValidationError]:
    from jsonschema_rs import ValidationErrorKind

    if not isinstance(error.kind, ValidationErrorKind.AnyOf | ValidationErrorKind.OneOfNotValid):
        return [error]
    depth = len(error.instance_path)

    def distance(branch: list[ValidationError]) -> tuple[bool, bool, int]:
        wrong_type = any(e.kind.name == "type" and len(e.instance_path) == depth for e in branch)
        wrong_tag = any(e.kind.name in ("enum", "not") and len(e.instance_path) == depth + 1 for e in branch)
        return wrong_type, wrong_tag, len(branch)

    branches = [[leaf for fault in branch for leaf in _closest(fault)] for branch in error.kind.context]
    return min(branches, key=distance, default=[]) or [error]


@lru_cache(maxsize=4096)
def compiles(pattern: str) -> bool:
    return is_valid_schema({"pattern": pattern})


def is_valid_schema(schema: Schema) -> bool:
    from jsonschema_rs import Draft202012Validator, ReferencingError

    try:
        Draft202012Validator(schema, offline=True)
    except (ValueError, ReferencingError):
        return False
    return True


def _with_one_enum(branches: list[Schema]) -> list[Schema]:
    """A union of constants as one branch, so that a fault lists every value and not only the first."""
    constants = [each for each in branches if "enum" in each and each.keys() <= {"enum", "type"}]
    if len(constants) < 2:
        return branches
    others = [each for each in branches if "enum" not in each or not each.keys() <= {"enum", "type"}]
    return [{"enum": [value for each in constants for value in each["enum"]]}, *others]


class UnionSize:
    """The judge of which unions are too large to validate. Of those, only what the outer levels say is checked."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._counted: dict[str, int] = {}
        self._harmless: set[str] = set()

    def is_too_large(self, schema: Schema) -> bool:
        return bool(alternatives(schema)) and self._branches(schema) > _MOST_BRANCHES

    def holds_too_large(self, schema: Schema) -> bool:
        """Whether such a union is anywhere inside."""
        pending, entered = [schema], set[str]()
        for each in pending:
            if self.is_too_large(each):
                return True
            if "$ref" in each and (key := ref_key(each)) not in entered and key not in self._harmless:
                entered.add(key)
                pending.append(self._definitions[key])
            pending += list_children(each)
        self._harmless |= entered
        return False

    def _branches(self, schema: Schema) -> int:
        """How many branches one value is tried against. Unions of unions multiply, and the validator tries them all."""
        members = (*alternatives(schema), *schema.get("allOf", ()))
        count = sum(map(self._branches, members))
        if "$ref" in schema:
            if (key := ref_key(schema)) not in self._counted:
                self._counted[key] = 1
                self._counted[key] = self._branches(self._definitions[key])
            count += self._counted[key]
        return count or 1


class _Bundle:
    """A schema with the definitions that it reaches, made self-contained.

    Each `allOf` is merged, because authors use it for inheritance: a parent's `additionalProperties: false`
    is not meant to forbid the child's properties, and `required` may name a parent's readOnly property.
    """

    def __init__(self, definitions: Definitions, direction: Direction) -> None:
        self._definitions = definitions
        self._exempt = "readOnly" if direction == "request" else "writeOnly"
        self._keys: dict[object, str] = {}
        self._reached: list[Schema] = []
        self._size = UnionSize(definitions)

    def of(self, schema: Schema) -> Schema:
        root = self._convert(schema)
        # The list grows while it is read, which keeps recursive schemas off the stack.
        converted = [self._convert_resolved(resolve(reached, self._definitions)) for reached in self._reached]
        return {**root, "$defs": {str(index): each for index, each in enumerate(converted)}}

    def _convert(self, schema: Schema) -> Schema:
        if "$ref" not in schema and "allOf" not in schema:
            return self._convert_resolved(schema)
        is_plain_ref = schema.keys() - ANNOTATIONS == {"$ref"}
        identity = ref_key(schema) if is_plain_ref else tuple(map(id, conjuncts(schema)))
        if identity not in self._keys:
            self._keys[identity] = f"{REF_PREFIX}{len(self._reached)}"
            self._reached.append(schema)
        return {"$ref": self._keys[identity]}

    def _convert_resolved(self, schema: Schema) -> Schema:
        if self._size.is_too_large(schema):
            schema = {"anyOf": variants(schema, self._definitions)}
        converted = map_children({key: schema[key] for key in schema if key not in ANNOTATIONS}, self._convert)
        if "anyOf" in converted:
            converted["anyOf"] = _with_one_enum(converted["anyOf"])
        converted.pop("contentMediaType", None)
        converted.pop("contentEncoding", None)
        if converted.get("format") not in _FORMATS:
            converted.pop("format", None)
        if "pattern" in converted and not compiles(converted["pattern"]):
            del converted["pattern"]
        if not all(map(compiles, converted.get("patternProperties", ()))):
            del converted["patternProperties"]
            converted.pop("additionalProperties", None)
        # A union's branches often only list which of the shared properties they require.
        for holder in (converted, *alternatives(converted)):
            if "required" in holder:
                properties = schema.get("properties", {})
                holder["required"] = [
                    name
                    for name in holder["required"]
                    if not is_marked(properties.get(name, {}), self._exempt, self._definitions)
                ]
        return converted
