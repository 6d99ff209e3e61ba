"""A job of several steps, from its first plan to its result: a script, a composite tool or a Python tool."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolcut.common.errors import StoreError
from toolcut.model.result import CallError, Result
from toolcut.model.staged import timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.plans.applying import ApplyingPass
from toolcut.runtime.plans.audit import log_script
from toolcut.runtime.plans.drafting import draft_run
from toolcut.runtime.plans.earlier_releases import is_outdated
from toolcut.runtime.plans.endings import Outcome, build_report, judge_outcome, note_left_out
from toolcut.runtime.plans.history import History, Rereading, forget_last_failures, open_plan, read_history
from toolcut.runtime.plans.matching import Clearance
from toolcut.runtime.plans.passes import Driver, Pass
from toolcut.runtime.plans.records import Draft, Plan, seal_record
from toolcut.runtime.plans.replanning import Rehearsal, Replanner
from toolcut.runtime.plans.results import list_methods, pack_result, paused_result, with_metadata
from toolcut.runtime.plans.sending import Apis, Applier, wait_for_step
from toolcut.runtime.plans.staging import build_run, open_draft
from toolcut.runtime.plans.traffic import Tally
from toolcut.runtime.plans.wanted import Finish, Paused
from toolcut.store.runs import DROPPED, FORMAT, WAITING, Ending, Lease, Lost, Run, State, StepRow, new_id

if TYPE_CHECKING:
    from toolcut.store.ledger import Ledger

_LARGEST_PLAN = 64_000_000
_STOPPED = ("failed", "unknown")
_STOPS_HERE = "Nothing after it was sent. Read the current state before you go on."


class DrivenJob:
    """The Job for a driver. `plan` says what drives it, and is None for a job that is only confirmed."""

    def __init__(self, apis: Apis, call: Call, driver: Driver, plan: Plan | None = None) -> None:
        self.call = call
        self.report: dict[str, Any] = {}
        self._apis = apis
        self._clock = apis.store.clock
        self._executor = apis.executor_of(call.tool)
        self._driver = driver
        self._plan = plan
        self._stopped: Run | None = None
        """The run that the present draft takes up."""
        self._rehearsal: Rehearsal | None = None
        self._just_staged = ""

    @property
    def _ledger(self) -> "Ledger":
        """A script that only reads never opens it."""
        return self._apis.store.ledger

    # Staging.

    async def draft(self) -> Draft | Run | Result:
        try:
            return await self._draft()
        finally:
            await self._log_script(None)

    async def stage(self) -> Run | Result:
        staged = None
        try:
            staged = await self._stage()
            return staged
        finally:
            await self._log_script(staged if isinstance(staged, Run) else None)

    async def _draft(self) -> Draft | Run | Result:
        assert self._plan
        unfinished, last = await self._find_earlier(self._plan)
        self._stopped = unfinished if unfinished and unfinished.state in _STOPPED and unfinished.plan else None
        if unfinished and not self._stopped:
            return unfinished
        asked = open_draft(self.call)
        if asked and asked.follows == (self._stopped and self._stopped.key):
            return asked
        if self._stopped:
            return await self._draft_rest(self._stopped)
        run = Pass(self._apis, self._plan, {})
        return await self._draft_or_answer(self._plan, Rehearsal(run, await self._driver.drive(run)), last)

    async def _stage(self) -> Run | Result:
        while True:
            draft = await self._draft()
            if not isinstance(draft, Draft):
                if isinstance(draft, Result) and self._stopped and not draft.is_error:
                    await self._ledger.end(self._stopped, self._finish(self._stopped, "done", draft))
                return draft
            stopped = self._stopped
            with suppress(Lost):  # Another call has taken the stopped run up.
                return await self._add(draft, (stopped, self._hand_over(stopped, stopped.state)) if stopped else None)

    async def _find_earlier(self, plan: Plan) -> tuple[Run | None, Run | None]:
        """The run that this call is to take up or share; or else the last one of the same call, if that was dropped."""
        if not self._driver.may_write(plan):
            return None, None
        try:
            holder, last = await self._ledger.find_same(*self._driver.identify(plan))
            holder = holder or await self._find_in_earlier_release(plan, last)
            holder = holder and await self._ledger.find_latest(holder)
        except StoreError:
            return None, None  # It may turn out only to read. If it writes, staging meets the same fault.
        if holder and await self._drop_if_stale(holder):
            return None, await self._ledger.reread(holder)
        is_replaceable = holder is not None and holder.state in WAITING and not (holder.has_begun or holder.has_intent)
        return (None if is_replaceable else holder), last

    async def _find_in_earlier_release(self, plan: Plan, last: Run | None) -> Run | None:
        """Its half-applied plans and its unknown outcomes hold no slot that this call would ask for."""
        if self.call.caller.context.get("intent") or plan.undoes:
            return None
        if plan.call:
            return last if last and last.state == "unknown" and last.plan and last.slot is None else None
        for run in await self._ledger.find_earlier_releases(self._driver.tool_digest):
            if not run.has_intent and open_plan(self.call, run, []).code == plan.code:
                return run
        return None

    async def _drop_if_stale(self, run: Run) -> bool:
        now = self._clock.time()
        if run.is_overdue(now) or is_outdated(self._executor, self.call, run):
            await self._ledger.drop(run.key, "expired")
        elif (
            run.state in _STOPPED and run.plan and (run.expires_at < now or run.tool_digest != self._driver.tool_digest)
        ):
            await self._ledger.end(run, self._hand_over(run, run.state, "given up"))
        else:
            return False
        return not (run.has_intent and (run.round or run.state in _STOPPED))

    async def _draft_rest(self, stopped: Run) -> Draft | Result:
        """Plan anew what a stopped run has left undone."""
        plan, history = await self._read_history(stopped, await self._ledger.steps_of(stopped.key))
        forget_last_failures(history.journal)
        doubts = {doubt.at: doubt for doubt in (*plan.doubts, *(doubt for _, doubt in history.doubts))}
        plan = replace(plan, doubts=list(doubts.values()), is_asked_again=False)
        rehearsal = await Replanner(self._apis, self._driver, plan, history.journal, stopped.round).plan_rest()
        self.report = await build_report(self._executor, self.call, stopped, Outcome(plan, rehearsal.run.journal))
        draft = await self._draft_or_answer(plan, rehearsal, None)
        return replace(draft, follows=stopped.key) if isinstance(draft, Draft) else draft

    async def _draft_or_answer(self, plan: Plan, rehearsal: Rehearsal, last: Run | None) -> Draft | Result:
        run, finish = self._rehearsal = rehearsal
        if finish.error or not run.planned:
            return await self._driver.present(finish, plan, run.journal, self.report)
        notes = {}
        if last and last.state in (*DROPPED, *_STOPPED) and (done := await self._ledger.count_done(last)):
            notes["already_done_by_the_same_call"] = {"at": timestamp(last.created_at), "writes": done}
        return await draft_run(self.call, self._driver, plan, run, finish, notes)

    async def _add(self, draft: Draft, follows: tuple[Run, Ending] | None) -> Run:
        """A new run, or the one that the same plan already has. Raises Lost."""
        mine = await self._build_run(draft, follows[0] if follows else None)
        while (found := await self._ledger.add(mine, draft.question.summary, follows=follows)) is not mine:
            if found.state not in WAITING or found.has_begun or found.has_intent or found.steps == mine.steps:
                return found
            await self._ledger.free_slot(found)
        self._just_staged = mine.key
        return mine

    async def _build_run(self, draft: Draft, earlier: Run | None) -> Run:
        key = new_id("k", 16)
        sealed = await asyncio.to_thread(seal_record, self.call, key, draft.plan)
        if len(sealed) > _LARGEST_PLAN:
            raise CallError("SCRIPT_FAILED", "The plan is too large to keep until it is approved.", "Do it in parts.")
        slot, digest = self._driver.identify(draft.plan)
        columns: dict[str, Any] = {
            "digest": digest,
            "slot": slot,
            "tool_digest": self._driver.tool_digest,
            "plan": sealed,
        }
        columns["undoes"] = draft.plan.undoes or None
        run = build_run(self._apis, self.call, draft, self._driver.kind, key, **columns)
        if earlier is None:
            return run
        # An intent stays with a job's first run, which is what answers a resumed call with the job's result.
        slot_now = None if earlier.has_intent else earlier.slot or slot
        follower = replace(run, root=earlier.root, round=earlier.round + 1, slot=slot_now)
        return replace(follower, has_begun=True, has_intent=earlier.has_intent)

    # Applying.

    async def apply(self, lease: Lease) -> Result | Run:
        try:
            return await self._apply(lease)
        finally:
            await self._log_script(lease.run, is_new=False)

    async def _apply(self, lease: Lease) -> Result | Run:
        applier = Applier(self._apis, lease, self.call)
        try:
            rows = await applier.take()
        except Lost:
            return lease.run
        try:
            outcome = await self._drive(applier, rows)
            await applier.wait_for_steps()
            answer = await self._conclude(applier.lease.run, outcome)
        except BaseException:
            # Such as a caller that gave up. What was sent is recorded, and the run goes on from there.
            self._apis.in_flight.detach(self._release(applier))
            raise
        applier.stop_renewing()
        return answer

    async def _drive(self, applier: Applier, rows: list[StepRow]) -> Outcome:
        run = applier.lease.run
        for row in [each for each in rows if each.state == "running"]:
            await wait_for_step(self._apis, row, float("inf"))
            rows = await self._ledger.steps_of(run.key)
        plan, history = await self._read_history(run, rows)
        plan = note_left_out(run, plan, await applier.list_verdicts())
        if history.doubts:
            row = history.doubts[-1][0]
            message = f"Step {row.number}, {row.tool}: It was interrupted while it was being sent."
            error = CallError("OUTCOME_UNKNOWN", message, _STOPS_HERE)
            return Outcome(plan, history.journal, Finish(error=error), is_unknown=True)
        if run.kind == "steps" and not plan.code:
            forget_last_failures(history.journal)
        for effect in history.effects:
            applier.checker.note(effect)
        driving: Pass | None = None
        try:
            (driving, finish), clearance = await self._plan_again(run, plan, history)
            if clearance.steps and not finish.error:
                driving = self._start_applying(applier, plan, history, driving, clearance)
                finish = await self._driver.drive(driving)
        except Paused as pause:
            return Outcome(plan, driving.journal if driving else history.journal, pause=pause)
        return judge_outcome(run, plan, driving, finish, clearance)

    async def _plan_again(self, run: Run, plan: Plan, history: History) -> tuple[Rehearsal, Clearance]:
        is_unasked = run.approved_at is None or run.is_delegated
        is_fresh, self._just_staged = run.key == self._just_staged and is_unasked, ""
        if is_fresh and self._rehearsal:  # Nobody was asked, so no time has passed.
            return self._rehearsal, Clearance(frozenset(range(1, len(plan.steps) + 1)))
        return await Replanner(self._apis, self._driver, plan, history.journal, run.round).clear()

    def _start_applying(
        self, applier: Applier, plan: Plan, history: History, rehearsed: Pass, clearance: Clearance
    ) -> ApplyingPass:
        history = replace(history, journal=rehearsed.journal, unsaved=history.unsaved | rehearsed.unsaved)
        rereading = None
        if plan.changed:  # The reads inside a Python tool, which no rehearsal reaches, may be what has changed.
            rereading = Rereading(history.journal, plan.doubts)
            for key in rehearsed.recalled:
                rereading.reads.pop(key, None)
        return ApplyingPass(applier, plan, history, clearance, rereading)

    async def _conclude(self, run: Run, outcome: Outcome) -> Result | Run:
        self.report = await build_report(self._executor, self.call, run, outcome)
        if outcome.pause:
            return await self._pause(run, outcome, outcome.pause.error)
        if outcome.goes_on:
            try:
                return await self._stage_rest(run, outcome)
            except CallError as error:
                outcome = replace(outcome, finish=Finish(error=error))
            except Lost:
                return run
        result = await self._driver.present(outcome.finish, outcome.plan, outcome.journal, self.report)
        ending = self._finish(run, outcome.state, result)
        if outcome.can_go_on:
            sealed = await asyncio.to_thread(seal_record, self.call, run.key, outcome.plan)
            ending = Ending(
                ending.state, ending.note, {"result": ending.changes["result"], "plan": sealed, "format": FORMAT}
            )
        if await self._ledger.end(run, ending, outcome.list_passed_over(run, self._clock.time())):
            return result
        stopped = Ending("cancelled", "stopped", {"result": ending.changes["result"]})
        return result if await self._ledger.move(run.key, ["cancelled"], stopped) else run

    async def _stage_rest(self, run: Run, outcome: Outcome) -> Run:
        assert outcome.run
        draft = await draft_run(self.call, self._driver, outcome.plan, outcome.run, outcome.finish, {})
        self._rehearsal = None
        await self._ledger.pass_over(run, outcome.list_passed_over(run, self._clock.time()))
        return await self._add(draft, (run, self._hand_over(run, "done")))

    async def _pause(self, run: Run, outcome: Outcome, error: CallError | None) -> Result | Run:
        ending = self._build_pause(error.code if error else "paused")
        if error is None:  # Only its caller's time is up, so a serving process may go on with it.
            ending.changes["due_at"] = self._clock.time()
        paused = await self._ledger.end(run, ending)
        if paused is None:
            return run
        if error is None:
            return with_metadata(paused_result(paused), self.report)
        remediation = f"{error.remediation} The same call, or confirm_call, then goes on and sends nothing twice."
        stop = Finish(error=error.replace(remediation=remediation))
        result = await self._driver.present(stop, outcome.plan, outcome.journal, self.report)
        return replace(result, confirmation=list_methods(run))

    async def _release(self, applier: Applier) -> None:
        try:
            await applier.wait_for_steps()
            with suppress(StoreError):  # Its claim then lapses.
                await self._ledger.end(applier.lease.run, self._build_pause("paused"))
        finally:
            applier.stop_renewing()

    # What the two share.

    async def _log_script(self, run: Run | None, *, is_new: bool = True) -> None:
        """The first row of a script has its code. Applying it adds another for the reads that this took."""
        tally = self._driver.tally
        self._driver.tally = Tally()
        code = self._plan.code if is_new and self._plan else ""
        if tally.reads or (is_new and tally.has_run):
            await log_script(self._apis, self.call, tally, run, code)
        elif code and run and self.call.caller.drafted:  # Its pass was made earlier, when a person was asked.
            await log_script(self._apis, self.call, tally, run, run.heading.script)

    async def _read_history(self, run: Run, rows: list[StepRow]) -> tuple[Plan, History]:
        def read() -> tuple[Plan, History]:
            plan = self._driver.complete(open_plan(self.call, run, rows), run)
            return plan, read_history(self.call, run, plan, rows)

        return await asyncio.to_thread(read)

    def _build_pause(self, note: str) -> Ending:
        expires_at = self._clock.time() + self._executor.settings.staged_for
        return Ending("approved", note, {"holder": None, "expires_at": expires_at})

    def _hand_over(self, run: Run, state: State, note: str = "goes on") -> Ending:
        return Ending(state, note, {"plan": None, "slot": run.slot if run.has_intent else None})

    def _finish(self, run: Run, state: State, result: Result) -> Ending:
        keeps_slot = run.has_intent and (state == "done" or "writes" in self.report)
        changes = {
            "result": pack_result(self.call, run, result),
            "plan": None,
            "slot": run.slot if keeps_slot else None,
        }
        return Ending(state, result.error["code"] if result.error else "", changes)
