"""What a write came to, and what the ledger and a repeat make of that."""

from collections.abc import Awaitable
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.result import CallError, Result
from toolcut.runtime.call import Call
from toolcut.runtime.journal import Journal
from toolcut.runtime.writes.prompt import secret_arguments
from toolcut.runtime.writes.sealing import seal, unseal
from toolcut.store.entry import WAITING, Entry, State
from toolcut.wire.auth.redaction import Redactor


class Failure(Struct, frozen=True):
    """A write that ended in an error."""

    error: CallError
    was_accepted: bool = False
    """Whether the API had already answered with success, so that the write is done all the same."""


class Writer(Protocol):
    """The rest of the call path, as the gate sees it."""

    def run_write(self, call: Call, journal: Journal | None) -> Awaitable[Result | Failure]:
        """Send a claimed write, and fit its result."""
        ...

    def rebind(self, call: Call) -> Call:
        """`call` as its arguments would be bound now. Raises CallError."""
        ...

    def explain(self, call: Call, error: CallError) -> Result:
        """The result for an error."""
        ...


def settle_failure(call: Call, entry: Entry, failure: Failure, steps_done: list[str]) -> tuple[CallError, State]:
    """The error as it is shown and stored, and the state that the entry goes to."""
    # An API that refuses a password may quote it.
    error = Redactor(secret_arguments(call)).error(failure.error)
    if steps_done:
        error = error.with_details(steps_done=steps_done)
    if failure.was_accepted:
        remediation = "The API accepted the request, so do not send it again."
        return error.replace(retryable=False, remediation=remediation), "done"
    if error.code == "OUTCOME_UNKNOWN" or (error.maybe_processed and error.code == "INTERNAL_ERROR"):
        return error.replace(retryable=False), "unknown"
    if entry.slot is None or not (error.retryable or steps_done):
        return error, "failed"
    if steps_done:
        error = error.replace(
            remediation=f"{error.remediation} The same call, made again, skips the steps that are done."
        )
    return error, "approved" if entry.approved_at else "pending"


def pack_result(call: Call, entry: Entry, result: Result) -> bytes:
    """A result as the ledger keeps it. The key to a secret is sealed, since the secret is in the same store."""
    envelope, metadata = result.to_dict(), dict(result.metadata or {})
    if "secret" in metadata:
        envelope["sealed_secret"] = seal(call, entry.digest, metadata.pop("secret").encode()).hex()
        envelope["metadata"] = metadata
    return jsontext.encode(envelope)


def _unpack_result(call: Call, entry: Entry) -> Result:
    envelope = jsontext.decode(entry.result or b"")
    if sealed := envelope.pop("sealed_secret", None):
        envelope["metadata"]["secret"] = unseal(call, entry.digest, bytes.fromhex(sealed)).decode()
    return Result(**envelope)


def recorded_result(call: Call, entry: Entry) -> Result:
    """The answer to a call that another has run, or that has ended unsent. Raises CallError."""
    if entry.result:
        first = _unpack_result(call, entry)
        return first if first.is_error else replace(first, status="already_processed")
    if entry.state in ("declined", "cancelled"):
        raise CallError("DECLINED", f"This call was {entry.state}, and nothing was sent.")
    if entry.state == "expired":
        raise CallError("EXPIRED", "This call has expired.")
    if entry.state in WAITING:
        message = "A parallel attempt failed before it took effect."
        raise CallError("UPSTREAM_ERROR", message, "Confirm again.", retryable=True)
    if entry.state == "running":
        remediation = "Call confirm_call with the same key later, or read the current state. Do not make a new call."
        details = {"idempotency_key": entry.key}
        raise CallError("OUTCOME_UNKNOWN", "This call was sent, and has no outcome yet.", remediation, details=details)
    raise CallError("OUTCOME_UNKNOWN", "This call was interrupted while it was being sent.")
