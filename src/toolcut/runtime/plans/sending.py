"""Sending a step. `Applier.send_step` is the only code that checks, claims, sends and records a write."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from msgspec import UNSET, Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.errors import StoreError
from toolcut.common.serving import patient_until
from toolcut.model.decisions import Verdict
from toolcut.model.message import Payload
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.executor import Executor
from toolcut.runtime.failures import as_call_error
from toolcut.runtime.in_flight import InFlight
from toolcut.runtime.notices import Notices
from toolcut.runtime.plans.checking import Checker, Conflict, Unreadable, build_effect, shows_outcome
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.inverses.creations import Taken
from toolcut.runtime.plans.inverses.keeping import look_after, look_before
from toolcut.runtime.plans.inverses.written import Written
from toolcut.runtime.plans.records import Effect, Seen, call_digest, label_step, seal_record
from toolcut.runtime.plans.rules import Rules, Write
from toolcut.runtime.plans.subjects import Subject, read_subject
from toolcut.runtime.plans.views import secret_arguments
from toolcut.runtime.records import PageRequest
from toolcut.store import Store
from toolcut.store.runs import WAITING, Ending, Lease, Lost, Repeats, Run, StepRow, StepState
from toolcut.wire.auth.redaction import Redactor

logger = logging.getLogger("toolcut")

_POLL_SECONDS = 0.05
# A claim is believed for the call's deadline and this much more.
_GRACE_SECONDS = 5.0
_RENEWAL_SECONDS = 1.0
_COMPARED = ("checked", "not_found", "not_made_yet")


class Apis(Protocol):
    """What the gate needs of a toolset."""

    store: Store
    in_flight: InFlight
    notices: Notices

    @property
    def rules(self) -> Rules: ...

    @property
    def caller_keys(self) -> Collection[str]: ...

    def executor_of(self, tool: Tool) -> Executor: ...


class Sent(NamedTuple):
    """What came of a step. One that is `done` may still have an `error`, from after the API had accepted it."""

    state: StepState
    value: Any = None
    error: CallError | None = None
    conflict: list[str] | None = None
    """For a person: what was found changed."""
    unsettled_at: float | None = None
    """When the write was sent whose outcome is unknown: this one, or an identical one that kept it from going."""


class Kept(NamedTuple):
    """What is stored with a step."""

    journal: bytes | None = None
    ending: Ending | None = None


class Outgoing(Struct, frozen=True, kw_only=True):
    """A step that may be sent."""

    number: int
    call: Call
    tool: str
    summary: str
    keep: Callable[[Sent | None], Kept]
    """Gives what to store with its outcome, or for None with its claim."""
    finish: Callable[[Call, PageRequest, Payload], Awaitable[Any]] | None = None
    """Makes its value of the API's reply."""
    run_unplanned: Callable[[Call], Awaitable[Any]] | None = None
    """In place of `finish`, for a step that is no request but has steps of its own."""
    subject: Subject | None = None
    seen: Seen | None = None
    just_read: Any = UNSET
    """Its subject, if its driver has read that this very moment."""
    is_acted_on_again: bool = False
    can_be_undone: bool = False
    parent: Subject | None = None
    """A thing that it may alter, and that a later step acts on."""
    within: tuple[Tool, ...] = ()
    """The composite or Python tool whose step it is."""
    level: int = 0
    """As it was shown, which that tool may have raised."""
    view: bytes | None = None
    deadline: float | None = None


def claim_seconds(executor: Executor) -> float:
    """How long the claim on one write is believed."""
    return executor.limits.deadline + _GRACE_SECONDS


