"""Resources that belong to one event loop, for a toolset that is used from several."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from toolcut.common.fork import abandon, renew_after_fork

T = TypeVar("T")


class PerLoop(Generic[T]):
    """Makes one resource for each loop that asks, and releases it on that loop."""

    def __init__(self, make: Callable[[], T], release: Callable[[T], Awaitable[object]] | None = None) -> None:
        self._make = make
        self._release = release
        self._held: dict[asyncio.AbstractEventLoop, tuple[T, asyncio.Task[None]]] = {}
        renew_after_fork(self)

    def renew(self) -> None:
        abandon(self._held)
        self._held = {}

    def get(self) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._held:
            resource = self._make()
            self._held[loop] = resource, loop.create_task(self._keep(loop, resource))
        return self._held[loop][0]

    async def close(self) -> None:
        current = asyncio.get_running_loop()
        for loop, (_, keeper) in list(self._held.items()):
            if loop is current:
                await asyncio.sleep(0)  # A task that is cancelled before it starts never reaches its `finally`.
                keeper.cancel()
                await asyncio.wait([keeper])
            elif loop.is_running():
                loop.call_soon_threadsafe(keeper.cancel)
            elif not loop.is_closed():
                # A framework's `run_sync` leaves its loop idle, and nothing else would run it again.
                keeper.cancel()
                await asyncio.to_thread(loop.run_until_complete, asyncio.wait([keeper]))

    async def _keep(self, loop: asyncio.AbstractEventLoop, resource: T) -> None:
        # `asyncio.run` cancels every task as it ends, which is the only notice that a loop is going away.
        try:
            await loop.create_future()
        finally:
            self._held.pop(loop, None)
            if self._release:
                await self._release(resource)
