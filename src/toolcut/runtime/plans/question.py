"""The question that a person is asked about a run."""

from collections import Counter
from typing import Any

from toolcut.common import jsontext
from toolcut.model.plan import StepView, name_steps
from toolcut.model.staged import LARGEST_QUESTION, Staged
from toolcut.model.tool import RUN_SCRIPT
from toolcut.questions.step_text import describe_step, describe_undo
from toolcut.questions.summary import Summary, summarize_plan
from toolcut.runtime.call import Call
from toolcut.runtime.plans.views import summarize_call, view_call

_ABOUT_THE_API = (
    "changes",
    "record",
    "plan",
    "changed_meanwhile",
    "unlike_the_rest",
    "records",
    "each_step",
    "undo",
    "left_alone",
)
# The rest is for the first line and the headings.
_SHARE_OF_THE_SUMMARY = 0.88


def ask_about_call(call: Call, view: StepView, notes: dict[str, Any]) -> Staged:
    """For a run of one step that is the call itself. `notes` are further details."""
    details: dict[str, Any] = {"arguments": view.arguments}
    if call.tool.operation:
        details["request"] = view.request
    elif call.tool.operations:
        details["operations"] = list(call.tool.operations)
    if view.left_out_and_may_be_erased:
        details["left_out_and_may_be_erased"] = view.left_out_and_may_be_erased
    if view.why_this_level:
        details["why_this_level"] = view.why_this_level
    if view.record and not view.removes:
        details["record"] = view.record
    if lines := describe_step(view):
        details["changes"] = lines
    details["undo"] = describe_undo([view])
    if view.unknown_since:
        when = view.unknown_since
        details["warning"] = f"The same call was sent at {when} and may have taken effect. Check before you repeat it."
    return _build_question(call, view.level, summarize_call(call, view), details | notes, view.key_detail, [view])


def ask_about_plan(
    call: Call, views: list[StepView], notes: dict[str, Any], mentioned: set[str]
) -> tuple[Staged, Summary]:
    """For the writes of a script, a composite tool or an undo."""
    level, details = max(view.level for view in views), dict(notes)
    if repeated := [view.step for view in views if view.unknown_since]:
        details["warning"] = f"The same as {name_steps(repeated)} was sent before, and may have taken effect."
    own = None if call.tool.is_built_in else view_call(call, 0, "unplanned")
    if own:
        details = {"arguments": own.arguments, "operations": list(call.tool.operations), **details}
    taken = min(len(jsontext.encode(details)), LARGEST_QUESTION // 2)
    summary = summarize_plan(views, int(LARGEST_QUESTION * _SHARE_OF_THE_SUMMARY) - taken, mentioned)
    details |= summary.details
    if own:
        level = max(level, call.level) if call.tool.settings.steps else level
        return _build_question(call, level, summarize_call(call, own), details, own.key_detail, views), summary
    counts = Counter(view.tool for view in sorted(views, key=lambda view: -view.level))
    what = "A script's plan" if call.tool.name == RUN_SCRIPT else "An undo"
    title = f"{what}: {', '.join(f'{count} x {tool}' for tool, count in counts.items())}"
    gravest = [view for view in views if view.level == level]
    # Of several deletions, their number is what a person must not overlook.
    key_detail = gravest[0].key_detail if len(gravest) == 1 else str(len(gravest))
    return _build_question(call, level, title, details, key_detail, views), summary


def _build_question(
    call: Call, level: int, summary: str, details: dict[str, Any], key_detail: str, views: list[StepView]
) -> Staged:
    return Staged(
        key="",
        tool=call.tool.name,
        level=level,
        summary=summary,
        details=details,
        key_detail=key_detail,
        expires_at="",
        caller=call.caller.name,
        hidden_from_model=_ABOUT_THE_API if any(view.is_private for view in views) else (),
    )
