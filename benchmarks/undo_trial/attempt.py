"""One case's write and undo, and what the snapshots around them show."""

from dataclasses import dataclass

import toolcut
from benchmarks.undo_trial.site import Case
from tests.scripts.tracker import Person
from tests.support.undo_trial import compare

EMPTY = (None, "", [], {})


class RefusedError(Exception):
    """A write that validation or the server did not accept, so that there is nothing to undo."""


@dataclass
class Attempt:
    name: str
    case: Case
    questions: list
    undo_questions: list
    written: toolcut.Result
    undone: toolcut.Result
    changed: dict
    """By path, each value before and after the write."""
    reverted: dict
    """By path, each value before and after the undo."""
    remaining: dict
    """By path, each value before the write and after the undo."""
    rights: tuple
    """The parts of a snapshot that say who may do what."""

    @property
    def step(self):
        """Empty if nobody was asked, as when a write is taken for a read."""
        return self.questions[0].steps[0] if self.questions else {}

    @property
    def forecast(self):
        return self.step.get("undo", "none")

    @property
    def came_back(self):
        return bool(self.changed) and not self.remaining

    @property
    def report(self):
        if self.undone.status != "ok":
            return "failed"
        return "+".join(step["outcome"] for step in self.undone.data["steps"]) or "empty"

    @property
    def is_called_restored(self):
        return set(self.report.split("+")) == {"restored"}

    @property
    def shows_before(self):
        has_old_value = any("before" in change for change in self.step.get("changes", []))
        return has_old_value or bool(self.step.get("removes") and self.step.get("record"))

    def find_destroyed(self):
        """Values of the seed that outlived the write, and that the undo removed or overwrote."""
        return [path for path, (old, _) in self.remaining.items() if old not in EMPTY and self._is_undos_own(path)]

    def find_moved_rights(self):
        """Rights that the undo set to something other than the seed's. A reader judges whether they are wider."""
        moved = [path for path in self.remaining if _overlaps(path, self.reverted)]
        return [path for path in moved if path.partition(".")[0] in self.rights]

    def _is_undos_own(self, path):
        _, now = self.remaining[path]
        is_emptied = now in EMPTY and _overlaps(path, self.reverted)
        return is_emptied or not _overlaps(path, self.changed)


def _overlaps(path, difference):
    return any(f"{path}.".startswith(f"{other}.") or other.startswith(f"{path}.") for other in difference)


def attempt_case(name, case, site, tools):
    """Raises `RefusedError` if the write does not go through."""
    tool = next((each for each in tools.tools if case.route in each.operations), None)
    if tool is None:
        raise RefusedError(f"no tool has the route {case.route}")
    writer, undoer = Person(), Person()
    site.restore_seed()
    before = site.take_snapshot()
    written = tools.call_sync(tool.name, case.arguments, approve=writer)
    if written.status != "ok":
        raise RefusedError(written.text)
    after_write = site.take_snapshot()
    undone = tools.call_sync("undo_call", {"run": written.metadata.get("run")}, approve=undoer)
    after_undo = site.take_snapshot()
    differences = compare(before, after_write), compare(after_write, after_undo), compare(before, after_undo)
    return Attempt(name, case, writer.asked, undoer.asked, written, undone, *differences, site.rights)
