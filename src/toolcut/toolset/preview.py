"""What a person would be asked about a call, for a host that asks before it calls."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from toolcut.model.staged import Staged
from toolcut.model.tool import CHANGE
from toolcut.runtime.call import Caller
from toolcut.runtime.showing import show

if TYPE_CHECKING:
    from toolcut.toolset.toolset import Toolset


async def preview(
    toolset: Toolset, name: str, arguments: Any = None, *, context: Mapping[str, Any] | None = None
) -> Staged | None:
    """The question that `approve=` would get; None if the call needs no approval, or would be refused anyway.

    Nothing is stored or sent, so a new call has no `key`, and one that is then rejected leaves nothing to confirm.
    """
    caller = Caller(context or {}, toolset.scope)
    try:
        tool, arguments = toolset.resolve(name, arguments)
        if tool.level < CHANGE:
            return None
        executor = toolset.part_of(tool).executor
        call = await executor.begin(tool, caller)
        executor.prepare(call, arguments)
        if tool.name != "confirm_call":
            return show(call, "", time.time() + executor.settings.limits.staged_for, None)
        entry = await toolset.store.ledger.get(call.arguments["idempotency_key"].strip())
        owners = [(await part.executor.begin(tool, caller)).owner for part in toolset.parts]
        return entry.shown if entry and entry.owner in owners else None
    except Exception:  # The call itself meets the same fault, and tells the model.
        return None
