"""The steps of a plan that are unlike the rest. Each finding is a plain fact, and the person judges what it means."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import dumps
from toolcut.model.plan import StepView
from toolcut.questions.columns import Column, quote, spell_name
from toolcut.questions.patterns import Pattern, count_rare

_LEAST_STEPS, _LEAST_FOR_A_RANGE, _LEAST_FOR_A_RARE_TOOL = 3, 12, 8
_MOST_USUAL_VALUES, _MOST_USUAL_SHOWN, _MOST_USUAL_SIZES, _MOST_SPLITS = 12, 3, 2, 2
# A number is far out if the gap before it is this many times the usual one at that end.
_FAR, _NEIGHBOURS, _MOST_FAR_OUT = 16, 10, 3
# A value must be expected this often among some steps, for one of it to be a surprise.
_LEAST_EXPECTED = 8
# A field that the job uses matters more than one that its record merely has.
_WEIGHT_OF_USE, _MOST_ORDERED_FIELDS = 15, 12
_WORD, _RANDOM_WORD = re.compile(r"[^\W_]+"), re.compile(r"[a-f]+|.*\d.*")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_NUMBER, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+\s*")
_HAVE = {"has": "have", "sends": "send"}


class Finding(NamedTuple):
    """What sets some steps apart. `field` is the field of their records that it is about, if it is about a value."""

    weight: float
    steps: tuple[int, ...]
    text: str
    field: str = ""


def compare_tools(views: Sequence[StepView], by_record: Sequence[Sequence[StepView]]) -> Iterator[Finding]:
    """Steps of a tool that few others use, and records that get other steps than the rest."""
    if len(views) < _LEAST_FOR_A_RARE_TOOL:
        return
    counts = Counter(view.tool for view in views)
    named: set[int] = set()
    rare = [tool for tool, count in counts.items() if count <= count_rare(len(views))]
    for tool in rare if len(rare) < len(counts) else ():
        steps = tuple(view.step for view in views if view.tool == tool)
        level = views[steps[0] - 1].level
        named.update(steps)
        which = "the only" if len(steps) == 1 else f"one of only {len(steps):,}"
        yield Finding(85 + 3 * level, steps, f"is {which} {tool} among the {len(views):,} steps")
    firsts = [steps[-1].step for steps in by_record]
    used = Column("sends", "", firsts, [" + ".join(view.tool for view in steps) for steps in by_record])
    for rows in _split_rare(used)[1]:
        if named.isdisjoint(view.step for row in rows for view in by_record[row]):
            text = f"gets {used.values[rows[0]]}; most others get {used.values[used.groups[0][0]]}"
            yield Finding(80, tuple(firsts[row] for row in rows), text)


def compare_steps(
    views: Sequence[StepView], columns: list[Column], patterns: dict[int, Pattern], used_fields: set[str]
) -> Iterator[Finding]:
    """For the steps of one tool. `patterns` are by the index of their column."""
    if len(views) < _LEAST_STEPS:
        return
    yield from _compare_checks(views)
    for index, column in enumerate(columns):
        if index in patterns:
            yield from _list_exceptions(column, patterns[index])
        if index not in patterns or column.verb == "has":
            extra = _WEIGHT_OF_USE if column.verb == "has" and column.name in used_fields else 0
            yield from (each._replace(weight=each.weight + extra) for each in _compare_values(column))
        if column.verb == "sends" or column.name in used_fields:
            yield from _compare_sizes(column)
            yield from _compare_years(column)
        if column.verb == "has" and column.name in used_fields:
            yield from _compare_notations(column)
    ordered = [each for each in columns if each.numbers][:_MOST_ORDERED_FIELDS]
    for first, second in (pair for pair in combinations(ordered, 2) if pair[0].steps == pair[1].steps):
        extra = _WEIGHT_OF_USE if {first.name, second.name} & used_fields else 0
        yield from (each._replace(weight=each.weight + extra) for each in _compare_order(first, second))
    sent = (each for index, each in enumerate(columns) if each.verb == "sends" and index not in patterns)
    for split in [each for each in sent if 1 < len(_split_rare(each)[0]) <= _MOST_USUAL_VALUES][:_MOST_SPLITS]:
        yield from _compare_within(split, [each for each in columns if each.steps == split.steps and each is not split])


def _split_rare(column: Column) -> tuple[list[list[int]], list[list[int]]]:
    """The rows of its usual values, and those of its rare ones. Neither, unless a few values make up nearly all."""
    total, most = len(column.values), count_rare(len(column.values))
    usual, rare = [rows for rows in column.groups if len(rows) > most], [r for r in column.groups if len(r) <= most]
    if total < _LEAST_STEPS or not 0 < len(usual) <= _MOST_USUAL_VALUES or sum(map(len, rare)) > max(total // 20, 1):
        return [], []
    # Among values that come two or three times, one that comes once is no surprise.
    return usual, rare if len(usual) == 1 else [rows for rows in rare if len(rows) * 4 <= len(usual[-1])]


def _compare_checks(views: Sequence[StepView]) -> Iterator[Finding]:
    checks = Column("has", "", [view.step for view in views], [view.check for view in views])
    for rows in _split_rare(checks)[1] if checks.values[checks.groups[0][0]] == "checked" else ():
        text = "was not found" if checks.values[rows[0]] == "not_found" else "could not be read, unlike the others"
        yield Finding(75, tuple(checks.steps[row] for row in rows), text)
    same = Column("sends", "", checks.steps, [view.arguments for view in views]).groups
    repeated = [rows for rows in same if len(rows) > 1]
    for rows in repeated if sum(map(len, repeated)) <= 2 * count_rare(len(views)) < len(views) else ():
        yield Finding(95, tuple(checks.steps[row] for row in rows[1:]), f"repeats step {checks.steps[rows[0]]}")


def _list_exceptions(column: Column, pattern: Pattern) -> Iterator[Finding]:
    weight = 90 if column.verb == "sends" else 65
    others = "each other one" if len(pattern.exceptions) == 1 else "nearly each other one"
    for row in pattern.exceptions:
        sources = " and ".join(f"{spell_name(each.name)} is {quote(each.values[row])}" for each in pattern.sources)
        text = f"{_tell(column, row)} where {sources}; {others} {column.verb} {pattern.text}"
        yield Finding(weight - math.log2(len(pattern.exceptions)), (column.steps[row],), text)


def _compare_order(first: Column, second: Column) -> Iterator[Finding]:
    """For two times, or two amounts with a word in common, of which one is nearly always the larger."""
    words = [set(snake_case(each.name).split("_")) for each in (first, second)]
    if first.holds_times != second.holds_times or not (first.holds_times or words[0] & words[1]):
        return
    rows = [row for row in first.numbers if row in second.numbers]
    for high, low in ((first, second), (second, first)) if len(rows) >= _LEAST_FOR_A_RANGE else ():
        odd = [row for row in rows if high.numbers[row] > low.numbers[row]]
        is_usually_lower = sum(high.numbers[row] < low.numbers[row] for row in rows) * 2 > len(rows)
        for row in odd if is_usually_lower and len(odd) <= min(count_rare(len(rows)), _MOST_FAR_OUT) else ():
            whose = "its" if low.verb == "has" else "its new"
            relation = f"{'later' if high.holds_times else 'more'} than {whose} {spell_name(low.name)}"
            others = "no other does" if len(odd) == 1 else "hardly any other does"
            text = f"{_tell(high, row)}, {relation} {quote(low.values[row])}; {others}"
            yield Finding(72 - 2 * math.log2(len(odd)), (high.steps[row],), text)


def _compare_values(column: Column) -> Iterator[Finding]:
    usual, rare = _split_rare(column)
    if len(usual) > 1 and column.verb == "has":
        rare = _drop_mixes(column, rare)
    # Where many values are rare, as in notes, one that several records share is no surprise.
    for rows in (rows for rows in rare if len(rare) <= _MOST_FAR_OUT or len(rows) <= _MOST_FAR_OUT):
        yield _describe_rare(column, rows, usual, "")
    if column.numbers and not usual:
        yield from _list_far_out(column, "")
    elif not usual and not column.is_id and len(column.values) >= _LEAST_FOR_A_RANGE:
        yield from _compare_words(column)
    if not usual and len(column.values) >= _LEAST_FOR_A_RANGE and not (column.verb == "has" and column.is_id):
        yield from _compare_forms(column)


def _drop_mixes(column: Column, rare: list[list[int]]) -> list[list[int]]:
    """Among lists that vary, such as tags, a new mix of common items is no surprise."""
    lists = (value for value in column.values if isinstance(value, list))
    counts = Counter(item for value in lists for item in _list_words(value))
    common = {item for item, count in counts.items() if count > _MOST_FAR_OUT}

    def is_mix(value: object) -> bool:
        return isinstance(value, list) and bool(value) and _list_words(value) <= common

    return [rows for rows in rare if not is_mix(column.values[rows[0]])]


def _describe_rare(column: Column, rows: list[int], usual: list[list[int]], among: str) -> Finding:
    shown = [quote(column.values[each[0]]) for each in usual[:_MOST_USUAL_SHOWN]]
    values = " or ".join([*shown, "…"] if len(usual) > len(shown) else shown)
    count, others = sum(map(len, usual)), len(column.values) - len(rows)
    which = f"the other {count:,}" if count == others else f"{count:,} others"
    text = f"{_tell(column, rows[0])}; {which}{among} {_HAVE[column.verb]} {values}"
    weight = (88 if column.verb == "sends" else 78) - 4 * math.log2(len(usual))
    weight -= 2 * math.log2(len(column.values) - count) + 2 * math.log2(len(rows))
    return Finding(weight, tuple(column.steps[row] for row in rows), text, column.name if column.verb == "has" else "")


def _list_far_out(column: Column, among: str) -> Iterator[Finding]:
    numbers = column.numbers
    if len(numbers) < _LEAST_FOR_A_RANGE:
        return
    rising = sorted(numbers, key=numbers.__getitem__)
    for rows in (rising, rising[::-1]):
        line = [numbers[row] for row in rows[-_NEIGHBOURS - _MOST_FAR_OUT - 1 :]]
        for count in range(1, min(_MOST_FAR_OUT, count_rare(len(rows))) + 1):
            rest = line[:-count][-_NEIGHBOURS - 1 :]
            gap, span = abs(line[-count] - rest[-1]), abs(rest[-1] - numbers[rows[0]])
            usual_gap = max(abs(rest[-1] - rest[0]) / (len(rest) - 1), span / min(len(column.groups), 200))
            if gap > min(_FAR * usual_gap, 2 * span) and gap:
                ends = sorted((rows[0], rows[-count - 1]), key=numbers.__getitem__)
                low, high = (quote(column.values[row]) for row in ends)
                weight = (66 if column.verb == "sends" else 56) + min(
                    3 * math.log2(gap / (usual_gap * _FAR or gap)), 18
                )
                for row in rows[-count:]:
                    others = "the others" if len(rows) == len(column.values) else f"{len(rows) - count:,} others"
                    text = f"{_tell(column, row)}; {others}{among} {_HAVE[column.verb]} {low} to {high}"
                    yield Finding(weight, (column.steps[row],), text)
                break


def _compare_words(column: Column) -> Iterator[Finding]:
    """For texts and lists that all differ, such as names, but are made of few words."""
    words = [_list_words(value) for value in column.values]
    counts, most = Counter(word for each in words for word in each), count_rare(len(words))
    found: dict[int, str] = {}
    for word, count in counts.most_common(_MOST_USUAL_VALUES):
        for row in (row for row, each in enumerate(words) if word not in each) if len(words) - count <= most else ():
            found.setdefault(row, f"{count:,} others have {quote(word)} in it")
    with_rare = [row for row, each in enumerate(words) if any(counts[word] <= most for word in each)]
    for row in with_rare if len(with_rare) <= most and max(counts.values(), default=0) > most else ():
        word = min(sorted(words[row]), key=counts.__getitem__)
        found.setdefault(row, f"{'no other' if counts[word] == 1 else 'hardly any other'} has {quote(word)} in it")
    alike = Counter(found.values())
    for row, remark in found.items():
        weight = (80 if column.verb == "sends" else 70) - 2 * math.log2(len(found)) - 4 * math.log2(alike[remark])
        yield Finding(weight, (column.steps[row],), f"{_tell(column, row)}; {remark}")


def _list_words(value: object) -> set[str]:
    if isinstance(value, list):
        return {item if isinstance(item, str) else dumps(item) for item in value}
    words = _WORD.findall(value.lower()) if isinstance(value, str) else ()
    return {word for word in words if not _RANDOM_WORD.fullmatch(word)}


def _compare_forms(column: Column) -> Iterator[Finding]:
    """For values that all differ but have one type or layout, such as dates or addresses."""
    for describe, weight in ((_describe_type, 72), (_describe_layout, 52 if column.verb == "sends" else 40)):
        usual, rare = _split_rare(Column(column.verb, "", column.steps, list(map(describe, column.values))))
        if len(usual) == 1 and rare:
            for rows in rare:
                told = _tell(column, rows[0])
                if len(column.select(rows).groups) > 1:
                    told = f"{column.verb} {spell_name(column.name)} of the form of {quote(column.values[rows[0]])}"
                text = f"{told}; most are like {quote(column.values[usual[0][0]])}"
                yield Finding(weight - 2 * math.log2(sum(map(len, rare))), tuple(column.steps[r] for r in rows), text)
            return


def _describe_type(value: object) -> str:
    if value is UNSET or value is None or value in ("", [], {}):
        return "empty"
    return "number" if not isinstance(value, str | list | dict | bool) else type(value).__name__


def _describe_layout(value: object) -> str:
    if isinstance(value, str):
        return _WORD.sub("w", value) + ("A" if value.isupper() else "")
    return "-" if isinstance(value, int | float) and value <= 0 else ""


def _compare_notations(column: Column) -> Iterator[Finding]:
    """Texts whose numbers and signs are laid out as in no other, which a script that parses them may misread."""
    if len(column.groups) <= _MOST_USUAL_VALUES or column.is_id:
        return
    texts = column.select([row for row, value in enumerate(column.values) if isinstance(value, str) and value])
    notations = [_NUMBER.sub("0", _LETTERS.sub("", text)) for text in texts.values]
    usual, rare = _split_rare(Column(column.verb, "", texts.steps, list(notations)))
    odd = [row for rows in rare if len(rows) == 1 for row in rows]
    for row in odd if len(odd) <= _MOST_FAR_OUT else ():
        examples = " or ".join(quote(texts.values[rows[0]]) for rows in usual[:_MOST_USUAL_SHOWN])
        text = f"{_tell(texts, row)}; no other is laid out so, and most are like {examples}"
        yield Finding(78 - 4 * math.log2(len(odd)), (texts.steps[row],), text)


def _compare_sizes(column: Column) -> Iterator[Finding]:
    """For texts that all differ but are of much one size, such as names or phone numbers."""
    texts = {row: value for row, value in enumerate(column.values) if isinstance(value, str) and value}
    if len(texts) < _LEAST_FOR_A_RANGE or len(column.groups) <= _MOST_USUAL_VALUES:
        return
    word_counts = {row: len(text.split()) for row, text in texts.items()}
    lengths = {row: len(text) for row, text in texts.items()}
    for sizes, unit in ((word_counts, "word"), (lengths, "character")):
        counts = Counter(sizes.values())
        usual = sorted(size for size, count in counts.items() if count > min(count_rare(len(sizes)), _MOST_FAR_OUT))
        odd = [row for row, size in sizes.items() if size not in usual]
        # Ids that count up have few of the shortest size.
        if odd and len(odd) <= _MOST_FAR_OUT and 0 < len(usual) <= (1 if column.is_id else _MOST_USUAL_SIZES):
            others = " or ".join(map(str, usual))
            for row in odd:
                text = f"{_tell(column, row)}, whose {unit} count is {sizes[row]}; the usual is {others}"
                yield Finding(76 - 4 * math.log2(len(odd) * len(usual)), (column.steps[row],), text)
            return


def _compare_years(column: Column) -> Iterator[Finding]:
    """Among times, one in a local layout. Its day and month are ambiguous, but its year is not."""
    if not column.holds_times:
        return
    years = {row: match[0] for row, value in enumerate(column.values) if (match := _YEAR.search(str(value)))}
    known = [year for row, year in years.items() if row in column.numbers]
    first, last = min(known, default=""), max(known, default="")
    odd = [row for row, year in years.items() if not first <= year <= last]
    for row in odd if known and len(odd) <= _MOST_FAR_OUT else ():
        text = f"{_tell(column, row)}; the usual years are {first} to {last}"
        yield Finding(80 - 4 * math.log2(len(odd)), (column.steps[row],), text)


def _compare_within(split: Column, columns: list[Column]) -> Iterator[Finding]:
    """Among the steps that send one value, a record that is like those which get another."""
    for rows in _split_rare(split)[0]:
        among = f" that send {spell_name(split.name)} {quote(split.values[rows[0]])}"
        for column in columns:
            usual = _split_rare(column)[0]
            if column.numbers and not usual:
                yield from _list_far_out(column.select(rows), among)
            elif len(usual) > 1:
                yield from _list_misplaced(column, rows, among)


def _list_misplaced(column: Column, rows: list[int], among: str) -> Iterator[Finding]:
    part = column.select(rows)
    usual, rare = _split_rare(part)
    shares: dict[int, float] = defaultdict(
        float, {row: len(each) / len(column.values) for each in column.groups for row in each}
    )
    for own in rare:
        if len(usual) == 1 or shares[rows[own[0]]] * len(rows) >= _LEAST_EXPECTED * len(own):
            finding = _describe_rare(part, own, usual, among)
            is_telling = len(rows) >= _LEAST_FOR_A_RANGE and (
                len(usual) > 1 or len(column.groups[0]) < 0.7 * len(column.values)
            )
            if is_telling or shares[rows[own[0]]] * len(rows) >= _LEAST_EXPECTED:
                yield finding._replace(weight=finding.weight + 4)


def _tell(column: Column, row: int) -> str:
    name, value = spell_name(column.name), column.values[row]
    return f"{column.verb} no {name}" if value is UNSET else f"{column.verb} {name} {quote(value)}"
