"""The steps that a job has sent, with what was kept of each for an undo."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.model.plan import StepView
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.plans.inverses.written import NoInverse, Written
from toolcut.runtime.plans.records import Effect, label_step, open_record, restore_call
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.subjects import find_subject
from toolcut.store.runs import UNSETTLED, Run, StepRow

FindTool = Callable[[str], Tool | None]
"""Gives a selected tool, or a group's action, by the name under which it was staged."""

_HAD_EFFECT = ("done", "repeated", *UNSETTLED)


class PastStep(NamedTuple):
    """A step that has taken effect, or may have."""

    run: Run
    row: StepRow
    view: StepView
    effect: Effect | None

    @property
    def label(self) -> str:
        return label_step(self.run.key, self.row.number)


async def list_past_steps(apis: Apis, sealer: Call | None, runs: list[Run]) -> list[PastStep]:
    """In the order in which they were sent. Without their `sealer`, they have no effects."""
    steps = []
    for run in runs:
        rows = [row for row in await apis.store.ledger.steps_of(run.key) if row.state in _HAD_EFFECT]
        for row, view in run.pair_with_views(rows):
            sealed = row.effect if run.keeps_values(apis.store.clock.time()) else None
            effect = open_record(sealer, label_step(run.key, row.number), sealed, Effect) if sealer and sealed else None
            steps.append(PastStep(run, row, view, effect))
    # A Python tool's own step only stands for those that it has made.
    return [step for step in steps if step.view.check != "unplanned"] or steps


async def recall_write(apis: Apis, find_tool: FindTool, asker: Call, step: PastStep) -> Written:
    """Raises NoInverse."""
    effect = step.effect
    if step.row.state != "done":
        raise NoInverse("nobody knows whether it took effect")
    if step.view.undo == "none":
        raise NoInverse(step.view.undo_note or "it has no inverse")
    if effect is None or effect.undoable is None:
        raise NoInverse("its old values are not kept")
    kept = effect.undoable
    owner = find_tool(kept.tool)
    tools = (owner, *owner.members.values()) if owner else ()
    tool = next(
        (each for each in tools if each.operation and (each.api, each.operation.route) == (kept.api, kept.route)), None
    )
    if tool is None:
        raise NoInverse("its tool is no longer offered")
    executor, within = apis.executor_of(tool), None if tool is owner else owner
    call = restore_call(await executor.binding.identify(tool, asker.caller), kept.call)
    subject = find_subject(executor, call, within)
    if (subject.address if subject else "") != effect.address:
        raise NoInverse("the read that showed its record is no longer offered")
    after = decode_value(effect.after) if kept.is_read_back else UNSET
    return Written(executor, call, within, subject, decode_value(effect.before), after, kept.new_name)


def decode_value(text: str) -> Any:
    return jsontext.decode(text) if text else UNSET
