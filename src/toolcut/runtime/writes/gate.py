"""The gate that every write passes: stage it, get a decision, and hand it over to be claimed and sent."""

import asyncio
import inspect
import logging
import traceback
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Limits
from toolcut.model.staged import Approve, Staged
from toolcut.model.tool import HARMLESS, IRREVERSIBLE, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.writes.claims import Claims, InFlight
from toolcut.runtime.writes.current import CurrentState, Preview
from toolcut.runtime.writes.outcome import Writer
from toolcut.runtime.writes.prompt import build_prompt
from toolcut.runtime.writes.staging import may_undo, new_entry, pending_result, restore, tool_digest
from toolcut.store import Store
from toolcut.store.entry import DROPPED, EARLIER_RELEASE, WAITING, Entry

logger = logging.getLogger("toolcut")


class Gate:
    """The gate stage of one API. Nothing above level 1 reaches `writer` any other way."""

    def __init__(
        self, store: Store, limits: Limits, in_flight: InFlight, current: CurrentState, writer: Writer
    ) -> None:
        self._store = store
        self._clock = store.clock
        self._limits = limits
        self._in_flight = in_flight
        self._current = current
        self._writer = writer
        self._claims = Claims(store, limits, in_flight, writer)

    async def submit(self, call: Call) -> Result:
        """Stage a bound call above level 1, and run it if its level or a person allows."""
        is_plain = call.level == HARMLESS and not (call.caller.context.get("intent") or call.tool.has_steps)
        if is_plain and (result := await self._claims.run_at_once(call, self._new_entry(call))):
            return result
        entry = await self._stage(call)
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
        return await self._run(call, entry)

    async def confirm(self, call: Call, entry: Entry) -> Result:
        """Run what was staged, if its level and the approvals so far allow."""
        await self._check_current(call, entry)
        entry = await self._raise_level(call, entry)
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
        return await self._run(call, entry)

    async def cancel(self, call: Call, entry: Entry) -> Result:
        """Drop what was staged, unless it has been sent."""
        dropped = await self._store.ledger.drop(entry.key, "cancelled", actor=call.caller.user, channel="cancel_call")
        if (dropped or await self._claims.reread(entry)).state not in DROPPED:
            raise CallError("CONFLICT", "This call has already been sent.", "Call confirm_call to see its result.")
        return Result("ok", {"cancelled": True})

    async def preview(self, call: Call) -> Staged:
        """What a person would be asked about a call. Nothing is stored, so it has no key."""
        preview = await self._current.preview(call)
        return build_prompt(call, "", self._clock.time() + self._limits.staged_for, None, preview)

    def _new_entry(self, call: Call, preview: Preview | None = None, unsettled: Entry | None = None) -> Entry:
        return new_entry(call, self._clock.time(), self._limits.staged_for, preview, unsettled)

    async def _stage(self, call: Call) -> Entry:
        """A new pending entry, or the one that the same call already has."""
        ledger = self._store.ledger
        unsettled: dict[str, Entry] = {}
        preview = await self._current.preview(call) if call.level > HARMLESS else None
        while True:
            mine = self._new_entry(
                call, preview, max(unsettled.values(), key=lambda each: each.created_at, default=None)
            )
            found = await ledger.add(mine, despite=unsettled)
            if found.key == mine.key:
                return found
            if found.is_overdue(self._clock.time()) or self._is_outdated(call, found):
                await ledger.drop(found.key, "expired")
                continue
            is_same_call = found.slot == mine.slot
            if is_same_call and await self._is_overtaken(call, found):
                await ledger.free_slot(found)
                continue
            if found.state == "running":
                found = await self._claims.wait_for_outcome(found)
            if found.state == "unknown" or (found.state == "running" and not is_same_call):
                unsettled[found.key] = found
            elif is_same_call:
                return found

    async def _is_overtaken(self, call: Call, entry: Entry) -> bool:
        """On, off and on again are three calls. Under one `intent`, the host has said that the third is the first."""
        if entry.state not in WAITING or entry.slot != entry.digest or entry.progress:
            return False
        return any(may_undo(later, entry, call) for later in await self._store.ledger.staged_after(entry))

    async def _check_current(self, call: Call, entry: Entry) -> None:
        is_outdated = self._is_outdated(call, entry)
        if is_outdated or entry.is_overdue(self._clock.time()):
            await self._store.ledger.drop(entry.key, "expired")
            message = "The tool changed after this call was staged." if is_outdated else "This call has expired."
            raise CallError("EXPIRED", message)

    async def _raise_level(self, call: Call, entry: Entry) -> Entry:
        """A call that an earlier release staged is decided at the level that it has today, if that is higher."""
        if entry.state != "pending" or entry.tool_digest != EARLIER_RELEASE:
            return entry
        level = self._writer.rebind(restore(call, entry)).level
        if level <= entry.level:
            return entry
        changes: dict[str, Any] = {"level": level, "staged": jsontext.encode(replace(entry.shown, level=level))}
        raised = await self._store.ledger.move(entry.key, ["pending"], "pending", note=f"now level {level}", **changes)
        return raised or await self._claims.reread(entry)

    def _is_outdated(self, call: Call, entry: Entry) -> bool:
        """Whether a waiting entry was staged by a tool that has changed since."""
        if entry.state not in WAITING or entry.tool_digest == tool_digest(call.tool):
            return False
        if entry.tool_digest != EARLIER_RELEASE:
            return True
        # It still holds if its arguments lead to the same request today.
        staged = restore(call, entry)
        try:
            today = self._writer.rebind(staged)
        except CallError:
            return True
        operations = entry.shown.details.get("operations", list(call.tool.operations))
        is_same = today.values == staged.values and _route_of(today) == _route_of(staged)
        return not is_same or operations != list(call.tool.operations)

    async def _ask(self, call: Call, entry: Entry) -> Entry:
        """The entry after the host's person has answered. Parallel calls that share it share one answer."""
        if call.caller.approve is None or entry.state != "pending":
            return entry
        ledger = self._store.ledger
        async with self._in_flight.questions.take(entry.key):
            entry = await self._claims.reread(entry)
            if entry.state != "pending":
                return entry
            answer = await _get_answer(call, call.caller.approve, entry)
            actor, channel = str(call.caller.context.get("approver") or call.caller.user), call.caller.channel
            moved = None
            if answer is True:  # Text such as "no" is truthy, and must not approve.
                await self._check_current(call, entry)
                moved = await ledger.approve(entry.key, actor=actor, channel=channel)
            elif answer is not None:
                moved = await ledger.drop(entry.key, "declined", actor=actor, channel=channel)
            return moved or await self._claims.reread(entry)

    async def _run(self, call: Call, entry: Entry) -> Result:
        if entry.state == "approved" and entry.level == IRREVERSIBLE:
            window = self._limits.cancel_window
            try:
                await self._clock.sleep(min(window, (entry.approved_at or 0) + window - self._clock.time()))
            except asyncio.CancelledError:
                # Ctrl-C or a host's stop button. Left approved, the model could run it later on its own.
                dropping = self._store.ledger.drop(entry.key, "cancelled", actor=call.caller.user, channel="interrupt")
                self._in_flight.detach(dropping)
                raise
        return await self._claims.run_staged(call, entry)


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


def _route_of(call: Call) -> tuple[str, str] | None:
    return (call.request.method, call.request.url) if call.request else None
