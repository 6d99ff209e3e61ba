"""The objects that a write takes, at any depth of its body."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from toolcut.common.casing import singular, snake_case, split_words
from toolcut.common.errors import BrokenOperation
from toolcut.conventions.english import BULK_WORDS
from toolcut.conventions.ids import IDS
from toolcut.conventions.verbs import CREATING_VERBS, SAVING_VERBS, SETTING_VERBS
from toolcut.model.operation import Operation, Schema
from toolcut.model.tool import Argument
from toolcut.schema.resolve import types_of, variants

_DEEPEST = 8
_MOST_IN_A_WRAPPER = 4
_SCALARS = ("string", "integer", "number", "boolean")
NEAR_THE_TOP = 2

Visit = tuple[str, str, bool, bool]
"""A definition in its place: its key, its reference, whether it is main, and whether it is near the top."""


class InputObject(NamedTuple):
    """One object among a write's inputs. All names are in snake_case."""

    name: str
    """The key that it stands under, in the singular. Empty for the body itself, or for an item of the body."""
    keys: frozenset[str]
    takes_other_keys: bool
    depth: int
    is_main: bool
    """Whether it is the body, or little else stands beside it there."""

    @property
    def is_free_form(self) -> bool:
        return self.takes_other_keys and not self.keys

    @property
    def is_flattened(self) -> bool:
        """Whether a model gives its keys as separate arguments, and not the object as one value."""
        return self.depth == 0 and not self.is_free_form


def list_input_objects(operation: Operation, seen: set[Visit]) -> Iterator[InputObject]:
    """`seen` holds the definitions that need no second visit. Many writes share most of theirs."""
    try:
        body = operation.signature.body
    except BrokenOperation:
        return
    if body is None or body.kind in ("text", "binary"):
        return
    pending: list[tuple[str, Schema, int, bool]] = [("", body.schema, 0, True)]
    for name, schema, depth, is_main in pending:
        if depth and "$ref" in schema:
            visit = (name, schema["$ref"], is_main, depth <= NEAR_THE_TOP)
            if visit in seen:
                continue
            seen.add(visit)
        for form in variants(schema, operation.definitions):
            kinds = types_of(form)
            if "array" in kinds and depth < _DEEPEST:
                pending.append((name, form.get("items", {}), depth + 1, is_main))
            elif not kinds or "object" in kinds:
                keys = frozenset(map(snake_case, form.get("properties", ())))
                takes_other_keys = form.get("additionalProperties", not keys) is not False
                yield InputObject(name, keys, takes_other_keys, depth, is_main)
                is_wrapper = is_main and len(keys) <= _MOST_IN_A_WRAPPER
                if depth < _DEEPEST:
                    pending += [(each, child, depth + 1, is_wrapper) for each, child in _children(name, form)]


def list_bodies(operation: Operation) -> Iterator[InputObject]:
    """Only the forms of the body itself."""
    return takewhile(lambda each: each.depth == 0, list_input_objects(operation, set()))


def list_input_names(objects: list[InputObject]) -> frozenset[str]:
    return frozenset().union(*(each.keys for each in objects))


def may_replace(operation: Operation, body_keys: frozenset[str]) -> bool:
    """Whether a write may erase the fields that it is not given. One that merges or only creates does not."""
    if operation.method == "PATCH":
        return False
    said = set(name_words(operation))
    only_creates = not CREATING_VERBS.isdisjoint(said) and SAVING_VERBS.isdisjoint(said) and body_keys.isdisjoint(IDS)
    return operation.method == "PUT" or not only_creates


def list_replaced_kinds(operation: Operation, arguments: Iterable[Argument]) -> frozenset[str]:
    """The kinds of nested value that a write on one thing stores whole. The items of a batch may be patches."""
    body = operation.signature.body
    if operation.protocol != "http" or body is None or body.kind != "json":
        return frozenset()
    if operation.method == "PUT":
        return frozenset({"lists", "objects"})
    keys = frozenset(snake_case(each.target[-1]) for each in arguments if each.target[0] == "body")
    said = set(name_words(operation))
    updates = operation.method == "PATCH" or not said.isdisjoint(SAVING_VERBS | SETTING_VERBS)
    names_one = "{" in operation.path or not keys.isdisjoint(IDS)
    return frozenset({"lists"} if updates and names_one and said.isdisjoint(BULK_WORDS) else ())


def name_words(operation: Operation) -> list[str]:
    return [*split_words(f"{operation.id or ''} {operation.route}"), *split_words(operation.summary)[:3]]


def _children(name: str, form: Schema) -> Iterator[tuple[str, Schema]]:
    for key, child in form.get("properties", {}).items():
        if child.get("type") not in _SCALARS:
            yield singular(snake_case(key)), child
    values = form.get("additionalProperties")
    if values and values is not True:
        yield name, values
