"""Finding a run by its key, for the caller whose it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolcut.model.result import CallError
from toolcut.model.tool import CONFIRM_CALL, UNDO_CALL
from toolcut.runtime.call import Call, Caller
from toolcut.toolset.builtins.scripts import identify_script
from toolcut.toolset.view import View

if TYPE_CHECKING:
    from toolcut.store.runs import Run


async def find_run(view: View, caller: Caller, key: str) -> tuple[Call, Run]:
    """The run that a key names, with a call of its tool. Raises CallError."""
    from toolcut.runtime.plans.earlier_releases import find_renamed_tool
    from toolcut.runtime.plans.records import reach_digest

    run = await view.apis.store.ledger.get(key.strip())
    if run is not None and run.spans_apis:
        call = await (identify_undo if run.kind == "undo" else identify_script)(view, caller)
        if run.tool_digest == reach_digest(call) and view.find(call.tool.name):
            return call, run
    elif run is not None:
        async for api, own in view.on_each_api(view.built_ins[CONFIRM_CALL], caller):
            if own.owner != run.owner:
                continue
            tool = view.find_stored_tool(api, run.tool) or find_renamed_tool(own, run, api.catalog.in_scope(view.scope))
            if tool is None and run.plan:
                raise CallError("EXPIRED", "The tool of this call is no longer offered.", "Tell the user.")
            return replace(own, tool=tool or own.tool), run  # A run that has ended only needs its result told.
    # The same answer for another caller's key as for none, so that keys cannot be probed.
    message = "No staged call has this key for this caller, base URL and credential."
    raise CallError("NOT_FOUND", message, "Use the key exactly as it was given, or make the original call again.")


async def identify_undo(view: View, caller: Caller) -> Call:
    """Like a script, an undo may reach every API."""
    return replace(await identify_script(view, caller), tool=view.built_ins[UNDO_CALL])
