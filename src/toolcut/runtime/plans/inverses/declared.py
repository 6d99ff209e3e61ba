"""Taking a write back by the operation that its tool's `undo` names."""

from typing import Any

from msgspec import UNSET

from toolcut.common.expressions import evaluate, parse, roots_in
from toolcut.conventions.records import find_entity
from toolcut.model.result import CallError
from toolcut.model.settings.tools import UndoSettings
from toolcut.runtime.call import Call
from toolcut.runtime.plans.differences import is_another_record, list_changed_fields, list_side_effects
from toolcut.runtime.plans.inverses.written import Forecast, NoInverse, Reversal, Written, name_fields
from toolcut.runtime.plans.subjects import find_subject, read_subject
from toolcut.runtime.steps import is_empty


def forecast_declared(written: Written, settings: UndoSettings) -> Forecast:
    """Raises NoInverse."""
    roots = {root for expression in settings.arguments.values() for root in roots_in(parse(expression))}
    if "before" in roots and written.before is UNSET:
        raise NoInverse("what it replaces cannot be read")
    is_deletion = written.operation.method == "DELETE" or (written.subject and written.subject.role == "removes")
    return Forecast.losing([settings.loses] if settings.loses else ["it is made anew"] if is_deletion else [])


class DeclaredInverse:
    """The Inverse that an author has declared. `reply` is that of the write. Raises NoInverse."""

    def __init__(self, written: Written, settings: UndoSettings, reply: Any) -> None:
        self._written, self._reply = written, reply
        source, executor = written.call, written.executor
        tool = executor.related.find_declared_inverse(source.tool)
        assert tool
        names = {"args": source.arguments, "before": find_entity(written.before), "result": reply}
        try:
            given = {name: evaluate(each, names, executor.settings.terms) for name, each in settings.arguments.items()}
            self._check_given(settings, given)
            call = Call(tool, source.caller, source.credentials, source.owner)
            self._call = executor.binding.bind(call, {**settings.values, **given})
        except (ValueError, CallError):
            raise NoInverse("the values of the write do not fit its `undo`") from None
        is_there = written.subject and written.subject.role != "removes"
        self._subject = written.subject if is_there else find_subject(executor, self._call)

    async def plan(self) -> Reversal:
        if self._subject is None:
            return Reversal(self._call)
        now, written = await read_subject(self._written.executor, self._subject), self._written
        left = written.after if self._subject is written.subject else UNSET if written.subject else self._reply
        if left is not UNSET and now is UNSET:
            raise NoInverse("it is no longer there")
        shown = find_entity(left) or {}
        changed = [key for key in list_changed_fields(left, now) if key in shown] if shown else []
        if written.before is not UNSET and not self._deletes:
            changed = [
                key
                for key in changed
                if key in list_changed_fields(written.before, left) or key in self._call.arguments
            ]
        if changed or is_another_record(left, now):
            raise NoInverse(f"{name_fields(changed) or 'it'} changed since")
        return Reversal(self._call, self._subject, now)

    async def verify(self, reply: Any, found: Any) -> list[str]:
        written = self._written
        if self._subject is None or (written.before is UNSET and not self._deletes):
            raise NoInverse("no selected tool reads it")
        final = await read_subject(written.executor, self._subject)
        if written.before is UNSET:
            return [] if final is UNSET else ["it is still there"]
        return ["it is not there"] if final is UNSET else list_side_effects(written.before, written.after, found, final)

    @property
    def _deletes(self) -> bool:
        return self._call.request is not None and self._call.request.method == "DELETE"

    def _check_given(self, settings: UndoSettings, given: dict[str, Any]) -> None:
        """An empty id or filter could widen the inverse to everything. An old value may well be empty."""
        for name, value in given.items():
            if is_empty(value) and (value is None or "before" not in roots_in(parse(settings.arguments[name]))):
                raise NoInverse(f"the {name} that its `undo` needs is empty")
