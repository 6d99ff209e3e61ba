"""From the writes that a pass has planned to the draft of a run."""

from typing import Any

from msgspec.structs import replace

from toolcut.model.staged import timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.plans.passes import Driver, Pass
from toolcut.runtime.plans.question import ask_about_call, ask_about_plan
from toolcut.runtime.plans.records import Draft, Journal, Plan
from toolcut.runtime.plans.results import count_writes, list_warnings
from toolcut.runtime.plans.review import review_plan
from toolcut.runtime.plans.sightings import Sightings
from toolcut.runtime.plans.wanted import Finish

_ASKED_AGAIN = (
    "It now wants other writes than were approved. A value that differs at every read will be sent as it is shown here."
)
_GOES_ON = "The script goes on. If it wants more writes, you are asked again."


async def draft_run(call: Call, driver: Driver, plan: Plan, run: Pass, finish: Finish, notes: dict[str, Any]) -> Draft:
    """`plan` has all but the steps and the journal. `notes` are further details for the question."""
    wants = [each.wanted for each in run.planned]
    steps, views, repeats_at = await review_plan(run.apis, wants, run.sightings or Sightings(), driver.list_names(plan))
    notes = {**_list_notes(plan, run.journal, finish), **notes}
    is_the_call_itself = not plan.code and len(wants) == 1 and wants[0].name == call.tool.name
    question = (
        ask_about_call(wants[0].call, views[0], notes) if is_the_call_itself else ask_about_plan(call, views, notes)
    )
    times = [doubt.at for doubt in plan.doubts] + ([repeats_at] if repeats_at else [])
    plan = replace(plan, journal=_keep_what_writes_rest_on(plan, run), steps=steps, good_reads=run.good_reads)
    return Draft(question, views, plan, max(times, default=None))


def _list_notes(plan: Plan, journal: Journal, finish: Finish) -> dict[str, Any]:
    notes: dict[str, Any] = {}
    if done := count_writes(journal) if plan.code else list_steps_done(journal):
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
