"""Getting the decision that a staged entry needs, be it one write or a script's plan."""

import asyncio
import inspect
import logging
import traceback

from toolcut.model.result import CallError, Result
from toolcut.model.settings import Limits
from toolcut.model.staged import Approve
from toolcut.model.tool import HARMLESS, IRREVERSIBLE, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.writes.in_flight import InFlight
from toolcut.runtime.writes.staging import pending_result
from toolcut.store import Store
from toolcut.store.entry import DROPPED, Entry

logger = logging.getLogger("toolcut")


class Approval:
    """The deciding part of the gate. A decision gives the entry once it may run, and otherwise the answer."""

    def __init__(self, store: Store, limits: Limits, in_flight: InFlight) -> None:
        self._store = store
        self._clock = store.clock
        self._limits = limits
        self._in_flight = in_flight

    async def decide_staged(self, call: Call, entry: Entry) -> Entry | Result:
        """For an entry that this very call staged, or found staged."""
        if entry.state == "pending" and entry.is_repeat:
            # Nobody is asked yet, because a host that approves by rule would send it twice without a look.
            return pending_result(entry, ask=False)
        if entry.state == "pending" and entry.level > HARMLESS:
            entry = await self._ask(call, entry)
            if entry.state == "pending":
                return pending_result(entry)
        elif entry.state == "approved" and call.caller.approve is None and not entry.progress:
            # `toolcut approve` only records the approval; `confirm_call` runs it.
            return pending_result(entry, ask=False)
        return await self._wait_out_window(call, entry)

    async def decide_confirmed(self, call: Call, entry: Entry) -> Entry | Result:
        """For an entry whose key the model has given to `confirm_call`."""
        await self._check_expiry(entry)
        entry = await self._ask(call, entry)
        if entry.state == "pending" and entry.level >= SENSITIVE:
            # Not the store's URL, which may hold a password.
            command = f"`toolcut approve {entry.key}`"
            if self._store.url:
                command += " with this toolset's --store"
            remediation = f"Ask the user to run {command}, then call confirm_call again."
            message = f"A level {entry.level} call runs only after a person approves it."
            return CallError("APPROVAL_REQUIRED", message, remediation).to_result(entry.shown)
        if entry.state == "pending" and call.caller.approve:
            # A host that can ask does not take the model's word in place of an answer.
            return pending_result(entry)
        return await self._wait_out_window(call, entry)

    async def cancel(self, call: Call, entry: Entry) -> Result:
        """Drop what was staged, unless it has been sent. A plan that is running stops after its present step."""
        ledger = self._store.ledger
        dropped = await ledger.cancel(entry.key, actor=call.caller.user, channel="cancel_call")
        if (dropped or await ledger.reread(entry)).state not in DROPPED:
            raise CallError("CONFLICT", "This call has already been sent.", "Call confirm_call to see its result.")
        if entry.is_plan and (entry.progress or entry.state == "running"):
            return Result("ok", {"cancelled": True, "note": "It had begun. confirm_call now tells what was done."})
        return Result("ok", {"cancelled": True})

    async def _check_expiry(self, entry: Entry) -> None:
        if entry.is_overdue(self._clock.time()):
            await self._store.ledger.drop(entry.key, "expired")
            raise CallError("EXPIRED", "This call has expired.")

    async def _ask(self, call: Call, entry: Entry) -> Entry:
        """The entry after the host's person has answered. Parallel calls that share it share one answer."""
        if call.caller.approve is None or entry.state != "pending":
            return entry
        ledger = self._store.ledger
        async with self._in_flight.questions.take(entry.key):
            entry = await self._store.ledger.reread(entry)
            if entry.state != "pending":
                return entry
            answer = await _get_answer(call, call.caller.approve, entry)
            actor, channel = str(call.caller.context.get("approver") or call.caller.user), call.caller.channel
            moved = None
            if answer is True:  # Text such as "no" is truthy, and must not approve.
                await self._check_expiry(entry)
                moved = await ledger.approve(entry.key, actor=actor, channel=channel)
            elif answer is not None:
                moved = await ledger.drop(entry.key, "declined", actor=actor, channel=channel)
            return moved or await self._store.ledger.reread(entry)

    async def _wait_out_window(self, call: Call, entry: Entry) -> Entry:
        if entry.state == "approved" and entry.level == IRREVERSIBLE:
            window = self._limits.cancel_window
            try:
                await self._clock.sleep(min(window, (entry.approved_at or 0) + window - self._clock.time()))
            except asyncio.CancelledError:
                # Ctrl-C or a host's stop button. Left approved, the model could run it later on its own.
                dropping = self._store.ledger.drop(entry.key, "cancelled", actor=call.caller.user, channel="interrupt")
                self._in_flight.detach(dropping)
                raise
        return entry


async def _get_answer(call: Call, approve: Approve, entry: Entry) -> object:
    try:
        # A plain function may block on a prompt, so it gets a thread.
        is_async = inspect.iscoroutinefunction(approve)
        asked = approve(entry.shown) if is_async else await asyncio.to_thread(approve, entry.shown)
        return await asked if inspect.isawaitable(asked) else asked
    except Exception:
        cause = call.credentials.redactor.text(traceback.format_exc())
        logger.error("%s: the approval callback failed: %s", entry.tool, cause)
        raise CallError("INTERNAL_ERROR", "Asking for approval failed, so nothing was sent.") from None
