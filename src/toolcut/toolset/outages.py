"""Trying again the APIs whose descriptions could not be fetched."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress

from toolcut.common.errors import ToolcutError
from toolcut.toolset.apis import ApiSet

logger = logging.getLogger("toolcut")

# The pause between tries is this share of the outage so far.
_PAUSE_SHARE = 0.1
_LONGEST_PAUSE = 30
_LONGEST_WAIT = 10


class Retrier:
    """Makes one try at a time, on a thread of its own, so that the other APIs' calls never wait for it."""

    def __init__(self, apis: ApiSet) -> None:
        self._apis = apis
        self._clock = apis.store.clock
        self._began_at = self._next_at = self._clock.monotonic()
        self._lock = threading.Lock()
        self._attempt: Future[None] | None = None

    def start(self) -> Future[None] | None:
        """The try that is under way, after beginning one if it is due."""
        if not self._apis.down:
            return None
        with self._lock:
            if self._attempt is None and self._clock.monotonic() >= self._next_at:
                self._attempt = Future()
                self._attempt.set_running_or_notify_cancel()  # A caller that gives up cannot cancel it.
                threading.Thread(target=self._try_all, args=(self._attempt,), daemon=True).start()
            return self._attempt

    def wait_sync(self) -> None:
        """Try now, if that is due, and wait a short while for the outcome."""
        if attempt := self.start():
            with suppress(TimeoutError):
                attempt.result(_LONGEST_WAIT)

    async def wait(self) -> None:
        """As `wait_sync`."""
        if attempt := self.start():
            await asyncio.wait([asyncio.wrap_future(attempt)], timeout=_LONGEST_WAIT)

    def _try_all(self, attempt: Future[None]) -> None:
        try:
            for wired in self._apis.down:
                with suppress(ToolcutError):  # It stays down, and its Problem has the cause.
                    logger.warning("%s is reachable now.", self._apis.recover(wired).api.title)
        finally:
            with self._lock:
                now = self._clock.monotonic()
                self._next_at = now + min((now - self._began_at) * _PAUSE_SHARE, _LONGEST_PAUSE)
                self._attempt = None
            attempt.set_result(None)
