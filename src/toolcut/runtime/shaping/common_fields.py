"""Saying only once what the items of a list repeat."""

from itertools import repeat
from typing import Any

from toolcut.common.jsontext import encode
from toolcut.conventions.fields import is_own_id

_ABSENT: Any = object()


def common_fields(items: list[dict[str, Any]]) -> dict[str, Any]:
    """The fields that are equal in all items, except ids. Nothing, if that would leave the items empty."""
    common = {}
    for key, value in items[0].items():
        if items[-1].get(key, _ABSENT) == value and not is_own_id(key):
            column = list(map(dict.get, items, repeat(key), repeat(_ABSENT)))
            if column.count(value) == len(items) and _is_one_text(column):
                common[key] = value
    return common if len(common) < len(items[0]) else {}


def _is_one_text(equal: list[Any]) -> bool:
    """Python holds 1, 1.0 and True equal, and JSON does not."""
    return isinstance(equal[0], str | None) or encode(equal)[1:-1] == b",".join([encode(equal[0])] * len(equal))


def first_of_plural_keys(items: list[dict[str, Any]]) -> list[str]:
    """Keys such as `reviewer`, whose value is in every item the first of its `reviewers`."""
    first = items[0]
    return [
        key
        for key in first
        if f"{key}s" in first
        and not is_own_id(key)
        and any(item.get(key) for item in items)
        and all(_first(item.get(f"{key}s")) == item.get(key) for item in items)
    ]


def _first(values: Any) -> Any:
    return values[0] if values and type(values) is list else None
