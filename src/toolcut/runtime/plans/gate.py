"""The gate that every write passes: stage its run, get a decision, and apply it or wait for whoever does."""

from msgspec.structs import replace

from toolcut.model.result import CallError, Result
from toolcut.runtime.call import Call
from toolcut.runtime.plans.approval import Approval
from toolcut.runtime.plans.earlier_releases import is_outdated, raise_level
from toolcut.runtime.plans.results import paused_result, recorded_result, with_metadata
from toolcut.runtime.plans.sending import Apis, claim_seconds, wait_for_run
from toolcut.runtime.plans.single import SingleWrite
from toolcut.runtime.plans.staging import Job
from toolcut.runtime.shaping.budget import enforce_budget
from toolcut.store.runs import DROPPED, WAITING, Lease, Run, new_id

# The claim on a run of several steps only saves work, since each step has one of its own. So it can lapse soon.
_SECONDS_OF_A_LEASE = 5.0
# The person gets the whole plan, and the model, which wrote it, only its start.
_LARGEST_CONFIRMATION = 2500


def open_job(apis: Apis, call: Call, *, is_new: bool = True, origin: tuple[float, str] | None = None) -> Job:
    """For a call of any tool but `run_script`. One that `is_new` is bound, and any other is only confirmed."""
    if not call.tool.has_steps:
        return SingleWrite(apis, call)
    from toolcut.runtime.plans.tool_driver import open_tool_job

    return open_tool_job(apis, call, is_new=is_new, origin=origin)


class Gate:
    """The gate, for one job. Nothing above level 1 reaches an API any other way."""

    def __init__(self, apis: Apis, job: Job) -> None:
        self._apis = apis
        self._job = job
        self._call = job.call
        self._executor = apis.executor_of(job.call.tool)

    async def submit(self) -> Result:
        """Stage the job, and apply it if its level or a person allows."""
        staged = await self._job.stage()
        return staged if isinstance(staged, Result) else await self._see_through(staged, None)

    async def confirm(self, run: Run) -> Result:
        """Apply what was staged, if its level and the approvals so far allow."""
        latest = await self._apis.store.ledger.find_latest(run)
        if is_outdated(self._executor, self._call, latest):
            await self._apis.store.ledger.drop(latest.key, "expired")
            return await self._explain(latest, CallError("EXPIRED", "The tool changed after this call was staged."))
        return await self._see_through(await raise_level(self._apis.store, self._executor, self._call, latest), run.key)

    async def _see_through(self, run: Run, confirmed_key: str | None) -> Result:
        approval = Approval(self._apis, self._executor.limits)
        while True:
            try:
                # The model's word was for the plan that it confirmed, and does not cover the next.
                decide = approval.decide_confirmed if run.key == confirmed_key else approval.decide_staged
                decided = await decide(self._call, run)
            except CallError as error:
                return await self._explain(run, error)
            if isinstance(decided, Result):
                return self._for_model(run, decided)
            ended = await self._job.apply(self._build_lease(decided)) if decided.state in WAITING else decided
            if isinstance(ended, Run) and ended.key == run.key:
                ended = await self._wait_for_other(ended)
            if isinstance(ended, Result):
                return await self._deliver(decided, ended)
            run = ended

    async def _deliver(self, run: Run, result: Result) -> Result:
        """What was applied in its caller's absence is no repeat to them, the first time that they hear of it."""
        if not run.due_at or self._call.caller.is_absent or result.status not in ("ok", "already_processed"):
            return result
        # Another caller may hear of it before the one who applied it does, and only one of them is the first.
        is_first = await self._apis.store.ledger.set_due(run, None)
        return replace(result, status="ok" if is_first else "already_processed")

    def _build_lease(self, run: Run) -> Lease:
        is_call, needs = run.kind == "call", run.heading.needs
        is_confirmed_by_model = run.state == "pending" and needs
        return Lease(
            run=run,
            holder=new_id("h"),
            seconds=claim_seconds(self._executor) if is_call else _SECONDS_OF_A_LEASE,
            resumable_for=0 if is_call else self._executor.settings.staged_for,
            takes_from=WAITING if run.takes_models_word else ("approved",),
            channel="confirm_call" if is_confirmed_by_model else "",
        )

    async def _wait_for_other(self, run: Run) -> Result | Run:
        """The result of whoever holds the run; or a run of its job that can be taken up."""
        limits = self._executor.limits
        run = await wait_for_run(self._apis, run, limits.deadline if run.kind == "call" else limits.script_seconds)
        latest = await self._apis.store.ledger.find_latest(run)
        if run.kind != "call" and (latest.state in WAITING or latest.key != run.key):
            return latest
        if run.kind != "call" and run.state == "running":
            return await self._with_writes(run, paused_result(run))
        try:
            return recorded_result(self._call, run, await self._explain_refusal(run))
        except CallError as error:
            return await self._explain(run, error)

    async def _explain_refusal(self, run: Run) -> str:
        verdicts = await self._apis.store.decisions.list_for(run.key) if run.state == "declined" else []
        return verdicts[-1].reason if verdicts else ""

    async def _explain(self, run: Run, error: CallError) -> Result:
        """For a run that was declined, cancelled or has expired, perhaps after a part of its job's writes."""
        result = await self._with_writes(run, self._executor.explain(self._call, error))
        done = (result.metadata or {}).get("writes")
        return (
            with_metadata(error.with_details(writes_done=done).to_result(), result.metadata or {}) if done else result
        )

    async def _with_writes(self, run: Run, result: Result) -> Result:
        if run.has_begun and not self._job.report:
            done = await self._apis.store.ledger.count_done(run)
            return with_metadata(result, {"run": run.root, **({"writes": done} if done else {})})
        return with_metadata(result, self._job.report)

    def _for_model(self, run: Run, waiting: Result) -> Result:
        return (
            waiting
            if run.kind == "call"
            else with_metadata(enforce_budget(waiting, _LARGEST_CONFIRMATION), self._job.report)
        )


async def cancel_run(apis: Apis, call: Call, run: Run) -> Result:
    """Drop what was staged, unless it has been sent. A run of several steps stops after its present one."""
    ledger = apis.store.ledger
    run = await ledger.find_latest(run)
    dropped = await ledger.cancel(run, actor=call.caller.name, channel="cancel_call") or await ledger.reread(run)
    if dropped.state not in DROPPED:
        raise CallError("CONFLICT", "This call has already been sent.", "Call confirm_call to see its result.")
    if dropped.has_begun:
        return Result("ok", {"cancelled": True, "note": "It had begun. confirm_call now tells what was done."})
    return Result("ok", {"cancelled": True})
