"""Running a write at most once: a durable claim before sending, and its outcome after."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from functools import partial
from typing import Any

from msgspec.structs import replace

from toolcut.model import jsontext
from toolcut.model.result import CallError, Result
from toolcut.model.tool import HARMLESS, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.journal import Journal
from toolcut.runtime.staging import restore
from toolcut.store import Store, StoreError
from toolcut.store.entry import WAITING, Entry, State

logger = logging.getLogger("toolcut")

# How long past its deadline a claim is still believed to be running, and how long another call waits on one.
_GRACE_SECONDS, _PATIENCE_SECONDS = 5.0, 5.0
_POLL_SECONDS = 0.05


class Claims:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._running: dict[str, asyncio.Task[Result]] = {}

    async def run_new(self, call: Call, entry: Entry) -> Result:
        """Claim and send a call that needs no decision."""
        call.key = entry.key
        entry = replace(entry, claimed_until=_claim_end(call))
        return await self._uninterrupted(entry.key, self._add_and_send(call, entry))

    async def run_staged(self, call: Call, entry: Entry) -> Result:
        """Send the entry's request if this call wins the claim; otherwise give the winner's outcome."""
        if entry.state in WAITING and entry.key not in self._running:
            result = await self._uninterrupted(entry.key, self._claim_and_send(call, entry))
            if result is not _LOST:
                return result
        return _outcome(await self._settled(entry))

    async def doubtful_twin(self, digest: str) -> Entry | None:
        """An identical call that may have taken effect without anyone learning so."""
        for twin in await self._store.ledger.unsettled(digest):
            if twin.key in self._running:
                continue
            twin = await self._settled(twin) if twin.state == "running" else twin
            if twin.state in ("running", "unknown"):
                return twin
        return None

    async def current(self, entry: Entry) -> Entry:
        return await self._store.ledger.get(entry.key) or replace(entry, state="expired")

    async def drain(self) -> None:
        """Wait for the writes that this loop still has in flight."""
        loop = asyncio.get_running_loop()
        if tasks := [task for task in list(self._running.values()) if task.get_loop() is loop]:
            await asyncio.wait(tasks)

    async def _uninterrupted(self, key: str, work: Coroutine[Any, Any, Result]) -> Result:
        # A caller that gives up must not leave a sent write with no recorded outcome.
        task = self._running[key] = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._running.pop(key, None))
        return await asyncio.shield(task)

    async def _add_and_send(self, call: Call, entry: Entry) -> Result:
        return await self._send(call, await self._store.ledger.add(entry))

    async def _claim_and_send(self, call: Call, entry: Entry) -> Result:
        allowed: list[State] = ["approved"] if entry.level >= SENSITIVE else list(WAITING)
        channel = "confirm_call" if entry.state == "pending" and entry.level > HARMLESS else ""
        claimed = await self._store.ledger.move(
            entry.key, allowed, "running", actor=call.caller.user, channel=channel, claimed_until=_claim_end(call)
        )
        if claimed is None:
            return _LOST
        restore(call, claimed)
        return await self._send(call, claimed)

    async def _send(self, call: Call, entry: Entry) -> Result:
        if call.tool.handler:
            call.journal = Journal(entry.progress, partial(self._store.ledger.save_progress, entry.key))
        state: State = "done"
        try:
            result = await call.executor.perform(call)
        except CallError as error:
            result, state = _failed(call, entry, error)
        except Exception as error:
            result, state = _failed(call, entry, call.executor.unexpected(call, error, maybe_processed=True))
        result = await call.executor.responder.finish(call, result)
        await self._record(call, entry, state, result)
        return result

    async def _record(self, call: Call, entry: Entry, state: State, result: Result) -> None:
        changes: dict[str, Any] = {"claimed_until": None}
        if state not in WAITING:
            # A host's intent keeps its slot, which is what answers a resumed run with the first result.
            keeps_slot = state == "done" and entry.slot not in (None, entry.digest)
            changes |= {"result": jsontext.encode(result.to_dict()), "slot": entry.slot if keeps_slot else None}
            changes |= {} if state == "unknown" else {"plan": None, "progress": None}
        ledger = self._store.ledger
        try:
            note = result.error["code"] if result.error else ""
            await ledger.move(entry.key, ["running", "unknown"], state, note=note, **changes)
            if state == "done" and "warning" in entry.shown.details:
                for twin in await ledger.unsettled(entry.digest):
                    await ledger.move(
                        twin.key,
                        ["unknown", "running"],
                        "failed",
                        note=f"repeated as {entry.key}",
                        plan=None,
                        slot=None,
                    )
        except StoreError as error:
            # The claim stands, so the write cannot be sent again; its caller still deserves the answer.
            logger.error("%s: the outcome of %s could not be recorded: %s", call.tool.name, entry.key, error)

    async def _settled(self, entry: Entry) -> Entry:
        """The entry once it has stopped running, or as it is when patience ends."""
        task = self._running.get(entry.key)
        if task and task.get_loop() is asyncio.get_running_loop():
            await asyncio.wait([task])
        give_up_at = time.time() + _PATIENCE_SECONDS
        while (entry := await self.current(entry)).state == "running" or entry.key in self._running:
            if entry.state == "running" and (entry.claimed_until or 0) < time.time():
                return await self._store.ledger.move(
                    entry.key, ["running"], "unknown", note="interrupted", slot=None
                ) or (await self.current(entry))
            if time.time() > give_up_at:
                break
            await asyncio.sleep(_POLL_SECONDS)
        return entry


_LOST = Result("error")
"""Stands for a claim that another call won."""


def _claim_end(call: Call) -> float:
    return time.time() + call.executor.settings.limits.deadline + _GRACE_SECONDS


def _failed(call: Call, entry: Entry, error: CallError) -> tuple[Result, State]:
    """The result of a write that raised, and the state that its entry goes to."""
    steps_done = call.journal.writes_done if call.journal else []
    if steps_done:
        error.details["steps_done"] = steps_done
    if call.accepted:
        error.retryable, error.remediation = False, "The API accepted the request, so do not send it again."
        return error.to_result(), "done"
    if error.code == "OUTCOME_UNKNOWN" or (error.maybe_processed and error.code == "INTERNAL_ERROR"):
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
        raise CallError(
            "UPSTREAM_ERROR", "A parallel attempt failed before it took effect.", "Confirm again.", retryable=True
        )
    if entry.state == "running":
        remediation = "Call confirm_call with the same key later, or read the current state. Do not make a new call."
        details = {"idempotency_key": entry.key}
        raise CallError("OUTCOME_UNKNOWN", "This call was sent, and has no outcome yet.", remediation, details=details)
    raise CallError("OUTCOME_UNKNOWN", "This call was interrupted while it was being sent.")
