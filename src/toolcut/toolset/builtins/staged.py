"""`confirm_call` and `cancel_call`. The gate is imported when one of them is used."""

from __future__ import annotations

from functools import partial

from toolcut.model.result import Result
from toolcut.model.tool import CHANGE, CONFIRM_CALL, HARMLESS, RunBuiltIn, Tool
from toolcut.runtime.call import Call
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.builtins.runs import find_run
from toolcut.toolset.builtins.scripts import open_script
from toolcut.toolset.builtins.undo import open_undo
from toolcut.toolset.view import View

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
    if run.spans_apis:
        job = open_undo(view, own) if run.kind == "undo" else open_script(view, own)
    else:
        job = open_job(view.apis, own, is_new=False)
    return await Gate(view.apis, job).confirm(run)


async def _cancel(view: View, call: Call) -> Result:
    from toolcut.runtime.plans.gate import cancel_run

    return await cancel_run(view.apis, *await find_run(view, call.caller, call.arguments["idempotency_key"]))
