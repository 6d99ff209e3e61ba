"""Trimming a reply to what a model is likely to need. Whatever goes is named, and stays in the stored reply."""

from collections.abc import Callable, Collection
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.marks import cut_mark, cut_text
from toolcut.conventions.fields import Role, role_of
from toolcut.conventions.outcomes import is_failure_sign
from toolcut.runtime.shaping.budget import json_size
from toolcut.runtime.shaping.clutter import ClutterJudge
from toolcut.runtime.shaping.layout import MOST_KEYS, Layout, layout_of

# In characters.
_LONG_TEXT = 260
_SHORTENED_TEXT = 200

# In keys: a nested entity this small is kept, and so is one with no label unless it is large.
_SMALL_IN_LIST = 4
_SMALL_ALONE = 5
_TOO_LARGE_TO_KEEP = 12
_BARE_REFERENCE = 2

# In items of a nested list.
_MOST_IN_LIST = 10
_MOST_ALONE = 30
_MOST_ANYWHERE = 1000
_FIRST_FEW = 5

# In bytes.
_HEAVY = 400
_LIGHT = 120

_DEEPEST = 12
_MOST_VISITS = 20_000
_DROP: Any = object()
_CONTAINERS = frozenset({dict, list})
_MAY_BE_EMPTY = frozenset({dict, list, str, type(None)})


