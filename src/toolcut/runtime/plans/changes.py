"""A write's changes as data for a person: each value before and after, decoded and without secrets."""

import base64
import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.common.marks import MASK
from toolcut.conventions.notation import regex
from toolcut.conventions.records import identify_item
from toolcut.conventions.secrets import is_secret_value
from toolcut.model.plan import Change
from toolcut.runtime.plans.replaced import Replaced
from toolcut.runtime.shaping.mask import Masker

_BASE64 = regex(
    r"(?:[A-Za-z0-9+/]{4}){2,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?|[A-Za-z0-9+/]{6}==|[A-Za-z0-9+/]{7}="
)


def list_changes(replaced: list[Replaced]) -> list[Change]:
    return [change for each in replaced if each.before != each.after for change in _compare(each)]


def mask_fields(fields: dict[str, Any]) -> dict[str, Any]:
    masked = copy.deepcopy(fields)
    Masker().mask(masked)
    return masked


def _compare(replaced: Replaced) -> Iterator[Change]:
    path, before, after = replaced
    if isinstance(before, str) and isinstance(after, str):
        before, after = _decode_both(before, after)
    shown_before, shown_after = _mask_at(path, before), _mask_at(path, after)
    if before == after:
        yield Change(path, kind="layout")
    elif shown_before == shown_after:
        yield Change(path, kind="secret")
    elif isinstance(before, dict) and isinstance(after, dict):
        yield from _compare_objects(path, before, after, shown_before)
    elif isinstance(before, list) and isinstance(after, list):
        yield from _compare_lists(Change(path, shown_before, shown_after), before, after)
    else:
        yield Change(path, shown_before, shown_after, "may_erase" if after is UNSET else "set")


def _compare_objects(
    path: tuple[str, ...], before: dict[str, Any], after: dict[str, Any], shown_before: dict[str, Any]
) -> Iterator[Change]:
    for key in before | after:
        if key not in after:
            yield Change((*path, key), shown_before[key], kind="remove")
        elif before.get(key, UNSET) != after[key]:
            yield from _compare(Replaced((*path, key), before.get(key, UNSET), after[key]))


def _compare_lists(whole: Change, before: list[Any], after: list[Any]) -> Iterator[Change]:
    """An item that is edited has changes of its own. The list has one if it gains, loses or moves items."""
    old, new = ({identify_item(item): item for item in items} for items in (before, after))
    edited = [key for key in old if key in new and old[key] != new[key]]
    if old.keys() != new.keys() or not edited:
        yield whole
    for key in edited:
        yield from _compare(Replaced((*whole.path, str(old[key]["id"])), old[key], new[key]))


def _decode_both(before: str, after: str) -> tuple[Any, Any]:
    """What two texts stand for, if both are base64 of text, or JSON."""
    compact = ["".join(text.split()) for text in (before, after)]
    if all(not text or _BASE64.fullmatch(text) for text in compact):
        with suppress(UnicodeError):
            decoded = [base64.b64decode(text).decode() for text in compact]
            if all("".join(text.split()).isprintable() for text in decoded):
                before, after = decoded
    with suppress(ValueError, RecursionError):
        documents = jsontext.decode(before), jsontext.decode(after)
        if all(isinstance(each, dict) for each in documents):
            return documents
    return before, after


def _mask_at(path: tuple[str, ...], value: Any) -> Any:
    if value is UNSET:
        return value
    if value and isinstance(value, str) and is_secret_value(path[-1], value):
        return MASK
    return mask_fields({path[-1]: value})[path[-1]]
