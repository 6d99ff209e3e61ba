"""A run as one person sees it at one moment: all that its template needs."""

import math
from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from toolcut.adapters.review.access import may_approve, may_decide
from toolcut.adapters.review.changes import FieldLine, describe_change, list_field_lines, list_ids, list_notes
from toolcut.adapters.review.form import Form
from toolcut.adapters.review.table import Option, Table
from toolcut.common import jsontext
from toolcut.model.decisions import Need, count_missing, describe_missing, list_left_out
from toolcut.model.plan import StepView, add_dependents
from toolcut.model.tool import IRREVERSIBLE
from toolcut.store.decisions import Decider
from toolcut.store.inbox import Entry
from toolcut.store.runs import WAITING, Run
from toolcut.toolset.reviews import Review

# The totals and the table tell these from the steps. Any other detail of the question is shown as it is.
_TOLD_ELSEWHERE = (
    *("plan", "unlike_the_rest", "records", "long_values", "each_step", "not_shown", "arguments", "operations"),
    *("request", "record", "changes", "undo", "undoes", "why_this_level", "left_out_and_may_be_erased"),
)
_MOST_FIELDS_OF_A_RECORD = 4
_MAY_HAVE_EFFECT = ("done", "unknown", "repeated")
_STEP_STATES = {
    "done": "Done",
    "running": "Sending",
    "failed": "Failed",
    "unknown": "Outcome unknown",
    "repeated": "Sent again",
    "waiting": "Paused",
    "conflict": "Conflict",
    "skipped": "Skipped",
    "left_out": "Left out",
    "to_do": "To do",
    "not_sent": "Not sent",
}


class Row(NamedTuple):
    """One step in the table."""

    step: StepView
    lines: list[FieldLine]
    notes: list[str]
    state: str
    state_note: str
    goes_with: list[int]
    """The steps that are left out, and whose results it needs."""


class Record(NamedTuple):
    """The rows of one record."""

    name: str
    fields: dict[str, Any]
    numbers: list[int]
    """All its steps, whether or not they are shown."""
    rows: list[Row]


def compute_version(review: Review) -> str:
    """It changes with anything that changes what an approval would send."""
    return jsontext.digest(review.run.plan_digest, sorted(list_left_out(review.verdicts)))


