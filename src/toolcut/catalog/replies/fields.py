"""The `fields` setting, in each of its spellings, as one Fields."""

import typing
from collections.abc import Iterator
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.paths import FieldPath, Terms, key_for
from toolcut.conventions.lists import find_items
from toolcut.conventions.notation import regex
from toolcut.model.operation import Definitions, Operation, Schema
from toolcut.model.reply_plan import Fields, FieldTree, Paging
from toolcut.schema.replies import schema_at, skeleton
from toolcut.schema.resolve import properties_of

_DOTTED = regex(r"[\w@$+-]+(?:(?:\[\*?\])?\.[\w@$+-]+)*")
_LIST_SIGN = regex(r"\[\*?\]")

Entry = tuple[str | None, Any]
"""A new name, if any, and the path or expression that it stands for."""


def chosen_fields(given: Any, place: KeyPath) -> Fields | None:
    """Raises SettingError."""
    if given is None:
        return None
    if isinstance(given, str) and not _DOTTED.fullmatch(given):
        return Fields(expression=given, words=expression_keys(given, place))
    tree: FieldTree = {}
    renamed: dict[str, FieldPath | str] = {}
    paths: list[FieldPath] = []
    words: set[str] = set()
    for name, source in _entries(given):
        if isinstance(source, str) and _DOTTED.fullmatch(source):
            source = tuple(_LIST_SIGN.sub("", source).split("."))
        if isinstance(source, tuple):
            paths.append(source)
        elif not isinstance(source, str):
            raise SettingError(place, "expected dotted paths, NAME: PATH entries, JMESPath or a Pydantic model")
        elif name is None:
            raise SettingError(place, f"'{source}' is no dotted path; an expression needs a name: NAME: EXPRESSION")
        else:
            words |= expression_keys(source, place)
        if name is None:
            _plant(tree, source)
        else:
            renamed[name] = source
    if not tree and not renamed:
        raise SettingError(place, "name at least one field, or leave `fields` out")
    return Fields(tree, renamed, None, tuple(paths), frozenset(words))


def expression_keys(expression: str, place: KeyPath) -> frozenset[str]:
    """The keys that a JMESPath expression from the settings reads. Raises SettingError."""
    from toolcut.common.expressions import keys_in, parse

    try:
        return frozenset(map(snake_case, keys_in(parse(expression))))
    except ValueError as error:
        raise SettingError(place, str(error)) from None


def unknown_fields(fields: Fields, operation: Operation, paging: Paging | None, terms: Terms) -> Iterator[str]:
    """A message for each path that the reply's schema does not have. Schemas are often incomplete, so these warn."""
    schema, definitions = operation.output.schema or {}, operation.definitions
    items = (paging and paging.items) or find_items(skeleton(schema, definitions), lists=bool(paging)) or ()
    top = properties_of(schema, definitions)
    # A path may start at an item, at the reply, or inside a small wrapper.
    starts = [(*items, "node"), items, ()] if items[-1:] == ("edges",) else [items, ()]
    if len(top) <= 3:
        starts += [(key,) for key in top]
    for path in fields.paths:
        faults = [_fault(schema_at(schema, start, definitions), path, definitions, terms) for start in starts]
        if faults[0] and "" not in faults:
            yield f"the reply's schema has no '{'.'.join(path)}'.{faults[0].rstrip()}"


def _fault(schema: Schema, path: FieldPath, definitions: Definitions, terms: Terms) -> str | None:
    """A hint if the schema lacks `path`, nothing if it may have it, and None if it declares no keys at all."""
    for depth, name in enumerate(path):
        known = properties_of(schema, definitions)
        if not known or schema.get("additionalProperties"):
            return "" if depth or known else None
        key = key_for(known, name, terms)
        if key is None:
            return did_you_mean(name, known) or " "
        schema = schema_at(known[key], (), definitions)
    return ""


def _entries(given: Any) -> Iterator[Entry]:
    if _is_model(given):
        yield from _model_entries(given, ())
        return
    listed = given if isinstance(given, list | tuple) else [given]
    for entry in listed:
        if isinstance(entry, dict):
            yield from ((str(name), source) for name, source in entry.items())
        else:
            yield None, entry


def _plant(tree: FieldTree, path: Any) -> None:
    if len(path) == 1:
        tree[path[0]] = None
    elif (inner := tree.setdefault(path[0], {})) is not None:
        _plant(inner, path[1:])


def _is_model(value: Any) -> bool:
    return isinstance(value, type) and hasattr(value, "model_fields")


def _model_entries(model: Any, outer: tuple[Any, ...]) -> Iterator[Entry]:
    """A model's fields as paths. An alias, or an AliasPath, is the place on the wire."""
    for name, field in model.model_fields.items():
        alias = field.validation_alias or name
        alias = getattr(alias, "choices", [alias])[0]
        source = tuple(map(str, getattr(alias, "path", [alias])))
        nested = list(_models_in(field.annotation))
        if not nested:
            yield (None if outer or source == (name,) else name), source
        for inner in nested:
            if inner not in (*outer, model):
                yield from ((None, (*source, *rest)) for _, rest in _model_entries(inner, (*outer, model)))


def _models_in(annotation: Any) -> Iterator[Any]:
    if _is_model(annotation):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)
