"""Pacing requests to one API: its rate and concurrency caps, and the pause after a 429."""

import math
import threading
from contextlib import AbstractAsyncContextManager, nullcontext

from toolcut.common.clock import Clock
from toolcut.common.serving import serving
from toolcut.common.slots import Slots
from toolcut.model.result import CallError
from toolcut.model.settings import Limits

_NO_SLOT = nullcontext()


class Throttle:
    """The queue in front of one API."""

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self._clock = clock
        self._interval = 1 / limits.rate if limits.rate else 0.0
        self._slots = Slots(limits.concurrency) if limits.concurrency else None
        self._next_turn = 0.0
        self._booking = threading.Lock()
        self._paused: dict[str, float] = {}

    def slot(self) -> AbstractAsyncContextManager[object]:
        return self._slots.take(serving.get().caller) if self._slots else _NO_SLOT

    def pause(self, credential: str, seconds: float) -> None:
        """Hold back every call with this credential, since quotas go by credential."""
        now = self._clock.monotonic()
        with self._booking:
            self._paused = {each: until for each, until in self._paused.items() if until > now}
            self._paused[credential] = max(self._paused.get(credential, 0), now + seconds)

    async def wait_turn(self, credential: str, seconds_left: float) -> None:
        """Wait until a request may go. Raises at once when that would be after the deadline."""
        if not self._interval and credential not in self._paused:
            return
        deadline = self._clock.monotonic() + seconds_left
        while True:
            while (until := self._paused.get(credential, 0)) > self._clock.monotonic():
                await self._clock.sleep(self._seconds_until(until, deadline))
            if not self._interval:
                return
            with self._booking:
                start = max(self._clock.monotonic(), self._next_turn)
                wait = self._seconds_until(start, deadline)
                self._next_turn = start + self._interval
            await self._clock.sleep(wait)
            # A 429 may have come while this call stood in line.
            if self._paused.get(credential, 0) <= self._clock.monotonic():
                return

    def _seconds_until(self, start: float, deadline: float) -> float:
        wait = start - self._clock.monotonic()
        if start >= deadline:
            raise rate_limited(CallError("RATE_LIMITED", "The API's rate limit leaves no time for this call."), wait)
        return wait


def rate_limited(error: CallError, wait: float) -> CallError:
    """`error`, saying when to call again."""
    seconds = max(1, math.ceil(wait))
    told = error.with_details(retry_after_seconds=seconds)
    return told.replace(remediation=f"Call again in {seconds} seconds.", retryable=True)
