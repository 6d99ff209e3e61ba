"""A plan in a few lines: what its steps share, which are unlike the rest, and then as many of them as fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten
from toolcut.conventions.fields import is_id, is_volatile
from toolcut.model.plan import StepView, name_steps
from toolcut.questions.columns import Column, list_columns, list_used_fields, quote, spell_name
from toolcut.questions.outliers import Finding, compare_steps, compare_tools
from toolcut.questions.patterns import Pattern, find_pattern
from toolcut.questions.step_text import describe_undo, list_own_arguments, list_step_notes, spell_arguments

_MOST_ODD_LINES, _MOST_FINDINGS_OF_A_LINE, _MOST_NAMED = 6, 3, 3
# Lighter findings are mostly chance, so they only fill the first few lines.
_WEIGHTY, _FEWEST_ODD_LINES = 70, 3
_MOST_STEPS_OF_A_RECORD, _MOST_PASSED_OVER, _MOST_CASE_FIELDS = 6, 20, 4
_MOST_VALUES, _MOST_USED_VALUES, _MOST_FIELDS, _LEAST_FOR_COUNTS = 6, 12, 8, 10
_LONGEST_ODD_LINE, _LONGEST_SHARED_VALUE, _LONGEST_STEP_LIST, _WIDTH = 290, 200, 80, 110
# With a longer outline, what is unlike the rest goes first.
_SHORT_OUTLINE = 500
_CODE, _NAME = re.compile(r"[0-9][0-9:.-]{1,9}"), re.compile(r"[\w.@/+-]+")


class Summary(NamedTuple):
    details: dict[str, Any]
    """As `Staged.details` has them."""
    unlike: dict[int, list[str]]
    """By step, all that sets it apart, the weightiest first."""
    shown_fields: dict[str, set[str]]
    """By tool, the fields of its records whose values the summary states."""


class _Group:
    """The steps of one tool at one level."""

    def __init__(self, views: list[StepView], mentioned: set[str]) -> None:
        self.views = views
        self.columns = list_columns(views)
        self.used_fields = list_used_fields(self.columns, mentioned)
        found = ((index, find_pattern(column, self._list_sources(column))) for index, column in enumerate(self.columns))
        self.patterns: dict[int, Pattern] = {index: pattern for index, pattern in found if pattern}
        first = views[0]
        self.shared = {
            name: value
            for name, value in first.arguments.items()
            if all(name in view.arguments and dumps(view.arguments[name]) == dumps(value) for view in views)
        }
        self.shared_notes = list_step_notes(first)
        for view in views[1:]:
            own = list_step_notes(view) if self.shared_notes else []
            self.shared_notes = [note for note in self.shared_notes if note in own]

    def _list_sources(self, column: Column) -> list[Column]:
        """What is sent may follow from any field. Of two fields of a record, only the later is told by the earlier."""
        if column.verb == "sends":
            return sorted(self.columns, key=lambda each: each.verb == "sends")
        earlier = self.columns[: next(index for index, each in enumerate(self.columns) if each is column)]
        return [each for each in earlier if each.verb == "has" and not each.holds_times]

    def describe_case(self, step: int, told: str) -> str:
        """What a step sends of its own, and the fields that the job reads of its record, but for those `told` names."""
        named = set(_NAME.findall(told))
        parts: dict[str, list[str]] = defaultdict(list)
        for column in self.columns:
            matters = column.name in self.used_fields if column.verb == "has" else not self._is_address(column)
            if matters and len(column.groups) > 1 and step in column.steps:
                value = column.values[column.steps.index(step)]
                if value is not UNSET and not (column.name in named and quote(value) in told):
                    parts[column.verb].append(f"{spell_name(column.name)} {quote(value)}")
        return ", and ".join(f"{verb} {', '.join(texts[:_MOST_CASE_FIELDS])}" for verb, texts in parts.items())

    def _is_address(self, column: Column) -> bool:
        return column.is_id and f"/{column.values[0]}" in self.views[0].request


def summarize_plan(views: Sequence[StepView], room: int, mentioned: set[str]) -> Summary:
    """`room` is about how many bytes its details may take. `mentioned` are the names in its script and the rules."""
    by_tool: dict[tuple[str, int], list[StepView]] = defaultdict(list)
    for view in sorted(views, key=lambda view: -view.level):
        by_tool[view.tool, view.level].append(view)
    groups, by_record = {key: _Group(own, mentioned) for key, own in by_tool.items()}, group_by_record(views)
    findings = list(compare_tools(views, by_record))
    shown_fields: dict[str, set[str]] = defaultdict(set)
    records = []
    for (tool, _), group in groups.items():
        own = list(compare_steps(group.views, group.columns, group.patterns, group.used_fields))
        lines, fields = _describe_records(group)
        findings += own
        records += [f"{tool}: {line}" if len(groups) > 1 else line for line in lines]
        shown_fields[tool] |= fields | {finding.field for finding in own if finding.field}
    findings.sort(key=lambda finding: -finding.weight)
    unlike: dict[int, list[str]] = defaultdict(list)
    for finding in findings:
        for step in finding.steps:
            unlike[step].append(finding.text)
    outline = [line for group in groups.values() for line in _outline_group(group)]
    sections = {"plan": outline, "unlike_the_rest": _list_odd_lines(views, groups, findings)}
    if sum(map(len, outline)) > _SHORT_OUTLINE:
        sections = dict(reversed(sections.items()))
    sections |= {"records": records, "long_values": [line for each in groups.values() for line in _list_long(each)]}
    details: dict[str, Any] = {name: lines for name, lines in sections.items() if lines}
    room -= len(dumps(details).encode())
    return Summary(details | _list_steps(groups, by_record, unlike, room), unlike, shown_fields)


def name_record(view: StepView) -> str:
    return spell_name(view.name) if view.name else ""


def group_by_record(views: Sequence[StepView]) -> list[list[StepView]]:
    """A thing with many steps under it, as a project with its new issues, is no record but their place."""
    counts = Counter(view.thing for view in views)
    records: dict[object, list[StepView]] = defaultdict(list)
    for view in views:
        records[view.thing if view.thing and counts[view.thing] <= _MOST_STEPS_OF_A_RECORD else view.step].append(view)
    return list(records.values())


def _outline_group(group: _Group) -> Iterator[str]:
    views, first = group.views, group.views[0]
    target = first.request if all(view.request == first.request for view in views) else first.route or first.request
    steps = name_steps([view.step for view in views])
    steps = steps.capitalize() if len(steps) <= _LONGEST_STEP_LIST else f"{len(views):,} steps"
    of_one = f" on {name_record(first)}" if first.name and all(view.name == first.name for view in views) else ""
    yield f"{steps}: {first.tool}{of_one}, level {first.level}: {target}. {describe_undo(views)}"
    conveyed = first.arguments.keys() - list_own_arguments(first, group.shared_notes).keys()
    shared = {name: value for name, value in group.shared.items() if name not in conveyed and not _is_long(value)}
    yield from (f"  {line}" for line in ([spell_arguments(shared)] if shared else []) + group.shared_notes)
    for index, column in enumerate(group.columns if len(views) >= _LEAST_FOR_COUNTS else ()):
        if column.verb == "sends" and len(column.groups) > 1 and (index in group.patterns or not column.is_id):
            pattern = group.patterns.get(index)
            text = (
                f"{'nearly ' if pattern.exceptions else ''}each gets {pattern.text}"
                if pattern
                else _count_values(column)
            )
            yield from [f"  sends {spell_name(column.name)}: {text}"] if text else ()
            yield from _describe_ends(group, column) if text and not pattern else ()


def _describe_ends(group: _Group, column: Column) -> Iterator[str]:
    """For values that follow no known rule, what the lowest and the highest were worked out from."""
    ranks = column.numbers or _rank_codes(column)
    for choose in (min, max) if ranks and len(column.groups) > _MOST_VALUES else ():
        row = choose(ranks, key=ranks.__getitem__)
        told = f"{quote(column.values[row])} is for step {column.steps[row]}"
        if case := group.describe_case(column.steps[row], f"{column.name} {told}"):
            yield f"    {told}, which {case}"


def _is_long(value: Any) -> bool:
    return len(dumps(value)) > _LONGEST_SHARED_VALUE


def _list_long(group: _Group) -> list[str]:
    return [f"{group.views[0].tool}: {name}={dumps(value)}" for name, value in group.shared.items() if _is_long(value)]


def _count_values(column: Column, most: int = _MOST_VALUES) -> str:
    """`a 67, b 67, c 66`, or a range, or nothing where each is its own."""
    if len(column.groups) <= most:
        return ", ".join(f"{_spell_value(column.values[rows[0]])} {len(rows):,}" for rows in column.groups)
    ranks = column.numbers or _rank_codes(column)
    if not ranks:
        return ""
    low, high = (_spell_end(column, ranks, choose(ranks.values())) for choose in (min, max))
    others = len(column.values) - len(ranks)
    return f"{low} to {high}{f', and {others:,} others' if others else ''}"


def _rank_codes(column: Column) -> dict[int, float]:
    """By row, the digits of texts such as times of day, if all are laid out alike."""
    texts = [value for value in column.values if isinstance(value, str) and _CODE.fullmatch(value)]
    if column.is_id or len(texts) < len(column.values) or len({re.sub(r"[0-9]", "0", text) for text in texts}) > 1:
        return {}
    return {row: int(re.sub(r"[^0-9]", "", text)) for row, text in enumerate(texts)}


def _spell_end(column: Column, ranks: dict[int, float], end: float) -> str:
    """An end of a range, with its steps if they are few, since a wrong bound shows there."""
    rows = [row for row, rank in ranks.items() if rank == end]
    steps = f" ({name_steps([column.steps[row] for row in rows])})" if len(rows) <= _MOST_NAMED else ""
    return quote(column.values[rows[0]]) + steps


def _spell_value(value: Any) -> str:
    return spell_name(value) if isinstance(value, str) and value[:1].isalpha() else quote(value)


def _describe_records(group: _Group) -> tuple[list[str], set[str]]:
    """Lines on the fields of its records, and the fields whose values those state."""
    columns = [each for each in group.columns if each.verb == "has" and len(each.values) >= _LEAST_FOR_COUNTS]
    same = [each for each in columns if len(each.groups) == 1 and each.values[0] not in (None, "", [], {}, UNSET)]
    same = [each for each in same if not is_volatile(each.name)][:_MOST_FIELDS]
    used = group.used_fields
    counts = {
        each.name: _count_values(each, _MOST_USED_VALUES if each.name in used else _MOST_VALUES) for each in columns
    }
    varying = [each for each in columns if len(each.groups) > 1 and counts[each.name]]
    varying.sort(key=lambda each: (each.name not in used, len(each.groups) > _MOST_VALUES))
    del varying[_MOST_FIELDS:]
    lines = [f"{spell_name(each.name)}: {counts[each.name]}" for each in varying]
    if same:
        values = ", ".join(f"{spell_name(each.name)} {quote(each.values[0])}" for each in same)
        everyone = "all" if len(same[0].values) == len(group.views) else f"the {len(same[0].values):,} that were read"
        lines.insert(0, f"{everyone} have {values}")
    return lines, {each.name for each in (*same, *varying) if len(each.groups) <= _MOST_VALUES}


def _list_odd_lines(
    views: Sequence[StepView], groups: dict[tuple[str, int], _Group], findings: list[Finding]
) -> list[str]:
    by_steps: dict[tuple[int, ...], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_steps[finding.steps].append(finding)
    weighty = sum(own[0].weight >= _WEIGHTY for own in by_steps.values())
    count = min(max(weighty, _FEWEST_ODD_LINES), _MOST_ODD_LINES)
    lines = [_describe_odd_steps(views, groups, own) for own in list(by_steps.values())[:count]]
    rest = sorted({step for steps in list(by_steps)[count:] for step in steps})
    return [*lines, f"Less so: {shorten(name_steps(rest), _LONGEST_STEP_LIST)}"] if rest else lines


def _describe_odd_steps(
    views: Sequence[StepView], groups: dict[tuple[str, int], _Group], findings: list[Finding]
) -> str:
    """For findings about the same steps."""
    steps = findings[0].steps
    named = [
        f"{name} (step {step})" if (name := name_record(views[step - 1])) else f"step {step}"
        for step in steps[:_MOST_NAMED]
    ]
    more = f" and {len(steps) - len(named):,} more" if len(steps) > len(named) else ""
    line = f"{', '.join(named)}{more}{': each' if len(steps) > 1 else ''} {findings[0].text}."
    for finding in findings[1:_MOST_FINDINGS_OF_A_LINE]:
        fact = finding.text.partition("; ")[0]
        if fact not in line and len(line) + len(finding.text) < _LONGEST_ODD_LINE:
            line += f" It {finding.text}."
    view = views[steps[0] - 1]
    case = groups[view.tool, view.level].describe_case(view.step, line) if len(steps) == 1 else ""
    return f"{line} It {case}." if case else line


def _list_steps(
    groups: dict[tuple[str, int], _Group], by_record: list[list[StepView]], unlike: dict[int, list[str]], room: int
) -> dict[str, Any]:
    """What sets each step apart, record by record, and what there is no room for."""

    places = {step: place for place, step in enumerate(unlike)}

    def rank(views: list[StepView]) -> tuple[int, int]:
        return min(places.get(view.step, len(places)) for view in views), -max(view.level for view in views)

    by_record, left_out = sorted(by_record, key=rank), []
    lines, missing = _fit_records(groups, by_record, room, with_ids=True)
    if missing and any(view.name for views in by_record for view in views):
        lines, missing = _fit_records(groups, by_record, room, with_ids=False)
        left_out.append("the ids of the records that are named")
    if missing:
        steps = shorten(name_steps(sorted(missing)), _LONGEST_STEP_LIST)
        left_out.append(f"the records and the own values of {len(missing):,} steps ({steps})")
    details = {"each_step": lines, "not_shown": ", and ".join(left_out)}
    return {name: value for name, value in details.items() if value}


def _fit_records(
    groups: dict[tuple[str, int], _Group], by_record: list[list[StepView]], room: int, *, with_ids: bool
) -> tuple[list[str], list[int]]:
    """The lines that fit, and the steps that they lack."""
    lines: list[str] = []
    missing: list[int] = []
    usual = max(groups.values(), key=lambda group: len(group.views))
    for views in by_record:
        line = _describe_record(groups, usual, views, with_ids=with_ids) if room > 0 else ""
        size = len(line.encode()) + 3
        if room <= 0 or (size > room and lines):
            missing += [view.step for view in views]
            room = room if room > _WIDTH and len(missing) < _MOST_PASSED_OVER else 0
            continue
        room -= size
        if lines and 0 < len(line) < _WIDTH // 3 and len(lines[-1]) + size < _WIDTH:
            lines[-1] += f"; {line}"
        elif line:
            lines.append(line)
    return lines, missing


def _describe_record(
    groups: dict[tuple[str, int], _Group], usual: _Group, views: list[StepView], *, with_ids: bool
) -> str:
    name = next(filter(None, map(name_record, views)), "")
    parts: list[str] = []
    if len(views) == 1 and len(groups[views[0].tool, views[0].level].views) == 1:
        return ""  # The outline has all of it.
    for view in views:
        group, notes = groups[view.tool, view.level], list_step_notes(view)
        own = {key: value for key, value in list_own_arguments(view, notes).items() if key not in group.shared}
        if name and not with_ids:
            own = {key: value for key, value in own.items() if not (is_id(key) and f"/{value}" in view.request)}
        texts = [*([spell_arguments(own)] if own else ()), *(note for note in notes if note not in group.shared_notes)]
        tool = view.tool if group is not usual or (len(views) > 1 and len(groups) > 1) else ""
        parts.append(" ".join(filter(None, (f"{view.step}.", "" if parts else name, tool, " | ".join(texts)))))
    return ", then ".join(parts)
