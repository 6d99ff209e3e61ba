"""`confirm_call` and `cancel_call`, and the question that a call would put to a person."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from toolcut.model.result import CallError, Result
from toolcut.model.staged import Staged
from toolcut.model.tool import CHANGE, HARMLESS, READ, RUN_SCRIPT, RunBuiltIn, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.runtime.writes.sealing import identify_reach
from toolcut.store.entry import Entry
from toolcut.toolset.apis import WiredApi
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.builtins.renamed import find_renamed_tool
from toolcut.toolset.builtins.scripts import identify_script, open_scripts
from toolcut.toolset.view import View

_CONFIRM = "confirm_call"
_KEY = argument("idempotency_key", {"type": "string"}, required=True)


def staged_tools(view: View) -> list[Tool]:
    return [
        built_in(
            _CONFIRM,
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


async def preview_call(view: View, name: str, arguments: Any, caller: Caller) -> Staged | None:
    """What a person would be asked about a call, if anything. Raises CallError."""
    tool, given = view.resolve(name, arguments)
    if tool.level == READ and tool.highest_level == READ:
        return None
    executor = view.executor_of(tool)
    call = executor.binding.bind(await executor.binding.identify(tool, caller), given)
    if tool is view.built_ins[_CONFIRM]:
        _, _, entry = await _find_entry(view, call)
        return (await open_scripts(view).find_latest(entry)).shown if entry.is_plan else entry.shown
    if tool.name == RUN_SCRIPT:
        planned = await open_scripts(view).preview(await identify_script(view, caller), call.arguments["code"])
        return planned if isinstance(planned, Staged) and planned.level >= CHANGE else None
    return None if call.level < CHANGE or tool.is_built_in else await executor.gate.preview(call)


async def _confirm(view: View, call: Call) -> Result:
    api, own, entry = await _find_entry(view, call)
    return await (open_scripts(view) if entry.is_plan else api.executor.gate).confirm(own, entry)


async def _cancel(view: View, call: Call) -> Result:
    api, own, entry = await _find_entry(view, call)
    latest = await open_scripts(view).find_latest(entry) if entry.is_plan else entry
    return await api.executor.gate.approval.cancel(own, latest)


async def _find_entry(view: View, call: Call) -> tuple[WiredApi, Call, Entry]:
    """The entry that the call's key names, its API, and a call of its tool. Raises CallError."""
    entry = await view.apis.store.ledger.get(call.arguments["idempotency_key"].strip())
    if entry is not None and entry.is_plan:
        script = await identify_script(view, call.caller)
        if entry.tool_digest == identify_reach(script) and view.find(RUN_SCRIPT):
            return view.apis.wired[0], script, entry
    elif entry is not None and entry.plan_key is None:
        async for api, own in view.on_each_api(call.tool, call.caller):
            if own.owner != entry.owner:
                continue
            tool = view.find_stored_tool(api, entry.tool) or find_renamed_tool(entry, api.catalog.in_scope(view.scope))
            if tool is None:
                raise CallError("EXPIRED", "The tool of this call is no longer offered.", "Tell the user.")
            return api, replace(own, tool=tool), entry
    # The same answer for another caller's key as for none, so that keys cannot be probed.
    message = "No staged call has this key for this caller, base URL and credential."
    raise CallError("NOT_FOUND", message, "Use the key exactly as it was given, or make the original call again.")
