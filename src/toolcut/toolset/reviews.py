"""`Toolset.reviews`: looking at runs and deciding on them from outside a call.

A server makes one as it starts, so the store's modules are imported only where they are used.
"""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.decisions import Decision, Verdict
from toolcut.model.result import Result
from toolcut.model.staged import LOCAL_USER
from toolcut.model.tool import UNDO_CALL
from toolcut.store import Store
from toolcut.store.runs import Event, Run
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.background import BackgroundApplier, find_caller
from toolcut.toolset.builtins.runs import find_run

if TYPE_CHECKING:
    from toolcut.store.decisions import Decider
    from toolcut.store.inbox import Entry, StepOutcome
    from toolcut.store.trail import Values
    from toolcut.toolset.undo_reports import UndoReport

ASKED = "asked"
"""The event of an undo that names who had it staged for its caller."""

_NO_TOOLSET = "this page was started without a SOURCE, so it has no tools and no credential"
_NOT_THE_CALLERS = "this server lacks the tool or the credential that its caller used, such as one sent in a header"
_MOST_REASONS = 5


class Review(Struct, frozen=True):
    """A run with what was decided on it, and what has become of its steps."""

    run: Run
    verdicts: list[Verdict]
    steps: list[StepOutcome]
    latest: Run
    """Its job's last run. That is another if the job has gone on to a further plan."""
    acts: list[Event]
    """Who has asked for it in its caller's place, and who has cancelled it."""
    undos: list[Entry]
    undo_report: UndoReport | None
    """Its own if it is an undo, and otherwise that of its last undo that has ended."""


class StoredReviews:
    """The runs of one store. Its methods raise StoreError. Their caller decides who may use them."""

    def __init__(self, store: Store) -> None:
        self.store = store

    async def get(self, key: str) -> Review | None:
        from toolcut.store.inbox import list_outcomes, list_undos

        ledger = self.store.ledger
        run = await ledger.get(key)
        if run is None:
            return None
        verdicts, steps = await self.store.decisions.list_for(key), await list_outcomes(self.store, key)
        latest, undos = await ledger.find_latest(run), await list_undos(self.store, run.root)
        acts, report = await self._list_acts(run), await self._find_undo_report(run, undos)
        return Review(run, verdicts, steps, latest, acts, undos, report)

    async def decide(self, run: Run, decision: Decision, decider: Decider, restated: str | None = None) -> Run | None:
        """As `Decisions.decide`."""
        return await self.store.decisions.decide(run, decision, decider, restated)

    async def cancel(self, run: Run, decider: Decider) -> Run | None:
        """End a waiting run, or stop a running one after its present step. None if it has ended."""
        return await self.store.ledger.cancel(run, actor=decider.name, channel=decider.channel)

    async def undo(self, run: Run, decider: Decider) -> str:
        """Stage the undo of a run's job as its caller, and give the key of that. Raises ToolcutError if it cannot."""
        raise ToolcutError(_NO_TOOLSET)

    async def find_obstacle(self, run: Run) -> str:
        """Why this process cannot act for a run's caller. It is empty if it can."""
        return _NO_TOOLSET

    async def _list_acts(self, run: Run) -> list[Event]:
        history = self.store.ledger.history
        asked = await history(10, key=run.key, event=ASKED) if run.undoes else []
        cancelled = await history(10, key=run.key, event="cancelled") if run.state == "cancelled" else []
        return [event for event in (*asked, *cancelled) if event.channel]

    async def _find_undo_report(self, run: Run, undos: list[Entry]) -> UndoReport | None:
        done = [each.key for each in undos if each.state == "done"]
        if not (run.undoes or done):
            return None
        from toolcut.toolset.undo_reports import read_undo_report

        undo = run if run.undoes else await self.store.ledger.get(done[-1])
        if undo is None or undo.result is None:
            return None
        return await read_undo_report(self.store, undo.owner, jsontext.decode(undo.result))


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

    async def undo(self, run: Run, decider: Decider) -> str:
        found = await find_caller(self._apis, run)
        if found is None:
            raise ToolcutError(_NOT_THE_CALLERS)
        view, caller = found
        if caller.user:  # Without one, this would rename the caller, and the rules for them would not apply.
            caller = replace(caller, context={**caller.context, LOCAL_USER: decider.name})
        tool = view.built_ins[UNDO_CALL]
        result = await view.executor_of(tool).call(tool, {"run": run.key}, caller)
        if result.confirmation is None:
            raise ToolcutError(_explain_no_undo(result))
        key: str = result.confirmation["confirmation_method"]["params"]["idempotency_key"]
        level, now = result.confirmation["level"], self.store.clock.time()
        note = f"undo of {run.root}"
        await self.store.ledger.log(
            Event(now, key, ASKED, UNDO_CALL, level, caller.name, decider.name, decider.channel, note)
        )
        return key

    async def find_obstacle(self, run: Run) -> str:
        return "" if await find_caller(self._apis, run) else _NOT_THE_CALLERS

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


def _explain_no_undo(result: Result) -> str:
    if result.error:
        return str(result.error["message"])
    reasons = Counter(each.get("reason") for each in result.data.get("steps", ()) if isinstance(each, dict))
    commonest = "; ".join(reason for reason, _ in reasons.most_common(_MOST_REASONS) if reason)
    return f"no step can be undone now ({commonest})" if commonest else "no step can be undone now"
