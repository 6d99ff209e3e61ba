"""What a run's steps have really changed, from the reads that are kept for its undo."""

from typing import Any

from msgspec import UNSET

from toolcut.conventions.records import find_entity
from toolcut.runtime.call import Call
from toolcut.runtime.plans.changes import mask_fields
from toolcut.runtime.plans.differences import list_differences
from toolcut.runtime.plans.sending import Apis
from toolcut.store.runs import Run
from toolcut.store.trail import Values
from toolcut.undo.past import decode_value, list_past_steps
from toolcut.wire.auth.redaction import Redactor


async def open_values(apis: Apis, sealer: Call, run: Run, redactors: list[Redactor]) -> dict[int, Values]:
    """By step, without secrets. A step that was not read before and after is left out."""
    found = {}
    for step in await list_past_steps(apis, sealer, [run]):
        if step.effect is None:
            continue
        before, after = (_show(redactors, decode_value(each)) for each in (step.effect.before, step.effect.after))
        if step.effect.is_removed and before is not UNSET:
            found[step.row.number] = Values(before)
        elif before is not UNSET and step.effect.undoable and step.effect.undoable.is_read_back:
            changes = list(list_differences(before, after))
            found[step.row.number] = Values(
                {".".join(each.path): each.before for each in changes if each.before is not UNSET},
                {".".join(each.path): each.after for each in changes if each.after is not UNSET},
            )
    return found


def _show(redactors: list[Redactor], data: Any) -> Any:
    if data is UNSET:
        return data
    shown = mask_fields({"record": find_entity(data) or data})["record"]
    for redactor in redactors:
        shown = redactor.value(shown)
    return shown
