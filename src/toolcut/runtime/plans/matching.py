"""Which of the writes that a driver now wants were approved, and which of those may still go."""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from toolcut.common.jsontext import digest
from toolcut.common.paths import Terms
from toolcut.runtime.plans.read_backs import list_subject_ids
from toolcut.runtime.plans.records import Step, step_digest
from toolcut.runtime.plans.references import Pending, Reference, References, follow
from toolcut.runtime.plans.subjects import strip_query
from toolcut.runtime.plans.wanted import Planned, Wanted
from toolcut.runtime.steps import is_empty

Moving = Mapping[int, frozenset[str]]
"""By step, the arguments that come from a figure which differs at every read."""


class _Result(NamedTuple):
    data: Any
    terms: Terms | None


class Matcher:
    """The approved steps that one pass has yet to meet. A step can be met once those that it needs have been."""

    def __init__(self, steps: list[Step], references: References, moving: Moving | None = None) -> None:
        self._steps = steps
        self._references = references
        self.moving = moving or {}
        self._results: dict[int, _Result | Pending] = {}
        self._met: set[int] = set()
        self._ready: dict[str, deque[int]] = defaultdict(deque)
        """By a digest of the arguments that they would now have."""
        self._left_aside: dict[str, set[frozenset[str]]] = defaultdict(lambda: {frozenset()})
        self._broken: dict[int, Reference] = {}
        self._needs = {number: self._list_needs(step) for number, step in enumerate(steps, 1)}
        self._dependents: dict[int, list[int]] = defaultdict(list)
        for number, needs in self._needs.items():
            for needed in needs:
                self._dependents[needed].append(number)
        self._due = [number for number, needs in self._needs.items() if not needs]

    def settle(self, number: int, result: Any, terms: Terms | None = None) -> None:
        """Note a step's result, which is Pending if it has none yet, and None if the step failed."""
        is_first = number not in self._results
        self._met.add(number)
        self._results[number] = result if isinstance(result, Pending) else _Result(result, terms)
        if is_first:
            self._due += [each for each in self._dependents[number] if self._needs[each] <= self._results.keys()]

    def find(self, wanted: Wanted) -> int | None:
        """The first approved step that is exactly this write, and has not been met."""
        self._index_due()
        arguments = self._references.fill(wanted.arguments, str) if wanted.references else wanted.arguments
        for left_aside in self._left_aside[wanted.name]:
            candidates = self._ready.get(_identify(wanted.name, arguments, left_aside), deque())
            while candidates and candidates[0] in self._met:
                candidates.popleft()
            if candidates and (left_aside or wanted.references or self.is_same_request(candidates[0], wanted)):
                return candidates[0]
        return None

    def is_same_request(self, number: int, wanted: Wanted) -> bool:
        """Equal arguments still make another request if the tool, a file or the caller's context has changed."""
        step = self._steps[number - 1]
        is_same = step.digest == step_digest(wanted.call, has_references=step.has_references)
        return is_same and wanted.call.level <= step.level

    def find_broken(self, wanted: Wanted, number: int | None) -> tuple[int, Reference] | None:
        """The step that this write stands for, with its reference that has turned out empty, if there is one."""
        if number is not None:
            return (number, self._broken[number]) if number in self._broken else None
        for broken, reference in self._broken.items():
            step = self._steps[broken - 1]
            if broken not in self._met and step.tool == wanted.name and step.site in ("", wanted.site):
                return broken, reference
        return None

    def fill_arguments(self, number: int) -> dict[str, Any]:
        """A step's arguments as approved, with the results so far in place of its references."""
        step = self._steps[number - 1]
        return self._references.fill(step.arguments, self._resolve) if step.has_references else step.arguments

    def _index_due(self) -> None:
        for number in self._due:
            step, left_aside = self._steps[number - 1], self.moving.get(number, frozenset())
            self._left_aside[step.tool].add(left_aside)
            self._ready[_identify(step.tool, self.fill_arguments(number), left_aside)].append(number)
            for reference in self._references.find(step.arguments) if step.has_references else ():
                if is_empty(self._resolve(reference)):
                    self._broken[number] = reference
        self._due = []

    def _resolve(self, reference: Reference) -> Any:
        result = self._results[reference.step]
        if isinstance(result, Pending):
            return str(Reference(result.step, reference.path))
        return follow(reference.path or [], result.data, result.terms)

    def _list_needs(self, step: Step) -> set[int]:
        found = self._references.find(step.arguments) if step.has_references else ()
        return {*step.follows, *(reference.step for reference in found)}


def _identify(name: str, arguments: dict[str, Any], left_aside: frozenset[str]) -> str:
    return digest(name, {key: None if key in left_aside else value for key, value in arguments.items()})


class Clearance(Struct, frozen=True):
    """What planning again has shown."""

    steps: frozenset[int]
    """The approved steps that may go."""
    foreseen: frozenset[str] = frozenset()
    """The keys of the writes that nobody has approved, and which hold up no step that may go."""
    has_changed: bool = False
    """Whether the driver now wants other writes in the part that the person was asked about."""
    moving: Moving = {}


def clear_steps(planned: list[Planned], approved: list[Step], moving: Moving) -> Clearance:
    """An approved step may rest on any write before it, so it waits for one that is not approved.

    Only a loop goes on. Its step passes if the same line has a new write too, and nothing that waits is on its subject.
    """
    strangers = [each for each in planned if each.approved is None]
    busy_sites = {each.wanted.site for each in strangers}
    cleared: set[int] = set()
    waiting: set[int] = set()
    held_subjects: set[str] = set()
    last_at: dict[str, int] = {}
    for position, (wanted, number) in enumerate(planned, 1):
        address = _find_address(wanted)
        subjects = {address, *list_subject_ids(wanted.call)} - {""}
        may_pass = not waiting or (wanted.site in busy_sites and held_subjects.isdisjoint(subjects))
        # Two writes to one thing, in another order than was shown, leave another value.
        if number and may_pass and waiting.isdisjoint(wanted.needs) and last_at.get(address, 0) < number:
            cleared.add(number)
            last_at.update({address: number} if address else {})
        else:
            waiting.add(position)
            held_subjects |= subjects
    approved_sites = {step.site for step in approved}
    held = [planned[position - 1] for position in waiting]
    has_changed = any(each.approved or each.wanted.site in approved_sites for each in held)
    return Clearance(frozenset(cleared), frozenset(each.wanted.key for each in strangers), has_changed, moving)


def find_moving(planned: list[Planned], approved: list[Step]) -> dict[int, tuple[frozenset[str], dict[str, Any]]]:
    """The approved steps that the driver now makes with other values: those arguments, and all that it now gives."""
    met = {each.approved for each in planned}
    unmet: dict[tuple[str, str, str], deque[int]] = defaultdict(deque)
    for number, step in enumerate(approved, 1):
        if number not in met and not step.has_references:
            unmet[step.tool, step.site, digest(step.ids, sorted(step.arguments))].append(number)
    found = {}
    for wanted, equalled in planned:
        shape = digest(list_subject_ids(wanted.call), sorted(wanted.arguments))
        if equalled is None and (candidates := unmet.get((wanted.name, wanted.site, shape))):
            own = candidates.popleft()
            given = approved[own - 1].arguments
            found[own] = frozenset(key for key in given if given[key] != wanted.arguments[key]), wanted.arguments
    return found


def _find_address(wanted: Wanted) -> str:
    """Of the thing that a write changes. Adding to a collection changes no thing."""
    request = wanted.call.request
    return strip_query(request.url) if request and request.method in ("PUT", "PATCH", "DELETE") else ""
