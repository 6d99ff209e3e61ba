"""`run_script`, and the way from a built-in's call to the scripts of its toolset."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolcut.common.jsontext import digest
from toolcut.model.result import Result
from toolcut.model.tool import IRREVERSIBLE, RUN_SCRIPT, RunBuiltIn, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.store.runs import new_id
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.view import View

if TYPE_CHECKING:
    from toolcut.runtime.plans.staging import Job

# Every conversation pays for these words.
_ABOUT = (
    "Do a whole job in Python: await tool(name=value). Guess names if you know the API, else search. "
    "Lists come whole; send objects whole. The last expression is the computed answer; peek at keys only. "
    "Writes raise on failure: don't return or reread them. Counter json re base64 are imported. No files or yaml."
)


def script_tool(view: View) -> Tool:
    code = argument("code", {"type": "string"}, required=True)
    return built_in(RUN_SCRIPT, IRREVERSIBLE, _ABOUT, [code], RunBuiltIn(partial(_run, view), stands_in=True))


def open_script(view: View, script: Call, code: str | None = None, origin: tuple[float, str] | None = None) -> Job:
    """The job for new `code`, or else for a script that is only confirmed. `origin` is its clock and its seed."""
    from toolcut.runtime.plans.driven import DrivenJob
    from toolcut.runtime.plans.records import Plan
    from toolcut.scripts.driver import ScriptDriver

    driver = ScriptDriver(view, script, sum(each.loaded.settings.limits.script_writes for each in view.apis.wired))
    started_at, nonce = origin or (view.apis.store.clock.time(), new_id("ref"))
    plan = None if code is None else Plan(code=code, started_at=started_at, nonce=nonce)
    return DrivenJob(view.apis, script, driver, plan)


async def identify_script(view: View, caller: Caller) -> Call:
    """A call of `run_script` whose records only the same caller on every API can open. Raises CallError."""
    calls = [call async for _, call in view.on_each_api(view.built_ins[RUN_SCRIPT], caller)]
    return replace(calls[0], seal_key=digest([(call.owner, call.credentials.fingerprint) for call in calls]))


async def _run(view: View, call: Call) -> Result:
    from toolcut.runtime.plans.gate import Gate

    script = await identify_script(view, call.caller)
    return await Gate(view.apis, open_script(view, script, call.arguments["code"])).submit()
