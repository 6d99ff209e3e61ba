"""Getting the decision that a run needs."""

import asyncio
import inspect
import logging
import traceback

from toolcut.model.result import CallError, Result
from toolcut.model.settings import Limits
from toolcut.model.staged import Approve
from toolcut.model.tool import HARMLESS, IRREVERSIBLE, SENSITIVE
from toolcut.runtime.call import Call
from toolcut.runtime.plans.results import pending_result
from toolcut.runtime.plans.sending import Apis
from toolcut.store.runs import Run

logger = logging.getLogger("toolcut")


class Approval:
    """The deciding part of the gate. A decision gives the run once it may go, and otherwise the answer."""

    def __init__(self, apis: Apis, limits: Limits) -> None:
        self._store = apis.store
        self._ledger = apis.store.ledger
        self._clock = apis.store.clock
        self._limits = limits
        self._in_flight = apis.in_flight

    async def decide_staged(self, call: Call, run: Run) -> Run | Result:
        """For a run that this very call staged, or found staged."""
        if run.state == "pending" and run.is_repeat:
            # Nobody is asked yet, because a host that approves by rule would send it twice without a look.
            return pending_result(run, ask=False)
        if run.state == "pending" and run.level > HARMLESS:
            run = await self._ask(call, run)
            if run.state == "pending":
                return pending_result(run)
        elif run.state == "approved" and call.caller.approve is None and not run.has_begun:
            # `toolcut approve` only records the approval; `confirm_call` runs it.
            return pending_result(run, ask=False)
        return await self._wait_out_window(call, run)

    async def decide_confirmed(self, call: Call, run: Run) -> Run | Result:
        """For a run whose key the model has given to `confirm_call`."""
        await self._check_expiry(run)
        run = await self._ask(call, run)
        if run.state == "pending" and run.level >= SENSITIVE:
            # Not the store's URL, which may hold a password.
            command = f"`toolcut approve {run.key}`"
            if self._store.url:
                command += " with this toolset's --store"
            remediation = f"Ask the user to run {command}, then call confirm_call again."
            message = f"A level {run.level} call runs only after a person approves it."
            return CallError("APPROVAL_REQUIRED", message, remediation).to_result(run.shown)
        if run.state == "pending" and call.caller.approve:
            # A host that can ask does not take the model's word in place of an answer.
            return pending_result(run)
        return await self._wait_out_window(call, run)

    async def _check_expiry(self, run: Run) -> None:
        if run.is_overdue(self._clock.time()):
            await self._ledger.drop(run.key, "expired")
            raise CallError("EXPIRED", "This call has expired.")

    async def _ask(self, call: Call, run: Run) -> Run:
        """The run after the host's person has answered. Parallel calls that share it share one answer."""
        if call.caller.approve is None or run.state != "pending":
            return run
        async with self._in_flight.questions.take(run.key):
            run = await self._ledger.reread(run)
            if run.state != "pending":
                return run
            answer = await _get_answer(call, call.caller.approve, run)
            if answer is None:
                return await self._ledger.reread(run)
            is_approved = answer is True  # Text such as "no" is truthy, and must not approve.
            if is_approved:
                await self._check_expiry(run)
            actor = str(call.caller.context.get("approver") or call.caller.user)
            verdict = run.build_verdict(self._clock.time(), actor, call.caller.channel, approved=is_approved)
            return await self._ledger.decide(verdict) or await self._ledger.reread(run)

    async def _wait_out_window(self, call: Call, run: Run) -> Run:
        if run.state == "approved" and run.level == IRREVERSIBLE:
            window = self._limits.cancel_window
            try:
                await self._clock.sleep(min(window, (run.approved_at or 0) + window - self._clock.time()))
            except asyncio.CancelledError:
                # Ctrl-C or a host's stop button. Left approved, the model could run it later on its own.
                dropping = self._ledger.drop(run.key, "cancelled", actor=call.caller.user, channel="interrupt")
                self._in_flight.detach(dropping)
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
