"""A plan as a person is asked about it: like steps together, with what differs, and deletions first."""

import re
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

from toolcut.common.jsontext import digest, dumps
from toolcut.common.printable import shorten
from toolcut.model.staged import Staged, timestamp
from toolcut.model.tool import IRREVERSIBLE, RUN_SCRIPT
from toolcut.runtime.call import Call
from toolcut.runtime.writes.current import Preview
from toolcut.runtime.writes.prompt import build_prompt
from toolcut.scripts.planning import Planned

_LONGEST_BESIDE_CHANGES = 120


class Reviewed(NamedTuple):
    """A planned write, with what was found out about it."""

    planned: Planned
    preview: Preview | None = None
    was_skipped: bool = False
    """Whether it has a read beside it that was not made."""
    unknown_since: float | None = None


def build_plan_prompt(
    script: Call, reviewed: list[Reviewed], key: str, expires_at: float, notes: dict[str, Any]
) -> Staged:
    """`notes` are further details, such as what the script has done already."""
    prompts = [build_prompt(each.planned.call, "", expires_at, each.unknown_since, each.preview) for each in reviewed]
    steps = [_describe_step(number, *pair) for number, pair in enumerate(zip(reviewed, prompts, strict=True), 1)]
    level = max(prompt.level for prompt in prompts)
    counts = Counter(step["tool"] for step in sorted(steps, key=lambda step: -step["level"]))
    details = {"plan": _describe_groups(steps, reviewed), **notes}
    if skipped := [number for number, each in enumerate(reviewed, 1) if each.was_skipped]:
        details["not_looked_at"] = f"What {_name_steps(skipped)} would replace was not read."
    if repeated := [number for number, each in enumerate(reviewed, 1) if each.unknown_since]:
        details["warning"] = f"The same as {_name_steps(repeated)} was sent before, and may have taken effect."
    gravest = [prompt for prompt in prompts if prompt.level == level]
    is_private = any(prompt.hidden_from_model for prompt in prompts)
    return Staged(
        key=key,
        tool=RUN_SCRIPT,
        level=level,
        summary=f"A script's plan: {', '.join(f'{count} x {tool}' for tool, count in counts.items())}",
        details=details,
        # Of several deletions, their number is what a person must not overlook.
        key_detail=gravest[0].key_detail if len(gravest) == 1 else str(len(gravest)),
        expires_at=timestamp(expires_at),
        caller=script.caller.user,
        steps=steps,
        state_digest=digest([step["request"] for step in steps], details, [each.state_digest for each in prompts]),
        readings=_join_readings(prompts),
        hidden_from_model=("plan",) if is_private else (),
    )


def _join_readings(prompts: list[Staged]) -> dict[str, str]:
    return {f"{name} {number}": value for number, each in enumerate(prompts) for name, value in each.readings.items()}


def _describe_step(number: int, reviewed: Reviewed, prompt: Staged) -> dict[str, Any]:
    details = dict(prompt.details)
    request = details.pop("request", None) or ", ".join(details.pop("operations", ()))
    if reviewed.planned.step.has_references:
        request = re.sub(r"%3Cstep%20.*?%3E", lambda match: unquote(match[0]), request)
    return {"step": number, "tool": prompt.tool, "level": prompt.level, "request": request, **details}


def _describe_groups(steps: list[dict[str, Any]], reviewed: list[Reviewed]) -> list[str]:
    groups: dict[tuple[str, int], list[dict[str, Any]]] = {}
    for step in sorted(steps, key=lambda step: step["level"] != IRREVERSIBLE):
        groups.setdefault((step["tool"], step["level"]), []).append(step)
    lines = []
    for (tool, level), group in groups.items():
        numbers = [step["step"] for step in group]
        requests = {step["request"] for step in group}
        target = (
            requests.pop() if len(requests) == 1 else ", ".join(reviewed[numbers[0] - 1].planned.call.tool.operations)
        )
        lines.append(f"{_name_steps(numbers).capitalize()}: {tool}, level {level}: {target}")
        lines += [f"  {line}" for line in _describe_group(group)]
    return lines


def _describe_group(group: list[dict[str, Any]]) -> list[str]:
    """What like steps share, and then what sets each apart."""
    shared = _find_shared_arguments(group)
    lines = [_spell(shared, group[0])] if shared else []
    notes = [_list_notes(step) for step in group]
    shared_notes = [note for note in notes[0] if all(note in others for others in notes)]
    lines += shared_notes
    own = [{name: value for name, value in step["arguments"].items() if name not in shared} for step in group]
    own_notes = [[note for note in each if note not in shared_notes] for each in notes]
    return lines + _describe_differences(group, own, own_notes)


def _find_shared_arguments(group: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        name: value
        for name, value in group[0]["arguments"].items()
        if all(name in step["arguments"] and dumps(step["arguments"][name]) == dumps(value) for step in group)
    }


def _describe_differences(
    group: list[dict[str, Any]], own: list[dict[str, Any]], own_notes: list[list[str]]
) -> list[str]:
    """One line for each step, or one for all if they differ in a single argument."""
    names = {name for arguments in own for name in arguments}
    if len(names) == 1 and all(own) and not any(own_notes):
        name = names.pop()
        return [f"{name}, in turn: {', '.join(dumps(arguments[name]) for arguments in own)}"]
    lines = []
    for step, arguments, changes in zip(group, own, own_notes, strict=True):
        if arguments or changes:
            lines.append(" | ".join([f"{step['step']}. {_spell(arguments, step)}", *changes]))
    return lines


def _list_notes(step: dict[str, Any]) -> list[str]:
    notes = list(step.get("changes", ()))
    if "changes" not in step and "left_out_and_may_be_erased" in step:
        notes.append(f"MAY ERASE what is left out: {', '.join(step['left_out_and_may_be_erased'])}")
    return [*notes, f"Level {step['level']}, since {step['why_this_level']}"] if "why_this_level" in step else notes


def _spell(arguments: dict[str, Any], step: dict[str, Any]) -> str:
    """In full, except a long value whose every change is listed."""
    changes = step.get("changes", ())
    is_complete = not any(line.endswith("more changes") for line in changes)
    texts = {name: dumps(value) for name, value in arguments.items()}
    for name, text in texts.items():
        if is_complete and any(re.match(rf"(REMOVES )?{name}\b", line) for line in changes):
            texts[name] = shorten(text, _LONGEST_BESIDE_CHANGES)
    return ", ".join(f"{name}={text}" for name, text in texts.items())


def _name_steps(numbers: list[int]) -> str:
    """`step 3`, `steps 1-40`, or `steps 1, 3, … 39` for every other one."""
    if len(numbers) == 1:
        return f"step {numbers[0]}"
    gaps = {later - earlier for earlier, later in pairwise(numbers)}
    if gaps == {1}:
        return f"steps {numbers[0]}-{numbers[-1]}"
    if len(gaps) == 1 and len(numbers) > 4:
        return f"steps {numbers[0]}, {numbers[1]}, … {numbers[-1]}"
    return f"steps {', '.join(map(str, numbers))}"
