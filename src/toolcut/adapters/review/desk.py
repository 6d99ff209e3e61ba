"""Answering the form of a run's view, for the page and for the MCP App alike."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

import msgspec

from toolcut.adapters.review.access import may_approve, may_decide
from toolcut.adapters.review.form import Form, read_form
from toolcut.adapters.review.run_view import RunView, compute_version
from toolcut.adapters.review.table import Table
from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.decisions import Decision
from toolcut.model.plan import StepView
from toolcut.store.decisions import Decider
from toolcut.store.runs import Run
from toolcut.toolset.reviews import Review, StoredReviews

_TABLES_KEPT = 4
_NO_LONGER_WAITS = "this run no longer waits for a decision"

Action = Callable[[Review, Decider, Form], Awaitable[str]]
"""Does what a button says, and gives the key of the run to show next. Raises ToolcutError to refuse."""


class Desk:
    """Shows runs and acts on them. Its caller has checked that the person may see the run."""

    def __init__(self, reviews: StoredReviews, steps_of_a_page: int, *, offers_undo: bool) -> None:
        self._reviews = reviews
        self._steps_of_a_page = steps_of_a_page
        self._tables: dict[tuple[str, int], Table] = {}
        self._actions: dict[str, Action] = {"approve": self._approve, "decline": self._decline, "cancel": self._cancel}
        if offers_undo:
            self._actions["undo"] = self._undo

    async def answer(self, review: Review, person: Decider, fields: Mapping[str, str], refusal: str = "") -> RunView:
        """The view after what `fields` ask for. With a `refusal`, they can only change what is shown."""
        table = await self._find_table(review)
        try:
            form = read_form(fields, len(table.views))
        except ValueError:
            form, refusal = Form(), "the form could not be read"
        if not refusal and (act := self._actions.get(form.action)):
            key = review.run.key
            try:
                key = await act(review, person, form)
            except ToolcutError as error:
                refusal = str(error)
            review = await self._reviews.get(key) or review
            table = await self._find_table(review)
        now, obstacle = self._reviews.store.clock.time(), await self._find_obstacle(review.run)
        return RunView(review, table, form, person, refusal, now, self._steps_of_a_page, obstacle)

    async def _find_obstacle(self, run: Run) -> str:
        """What keeps this desk from applying an approved run, or from undoing one that has ended."""
        if run.state in ("pending", "running"):
            return ""
        if run.state != "approved" and "undo" not in self._actions:
            return "ask the agent to undo it, or open the review page"
        return await self._reviews.find_obstacle(run)

    async def _approve(self, review: Review, person: Decider, form: Form) -> str:
        if review.run.state != "pending":
            raise ToolcutError(_NO_LONGER_WAITS)
        if form.version != compute_version(review):
            raise ToolcutError("the plan has changed since you opened it. Look it over again")
        if not may_approve(review.run.heading, review.verdicts, person):
            raise ToolcutError("this run does not wait for your approval")
        return await self._decide(review, Decision(True, sorted(form.left_out), form.reason), person, form)

    async def _decline(self, review: Review, person: Decider, form: Form) -> str:
        if not may_decide(review.run.heading, person):
            raise ToolcutError("this run is not yours to decide")
        return await self._decide(review, Decision(False, reason=form.reason), person, form)

    async def _decide(self, review: Review, decision: Decision, person: Decider, form: Form) -> str:
        if await self._reviews.decide(review.run, decision, person, form.key_detail) is None:
            raise ToolcutError(_NO_LONGER_WAITS)
        return review.run.key

    async def _cancel(self, review: Review, person: Decider, form: Form) -> str:
        if await self._reviews.cancel(review.run, person) is None:
            raise ToolcutError("it is too late to cancel this run")
        return review.run.key

    async def _undo(self, review: Review, person: Decider, form: Form) -> str:
        return await self._reviews.undo(review.run, person)

    async def _find_table(self, review: Review) -> Table:
        # A Python tool's writes are in no plan, and join it as they are sent.
        added = [step.view for step in review.steps if step.view]
        key = review.run.plan_digest, len(added)

        def build() -> Table:
            return Table([*review.run.views, *(msgspec.convert(jsontext.decode(each), StepView) for each in added)])

        table = self._tables.pop(key, None) or await asyncio.to_thread(build)
        self._tables = dict([*self._tables.items(), (key, table)][-_TABLES_KEPT:])
        return table
