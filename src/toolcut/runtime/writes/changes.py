"""A write's changes as lines for a person: each value before and after, with what goes called out."""

import base64
import copy
import difflib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.marks import MASK
from toolcut.common.printable import shorten
from toolcut.conventions.fields import HANDLES, NAMES, STATES, is_own_id
from toolcut.conventions.notation import regex
from toolcut.conventions.secrets import is_secret_argument
from toolcut.runtime.shaping.mask import Masker
from toolcut.runtime.writes.replaced import Replaced, refer_to

_MOST_LINES = 40
_MOST_LINES_OF_A_VALUE = 12
_MOST_NAMED = 20
_LONGEST_VALUE = 160
_SHORT_TEXT = 80
_LINE_END = "\r\n"
_AROUND_A_CHANGE = 30
# Matching lines takes time with the square of their number.
_MOST_LINES_MATCHED = 3000
_BASE64 = regex(
    r"(?:[A-Za-z0-9+/]{4}){2,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?|[A-Za-z0-9+/]{6}==|[A-Za-z0-9+/]{7}="
)


def describe_changes(replaced: list[Replaced]) -> list[str]:
    """Removals come first. Every value is JSON, so that no text can pose as another line."""
    changed = [each for each in replaced if each.before != each.after]
    lines = [line for each in changed for line in _first(_describe(each), _MOST_LINES_OF_A_VALUE)]
    return _first(iter(sorted(lines, key=lambda line: not line.startswith(("REMOVES", "MAY ERASE")))), _MOST_LINES)


def describe_removal(removed: list[Replaced]) -> list[str]:
    """What a deletion takes away, by its ids, its name and its state."""
    fields = _mask({each.path[0]: each.before for each in removed})
    if list(fields) == ["items"]:
        return [f"REMOVES {len(fields['items']):,} items: {_list_values(fields['items'])}"]
    telling = (*HANDLES, *NAMES, *STATES, "full_name", "email", "path")
    named = {key: value for key, value in fields.items() if is_own_id(key) or snake_case(key) in telling}
    has_name = not all(map(is_own_id, named))
    return [f"REMOVES {shorten(jsontext.dumps(named if has_name else fields), 2 * _LONGEST_VALUE)}"]


def _first(lines: Iterator[str], most: int) -> list[str]:
    shown = list(islice(lines, most))
    more = sum(1 for _ in lines)
    return [*shown, f"and {more:,} more changes"] if more else shown


def _describe(change: Replaced) -> Iterator[str]:
    place = ".".join(key if key.isidentifier() else jsontext.dumps(key) for key in change.path)
    before, after = change.before, change.after
    if isinstance(before, str) and isinstance(after, str):
        before, after = _decode_both(before, after)
    shown_before, shown_after = (_mask_at(change.path, value) for value in (before, after))
    if isinstance(before, dict) and isinstance(after, dict) and shown_before != shown_after:
        for key in dict.fromkeys([*before, *after]):
            inner = Replaced((*change.path, key), before.get(key, UNSET), after.get(key, UNSET))
            if inner.after is UNSET:
                yield f"REMOVES {place}.{jsontext.dumps(key)}, now {_quote(shown_before[key])}"
            elif inner.before != inner.after:
                yield from _describe(inner)
    elif before == after:
        yield f"{place}: only its layout changes"
    elif shown_before == shown_after:
        yield f"{place}: a secret changes"
    else:
        yield from _describe_values(place, shown_before, shown_after)


def _describe_values(place: str, before: Any, after: Any) -> Iterator[str]:
    if after is UNSET:
        yield f"MAY ERASE {place}, which is left out and is now {_quote(before)}"
    elif before is UNSET:
        yield f"{place}: new, {_quote(after)}"
    elif isinstance(before, list) and isinstance(after, list):
        yield from _describe_lists(place, before, after)
    elif before and after in (None, "", [], {}):
        yield f"REMOVES {place}, now {_quote(before)}"
    elif (
        isinstance(before, str)
        and isinstance(after, str)
        and (max(len(before), len(after)) > _SHORT_TEXT or "\n" in before)
    ):
        yield from _describe_texts(place, before, after)
    else:
        yield f"{place}: {_quote(before)} -> {_quote(after)}"


def _describe_lists(place: str, before: list[Any], after: list[Any]) -> Iterator[str]:
    old, new = ({_identify(item): item for item in items} for items in (before, after))
    if removed := [refer_to(item) for key, item in old.items() if key not in new]:
        yield f"REMOVES from {place}: {_list_values(removed)}"
    if added := [item for key, item in new.items() if key not in old]:
        yield f"{place}: adds {_list_values(added)}"
    edited = [key for key in old if key in new and old[key] != new[key]]
    for key in edited:
        yield from _describe(Replaced((place, str(old[key]["id"])), old[key], new[key]))
    if not (removed or added or edited):
        yield f"{place}: {_quote(before)} -> {_quote(after)}"


def _identify(item: Any) -> str:
    return jsontext.digest(["id", item["id"]] if isinstance(item, dict) and "id" in item else item)


def _describe_texts(place: str, before: str, after: str) -> Iterator[str]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    start = _count_alike(old, new)
    end = _count_alike(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    spans = [("replace", 0, len(old), 0, len(new))]
    if len(old) + len(new) <= _MOST_LINES_MATCHED:
        spans = list(difflib.SequenceMatcher(None, old, new).get_opcodes())
    for kind, old_start, old_end, new_start, new_end in spans:
        if kind == "equal":
            continue
        pairs = zip_longest(old[old_start:old_end], new[new_start:new_end])
        for number, (was, will_be) in enumerate(pairs, start + old_start + 1):
            if will_be is None:
                yield f"REMOVES {place} line {number}: {_quote(was.rstrip(_LINE_END))}"
            elif was is None:
                yield f"{place} line {number}: adds {_quote(will_be.rstrip(_LINE_END))}"
            else:
                yield f"{place} line {number}: {_contrast(was, will_be)}"


def _contrast(before: str, after: str) -> str:
    """Two lines, from shortly before where they differ."""
    if before.endswith("\n") and after.endswith("\n"):
        before, after = before[:-1], after[:-1]
    skipped = max(_count_alike(before, after) - _AROUND_A_CHANGE, 0) if len(before) > _SHORT_TEXT else 0
    lead = "…" if skipped else ""
    return f"{_quote(lead + before[skipped:])} -> {_quote(lead + after[skipped:])}"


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
    return (
        MASK
        if value and isinstance(value, str) and is_secret_argument(path[-1])
        else _mask({path[-1]: value})[path[-1]]
    )


def _mask(fields: dict[str, Any]) -> dict[str, Any]:
    masked = copy.deepcopy(fields)
    Masker().mask(masked)
    return masked


def _quote(value: Any) -> str:
    return shorten(jsontext.dumps(value), _LONGEST_VALUE)


def _list_values(values: list[Any]) -> str:
    more = f" and {len(values) - _MOST_NAMED:,} more" if len(values) > _MOST_NAMED else ""
    return ", ".join(map(_quote, values[:_MOST_NAMED])) + more


def _count_alike(first: Sequence[str], second: Sequence[str]) -> int:
    """How many leading lines, or characters, are the same."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))
