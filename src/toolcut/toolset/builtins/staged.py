"""`confirm_call` and `cancel_call`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from toolcut.model.result import CallError, Result
from toolcut.model.tool import CHANGE, HARMLESS, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.gate import Gate
from toolcut.store.entry import Entry
from toolcut.toolset.builtins.common import argument, built_in

if TYPE_CHECKING:
    from toolcut.toolset.toolset import Toolset

_KEY = argument("idempotency_key", {"type": "string"}, "From the pending confirmation.", required=True)


def staged_tools(toolset: Toolset) -> list[Tool]:
    return [
        built_in(
            "confirm_call",
            CHANGE,
            "Run a staged call, only after the user has agreed to its summary. Safe to repeat.",
            [_KEY],
            handler=partial(_decide, toolset, Gate.confirm),
        ),
        built_in(
            "cancel_call", HARMLESS, "Drop a staged call.", [_KEY], handler=partial(_decide, toolset, Gate.cancel)
        ),
    ]


async def _decide(toolset: Toolset, act: Callable[[Gate, Call, Entry], Awaitable[Result]], call: Call) -> Result:
    entry = await toolset.store.ledger.get(call.arguments["idempotency_key"].strip())
    for part in toolset.parts if entry else ():
        assert entry is not None
        tool = part.catalog.find_staged(entry.tool) if part.catalog.allows(entry.tool, toolset.scope) else None
        own = await part.executor.begin(tool or call.tool, call.caller)
        if own.owner == entry.owner:
            if tool is None:
                raise CallError("EXPIRED", "The tool of this call is no longer offered.", "Tell the user.")
            return await act(part.executor.gate, own, entry)
    # The same answer for another caller's key as for none, so that keys cannot be probed.
    message = "No staged call has this key for this caller, base URL and credential."
    raise CallError("NOT_FOUND", message, "Use the key exactly as it was given, or make the original call again.")
