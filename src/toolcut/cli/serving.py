"""What the commands that serve until they are stopped have in common."""

import asyncio
import logging
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from toolcut.cli.output import say


def start_log() -> None:
    logging.basicConfig(handlers=[_EscapedLog()], format="%(message)s")


def run_until_stopped(serving: Coroutine[Any, Any, None]) -> None:
    from uvicorn.loops.auto import auto_loop_factory

    with (
        suppress(KeyboardInterrupt, asyncio.CancelledError),
        asyncio.Runner(loop_factory=auto_loop_factory()) as runner,
    ):
        runner.run(serving)


def cancel_on_sigterm() -> None:
    """Clients end their servers this way, and a write in flight must still get its outcome recorded."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task is not None
    signal.signal(signal.SIGTERM, lambda *_: task.done() or loop.call_soon_threadsafe(task.cancel))


class _EscapedLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        lines = text.split("\n") if record.exc_info else [text]
        for line in lines:
            say(line, err=True)
