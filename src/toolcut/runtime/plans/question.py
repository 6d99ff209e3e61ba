"""The question that a person is asked about a run: like steps together, with what differs, and deletions first."""

from collections import Counter
from itertools import pairwise
from typing import Any

from toolcut.common.jsontext import dumps
from toolcut.model.plan import StepView
from toolcut.model.staged import Staged
from toolcut.model.tool import IRREVERSIBLE, RUN_SCRIPT
from toolcut.runtime.call import Call
from toolcut.runtime.plans.change_text import describe_step
from toolcut.runtime.plans.views import summarize_call, view_call

_ABOUT_THE_API = ("changes", "record", "plan", "changed_meanwhile")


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
    if view.unknown_since:
        when = view.unknown_since
        details["warning"] = f"The same call was sent at {when} and may have taken effect. Check before you repeat it."
    return _build_question(call, view.level, summarize_call(call, view), details | notes, view.key_detail, [view])


def ask_about_plan(call: Call, views: list[StepView], notes: dict[str, Any]) -> Staged:
    """For the writes of a script or of a composite tool."""
    level = max(view.level for view in views)
    details = {"plan": _describe_groups(views), **notes}
    if repeated := [view.step for view in views if view.unknown_since]:
        details["warning"] = f"The same as {name_steps(repeated)} was sent before, and may have taken effect."
    if call.tool.name != RUN_SCRIPT:
        own = view_call(call, 0, "unplanned")
        details = {"arguments": own.arguments, "operations": list(call.tool.operations), **details}
        return _build_question(call, max(level, call.level), summarize_call(call, own), details, own.key_detail, views)
    counts = Counter(view.tool for view in sorted(views, key=lambda view: -view.level))
    summary = f"A script's plan: {', '.join(f'{count} x {tool}' for tool, count in counts.items())}"
    gravest = [view for view in views if view.level == level]
    # Of several deletions, their number is what a person must not overlook.
    key_detail = gravest[0].key_detail if len(gravest) == 1 else str(len(gravest))
    return _build_question(call, level, summary, details, key_detail, views)


def name_steps(numbers: list[int]) -> str:
    """`step 3`, `steps 1-40, 52`, or `steps 1, 3, … 39` for every other one."""
    if len(numbers) == 1:
        return f"step {numbers[0]}"
    gaps = {later - earlier for earlier, later in pairwise(numbers)}
    if len(gaps) == 1 and gaps != {1} and len(numbers) > 4:
        return f"steps {numbers[0]}, {numbers[1]}, … {numbers[-1]}"
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][-1] == number - 1:
            spans[-1][1:] = [number]
        else:
            spans.append([number])
    return f"steps {', '.join('-'.join(map(str, span)) for span in spans)}"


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
        caller=call.caller.user,
        hidden_from_model=_ABOUT_THE_API if any(view.is_private for view in views) else (),
    )


def _describe_groups(views: list[StepView]) -> list[str]:
    groups: dict[tuple[str, int], list[StepView]] = {}
    for view in sorted(views, key=lambda view: view.level != IRREVERSIBLE):
        groups.setdefault((view.tool, view.level), []).append(view)
    lines = []
    for (tool, level), group in groups.items():
        requests = {view.request for view in group}
        target = requests.pop() if len(requests) == 1 else group[0].route or group[0].request
        lines.append(f"{name_steps([view.step for view in group]).capitalize()}: {tool}, level {level}: {target}")
        lines += [f"  {line}" for line in _describe_group(group)]
    return lines


def _describe_group(group: list[StepView]) -> list[str]:
    """What like steps share, and then what sets each apart."""
    shared = {
        name: value
        for name, value in group[0].arguments.items()
        if all(name in view.arguments and dumps(view.arguments[name]) == dumps(value) for view in group)
    }
    notes = [_list_notes(view) for view in group]
    shared_notes = [note for note in notes[0] if all(note in others for others in notes)]
    own = [{name: value for name, value in view.arguments.items() if name not in shared} for view in group]
    own_notes = [[note for note in each if note not in shared_notes] for each in notes]
    return [*([_spell(shared)] if shared else ()), *shared_notes, *_describe_differences(group, own, own_notes)]


def _describe_differences(group: list[StepView], own: list[dict[str, Any]], own_notes: list[list[str]]) -> list[str]:
    """One line for each step, or one for all if they differ in a single argument."""
    names = {name for arguments in own for name in arguments}
    if len(names) == 1 and all(own) and not any(own_notes):
        name = names.pop()
        return [f"{name}, in turn: {', '.join(dumps(arguments[name]) for arguments in own)}"]
    lines = []
    for view, arguments, changes in zip(group, own, own_notes, strict=True):
        if arguments or changes:
            lines.append(" | ".join([f"{view.step}. {_spell(arguments)}", *changes]))
    return lines


def _list_notes(view: StepView) -> list[str]:
    notes = describe_step(view)
    if view.left_out_and_may_be_erased and view.check != "checked":
        notes.append(f"MAY ERASE what is left out: {', '.join(view.left_out_and_may_be_erased)}")
    return [*notes, f"Level {view.level}, since {view.why_this_level}"] if view.why_this_level else notes


def _spell(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={dumps(value)}" for name, value in arguments.items())
