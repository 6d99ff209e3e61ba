"""What an undo has come to, step by step."""

from collections import Counter
from typing import Any, Literal, NamedTuple

from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten
from toolcut.model.plan import StepView, name_steps
from toolcut.runtime.plans.views import summarize_step
from toolcut.undo.past import PastStep

State = Literal["restored", "different", "unverified", "skipped"]

# Of several outcomes for one step, the first of these counts.
_WORST_FIRST: tuple[State, ...] = ("different", "unverified", "skipped", "restored")
_MOST_RESTORED_LISTED, _MOST_LINES_OF_A_QUESTION, _LONGEST_REASON = 10, 12, 200
_WHAT_STAYS = "Messages that went out, histories and effects in other systems stay."


class Outcome(NamedTuple):
    steps: list[PastStep]
    state: State
    reason: str = ""


def build_report(outcomes: list[Outcome]) -> dict[str, Any]:
    """Counts by state, and each step that is not restored. Few enough restored ones are listed too."""
    by_step = _choose_worst(outcomes)
    counts = Counter(outcome.state for _, outcome in by_step)
    report: dict[str, Any] = {
        "restored": counts["restored"],
        **{state: counts[state] for state in _WORST_FIRST if counts[state]},
    }
    are_few = counts["restored"] <= _MOST_RESTORED_LISTED
    report["steps"] = [_tell(step, outcome) for step, outcome in by_step if are_few or outcome.state != "restored"]
    return report | {"note": _WHAT_STAYS if counts.total() > counts["skipped"] else "Nothing was undone."}


def list_notes(run_key: str, outcomes: list[Outcome]) -> dict[str, Any]:
    """For the question: whose undo it is, and what it leaves alone."""
    skipped = [(step, outcome) for step, outcome in _choose_worst(outcomes) if outcome.state == "skipped"]
    lines = [
        f"its step {step.row.number}, {_name_record(step.view)}: {dumps(outcome.reason)}"
        for step, outcome in skipped[:_MOST_LINES_OF_A_QUESTION]
    ]
    if rest := [step.row.number for step, _ in skipped[_MOST_LINES_OF_A_QUESTION:]]:
        lines.append(f"and {len(rest):,} more: its {shorten(name_steps(rest), _LONGEST_REASON)}")
    return {"undoes": f"{run_key}. {_WHAT_STAYS}", **({"left_alone": lines} if lines else {})}


def _name_record(view: StepView) -> str:
    return dumps(view.name) if view.name else summarize_step(view)


def _choose_worst(outcomes: list[Outcome]) -> list[tuple[PastStep, Outcome]]:
    worst: dict[str, tuple[PastStep, Outcome]] = {}
    for outcome in sorted(outcomes, key=lambda each: _WORST_FIRST.index(each.state)):
        for step in outcome.steps:
            worst.setdefault(step.label, (step, outcome))
    return sorted(worst.values(), key=lambda pair: (pair[0].run.round, pair[0].row.number))


def _tell(step: PastStep, outcome: Outcome) -> dict[str, Any]:
    view = step.view
    told = {
        "plan": step.run.round and step.run.round + 1,
        "step": step.row.number,
        "call": summarize_step(view),
        "record": "" if view.is_private else view.name,
        "outcome": outcome.state,
        "reason": shorten(outcome.reason, _LONGEST_REASON),
    }
    return {name: value for name, value in told.items() if value}
