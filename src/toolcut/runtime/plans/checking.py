"""The check before a step is sent: its subject must be what the person saw, or what the run's own steps made of it."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.clock import Clock
from toolcut.conventions.fields import is_volatile
from toolcut.conventions.records import find_entity
from toolcut.conventions.resources import last_word
from toolcut.model.plan import Change
from toolcut.model.result import CallError
from toolcut.questions.step_text import describe_changes
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.baseline import (
    Baseline,
    build_baseline,
    find_changed,
    list_affected,
    list_guarded,
    shares_a_word,
    tells_state,
)
from toolcut.runtime.plans.differences import look_up, with_value
from toolcut.runtime.plans.read_backs import list_names, list_path_values
from toolcut.runtime.plans.records import Effect, Seen
from toolcut.runtime.plans.replaced import Replaced, list_sent_fields
from toolcut.runtime.plans.subjects import Subject, read_subject, strip_query
from toolcut.runtime.plans.views import show_changes

_MOST_NAMED = 10


class Conflict(Exception):
    """A step's subject is not what was approved."""

    def __init__(self, what: str, lines: list[str] | None = None) -> None:
        self.what = what
        """For the model."""
        self.lines = lines or [what]
        """For a person."""


class Unreadable(Exception):
    """A subject that was shown cannot be read now, so its step has to wait."""

    def __init__(self, error: CallError) -> None:
        self.error = error


class Checker:
    """The checks of one run, with what its steps have done so far."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._values: dict[str, dict[tuple[str, ...], tuple[set[str], Any]]] = {}
        """By address and field: digests of the values that own steps found there, and the value that they left."""
        self._removed: set[str] = set()
        self._made: dict[str, Effect] = {}
        """What own steps made or renamed, by its address and by each of its names."""
        self._ticking: dict[str, set[str]] = {}

    def note(self, effect: Effect) -> None:
        if effect.parent:
            self.note(effect.parent)
        self._made.update(dict.fromkeys(effect.names, effect))
        if effect.is_removed:
            self._removed.add(strip_query(effect.address))
            self._values.pop(effect.address, None)
        elif effect.address and not effect.before:
            self._made[effect.address] = effect
        fields = self._values.setdefault(effect.address, {})
        for change in effect.made:
            found, left = fields.get(change.path, (set(), UNSET))
            # If another value came in between, the earlier ones no longer lead to this one.
            found = found if left == change.before else set()
            found.add(_digest(change.before))
            fields[change.path] = found, change.after

    async def check(self, executor: Executor, call: Call, subject: Subject, seen: Seen, now: Any = UNSET) -> Any:
        """The subject as it is now, which is read unless it is given. Raises Conflict and Unreadable."""
        if now is UNSET:
            now = await self._read(executor, subject)
        was_removed = self._was_removed(subject)
        if seen.check != "checked" or was_removed:
            if now is not UNSET:
                await self._check_new(executor, call, subject, seen, now)
        elif now is UNSET:
            raise Conflict("What it acts on has been removed")
        else:
            await self._compare(executor, call, subject, seen, seen.value, now)
        return now

    async def _check_new(self, executor: Executor, call: Call, subject: Subject, seen: Seen, now: Any) -> None:
        """For a subject that was not there, and now is. Only an own step may have made it."""
        names = list_path_values(subject.read)
        is_own_name = bool(names) and strip_query(subject.address).endswith(names[-1])
        made = self._made.get(subject.address) or (self._made.get(names[-1]) if is_own_name else None)
        if made and made.after:
            await self._compare(executor, call, subject, Seen("checked"), _overlay_made(now, made, call), now)
        elif seen.check != "not_made_yet" or not (seen.is_by_reference or made or self._made.keys() & names):
            raise Conflict("What it acts on has been created")

    async def _compare(
        self, executor: Executor, call: Call, subject: Subject, seen: Seen, shown: Any, now: Any
    ) -> None:
        def list_values(data: Any) -> list[Replaced]:
            return list_guarded(call, subject.role, data, seen.guarded)

        async def read_again() -> Baseline:
            later = await self._read(executor, subject)
            return {} if later is UNSET else build_baseline(list_values(later))

        expected = [] if shown is UNSET else list_values(self._apply_own_changes(subject, shown))
        baseline = build_baseline(expected) if seen.baseline is None else seen.baseline
        ticking = self._ticking.setdefault(subject.read.tool.name, set())
        changed = await find_changed(baseline, build_baseline(list_values(now)), read_again, self._clock, ticking)
        if changed:
            what = "A value has changed" if subject.is_private else f"{', '.join(changed[:_MOST_NAMED])} changed"
            raise Conflict(what, _describe_difference(call, expected, list_values(now)) if expected else None)

    def _apply_own_changes(self, subject: Subject, shown: Any) -> Any:
        for path, (found, left) in self._values.get(subject.address, {}).items():
            if _digest(look_up(shown, path)) in found:
                shown = with_value(shown, path, left)
        return shown

    def _was_removed(self, subject: Subject) -> bool:
        address = strip_query(subject.address) if self._removed else ""
        while address and address not in self._removed:
            address = address.rpartition("/")[0]
        return bool(address)

    async def _read(self, executor: Executor, subject: Subject) -> Any:
        try:
            return await read_subject(executor, subject)
        except CallError as error:
            raise Unreadable(error) from None


def shows_outcome(call: Call, subject: Subject, before: Any, reply: Any) -> bool:
    """Whether the reply to a write is its subject, as the read has that."""
    if not (isinstance(before, dict) and isinstance(reply, dict)) or 2 * len(before.keys() & reply) <= len(before):
        return False
    was, now = ({each.path for each in list_affected(call, subject.role, data)} for data in (before, reply))
    ids = [(find_entity(data) or {}).get("id") for data in (before, reply)]
    return was <= now and ids[0] == ids[1]


def build_effect(call: Call, subject: Subject | None, before: Any, after: Any) -> Effect:
    """What a write did, from its subject on both sides. Without a subject, `after` is the write's reply."""
    fields, body = list_sent_fields(call), call.values.get("body")
    is_new = before is UNSET or subject is None
    own_names = set() if is_new else set(list_names(before))
    return Effect(
        address=subject.address if subject else "",
        before="" if before is UNSET else jsontext.dumps(before),
        after="" if after is UNSET else jsontext.dumps(after),
        made=[] if is_new or after is UNSET else list(_list_own_changes(call, subject, fields, before, after)),
        is_removed=subject is not None and subject.role == "removes",
        names=[name for name in {*list_names(body), *list_names(after)} if name not in own_names],
        fields=fields,
    )


