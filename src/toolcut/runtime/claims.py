"""Running a write at most once: a durable claim before sending, and its outcome after."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.result import CallError, Result
from toolcut.model.tool import HARMLESS, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.journal import Journal
from toolcut.runtime.showing import secret_arguments
from toolcut.runtime.staging import restore, seal, unseal
from toolcut.store import Store, StoreError
from toolcut.store.entry import UNSETTLED, WAITING, Entry, State
from toolcut.wire.auth.redaction import Redactor

logger = logging.getLogger("toolcut")

T = TypeVar("T")

# A claim is believed for the call's deadline and this much more, from its last renewal.
_GRACE_SECONDS = 5.0
# Its holder renews it this often. Another process waits for the outcome until it has seen no renewal for this long.
_RENEWAL_SECONDS, _PATIENCE_SECONDS = 1.0, 5.0
_POLL_SECONDS = 0.05


class Claims:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tasks: set[asyncio.Task[Any]] = set()
        self._running: dict[str, asyncio.Task[Result | None]] = {}

    async def run_at_once(self, call: Call, entry: Entry) -> Result | None:
        """Claim and send a call that needs no decision. None when an identical one has an unknown outcome."""
        entry = replace(entry, state="running", slot=None, claimed_until=_claim_end(call))
        return await self._uninterrupted(entry.key, self._add_and_send(call, entry))

    async def run_staged(self, call: Call, entry: Entry) -> Result:
        """Send the entry's request if this call wins the claim; otherwise give the winner's outcome."""
        result = None
        if entry.state in WAITING and entry.key not in self._running:
            result = await self._uninterrupted(entry.key, self._claim_and_send(call, entry))
        return result or _outcome(await self.settled(entry))

    async def current(self, entry: Entry) -> Entry:
        return await self._store.ledger.get(entry.key) or replace(entry, state="expired")

    async def settled(self, entry: Entry) -> Entry:
        """The entry once it has stopped running, or as it is when its holder shows no sign of life."""
        give_up_at = time.time() + _PATIENCE_SECONDS
        while True:
            task = self._running.get(entry.key)
            if task and task.get_loop() is asyncio.get_running_loop():
                await asyncio.wait([task])
            last_seen, entry = entry, await self.current(entry)
            if entry.claimed_until != last_seen.claimed_until:
                give_up_at = time.time() + _PATIENCE_SECONDS
            if entry.state == "running" and (entry.claimed_until or 0) < time.time():
                await self._store.ledger.move(entry.key, ["running"], "unknown", note="interrupted", slot=None)
                return await self.current(entry)
            if task is None and (entry.state != "running" or time.time() > give_up_at):
                return entry
            if entry.state not in (*WAITING, "running"):
                return entry
            await asyncio.sleep(_POLL_SECONDS)

    def detach(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `work` to its end whatever becomes of its caller. `drain` waits for it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def drain(self) -> None:
        """Wait for the writes that this loop still has in flight."""
        await asyncio.sleep(0)  # A call that was just cancelled has yet to detach its last step.
        loop = asyncio.get_running_loop()
        if tasks := [task for task in self._tasks.copy() if task.get_loop() is loop]:
            await asyncio.wait(tasks)

    async def _uninterrupted(self, key: str, work: Coroutine[Any, Any, Result | None]) -> Result | None:
        # A caller that gives up must not leave a sent write with no recorded outcome.
        task = self._running[key] = self.detach(work)
        task.add_done_callback(lambda _: self._running.pop(key, None))
        return await asyncio.shield(task)

    async def _add_and_send(self, call: Call, entry: Entry) -> Result | None:
        # Without an intent, identical harmless calls are separate calls, and may run side by side.
        while (twin := await self._store.ledger.add(entry, despite=self._running)).key != entry.key:
            if (await self.settled(twin)).state in UNSETTLED:
                return None
            entry = replace(entry, claimed_until=_claim_end(call))
        call.key = entry.key
        return await self._send(call, entry)

    async def _claim_and_send(self, call: Call, entry: Entry) -> Result | None:
        restore(call, entry)
        allowed: list[State] = ["approved"] if entry.level >= SENSITIVE else list(WAITING)
        channel = "confirm_call" if entry.state == "pending" and (entry.level > HARMLESS or entry.is_repeat) else ""
        claimed = await self._store.ledger.move(
            entry.key, allowed, "running", actor=call.caller.user, channel=channel, claimed_until=_claim_end(call)
        )
        return await self._send(call, claimed) if claimed else None

    async def _send(self, call: Call, entry: Entry) -> Result:
        renewing = asyncio.create_task(self._renew(call, entry))
        try:
            result, state = await self._perform(call, entry)
        finally:
            renewing.cancel()
        try:
            await self._record(entry, state, result)
        except StoreError as error:
            # The claim stands, so the write cannot be sent again; its caller still deserves the answer.
            logger.error("%s: the outcome of %s could not be recorded: %s", call.tool.name, entry.key, error)
        return result

    async def _renew(self, call: Call, entry: Entry) -> None:
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            with suppress(StoreError):
                await self._store.ledger.renew_claim(entry.key, _claim_end(call))

    async def _perform(self, call: Call, entry: Entry) -> tuple[Result, State]:
        state: State = "done"
        try:
            call.journal = self._journal(call, entry) if call.tool.handler else None
            result = await call.executor.perform(call)
        except CallError as error:
            result, state = _failed(call, entry, error)
        except Exception as error:
            result, state = _failed(call, entry, call.executor.unexpected(call, error, maybe_processed=True))
        try:
            return await call.executor.responder.finish(call, result), state
        except Exception as error:
            return _failed(call, entry, call.executor.unexpected(call, error, maybe_processed=True))

    def _journal(self, call: Call, entry: Entry) -> Journal:
        async def save(progress: bytes) -> None:
            await self._store.ledger.save_progress(entry.key, seal(call, entry.digest, progress))

        return Journal(entry.progress and unseal(call, entry.digest, entry.progress), save)

    async def _record(self, entry: Entry, state: State, result: Result) -> None:
        changes: dict[str, Any] = {"claimed_until": None}
        if state not in WAITING:
            changes["result"] = jsontext.encode(result.to_dict())
            # A host's intent keeps its slot, which is what answers a resumed run with the first result.
            if state != "done" or entry.slot == entry.digest:
                changes["slot"] = None
            if state != "unknown":
                changes |= {"plan": None, "progress": None}
        note = result.error["code"] if result.error else ""
        await self._store.ledger.move(entry.key, UNSETTLED, state, note=note, **changes)
        if state == "done" and entry.is_repeat:
            await self._store.ledger.settle_twins(entry)


def _claim_end(call: Call) -> float:
    return time.time() + call.executor.settings.limits.deadline + _GRACE_SECONDS


def _failed(call: Call, entry: Entry, error: CallError) -> tuple[Result, State]:
    """The result of a write that raised, and the state that its entry goes to."""
    # An API that refuses a password may quote it, and this result is stored.
    Redactor(secret_arguments(call)).error(error)
    steps_done = call.journal.writes_done if call.journal else []
    if steps_done:
        error.details["steps_done"] = steps_done
    if call.accepted:
        error.retryable, error.remediation = False, "The API accepted the request, so do not send it again."
        return error.to_result(), "done"
    if error.code == "OUTCOME_UNKNOWN" or (error.maybe_processed and error.code == "INTERNAL_ERROR"):
        error.retryable = False
        return error.to_result(), "unknown"
    if entry.slot is None or not (error.retryable or steps_done):
        return error.to_result(), "failed"
    if steps_done:
        error.remediation += " The same call, made again, skips the steps that are done."
    return error.to_result(), "approved" if entry.approved_at else "pending"


def _outcome(entry: Entry) -> Result:
    """The answer to a repeat."""
    if entry.result:
        first = Result(**jsontext.decode(entry.result))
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
