"""An undo as the driver of a job. It works out each inverse on a fresh read, last first, and reads again after it."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common.jsontext import digest
from toolcut.model.result import CallError, Result
from toolcut.runtime.call import Call
from toolcut.runtime.plans.applying import ApplyingPass
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.inverses.written import Inverse, NoInverse, Reversal, name_fields
from toolcut.runtime.plans.members import RawForm
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.records import Answer, Journal, Plan, reach_digest
from toolcut.runtime.plans.references import LEFT_OUT, Pending
from toolcut.runtime.plans.results import with_metadata
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.subjects import strip_query
from toolcut.runtime.plans.traffic import Tally
from toolcut.runtime.plans.wanted import Finish, Outer, Paused, Stopped, Wanted
from toolcut.runtime.steps import StepReply
from toolcut.store.runs import WAITING, Ending, Kind, Run
from toolcut.undo.past import FindTool, list_past_steps, recall_write
from toolcut.undo.report import Outcome, build_report, list_notes
from toolcut.undo.tasks import Task, Tasks

OpenRun = Callable[[str], Awaitable[tuple[Call, Run]]]
"""Gives one of the caller's runs by its key, with the call that has sealed it. Raises CallError."""

_READS_AT_ONCE = 8
# Before each further read of what the API has only accepted.
_PAUSES = (0.1, 0.3, 0.6, 1.0, 3.0)
_ACCEPTED = 202


class UndoDriver:
    """The Driver for `undo_call`. The `seal_key` of its `call` is the caller's on every API."""

    kind: Kind = "undo"

    def __init__(self, apis: Apis, call: Call, open_run: OpenRun, find_tool: FindTool) -> None:
        self.tool_digest = reach_digest(call)
        self.tally = Tally()
        self._apis = apis
        self._call = call
        self._open_run = open_run
        self._find_tool = find_tool
        self._tasks: list[Task] | None = None

    def identify(self, plan: Plan) -> tuple[str, str]:
        same = digest("undo", self._call.seal_key, plan.undoes)
        return same, same

    def may_write(self, plan: Plan) -> bool:
        return True

    def list_names(self, plan: Plan) -> Collection[str]:
        return ()

    def complete(self, plan: Plan, run: Run) -> Plan:
        return plan

    async def drive(self, run: Pass) -> Finish:
        key, outcomes = run.plan.undoes, []
        try:
            tasks = await self._list_tasks(run)
            sweep = _Sweep(run, await self._list_undone(key))
            size = 1 if isinstance(run, ApplyingPass) else _READS_AT_ONCE
            for start in range(0, len(tasks), size):
                outcomes += await sweep.take_back(tasks[start : start + size])
        except CallError as error:
            if error.retryable and run.is_approved:
                raise Paused(error) from None
            return Finish(error=error)
        except Stopped as stop:
            return Finish(error=stop.error)
        return Finish(outcomes, notes=list_notes(key, outcomes))

    async def present(self, finish: Finish, plan: Plan, journal: Journal, report: dict[str, Any]) -> Result:
        executor = self._apis.executor_of(self._call.tool)
        if finish.error:
            return executor.explain(self._call, finish.error, report)
        # The report has these, by the numbers of the steps that were to be taken back.
        metadata = {
            name: value for name, value in report.items() if name not in ("failed", "skipped", "left_out", "note")
        }
        result = await executor.fit_steps(self._call, StepReply(build_report(finish.value)))
        return await executor.fitter.finish(self._call, with_metadata(result, metadata))

    async def _list_tasks(self, run: Pass) -> list[Task]:
        """Last first. Raises CallError."""
        ledger = self._apis.store.ledger
        sealer, first = await self._open_run(run.plan.undoes)
        runs = await ledger.list_job(first.root)
        if runs[-1].state in (*WAITING, "running"):
            raise CallError("CONFLICT", "This run has not ended.", "Let it finish, or stop it with cancel_call.")
        if isinstance(run, ApplyingPass) and runs[-1].plan and runs[-1].kind != "call":
            # The same call would take the stopped run up, and pass over the steps that are now undone.
            await ledger.end(runs[-1], Ending(runs[-1].state, "undone", {"plan": None, "slot": None}))
        if self._tasks is None:
            tasks = Tasks()
            for step in await list_past_steps(self._apis, sealer, runs):
                try:
                    tasks.add(step, await recall_write(self._apis, self._find_tool, self._call, step))
                except NoInverse as refusal:
                    tasks.skip(step, str(refusal))
            self._tasks = [task for task in reversed(tasks.all) if task.steps]
        return self._tasks

    async def _list_undone(self, key: str) -> set[str]:
        """The labels of the tasks that any undo has sent."""
        undos = await self._apis.store.ledger.list_undos(key)
        return {step.view.undoes for step in await list_past_steps(self._apis, None, undos)}


