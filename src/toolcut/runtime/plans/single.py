"""A single write: a run of one step, which needs no driver."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import split_words
from toolcut.conventions.fields import is_own_id
from toolcut.conventions.verbs import CREATING_VERBS
from toolcut.model.message import Payload
from toolcut.model.plan import StepView
from toolcut.model.result import Result
from toolcut.model.staged import timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.plans.earlier_releases import is_outdated
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.question import ask_about_call
from toolcut.runtime.plans.records import (
    Draft,
    Plan,
    Seen,
    call_digest,
    freeze_call,
    open_staged_call,
    recall_seen,
    restore_call,
    seal,
    tool_digest,
)
from toolcut.runtime.plans.results import pack_result
from toolcut.runtime.plans.review import review_call
from toolcut.runtime.plans.rules import Write
from toolcut.runtime.plans.sending import (
    Apis,
    Applier,
    Kept,
    Outgoing,
    Sent,
    claim_seconds,
    wait_for_run,
    wait_for_step,
)
from toolcut.runtime.plans.staging import build_run, choose_slot, open_draft
from toolcut.runtime.plans.subjects import find_subject
from toolcut.runtime.records import PageRequest
from toolcut.store.runs import WAITING, Ending, Lease, Lost, Repeats, Run, State, new_id

_LONGEST_SUBJECT = 64


class SingleWrite:
    """The Job for one request."""

    def __init__(self, apis: Apis, call: Call) -> None:
        self.call = call
        self.report: dict[str, Any] = {}
        self._apis = apis
        self._ledger = apis.store.ledger
        self._clock = apis.store.clock
        self._executor = apis.executor_of(call.tool)
        self._lookout = Lookout()

    async def draft(self) -> Draft:
        view, seen = await review_call(self._executor, self.call, self._apis.rules.list_names(), self._lookout)
        return self._build_draft(view, Plan(call=freeze_call(self.call, seen)), None)

    async def stage(self) -> Run | Result:
        draft = open_draft(self.call) or await self.draft()
        is_plain = not draft.question.needs and not self.call.caller.context.get("intent")
        if is_plain and (result := await self._send_at_once(draft)):
            return result
        while True:
            mine = self._build_run(draft, is_kept=True)
            try:
                found = await self._ledger.add(mine, draft.question.summary)
            except Repeats as repeats:
                if not await wait_for_step(self._apis, repeats.earlier, self._executor.limits.deadline):
                    draft = self._add_warning(draft, repeats.earlier.at)
                continue
            if run := mine if found is mine else await self._share(found):
                return run

    async def apply(self, lease: Lease) -> Result | Run:
        run, in_flight = lease.run, self._apis.in_flight
        if run.key in in_flight.writes:
            return run
        staged = open_staged_call(self.call, run.digest, run.plan or b"")
        sending = self._send(lease, restore_call(self.call, staged), recall_seen(staged), "")
        return await in_flight.run_write(run.key, sending) or run

    async def _send_at_once(self, draft: Draft) -> Result | None:
        """For a call that needs no decision. None when an identical one has an unknown outcome."""
        run = replace(self._build_run(draft, is_kept=False), slot=None)
        lease = Lease(run=run, holder=run.key, seconds=claim_seconds(self._executor), status="unstored")
        seen = draft.plan.call.seen if draft.plan.call else None
        return await self._apis.in_flight.run_write(run.key, self._send(lease, self.call, seen, draft.question.summary))

    async def _send(self, lease: Lease, call: Call, seen: Seen | None, summary: str) -> Result | None:
        """None if it is another's to send."""
        applier, results = Applier(self._apis, lease, call), []

        def keep(sent: Sent | None) -> Kept:
            if sent is None:
                return Kept()
            results.append(self._build_result(call, applier.lease.run, sent))
            return Kept(ending=_end(call, applier.lease.run, sent, results[0]))

        if lease.status == "unstored":  # Nobody was asked, so what was read is still fresh.
            applier.lookout = self._lookout
        subject = find_subject(self._executor, call)
        step = Outgoing(
            number=1,
            call=call,
            tool=call.tool.name,
            summary=summary,
            keep=keep,
            finish=self._finish,
            subject=subject,
            seen=seen,
            can_be_undone=lease.run.views[0].undo != "none",
            just_read=seen.value if seen and lease.status == "unstored" else UNSET,
        )
        try:
            sent = await applier.send_step(step)
        except Lost:
            return None
        finally:
            applier.stop_renewing()
        if results:
            return results[0]
        return None if lease.status == "unstored" else await self._refuse(call, lease.run, sent)

    async def _finish(self, call: Call, request: PageRequest, payload: Payload) -> Result:
        return await self._executor.fitter.finish(call, await self._executor.answer(call, request, payload))

    async def _refuse(self, call: Call, run: Run, sent: Sent) -> Result | None:
        """For a write that was never claimed. None if what its check found was another's sending of it."""
        result = self._build_result(call, run, sent)
        if sent.state == "waiting":
            return result
        return result if await self._ledger.move(run.key, WAITING, _end(call, run, sent, result)) else None

    def _build_result(self, call: Call, run: Run, sent: Sent) -> Result:
        if sent.error is None:
            result: Result = sent.value
            return result
        return self._executor.explain(call, sent.error, {"run": run.root})

    def _build_run(self, draft: Draft, *, is_kept: bool) -> Run:
        """Unless it `is_kept` for later, its request need not be stored."""
        call, digest = self.call, call_digest(self.call)
        return build_run(
            self._apis,
            call,
            draft,
            "call",
            new_id("k", 16),
            digest=digest,
            slot=choose_slot(call, digest),
            tool_digest=tool_digest(call.tool),
            subject=_describe_subject(call),
            plan=seal(call, digest, jsontext.encode(draft.plan.call)) if is_kept else None,
        )

    def _add_warning(self, draft: Draft, sent_at: float) -> Draft:
        view = replace(draft.views[0], unknown_since=timestamp(sent_at))
        return self._build_draft(view, draft.plan, sent_at)

    def _build_draft(self, view: StepView, plan: Plan, warned_until: float | None) -> Draft:
        assert plan.call and plan.call.seen
        write = Write(self.call, before=plan.call.seen.value, is_unreadable=view.check == "unreadable")
        needs = self._apis.rules.judge_run([write], may_repeat=warned_until is not None)
        return Draft(replace(ask_about_call(self.call, view, {}), needs=needs), [view], plan, warned_until)

    async def _share(self, found: Run) -> Run | None:
        """The run that the same call already has, unless this call is to have one of its own."""
        if found.is_overdue(self._clock.time()) or is_outdated(self._executor, self.call, found):
            await self._ledger.drop(found.key, "expired")
            return None
        if await self._is_overtaken(found):
            await self._ledger.free_slot(found)
            return None
        if found.state == "running":
            found = await wait_for_run(self._apis, found, self._executor.limits.deadline)
        return None if found.state == "unknown" and found.slot is None else found

    async def _is_overtaken(self, run: Run) -> bool:
        """On, off and on again are three calls. Under one `intent`, the host has said that the third is the first."""
        if run.state not in WAITING or run.slot != run.digest:
            return False
        return any(_may_undo(later, run, self.call) for later in await self._ledger.staged_after(run))


