"""`Toolset.reviews`: looking at runs and deciding on them from outside a call.

A server makes one as it starts, so the store's modules are imported only where they are used.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from msgspec import Struct

from toolcut.model.decisions import Decision, Verdict
from toolcut.store import Store
from toolcut.store.runs import Run
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.background import BackgroundApplier, find_caller
from toolcut.toolset.builtins.runs import find_run

if TYPE_CHECKING:
    from toolcut.store.decisions import Decider
    from toolcut.store.inbox import StepOutcome
    from toolcut.store.trail import Values


class Review(Struct, frozen=True):
    """A run with what was decided on it, and what has become of its steps."""

    run: Run
    verdicts: list[Verdict]
    steps: list[StepOutcome]
    latest_key: str
    """That of its job's last run. It is another if the job has gone on to a further plan."""


class StoredReviews:
    """The runs of one store. Its methods raise StoreError. Their caller decides who may use them."""

    def __init__(self, store: Store) -> None:
        self.store = store

    async def get(self, key: str) -> Review | None:
        from toolcut.store.inbox import list_outcomes

        ledger = self.store.ledger
        run = await ledger.get(key)
        if run is None:
            return None
        verdicts, steps = await self.store.decisions.list_for(key), await list_outcomes(self.store, key)
        return Review(run, verdicts, steps, (await ledger.find_latest(run)).key)

    async def decide(self, run: Run, decision: Decision, decider: Decider, restated: str | None = None) -> Run | None:
        """As `Decisions.decide`."""
        return await self.store.decisions.decide(run, decision, decider, restated)

    async def cancel(self, run: Run, decider: Decider) -> Run | None:
        """End a waiting run, or stop a running one after its present step. None if it has ended."""
        return await self.store.ledger.cancel(run, actor=decider.name, channel=decider.channel)

    async def can_act_for_caller(self, run: Run) -> bool:
        """Whether this process has the tools and the credential of a run's caller."""
        return False


class Reviews(StoredReviews):
    """The runs of a toolset's store, which the toolset can also apply."""

    def __init__(self, apis: ApiSet) -> None:
        super().__init__(apis.store)
        self._apis = apis
        self._applier: BackgroundApplier | None = None

    async def decide(self, run: Run, decision: Decision, decider: Decider, restated: str | None = None) -> Run | None:
        decided = await super().decide(run, decision, decider, restated)
        if self._applier:
            self._applier.wake()
        return decided

    async def can_act_for_caller(self, run: Run) -> bool:
        """A credential that came in a header is not kept."""
        return await find_caller(self._apis, run) is not None

    async def open_values(self, run: Run) -> dict[int, Values]:
        """What was read before and after each of its steps. Nothing without its caller's credential."""
        from toolcut.undo.values import open_values

        found = await find_caller(self._apis, run)
        if found is None:
            return {}
        view, caller = found
        sealer, _ = await find_run(view, caller, run.key)
        redactors = [own.credentials.redactor async for _, own in view.on_each_api(sealer.tool, caller)]
        return await open_values(self._apis, sealer, run, redactors)

    @asynccontextmanager
    async def serving(self, locate_page: Callable[[], Awaitable[str | None]] | None = None) -> AsyncIterator[None]:
        """A block in which each run that is approved outside a call gets applied. Every replica may have one.

        `locate_page` gives the review page's URL, for `review_url`. It is called when a run needs a person.
        """
        self._apis.notices.locate_page = locate_page
        self._applier = BackgroundApplier(self._apis)
        applying = asyncio.create_task(self._applier.keep_applying())
        try:
            yield
        finally:
            self._apis.notices.locate_page = self._applier = None
            applying.cancel()
            await asyncio.wait([applying])

    async def locate_page(self) -> str | None:
        """The review page's URL, if there is a page. It may be started for this."""
        return await self._apis.notices.find_page()
