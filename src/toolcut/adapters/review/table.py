"""A plan's steps, arranged to be searched and filtered."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.model.plan import Change, StepView
from toolcut.questions.columns import Column, flatten, list_columns, quote
from toolcut.questions.step_text import describe_undo, name_place
from toolcut.questions.summary import group_by_record

_MOST_FACETS, _MOST_VALUES = 10, 20
_MOST_SHARED_CHANGES, _LONGEST_SHARED_CHANGE = 6, 200


class Option(NamedTuple):
    """A filter: one value, and the steps that have it."""

    id: str
    label: str
    steps: frozenset[int]


class Facet(NamedTuple):
    """The filters for one field."""

    label: str
    options: list[Option]


class ToolTotal(NamedTuple):
    """The steps of one tool at one level, in a few words."""

    tool: str
    level: int
    step_count: int
    target: str
    undo: str
    changes: list[tuple[Change, int]]
    """The changes that several steps share, and how many."""
    other_fields: list[tuple[str, int]]
    """The fields of the remaining changes, and how many steps change each."""
    may_erase: list[str]
    """The fields that any of them leaves out."""


class Table:
    """What is worked out once for a plan."""

    def __init__(self, views: list[StepView]) -> None:
        self.views = views
        self.by_number = {view.step: view for view in views}
        self.odd = frozenset(view.step for view in views if view.unlike)
        records = sorted(group_by_record(views), key=lambda record: not any(view.unlike for view in record))
        self.records = [[view.step for view in record] for record in records]
        """The steps on each record. Those that are unlike the rest come first."""
        self.totals = _add_up(views)
        columns = [column for column in list_columns(views) if _can_filter(column)] if len(views) > 2 else []
        columns = sorted(columns, key=lambda column: column.verb == "sends")[:_MOST_FACETS]
        self.facets = [*_list_tool_facet(views), *(_build_facet(*each) for each in enumerate(columns))]
        self.telling_fields = [column.name for column in columns if column.verb == "has"]
        """The fields by which its records fall into groups."""
        self._texts: dict[int, str] = {}

    def search(self, query: str) -> set[int]:
        """The steps that have each word of `query`. A field and its value read `env=prod`."""
        words = query.casefold().split()
        if not words:
            return set(self.by_number)
        if not self._texts:
            self._texts = {view.step: " ".join(_list_words(view)).casefold() for view in self.views}
        return {number for number, text in self._texts.items() if all(word in text for word in words)}


def _can_filter(column: Column) -> bool:
    if column.is_id:
        return False
    count = len(_list_groups(column))
    return 1 < count <= _MOST_VALUES and count < len(column.values)


def _list_groups(column: Column) -> list[list[int]]:
    """A step of another tool sends other arguments, and the filter by tool says that already."""
    return [rows for rows in column.groups if column.verb == "has" or column.values[rows[0]] is not UNSET]


def _build_facet(index: int, column: Column) -> Facet:
    options = [
        Option(f"{index}.{place}", quote(column.values[rows[0]]), frozenset(column.steps[row] for row in rows))
        for place, rows in enumerate(_list_groups(column))
    ]
    return Facet(column.name if column.verb == "has" else f"sends {column.name}", options)


def _list_tool_facet(views: list[StepView]) -> list[Facet]:
    steps = defaultdict(set)
    for view in views:
        steps[view.tool].add(view.step)
    options = [Option(f"tool.{place}", tool, frozenset(own)) for place, (tool, own) in enumerate(steps.items())]
    return [Facet("tool", options)] if 1 < len(options) < len(views) else []


def _list_words(view: StepView) -> Iterator[str]:
    yield from (f"step={view.step}", view.tool, view.name, view.request)
    for name, value in (*view.facts.items(), *flatten(view.arguments), *view.record.items()):
        yield f"{name}={_spell(value)}"
    for change in view.changes:
        yield from (f"{'.'.join(change.path)}={_spell(each)}" for each in (change.before, change.after))


def _spell(value: Any) -> str:
    if value is UNSET:
        return ""
    return value if isinstance(value, str) else jsontext.dumps(value)


def _add_up(views: list[StepView]) -> list[ToolTotal]:
    by_tool: dict[tuple[str, int], list[StepView]] = defaultdict(list)
    for view in sorted(views, key=lambda view: -view.level):
        by_tool[view.tool, view.level].append(view)
    totals = []
    for (tool, level), own in by_tool.items():
        target = own[0].request if len(own) == 1 else own[0].route or own[0].request
        totals.append(
            ToolTotal(tool, level, len(own), target, describe_undo(own), *_count_changes(own), _list_erased(own))
        )
    return totals


def _list_erased(views: list[StepView]) -> list[str]:
    paths = dict.fromkeys(change.path for view in views for change in view.changes if change.kind == "may_erase")
    return [name_place(path) for path in paths]


def _count_changes(views: list[StepView]) -> tuple[list[tuple[Change, int]], list[tuple[str, int]]]:
    alike: dict[bytes, list[Change]] = defaultdict(list)
    for view in views:
        for change in view.changes:
            if change.kind != "may_erase":
                alike[jsontext.encode(change)].append(change)
    shared: list[tuple[Change, int]] = []
    other_fields: Counter[str] = Counter()
    for text, changes in sorted(alike.items(), key=lambda entry: -len(entry[1])):
        if len(changes) > 1 and len(text) <= _LONGEST_SHARED_CHANGE and len(shared) < _MOST_SHARED_CHANGES:
            shared.append((changes[0], len(changes)))
        else:
            other_fields[name_place(changes[0].path)] += len(changes)
    return shared, other_fields.most_common()
