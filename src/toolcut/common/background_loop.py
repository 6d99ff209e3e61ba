"""Running coroutines from synchronous code."""

import asyncio
import atexit
import threading
from collections.abc import Coroutine
from concurrent import futures
from typing import Any, TypeVar

from toolcut.common.errors import ToolcutError
from toolcut.common.fork import abandon, renew_after_fork

T = TypeVar("T")


class BackgroundLoop:
    """One background event loop, so that connections are reused and the caller's own loop, if any, is not needed."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        renew_after_fork(self)

    def renew(self) -> None:
        abandon(self._running)
        self._starting, self._running = threading.Lock(), None

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        loop, thread = self._running or self._start()
        if thread is threading.current_thread():
            work.close()
            raise ToolcutError("call_sync cannot be used from async code that toolcut runs; use `await call`")
        future = asyncio.run_coroutine_threadsafe(work, loop)
        try:
            return future.result()
        except KeyboardInterrupt:
            future.cancel()
            raise

    def stop(self) -> None:
        with self._starting:
            running, self._running = self._running, None
        if running:
            atexit.unregister(self.stop)
            running[0].call_soon_threadsafe(running[0].stop)
            running[1].join()

    def _start(self) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
        with self._starting:
            if self._running is None:
                loop = asyncio.new_event_loop()
                thread = threading.Thread(target=_serve, args=(loop,), name="toolcut", daemon=True)
                thread.start()
                self._running = loop, thread
                atexit.register(self.stop)  # A script that never closes its toolset still ends quietly.
            return self._running


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    # The runner's exit cancels what is left, which is what closes this loop's connections.
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on a thread of its own, since the caller may already be inside an event loop."""
    with futures.ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