def _list_own_changes(
    call: Call, subject: Subject | None, fields: list[str], before: Any, after: Any
) -> Iterator[Change]:
    """Another writer may have come between the two reads, so only what this write can explain counts as its own."""
    assert subject and call.tool.operation
    # To set `state` to "closed" explains `state_reason` and `closed_by`.
    causes = [*fields, *(value for key, value in call.arguments.items() if tells_state(key, "") and type(value) is str)]
    if subject.role == "acts_on":
        causes.append(last_word(call.tool.operation))
    for change in _list_differences((), before, after):
        key = change.path[-1] if change.path else ""
        is_named = any(shares_a_word(part, cause) for part in change.path for cause in causes)
        is_side_effect = is_volatile(key) or (subject.may_alter_state and tells_state(key, change.after))
        if is_named or is_side_effect or not change.path:
            yield change


def _list_differences(path: tuple[str, ...], before: Any, after: Any) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in after:  # A reply to a write may lack fields that a read has.
            yield from _list_differences((*path, key), before.get(key, UNSET), after[key])
    elif before != after:
        yield Change(path, before, after)


def _overlay_made(now: Any, made: Effect, call: Call) -> Any:
    """`now`, with the values that the step which made it left in the fields that either step sends."""
    entity, left = find_entity(now), find_entity(jsontext.decode(made.after))
    if entity is None or left is None or left.get("id", entity.get("id")) != entity.get("id"):
        return now
    sent = set(map(snake_case, (*made.fields, *list_sent_fields(call))))
    expected = jsontext.decode(jsontext.encode(now))
    (find_entity(expected) or {}).update({key: left[key] for key in entity if key in left and snake_case(key) in sent})
    return expected


def _describe_difference(call: Call, expected: list[Replaced], found: list[Replaced]) -> list[str]:
    was, now = ({each.path: each.before for each in values} for values in (expected, found))
    differing = [Replaced(path, was.get(path, UNSET), now.get(path)) for path in was | now]
    return describe_changes(show_changes(call, differing))


def _digest(value: Any) -> str:
    return "" if value is UNSET else jsontext.digest(value)
