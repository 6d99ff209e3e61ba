"""From a job's steps to the tasks of its undo. The steps on one record become one task where they can."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import UNSET, Struct

from toolcut.common import jsontext
from toolcut.model.settings.tools import UndoSettings
from toolcut.runtime.plans.differences import carry_change
from toolcut.runtime.plans.inverses.collection import Items, Lookout
from toolcut.runtime.plans.inverses.creations import Removal
from toolcut.runtime.plans.inverses.declared import DeclaredInverse
from toolcut.runtime.plans.inverses.deletions import Recreation
from toolcut.runtime.plans.inverses.forecast import Kind, choose_kind
from toolcut.runtime.plans.inverses.switches import Opposite
from toolcut.runtime.plans.inverses.updates import Restoration, move_call
from toolcut.runtime.plans.inverses.written import Inverse, NoInverse, Written
from toolcut.undo.past import PastStep

_NOTHING_NEW = "it is not known to have made anything new"


class Task(Struct):
    """The steps that one write takes back; or that none does, for a `reason`."""

    steps: list[PastStep]
    kind: Kind | None = None
    writes: list[Written] = []
    record: Any = UNSET
    """For a creation, the thing as the run has left it. For a deletion, as it was before the run."""
    item_id: Any = UNSET
    reason: str = ""

    @property
    def label(self) -> str:
        first = self.steps[0].label
        return first if self.item_id is UNSET else f"{first} {self.item_id}"

    def build_inverse(self, lookout: Lookout) -> Inverse:
        """Raises NoInverse."""
        if self.reason:
            raise NoInverse(self.reason)
        written, effect = self.writes[0], self.steps[0].effect
        settings = written.call.tool.settings.undo
        if isinstance(settings, UndoSettings):
            assert effect and effect.undoable
            return DeclaredInverse(written, settings, jsontext.decode(effect.undoable.reply or "null"))
        if self.kind == "update":
            return Restoration(self.writes)
        if self.kind == "deletion":
            return Recreation(written, self.record, lookout)
        return Opposite(written) if self.kind == "switch" else Removal(written, self.record, self.item_id)


class Tasks:
    """The tasks for the steps that are added, in the order of those."""

    def __init__(self) -> None:
        self.all: list[Task] = []
        self._by_address: dict[str, list[Task]] = {}

    def skip(self, step: PastStep, reason: str) -> None:
        self.all.append(Task([step], reason=reason))

    def add(self, step: PastStep, written: Written) -> None:
        """Raises NoInverse."""
        kind = choose_kind(written)
        if kind == "declared":
            self.all.append(Task([step], kind, [written]))
        elif kind == "link_exists":
            raise NoInverse("the link was there before")
        elif kind == "addition":
            self._add_items(step, written)
        else:
            self._add_change(step, written, kind)

    def _add_items(self, step: PastStep, written: Written) -> None:
        assert step.effect and step.effect.undoable
        if not step.effect.undoable.added:
            raise NoInverse(_NOTHING_NEW)
        for item in step.effect.undoable.added:
            task = Task([step], "addition", [written], jsontext.decode(item.after), item.id)
            self._keep(Items(written).locate(item.id).address, task)

    def _add_change(self, step: PastStep, written: Written, kind: Kind) -> None:
        assert written.subject
        address = written.subject.address
        earlier = self._by_address.get(address, [])
        made = next((task for task in earlier if task.kind in ("addition", "placement")), None)
        if kind == "deletion":
            self._add_deletion(step, written, made)
        elif kind == "placement":
            if written.after is UNSET:
                raise NoInverse(_NOTHING_NEW)
            self._keep(address, Task([step], kind, [written], written.after))
        elif made and written.after is not UNSET and not written.new_name:
            made.steps.append(step)
            made.record = carry_change(made.record, written.before, written.after)
        elif kind == "update" and (same := _find_last(earlier, partial(_has_same_tool, written))):
            same.steps.append(step)
            same.writes.append(written)
        else:
            self._keep(address, Task([step], kind, [written]))
        if written.new_name:
            self._by_address[written.require_subject(move_call(written)).address] = self._by_address.pop(address)

    def _add_deletion(self, step: PastStep, written: Written, made: Task | None) -> None:
        assert written.subject
        earlier = self._by_address.pop(written.subject.address, [])
        if made:
            made.steps.append(step)
            made.reason = "the run itself has deleted what it made"
            return
        task = Task([step], "deletion", [written], written.before)
        for other in reversed(earlier):
            for change in reversed(other.writes):
                if change.after is not UNSET:
                    task.record = carry_change(task.record, change.after, change.before)
            task.steps += other.steps
            other.steps = []
        self.all.append(task)

    def _keep(self, address: str, task: Task) -> None:
        self.all.append(task)
        self._by_address.setdefault(address, []).append(task)


def _find_last(tasks: list[Task], fits: Callable[[Task], bool]) -> Task | None:
    return tasks[-1] if tasks and fits(tasks[-1]) else None


def _has_same_tool(written: Written, task: Task) -> bool:
    return task.kind == "update" and task.writes[0].call.tool is written.call.tool
