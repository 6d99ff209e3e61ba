"""Sending the writes of an approved plan, each at most once.

Each write is a ledger entry whose key is the plan's with the step's number. So of any number of processes only one can
add it, and it holds the journal since the write before, from which another process goes on.
"""

import asyncio
import math
from typing import Any

from msgspec.structs import replace

from toolcut.common.jsontext import digest
from toolcut.model.result import CallError
from toolcut.model.settings import Limits
from toolcut.runtime.call import Call
from toolcut.runtime.writes.claims import claim_seconds, open_journal
from toolcut.runtime.writes.outcome import Failure, settle_failure
from toolcut.runtime.writes.staging import new_entry, restore
from toolcut.scripts.answers import answer_with, answer_with_error
from toolcut.scripts.planning import digest_step
from toolcut.scripts.reach import Reach, Tools
from toolcut.scripts.records import Answer, Journal, Plan, Step, open_record, seal_record
from toolcut.scripts.stops import Paused, Stopped
from toolcut.scripts.values import References, follow
from toolcut.store import Store
from toolcut.store.entry import UNSETTLED, Entry, State

_POLL_SECONDS = 0.05
_CHECKS_AT_ONCE = 8
# A baseline that was checked this many seconds ago is not read again just before its write.
_FRESH_SECONDS = 1.0
_STOPS_HERE = "Nothing after it was sent. Read the current state before you go on."


