"""Running a write at most once: a durable claim before sending, and its outcome after."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolcut.common.serving import patient_until
from toolcut.model.result import Result
from toolcut.model.settings import Limits
from toolcut.model.tool import HARMLESS, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.journal import Journal
from toolcut.runtime.writes.in_flight import InFlight
from toolcut.runtime.writes.outcome import Writer, pack_result, recorded_result, settle_failure
from toolcut.runtime.writes.sealing import seal, unseal
from toolcut.runtime.writes.staging import restore
from toolcut.store import Store
from toolcut.store.entry import UNSETTLED, WAITING, Entry, State
from toolcut.store.errors import StoreError

if TYPE_CHECKING:
    from toolcut.store.ledger import Ledger

logger = logging.getLogger("toolcut")

# A claim is believed for the call's deadline and this much more, from its last renewal.
_GRACE_SECONDS = 5.0
_RENEWAL_SECONDS = 1.0
_POLL_SECONDS = 0.05


class Claims:
    """The part of the gate that sends. Whoever moves an entry to `running` is the only one to send it."""

    def __init__(self, store: Store, limits: Limits, in_flight: InFlight, writer: Writer) -> None:
        self._store = store
        self._clock = store.clock
        self._limits = limits
        self._in_flight = in_flight
        self._writer = writer

    async def run_at_once(self, call: Call, entry: Entry) -> Result | None:
        """Claim and send a call that needs no decision. None when an identical one has an unknown outcome."""
        entry = replace(entry, state="running", slot=None, claimed_until=self._claim_end())
        return await self._in_flight.run_write(entry.key, self._add_and_send(call, entry))

    async def run_staged(self, call: Call, entry: Entry) -> Result:
        """Send the entry's request if this call wins the claim; otherwise give the winner's outcome."""
        result = None
        if entry.state in WAITING and entry.key not in self._in_flight.writes:
            result = await self._in_flight.run_write(entry.key, self._claim_and_send(call, entry))
        return result or recorded_result(call, await self.wait_for_outcome(entry))

    async def wait_for_outcome(self, entry: Entry) -> Entry:
        """The entry once it has stopped running, or as it is after a deadline in which its claim was not renewed."""
        give_up_at = self._clock.time() + self._limits.deadline
        while True:
            task = self._in_flight.writes.get(entry.key)
            if task and task.get_loop() is asyncio.get_running_loop():
                await asyncio.wait([task])
            last_seen, entry = entry, await self._store.ledger.reread(entry)
            now = self._clock.time()
            if entry.claimed_until != last_seen.claimed_until:
                give_up_at = now + self._limits.deadline
            if entry.state == "running" and (entry.claimed_until or 0) < now:
                await self._store.ledger.move(entry.key, ["running"], "unknown", note="interrupted", slot=None)
                return await self._store.ledger.reread(entry)
            if task is None and (entry.state != "running" or now > give_up_at):
                return entry
            if entry.state not in (*WAITING, "running"):
                return entry
            await self._clock.sleep(_POLL_SECONDS)

    async def _add_and_send(self, call: Call, entry: Entry) -> Result | None:
        # Without an intent, identical harmless calls are separate calls, and may run side by side.
        while (found := await self._store.ledger.add(entry, despite=self._in_flight.writes)).key != entry.key:
            if (await self.wait_for_outcome(found)).state in UNSETTLED:
                return None
            entry = replace(entry, claimed_until=self._claim_end())
        return await self._send(replace(call, write_key=entry.key, keyed_at=entry.created_at), entry)

    async def _claim_and_send(self, call: Call, entry: Entry) -> Result | None:
        call = restore(call, entry)
        allowed: list[State] = ["approved"] if entry.level >= SENSITIVE else list(WAITING)
        is_confirmed_by_model = entry.state == "pending" and (entry.level > HARMLESS or entry.is_repeat)
        claimed = await self._store.ledger.move(
            entry.key,
            allowed,
            "running",
            actor=call.caller.user,
            channel="confirm_call" if is_confirmed_by_model else "",
            claimed_until=self._claim_end(),
        )
        if claimed is None:
            return None
        if claimed.approved_at:
            call = replace(call, approved_by=claimed.approved_by or "a person")
        return await self._send(call, claimed)

    async def _send(self, call: Call, entry: Entry) -> Result:
        deadline = asyncio.get_running_loop().time() + self._limits.deadline
        renewing = asyncio.create_task(keep_renewing(self._store, entry.key, claim_seconds(self._limits)))
        try:
            result, state = await self._run(call, entry)
        finally:
            renewing.cancel()
        try:
            with patient_until(deadline):
                await self._record(call, entry, state, result)
        except StoreError as error:
            # The claim stands, so the write cannot be sent again; its caller still deserves the answer.
            logger.error("%s: the outcome of %s could not be recorded: %s", call.tool.name, entry.key, error)
        return result

    async def _run(self, call: Call, entry: Entry) -> tuple[Result, State]:
        journal = open_journal(self._store.ledger, call, entry) if call.tool.has_steps else None
        outcome = await self._writer.run_write(call, journal)
        if isinstance(outcome, Result):
            return outcome, "done"
        error, state = settle_failure(call, entry, outcome, journal.writes_done if journal else [])
        return self._writer.explain(call, error), state

    async def _record(self, call: Call, entry: Entry, state: State, result: Result) -> None:
        changes: dict[str, Any] = {"claimed_until": None}
        if state not in WAITING:
            changes["result"] = pack_result(call, entry, result)
            # A host's intent keeps its slot, which is what answers a resumed run with the first result.
            if state != "done" or entry.slot == entry.digest:
                changes["slot"] = None
            if state != "unknown":
                changes |= {"plan": None, "progress": None}
        note = result.error["code"] if result.error else ""
        await self._store.ledger.move(entry.key, UNSETTLED, state, note=note, **changes)
        if state == "done" and entry.is_repeat:
            await self._store.ledger.settle_duplicates(entry)

    def _claim_end(self) -> float:
        return self._clock.time() + claim_seconds(self._limits)


def claim_seconds(limits: Limits) -> float:
    """How long the claim on one write is believed."""
    return limits.deadline + _GRACE_SECONDS


async def keep_renewing(store: Store, key: str, seconds: float) -> None:
    """Keep an entry's claim `seconds` ahead, until this is cancelled."""
    while True:
        await store.clock.sleep(_RENEWAL_SECONDS)
        with suppress(StoreError):
            await store.ledger.renew_claim(key, store.clock.time() + seconds)


def open_journal(ledger: "Ledger", call: Call, entry: Entry) -> Journal:
    """The steps that an entry's composite call has done, which saves each further one."""

    async def save(progress: bytes) -> None:
        await ledger.save_progress(entry.key, seal(call, entry.digest, progress))

    return Journal(entry.progress and unseal(call, entry.digest, entry.progress), save)
