"""Showing the keys of an entity as its tool's arguments are spelled: in snake_case, or as `terms` has them."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, Terms
from toolcut.conventions.fields import ENTITY_SIGN
from toolcut.model.tool import Tool
from toolcut.schema.replies import schema_at
from toolcut.schema.resolve import properties_of

_WORDS_ONLY = re.compile(r"_?[a-z]+(?:[A-Z][a-z]+|[A-Z]{2,4}s?|[A-Z]$|_[a-z]+)*\d{0,3}(?:[A-Z][a-z]+)*")
_NAME_LIKE = re.compile(r"_?[A-Za-z][A-Za-z\d_-]*")
_MOST_ENTITY_KEYS = 300
_MOST_FIELD_NAMES = 5000

_FrozenTerms = tuple[tuple[str, str], ...]


def respell(entities: list[Any], path: FieldPath, tool: Tool, terms: Terms) -> list[Any]:
    """The entities with their top-level fields renamed. `path` is where the reply had them."""
    frozen_terms = tuple(terms.items())
    every_key = set[str]().union(*[each for each in entities if type(each) is dict and each])
    # So many different keys are data, and no fields.
    if len(every_key) > _MOST_FIELD_NAMES or all(_shown_name(key, frozen_terms) == key for key in every_key):
        return entities
    known: dict[tuple[str, ...], tuple[str, ...]] = {}
    respelled = []
    for entity in entities:
        if type(entity) is dict and len(entity) <= _MOST_ENTITY_KEYS:
            keys = tuple(entity)
            if keys not in known:
                known[keys] = _shown_names(keys, frozen_terms, _field_test(entity, path, tool))
            entity = dict(zip(known[keys], entity.values(), strict=True))
        respelled.append(entity)
    return respelled


def _field_test(entity: dict[str, Any], path: FieldPath, tool: Tool) -> Callable[[str], object]:
    """Tells the name of a field from the key of a map, which is data."""
    fields, operation = tool.bindings.reply_plan.fields, tool.operation
    if fields:
        return lambda key: key not in fields.renamed and not fields.expression
    declared: dict[str, Any] = {}
    if operation and operation.output.schema:
        schema = schema_at(operation.output.schema, path, operation.definitions)
        declared = properties_of(schema, operation.definitions)
        if schema.get("additionalProperties") and schema["additionalProperties"] is not True:
            return declared.__contains__
    has_mixed_values = len(set(map(type, entity.values())) - {type(None)}) > 1
    is_entity = has_mixed_values or any(ENTITY_SIGN.fullmatch(snake_case(key)) for key in entity)
    pattern = _NAME_LIKE if is_entity else _WORDS_ONLY
    return lambda key: key in declared or pattern.fullmatch(key)


@lru_cache(maxsize=8192)
def _shown_name(key: str, terms: _FrozenTerms) -> str:
    by_term = dict(terms)
    is_plain = key.isascii() and not key.startswith(("@", "$", "__"))
    return by_term.get(snake_case(key)) or by_term.get(key) or (is_plain and snake_case(key)) or key


def _shown_names(keys: tuple[str, ...], terms: _FrozenTerms, is_field: Callable[[str], object]) -> tuple[str, ...]:
    """Each field's name as an argument would have it. A key keeps its spelling when that name is taken."""
    taken, names = set(keys), []
    for key in keys:
        name = _shown_name(key, terms)
        names.append(name if name not in taken and is_field(key) else key)
        taken.add(names[-1])
    return tuple(names)
