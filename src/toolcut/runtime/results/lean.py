"""Trimming a reply to what a model is likely to need. Whatever goes is named, and stays in the stored reply."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.marks import MASK, cut_mark, cut_text
from toolcut.runtime.results import keys
from toolcut.runtime.results.budget import size
from toolcut.runtime.results.keys import BOOKKEEPING, DOWNLOAD, LINK, LINKS, PAGE, PICTURE, outline, role_of

_API_URL = re.compile(r"https?://(api[.-]|[^/]*[.-]api\.|[^/]*/((api|rest|apis|_apis)/|v\d[\w.]*/))|/(api/|rest/|v\d)")
_GIVES_CONTENT = re.compile(r"/download\b|[?&][\w-]*(signature|sig|expires|token)=", re.IGNORECASE)
_OPAQUE = re.compile(r"(?=.*[A-Z])[\w+/=-]{8,}")
_LONG_TEXT, _SHORTENED_TEXT = 260, 200
_SMALL_IN_LIST, _SMALL_ALONE, _TOO_LARGE_TO_KEEP = 4, 5, 12
_BARE_REFERENCE = 2
_MOST_ANYWHERE = 1000
_MOST_IN_LIST, _MOST_ALONE, _FIRST_FEW = 10, 30, 5
_MOST_OUTLINED_KEYS = 300
_DEEPEST = 12
_MOST_NAMED, _FAMILY = 8, 4
_HEAVY_BYTES, _LIGHT_BYTES = 400, 120
_LONGEST_ECHO = 80
_MOST_ROOTS = 20
_MOST_VISITS = 20_000
_DROP: Any = object()


class Trimmer:
    """Trims entities, and collects in `omitted` the fields that lost anything.

    `in_list` also drops nulls and empties, and shortens long text. `chosen` data only gets that.
    `takes(name)` tells whether another tool has such an input.
    """

    def __init__(self, roots: tuple[str, ...], takes: Callable[[str], bool], *, in_list: bool, chosen: bool) -> None:
        self.omitted: dict[str, None] = {}
        self._roots = roots
        self._takes = takes
        self._in_list = in_list
        self._chosen = chosen
        self._page: Any = None
        self._visits_left = _MOST_VISITS
        """For one entity. What lies beyond is left to the budget, since trimming it all could take seconds."""
        self._last_reduced: dict[str, tuple[Any, dict[str, Any]]] = {}
        """By key, since the items of a list often hold the same entity."""

    def trim(self, entity: Any, skipped: Collection[str] = ()) -> Any:
        """The `skipped` keys are left to another call."""
        self._visits_left = _MOST_VISITS
        if type(entity) is list:  # A row of a table, whose cells count by their place.
            return [self.trim(cell) if type(cell) is str else cell for cell in entity]
        if type(entity) is not dict:
            return self._value("", entity, "items", False, 0)
        if len(entity) > _MOST_OUTLINED_KEYS:
            return {key: value for key, value in entity.items() if key not in skipped} if skipped else entity
        shape = outline(tuple(entity))
        self._page = entity[shape.page] if shape.page else None
        # An object with no identity of its own only wraps what it holds, which must not be reduced to a label.
        return self._object(entity, "", bool(shape.has_id or shape.labels), 0, shape, skipped)

    def trim_beside(self, others: dict[str, Any]) -> dict[str, Any]:
        """What stands beside a list, and so is not what the reply is about."""
        return self._object({key: value for key, value in others.items() if value not in (None, {}, [])}, "", True, 0)

    def acknowledge(self, entity: dict[str, Any], sent: Collection[str]) -> dict[str, Any]:
        """The ids, labels and state of a write's reply, and the short values of the fields that were `sent`."""
        trimmed: dict[str, Any] = self.trim(entity)
        named = dict(self.omitted)
        kept = self._outcome(trimmed, sent, "")
        if _has_an_id(kept):
            return kept
        self.omitted = named  # A reply without ids is an answer, and not the echo of what was stored.
        return trimmed

    def _outcome(self, holder: dict[str, Any], sent: Collection[str], field: str) -> dict[str, Any]:
        kept = {}
        # What stands around the new entity says how the write went, and echoes nothing.
        is_wrapper = not field and not any(map(keys.is_id, holder))
        for key, value in holder.items():
            if keys.tells_outcome(key) or value == MASK:
                inner = value if value not in (None, "") else _DROP
            elif isinstance(value, dict):
                inner = self._outcome(value, sent, field or key) or _DROP
            elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value[:1]):
                each = [self._outcome(item, (), field or key) if isinstance(item, dict) else item for item in value]
                inner = each if any(each) else _DROP
            elif role_of(key) == LINK and value and type(value) is str:
                inner = _DROP if _is_beside_page(value, holder) else value
            else:
                inner = value if (is_wrapper or snake_case(key) in sent) and len(str(value)) <= _LONGEST_ECHO else _DROP
            if inner is _DROP:
                self.omitted[field or key] = None
            else:
                kept[key] = inner
        return kept

    def _object(
        self,
        holder: dict[str, Any],
        field: str,
        reduces: bool,
        depth: int,
        shape: Any = None,
        skipped: Collection[str] = (),
    ) -> dict[str, Any]:
        kept = {}
        in_list, chosen = self._in_list, self._chosen
        for key, value in holder.items():
            if key in skipped:
                continue
            kind = type(value)
            if kind is str:
                if not value:
                    if in_list:
                        continue
                elif (role := role_of(key)) and not chosen and self._is_clutter(role, key, value, holder, shape):
                    self.omitted[field or key] = None
                    continue
                elif in_list and len(value) > _LONG_TEXT:
                    value = self._value(key, value, field or key, reduces, depth)
            elif kind is dict or kind is list:
                if value:
                    value = self._value(key, value, field or key, reduces, depth + 1)
                if value is _DROP or (in_list and not value):
                    continue
            elif value is None and in_list:
                continue
            kept[key] = value
        return kept

    def _value(self, key: str, value: Any, field: str, reduces: bool, depth: int) -> Any:
        kind = type(value)
        if reduces and (last := self._last_reduced.get(key)) and last[0] == value:
            self.omitted[field] = None
            return dict(last[1])
        if kind is str:
            if not self._in_list or len(value) <= _LONG_TEXT or value.startswith(("http://", "https://")):
                return value
            self.omitted[field] = None
            return cut_text(value, _SHORTENED_TEXT)
        if (kind is not dict and kind is not list) or depth > _DEEPEST:
            return value
        role = 0 if self._chosen else role_of(key)
        if role == BOOKKEEPING or (role == PICTURE and reduces and self._in_list):
            self.omitted[field] = None
            return _DROP
        if kind is list and (role != LINKS or len(value) > _MOST_ANYWHERE):
            return self._list(key, value, field, reduces, depth)
        self._visits_left -= len(value)
        if self._visits_left < 0 or len(value) > _MOST_ANYWHERE:
            return value
        if role == LINKS:
            return self._links(value, field)
        if self._chosen or len(value) > _MOST_OUTLINED_KEYS:
            return self._object(value, field, False, depth)
        shape = outline(tuple(value), key)
        if reduces and shape.has_id and not shape.is_part and (reduced := self._reduced(value, shape)):
            self.omitted[field] = None
            self._last_reduced[key] = value, reduced
            return reduced
        kept = self._object(value, field, reduces or shape.has_id, depth, None if reduces else shape)
        if self._in_list and depth == 1 and shape.labels and size(kept) > _HEAVY_BYTES:
            kept = self._flattened(kept, shape, field)
        return kept if kept or not value else _DROP

    def _flattened(self, value: dict[str, Any], shape: keys.Outline, field: str) -> dict[str, Any]:
        """A large value that says in words what it is can do without its large parts."""
        if not any(type(value.get(key)) is str for group in shape.labels for key in group):
            return value
        kept = {
            key: part for key, part in value.items() if type(part) not in (dict, list) or size(part) <= _LIGHT_BYTES
        }
        if len(kept) < len(value):
            self.omitted[field] = None
        return kept

    def _list(self, key: str, items: list[Any], field: str, reduces: bool, depth: int) -> list[Any]:
        rest, count = [], len(items)
        is_long = len(items) > (_MOST_IN_LIST if self._in_list else _MOST_ALONE)
        if is_long and not self._chosen and (reduces or self._in_list or count > _MOST_ANYWHERE):
            few = _FIRST_FEW if self._in_list else _FIRST_FEW * 2
            items, rest = items[:few], [cut_mark(len(items) - few, "items")]
            self.omitted[field] = None
        self._visits_left -= len(items)
        if self._visits_left < 0:
            return items + rest
        key = f"{key}[]"
        kept = [self._value(key, item, field, reduces, depth + 1) for item in items]
        kept = [{} if item is _DROP else item for item in kept]
        if self._in_list and not self._chosen and len(kept) >= _FIRST_FEW and size(kept) > _HEAVY_BYTES * 2:
            few = _FIRST_FEW // 2
            kept, rest = kept[:few], [cut_mark(count - few, "items")]
            self.omitted[field] = None
        return kept + rest

    def _reduced(self, entity: dict[str, Any], shape: keys.Outline) -> dict[str, Any] | None:
        """A nested entity's ids and label, or None when it is small or would say too little that way."""
        is_small = len(entity) <= (_SMALL_IN_LIST if self._in_list else _SMALL_ALONE)
        if is_small or (not shape.labels and shape.plain <= _TOO_LARGE_TO_KEEP):
            is_reference = shape.plain < len(entity) and shape.plain <= _BARE_REFERENCE
            if not (self._in_list and is_reference) or shape.page:
                return None
        kept = {key: entity[key] for key in shape.ids if entity[key] is not None}
        for key in shape.foreign_ids:
            if entity[key] and self._takes(snake_case(key)):
                kept[key] = entity[key]
        for group in shape.labels:
            for key in group:
                if (label := entity[key]) and type(label) is str:
                    kept[key] = label if len(label) <= _LONG_TEXT else cut_text(label, _SHORTENED_TEXT)
                    break
        for key in shape.essentials if self._in_list and shape.labels else (*shape.essentials, *shape.states):
            if entity[key] not in (None, "") and type(entity[key]) is not list:
                kept[key] = entity[key]
        return kept

    def _links(self, value: Any, field: str) -> Any:
        """Of a collection of links, those that lead outside the API."""
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        kept = {name: link for name, link in entries if not self._is_inner_link(name, link)}
        if len(kept) == len(value):
            return value
        self.omitted[field] = None
        return (kept if isinstance(value, dict) else list(kept.values())) or _DROP

    def _is_inner_link(self, name: Any, link: Any) -> bool:
        if isinstance(link, dict):
            name, link = link.get("rel", name), link.get("href") or link.get("url")
        if not isinstance(link, str) or not link.startswith(("http", "/")):
            return False
        role = role_of(f"{name}_url")
        if (role == DOWNLOAD and link[0] != "/") or _GIVES_CONTENT.search(link):
            return False
        if role == PAGE:
            return bool(link == self._page)
        return role == PICTURE or link.startswith(("/", *self._roots)) or bool(_API_URL.match(link))

    def _is_clutter(self, role: int, key: str, value: str, holder: dict[str, Any], shape: keys.Outline | None) -> bool:
        """`shape` is given for the entity that the reply is about."""
        if role == BOOKKEEPING:
            name = snake_case(key)
            if name.endswith("node_id") and not _OPAQUE.fullmatch(value):
                return False  # A machine of a cluster, or a place in a tree.
            return not (self._takes(name) or (name.endswith("tag") and self._takes("if_match")))
        if role in (PAGE, DOWNLOAD):
            return "{" in value
        is_url = value.startswith(("http", "/"))
        if role == PICTURE:
            return is_url and (shape is None or shape.has_id)
        page = holder[shape.page] if shape and shape.page else None
        if page and type(page) is str and value.startswith(page):
            return self._in_list
        if is_url and ("{" in value or self._is_of_api(value, holder)):
            is_identity = shape is not None and not shape.ids and not shape.page
            return not is_identity and not _GIVES_CONTENT.search(value)
        return self._in_list and _is_beside_page(value, holder)

    def _is_of_api(self, url: str, holder: dict[str, Any]) -> bool:
        """A webhook's target also looks like an API, so a host counts only once it is seen to serve an entity."""
        if url.startswith(self._roots):
            return True
        if not _API_URL.match(url):
            return False
        if url[0] == "/":
            return True
        origin = "/".join(url.split("/", 3)[:3]) + "/"
        if len(holder) <= _MOST_OUTLINED_KEYS and _is_served_at(origin, holder):
            self._roots += (origin,) * (len(self._roots) < _MOST_ROOTS)
            return True
        return False