class Applier:
    """The sender of one run's steps, for as long as this process holds it. `sealer` is the call that the run is of."""

    def __init__(self, apis: Apis, lease: Lease, sealer: Call) -> None:
        self.apis = apis
        self._ledger = apis.store.ledger
        self._clock = apis.store.clock
        self.sealer = sealer
        self._renewing: asyncio.Task[None] | None = None
        self._sending: set[asyncio.Task[Sent]] = set()
        self._under_way: set[int] = set()
        """The numbers of the steps that it has claimed and not yet recorded."""
        self._verdicts: list[Verdict] | None = None
        self.lease = lease
        self.checker = Checker(self._clock)
        self.lookout = Lookout()

    async def take(self) -> list[StepRow]:
        """Hold the run before any step is claimed. Gives the steps that it has so far. Raises Lost."""
        run, rows = await self._ledger.take(self.lease)
        self._note_held(replace(self.lease, run=run))
        return rows

    async def list_verdicts(self) -> list[Verdict]:
        if self._verdicts is None:
            run = self.lease.run
            self._verdicts = await self.apis.store.decisions.list_for(run.key) if run.approved_at else []
        return self._verdicts

    async def send_detached(self, step: Outgoing) -> Sent:
        """As `send_step`. A caller that gives up must not leave a sent write with no recorded outcome."""
        task = self.apis.in_flight.detach(self.send_step(step))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)
        return await asyncio.shield(task)

    async def wait_for_steps(self) -> None:
        while self._sending:
            await asyncio.wait(self._sending)

    def stop_renewing(self) -> None:
        if self._renewing:
            self._renewing.cancel()

    async def send_step(self, step: Outgoing) -> Sent:
        """Check, claim, send and record one step. Raises Lost, and StoreError if that kept it from being sent."""
        executor = self.apis.executor_of(step.call.tool)
        taken = await look_before(_describe_write(executor, step), self.lookout) if step.can_be_undone else None
        try:
            before = await self._check(executor, step, step.just_read)
            while not (row := await self._claim(executor, step)):
                before = await self._check(executor, step)
        except (Conflict, Unreadable, Repeats) as refusal:
            return _explain_refusal(refusal)
        record_by = asyncio.get_running_loop().time() + executor.limits.deadline
        self._under_way.add(step.number)
        sent, effect = await self._send(executor, step, row, before, taken)
        try:
            with patient_until(record_by if self.lease.run.kind == "call" else record_by + executor.limits.deadline):
                await self._record(step, row, sent, effect)
        except StoreError as error:
            # The claim stands, so the write cannot be sent again; its caller still deserves the answer.
            logger.error("%s: the outcome of %s could not be recorded: %s", step.tool, row.run, error)
        self._under_way.discard(step.number)
        return sent

    async def _check(self, executor: Executor, step: Outgoing, just_read: Any = UNSET) -> Any:
        """The thing that the step may alter, as it is now, or UNSET. Raises Conflict and Unreadable."""
        before = UNSET
        if step.subject and step.seen and step.seen.check in _COMPARED:
            before = await self.checker.check(executor, step.call, step.subject, step.seen, just_read)
        elif step.seen and step.seen.check == "checked":
            raise Conflict("The read that showed what it acts on is no longer offered")
        if self.apis.rules or self.lease.run.is_delegated:
            write = Write(step.call, (*step.within, self.sealer.tool), before, level=step.level)
            if not self.apis.rules.allow(write, await self.list_verdicts()):
                raise Conflict("Who has to approve it has changed")
        return before

    async def _claim(self, executor: Executor, step: Outgoing) -> StepRow | None:
        """None after a wait for an identical write, which leaves the check out of date. Raises Lost and Repeats."""
        run, call, now = self.lease.run, step.call, self._clock.time()
        row = StepRow(
            run=run.key,
            number=step.number,
            state="running",
            digest=run.digest if run.kind == "call" else call_digest(call),
            tool=step.tool,
            level=call.level,
            at=now,
            claimed_until=now + claim_seconds(executor),
            write_key=call.write_key or label_step(run.key, step.number),
            keyed_at=call.keyed_at or run.created_at,
            view=step.view,
            journal=step.keep(None).journal,
        )
        try:
            held, row = await self._ledger.claim_step(self.lease, row, step.summary, self._runs_side_by_side)
        except Repeats as repeats:
            if await wait_for_step(self.apis, repeats.earlier, executor.limits.deadline):
                return None
            raise
        if self.lease.status != "held":
            self._note_held(replace(self.lease, run=held))
        return row

    def _runs_side_by_side(self, other: StepRow) -> bool:
        """Without an intent, identical harmless calls are separate calls."""
        return self.lease.status == "unstored" and other.state == "running" and other.run in self.apis.in_flight.writes

    async def _send(
        self, executor: Executor, step: Outgoing, row: StepRow, before: Any, taken: Taken | None
    ) -> tuple[Sent, Effect | None]:
        async def check_again() -> None:
            nonlocal before
            before = await self._check(executor, step)

        parent_before = await _try_reading(executor, step.parent)
        call = self._authorize(executor, step, row, check_again)
        was_accepted, reply = False, b""
        try:
            if step.run_unplanned:
                return Sent("done", await step.run_unplanned(call)), None
            assert step.finish
            request, payload = await executor.whole.send_first(call, None)
            was_accepted = True
            if self.lease.run.kind != "call" or before is not UNSET or step.can_be_undone:
                reply = jsontext.encode(payload.data if payload.kind == "json" else None)  # Masking will change it.
            sent = Sent("done", await step.finish(call, request, payload))
        except (Conflict, Unreadable) as refusal:
            return _explain_refusal(refusal), None
        except Exception as raised:
            error = as_call_error(call, raised, maybe_processed=True)
            sent = _settle_failure(call, error, was_accepted or (error.follows_success and not step.run_unplanned))
        if sent.state != "done" or not reply:
            return sent._replace(unsettled_at=row.at if sent.state == "unknown" else None), None
        written = replace(_describe_write(executor, step), before=before)
        effect = await self._observe(written, step, jsontext.decode(reply), taken, payload.reply.status)
        if step.parent and parent_before is not UNSET:
            parent_after = await _try_reading(executor, step.parent)
            effect = replace(effect, parent=build_effect(step.call, step.parent, parent_before, parent_after))
        self.checker.note(effect)
        return sent, effect

    def _authorize(
        self, executor: Executor, step: Outgoing, row: StepRow, check_again: Callable[[], Awaitable[None]]
    ) -> Call:
        run = self.lease.run
        call = (
            replace(step.call, deadline=step.deadline)
            if step.deadline
            else start_deadline(executor.settings, step.call)
        )
        return replace(
            call,
            caller=call.caller.without_limits(),
            write_key=row.write_key,
            keyed_at=row.keyed_at,
            before_retry=check_again,
            run=run.root,
            approved_by=run.approver,
        )

    async def _observe(self, written: Written, step: Outgoing, reply: Any, taken: Taken | None, status: int) -> Effect:
        """What a step has made of its subject, for later steps and an undo. It reads if the reply does not show it."""
        call, subject, before = step.call, step.subject, written.before
        is_shown = subject is not None and before is not UNSET and shows_outcome(call, subject, before, reply)
        after, undoable = UNSET, None
        if step.can_be_undone:
            try:
                after, undoable = await look_after(
                    replace(written, after=reply if is_shown else UNSET), taken, status, reply
                )
            except Exception:  # The write is done, and must be recorded as that.
                logger.exception("%s: nothing could be kept for an undo", step.tool)
        is_settled = after is not UNSET
        if not (is_settled or (subject and subject.role == "removes")):
            if is_shown or subject is None or before is UNSET:
                after = UNSET if reply is None else reply
            elif step.is_acted_on_again:
                after = await _try_reading(written.executor, subject)
        undoable = undoable and replace(undoable, is_read_back=is_settled)
        return replace(build_effect(call, subject, before, after), undoable=undoable)

    async def _record(self, step: Outgoing, row: StepRow, sent: Sent, effect: Effect | None) -> None:
        kept = step.keep(sent)
        sealed = effect and seal_record(self.sealer, label_step(row.run, row.number), effect)
        note = sent.error.code if sent.error else ""
        ended = replace(row, state=sent.state, note=note, journal=kept.journal, effect=sealed)
        await self._ledger.record_step(self.lease.run, ended, step.summary, kept.ending)

    def _note_held(self, lease: Lease) -> None:
        self.lease = replace(lease, status="held")
        self._renewing = asyncio.create_task(self._keep_renewing())

    async def _keep_renewing(self) -> None:
        while True:
            await self._clock.sleep(_RENEWAL_SECONDS)
            with suppress(StoreError, Lost):
                await self._ledger.renew(self.lease, sorted(self._under_way))


