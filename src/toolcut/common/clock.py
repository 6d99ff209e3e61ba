"""The time, as one replaceable object."""

import asyncio
import time


class Clock:
    """The real clock. Expiry, backoff, pacing and the cancel window ask one, so that a test can pass its own.

    A call's deadline is not among them: that is on the event loop's clock, which timeouts and transports go by.
    """

    def time(self) -> float:
        """Seconds since the epoch, for times that are stored."""
        return time.time()

    def monotonic(self) -> float:
        """Seconds that never go back, for waits within one process."""
        return time.monotonic()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
