"""A lock for each key, for tasks that may be on different event loops."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager

from toolcut.common.fork import renew_after_fork


class KeyedLock:
    """A lock for each key. It is no asyncio.Lock, which would belong to one loop."""

    def __init__(self) -> None:
        self.renew()
        renew_after_fork(self)

    def renew(self) -> None:
        self._taken: dict[str, Future[None]] = {}

    @asynccontextmanager
    async def take(self, key: str = "") -> AsyncIterator[None]:
        mine: Future[None] = Future()
        mine.set_running_or_notify_cancel()  # So that a waiter who gives up does not cancel it for the others.
        while (holder := self._taken.setdefault(key, mine)) is not mine:
            await asyncio.wrap_future(holder)
        try:
            yield
        finally:
            self._taken.pop(key, None)
            mine.set_result(None)
