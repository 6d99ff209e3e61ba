"""What a job has done so far, from its plan and its steps' rows; and reading anew what those steps did not touch."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.runtime.call import Call
from toolcut.runtime.plans.read_backs import list_subject_ids
from toolcut.runtime.plans.records import (
    Answer,
    Attempt,
    Doubt,
    Effect,
    Journal,
    Plan,
    label_step,
    open_record,
    open_staged_call,
    unseal,
)
from toolcut.runtime.plans.subjects import list_item_ids
from toolcut.store.runs import EARLIER_STEPS, FORMAT, UNSETTLED, Run, StepRow


class History(Struct):
    """All that is stored of a job's reads and writes."""

    journal: Journal = {}
    unsaved: Journal = {}
    """The reads that the next step has to store."""
    effects: list[Effect] = []
    doubts: list[tuple[StepRow, Doubt]] = []
    """The steps of its present run whose outcome is unknown."""
    tried: set[str] = set()
    """The keys of its steps, whatever came of them."""
    last_number: int = 0


def open_plan(call: Call, run: Run, rows: list[StepRow]) -> Plan:
    if run.spans_apis or run.format == FORMAT:
        return open_record(call, run.key, run.plan or b"", Plan)
    # An earlier release approved a composite or Python tool whole, and kept what it had done in one piece.
    progress = next((row.journal for row in rows if row.number == EARLIER_STEPS), None)
    earlier_steps = jsontext.decode(unseal(call, run.digest, progress)) if progress else {}
    return Plan(call=open_staged_call(call, run.digest, run.plan or b""), earlier_steps=earlier_steps)


def read_history(call: Call, run: Run, plan: Plan, rows: list[StepRow]) -> History:
    """`rows` are in the order in which they were claimed."""
    history = History(dict(plan.journal), last_number=max((row.number for row in rows), default=0))
    for row in rows:
        label = label_step(run.key, row.number)
        own = open_record(call, label, row.journal, Journal) if row.journal and row.number != EARLIER_STEPS else {}
        # The last answer is the step's own, and those before it are reads.
        key, answer = own.popitem() if own else ("", Answer())
        history.journal |= own
        attempt = answer.attempt or Attempt(run.round, row.number, summary=row.tool)
        if row.state in (*UNSETTLED, "repeated"):
            history.doubts.append((row, Doubt(attempt.summary, row.at, attempt.ids)))
        elif row.state in ("done", "failed") and key:
            history.journal[key] = replace(answer, attempt=attempt)
        if row.state in ("waiting", "failed"):  # Claiming it again would overwrite them.
            history.unsaved |= own
        history.tried.add(key)
        if row.effect:
            history.effects.append(open_record(call, label, row.effect, Effect))
    return history


def forget_last_failures(journal: Journal) -> None:
    """Let the writes that failed after the last one that took effect be tried again."""
    for key, answer in reversed(list(journal.items())):
        if answer.wrote:
            whole = journal.get(answer.attempt.part_of) if answer.attempt else None
            if answer.attempt and whole and not whole.wrote:
                del journal[answer.attempt.part_of]
            break
        if answer.attempt:
            del journal[key]


class Rereading:
    """The reads that a job's earlier writes rest on.

    Made anew, they would show those writes, and the driver would make them once more: a stock that was raised by 5
    would be raised again. So only what no write has touched is taken fresh.
    """

    def __init__(self, journal: Journal, doubts: list[Doubt]) -> None:
        self.reads = {key: answer for key, answer in journal.items() if not answer.is_of_write}
        self._touched = {name for answer in journal.values() if answer.attempt for name in answer.attempt.ids}
        self._touched.update(name for doubt in doubts for name in doubt.ids)

    def may_differ(self, old: Answer, call: Call) -> bool:
        """Whether a read is to be made again. One that names no thing may depend on any write."""
        if _lists_things(old.data):
            return True
        ids = list_subject_ids(call)
        return bool(ids) and self._touched.isdisjoint(ids)

    def merge(self, old: Answer, fresh: Answer) -> Answer:
        """`fresh`, but with the items that were written to as they were before."""
        if not (_lists_things(old.data) and isinstance(fresh.data, list)):
            return fresh
        untouched = {_identify(item): item for item in fresh.data if not self._is_touched(item)}
        items = []
        for item in old.data:
            if self._is_touched(item):
                items.append(item)
            elif _identify(item) in untouched:
                items.append(untouched.pop(_identify(item)))
        return replace(old, data=[*items, *untouched.values()], warnings=fresh.warnings)

    def _is_touched(self, item: Any) -> bool:
        return not self._touched.isdisjoint(list_item_ids(item))


def _lists_things(data: Any) -> bool:
    return isinstance(data, list) and bool(data) and len(set(map(_identify, data)) - {""}) == len(data)


def _identify(item: Any) -> str:
    if isinstance(item, dict) and "id" in item:
        return jsontext.dumps(item["id"])
    return " ".join(sorted(list_item_ids(item)))
