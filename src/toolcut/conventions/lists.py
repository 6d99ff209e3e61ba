"""Where a reply keeps its list. The same rules read a real reply and a skeleton made from its schema."""

import re
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath

_USUAL = (
    *("items", "data", "results", "nodes", "edges", "value", "values", "records", "entries", "elements", "hits"),
    *("content", "result", "resources", "objects", "rows", "list"),
)
_WRAPPERS = frozenset({"data", "result", "results", "response", "embedded", "hits", "d", "payload", "body"})
_ASIDES = re.compile(r"errors?|warnings?|includes?d?|links|facets|aggregations|unreachable|schemas")
_OWN_IDENTITY = frozenset({"id", "uuid", "sid", "sha", "name", "title", "login"})
_ABOUT_A_LIST = re.compile(
    r"(.*_)?(count|total|pages?|paging|pagination|cursors?|next|prev|previous|offset|limit|more|token|size|meta|metadata"
    r"|links?|url|uri|href|etag|kind|object|ok|success|status|code|message|version|incomplete|context|request)(_.*)?"
)
_COUNTS_OR_CONTINUES = re.compile(
    r"total_count|has_more|page_info|pagination|paging|next(_(page|records|results))?(_(ur[li]|link|href|token|cursor|marker|key|offset))?"
)
_MOST_OTHER_KEYS = 3
_MOST_KEYS = 40
_DEEPEST = 2


def holds_lists(data: Any) -> bool:
    """Whether `data` is a bundle of lists, and not one thing that has some."""
    return isinstance(data, dict) and not _has_identity(data) and any(type(each) is list for each in data.values())


def _has_identity(data: dict[str, Any]) -> bool:
    return not _OWN_IDENTITY.isdisjoint(map(snake_case, data))


def find_items(data: Any, *, lists: bool, may_list: bool = False, _depth: int = 0) -> FieldPath | None:
    """The path of the list that `data` is about, or None when it is one thing.

    The surer it is that the tool lists, the more other fields may stand beside the list.
    """
    if isinstance(data, list):
        return ()
    if not isinstance(data, dict) or len(data) > _MOST_KEYS:
        return None
    names = {key: snake_case(key) for key in data}
    lists = lists or any(map(_COUNTS_OR_CONTINUES.fullmatch, names.values()))
    found = [key for key, value in data.items() if isinstance(value, list) and not _ASIDES.fullmatch(names[key])]
    usual = next((key for name in _USUAL for key in found if names[key] == name), None)
    if _has_identity(data):
        is_counted = "total_count" in names.values() and len(found) == 1
        return (usual or found[0],) if lists and (usual or is_counted) else None
    others = [key for key in data if key not in found and not _ABOUT_A_LIST.fullmatch(names[key])]
    if usual and (lists or len(others) <= _MOST_OTHER_KEYS):
        return (usual,)
    of_objects = [key for key in found if data[key] and isinstance(data[key][0], dict)]
    if len(found) == 1 and (lists or len(others) <= _MOST_OTHER_KEYS * len(of_objects) * may_list):
        return (found[0],)
    if lists and len(of_objects) == 1:
        return (of_objects[0],)
    inner = [key for key in others if isinstance(data[key], dict)]
    for key in inner if _depth < _DEEPEST and not found else ():
        is_wrapper = names[key] in _WRAPPERS or (lists and len(inner) == 1)
        if is_wrapper and (path := find_items(data[key], lists=lists, may_list=may_list, _depth=_depth + 1)):
            return (key, *path)
    return None
