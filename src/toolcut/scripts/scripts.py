"""A script from its code to its result: plan, approve once, apply, and again if it then wants other writes."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.jsontext import digest
from toolcut.model.result import CallError, Result
from toolcut.model.staged import Staged
from toolcut.model.tool import HARMLESS, RUN_SCRIPT, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.shaping.budget import enforce_budget
from toolcut.runtime.writes.claims import keep_renewing
from toolcut.runtime.writes.outcome import pack_result, recorded_result
from toolcut.runtime.writes.sealing import identify_reach
from toolcut.runtime.writes.staging import call_digest, pending_result
from toolcut.scripts.applying import Applier
from toolcut.scripts.prompt import build_plan_prompt
from toolcut.scripts.reach import Tools
from toolcut.scripts.records import Plan, count_writes, open_record, seal_record
from toolcut.scripts.results import build_result, list_warnings
from toolcut.scripts.review import review_plan
from toolcut.scripts.run import Outcome, ScriptRun
from toolcut.scripts.stops import Paused, Stopped
from toolcut.store import Store
from toolcut.store.entry import WAITING, Entry, new_id
from toolcut.store.errors import StoreError

# A plan's claim only saves work: each of its writes has one of its own. So it can lapse soon.
_CLAIM_SECONDS = 5.0
_POLL_SECONDS = 0.05
_LARGEST_PLAN = 20_000_000
_LARGEST_CONFIRMATION = 2500
_HAS_BEGUN = b"1"
_UNDER_INTENT = "intent"
_NEXT_PLAN = "next_plan"


class Scripts:
    """The scripts of one toolset. `first` is the executor of its first API, whose limits they have.

    Each method takes `script`: a call of `run_script`, whose `seal_key` stands for the caller on every API.
    """

    def __init__(self, tools: Tools, first: Executor, store: Store) -> None:
        self._tools = tools
        self._first = first
        self._limits = first.limits
        self._store = store
        self._clock = store.clock

    async def run(self, script: Call, code: str) -> Result:
        outcome, plan = await self._plan(script, code)
        if not outcome.planned:
            return await build_result(self._first, script, outcome)
        return await self._see_through(script, await self._stage(script, plan, outcome))

    async def confirm(self, script: Call, entry: Entry) -> Result:
        return await self._see_through(script, entry, confirmed_key=entry.key)

    async def preview(self, script: Call, code: str) -> Staged | Result:
        """The question about its first plan, or else its result. Nothing is staged or written."""
        outcome, plan = await self._plan(script, code)
        if not outcome.planned:
            return await build_result(self._first, script, outcome)
        return (await self._review(script, plan, outcome, ""))[0]

    async def find_latest(self, entry: Entry) -> Entry:
        """The plan that followed on this one, if any did, and so on."""
        while key := _next_plan_of(entry):
            entry = await self._store.ledger.get(key) or replace(entry, state="expired", result=None)
        return entry

    async def _plan(self, script: Call, code: str) -> tuple[Outcome, Plan]:
        plan = Plan(code, self._clock.time(), new_id("ref"))
        return await ScriptRun(self._tools, script.caller, self._limits, plan).run(), plan

    async def _review(self, script: Call, plan: Plan, outcome: Outcome, key: str) -> tuple[Staged, Plan]:
        reviewed = await review_plan(self._tools, self._store, outcome.planned)
        notes: dict[str, Any] = {}
        if done := count_writes(outcome.journal):
            notes["already_done"] = done
        if warnings := list_warnings(outcome):
            notes["doubts_about_what_it_read"] = warnings
        if outcome.is_open_ended:
            notes["then"] = "The script goes on. If it wants more writes, you are asked again."
        staged = build_plan_prompt(script, reviewed, key, self._clock.time() + self._limits.staged_for, notes)
        return staged, replace(plan, journal=outcome.journal, steps=[each.planned.step for each in reviewed])

    async def _stage(self, script: Call, plan: Plan, outcome: Outcome, after: str = "") -> Entry:
        """A new entry, or the one that the same plan already has. `after` is the key of the plan before."""
        key, ledger = new_id("k", 16), self._store.ledger
        staged, plan = await self._review(script, plan, outcome, key)
        sealed = await asyncio.to_thread(seal_record, script, key, plan)
        if len(sealed) > _LARGEST_PLAN:
            raise CallError("SCRIPT_FAILED", "The script read too much to keep until it is approved.", "Read less.")
        intent, requests = script.caller.context.get("intent"), [call_digest(each.call) for each in outcome.planned]
        # The same script under the same intent is the same run, whatever it finds.
        same = digest(script.seal_key, plan.code, after, str(intent) if intent else requests)
        now = self._clock.time()
        entry = Entry(
            key=key,
            owner=script.owner,
            digest=key,
            slot=same,
            state="pending",
            tool=RUN_SCRIPT,
            tool_digest=identify_reach(script),
            subject=_UNDER_INTENT if intent else "",
            level=staged.level,
            caller=script.caller.user,
            staged=jsontext.encode(staged),
            plan=sealed,
            created_at=now,
            expires_at=now + self._limits.staged_for,
            is_repeat=any(step.repeats for step in plan.steps),
        )
        while (found := await ledger.add(entry)).is_overdue(now):
            await ledger.drop(found.key, "expired")
        return found

    async def _see_through(self, script: Call, entry: Entry, confirmed_key: str | None = None) -> Result:
        approval = self._first.gate.approval
        while True:
            entry = await self.find_latest(entry)
            # The model's word was for the plan that it confirmed, and does not cover the next.
            is_confirmed = entry.key == confirmed_key
            try:
                decided = await (approval.decide_confirmed if is_confirmed else approval.decide_staged)(script, entry)
            except CallError as error:
                return await self._explain_unsent(entry, error)
            if isinstance(decided, Result):
                return _for_model(decided)
            claimed = await self._claim(script, decided)
            ended = await self._apply(script, claimed) if claimed else await self._wait_for_other(script, decided)
            if isinstance(ended, Result):
                return ended
            entry = ended

    async def _claim(self, script: Call, entry: Entry) -> Entry | None:
        if entry.state not in WAITING:
            return None
        is_confirmed_by_model = entry.state == "pending" and (entry.level > HARMLESS or entry.is_repeat)
        return await self._store.ledger.move(
            entry.key,
            ["approved"] if entry.level >= SENSITIVE else WAITING,
            "running",
            actor=script.caller.user,
            channel="confirm_call" if is_confirmed_by_model else "",
            claimed_until=self._clock.time() + _CLAIM_SECONDS,
            progress=_HAS_BEGUN,
        )

    async def _apply(self, script: Call, entry: Entry) -> Result | Entry:
        """The result, or the entry of the plan that follows."""
        renewing = asyncio.create_task(keep_renewing(self._store, entry.key, _CLAIM_SECONDS))
        try:
            plan = await asyncio.to_thread(open_record, script, entry.key, entry.plan or b"", Plan)
            return await self._end(script, entry, plan, await self._replay(script, entry, plan))
        except Paused:
            await self._release(entry)
            return await self._report_pause(entry)
        except BaseException:
            # Such as a caller that gave up. What was sent is recorded, and `confirm_call` goes on from there.
            self._first.in_flight.detach(self._release(entry))
            raise
        finally:
            renewing.cancel()

    async def _replay(self, script: Call, entry: Entry, plan: Plan) -> Outcome:
        applier = Applier(self._tools, self._store, self._limits, script, entry, plan)
        try:
            await applier.recall()
            await applier.check_baselines()
        except Stopped as stop:
            return Outcome(applier.journal, error=stop.error)
        plan = replace(plan, journal=applier.journal)
        return await ScriptRun(self._tools, script.caller, self._limits, plan, applier).run()

    async def _end(self, script: Call, entry: Entry, plan: Plan, outcome: Outcome) -> Result | Entry:
        ledger, ended = self._store.ledger, None
        if outcome.planned and await ledger.state_of(entry.key) == "cancelled":
            outcome = Outcome(outcome.journal, error=CallError("DECLINED", "The plan was cancelled."))
        if outcome.planned:
            try:
                ended = await self._stage(script, plan, outcome, after=entry.key)
            except CallError as error:
                outcome = Outcome(outcome.journal, error=error)
        if ended:
            answer: Result | Entry = ended
            record = jsontext.encode({_NEXT_PLAN: ended.key})
        else:
            answer = await build_result(
                self._first, script, outcome, (entry.approved_by or "a person") if entry.approved_at else None
            )
            record = pack_result(script, entry, answer)
        # An intent keeps its slot, which is what answers a resumed run with the first result.
        keeps_slot = entry.subject == _UNDER_INTENT and (ended or count_writes(outcome.journal))
        changes: dict[str, Any] = {
            "result": record,
            "plan": None,
            "claimed_until": None,
            "slot": entry.slot if keeps_slot else None,
        }
        note = outcome.error.code if outcome.error else ""
        if not await ledger.move(
            entry.key, ["running", "approved"], "failed" if note else "done", note=note, **changes
        ):
            await ledger.move(entry.key, ["cancelled"], "cancelled", note="stopped", result=record)
        await ledger.erase_journal(entry.key)
        return answer

    async def _wait_for_other(self, script: Call, entry: Entry) -> Result | Entry:
        """The result of whoever holds the plan; or its entry, once it can be taken up or leads to another."""
        ledger, give_up_at = self._store.ledger, self._clock.time() + self._limits.script_seconds
        while await ledger.state_of(entry.key) == "running":
            if self._clock.time() > give_up_at:
                return await self._report_pause(entry)
            await self._clock.sleep(_POLL_SECONDS)
            await ledger.take_over(entry.key)
        entry = await ledger.reread(entry)
        if entry.state in WAITING or _next_plan_of(entry):
            return entry
        try:
            return recorded_result(script, entry)
        except CallError as error:
            return await self._explain_unsent(entry, error)

    async def _release(self, entry: Entry) -> None:
        expires_at = self._clock.time() + self._limits.staged_for
        with suppress(StoreError):  # Its claim then lapses.
            await self._store.ledger.move(
                entry.key, ["running"], "approved", note="paused", claimed_until=None, expires_at=expires_at
            )

    async def _count_done(self, entry: Entry) -> dict[str, int]:
        steps = await self._store.ledger.steps_of(entry.key)
        done = Counter(step.tool for step in steps if step.state == "done")
        return dict(done + Counter(entry.shown.details.get("already_done", {})))

    async def _report_pause(self, entry: Entry) -> Result:
        waiting = pending_result(entry, ask=False)
        summary = "The plan is approved and has not ended yet. Call confirm_call to go on; nothing is sent twice."
        confirmation = {**(waiting.confirmation or {}), "summary": summary, "details": {}}
        return replace(waiting, confirmation=confirmation, metadata={"writes": await self._count_done(entry)})

    async def _explain_unsent(self, entry: Entry, error: CallError) -> Result:
        """For a plan that was declined, cancelled or has expired, perhaps after a part of its script's writes."""
        done = await self._count_done(entry)
        if not done:
            return error.to_result()
        error = error.replace(message=error.message.replace("nothing was sent", "nothing more was sent"))
        return replace(error.with_details(writes_done=done).to_result(), metadata={"writes": done})


def _next_plan_of(entry: Entry) -> str | None:
    key: str | None = jsontext.decode(entry.result).get(_NEXT_PLAN) if entry.result else None
    return key


def _for_model(waiting: Result) -> Result:
    """The person gets the whole plan, and the model, which wrote it, only its start."""
    return enforce_budget(waiting, _LARGEST_CONFIRMATION)
