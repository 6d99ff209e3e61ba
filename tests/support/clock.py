"""A clock that tests can hurry."""

import asyncio
import time

from toolcut.common.clock import Clock


class FastClock(Clock):
    """Runs `speed` times as fast as the real one, from `start` or from now. `skip` moves it on at once."""

    def __init__(self, speed=1, start=None):
        self._speed = speed
        self._start = start or time.time()
        self._made_at = time.monotonic()
        self._skipped = 0

    def skip(self, seconds):
        self._skipped += seconds

    def time(self):
        return self._start + self.monotonic()

    def monotonic(self):
        return (time.monotonic() - self._made_at) * self._speed + self._skipped

    async def sleep(self, seconds):
        await asyncio.sleep(seconds / self._speed)
