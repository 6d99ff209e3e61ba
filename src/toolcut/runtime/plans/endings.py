"""What the last pass of a run has come to: whether its job is over, and what its result must say."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.model.decisions import Verdict
from toolcut.model.result import CallError
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.applying import ApplyingPass, Setback
from toolcut.runtime.plans.matching import Clearance, find_moving
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.records import Doubt, Journal, Plan, Remark
from toolcut.runtime.plans.results import count_writes, join_secret_notes, list_failures, tell_remarks
from toolcut.runtime.plans.views import summarize_step, view_call
from toolcut.runtime.plans.wanted import Finish, Paused
from toolcut.store.runs import Run, State, StepRow

# Each plan of a job replays those before it.
_MOST_PLANS = 200
_NO_LONGER_WANTED = "Not sent: on fresh reads it is no longer wanted."
_LEFT_OUT = "The approver left it out."
_NEEDS_LEFT_OUT = "It needs the result of a step that was left out."
_NOT_APPROVED = "Not sent: it came up after the approval."


class Outcome(Struct, frozen=True):
    """How a run has ended. `plan` is as a further run of its job would start from it."""

    plan: Plan
    journal: Journal
    finish: Finish = Finish()
    run: Pass | None = None
    setbacks: list[Setback] = []
    pause: Paused | None = None
    goes_on: bool = False
    """Whether the job wants further writes, and may ask for them."""
    is_unknown: bool = False

    @property
    def state(self) -> State:
        return "unknown" if self.is_unknown else "failed" if self.finish.error else "done"

    @property
    def can_go_on(self) -> bool:
        """Whether the same call, made again, has to plan the rest and not start over."""
        has_past = self.is_unknown or self.plan.changed or self.plan.doubts or count_writes(self.journal)
        return self.finish.error is not None and not self.finish.is_final and bool(has_past)

    def list_passed_over(self, run: Run, now: float) -> list[StepRow]:
        """The rows for the steps of `run` that it has decided not to send."""
        views = run.views
        skipped = [each for each in self.plan.skipped if each.round == run.round and each.key]
        passed = [(views[each.step - 1], "skipped", each.reason) for each in skipped]
        left_out = [each for each in self.plan.left_out if each.round == run.round and each.step <= len(views)]
        passed += [(views[each.step - 1], "left_out", each.reason) for each in left_out]
        passed += [
            (each.view, "conflict", each.attempt.summary) for each in self.setbacks if each.sent.state == "conflict"
        ]
        return [
            StepRow(run=run.key, number=view.step, state=state, tool=view.tool, level=view.level, at=now, note=note)  # type: ignore[arg-type]
            for view, state, note in passed
        ]


def note_left_out(run: Run, plan: Plan, verdicts: list[Verdict]) -> Plan:
    """`plan`, with the steps that its approvers have left out."""
    reasons = {number: verdict.reason for verdict in verdicts for number in verdict.left_out}
    views = run.views if reasons else []
    left_out = [
        Remark(plan.steps[number - 1].key, run.round, number, summarize_step(views[number - 1]), reason or _LEFT_OUT)
        for number, reason in sorted(reasons.items())
    ]
    return replace(plan, left_out=[*plan.left_out, *left_out])


def _add_left_out(run: Run, plan: Plan, last: Pass) -> Plan:
    """The key of a step changes once its references are filled, and a write may need a step that is out."""
    keys = {number: wanted.key for wanted, number in last.left_out if number}
    known = [
        replace(each, key=keys.get(each.step, each.key)) if each.round == run.round else each for each in plan.left_out
    ]
    known_keys = {each.key for each in known}
    further = [wanted for wanted, _ in last.left_out if wanted.key not in known_keys]
    remarks = [
        Remark(
            wanted.key, run.round, number, summarize_step(view_call(wanted.call, number, "no_read")), _NEEDS_LEFT_OUT
        )
        for number, wanted in enumerate(further, len(plan.steps) + 1)
    ]
    return replace(plan, left_out=[*known, *remarks])


def judge_outcome(run: Run, plan: Plan, last: Pass, finish: Finish, clearance: Clearance) -> Outcome:
    setbacks = last.setbacks if isinstance(last, ApplyingPass) else []
    if isinstance(last, ApplyingPass) and last.is_off_track:
        finish = replace(finish, is_final=True)
    plan = _add_left_out(run, plan, last)
    outcome = Outcome(_note_setbacks(plan, setbacks), last.journal, finish, last, setbacks)
    if finish.error:
        return _judge_failure(run, outcome, finish.error)
    was_asked_again = plan.is_asked_again
    plan = replace(outcome.plan, skipped=[*plan.skipped, *_list_unwanted(run, plan, last)], doubts=[], changed=[])
    outcome = replace(outcome, plan=replace(plan, is_asked_again=clearance.has_changed))
    if not last.planned:
        return outcome
    if run.round + 1 >= _MOST_PLANS:
        error = CallError("SCRIPT_FAILED", f"A job may have at most {_MOST_PLANS} plans.", "Split the work.")
        return replace(outcome, finish=Finish(error=error, is_final=True))
    return (
        _leave_the_rest(run, outcome, last)
        if was_asked_again and clearance.has_changed
        else replace(outcome, goes_on=True)
    )


async def build_report(executor: Executor, call: Call, run: Run, outcome: Outcome) -> dict[str, Any]:
    """The metadata that says what a job has done, and names each step that it has not."""
    report: dict[str, Any] = {"run": run.root}
    if writes := count_writes(outcome.journal):
        report["writes"] = writes
        if run.approver:
            report["approved_by"] = run.approver
    if secrets := join_secret_notes(outcome.journal):
        report["secret"] = secrets
    failed = list_failures(outcome.journal) + [
        Remark("", each.attempt.round, each.view.step, each.attempt.summary, f"{error.code}: {error.message}")
        for each in outcome.setbacks
        if (error := each.sent.error) and each.attempt.part_of
    ]
    # A step that one plan has dropped may have come back in the next.
    skipped = [each for each in outcome.plan.skipped if each.key not in outcome.journal]
    for name, remarks in (("failed", failed), ("skipped", skipped), ("left_out", outcome.plan.left_out)):
        if remarks:
            report[name] = await tell_remarks(executor, call, remarks)
    if outcome.plan.left_out:
        stopped = " It stopped where it needed one's result." if outcome.finish.is_open_ended else ""
        report["note"] = f"The steps in left_out were not sent, so its answer may be untrue.{stopped} Do not redo them."
    return report


def _note_setbacks(plan: Plan, setbacks: list[Setback]) -> Plan:
    changed = [f"{each.attempt.summary}: {line}" for each in setbacks for line in each.sent.conflict or ()]
    doubts = [Doubt(each.attempt.summary, at, each.attempt.ids) for each in setbacks if (at := each.sent.unsettled_at)]
    return replace(plan, changed=changed, doubts=doubts)


def _judge_failure(run: Run, outcome: Outcome, error: CallError) -> Outcome:
    if any(each.sent.state == "unknown" for each in outcome.setbacks):
        return replace(outcome, is_unknown=True)
    # A tool's author has fixed its steps, so one that the API refused may be tried again on the same approval.
    needs_approval = isinstance(outcome.run, ApplyingPass) and outcome.run.needs_approval
    needs_new_plan = outcome.setbacks or outcome.finish.is_final or needs_approval
    if run.kind == "steps" and not outcome.plan.code and not needs_new_plan and count_writes(outcome.journal):
        return replace(outcome, pause=Paused(error))
    return outcome


def _list_unwanted(run: Run, plan: Plan, last: Pass) -> list[Remark]:
    tried = (answer.attempt for answer in last.journal.values())
    met = {each.step for each in tried if each and each.round == run.round} | {each.approved for each in last.planned}
    met |= {each.step for each in plan.left_out if each.round == run.round}
    return [
        Remark(step.key or "earlier release", run.round, view.step, summarize_step(view), _NO_LONGER_WANTED)
        for step, view in zip(plan.steps, run.views, strict=True)
        if view.step not in met
    ]


def _leave_the_rest(run: Run, outcome: Outcome, last: Pass) -> Outcome:
    """What a job wants has changed under two approvals in turn, so it is reported and not asked about."""
    first = len(outcome.plan.steps) + 1
    left = [
        Remark("", run.round, number, summarize_step(view_call(each.wanted.call, number, "no_read")), _NOT_APPROVED)
        for number, each in enumerate(last.planned, first)
    ]
    outcome = replace(outcome, plan=replace(outcome.plan, skipped=[*outcome.plan.skipped, *left]))
    are_all_new = not any(each.approved for each in last.planned) and not find_moving(last.planned, outcome.plan.steps)
    if are_all_new and last.has_sent and not outcome.finish.is_open_ended:
        return outcome
    message = "What this job wants keeps changing while it waits for approval, so the rest was not sent."
    return replace(outcome, finish=Finish(error=CallError("CONFLICT", message)))
