"""The gate that every write passes: stage it, get a decision, and hand it over to be claimed and sent."""

from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Limits
from toolcut.model.staged import Staged
from toolcut.model.tool import HARMLESS
from toolcut.runtime.call import Call
from toolcut.runtime.writes.approval import Approval
from toolcut.runtime.writes.claims import Claims
from toolcut.runtime.writes.current import CurrentState, Preview
from toolcut.runtime.writes.in_flight import InFlight
from toolcut.runtime.writes.outcome import Writer
from toolcut.runtime.writes.prompt import build_prompt
from toolcut.runtime.writes.staging import may_undo, new_entry, restore, tool_digest
from toolcut.store import Store
from toolcut.store.entry import EARLIER_RELEASE, WAITING, Entry


class Gate:
    """The gate stage of one API. Nothing above level 1 reaches `writer` any other way."""

    def __init__(
        self, store: Store, limits: Limits, in_flight: InFlight, current: CurrentState, writer: Writer
    ) -> None:
        self._store = store
        self._clock = store.clock
        self._limits = limits
        self._current = current
        self._writer = writer
        self.approval = Approval(store, limits, in_flight)
        self._claims = Claims(store, limits, in_flight, writer)

    async def submit(self, call: Call) -> Result:
        """Stage a bound call above level 1, and run it if its level or a person allows."""
        is_plain = call.level == HARMLESS and not (call.caller.context.get("intent") or call.tool.has_steps)
        if is_plain and (result := await self._claims.run_at_once(call, self._new_entry(call))):
            return result
        return await self._run(call, await self.approval.decide_staged(call, await self._stage(call)))

    async def confirm(self, call: Call, entry: Entry) -> Result:
        """Run what was staged, if its level and the approvals so far allow."""
        if self._is_outdated(call, entry):
            await self._store.ledger.drop(entry.key, "expired")
            raise CallError("EXPIRED", "The tool changed after this call was staged.")
        entry = await self._raise_level(call, entry)
        return await self._run(call, await self.approval.decide_confirmed(call, entry))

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

    async def _run(self, call: Call, decided: Entry | Result) -> Result:
        return decided if isinstance(decided, Result) else await self._claims.run_staged(call, decided)

    async def _raise_level(self, call: Call, entry: Entry) -> Entry:
        """A call that an earlier release staged is decided at the level that it has today, if that is higher."""
        if entry.state != "pending" or entry.tool_digest != EARLIER_RELEASE:
            return entry
        level = self._writer.rebind(restore(call, entry)).level
        if level <= entry.level:
            return entry
        changes: dict[str, Any] = {"level": level, "staged": jsontext.encode(replace(entry.shown, level=level))}
        raised = await self._store.ledger.move(entry.key, ["pending"], "pending", note=f"now level {level}", **changes)
        return raised or await self._store.ledger.reread(entry)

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


def _route_of(call: Call) -> tuple[str, str] | None:
    return (call.request.method, call.request.url) if call.request else None
