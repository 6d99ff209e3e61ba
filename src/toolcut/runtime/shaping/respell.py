"""Showing the fields of an entity as its tool's arguments are spelled: in snake_case, or as `terms` has them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from toolcut.common.paths import Terms, shown_name

_MOST_ENTITY_KEYS = 300
_MOST_FIELD_NAMES = 5000
_MOST_AT_ONCE = 1000  # No other thread runs during one pass in C.

_FrozenTerms = tuple[tuple[str, str], ...]


def list_respelled_keys(entities: list[Any], terms: Terms) -> list[str]:
    """The top-level keys that have another spelling."""
    frozen_terms = tuple(terms.items())
    every_key: set[str] = set()
    for start in range(0, len(entities), _MOST_AT_ONCE):
        every_key.update(*[each for each in entities[start : start + _MOST_AT_ONCE] if type(each) is dict and each])
    if len(every_key) > _MOST_FIELD_NAMES:  # So many different keys are data, and no fields.
        return []
    return [key for key in every_key if _shown_name(key, frozen_terms) != key]


def respell(entities: list[Any], fields: set[str], terms: Terms) -> list[Any]:
    """The entities with these top-level `fields` renamed. Any other key may be the user's own, and stays."""
    frozen_terms = tuple(terms.items())
    known: dict[tuple[str, ...], tuple[str, ...]] = {}
    respelled = []
    for entity in entities:
        if type(entity) is dict and len(entity) <= _MOST_ENTITY_KEYS:
            keys = tuple(entity)
            if keys not in known:
                known[keys] = _shown_names(keys, frozen_terms, fields.__contains__)
            entity = dict(zip(known[keys], entity.values(), strict=True))
        respelled.append(entity)
    return respelled


@lru_cache(maxsize=8192)
def _shown_name(key: str, terms: _FrozenTerms) -> str:
    return shown_name(key, dict(terms))


def _shown_names(keys: tuple[str, ...], terms: _FrozenTerms, is_field: Callable[[str], object]) -> tuple[str, ...]:
    """Each field's name as an argument would have it. A key keeps its spelling when that name is taken."""
    taken, names = set(keys), []
    for key in keys:
        name = _shown_name(key, terms)
        names.append(name if name not in taken and is_field(key) else key)
        taken.add(names[-1])
    return tuple(names)