class Trimmer:
    """The trimming of one reply's entities.

    Its methods pass on three things: `field`, the top-level key that a value lies under; `is_nested`, whether the
    value is inside an entity, so that another entity there is only a reference; and `depth`.
    """

    def __init__(
        self, roots: tuple[str, ...], takes: Callable[[str], bool], *, in_list: bool, is_curated: bool
    ) -> None:
        """The items of a list also lose nulls, empties and the end of long text. Curated data loses only that."""
        self.omitted: dict[str, None] = {}
        """The top-level keys that lost anything, in order."""
        self._judge = ClutterJudge(roots, takes, in_list=in_list)
        self._takes = takes
        self._in_list = in_list
        self._is_curated = is_curated
        self._own_page: Any = None
        self._visits_left = _MOST_VISITS
        """For one entity. What lies beyond is left to the budget, since trimming it all could take seconds."""
        self._known: dict[tuple[str, Any], tuple[Any, dict[str, Any]]] = {}
        """Nested entities by key and id, with what each came to. The items of a list often hold the same few."""

    def trim(self, entity: Any, skipped: Collection[str] = ()) -> Any:
        """One entity, without the `skipped` keys, which are left to another call."""
        self._visits_left = _MOST_VISITS
        if type(entity) is list:  # A row of a table, whose cells count by their place.
            return [self.trim(cell) if type(cell) is str else cell for cell in entity]
        if type(entity) is not dict:
            return self._shorten(entity, "items") if type(entity) is str else entity
        if len(entity) > MOST_KEYS:
            return {key: value for key, value in entity.items() if key not in skipped} if skipped else entity
        layout = layout_of(tuple(entity))
        self._own_page = entity[layout.page] if layout.page else None
        # An object with no identity of its own only wraps what it holds, which must not be reduced to a label.
        return self._trim_fields(entity, "", bool(layout.has_id or layout.labels), 0, layout, skipped)

    def cut_texts(self, entity: dict[str, Any]) -> dict[str, Any]:
        """An entity with every key and value, apart from the marked end of long text in a list."""
        return {key: self._shorten(value, key) if type(value) is str else value for key, value in entity.items()}

    def trim_beside(self, others: dict[str, Any]) -> dict[str, Any]:
        """What stands beside a list, and so is not what the reply is about."""
        filled = {key: value for key, value in others.items() if value not in (None, {}, [])}
        return self._trim_fields(filled, "", True, 0)

    def _trim_fields(
        self,
        holder: dict[str, Any],
        field: str,
        is_nested: bool,
        depth: int,
        layout: Layout | None = None,
        skipped: Collection[str] = (),
    ) -> dict[str, Any]:
        kept = {}
        in_list = self._in_list
        for key, value in holder.items():
            if key in skipped:
                continue
            kind = type(value)
            if kind is str and value:
                role = role_of(key)
                if role and not self._is_curated and self._judge.is_clutter(role, key, value, holder, layout):
                    self.omitted[field or key] = None
                    continue
                if len(value) > _LONG_TEXT:
                    value = self._shorten(value, field or key)
            elif kind in _CONTAINERS and value:
                value = self._trim_container(key, value, field or key, is_nested, depth + 1)
                if value is _DROP:
                    continue
            # Zero and false say something, and the other false values do not.
            if value or not in_list or kind not in _MAY_BE_EMPTY:
                kept[key] = value
        return kept

    def _shorten(self, text: str, field: str) -> str:
        if not self._in_list or len(text) <= _LONG_TEXT or text.startswith(("http://", "https://")):
            return text
        self.omitted[field] = None
        return cut_text(text, _SHORTENED_TEXT)

    def _trim_container(self, key: str, value: Any, field: str, is_nested: bool, depth: int) -> Any:
        known = self._known.get((key, _plain_id(value))) if is_nested and type(value) is dict else None
        if known and known[0] == value:
            if known[1] is known[0]:
                return value
            self.omitted[field] = None
            return known[1].copy()
        if depth > _DEEPEST:
            return value
        role = None if self._is_curated else role_of(key)
        if role and (role is Role.BOOKKEEPING or (role is Role.PICTURE and is_nested and self._in_list)):
            self.omitted[field] = None
            return _DROP
        holds_links = role is Role.LINKS and len(value) <= _MOST_ANYWHERE
        if type(value) is list and not holds_links:
            return self._trim_list(key, value, field, is_nested, depth)
        self._visits_left -= len(value)
        if self._visits_left < 0 or len(value) > _MOST_ANYWHERE:
            return value
        if holds_links:
            return self._trim_links(value, field)
        return self._trim_object(key, value, field, is_nested, depth)

    def _trim_object(self, key: str, value: dict[str, Any], field: str, is_nested: bool, depth: int) -> Any:
        if self._is_curated or len(value) > MOST_KEYS:
            return self._trim_fields(value, field, False, depth)
        layout = layout_of(tuple(value), key)
        if is_nested and self._is_reducible(value, layout) and (reference := self._as_reference(value, layout)):
            self.omitted[field] = None
            self._known[key, _plain_id(value)] = value, reference
            return reference
        if layout.plain_keys == len(value) and _is_flat(value):
            self._known[key, _plain_id(value)] = value, value
            return value
        kept = self._trim_fields(value, field, is_nested or layout.has_id, depth, None if is_nested else layout)
        if self._in_list and depth == 1 and layout.labels and json_size(kept) > _HEAVY:
            kept = self._without_large_parts(kept, layout, field)
        return kept if kept or not value else _DROP

    def _is_reducible(self, entity: dict[str, Any], layout: Layout) -> bool:
        """Whether a nested object is another entity, whose ids and label would say enough and save something."""
        if not layout.has_id or layout.is_part:
            return False
        is_small = len(entity) <= (_SMALL_IN_LIST if self._in_list else _SMALL_ALONE)
        if not is_small and (layout.labels or layout.plain_keys > _TOO_LARGE_TO_KEEP):
            return True
        is_id_with_links = layout.plain_keys < len(entity) and layout.plain_keys <= _BARE_REFERENCE
        return self._in_list and is_id_with_links and not layout.page

    def _as_reference(self, entity: dict[str, Any], layout: Layout) -> dict[str, Any]:
        """A nested entity's ids, label and amounts."""
        kept = {key: entity[key] for key in layout.ids if entity[key] is not None}
        for key in layout.foreign_ids:
            if entity[key] and self._takes(snake_case(key)):
                kept[key] = entity[key]
        for group in layout.labels:
            for key in group:
                label = entity[key]
                if label and type(label) is str:
                    kept[key] = label if len(label) <= _LONG_TEXT else cut_text(label, _SHORTENED_TEXT)
                    break
        states = () if self._in_list and layout.labels else layout.states
        for key in (*layout.essentials, *states):
            if entity[key] not in (None, "") and type(entity[key]) is not list:
                kept[key] = entity[key]
        for key in layout.outcomes:
            if is_failure_sign(key, entity[key]):
                kept[key] = entity[key]
        return kept

    def _without_large_parts(self, value: dict[str, Any], layout: Layout, field: str) -> dict[str, Any]:
        """A large value that says in words what it is can do without its large parts."""
        if not any(type(value.get(key)) is str for group in layout.labels for key in group):
            return value
        kept = {
            key: part
            for key, part in value.items()
            if type(part) not in _CONTAINERS or json_size(part) <= _LIGHT or is_failure_sign(key, part)
        }
        if len(kept) < len(value):
            self.omitted[field] = None
        return kept

    def _trim_list(self, key: str, items: list[Any], field: str, is_nested: bool, depth: int) -> list[Any]:
        kept = items[: self._most_items(len(items), is_nested)]
        self._visits_left -= len(kept)
        if self._visits_left >= 0:
            item_key = f"{key}[]"
            for index, item in enumerate(kept):
                if type(item) in _CONTAINERS:
                    trimmed = self._trim_container(item_key, item, field, is_nested, depth + 1)
                    kept[index] = {} if trimmed is _DROP else trimmed  # An item keeps its place.
                elif type(item) is str:
                    kept[index] = self._shorten(item, field)
            if self._in_list and not self._is_curated and len(kept) >= _FIRST_FEW and json_size(kept) > _HEAVY * 2:
                kept = kept[: _FIRST_FEW // 2]
        if len(kept) < len(items):
            self.omitted[field] = None
            kept.append(cut_mark(len(items) - len(kept), "items"))
        return kept

    def _most_items(self, count: int, is_nested: bool) -> int:
        if self._is_curated:
            return count
        if self._in_list:
            return _FIRST_FEW if count > _MOST_IN_LIST else count
        return _FIRST_FEW * 2 if count > (_MOST_ALONE if is_nested else _MOST_ANYWHERE) else count

    def _trim_links(self, links: Any, field: str) -> Any:
        """Of a collection of links, those that lead outside the API."""
        entries = links.items() if isinstance(links, dict) else enumerate(links)
        kept = {name: link for name, link in entries if not self._judge.is_inner_link(name, link, self._own_page)}
        if len(kept) == len(links):
            return links
        self.omitted[field] = None
        if not kept:
            return _DROP
        return kept if isinstance(links, dict) else list(kept.values())


def _plain_id(entity: dict[str, Any]) -> Any:
    found = entity.get("id")
    return None if type(found) in _CONTAINERS else found


def _is_flat(holder: dict[str, Any]) -> bool:
    """Whether it holds only numbers and short texts, none of which trimming would touch under a plain key."""
    for value in holder.values():
        kind = type(value)
        if kind in _MAY_BE_EMPTY and (kind is not str or not 0 < len(value) <= _LONG_TEXT):
            return False
    return True
