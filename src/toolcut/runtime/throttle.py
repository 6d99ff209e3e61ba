"""Pacing requests to one API: its rate and concurrency caps, and the pause after a 429."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext

from toolcut.model.result import CallError
from toolcut.model.settings import Limits
from toolcut.wire.per_loop import PerLoop


class Throttle:
    def __init__(self, limits: Limits) -> None:
        self._interval = 1 / limits.rate if limits.rate else 0.0
        self._slots = PerLoop(lambda: asyncio.Semaphore(limits.concurrency or 1)) if limits.concurrency else None
        self._next_turn = 0.0
        self._paused: dict[str, float] = {}

    def slot(self) -> AbstractAsyncContextManager[object]:
        return self._slots.get() if self._slots else nullcontext()

    def pause(self, credential: str, seconds: float) -> None:
        """Hold back every call with this credential, since quotas go by credential."""
        now = time.monotonic()
        self._paused = {each: until for each, until in self._paused.items() if until > now}
        self._paused[credential] = max(self._paused.get(credential, 0), now + seconds)

    async def turn(self, credential: str, seconds_left: float) -> None:
        """Wait until a request may go. Raises at once when that would be after the deadline."""
        if not self._interval and credential not in self._paused:
            return
        now = time.monotonic()
        start = max(now, self._next_turn, self._paused.get(credential, 0))
        if start - now >= seconds_left:
            raise rate_limited("The API's rate limit leaves no time for this call.", start - now, {})
        self._next_turn = start + self._interval if self._interval else 0.0
        await asyncio.sleep(start - now)


def rate_limited(message: str, wait: float | None, details: dict[str, object]) -> CallError:
    if wait is None:
        return CallError("RATE_LIMITED", message, details=details, retryable=True)
    seconds = max(1, round(wait))
    details = {**details, "retry_after_seconds": seconds}
    return CallError("RATE_LIMITED", message, f"Call again in {seconds} seconds.", details=details, retryable=True)
