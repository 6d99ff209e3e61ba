"""Telling a client how a long call is getting on."""

import asyncio
import time

from toolcut.adapters.mcp.callers import Request

_SECONDS_BETWEEN = 1.0


class Progress:
    """The progress of one call."""

    def __init__(self) -> None:
        self._writes = ""

    @property
    def has_begun(self) -> bool:
        """Whether a plan's writes are under way."""
        return bool(self._writes)

    def note(self, done: int, planned: int) -> None:
        self._writes = f"; {done} of {planned} writes are done"

    async def report(self, request: Request) -> None:
        """Seconds so far. A client that resets its timeout on progress then outlasts retries and a person's answer."""
        started = time.monotonic()
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN)
            seconds = round(time.monotonic() - started, 1)
            await request.session.report_progress(seconds, message=f"Running for {seconds:.0f} s{self._writes}")