class Applier:
    """The approved writes of one plan, whose claim this process holds. `script` is the call that stands for it."""

    def __init__(self, tools: Tools, store: Store, limits: Limits, script: Call, entry: Entry, plan: Plan) -> None:
        self._tools = tools
        self._ledger = store.ledger
        self._clock = store.clock
        self._limits = limits
        self._script = script
        self._entry = entry
        self._steps = plan.steps
        self._references = References(plan.nonce)
        self.journal = dict(plan.journal)
        """All that is stored of the script's reads and writes."""
        self._results: dict[int, Any] = {}
        """What each step that was sent gave, by its number."""
        self._sent_now = 0
        self._checked_at = -math.inf

    async def recall(self) -> None:
        """Add what earlier runs of this plan read and wrote. Raises Stopped at a write whose outcome is unknown."""
        for number, entry in enumerate(await self._ledger.steps_of(self._entry.key), 1):
            entry = await self._wait_for_outcome(entry)
            if entry.state in UNSETTLED or entry.journal is None:
                raise _unknown(number, entry.tool, "It was interrupted while it was being sent.")
            own = open_record(self._script, entry.key, entry.journal, Journal)
            self.journal |= own
            self._results[number] = list(own.values())[-1].data

    async def check_baselines(self) -> None:
        """Before the first write, so that a plan which is out of date sends nothing. Raises Stopped."""
        reach, slots = Reach(self._tools, self._script.caller), asyncio.Semaphore(_CHECKS_AT_ONCE)

        async def check(number: int, step: Step) -> CallError | None:
            async with slots:
                try:
                    call = replace(await reach.bind(step.tool, step.arguments), baseline=step.baseline)
                    await self._tools.executor_of(call.tool).current.check_unchanged(call)
                except CallError as error:
                    return _at_step(number, step.tool, error) if error.code == "CONFLICT" else None
                return None

        if not self._results:
            steps = [(number, step) for number, step in enumerate(self._steps, 1) if step.baseline is not None]
            if conflict := next(filter(None, await asyncio.gather(*(check(*each) for each in steps))), None):
                raise Stopped(conflict)
            self._checked_at = self._clock.monotonic()

    def expects(self, call: Call, name: str, arguments: dict[str, Any]) -> bool:
        if len(self._results) == len(self._steps):
            return False
        step = self._steps[len(self._results)]
        approved = self._references.fill(step.arguments, lambda reference: follow(reference, self._results))
        is_same = digest(name, arguments) == digest(step.tool, approved) and call.level <= step.level
        return is_same and step.digest == digest_step(call, has_references=step.has_references)

    async def send(self, call: Call, key: str, journal: Journal, *, is_late: bool) -> Answer:
        if is_late and self._sent_now:
            raise Paused
        number = len(self._results) + 1
        step, executor = self._steps[number - 1], self._tools.executor_of(call.tool)
        if await self._ledger.state_of(self._entry.key) not in ("running", "approved"):
            raise Stopped(CallError("DECLINED", "The plan was cancelled, and its other writes were not sent."))
        if not step.follows_related and self._clock.monotonic() - self._checked_at > _FRESH_SECONDS:
            try:
                await executor.current.check_unchanged(replace(call, baseline=step.baseline))
            except CallError as error:
                raise Stopped(_at_step(number, step.tool, error)) from None
        unsaved = {name: answer for name, answer in journal.items() if name not in self.journal}
        # A caller that gives up must not leave a sent write with no recorded outcome.
        sent = await asyncio.shield(executor.in_flight.detach(self._claim_and_send(call, number, key, unsaved)))
        if isinstance(sent, BaseException):
            raise sent
        self.journal |= {**unsaved, key: sent}
        self._results[number] = sent.data
        self._sent_now += 1
        if on_progress := self._script.caller.on_progress:
            on_progress(number, len(self._steps))
        return sent

    async def _claim_and_send(self, call: Call, number: int, key: str, unsaved: Journal) -> Answer | Stopped | Paused:
        step, now = self._steps[number - 1], self._clock.time()
        earlier = await self._ledger.get(step.repeats[-1]) if step.repeats else None
        entry = new_entry(call, now, self._limits.staged_for, unsettled=earlier if earlier and earlier.plan else None)
        own_key = f"{self._entry.key}.{number:04}"
        entry = replace(
            entry,
            key=own_key,
            slot=own_key,
            state="running",
            plan_key=self._entry.key,
            claimed_until=now + claim_seconds(self._tools.executor_of(call.tool).limits),
            approved_by=self._entry.approved_by,
        )
        found = await self._ledger.add(entry, despite=step.repeats)
        if found.plan_key == self._entry.key and found is not entry:
            return Paused()  # Another process has taken the plan over, and got here first.
        if found is not entry:
            message = "The same call is being sent elsewhere, or has an unknown outcome. It was not sent again."
            return Stopped(_at_step(number, step.tool, CallError("CONFLICT", message, _STOPS_HERE)))
        answer, state = await self._send(restore(call, entry), entry)
        journal = seal_record(self._script, entry.key, {**unsaved, key: answer})
        erased: dict[str, Any] = {} if state == "unknown" else {"plan": None, "progress": None}
        note = answer.error.partition(":")[0]
        await self._ledger.move(entry.key, UNSETTLED, state, note=note, journal=journal, claimed_until=None, **erased)
        if state == "done" and entry.is_repeat:
            await self._ledger.settle_duplicates(entry)
        return _unknown(number, step.tool, answer.error.partition(": ")[2]) if state == "unknown" else answer

    async def _send(self, call: Call, entry: Entry) -> tuple[Answer, State]:
        executor = self._tools.executor_of(call.tool)
        steps = open_journal(self._ledger, call, entry)
        outcome = await executor.whole.write(call, steps)
        if isinstance(outcome, Failure):
            # The script decides about a retry, so the entry itself is not left waiting for one.
            error, state = settle_failure(call, replace(entry, slot=None), outcome, steps.writes_done)
            return replace(
                answer_with_error(executor, call, error), wrote=call.tool.name if state == "done" else ""
            ), state
        answer = answer_with(call, outcome)
        if outcome.secrets and (note := await executor.fitter.keep_secrets(call, outcome.secrets)):
            answer = replace(answer, secret=note)
        return answer, "done"

    async def _wait_for_outcome(self, entry: Entry) -> Entry:
        while entry.state == "running":
            if (entry.claimed_until or 0) < self._clock.time():
                await self._ledger.move(entry.key, ["running"], "unknown", note="interrupted")
            else:
                await self._clock.sleep(_POLL_SECONDS)
            entry = await self._ledger.reread(entry)
        return entry


def _at_step(number: int, tool: str, error: CallError) -> CallError:
    return error.replace(message=f"Step {number}, {tool}: {error.message}")


def _unknown(number: int, tool: str, cause: str) -> Stopped:
    return Stopped(_at_step(number, tool, CallError("OUTCOME_UNKNOWN", cause, _STOPS_HERE)))
