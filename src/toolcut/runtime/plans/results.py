"""What a run answers: that it waits, what it did, and the same again to a repeat."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.printable import shorten
from toolcut.model.plan import name_steps
from toolcut.model.result import CallError, Result
from toolcut.model.staged import timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.handles import new_handle
from toolcut.runtime.plans.records import Journal, Remark, seal, unseal
from toolcut.runtime.records import StoredReply
from toolcut.runtime.shaping.budget import fitting_items
from toolcut.runtime.shaping.mask import Masker
from toolcut.store.runs import WAITING, Run

# The model wrote the plan, and need not pay for its every step.
_ONLY_FOR_A_PERSON = ("records", "long_values", "each_step", "not_shown")
_MOST_WARNINGS = 5
_BYTES_OF_REMARKS = 1500
_LONGEST_REASON, _LONGEST_STEP_LIST = 300, 400


def pending_result(run: Run, *, ask: bool = True, more: dict[str, Any] | None = None) -> Result:
    """`ask` says whether the host should put the question to a person now."""
    staged = run.shown if ask else run.heading
    hidden = (*staged.hidden_from_model, *_ONLY_FOR_A_PERSON)
    confirmation = {
        "summary": staged.summary,
        "details": {key: value for key, value in staged.details.items() if key not in hidden},
        "level": staged.level,
        "expires_at": timestamp(run.expires_at),
        **(more or {}),
        **list_methods(run),
    }
    return Result("pending_confirmation", confirmation=confirmation, staged=staged if ask else None)


def list_methods(run: Run) -> dict[str, Any]:
    params = {"idempotency_key": run.key}
    return {
        "confirmation_method": {"tool": "confirm_call", "params": params},
        "cancel_method": {"tool": "cancel_call", "params": params},
    }


def paused_result(run: Run) -> Result:
    summary = "The plan is approved and has not ended yet. Call confirm_call to go on; nothing is sent twice."
    waiting = pending_result(run, ask=False)
    return replace(
        waiting, confirmation={**(waiting.confirmation or {}), "summary": summary, "details": {}, "in_progress": True}
    )


def with_metadata(result: Result, metadata: dict[str, Any]) -> Result:
    return replace(result, metadata={**metadata, **(result.metadata or {})} or None)


def pack_result(call: Call, run: Run, result: Result) -> bytes:
    """A result as the ledger keeps it. The key to a secret is sealed, since the secret is in the same store."""
    envelope, metadata = result.to_dict(), dict(result.metadata or {})
    if "secret" in metadata:
        envelope["sealed_secret"] = seal(call, run.digest, metadata.pop("secret").encode()).hex()
        envelope["metadata"] = metadata
    return jsontext.encode(envelope)


def recorded_result(call: Call, run: Run, reason: str) -> Result:
    """The answer for a run that another has applied, or that has ended unsent, for this `reason`. Raises CallError."""
    if run.result:
        envelope = jsontext.decode(run.result)
        if sealed := envelope.pop("sealed_secret", None):
            envelope["metadata"]["secret"] = unseal(call, run.digest, bytes.fromhex(sealed)).decode()
        first = Result(**envelope)
        return first if first.is_error else replace(first, status="already_processed")
    if run.state in ("declined", "cancelled"):
        more = "more " if run.has_begun else ""
        raise CallError(
            "DECLINED",
            f"This call was {run.state}, and nothing {more}was sent.",
            details={"reason": reason} if reason else None,
        )
    if run.state == "expired":
        raise CallError("EXPIRED", "This call has expired.")
    if run.state in WAITING:
        message = "A parallel attempt failed before it took effect."
        raise CallError("UPSTREAM_ERROR", message, "Confirm again.", retryable=True)
    if run.state == "running":
        remediation = "Call confirm_call with the same key later, or read the current state. Do not make a new call."
        details = {"idempotency_key": run.key}
        raise CallError("OUTCOME_UNKNOWN", "This call was sent, and has no outcome yet.", remediation, details=details)
    raise CallError("OUTCOME_UNKNOWN", "This call was interrupted while it was being sent.")


def count_writes(journal: Journal) -> dict[str, int]:
    """By tool. A composite or Python tool counts once, however many of its steps are done."""
    calls = {
        (answer.attempt and answer.attempt.outer) or key: answer.wrote
        for key, answer in journal.items()
        if answer.wrote
    }
    return dict(Counter(calls.values()))


def list_warnings(journal: Journal) -> list[str]:
    warnings = list(dict.fromkeys(each for answer in journal.values() for each in answer.warnings))
    more = [f"{len(warnings) - _MOST_WARNINGS} more are not shown."] if len(warnings) > _MOST_WARNINGS else []
    return [Masker().mask_text(each) for each in warnings[:_MOST_WARNINGS]] + more


def list_failures(journal: Journal) -> list[Remark]:
    return [
        Remark(key, answer.attempt.round, answer.attempt.step, answer.attempt.summary, answer.error)
        for key, answer in journal.items()
        if answer.attempt and answer.error
    ]


def join_secret_notes(journal: Journal) -> str:
    """Notes differ only in the handle at their end, so what comes before it is said once."""
    handles: dict[str, list[str]] = {}
    for note in dict.fromkeys(answer.secret for answer in journal.values() if answer.secret):
        start, _, handle = note.rpartition(" ")
        handles.setdefault(start, []).append(handle)
    return " ".join(f"{start} {', or '.join(each)}" for start, each in handles.items())


async def tell_remarks(executor: Executor, call: Call, remarks: Sequence[Remark]) -> list[dict[str, Any]]:
    """An entry for each step. Those that do not fit are named by number, and told in full behind a handle."""
    entries = [_tell(each) for each in remarks]
    shown = fitting_items(entries, _BYTES_OF_REMARKS)
    if shown == len(entries):
        return entries
    rest: dict[str, Any] = {"more": shorten(name_steps([each.step for each in remarks[shown:]]), _LONGEST_STEP_LIST)}
    handle = new_handle(StoredReply)
    if await executor.handles.keep(call.owner, {handle: StoredReply(jsontext.encode(entries))}):
        rest["result_id"] = handle
    return [*entries[:shown], rest]


def _tell(remark: Remark) -> dict[str, Any]:
    plan = {"plan": remark.round + 1} if remark.round else {}
    reason = Masker().mask_text(shorten(remark.reason, _LONGEST_REASON))
    return {**plan, "step": remark.step, "call": remark.summary, "reason": reason}
