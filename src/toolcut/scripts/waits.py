"""What the tasks of a script wait for, apart from tools: time to pass, and each other."""

import heapq
from collections import defaultdict, deque
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any


class Waits:
    """The clock moves only by the sleeps that were asked for, so every pass of a script sees the same times."""

    def __init__(self, started_at: float) -> None:
        self._start = datetime.fromtimestamp(started_at, UTC)
        self.slept = 0.0
        self._sleepers: list[tuple[float, int]] = []
        self._queues: defaultdict[str, deque[int]] = defaultdict(deque)
        self._woken: list[int] = []

    @property
    def now(self) -> datetime:
        return self._start + timedelta(seconds=self.slept)

    def read_clock(self, function: str, arguments: tuple[Any, ...]) -> Any:
        if function == "datetime.now":
            return self.now.astimezone(arguments[0]) if arguments[0] else self.now.replace(tzinfo=None)
        return self.now.date() if function == "date.today" else self._start.timestamp() + self.slept

    def add_sleeper(self, call_id: int, seconds: float) -> None:
        heapq.heappush(self._sleepers, (self.slept + max(seconds, 0), call_id))

    def add_waiter(self, call_id: int, queue: str) -> None:
        self._queues[queue].append(call_id)

    def wake(self, queue: str) -> None:
        if self._queues[queue]:
            self._woken.append(self._queues[queue].popleft())

    def take_ready(self, pending: Collection[int]) -> list[int]:
        """Those of the `pending` calls that need wait no longer."""
        ready, self._woken = self._woken, []
        while self._sleepers and self._sleepers[0][0] <= self.slept:
            ready.append(heapq.heappop(self._sleepers)[1])
        return [call_id for call_id in ready if call_id in pending]

    def find_next_waking(self, pending: Collection[int]) -> float | None:
        """As a value of `slept`."""
        while self._sleepers and self._sleepers[0][1] not in pending:  # Its task was cancelled.
            heapq.heappop(self._sleepers)
        return self._sleepers[0][0] if self._sleepers else None
