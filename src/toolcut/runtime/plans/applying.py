"""The pass of a driver in which its approved writes are sent."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.errors import StoreError
from toolcut.model.plan import StepView
from toolcut.model.result import CallError
from toolcut.runtime.call import Call
from toolcut.runtime.failures import as_call_error
from toolcut.runtime.plans.history import History, Rereading
from toolcut.runtime.plans.matching import Clearance, Matcher
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.read_backs import list_names, list_subject_ids
from toolcut.runtime.plans.records import Answer, Attempt, Journal, Plan, label_step, recall_seen, seal_record
from toolcut.runtime.plans.references import LEFT_OUT, Pending, References
from toolcut.runtime.plans.review import review_as_it_comes
from toolcut.runtime.plans.sending import Applier, Kept, Outgoing, Sent
from toolcut.runtime.plans.sightings import Sightings
from toolcut.runtime.plans.subjects import Subject, find_parent, find_subject
from toolcut.runtime.plans.views import summarize_step
from toolcut.runtime.plans.wanted import Paused, Stopped, Wanted
from toolcut.runtime.steps import step_label
from toolcut.store.runs import FORMAT, Lost

# A driver's own read stands for the check before a write only if it is at most this old.
_JUST_READ_SECONDS = 0.25
_HAS_OUTCOME = ("done", "failed")


class Setback(NamedTuple):
    """A step that was not sent, or whose outcome is unknown. The journal has no answer for it."""

    view: StepView
    attempt: Attempt
    sent: Sent


class ApplyingPass(Pass):
    """A pass that sends each write which is approved and still wanted, and only plans any other."""

    def __init__(
        self, applier: Applier, plan: Plan, history: History, clearance: Clearance, rereading: Rereading | None
    ) -> None:
        self._run = applier.lease.run
        self._approved = Matcher(plan.steps, References(plan.nonce), clearance.moving)
        super().__init__(
            applier.apis, plan, history.journal, round=self._run.round, matcher=self._approved, rereading=rereading
        )
        self.unsaved = dict(history.unsaved)
        self.tried = history.tried
        self.setbacks: list[Setback] = []
        self.is_off_track = False
        """Whether a Python tool has taken other steps than at its first try."""
        self.parts_done: dict[str, set[str]] = defaultdict(set)
        """For each step that could not be planned, the keys of the writes that it made at earlier tries."""
        for key, answer in history.journal.items():
            if answer.wrote and answer.attempt and answer.attempt.part_of:
                self.parts_done[answer.attempt.part_of].add(key)
        self.needs_approval = False
        self._unasked = self.write_count
        self._applier = applier
        self._clearance = clearance
        self._views = self._run.views
        self._last_appended = max(history.last_number, len(plan.steps))
        seconds = self.apis.executor_of(applier.sealer.tool).limits.script_seconds
        self._pause_at = asyncio.get_running_loop().time() + seconds
        self._read_at = 0.0
        self._has_sent = False
        self._has_deviated = False

    @property
    def has_sent(self) -> bool:
        return self._has_sent

    async def read(self, wanted: Wanted) -> Answer | Pending:
        answer = await super().read(wanted)
        self._read_at = asyncio.get_running_loop().time()
        return answer

    def note_subject(self, subject: Subject, data: Any) -> None:
        super().note_subject(subject, data)
        self._read_at = asyncio.get_running_loop().time()

    async def write(self, wanted: Wanted) -> Answer | Pending:
        if answer := self._recall_write(wanted):
            return answer
        number = self._match(wanted)
        if self._leave_out(wanted, number):
            return LEFT_OUT
        if number and number in self._clearance.steps and not (self._has_deviated or wanted.needs):
            return await self._send_approved(number, wanted)
        # Later steps may rest on a write that planning again did not foresee.
        if number is None and not wanted.references and wanted.key not in self._clearance.foreseen:
            self._has_deviated = True
        return self._plan(wanted, number)

    async def append(self, wanted: Wanted, part_of: str, sightings: Sightings) -> Answer:
        """Send a write of the step `part_of`, which could not be planned, and has read `sightings`.

        Raises CallError if it has no outcome, since a Python tool may deal with that itself.
        """
        if answer := self._recall_write(wanted):
            return answer
        self._check_unasked(wanted)
        self._last_appended += 1
        executor = self.apis.executor_of(wanted.call.tool)
        number, lookout = self._last_appended, self._applier.lookout
        view, subject, seen, just_read = await review_as_it_comes(executor, wanted, number, sightings, lookout)
        is_known = seen.check == "checked" and just_read is UNSET
        checks = {"subject": subject, "seen": seen, "just_read": just_read, "is_acted_on_again": is_known}
        sent = await self._send(
            wanted, view, part_of, **checks, view=jsontext.encode(view), deadline=wanted.call.deadline
        )
        if sent.error and sent.state not in _HAS_OUTCOME:
            raise sent.error
        return self.journal[wanted.key]

    @property
    def _keeps_reads(self) -> bool:
        return True

    def _check_unasked(self, wanted: Wanted) -> None:
        """A harmless Python tool runs with no approval, and only now does it show how many writes it makes."""
        most = self.apis.executor_of(wanted.call.tool).limits.unasked_writes
        if self._run.approved_at is None and self._run.format == FORMAT and self._unasked >= most:
            message = f"More than {most} writes need a person's approval, so the rest was not sent."
            self.needs_approval = True
            raise CallError("APPROVAL_REQUIRED", message, "Make the same call again, which asks about the rest.")
        self._unasked += 1

    async def _send_approved(self, number: int, wanted: Wanted) -> Answer:
        if self._has_sent and asyncio.get_running_loop().time() > self._pause_at:
            raise Paused
        if number in self._clearance.moving:
            wanted = await self._take_shown_values(number, wanted)
        step, view = self.plan.steps[number - 1], self._views[number - 1]
        executor, within = self.apis.executor_of(wanted.call.tool), wanted.holder
        subject = find_subject(executor, wanted.call, within)
        sent = await self._send(
            wanted,
            view,
            "",
            subject=subject,
            seen=recall_seen(step),
            just_read=self._find_just_read(subject),
            parent=find_parent(executor, wanted.call, within) if step.watches_parent else None,
            is_acted_on_again=step.is_acted_on_again,
        )
        if sent.error and sent.state not in _HAS_OUTCOME:
            error = sent.error.replace(message=f"Step {number}, {view.tool}: {sent.error.message}")
            if wanted.outer and wanted.call.tool.operation:
                error = error.with_details(failed_step=step_label(wanted.call.tool))
            raise Paused(error) if sent.state == "waiting" else Stopped(error)
        answer = self.journal[wanted.key]
        self._settle(number, answer, wanted.terms)
        if on_progress := self._applier.sealer.caller.on_progress:
            on_progress(number, len(self.plan.steps))
        return answer

    async def _take_shown_values(self, number: int, wanted: Wanted) -> Wanted:
        """For a figure that differs at every read, the write goes with the value that the person saw."""
        if wanted.rebind:
            wanted = replace(wanted, call=await wanted.rebind(self._approved.fill_arguments(number)))
        if not self._approved.is_same_request(number, wanted):
            raise Stopped(CallError("CONFLICT", f"Step {number} is no longer the request that was approved."))
        return wanted

    def _find_just_read(self, subject: Subject | None) -> Any:
        is_recent = asyncio.get_running_loop().time() - self._read_at < _JUST_READ_SECONDS
        if subject and self.sightings and is_recent and self.sightings.latest == subject.address:
            return self.sightings.find(subject)
        return UNSET

    async def _send(self, wanted: Wanted, shown: StepView, part_of: str, **checks: Any) -> Sent:
        """`checks` are further fields of Outgoing."""
        self._count(wanted)
        call, outer, reads = wanted.call, wanted.outer, dict(self.unsaved)
        attempt = Attempt(
            round=self._round,
            step=shown.step,
            api=call.tool.api,
            ids=list_subject_ids(call),
            summary=summarize_step(shown),
            member=step_label(call.tool) if outer and call.tool.operation else "",
            outer=outer.key if outer else "",
            part_of=part_of,
        )
        outgoing = Outgoing(
            number=shown.step,
            call=call,
            tool=shown.tool,
            summary=attempt.summary,
            keep=self._prepare_keeping(wanted, attempt, reads),
            finish=partial(wanted.form.finish, self.apis.executor_of(call.tool)),
            run_unplanned=partial(wanted.run_unplanned, self) if wanted.run_unplanned else None,
            within=tuple(each.tool for each in wanted.holders),
            level=shown.level,
            can_be_undone=shown.undo != "none",
            **checks,
        )
        self.sightings = Sightings()  # The write may change any of it.
        sent = await self._hand_over(outgoing)
        self._has_sent = True
        if sent.state not in _HAS_OUTCOME:
            self.setbacks.append(Setback(shown, attempt, sent))
            return sent
        for key in reads:
            self.unsaved.pop(key, None)
        return sent

    async def _hand_over(self, outgoing: Outgoing) -> Sent:
        try:
            return await self._applier.send_detached(outgoing)
        except Lost:
            return Sent("skipped", error=CallError("DECLINED", "The run was cancelled, and this was not sent."))
        except StoreError as error:
            return Sent(
                "waiting", error=as_call_error(outgoing.call, error).replace(message="The store is not available.")
            )

    def _prepare_keeping(self, wanted: Wanted, attempt: Attempt, reads: Journal) -> Callable[[Sent | None], Kept]:
        """The reads that led to a step are stored with its claim, since it may take effect and never be recorded."""

        def keep(sent: Sent | None) -> Kept:
            answer = Answer(attempt=attempt)
            if sent and sent.state in _HAS_OUTCOME:
                answer = self.journal[wanted.key] = self._build_answer(wanted, attempt, sent)
            label = label_step(self._run.key, attempt.step)
            return Kept(seal_record(self._applier.sealer, label, {**reads, wanted.key: answer}))

        return keep

    def _build_answer(self, wanted: Wanted, attempt: Attempt, sent: Sent) -> Answer:
        call: Call = wanted.call
        answer: Answer = sent.value
        if sent.error:
            answer = wanted.form.explain(self.apis.executor_of(call.tool), call, sent.error)
        if sent.state != "done":
            return replace(answer, attempt=attempt)
        made = list_names(answer.data)[:1] if call.request and call.request.method == "POST" else []
        wrote = (wanted.outer.call if wanted.outer else call).tool.name
        return replace(answer, wrote=wrote, attempt=replace(attempt, ids=[*attempt.ids, *made]))
