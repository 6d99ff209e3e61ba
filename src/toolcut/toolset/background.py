"""Applying approved runs in their caller's absence."""

import asyncio
import logging
from contextlib import suppress

import msgspec

from toolcut.common.errors import StoreError
from toolcut.model.result import CallError, Result
from toolcut.model.tool import CONFIRM_CALL
from toolcut.runtime.call import Caller
from toolcut.store.lookout import Lookout
from toolcut.store.runs import WAITING, Identity, Run
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.builtins.listing import open_view
from toolcut.toolset.builtins.runs import find_run
from toolcut.toolset.view import View

logger = logging.getLogger("toolcut")

_POLL_SECONDS = 1.0
_RUNS_AT_ONCE = 4
_FIRST_WAIT, _LONGEST_WAIT, _MOST_TRIES = 2.0, 300.0, 50
# A run that is not this process's may become so, when an API comes up or a file is reloaded.
_SECONDS_SET_ASIDE = 30.0


class BackgroundApplier:
    """Takes up the runs of a toolset's store that are due."""

    def __init__(self, apis: ApiSet) -> None:
        self._apis = apis
        self._store = apis.store
        self._lookout = Lookout(apis.store.url)
        self._applying: dict[str, asyncio.Task[None]] = {}
        self._tries: dict[str, int] = {}
        self._aside_until: dict[str, float] = {}
        self._loop, self._woken = asyncio.get_running_loop(), asyncio.Event()

    def wake(self) -> None:
        """Look for due runs now. Any thread may call this."""
        self._loop.call_soon_threadsafe(self._woken.set)

    async def keep_applying(self) -> None:
        """Go on until cancelled. A run that is under way then pauses after its present step, and stays due."""
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._woken.wait()
                self._woken.clear()
                for key in await self._list_due():
                    if key not in self._applying and len(self._applying) < _RUNS_AT_ONCE:
                        self._applying[key] = asyncio.create_task(self._take_up(key))
        finally:
            for task in self._applying.values():
                task.cancel()
            await asyncio.gather(*self._applying.values(), return_exceptions=True)

    async def _list_due(self) -> list[str]:
        if not (self._store.may_have_runs or await asyncio.to_thread(self._lookout.finds_due_run)):
            return []
        try:
            due = await self._store.ledger.list_due()
        except StoreError:
            return []
        now = self._store.clock.monotonic()
        self._aside_until = {key: until for key, until in self._aside_until.items() if until > now}
        return [key for key in due if key not in self._aside_until]

    async def _take_up(self, key: str) -> None:
        try:
            await self._apply(key)
        except StoreError as error:
            logger.warning("The run %s waits: %s", key, error)
        except Exception:
            logger.exception("The run %s could not be applied.", key)
            self._set_aside(key)
        finally:
            del self._applying[key]

    async def _apply(self, key: str) -> None:
        ledger = self._store.ledger
        await ledger.check_claims(key)
        run = await ledger.get(key)
        if run is None or run.state != "approved":
            return
        found = await find_caller(self._apis, run)
        if found is None:
            self._set_aside(key)
            return
        view, caller = found
        tool = view.built_ins[CONFIRM_CALL]
        result = await view.executor_of(tool).call(tool, {"idempotency_key": key}, caller)
        await self._schedule(await ledger.reread(run), result)

    def _set_aside(self, key: str) -> None:
        self._aside_until[key] = self._store.clock.monotonic() + _SECONDS_SET_ASIDE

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


async def find_caller(apis: ApiSet, run: Run) -> tuple[View, Caller] | None:
    """A run's caller and their tools. None unless this process has the tool and the credential that staged it."""
    from toolcut.runtime.plans.earlier_releases import is_outdated

    identity = msgspec.json.decode(run.identity, type=Identity) if run.identity else Identity()
    if identity.scope is not None and identity.scope not in apis.settings.scopes:
        return None
    view, caller = open_view(apis, identity.scope), Caller(identity.context, identity.scope, is_absent=True)
    try:
        call, _ = await find_run(view, caller, run.key)
    except CallError:
        return None
    # Another toolset on the same store may have a tool of that name, and must not make the run expire.
    return None if is_outdated(view.executor_of(call.tool), call, run) else (view, caller)
