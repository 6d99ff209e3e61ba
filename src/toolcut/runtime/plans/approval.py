"""Getting the decisions that a run needs: from a rule, from the host's person, or from someone elsewhere."""

import asyncio
import inspect
import logging
import traceback

from toolcut.model.decisions import Decision, describe_missing, would_count
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Limits
from toolcut.model.staged import Approve
from toolcut.model.tool import CHANGE, IRREVERSIBLE
from toolcut.runtime.call import Call
from toolcut.runtime.plans.results import pending_result
from toolcut.runtime.plans.sending import Apis
from toolcut.store.decisions import BadDecision, Decider
from toolcut.store.runs import Run

logger = logging.getLogger("toolcut")


class Approval:
    """The deciding part of the gate. A decision gives the run once it may go, and otherwise the answer."""

    def __init__(self, apis: Apis, limits: Limits) -> None:
        self._apis = apis
        self._ledger = apis.store.ledger
        self._decisions = apis.store.decisions
        self._clock = apis.store.clock
        self._limits = limits

    async def decide_staged(self, call: Call, run: Run) -> Run | Result:
        """For a run that this very call staged, or found staged."""
        if run.state == "pending" and run.is_repeat:
            # Nobody is asked yet, because a host that approves by rule would send it twice without a look.
            return await self._leave_waiting(call, run, ask=False)
        if run.state == "pending" and run.heading.needs:
            run = await self._ask(call, await self._delegate(run))
            if run.state == "pending":
                return await self._leave_waiting(call, run)
        elif run.state == "approved" and call.caller.approve is None and not (run.has_begun or run.is_delegated):
            # `toolcut approve` only records the approval; `confirm_call` runs it.
            return pending_result(run, ask=False)
        return await self._wait_out_window(call, run)

    async def decide_confirmed(self, call: Call, run: Run) -> Run | Result:
        """For a run whose key the model has given to `confirm_call`."""
        await self._check_expiry(run)
        if run.state == "pending" and run.heading.needs:
            run = await self._ask(call, await self._delegate(run))
        if run.state == "pending" and run.heading.needs and call.caller.approve and run.level <= CHANGE:
            # A host that can ask does not take the model's word in place of an answer.
            return await self._leave_waiting(call, run)
        if run.state == "pending" and not run.takes_models_word:
            missing, how, _ = await self._announce(run)
            message = f"This runs only once it is approved by {missing}."
            return CallError("APPROVAL_REQUIRED", message, how).to_result(run.shown)
        return await self._wait_out_window(call, run)

    async def _check_expiry(self, run: Run) -> None:
        if run.is_overdue(self._clock.time()):
            await self._ledger.drop(run.key, "expired")
            raise CallError("EXPIRED", "This call has expired.")

    async def _delegate(self, run: Run) -> Run:
        if any(need.people for need in run.heading.needs):
            return run
        return await self._decisions.delegate(run) or await self._ledger.reread(run)

    async def _ask(self, call: Call, run: Run) -> Run:
        """The run after the host's person has answered. Parallel calls that share it share one answer."""
        caller = call.caller
        if caller.approve is None or run.state != "pending":
            return run
        decider = Decider(caller.approver or caller.name, caller.channel, bool(caller.approver), is_in_call=True)
        async with self._apis.in_flight.questions.take(run.key):
            run = await self._ledger.reread(run)
            if run.state != "pending" or not await self._has_a_say(run, decider):
                return run
            answer = await _get_answer(call, caller.approve, run)
            if answer is None:
                return await self._ledger.reread(run)
            await self._check_expiry(await self._ledger.reread(run) if run.is_overdue(self._clock.time()) else run)
            decision = answer if isinstance(answer, Decision) else Decision(answer is True)
            try:
                return await self._decisions.decide(run, decision, decider) or await self._ledger.reread(run)
            except BadDecision as error:
                logger.error("%s: the approval callback's answer is wrong: %s", run.tool, error)
                raise CallError(
                    "INTERNAL_ERROR", f"The host's answer is wrong, so nothing was sent: {error}."
                ) from None

    async def _has_a_say(self, run: Run, decider: Decider) -> bool:
        needs = run.heading.needs
        if not any(need.by or need.people > 1 for need in needs):
            return True
        return would_count(
            needs, await self._decisions.list_for(run.key), decider.name, is_approver=decider.is_approver
        )

    async def _leave_waiting(self, call: Call, run: Run, *, ask: bool = True) -> Result:
        if run.takes_models_word:
            return pending_result(run, ask=ask)
        missing, how, url = await self._announce(run)
        more = {"needs": f"Approval by {missing}. {how}", **({"review_url": url} if url else {})}
        return pending_result(run, ask=ask, more=more)

    async def _announce(self, run: Run) -> tuple[str, str, str | None]:
        """Tell the approvers that a run waits. Gives whom it waits for, how they approve, and its page."""
        needs = run.heading.needs
        verdicts = await self._decisions.list_for(run.key) if len(needs) > 1 or needs[0].people > 1 else []
        url = await self._apis.notices.announce(run)
        # Not the store's URL, which may hold a password.
        command = f"`toolcut approve {run.key}`" + (" with this toolset's --store" if self._apis.store.url else "")
        how = f"Ask the user to {f'open {url}' if url else f'run {command}'}, then call confirm_call."
        return describe_missing(needs, verdicts), how, url

    async def _wait_out_window(self, call: Call, run: Run) -> Run:
        if run.state == "approved" and run.level == IRREVERSIBLE:
            window = self._limits.cancel_window
            try:
                await self._clock.sleep(min(window, (run.approved_at or 0) + window - self._clock.time()))
            except asyncio.CancelledError:
                if run.due_at is None:
                    # Ctrl-C or a host's stop button. Left approved, the model could run it later on its own.
                    dropping = self._ledger.drop(run.key, "cancelled", actor=call.caller.name, channel="interrupt")
                    self._apis.in_flight.detach(dropping)
                raise
        return run


async def _get_answer(call: Call, approve: Approve, run: Run) -> object:
    try:
        # A plain function may block on a prompt, so it gets a thread.
        is_async = inspect.iscoroutinefunction(approve)
        asked = approve(run.shown) if is_async else await asyncio.to_thread(approve, run.shown)
        return await asked if inspect.isawaitable(asked) else asked
    except Exception:
        cause = call.credentials.redactor.text(traceback.format_exc())
        logger.error("%s: the approval callback failed: %s", run.tool, cause)
        raise CallError("INTERNAL_ERROR", "Asking for approval failed, so nothing was sent.") from None
