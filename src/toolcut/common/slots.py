"""A semaphore that is fair between callers, for tasks that may be on different event loops."""

import asyncio
import heapq
import itertools
import threading
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager

from toolcut.common.fork import renew_after_fork


class Slots:
    """`total` slots, of which one caller holds at most `share`. A free one goes to the caller that holds fewest."""

    def __init__(self, total: int, share: int | None = None) -> None:
        self._total = total
        self._share = share or total
        self._arrivals = itertools.count()
        self.renew()
        renew_after_fork(self)

    def renew(self) -> None:
        self._lock = threading.RLock()
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, list[tuple[float, int, Future[None]]]] = {}

    @asynccontextmanager
    async def take(self, caller: str) -> AsyncIterator[None]:
        await self.acquire(caller)
        try:
            yield
        finally:
            self.release(caller)

    async def acquire(self, caller: str, rank: float = 0) -> None:
        """Wait for a slot. Among one caller's waiters, the lowest `rank` goes first, and then the earliest."""
        with self._lock:
            if self._has_room(caller):
                self._held[caller] += 1
                return
            granted: Future[None] = Future()
            heapq.heappush(self._waiting.setdefault(caller, []), (rank, next(self._arrivals), granted))
        try:
            await asyncio.wrap_future(granted)
        except asyncio.CancelledError:
            if not granted.cancel():
                self.release(caller)
            raise

    def release(self, caller: str) -> None:
        """Give a slot back, from any thread."""
        with self._lock:
            self._held[caller] -= 1
            if self._held[caller] <= 0:
                del self._held[caller]
            while ready := list(filter(self._has_room, self._waiting)):
                self._grant(min(ready, key=self._held.__getitem__))

    def _has_room(self, caller: str) -> bool:
        return self._held[caller] < self._share and self._held.total() < self._total

    def _grant(self, caller: str) -> None:
        queue = self._waiting.pop(caller)
        _, _, granted = heapq.heappop(queue)
        if queue:
            self._waiting[caller] = queue  # Now at the back, so that callers take turns.
        if granted.set_running_or_notify_cancel():
            self._held[caller] += 1
            granted.set_result(None)