async def wait_for_step(apis: Apis, step: StepRow, seconds: float) -> bool:
    """Whether a step that another holds has a known outcome within that time."""
    ledger, clock = apis.store.ledger, apis.store.clock
    give_up_at = clock.time() + seconds
    while step.state == "running" and clock.time() < give_up_at:
        await clock.sleep(_POLL_SECONDS)
        await ledger.check_claims(step.run)
        unsettled = await ledger.find_unsettled([step.digest])
        same = [each for each in unsettled if (each.run, each.number) == (step.run, step.number)]
        if not same:
            return True
        step = same[0]
    return False


async def wait_for_run(apis: Apis, run: Run, seconds: float) -> Run:
    """The run once it has stopped running, or as it is after that time. A single call gets it anew at each renewal."""
    ledger, clock = apis.store.ledger, apis.store.clock
    give_up_at, claimed_until = clock.time() + seconds, run.claimed_until
    while True:
        task = apis.in_flight.writes.get(run.key)
        if task and task.get_loop() is asyncio.get_running_loop():
            await asyncio.wait([task])
        state, until = await ledger.check_claims(run.key)
        if run.kind == "call" and until != claimed_until:
            give_up_at, claimed_until = clock.time() + seconds, until
        is_over = state != "running" or clock.time() > give_up_at
        if (is_over and task is None) or state not in (*WAITING, "running"):
            return await ledger.reread(run)
        await clock.sleep(_POLL_SECONDS)