class _Sweep:
    """One pass over the tasks. Its methods raise CallError if a read may succeed later, and Stopped and Paused."""

    def __init__(self, run: Pass, undone: set[str]) -> None:
        self._run = run
        self._undone = undone
        self._lookout = Lookout()
        self._going: set[str] = set()
        """The addresses that this pass plans to delete."""

    async def take_back(self, tasks: list[Task]) -> list[Outcome]:
        planned = await asyncio.gather(*map(self._plan, tasks))
        outcomes = [await self._carry_out(task, each) for task, each in zip(tasks, planned, strict=True)]
        return [outcome for outcome in outcomes if outcome]

    async def _plan(self, task: Task) -> Reversal | Exception | None:
        """None for a task that this job has sent already."""
        if task.label in self._run.journal:
            return None
        if task.label in self._undone:
            return NoInverse("an earlier undo has dealt with it")
        try:
            return await task.build_inverse(self._lookout).plan()
        except CallError as error:
            return error if error.retryable else NoInverse(f"it cannot be read ({error.code})")
        except NoInverse as refusal:
            return refusal

    async def _carry_out(self, task: Task, planned: Reversal | Exception | None) -> Outcome | None:
        """None while its write is only planned."""
        if isinstance(planned, CallError):
            raise planned
        if isinstance(planned, Exception):
            return Outcome(task.steps, "skipped", str(planned))
        if planned is None:
            answer = self._run.recall(task.label)
            assert answer
            return await self._judge(task, answer, UNSET)
        if staying := [
            place for place, ids in planned.children if not any(f"{place}/{id}" in self._going for id in ids)
        ]:
            return Outcome(
                task.steps, "skipped", f"its {staying[0].rpartition('/')[2]} hold what the run did not leave there"
            )
        try:
            sent = await self._write(task, planned)
        except Stopped as stop:
            if stop.error.code != "CONFLICT":
                raise
            return Outcome(task.steps, "skipped", "it changed since the undo was planned")
        if sent is LEFT_OUT:
            return Outcome(task.steps, "skipped", "the approver left it out")
        if planned.subject and planned.subject.role == "removes":
            self._going.add(strip_query(planned.subject.address))
        return None if isinstance(sent, Pending) else await self._judge(task, sent, planned.now)

    async def _write(self, task: Task, reversal: Reversal) -> Answer | Pending:
        call, written = reversal.call, task.writes[0]
        holder = None
        if written.within and call.tool in written.within.members.values():
            holder = replace(call, tool=written.within, own_level=None)
        if reversal.subject and reversal.now is not UNSET:
            self._run.note_subject(reversal.subject, reversal.now)
        wanted = Wanted(
            name=call.tool.name,
            arguments=call.arguments,
            key=task.label,
            site="undo",
            call=call,
            form=RawForm(),
            outer=Outer(holder, task.label) if holder and not holder.tool.script else None,
            around=(holder,) if holder and holder.tool.script else (),
            undoes=task.label,
        )
        return await self._run.write(wanted)

    async def _judge(self, task: Task, answer: Answer, found: Any) -> Outcome:
        """The verdict is journalled, so that a later pass need not read again."""
        if not answer.wrote:
            return Outcome(task.steps, "different", f"the API refused its inverse: {answer.error}")
        key = f"{task.label} verdict"
        if key not in self._run.journal:
            verdict = await self._verify(task, task.build_inverse(self._lookout), answer, found)
            self._run.journal[key] = self._run.unsaved[key] = Answer([verdict.state, verdict.reason])
        return Outcome(task.steps, *self._run.journal[key].data)

    async def _verify(self, task: Task, inverse: Inverse, answer: Answer, found: Any) -> Outcome:
        written = task.writes[0]
        is_delayed = written.operation.output.status == _ACCEPTED or bool(answer.warnings) or written.was_accepted
        try:
            differing = await inverse.verify(answer.data, found)
            for pause in _PAUSES if is_delayed else ():
                if not differing:
                    break
                await self._run.apis.store.clock.sleep(pause)
                differing = await inverse.verify(answer.data, found)
        except NoInverse as refusal:
            return Outcome(task.steps, "unverified", str(refusal))
        except CallError as error:
            return Outcome(task.steps, "unverified", f"it could not be read back ({error.code})")
        if not differing and (left := [step.view.may_leave for step in task.steps if step.view.may_leave]):
            return Outcome(
                task.steps, "unverified", f"its record is as before, but it may have made {name_fields(left)}"
            )
        if not differing:
            return Outcome(task.steps, "restored")
        if is_delayed:
            return Outcome(task.steps, "unverified", f"the API may still be at work on {name_fields(differing)}")
        return Outcome(task.steps, "different", f"not as before: {name_fields(differing)}")
