"""A script as the driver of a job, and its result as a model reads it."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any

from msgspec.structs import replace

from toolcut.common.jsontext import digest, encode
from toolcut.model.result import CallError, Result
from toolcut.model.tool import READ, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.handles import new_handle
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.records import Journal, Plan, reach_digest
from toolcut.runtime.plans.references import References
from toolcut.runtime.plans.results import list_warnings
from toolcut.runtime.plans.tool_driver import list_keys_read
from toolcut.runtime.plans.traffic import Tally
from toolcut.runtime.plans.wanted import Finish
from toolcut.runtime.records import TEXT, StoredReply
from toolcut.runtime.shaping.budget import enforce_budget, json_size, shrink
from toolcut.runtime.shaping.mask import Masker
from toolcut.scripts.names import find_tools, list_read_keys
from toolcut.scripts.parse import parse_script
from toolcut.scripts.reach import Tools
from toolcut.scripts.run import ScriptRun
from toolcut.scripts.summary import count_listed, shorten_replies
from toolcut.scripts.values import to_plain
from toolcut.store.runs import Kind, Run

_LEAST_PRINTED = 1000
_ENVELOPE_BYTES = 300


class ScriptDriver:
    """The Driver for scripts. `script` is a call of `run_script`, whose `seal_key` is the caller's on every API."""

    kind: Kind = "script"

    def __init__(self, tools: Tools, script: Call, most_writes: int) -> None:
        """`most_writes` is what all the APIs together allow. The other limits are those of the first."""
        self.tool_digest = reach_digest(script)
        self.tally = Tally()
        self._tools = tools
        self._script = script
        self._executor = tools.executor_of(script.tool)
        self._limits = replace(self._executor.limits, script_writes=most_writes)

    def identify(self, plan: Plan) -> tuple[str, str]:
        # The same script under the same intent is the same job, whatever it finds.
        intent, same = self._script.caller.context.get("intent"), (self._script.seal_key, plan.code, "")
        return digest(*same, str(intent) if intent else None), digest(*same)

    def may_write(self, plan: Plan) -> bool:
        used = self._list_used(plan)
        joins_apis = len({each.api for tool in used for each in tool.walk()}) > 1
        return joins_apis or any(tool.highest_level != READ for tool in used)

    def list_names(self, plan: Plan) -> Collection[str]:
        return list_read_keys(parse_script(plan.code)).union(*map(list_keys_read, self._list_used(plan)))

    def complete(self, plan: Plan, run: Run) -> Plan:
        return plan

    async def drive(self, run: Pass) -> Finish:
        run.tally = self.tally
        return await ScriptRun(self._tools, self._script.caller, self._limits, run).run()

    async def present(self, finish: Finish, plan: Plan, journal: Journal, report: dict[str, Any]) -> Result:
        """Within the script's budget. What does not fit goes behind a handle."""
        executor, script, error = self._executor, self._script, finish.error
        try:
            value = await asyncio.to_thread(_convert_answer, finish.value, References(plan.nonce))
        except ValueError as fault:
            value, error = None, CallError("SCRIPT_FAILED", f"The script's answer {fault}.", "Return less.")
        budget = min(executor.limits.script_result_bytes, executor.limits.result_bytes)
        data = _mask_texts(script.credentials.redactor.value(value))
        metadata: dict[str, Any] = {}
        if not error and (short := shorten_replies(value, plan.code, journal)) != value:
            handle = new_handle(StoredReply)
            if await executor.handles.keep(script.owner, {handle: StoredReply(encode(data))}):
                data, metadata["whole_result_id"] = _mask_texts(script.credentials.redactor.value(short)), handle
        if not error and (listed := count_listed(value, finish.printed, journal)):
            metadata["listed"] = listed
        if finish.printed:
            room = max(budget - _ENVELOPE_BYTES - json_size(data), min(_LEAST_PRINTED, budget // 4))
            metadata |= await _fit_printed(executor, script, Masker().mask_text(finish.printed.rstrip("\n")), room)
        metadata |= report
        if warnings := list_warnings(journal):
            metadata["warnings"] = warnings
        if error:
            failed = replace(_with_writes(error, report.get("writes", {})).to_result(), metadata=metadata or None)
            return enforce_budget(failed, executor.limits.result_bytes)
        result = Result("ok", data, metadata=metadata or None)
        # What stands beside the data has been fitted, and the warnings and secrets among it must not be cut.
        return await executor.fitter.finish(script, result, max(budget, json_size(metadata) + budget // 2))

    def _list_used(self, plan: Plan) -> list[Tool]:
        try:
            return list(find_tools(parse_script(plan.code), self._tools.find_for_script, lambda *_: []).values())
        except CallError:
            return []


def _convert_answer(value: Any, references: References) -> Any:
    """A write that was not sent has no result."""
    plain = to_plain(value, references)
    return references.fill(plain, lambda _: None) if references.find(plain) else plain


def _with_writes(error: CallError, writes: dict[str, int]) -> CallError:
    error = error.replace(message=Masker().mask_text(error.message))
    if not writes:
        return error
    remediation = f"{error.remediation} The writes that were done are not undone, so do not repeat them."
    return error.with_details(writes_done=writes).replace(remediation=remediation)


async def _fit_printed(executor: Executor, script: Call, printed: str, room: int) -> dict[str, str]:
    if json_size(printed) <= room:
        return {"printed": printed}
    handle = new_handle(StoredReply)
    is_kept = await executor.handles.keep(script.owner, {handle: StoredReply(printed.encode(), TEXT)})
    return {"printed": shrink(printed, room), **({"printed_result_id": handle} if is_kept else {})}


def _mask_texts(value: Any) -> Any:
    """A script may have decoded a secret. Its own keys say nothing about secrets, so only forms count."""
    return _map_texts(value, Masker().mask_text)


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_texts(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