def _describe_write(executor: Executor, step: Outgoing) -> Written:
    return Written(executor, step.call, step.within[0] if step.within else None, step.subject)


async def _try_reading(executor: Executor, subject: Subject | None) -> Any:
    """For a read that only spares a later step a conflict. UNSET if it fails."""
    with suppress(CallError):
        return await read_subject(executor, subject) if subject else UNSET
    return UNSET


def _explain_refusal(refusal: Conflict | Unreadable | Repeats) -> Sent:
    if isinstance(refusal, Conflict):
        message = f"{refusal.what} since this call was staged, so it was not sent."
        remediation = "Read the current state, and make the call again if it is still needed."
        return Sent("conflict", error=CallError("CONFLICT", message, remediation), conflict=refusal.lines)
    if isinstance(refusal, Repeats):
        message = "The same call is being sent elsewhere, or has an unknown outcome. It was not sent again."
        return Sent("conflict", error=CallError("CONFLICT", message), unsettled_at=refusal.earlier.at)
    cause = refusal.error
    message = f"What it acts on cannot be read now, so it was not sent. {cause.message}"
    error = cause.replace(message=message, remediation="Confirm it again later.", retryable=True, maybe_processed=False)
    return Sent("waiting", error=error)


def _settle_failure(call: Call, error: CallError, was_accepted: bool) -> Sent:
    """The error as it is shown and stored, and what it says about the write."""
    error = Redactor(secret_arguments(call)).error(error)  # An API that refuses a password may quote it.
    if was_accepted:
        remediation = "The API accepted the request, so do not send it again."
        return Sent("done", error=error.replace(retryable=False, remediation=remediation))
    if error.code == "OUTCOME_UNKNOWN" or (error.maybe_processed and error.code == "INTERNAL_ERROR"):
        return Sent("unknown", error=error.replace(retryable=False))
    return Sent("waiting" if error.retryable else "failed", error=error)
