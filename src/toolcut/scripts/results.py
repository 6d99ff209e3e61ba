"""A run's outcome as the result that a model reads."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from toolcut.model.result import CallError, Result
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.handles import new_handle
from toolcut.runtime.records import TEXT, StoredReply
from toolcut.runtime.shaping.budget import enforce_budget, json_size, shrink
from toolcut.runtime.shaping.mask import Masker
from toolcut.scripts.records import count_writes
from toolcut.scripts.run import Outcome

_MOST_WARNINGS = 5
_LEAST_PRINTED = 1000
_ENVELOPE_BYTES = 300


async def build_result(executor: Executor, script: Call, outcome: Outcome, approved_by: str | None = None) -> Result:
    """Within the script's budget. What does not fit goes behind a handle."""
    budget = min(executor.limits.script_result_bytes, executor.limits.result_bytes)
    data = _mask_texts(script.credentials.redactor.value(outcome.value))
    metadata: dict[str, Any] = {}
    if outcome.printed:
        room = max(budget - _ENVELOPE_BYTES - json_size(data), min(_LEAST_PRINTED, budget // 4))
        metadata |= await _fit_printed(executor, script, Masker().mask_text(outcome.printed.rstrip("\n")), room)
    if writes := count_writes(outcome.journal):
        metadata["writes"] = writes
        if approved_by:
            metadata["approved_by"] = approved_by
    if warnings := list_warnings(outcome):
        metadata["warnings"] = warnings
    if secrets := [answer.secret for answer in outcome.journal.values() if answer.secret]:
        metadata["secret"] = _join_secret_notes(secrets)
    if outcome.error:
        failed = replace(_with_writes(outcome.error, writes).to_result(), metadata=metadata or None)
        return enforce_budget(failed, executor.limits.result_bytes)
    result = Result("ok", data, metadata=metadata or None)
    # What stands beside the data has been fitted, and the warnings and secrets among it must not be cut.
    return await executor.fitter.finish(script, result, max(budget, json_size(metadata) + budget // 2))


def list_warnings(outcome: Outcome) -> list[str]:
    warnings = list(dict.fromkeys(each for answer in outcome.journal.values() for each in answer.warnings))
    more = [f"{len(warnings) - _MOST_WARNINGS} more are not shown."] if len(warnings) > _MOST_WARNINGS else []
    return [Masker().mask_text(each) for each in warnings[:_MOST_WARNINGS]] + more


def _join_secret_notes(notes: list[str]) -> str:
    """Notes differ only in the handle at their end, so what comes before it is said once."""
    handles: dict[str, list[str]] = {}
    for note in dict.fromkeys(notes):
        start, _, handle = note.rpartition(" ")
        handles.setdefault(start, []).append(handle)
    return " ".join(f"{start} {', or '.join(each)}" for start, each in handles.items())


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
