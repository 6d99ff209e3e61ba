"""From the writes that a pass has planned to the draft of a run."""

from functools import partial
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.offload import offload
from toolcut.conventions.fields import is_volatile
from toolcut.model.plan import StepView
from toolcut.model.staged import timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.plans.audit import mask_script
from toolcut.runtime.plans.passes import Driver, Pass
from toolcut.runtime.plans.question import ask_about_call, ask_about_plan
from toolcut.runtime.plans.records import Draft, Journal, Plan, Step
from toolcut.runtime.plans.results import count_writes, list_warnings
from toolcut.runtime.plans.review import review_plan
from toolcut.runtime.plans.rules import Write
from toolcut.runtime.plans.sightings import Sightings
from toolcut.runtime.plans.wanted import Finish, Wanted

_ASKED_AGAIN = (
    "It now wants other writes than were approved. A value that differs at every read will be sent as it is shown here."
)
# About what a step's view takes, to tell whether a plan is large.
_BYTES_OF_A_STEP = 1000
_GOES_ON = "The script goes on. If it wants more writes, you are asked again."


async def draft_run(call: Call, driver: Driver, plan: Plan, run: Pass, finish: Finish, notes: dict[str, Any]) -> Draft:
    """`plan` has all but the steps and the journal. `notes` are further details for the question."""
    wants = [each.wanted for each in run.planned]
    mentioned = {*driver.list_names(plan), *run.apis.rules.list_names()}
    steps, views, repeats_at = await review_plan(run.apis, wants, run.sightings or Sightings(), mentioned)
    notes = {**(run.outflow.held_back or {}), **_list_notes(plan, run.journal, finish), **finish.notes, **notes}
    is_the_call_itself = plan.call is not None and not plan.code and [each.name for each in wants] == [call.tool.name]
    if is_the_call_itself:
        question = ask_about_call(wants[0].call, views[0], notes)
    else:
        ask = partial(ask_about_plan, call, views, notes, mentioned)
        question, summary = await offload(len(views) * _BYTES_OF_A_STEP, ask)
        views = [replace(view, unlike=summary.unlike.get(view.step, [])) for view in views]
        steps = [
            _guard_too(step, view, summary.shown_fields[view.tool]) for step, view in zip(steps, views, strict=True)
        ]
    times = [doubt.at for doubt in plan.doubts] + ([repeats_at] if repeats_at else [])
    plan = replace(plan, journal=_keep_what_writes_rest_on(plan, run), steps=steps, good_reads=run.good_reads)
    writes = [_describe_write(call, run, *each) for each in zip(wants, steps, views, strict=True)]
    earlier = sum(answer.is_of_write for answer in run.journal.values()) + len(plan.doubts)
    needs = run.apis.rules.judge_run(writes, earlier=earlier, may_repeat=bool(times), is_undo=bool(plan.undoes))
    question = replace(question, needs=needs, script=mask_script(call, plan.code, driver.tally))
    return Draft(question, views, plan, max(times, default=None))


def _guard_too(step: Step, view: StepView, paths: set[str]) -> Step:
    """A person who has read that all are staging hosts has approved on that."""
    if not (paths and step.seen and view.facts) or view.removes:
        return step
    keys = {key for path in paths if not is_volatile(key := path.partition(".")[0])}
    return replace(step, seen=replace(step.seen, guarded=sorted({*step.seen.guarded, *keys})))


def _describe_write(call: Call, run: Pass, wanted: Wanted, step: Step, view: StepView) -> Write:
    unresolved = [name for name, value in wanted.arguments.items() if wanted.references and run.references.find(value)]
    return Write(
        wanted.call,
        (*(each.tool for each in wanted.holders), call.tool),
        step.seen.value if step.seen and run.apis.rules else UNSET,
        frozenset(map(snake_case, unresolved)),
        view.level,
        view.check == "unreadable",
    )


def _list_notes(plan: Plan, journal: Journal, finish: Finish) -> dict[str, Any]:
    notes: dict[str, Any] = {}
    if done := count_writes(journal) if plan.code or plan.undoes else list_steps_done(journal):
        notes["already_done"] = done
    if plan.changed:
        notes["changed_meanwhile"] = plan.changed
    if plan.is_asked_again:
        notes["asked_again"] = _ASKED_AGAIN
    if plan.doubts:
        sent = ", ".join(f"{doubt.summary} at {timestamp(doubt.at)}" for doubt in plan.doubts)
        notes["warning"] = f"This was sent before, and may have taken effect: {sent}. Check before you repeat it."
    if warnings := list_warnings(journal):
        notes["doubts_about_what_it_read"] = warnings
    if finish.is_open_ended:
        notes["then"] = _GOES_ON
    return notes


def list_steps_done(journal: Journal) -> list[str]:
    """The steps of a composite or Python tool that have taken effect."""
    return [
        answer.attempt.member
        for answer in journal.values()
        if answer.wrote and answer.attempt and answer.attempt.member
    ]


def _keep_what_writes_rest_on(plan: Plan, run: Pass) -> Journal:
    """Any later read is made again once the plan is approved."""
    if not plan.doubts and not any(answer.is_of_write for answer in run.journal.values()):
        return {}
    return {key: answer for key, answer in run.journal.items() if key not in run.unsaved or key in run.inherited}
