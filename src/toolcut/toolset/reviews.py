"""`Toolset.reviews`: deciding on runs from outside a call, and applying them in their caller's absence."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

import msgspec
from msgspec import Struct

from toolcut.common.errors import StoreError
from toolcut.model.decisions import Decision, Verdict
from toolcut.model.result import CallError, Result
from toolcut.model.tool import CONFIRM_CALL
from toolcut.runtime.call import Caller
from toolcut.store.decisions import Decider
from toolcut.store.runs import WAITING, Identity, Run, StepRow
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.builtins.listing import open_view
from toolcut.toolset.builtins.runs import find_run
from toolcut.toolset.view import View

logger = logging.getLogger("toolcut")

_POLL_SECONDS = 1.0
_RUNS_AT_ONCE = 4
_FIRST_WAIT, _LONGEST_WAIT, _MOST_TRIES = 2.0, 300.0, 50


class Review(Struct, frozen=True):
    """A run with what was decided on it, and what has become of its steps."""

    run: Run
    verdicts: list[Verdict]
    steps: list[StepRow]
    latest_key: str
    """That of its job's last run. It is another if the job has gone on to a further plan."""


class Reviews:
    """The runs of one toolset's store. Its methods raise StoreError. Their caller decides who may use them."""

    def __init__(self, apis: ApiSet) -> None:
        self._apis = apis
        self._store = apis.store
        self._applying: dict[str, asyncio.Task[None]] = {}
        self._tries: dict[str, int] = {}
        self._not_ours: set[str] = set()

    def offer_page(self, locate: Callable[[], Awaitable[str | None]] | None) -> None:
        """Say how to get the review page's URL, for `review_url`. It is asked for when a run first needs a person."""
        self._apis.notices.locate_page = locate

    async def get(self, key: str) -> Review | None:
        ledger = self._store.ledger
        run = await ledger.get(key)
        if run is None:
            return None
        verdicts, steps = await self._store.decisions.list_for(key), await ledger.steps_of(key)
        return Review(run, verdicts, steps, (await ledger.find_latest(run)).key)

    async def decide(self, run: Run, decision: Decision, decider: Decider, restated: str | None = None) -> Run | None:
        """As `Decisions.decide`."""
        return await self._store.decisions.decide(run, decision, decider, restated)

    async def cancel(self, run: Run, decider: Decider) -> Run | None:
        """End a waiting run, or stop a running one after its present step. None if it has ended."""
        ledger = self._store.ledger
        return await ledger.cancel(await ledger.find_latest(run), actor=decider.name, channel=decider.channel)

    async def can_act_for_caller(self, run: Run) -> bool:
        """Whether this process has the credential of a run's caller. One that came in a header is not kept."""
        return await self._find_caller(run) is not None

    async def keep_applying(self) -> None:
        """Apply each run that is approved outside a call, until cancelled. Every replica may do so."""
        try:
            while True:
                try:
                    # Opening the store takes longer than all the rest of a start.
                    due = await self._store.ledger.list_due() if self._store.may_have_runs else []
                except StoreError:
                    due = []
                self._not_ours.intersection_update(due)
                for key in due:
                    if key not in self._applying and key not in self._not_ours and len(self._applying) < _RUNS_AT_ONCE:
                        self._applying[key] = asyncio.create_task(self._apply(key))
                await self._store.clock.sleep(_POLL_SECONDS)
        finally:
            for task in self._applying.values():
                task.cancel()  # It pauses after its present step, and stays due.

    async def _apply(self, key: str) -> None:
        ledger = self._store.ledger
        try:
            await ledger.check_claims(key)
            run = await ledger.get(key)
            found = await self._find_caller(run) if run and run.state == "approved" else None
            if run and found:
                result = await self._call_as(*found, CONFIRM_CALL, {"idempotency_key": key})
                await self._schedule(await ledger.reread(run), result)
            elif run and run.state == "approved":
                self._not_ours.add(key)
        except StoreError as error:
            logger.warning("The run %s waits: %s", key, error)
        finally:
            del self._applying[key]

    async def _schedule(self, run: Run, result: Result) -> None:
        """Try a paused run again later if that may help. Otherwise it waits for its caller."""
        tries = self._tries.pop(run.key, 0)
        if run.state not in WAITING or result.error is None:
            return
        if not result.error["retryable"] or tries >= _MOST_TRIES:
            await self._store.ledger.set_due(run, None)
            return
        self._tries[run.key] = tries + 1
        asked_for = result.error.get("details", {}).get("retry_after_seconds", 0)
        wait = max(asked_for, min(_FIRST_WAIT * 2**tries, _LONGEST_WAIT))
        await self._store.ledger.set_due(run, self._store.clock.time() + wait)

    async def _find_caller(self, run: Run) -> tuple[View, Caller] | None:
        identity = msgspec.json.decode(run.identity, type=Identity) if run.identity else Identity()
        view, caller = open_view(self._apis, identity.scope), Caller(identity.context, identity.scope, is_absent=True)
        try:
            await find_run(view, caller, run.key)
        except CallError:
            return None
        return view, caller

    async def _call_as(self, view: View, caller: Caller, name: str, arguments: dict[str, str]) -> Result:
        tool = view.built_ins[name]
        return await view.executor_of(tool).call(tool, arguments, caller)
