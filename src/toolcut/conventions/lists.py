"""Where a reply keeps its list. The same rules read a real reply and a skeleton made from its schema."""

from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath
from toolcut.conventions import vendors
from toolcut.conventions.ids import IDENTITY_SIGNS
from toolcut.conventions.notation import any_of, regex, words

_LIST_KEYS = (
    *("items", "data", "results", "nodes", "edges", "value", "values", "records", "entries", "elements", "hits"),
    *("content", "result", "resources", "objects", "rows", "list"),
)
_WRAPPERS = words("data result results response embedded hits payload body") | {vendors.ODATA_2_WRAPPER}
_SIDE_LIST = regex(r"errors?|warnings?|includes?d?|links|facets|aggregations|unreachable|schemas")
_ABOUT_A_LIST = regex(
    r"(.*_)?(count|total|pages?|paging|pagination|cursors?|next|prev|previous|offset|limit|more|token|size|meta|metadata"
    r"|links?|url|uri|href|etag|kind|object|ok|success|status|code|message|version|incomplete|context|request)(_.*)?"
)
# Narrower than the hints in `paging`: an entity may have a `next_id` or a `total` of its own, but none of these.
_ONLY_BESIDE_A_PAGE = any_of(
    "total_count|has_more|page_info|pagination|paging",
    "next(_(page|records|results))?(_(ur[li]|link|href|token|cursor|marker|key|offset))?",
)
_ID_COLUMN = "ids"
_CONTAINERS = frozenset({dict, list})
_MOST_OTHER_KEYS = 3
_MOST_KEYS = 40
_MOST_WRAPPERS = 2


def holds_lists(data: Any) -> bool:
    """Whether `data` is a bundle of lists, and not one thing that has some."""
    return isinstance(data, dict) and not _has_identity(data) and any(type(each) is list for each in data.values())


def find_items(data: Any, *, lists: bool, may_list: bool = False, _depth: int = 0) -> FieldPath | None:
    """The path of the list that `data` is about, or None when it is one thing.

    `lists` says that the tool is known to list, and `may_list` that it might. The surer that is, the more other fields
    may stand beside the list.
    """
    if isinstance(data, list):
        return ()
    if not isinstance(data, dict) or len(data) > _MOST_KEYS or _CONTAINERS.isdisjoint(map(type, data.values())):
        return None
    names = {key: snake_case(key) for key in data}
    lists = lists or any(map(_ONLY_BESIDE_A_PAGE.fullmatch, names.values()))
    candidates = list_candidates(data)
    if _has_identity(data):
        key = _list_of_entity(candidates, names) if lists else None
        return None if key is None else (key,)

    others = [key for key in data if key not in candidates and not _ABOUT_A_LIST.fullmatch(names[key])]
    if not candidates:
        return _find_in_wrapper(data, others, lists, may_list, _depth)
    if find_columns(data):
        return None
    if lists:
        key = _main_list(data, candidates, names)
    else:
        key = _evident_list(data, candidates, names, len(others), may_list)
    return None if key is None else (key,)


def list_candidates(data: dict[str, Any]) -> list[str]:
    """The keys of the lists that could be a reply's results. One that names other keys only echoes a request."""
    return [
        key
        for key, value in data.items()
        if isinstance(value, list) and not _SIDE_LIST.fullmatch(snake_case(key)) and not _names_keys_of(data, value)
    ]


def find_columns(data: Any) -> list[str]:
    """The keys of a reply that has a list for each field of its rows, as `{"ids": [1, 2], "names": ["a", "b"]}`."""
    if not isinstance(data, dict) or len(data) > _MOST_KEYS or _has_identity(data):
        return []
    keys = list_candidates(data)
    if len(keys) < 2 or _usual_key(keys, {key: snake_case(key) for key in keys}):
        return []
    filled = [key for key in keys if data[key]]
    if len({len(data[key]) for key in filled}) != 1:
        return []
    plain = [data[key] for key in filled if not _holds_objects(data[key])]
    if _ID_COLUMN in filled:
        return filled if len(plain) > 1 or len(filled) > 2 else []
    # Beside objects, short lists are as long by chance. So is a table's header, beside rows of its length.
    is_square = any(type(each[0]) is list and len(each[0]) == len(each) for each in plain)
    return filled if len(plain) == len(filled) > 1 and not is_square else []


def declares_columns(shape: Any) -> bool:
    """As `find_columns`, for a schema's skeleton. That has no lengths, so it takes a column of ids to tell."""
    return _ID_COLUMN in find_columns(shape)


def _names_keys_of(data: dict[str, Any], values: list[Any]) -> bool:
    return 0 < len(values) < len(data) and all(type(each) is str and each in data for each in values)


def _has_identity(data: dict[str, Any]) -> bool:
    return not IDENTITY_SIGNS.isdisjoint(map(snake_case, data))


def _usual_key(candidates: list[str], names: dict[str, str]) -> str | None:
    return next((key for name in _LIST_KEYS for key in candidates if names[key] == name), None)


def _holds_objects(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)


def _list_of_entity(candidates: list[str], names: dict[str, str]) -> str | None:
    """The list of a reply that has an id or a name of its own, and so needs a plain sign to count as a page."""
    if usual := _usual_key(candidates, names):
        return usual
    return candidates[0] if len(candidates) == 1 and "total_count" in names.values() else None


def _main_list(data: dict[str, Any], candidates: list[str], names: dict[str, str]) -> str | None:
    """The list of a tool that is known to list."""
    if usual := _usual_key(candidates, names):
        return usual
    if len(candidates) > 1:
        candidates = [key for key in candidates if _holds_objects(data[key])]
    return candidates[0] if len(candidates) == 1 else None


def _evident_list(
    data: dict[str, Any], candidates: list[str], names: dict[str, str], other_keys: int, may_list: bool
) -> str | None:
    """The list of a reply that holds little else."""
    if other_keys > _MOST_OTHER_KEYS:
        return None
    if usual := _usual_key(candidates, names):
        return usual
    if len(candidates) > 1:
        return None
    key = candidates[0]
    return key if other_keys == 0 or (may_list and _holds_objects(data[key])) else None


def _find_in_wrapper(
    data: dict[str, Any], keys: list[str], lists: bool, may_list: bool, depth: int
) -> FieldPath | None:
    if depth >= _MOST_WRAPPERS:
        return None
    objects = [key for key in keys if isinstance(data[key], dict)]
    for key in objects:
        is_wrapper = snake_case(key) in _WRAPPERS or (lists and len(objects) == 1)
        if is_wrapper and (path := find_items(data[key], lists=lists, may_list=may_list, _depth=depth + 1)):
            return (key, *path)
    return None
