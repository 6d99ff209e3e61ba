"""Saying only once what the items of a list repeat."""

from typing import Any

from toolcut.model.jsontext import encode
from toolcut.runtime.results.keys import is_own_id

_ABSENT: Any = object()


def common_fields(items: list[dict[str, Any]]) -> dict[str, Any]:
    """The fields that are equal in all items, except ids. Nothing, if that would leave the items empty."""
    common = {}
    for key, value in items[0].items():
        if items[-1].get(key, _ABSENT) == value and not is_own_id(key):
            column = [item.get(key, _ABSENT) for item in items]
            # Python holds 1, 1.0 and True equal, and JSON does not.
            if column.count(value) == len(items) and encode(column) == encode([value] * len(items)):
                common[key] = value
    return common if len(common) < len(items[0]) else {}


def singular_twins(items: list[dict[str, Any]]) -> list[str]:
    """Keys such as `reviewer`, whose value is in every item the first of its `reviewers`."""
    keys = set[str]().union(*items)
    return sorted(
        key
        for key in keys
        if f"{key}s" in keys
        and not is_own_id(key)
        and all(_first(item.get(f"{key}s")) == item.get(key, _ABSENT) for item in items)
    )


def _first(values: Any) -> Any:
    return values[0] if values and type(values) is list else _ABSENT