def briefly(names: Collection[str]) -> list[str]:
    """Field names for `omitted`. When there are many, those that end alike become one pattern, such as `*_url`."""
    if len(names) <= _MOST_NAMED:
        return list(names)
    endings = Counter(name.rpartition("_")[2] for name in names if "_" in name)
    families = {ending for ending, count in endings.items() if count >= _FAMILY}
    return list(
        dict.fromkeys(
            f"*_{end}" if "_" in name and (end := name.rpartition("_")[2]) in families else name for name in names
        )
    )


def _is_served_at(origin: str, holder: dict[str, Any]) -> bool:
    """Whether a link to `origin` says that it is the holder's own, or has its id or label in the path."""
    links = {key: value for key, value in holder.items() if type(value) is str and value.startswith(origin)}
    segments = {part for link in links.values() for part in re.split(r"[/.?()']", link[len(origin) :]) if part}
    return not {"self", "href"}.isdisjoint(links) or any(
        type(value) in (str, int) and str(value) in segments and keys.tells_outcome(key)
        for key, value in holder.items()
    )


def _is_beside_page(link: str, holder: dict[str, Any]) -> bool:
    """Whether `link` is only another form of the holder's own page, such as its patch or its clone address."""
    key = outline(tuple(holder)).page if len(holder) <= _MOST_OUTLINED_KEYS else None
    page = holder[key] if key else None
    path = page.split("/", 3)[-1] if type(page) is str and page.count("/") > 3 else None
    return path is not None and path in link and not _GIVES_CONTENT.search(link)


def _has_an_id(holder: dict[str, Any]) -> bool:
    return any(keys.is_id(key) or (isinstance(value, dict) and _has_an_id(value)) for key, value in holder.items())
