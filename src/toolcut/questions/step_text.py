"""One step as lines for a person, with what goes called out."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.printable import shorten
from toolcut.conventions.records import identify_item, refer_to
from toolcut.model.plan import Change, Check, StepView, Undo

_MOST_LINES = 40
_MOST_LINES_OF_A_VALUE = 12
_MOST_NAMED = 20
_LONGEST_VALUE = 160
_SHORT_TEXT = 80
_MOST_ERASED_VALUES = 2
_LINE_END = "\r\n"
_AROUND_A_CHANGE = 30
# Matching lines takes time with the square of their number.
_MOST_LINES_MATCHED = 3000
_LOSS, _OTHER = 0, 1
_Line = tuple[int, str]
"""Its rank, and its text."""
_WORST_FIRST: tuple[Undo, ...] = ("none", "partial", "exact")
_NO_FILTER = "Its filter is empty, which may mean ALL."
_UNCHECKED: dict[Check, str] = {
    "not_found": "The read at this address found nothing, so what this may replace is not known.",
    "not_made_yet": "An earlier step may make what this acts on, so it is only compared with that step's result.",
    "no_read": "No selected tool reads what this acts on, so it goes unchecked.",
    "unplanned": "Its writes cannot be planned, so they are not shown. Each is checked and recorded as it comes.",
}


def describe_step(view: StepView) -> list[str]:
    """What a step changes, and what is not known about that."""
    return [*([_NO_FILTER] if view.may_mean_all else ()), *_describe_subject(view)]


def _describe_subject(view: StepView) -> list[str]:
    if view.check == "unreadable":
        return [f"The current state could not be read ({view.read_error}), so this goes unchecked."]
    if view.check != "checked":
        return [_UNCHECKED[view.check]] if view.check in _UNCHECKED else []
    if view.removes:
        return [_describe_removal(view)]
    lines = describe_changes(view.changes)
    if view.unchanged and not lines:
        lines.append(f"These stay as they are: {jsontext.dumps(view.unchanged)}")
    if view.unchecked:
        lines.append(f"These are not in the current state, so they go unchecked: {jsontext.dumps(view.unchecked)}")
    return lines


def list_step_notes(view: StepView, *, is_whole: bool = False) -> list[str]:
    """As `describe_step`, with what else a person must know of a step in a plan."""
    erased = [name_place(each.path) for each in view.changes if each.kind == "may_erase"]
    if len(erased) > _MOST_ERASED_VALUES and not is_whole:
        # Their values would crowd out what the steps send.
        sent = [each for each in view.changes if each.kind != "may_erase"]
        view = replace(view, changes=sent, left_out_and_may_be_erased=[*erased, *view.left_out_and_may_be_erased])
    notes = describe_step(view)
    if view.left_out_and_may_be_erased:
        notes.append(f"MAY ERASE what is left out: {', '.join(view.left_out_and_may_be_erased)}")
    return [*notes, f"Level {view.level}, since {view.why_this_level}"] if view.why_this_level else notes


def list_own_arguments(view: StepView, notes: list[str]) -> dict[str, Any]:
    """The arguments whose whole value these lines do not give."""
    told = {snake_case(each.path[0]): each for each in view.changes if len(each.path) == 1 and each.kind == "set"}

    def is_told(name: str, value: Any) -> bool:
        change = told.get(name)
        return (
            change is not None
            and f"{name_place(change.path)}: {_quote(change.before)} -> {jsontext.dumps(value)}" in notes
        )

    return {
        name: value
        for name, value in view.arguments.items()
        if not (name in told and told[name].before is not UNSET and is_told(name, value))
    }


def list_step_lines(view: StepView) -> list[str]:
    """All of one step, with no value cut."""
    name = f" on {jsontext.dumps(view.name)}" if view.name else ""
    lines = [f"{view.step}. {view.tool}{name}, level {view.level}: {view.request}. {describe_undo([view])}"]
    lines += [f"  {name} = {jsontext.dumps(value)}" for name, value in view.arguments.items()]
    return [
        *lines,
        *(f"  {line}" for line in list_step_notes(view, is_whole=True)),
        *(f"  It {each}." for each in view.unlike),
    ]


def spell_arguments(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={jsontext.dumps(value)}" for name, value in arguments.items())


def describe_undo(views: Sequence[StepView]) -> str:
    """The forecast for these steps, with what would be lost."""
    counts = Counter(view.undo for view in views)
    losses = list(dict.fromkeys(view.undo_note for view in views if view.undo == "partial"))
    loss = f": {shorten(losses[0], _LONGEST_VALUE)}{', and more' if losses[1:] else ''}" if losses else ""
    texts = {"exact": "can be undone", "partial": f"can be undone in part{loss}", "none": "cannot be undone"}
    if len(counts) == 1:
        text = texts[views[0].undo]
        return f"{text[0].upper()}{text[1:]}."
    return f"{'; '.join(f'{counts[kind]:,} {texts[kind]}' for kind in _WORST_FIRST if kind in counts)}."


def describe_changes(changes: list[Change]) -> list[str]:
    """Removals come first. Every value is JSON, so that no text can pose as another line."""
    ranked = sorted((line for change in changes for line in _first(_describe(change))), key=lambda line: line[0])
    lines = [text for _, text in ranked]
    more = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"and {more:,} more changes"] if more > 0 else lines


def name_place(path: tuple[str, ...]) -> str:
    return ".".join(key if key.isidentifier() else jsontext.dumps(key) for key in path)


def _describe_removal(view: StepView) -> str:
    if view.item_count is None:
        return f"REMOVES {shorten(jsontext.dumps(view.record), 2 * _LONGEST_VALUE)}"
    count = f"{view.item_count:,}" if view.is_count_whole else f"{view.item_count:,} or more"
    names = ", ".join(map(_quote, view.record["items"]))
    more = ", …" if view.item_count > len(view.record["items"]) else ""
    return f"REMOVES from a list that has {count} items under the same filter{f': {names}{more}' if names else ''}"


def _first(lines: Iterator[_Line]) -> list[_Line]:
    shown = list(islice(lines, _MOST_LINES_OF_A_VALUE))
    more = sum(1 for _ in lines)
    return [*shown, (_OTHER, f"and {more:,} more changes")] if more else shown


def _describe(change: Change) -> Iterator[_Line]:
    place, before, after = name_place(change.path), change.before, change.after
    if change.kind == "layout":
        yield _OTHER, f"{place}: only its layout changes"
    elif change.kind == "secret":
        yield _OTHER, f"{place}: a secret changes"
    elif change.kind == "may_erase":
        yield _LOSS, f"MAY ERASE {place}, which is left out and is now {_quote(before)}"
    elif before is UNSET:
        yield _OTHER, f"{place}: new, {_quote(after)}"
    elif isinstance(before, list) and isinstance(after, list):
        yield from _describe_lists(place, before, after)
    elif change.kind == "remove" or (before and after in (None, "", [], {})):
        yield _LOSS, f"REMOVES {place}, now {_quote(before)}"
    elif isinstance(before, str) and isinstance(after, str) and _is_long(before, after):
        yield from _describe_texts(place, before, after)
    else:
        yield _OTHER, f"{place}: {_quote(before)} -> {_quote(after)}"


def _is_long(before: str, after: str) -> bool:
    return max(len(before), len(after)) > _SHORT_TEXT or "\n" in before


def _describe_lists(place: str, before: list[Any], after: list[Any]) -> Iterator[_Line]:
    old, new = ({identify_item(item): item for item in items} for items in (before, after))
    if removed := [refer_to(item) for key, item in old.items() if key not in new]:
        yield _LOSS, f"REMOVES from {place}: {_list_values(removed)}"
    if added := [item for key, item in new.items() if key not in old]:
        yield _OTHER, f"{place}: adds {_list_values(added)}"
    if not (removed or added):
        yield _OTHER, f"{place}: {_quote(before)} -> {_quote(after)}"


def _describe_texts(place: str, before: str, after: str) -> Iterator[_Line]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    start = count_alike(old, new)
    end = count_alike(old[start:][::-1], new[start:][::-1])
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
                yield _LOSS, f"REMOVES {place} line {number}: {_quote(was.rstrip(_LINE_END))}"
            elif was is None:
                yield _OTHER, f"{place} line {number}: adds {_quote(will_be.rstrip(_LINE_END))}"
            else:
                yield _OTHER, f"{place} line {number}: {_contrast(was, will_be)}"


def _contrast(before: str, after: str) -> str:
    """Two lines, from shortly before where they differ."""
    if before.endswith("\n") and after.endswith("\n"):
        before, after = before[:-1], after[:-1]
    skipped = max(count_alike(before, after) - _AROUND_A_CHANGE, 0) if len(before) > _SHORT_TEXT else 0
    lead = "…" if skipped else ""
    return f"{_quote(lead + before[skipped:])} -> {_quote(lead + after[skipped:])}"


def _quote(value: Any) -> str:
    return shorten(jsontext.dumps(value), _LONGEST_VALUE)


def _list_values(values: list[Any]) -> str:
    more = f" and {len(values) - _MOST_NAMED:,} more" if len(values) > _MOST_NAMED else ""
    return ", ".join(map(_quote, values[:_MOST_NAMED])) + more


def count_alike(first: Sequence[str], second: Sequence[str]) -> int:
    """How many leading lines, or characters, are the same."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))
