"""`undo_call`. What it needs is imported when it is used."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from toolcut.model.result import Result
from toolcut.model.tool import IRREVERSIBLE, UNDO_CALL, RunBuiltIn, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.builtins.runs import find_run, identify_undo
from toolcut.toolset.view import View

if TYPE_CHECKING:
    from toolcut.runtime.plans.staging import Job


def undo_tool(view: View) -> Tool:
    run = argument("run", {"type": "string"}, required=True)
    return built_in(UNDO_CALL, IRREVERSIBLE, "Undo a run.", [run], RunBuiltIn(partial(_undo, view)))


async def start_undo(view: View, caller: Caller, key: str) -> Job:
    """The job that takes back the one which `key` belongs to. Raises CallError."""
    _, run = await find_run(view, caller, key)
    return open_undo(view, await identify_undo(view, caller), run.root)


def open_undo(view: View, call: Call, root: str = "") -> Job:
    """Without a `root`, it is one that is only confirmed."""
    from toolcut.runtime.plans.driven import DrivenJob
    from toolcut.runtime.plans.records import Plan
    from toolcut.undo.driver import UndoDriver

    driver = UndoDriver(view.apis, call, partial(find_run, view, call.caller), partial(_find_tool, view))
    return DrivenJob(view.apis, call, driver, Plan(undoes=root, nonce=f"ref_{root}") if root else None)


def _find_tool(view: View, name: str) -> Tool | None:
    return next(filter(None, (view.find_stored_tool(api, name) for api in view.apis.wired)), None)


async def _undo(view: View, call: Call) -> Result:
    from toolcut.runtime.plans.gate import Gate

    return await Gate(view.apis, await start_undo(view, call.caller, call.arguments["run"])).submit()