class RunView:
    """A run, with what the person has chosen in `form` and what they may do."""

    step_states = _STEP_STATES
    describe_change = staticmethod(describe_change)

    def __init__(
        self,
        review: Review,
        table: Table,
        form: Form,
        person: Decider,
        refusal: str,
        now: float,
        steps_of_a_page: int,
        obstacle: str,
    ) -> None:
        """`obstacle` says why this process cannot act for the run's caller, if it cannot."""
        self.run, self.verdicts, self.latest, self.acts = review.run, review.verdicts, review.latest, review.acts
        self.undos, self.undo_report = review.undos, review.undo_report
        self.table, self.form, self.person, self.refusal, self.now = table, form, person, refusal, now
        self.obstacle = obstacle
        self.version = compute_version(review)
        self.heading = self.run.heading
        self.state = "expired" if self.run.is_overdue(now) else self.run.state
        self.is_open = _is_open(self.run, now)
        self.can_decline = self.state == "pending" and may_decide(self.heading, person)
        self.can_approve = self.state == "pending" and may_approve(self.heading, self.verdicts, person)
        self.can_cancel = self.state in WAITING or (self.state == "running" and self.run.kind != "call")
        self.must_restate = self.run.level >= IRREVERSIBLE
        self.settled_out = list_left_out(self.verdicts)
        """The steps that a recorded decision has left out."""
        self.chosen_out = form.left_out - self.settled_out if self.can_approve else frozenset()
        self.left_out = add_dependents(table.views, self.settled_out | self.chosen_out)
        self._outcomes = {step.number: step for step in review.steps}
        self._steps_of_a_page = steps_of_a_page

    # The summary.

    @property
    def notices(self) -> list[tuple[str, list[str]]]:
        """The details of the question that are about the run as a whole, each with its heading and its lines."""
        details = dict(self.heading.details)
        if self.undo_report:  # It says what was left alone in the end.
            details.pop("left_alone", None)
        return [
            (name.replace("_", " ").capitalize(), _as_lines(value))
            for name, value in details.items()
            if name not in _TOLD_ELSEWHERE
        ]

    @property
    def error(self) -> str:
        envelope = jsontext.decode(self.run.result) if self.run.result else {}
        return str(envelope.get("error", {}).get("message", ""))

    @property
    def needs(self) -> list[tuple[Need, bool]]:
        """Each need of the steps that stay, and whether it is met."""
        kept = [need for need in self.heading.needs if not (need.steps and self.settled_out.issuperset(need.steps))]
        return [(need, bool(self.run.approved_at) or not count_missing(need, self.verdicts)) for need in kept]

    @property
    def missing(self) -> str:
        return describe_missing(self.heading.needs, self.verdicts)

    @cached_property
    def states(self) -> dict[int, str]:
        """By step, one of `step_states`."""
        states = dict.fromkeys(self.table.by_number, "to_do" if self.is_open else "not_sent")
        states |= dict.fromkeys(self.left_out, "left_out")
        return states | {number: step.state for number, step in self._outcomes.items() if number in states}

    @cached_property
    def tally(self) -> Counter[str]:
        return Counter(self.states.values())

    # Undoing it.

    @property
    def has_other_plans(self) -> bool:
        return self.latest.round > 0

    @property
    def wants_undo(self) -> bool:
        """Whether it has ended with steps sent, which no undo has dealt with or is dealing with."""
        if self.is_open or not self._sent or any(_is_open(undo, self.now) for undo in self.undos):
            return False
        return bool(self.run.undoes) or self.undo_report is None or "skipped" in self.undo_report.counts

    @property
    def undo_obstacle(self) -> str:
        if _is_open(self.latest, self.now):
            return "its job has gone on to another plan, which has not ended"
        if not self.latest.keeps_values(self.now):
            return "its old values are no longer kept"
        if not self.has_other_plans and all(view.undo == "none" for view in self._sent):
            return "none of the steps that were sent has an inverse"
        return self.obstacle

    @cached_property
    def _sent(self) -> list[StepView]:
        return [self.table.by_number[number] for number, state in self.states.items() if state in _MAY_HAVE_EFFECT]

    # The table.

    @cached_property
    def shortcuts(self) -> list[Option]:
        """The filters for the odd steps, and for each state that only some steps are in."""
        steps = defaultdict(set)
        for number, state in self.states.items():
            steps[state].add(number)
        options = [Option("odd", "Unlike the rest", self.table.odd)] if self.table.odd else []
        for state, label in _STEP_STATES.items():
            is_telling = 0 < len(steps[state]) < len(self.states) and (state != "to_do" or self.state != "pending")
            if is_telling or state in self.form.filters:
                options.append(Option(state, label, frozenset(steps[state])))
        return options

    @cached_property
    def matching(self) -> set[int]:
        options = [*self.shortcuts, *(option for facet in self.table.facets for option in facet.options)]
        chosen = [option.steps for option in options if option.id in self.form.filters]
        return self.table.search(self.form.query).intersection(*chosen)

    @property
    def page_count(self) -> int:
        return max(math.ceil(len(self.matching) / self._steps_of_a_page), 1)

    @property
    def page(self) -> int:
        return min(max(self.form.page, 1), self.page_count)

    @property
    def records(self) -> list[Record]:
        """Those of the present page."""
        matching, start = self.matching, (self.page - 1) * self._steps_of_a_page
        in_order = [number for numbers in self.table.records for number in numbers if number in matching]
        shown = set(in_order[start : start + self._steps_of_a_page])
        return [self._build_record(numbers, shown) for numbers in self.table.records if not shown.isdisjoint(numbers)]

    def _build_record(self, numbers: list[int], shown: set[int]) -> Record:
        views = [self.table.by_number[number] for number in numbers]
        facts = next((view.facts for view in views if view.facts), {})
        changed = {".".join(change.path) for view in views for change in view.changes}
        plain = {name for name, value in facts.items() if value is not None and not isinstance(value, list | dict)}
        telling = [name for name in self.table.telling_fields if name in plain - changed]
        fields, ids = {name: facts[name] for name in telling[:_MOST_FIELDS_OF_A_RECORD]}, list_ids(views[0])
        rows = [self._build_row(view) for view in views if view.step in shown]
        if name := next((view.name for view in views if view.name), ""):
            return Record(name, ids | fields, numbers, rows)
        return Record(", ".join(f"{key} {value}" for key, value in ids.items()), fields, numbers, rows)

    def _build_row(self, view: StepView) -> Row:
        outcome = self._outcomes.get(view.step)
        goes_with = [number for number in view.depends_on if number in self.left_out]
        note = outcome.note if outcome else ""
        return Row(view, list_field_lines(view), list_notes(view), self.states[view.step], note, goes_with)


def _is_open(run: Run | Entry, now: float) -> bool:
    return run.state in (*WAITING, "running") and not run.is_overdue(now)


def _as_lines(value: Any) -> list[str]:
    return [each if isinstance(each, str) else jsontext.dumps(each) for each in jsontext.as_list(value)]
