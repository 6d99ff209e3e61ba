"""How what a step sends follows from its record: as a multiple, a sum, or a text that holds the record's values."""

import math
import operator
import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from statistics import median
from typing import NamedTuple

from toolcut.questions.columns import Column, quote, spell_name
from toolcut.questions.step_text import count_alike

_SAMPLE, _MOST_PARTNERS = 25, 12
_LEAST_ROWS = 8
# Amounts are rounded, and often to a price such as 9.99.
_CLOSE_ENOUGH = 0.01
_ROUNDING = 0.0051
_OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


class Pattern(NamedTuple):
    """What nearly every row of a column follows."""

    text: str
    exceptions: list[int]
    """Rows."""
    sources: tuple[Column, ...]


def count_rare(total: int) -> int:
    """How many of so many can differ and still be exceptions."""
    return max(1, int(total * 0.03))


def find_pattern(column: Column, others: Sequence[Column]) -> Pattern | None:
    """The one with the fewest exceptions, among those that tie `column` to another."""
    if len(column.values) < _LEAST_ROWS or _is_nearly_constant(column):
        return None
    varying = [each for each in others if each is not column and each.steps == column.steps]
    varying = sorted(
        (each for each in varying if not _is_nearly_constant(each)), key=lambda each: each.name != column.name
    )
    partners = [each for each in varying if each.numbers][:_MOST_PARTNERS]
    found = [*_list_sums(column, partners)] if column.numbers else []
    if column.numbers and not column.holds_times:
        found += _list_formulas(column, [each for each in partners if not each.holds_times])
    if not found and column.verb == "sends":
        found = [*(() if column.is_id else _list_templates(column, varying)), *_list_replacements(column, varying)]
    fitting = (each for each in found if len(each.exceptions) <= count_rare(len(column.values)))
    return min(fitting, key=lambda each: len(each.exceptions), default=None)


def _is_nearly_constant(column: Column) -> bool:
    return len(column.groups[0]) * 10 >= len(column.values) * 9


def _list_sums(column: Column, partners: list[Column]) -> Iterator[Pattern]:
    own = column.numbers
    unit = 0.5 if all(number.is_integer() for number in own.values()) else _ROUNDING
    for partner in partners:
        theirs, name = partner.numbers, spell_name(partner.name)
        rows = [row for row in own if row in theirs]
        if len(rows) < _LEAST_ROWS or partner.holds_times != column.holds_times:
            continue
        sample = rows[:: max(len(rows) // _SAMPLE, 1)]
        added = median(own[row] - theirs[row] for row in sample)
        days = " days" if column.holds_times else ""
        guesses = [(1.0, added, _ROUNDING, f"its {name} {added:+.6g}{days}" if added else f"its {name}")]
        largest = sorted((row for row in sample if theirs[row]), key=lambda row: abs(theirs[row]))[-len(sample) // 2 :]
        if largest and not column.holds_times:
            factor = median(own[row] / theirs[row] for row in largest)
            guesses.append((factor, 0.0, 2 * unit, f"about {factor:.3g} x its {name}"))
        for factor, offset, slack, text in guesses:

            def list_misses(among: list[int]) -> list[int]:
                share = 0.0 if factor == 1 else _CLOSE_ENOUGH  # noqa: B023
                return [r for r in among if abs(own[r] - factor * theirs[r] - offset) > slack + share * abs(own[r])]  # noqa: B023

            if factor and len(list_misses(sample)) * 5 < len(sample):
                without_number = [row for row in range(len(column.values)) if row not in own or row not in theirs]
                yield Pattern(text, sorted(list_misses(rows) + without_number), (partner,))


def _list_formulas(column: Column, partners: list[Column]) -> Iterator[Pattern]:
    """The sum, difference or product of two fields. One that is empty counts as 0."""
    rows = range(len(column.values))
    sample = rows[:: max(len(rows) // _SAMPLE, 1)]

    def list_misses(among: range, first: Column, sign: str, second: Column) -> list[int]:
        values = ((row, _OPERATORS[sign](first.numbers.get(row, 0), second.numbers.get(row, 0))) for row in among)
        return [row for row, value in values if not abs(column.numbers.get(row, math.inf) - value) <= _ROUNDING]

    for (first, second), sign in product(permutations(partners, 2), _OPERATORS):
        if len(list_misses(sample, first, sign, second)) * 5 < len(sample):
            text = f"its {spell_name(first.name)} {sign} its {spell_name(second.name)}"
            yield Pattern(text, list_misses(rows, first, sign, second), (first, second))


def _list_templates(column: Column, others: list[Column]) -> Iterator[Pattern]:
    sample = range(0, len(column.values), max(len(column.values) // _SAMPLE, 1))

    def is_part(other: Column) -> bool:
        held = sum(str(other.values[row]).lower() in str(column.values[row]).lower() for row in sample)
        return held * 5 > len(sample) * 4

    parts = sorted(filter(is_part, others), key=lambda each: -len(str(each.values[0])))
    if not parts or not isinstance(column.values[0], str):
        return
    templates = []
    for row, value in enumerate(column.values):
        templates.append(_fill_back(str(value), [(each.name, str(each.values[row])) for each in parts]))
    usual = Column("sends", column.name, column.steps, templates).groups[0]
    template, same = templates[usual[0]], set(usual)

    def follows(row: int) -> bool:
        """A short value, such as 1, may also be a part of the fixed text."""
        text = template
        for each in parts:
            text = text.replace(f"{{{each.name}}}", str(each.values[row]))
        return text.lower() == str(column.values[row]).lower()

    yield Pattern(
        quote(template), [row for row in range(len(templates)) if not (row in same or follows(row))], (parts[0],)
    )


def _fill_back(text: str, parts: list[tuple[str, str]]) -> str:
    """`text` with a placeholder for each of these values."""
    pieces = [text]
    for name, value in parts:
        for index in range(len(pieces) - 1, -1, -2) if value else ():
            at = pieces[index].lower().find(value.lower())
            if at >= 0:
                pieces[index : index + 1] = [pieces[index][:at], f"{{{name}}}", pieces[index][at + len(value) :]]
    return "".join(pieces)


def _list_replacements(column: Column, others: list[Column]) -> Iterator[Pattern]:
    """The same words in place of the same words, in texts that are otherwise each one's own."""
    for before in (each for each in others if each.verb == "has" and each.name == column.name):
        edits = [_find_edit(str(old), str(new)) for old, new in zip(before.values, column.values, strict=True)]
        old, new = edits[Column("sends", column.name, column.steps, list(edits)).groups[0][0]]
        if old == new:
            continue
        exceptions = [row for row, edit in enumerate(edits) if edit != (old, new)]
        if len(exceptions) > count_rare(len(edits)):  # Only where it is usual is a second replacement no exception.
            exceptions = [row for row in exceptions if str(before.values[row]).replace(old, new) != column.values[row]]
        yield Pattern(f"its {spell_name(before.name)} with {quote(new)} for {quote(old)}", exceptions, (before,))


def _find_edit(before: str, after: str) -> tuple[str, str]:
    old, new = (re.split(r"(\W)", text) for text in (before, after))
    start = count_alike(old, new)
    end = count_alike(old[start:][::-1], new[start:][::-1])
    return "".join(old[start : len(old) - end]), "".join(new[start : len(new) - end])
