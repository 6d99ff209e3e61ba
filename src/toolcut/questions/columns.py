"""Like steps as a table: a column for each field that their records have, and for each that they send."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from msgspec import UNSET, Struct

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten
from toolcut.conventions.fields import is_id
from toolcut.model.plan import StepView

Verb = Literal["has", "sends"]

_DEEPEST, _MOST_COLUMNS = 3, 60
_LONGEST_QUOTE = 50
_DATE, _NUMBER = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_DAY = 86_400


class Column(Struct, frozen=True, dict=True):
    """One field's value in each of some steps. It is UNSET where a step lacks it."""

    verb: Verb
    name: str
    steps: list[int]
    values: list[Any]

    @property
    def is_id(self) -> bool:
        return is_id(self.name.rpartition(".")[2])

    @cached_property
    def groups(self) -> list[list[int]]:
        """The rows that have each value, the commonest first."""
        rows = defaultdict(list)
        for row, value in enumerate(self.values):
            rows[dumps(value) if isinstance(value, dict | list) else (type(value) is bool, value)].append(row)
        return sorted(rows.values(), key=len, reverse=True)

    @cached_property
    def numbers(self) -> dict[int, float]:
        """By row, its values as numbers, and times as days. Empty unless nearly all that are filled in are such."""
        filled = {row: value for row, value in enumerate(self.values) if value not in (None, UNSET, "")}
        if self.is_id or all(read_number(value) is None for value in islice(filled.values(), 5)):
            return {}
        found = {row: number for row, value in filled.items() if (number := read_number(value)) is not None}
        return found if len(found) >= 0.8 * len(filled) else {}

    @property
    def holds_times(self) -> bool:
        return any(
            isinstance(self.values[row], str) and _DATE.match(self.values[row]) for row in list(self.numbers)[:1]
        )

    def select(self, rows: Sequence[int]) -> "Column":
        return Column(self.verb, self.name, [self.steps[row] for row in rows], [self.values[row] for row in rows])


def list_columns(views: Sequence[StepView]) -> list[Column]:
    """Those that are sent come first. Only the steps whose record was read have a row in the others."""
    read = [view for view in views if view.facts]
    sent = [dict(flatten(view.arguments)) for view in views]
    return [*_build("sends", views, sent), *_build("has", read, [view.facts for view in read])]


def list_used_fields(columns: Sequence[Column], mentioned: set[str]) -> set[str]:
    """The fields of the records that the job depends on: those that it replaces, and those that its script names."""
    words = {snake_case(word) for word in mentioned}
    sent = {snake_case(each.name) for each in columns if each.verb == "sends"}
    fields = (each.name for each in columns if each.verb == "has" and each.name != "id")
    return {name for name in fields if snake_case(name) in sent or snake_case(name.rpartition(".")[2]) in words}


def flatten(fields: dict[str, Any], start: str = "", depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and value and depth > 1:
            yield from flatten(value, f"{start}{key}.", depth - 1)
        else:
            yield f"{start}{key}", value


def read_number(value: Any) -> float | None:
    with suppress(ValueError, OverflowError):
        if type(value) in (int, float, Decimal) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
            return float(value)
        if isinstance(value, str) and _DATE.match(value):
            return (datetime.fromisoformat(value).replace(tzinfo=None) - datetime.min).total_seconds() / _DAY
    return None


def quote(value: Any) -> str:
    """As JSON, so that no text can pose as a part of the question."""
    return "none" if value is UNSET else shorten(dumps(value), _LONGEST_QUOTE)


def spell_name(name: str) -> str:
    """A field's or a record's name: bare if it is one plain word."""
    return name if re.fullmatch(r"[\w.@/+-]{1,50}", name) else quote(name)


def _build(verb: Verb, views: Sequence[StepView], rows: list[dict[str, Any]]) -> list[Column]:
    steps, names = [view.step for view in views], list(dict.fromkeys(name for row in rows for name in row))
    return [Column(verb, name, steps, [row.get(name, UNSET) for row in rows]) for name in names[:_MOST_COLUMNS]]
