"""What one step does, as the lines of a table's cell. No value is cut."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import dumps
from toolcut.conventions.fields import is_id
from toolcut.model.plan import Change, StepView
from toolcut.questions.step_text import count_alike, list_step_notes, name_place

_SHORT_VALUE = 80
_LINES_AROUND = 2
# Matching takes time with the square of the number of lines or words.
_MOST_LINES_MATCHED, _MOST_WORDS_MATCHED = 3000, 600
_WORD = re.compile(r"\w+|\s+|.")
_REMARKS = {
    "remove": "removed",
    "may_erase": "left out, so it may be erased",
    "secret": "a secret changes",
    "layout": "only its layout changes",
}

Piece = tuple[str, bool]
"""Some text of a line, and whether it differs from the other side's."""


class DiffLine(NamedTuple):
    kind: Literal["same", "old", "new", "gap"]
    pieces: list[Piece]


class FieldLine(NamedTuple):
    """One field. `before` and `after` are JSON, and are empty where there is none or where `diff` tells it."""

    field: str
    before: str = ""
    after: str = ""
    remark: str = ""
    diff: list[DiffLine] | None = None


def list_field_lines(view: StepView) -> list[FieldLine]:
    """Its changes, and then the arguments that those and its address do not tell."""
    told = {snake_case(change.path[0]) for change in view.changes if change.path}
    told.update(map(snake_case, view.unchanged))
    sent = {name: value for name, value in view.arguments.items() if name not in told}
    others = [Change((name,), after=value) for name, value in sent.items() if not _is_in_address(view, name)]
    return [describe_change(change) for change in (*view.changes, *others)]


def list_ids(view: StepView) -> dict[str, Any]:
    """The arguments that say which record it acts on."""
    return {name: value for name, value in view.arguments.items() if _is_in_address(view, name)}


def list_notes(view: StepView) -> list[str]:
    """What a person must know beside its changes."""
    notes = list_step_notes(replace(view, changes=[], unchanged=[]) if view.changes else view)
    if view.unknown_since:
        notes.append(f"The same was sent at {view.unknown_since}, and may have taken effect.")
    return notes


def describe_change(change: Change) -> FieldLine:
    field, before, after = name_place(change.path), change.before, change.after
    if change.kind in ("secret", "layout"):
        return FieldLine(field, remark=_REMARKS[change.kind])
    remark = _REMARKS.get(change.kind, "")
    values = [value for value in (before, after) if value is not UNSET]
    if any(map(_is_long, values)) and len({type(value) for value in values}) == 1:
        return FieldLine(field, remark=remark, diff=list(_compare(_split(before), _split(after))))
    return FieldLine(field, "" if before is UNSET else dumps(before), "" if after is UNSET else dumps(after), remark)


def _is_in_address(view: StepView, name: str) -> bool:
    value = view.arguments[name]
    return is_id(name) and type(value) in (str, int) and str(value) in view.request.split("/")


def _is_long(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) > _SHORT_VALUE or "\n" in value
    return isinstance(value, list | dict) and len(dumps(value)) > _SHORT_VALUE


def _split(value: Any) -> list[str]:
    if value is UNSET:
        return []
    if isinstance(value, dict):
        return [f"{dumps(key)}: {dumps(child)}" for key, child in value.items()]
    return value.split("\n") if isinstance(value, str) else [dumps(item) for item in value]


def _compare(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    for kind, old_start, old_end, new_start, new_end in _match(old, new, _MOST_LINES_MATCHED):
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if kind == "equal":
            yield from _fold(
                gone, is_first=old_start == new_start == 0, is_last=(old_end, new_end) == (len(old), len(new))
            )
        elif len(gone) == len(come):
            pairs = [_mark_words(*pair) for pair in zip(gone, come, strict=True)]
            yield from (DiffLine("old", pieces) for pieces, _ in pairs)
            yield from (DiffLine("new", pieces) for _, pieces in pairs)
        else:
            yield from (DiffLine("old", [(line, False)]) for line in gone)
            yield from (DiffLine("new", [(line, False)]) for line in come)


def _match(old: list[str], new: list[str], most: int) -> list[tuple[str, int, int, int, int]]:
    """difflib's opcodes. Between their common start and end, more than `most` items count as all replaced."""
    start = count_alike(old, new)
    end = count_alike(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - end, len(new) - end
    middle = [("replace", start, old_end, start, new_end)]
    if old_end + new_end - 2 * start <= most:
        found = SequenceMatcher(None, old[start:old_end], new[start:new_end]).get_opcodes()
        middle = [(kind, a + start, b + start, c + start, d + start) for kind, a, b, c, d in found]
    return [("equal", 0, start, 0, start), *middle, ("equal", old_end, len(old), new_end, len(new))]


def _fold(lines: list[str], *, is_first: bool, is_last: bool) -> Iterator[DiffLine]:
    """Of lines that stay, those next to a change."""
    head, tail = 0 if is_first else _LINES_AROUND, 0 if is_last else _LINES_AROUND
    hidden = len(lines) - head - tail
    shown = [DiffLine("same", [(line, False)]) for line in lines]
    if hidden > 1:
        shown[head : head + hidden] = [DiffLine("gap", [(f"{hidden:,} lines stay as they are", False)])]
    yield from shown


def _mark_words(old_line: str, new_line: str) -> tuple[list[Piece], list[Piece]]:
    old, new = _WORD.findall(old_line), _WORD.findall(new_line)
    spans = _match(old, new, _MOST_WORDS_MATCHED)
    old_pieces = [("".join(old[start:end]), kind != "equal") for kind, start, end, _, _ in spans if end > start]
    new_pieces = [("".join(new[start:end]), kind != "equal") for kind, _, _, start, end in spans if end > start]
    return old_pieces, new_pieces
