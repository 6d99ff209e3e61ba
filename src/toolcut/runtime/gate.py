"""The gate that every write passes: stage it, get a decision, and hand it over to be claimed and sent."""

import asyncio
import inspect
import logging
import time

from toolcut.model import jsontext
from toolcut.model.result import CallError, Result
from toolcut.model.tool import HARMLESS, IRREVERSIBLE, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.claims import Claims
from toolcut.runtime.staging import call_digest, new_entry, pending_result, tool_digest
from toolcut.store import Store
from toolcut.store.entry import WAITING, Entry

logger = logging.getLogger("toolcut")


class Gate:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._claims = Claims(store)
        self._questions: dict[tuple[object, str], asyncio.Future[Entry]] = {}

    async def submit(self, call: Call) -> Result:
        """A checked call above level 1."""
        ledger, digest = self._store.ledger, call_digest(call)
        intent = call.caller.context.get("intent")
        slot = jsontext.digest(digest, str(intent)) if intent else digest
        doubtful = await self._claims.doubtful_twin(digest)
        if call.tool.level == HARMLESS and not (doubtful or intent or call.tool.handler):
            return await self._claims.run_new(call, new_entry(call, digest, "running", None))
        entry = await ledger.add(new_entry(call, digest, "pending", slot, doubtful))
        if entry.state in WAITING and entry.expires_at < time.time():
            await ledger.drop(entry.key, "expired")
            entry = await ledger.add(new_entry(call, digest, "pending", slot, doubtful))
        if entry.state == "pending" and "warning" in entry.shown.details:
            # Nobody is asked yet, because a host that approves by rule would send it twice without a look.
            return pending_result(entry, ask=False)
        if entry.state == "pending" and entry.level > HARMLESS:
            entry = await self._ask(call, entry)
            if entry.state == "pending":
                return pending_result(entry)
        elif entry.state == "approved" and call.caller.approve is None and not entry.progress:
            return pending_result(entry, ask=False)
        return await self._run(call, entry)

    async def confirm(self, call: Call, entry: Entry) -> Result:
        """Run what was staged, if its level and the approvals so far allow."""
        if entry.state in WAITING:
            await self._check_current(call, entry)
        if entry.state == "pending":
            entry = await self._ask(call, entry)
        if entry.state == "pending" and entry.level >= SENSITIVE:
            remediation = f"Ask the user to run `toolcut approve {entry.key}`, then call confirm_call again."
            message = f"A level {entry.level} call runs only after a person approves it."
            return CallError("APPROVAL_REQUIRED", message, remediation).to_result(entry.shown)
        return await self._run(call, entry)

    async def cancel(self, call: Call, entry: Entry) -> Result:
        entry = await self._store.ledger.drop(
            entry.key, "cancelled", actor=call.caller.user, channel="cancel_call"
        ) or (await self._claims.current(entry))
        if entry.state not in ("cancelled", "declined", "expired"):
            raise CallError("CONFLICT", "This call has already been sent.", "Call confirm_call to see its result.")
        return Result("ok", {"cancelled": True})

    async def drain(self) -> None:
        await self._claims.drain()

    async def _check_current(self, call: Call, entry: Entry) -> None:
        is_void = entry.tool_digest != tool_digest(call.tool)
        if is_void or entry.expires_at < time.time():
            await self._store.ledger.drop(entry.key, "expired")
            raise CallError(
                "EXPIRED", "The tool changed after this call was staged." if is_void else "This call has expired."
            )

    async def _ask(self, call: Call, entry: Entry) -> Entry:
        """The entry after the host's person has answered. Parallel calls that share it share one question."""
        if call.caller.approve is None:
            return entry
        question = asyncio.get_running_loop(), entry.key
        if question in self._questions:
            await asyncio.wait([self._questions[question]])
            return await self._claims.current(entry)
        answered = self._questions[question] = question[0].create_future()
        try:
            return await self._record_answer(call, entry)
        finally:
            del self._questions[question]
            answered.set_result(entry)

    async def _record_answer(self, call: Call, entry: Entry) -> Entry:
        approve, ledger = call.caller.approve, self._store.ledger
        assert approve is not None
        try:
            # A plain function may block on a prompt, so it gets a thread.
            asked = (
                approve(entry.shown)
                if inspect.iscoroutinefunction(approve)
                else await asyncio.to_thread(approve, entry.shown)
            )
            answer = await asked if inspect.isawaitable(asked) else asked
        except Exception:
            logger.exception("%s: the approval callback failed", entry.tool)
            raise CallError("INTERNAL_ERROR", "Asking for approval failed, so nothing was sent.") from None
        if answer is None:
            return await self._claims.current(entry)
        actor = str(call.caller.context.get("approver") or call.caller.user)
        if answer is not True:  # Text such as "no" is truthy, and must not approve.
            moved = await ledger.drop(entry.key, "declined", actor=actor, channel=call.caller.channel)
        else:
            await self._check_current(call, entry)
            moved = await ledger.approve(entry.key, actor=actor, channel=call.caller.channel)
        return moved or await self._claims.current(entry)

    async def _run(self, call: Call, entry: Entry) -> Result:
        if entry.state == "approved" and entry.level == IRREVERSIBLE:
            window = call.executor.settings.limits.cancel_window
            await asyncio.sleep(min(window, (entry.approved_at or 0) + window - time.time()))
        return await self._claims.run_staged(call, entry)
