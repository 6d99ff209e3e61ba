"""Pacing requests to one API: its rate and concurrency caps, and the pause after a 429."""

import asyncio
import math
import threading
import time
from contextlib import AbstractAsyncContextManager, nullcontext

from toolcut.common.per_loop import PerLoop
from toolcut.model.result import CallError
from toolcut.model.settings import Limits


class Throttle:
    def __init__(self, limits: Limits) -> None:
        self._interval = 1 / limits.rate if limits.rate else 0.0
        self._slots = PerLoop(lambda: asyncio.Semaphore(limits.concurrency or 1)) if limits.concurrency else None
        self._next_turn = 0.0
        self._booking = threading.Lock()
        self._paused: dict[str, float] = {}

    def slot(self) -> AbstractAsyncContextManager[object]:
        return self._slots.get() if self._slots else nullcontext()

    def pause(self, credential: str, seconds: float) -> None:
        """Hold back every call with this credential, since quotas go by credential."""
        now = time.monotonic()
        with self._booking:
            self._paused = {each: until for each, until in self._paused.items() if until > now}
            self._paused[credential] = max(self._paused.get(credential, 0), now + seconds)

    async def turn(self, credential: str, seconds_left: float) -> None:
        """Wait until a request may go. Raises at once when that would be after the deadline."""
        deadline = time.monotonic() + seconds_left
        while True:
            while (until := self._paused.get(credential, 0)) > time.monotonic():
                await asyncio.sleep(_wait_for(until, deadline))
            if not self._interval:
                return
            with self._booking:
                start = max(time.monotonic(), self._next_turn)
                wait = _wait_for(start, deadline)
                self._next_turn = start + self._interval
            await asyncio.sleep(wait)
            # A 429 may have come while this call stood in line.
            if self._paused.get(credential, 0) <= time.monotonic():
                return


def _wait_for(start: float, deadline: float) -> float:
    wait = start - time.monotonic()
    if start >= deadline:
        raise rate_limited("The API's rate limit leaves no time for this call.", wait, {})
    return wait


def rate_limited(message: str, wait: float, details: dict[str, object]) -> CallError:
    seconds = max(1, math.ceil(wait))
    details = {**details, "retry_after_seconds": seconds}
    return CallError("RATE_LIMITED", message, f"Call again in {seconds} seconds.", details=details, retryable=True)
