"""`confirm_call` and `cancel_call`. The gate is imported when one of them is used."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolcut.model.result import CallError, Result
from toolcut.model.tool import CHANGE, HARMLESS, RUN_SCRIPT, RunBuiltIn, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.builtins.scripts import identify_script, open_script
from toolcut.toolset.view import View

if TYPE_CHECKING:
    from toolcut.store.runs import Run

CONFIRM_CALL = "confirm_call"
_KEY = argument("idempotency_key", {"type": "string"}, required=True)


def staged_tools(view: View) -> list[Tool]:
    return [
        built_in(
            CONFIRM_CALL,
            CHANGE,
            "Run a staged call once the user agrees.",
            [_KEY],
            RunBuiltIn(partial(_confirm, view), is_idempotent=True),
        ),
        built_in(
            "cancel_call",
            HARMLESS,
            "Drop a staged call.",
            [_KEY],
            RunBuiltIn(partial(_cancel, view), is_local=True, is_idempotent=True),
        ),
    ]


async def _confirm(view: View, call: Call) -> Result:
    from toolcut.runtime.plans.gate import Gate, open_job

    own, run = await find_run(view, call.caller, call.arguments["idempotency_key"])
    job = open_script(view, own) if run.kind == "script" else open_job(view.apis, own, is_new=False)
    return await Gate(view.apis, job).confirm(run)


async def _cancel(view: View, call: Call) -> Result:
    from toolcut.runtime.plans.gate import cancel_run

    return await cancel_run(view.apis, *await find_run(view, call.caller, call.arguments["idempotency_key"]))


async def find_run(view: View, caller: Caller, key: str) -> tuple[Call, Run]:
    """The run that a key names, with a call of its tool. Raises CallError."""
    from toolcut.runtime.plans.earlier_releases import find_renamed_tool
    from toolcut.runtime.plans.records import reach_digest

    run = await view.apis.store.ledger.get(key.strip())
    if run is not None and run.kind == "script":
        script = await identify_script(view, caller)
        if run.tool_digest == reach_digest(script) and view.find(RUN_SCRIPT):
            return script, run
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
