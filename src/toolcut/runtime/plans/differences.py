"""Comparing two reads of one record, and carrying a change from one version of it to another."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.common.paths import FieldPath
from toolcut.conventions.inverses import is_stamp
from toolcut.conventions.records import find_entity, without_details
from toolcut.model.plan import Change


def is_blank(value: Any) -> bool:
    return value is UNSET or value in (None, "", [], {})


def is_same(one: Any, other: Any) -> bool:
    """An API may give an empty value in another form at the next read."""
    return (one == other and isinstance(one, bool) == isinstance(other, bool)) or (is_blank(one) and is_blank(other))


def list_differences(before: Any, after: Any, path: FieldPath = ()) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from list_differences(before.get(key, UNSET), after.get(key, UNSET), (*path, key))
    elif not is_same(before, after):
        yield Change(path, before, after)


def look_up(data: Any, path: FieldPath) -> Any:
    for key in path:
        data = data.get(key, UNSET) if isinstance(data, dict) else UNSET
    return data


def with_value(data: Any, path: FieldPath, value: Any) -> Any:
    """A copy of `data` with `value` at `path`, or without that key for UNSET."""
    if not path:
        return value
    holder = data if isinstance(data, dict) else {}
    changed = {**holder, path[0]: with_value(holder.get(path[0]), path[1:], value)}
    return {key: each for key, each in changed.items() if each is not UNSET}


def carry_change(data: Any, before: Any, after: Any) -> Any:
    """`data`, changed as `before` was into `after`, wherever it still has the values of `before`."""
    for change in list_differences(before, after):
        if is_same(look_up(data, change.path), change.before):
            data = with_value(data, change.path, change.after)
    return data


def list_changed_fields(before: Any, after: Any, is_ignored: Callable[[str], bool] = is_stamp) -> list[str]:
    """The fields that differ, in a record and beside it. Other records in it count only by their names."""
    one, other = _list_fields(before), _list_fields(after)
    changed = (key for key in one | other if one.get(key) != other.get(key) and not is_ignored(key))
    return [key for key in changed if not is_same(_settle(one.get(key)), _settle(other.get(key)))]


def list_side_effects(before: Any, after: Any, found: Any, final: Any) -> list[str]:
    """The fields that a write or its inverse has left otherwise than they were.

    `found` is from just before the inverse. What someone else had changed by then must have stayed.
    """
    if after is UNSET or found is UNSET:
        kept = list_changed_fields(found, final) if found is not UNSET else None
        return [key for key in list_changed_fields(before, final) if kept is None or key in kept]
    theirs = list_changed_fields(after, found)
    not_restored = [key for key in list_changed_fields(before, final) if key not in theirs]
    return [*not_restored, *(key for key in list_changed_fields(found, final) if key in theirs)]


def is_another_record(one: Any, other: Any) -> bool:
    """Whether two reads at one address are of different things, as after a deletion and a creation."""
    ids = [(find_entity(data) or {}).get("id") for data in (one, other)]
    return None not in ids and ids[0] != ids[1]


def _list_fields(data: Any) -> dict[str, Any]:
    entity = find_entity(data)
    if entity is None:
        return {"content": data}
    beside = {} if entity is data else {key: value for key, value in data.items() if find_entity(value) is not entity}
    return beside | entity


def _settle(value: Any) -> Any:
    """The order of a list of records may vary from read to read."""
    plain = without_details(value)
    has_records = isinstance(value, list) and all(isinstance(item, dict) and "id" in item for item in value)
    return sorted(plain, key=jsontext.dumps) if has_records else plain