def _end(call: Call, run: Run, sent: Sent, result: Result) -> Ending:
    note = sent.error.code if sent.error else ""
    if sent.state == "waiting" and run.slot is not None:
        return Ending("approved" if run.approved_at else "pending", note)
    states: dict[str, State] = {"done": "done", "unknown": "unknown"}
    state = states.get(sent.state, "failed")
    # A host's intent keeps its slot, which is what answers a resumed run with the first result.
    slot = run.slot if state == "done" and run.has_intent else None
    return Ending(state, note, {"result": pack_result(call, run, result), "plan": None, "slot": slot})


def _describe_subject(call: Call) -> str:
    """What a call acts on, as a digest of each id. One subject starts with another if it is the same, or a part."""
    ids = call.values.get("path") or {name: value for name, value in call.arguments.items() if is_own_id(name)}
    digests = (jsontext.digest(call.credentials.fingerprint, str(value))[:8] for value in ids.values())
    return "".join(digests)[:_LONGEST_SUBJECT]


def _may_undo(later: Run, run: Run, call: Call) -> bool:
    """Whether a call that was staged after `run` could undo it, so that staging `run` again is a new wish."""
    shorter, longer = sorted((later.subject, run.subject), key=len)
    if not longer.startswith(shorter) or (longer and not shorter):
        return False
    # Adding A, then B, and then A again is a repeat of the first.
    return later.tool != run.tool or CREATING_VERBS.isdisjoint(split_words(call.tool.name)[:2])
