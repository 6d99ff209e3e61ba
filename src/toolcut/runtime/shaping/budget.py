"""Making any value, and any result, fit a number of bytes while it stays valid JSON."""

from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

from msgspec.structs import replace

from toolcut.common.jsontext import encode
from toolcut.common.marks import CUT_KEY, cut_mark, cut_text
from toolcut.conventions.fields import is_own_id
from toolcut.model.result import Result

_MARK_BYTES = 40
_DEEPEST = 30
_LEAST_SHARE = 64
_MOST_NAMES = 60
_MOST_UNGROUPED = 8
_LEAST_IN_GROUP = 4


def json_size(value: Any) -> int:
    return len(encode(value))


def result_size(result: Result) -> int:
    return len(encode(result.to_dict()))


def fitting_text(text: str, room: int) -> int:
    """How many leading characters fit in `room` bytes, as a JSON string."""
    length = min(len(text), max(room - 2, 0))
    while length and (needed := json_size(text[:length])) > room:
        length = min(length - 1, length * room // needed)
    return length


def fitting_items(items: list[Any], room: int) -> int:
    """How many leading items fit in `room` bytes, as a JSON list."""
    room -= 1
    for count, item in enumerate(items):
        room -= json_size(item) + 1
        if room < 0:
            return count
    return len(items)


def shrink(value: Any, room: int, depth: int = 0) -> Any:
    """`value` itself if it fits. Otherwise its largest parts are cut and marked. A mark alone may exceed `room`."""
    if json_size(value) <= room:
        return value
    if isinstance(value, str):
        return cut_text(value, fitting_text(value, room - _MARK_BYTES))
    if not isinstance(value, dict | list) or room < _LEAST_SHARE or depth > _DEEPEST:
        if isinstance(value, dict | list):
            return cut_mark(len(value), "keys" if isinstance(value, dict) else "items")
        return value if json_size(value) <= _MARK_BYTES else cut_mark(json_size(value), "digits")
    if isinstance(value, dict):
        return _shrink_object(value, room, depth)
    kept = value[: fitting_items(value, room - _MARK_BYTES)] or [shrink(value[0], room - _MARK_BYTES - 2, depth + 1)]
    return [*kept, cut_mark(len(value) - len(kept), "items")] if len(kept) < len(value) else kept


def changed_keys(whole: Any, part: Any) -> list[str]:
    """The keys that `shrink` cut or left out. A last `*` stands for too many more."""
    if not isinstance(whole, dict) or not isinstance(part, dict):
        return []
    changed = (key for key, value in whole.items() if part.get(key, part) is not value)
    return [*islice(changed, _MOST_NAMES), *("*" for _ in islice(changed, 1))]


def _shrink_object(holder: dict[str, Any], room: int, depth: int) -> dict[str, Any]:
    """Takes keys, ids first, while each can have a little room. Small values stay whole and the others share."""
    sizes: dict[str, int] = {}
    left = least = room - _MARK_BYTES - len(CUT_KEY.encode()) - 6
    # Sorting a map that cannot fit anyway would cost more than it tells.
    keys = sorted(holder, key=lambda each: not is_own_id(each)) if len(holder) < room else list(holder)
    for key in keys:
        label, needed = json_size(key) + 2, json_size(holder[key])
        least -= label + min(needed, _LEAST_SHARE)
        if least < 0:
            break
        sizes[key], left = needed, left - label
    kept = {}
    for done, key in enumerate(sorted(sizes, key=sizes.__getitem__)):
        share = left // (len(sizes) - done)
        kept[key] = holder[key] if sizes[key] <= share else shrink(holder[key], share, depth + 1)
        left -= json_size(kept[key])
    rest = {CUT_KEY: cut_mark(len(holder) - len(kept), "keys")} if len(kept) < len(holder) else {}
    return {**{key: kept[key] for key in sizes}, **rest}


def enforce_budget(result: Result, budget: int) -> Result:
    """The result, cut down as far as the budget demands. What a model needs in order to go on is cut last."""
    for cut in (_cut_extras, _cut_error, _cut_confirmation, _cut_names, _cut_data, _cut_rest):
        excess = result_size(result) - budget
        if excess <= 0:
            break
        result = cut(result, excess, budget)
    return result


def _shrink_by(value: Any, excess: int) -> Any:
    return shrink(value, json_size(value) - excess)


def _cut_extras(result: Result, excess: int, budget: int) -> Result:
    changes = {}
    for key in ("formatted", "formatted_spoken", "available_actions", "metadata"):
        if (value := getattr(result, key)) and json_size(value) > budget // 4:
            kept = value[: fitting_items(value, budget // 4)] if isinstance(value, list) else shrink(value, budget // 4)
            changes[key] = kept if type(kept) is type(value) else None
    return replace(result, **changes)


def _cut_error(result: Result, excess: int, budget: int) -> Result:
    if not result.error:
        return result
    error = dict(result.error)
    room = json_size(error) - excess
    error["message"] = shrink(error["message"], max(room // 2, json_size(error["message"]) - excess))
    return replace(result, error=_cut_parts(error, room, ("details", "suggestions"), ("message", "remediation")))


def _cut_confirmation(result: Result, excess: int, budget: int) -> Result:
    if not result.confirmation:
        return result
    room = json_size(result.confirmation) - excess
    kept = _cut_parts(dict(result.confirmation), room, ("details",), ("summary",))
    if json_size(kept) > room:  # The same key cancels, so this loses nothing.
        del kept["cancel_method"]
        # confirm_call says again who has to approve.
        kept = _cut_parts({**kept, "summary": result.confirmation["summary"]}, room, ("needs",), ("summary",))
    return replace(result, confirmation=kept)


def _cut_parts(holder: dict[str, Any], room: int, optional: tuple[str, ...], texts: tuple[str, ...]) -> dict[str, Any]:
    for key in optional:
        if key in holder and (excess := json_size(holder) - room) > 0:
            holder[key] = _shrink_by(holder[key], excess)
            if json_size(holder) > room or not isinstance(holder[key], dict):
                del holder[key]
    for key in texts:
        if (excess := json_size(holder) - room) > 0:
            holder[key] = holder[key][: fitting_text(holder[key], json_size(holder[key]) - excess - 3)] + "…"
    return holder


def _cut_names(result: Result, excess: int, budget: int) -> Result:
    if not result.omitted or json_size(names := result.omitted.get("fields", [])) <= budget // 5:
        return result
    return replace(result, omitted={**result.omitted, "fields": few_names(names, budget)})


def few_names(names: list[str], budget: int) -> list[str]:
    """At most a fifth of the budget. A last `*` stands for the names that do not fit."""
    count = fitting_items(names, budget // 5 - len(',"*"'))
    return names if count == len(names) else [*names[:count], "*"]


def _cut_data(result: Result, excess: int, budget: int) -> Result:
    return result if result.data is None else replace(result, data=_shrink_by(result.data, excess))


def _cut_rest(result: Result, excess: int, budget: int) -> Result:
    bare = replace(result, formatted=None, formatted_spoken=None, available_actions=None, metadata=None)
    return _cut_data(bare, result_size(bare) - budget, budget)


def group_names(names: Collection[str]) -> list[str]:
    """Field names for `omitted`. When there are many, those that end alike become one pattern, such as `*_url`."""
    if len(names) <= _MOST_UNGROUPED:
        return list(names)
    patterns = {name: f"*_{name.rpartition('_')[2]}" if "_" in name else name for name in names}
    counts = Counter(patterns.values())
    grouped = (pattern if counts[pattern] >= _LEAST_IN_GROUP else name for name, pattern in patterns.items())
    return list(dict.fromkeys(grouped))
