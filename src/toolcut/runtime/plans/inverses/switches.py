"""Taking back an action such as `lock` by its opposite, where the record shows which state it was in."""

import re
from typing import Any

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.conventions.fields import STATES
from toolcut.conventions.inverses import LEAVES_TRACES, Switch, find_switches
from toolcut.conventions.records import find_entity
from toolcut.conventions.resources import last_word
from toolcut.model.tool import Tool
from toolcut.runtime.plans.differences import is_another_record, list_side_effects
from toolcut.runtime.plans.inverses.inputs import bind_first, share_inputs
from toolcut.runtime.plans.inverses.written import Forecast, NoInverse, Reversal, Written


def forecast_switch(written: Written) -> Forecast:
    """Raises NoInverse."""
    opposite, losses = Opposite(written), []
    if opposite.was_so_already:
        return Forecast("exact")
    if last_word(written.operation) in LEAVES_TRACES:
        losses.append("what it has ended or set off stays so")
    has_details = any(each.target[0] == "body" for each in opposite.call.tool.bindings.arguments.values())
    if has_details or written.operation.method == "DELETE":
        losses.append(f"{opposite.field} comes back without its details")
    return Forecast.losing(losses)


class Opposite:
    """The Inverse of one of a pair of verbs. Raises NoInverse."""

    def __init__(self, written: Written) -> None:
        self._written = written
        word, is_deletion = last_word(written.operation), written.operation.method == "DELETE"
        sides = find_switches(word)
        if sides is None:
            raise NoInverse("it is an action with no opposite")
        own, other = reversed(sides) if is_deletion else sides
        record = find_entity(written.before) or {}
        told = {key: side for key, value in record.items() if (side := _tell_side(key, value, own, other))}
        flags = [key for key in told if isinstance(record[key], bool)]
        if not (len(flags) == 1 or len(told) == 1):
            raise NoInverse("its record does not show a state that the opposite brings back")
        self.field: str = (flags or list(told))[0]
        self._old = record[self.field]
        self._sides = own, other
        self.was_so_already = told[self.field] is own
        self.call = bind_first(
            written, self._list_opposites(word, other), lambda tool: share_inputs(written.call, tool)
        )

    async def plan(self) -> Reversal:
        written = self._written
        assert written.subject
        now = await written.read_existing(written.subject)
        value = (find_entity(now) or {}).get(self.field)
        if self.was_so_already or value == self._old:
            raise NoInverse("it has its old state")
        left = UNSET if written.after is UNSET else (find_entity(written.after) or {}).get(self.field)
        is_as_left = value == left or _tell_side(self.field, value, *self._sides) is self._sides[0]
        if is_another_record(written.before, now) or not is_as_left:
            raise NoInverse(f"{self.field} changed since")
        return Reversal(self.call, written.subject, now)

    async def verify(self, reply: Any, found: Any) -> list[str]:
        written = self._written
        assert written.subject
        final = await written.read_existing(written.subject)
        own = [] if (find_entity(final) or {}).get(self.field) == self._old else [self.field]
        return list(dict.fromkeys([*own, *list_side_effects(written.before, written.after, found, final)]))

    def _list_opposites(self, word: str, other: Switch) -> list[Tool]:
        written, operation = self._written, self._written.operation
        if operation.method == "DELETE":
            return [tool for method in ("PUT", "POST") for tool in written.find_writers(method, operation.path)]
        paths = [re.sub(rf"(?<=[/:]){word}(?=(\.json)?/?$)", verb, operation.path) for verb in sorted(other.verbs)]
        routes = [(operation.method, path) for path in paths if path != operation.path]
        return [tool for route in (*routes, ("DELETE", operation.path)) for tool in written.find_writers(*route)]


def _tell_side(key: str, value: Any, one: Switch, other: Switch) -> Switch | None:
    """Which of two states a field says that its record is in."""
    name = snake_case(key).removeprefix("is_")
    for side, opposite in ((one, other), (other, one)):
        if isinstance(value, bool) and name in side.states:
            return side if value else opposite
        if isinstance(value, str) and name in STATES and value.lower() in side.states:
            return side
    return None
