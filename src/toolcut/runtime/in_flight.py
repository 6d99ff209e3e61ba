"""The writes that are under way, which go on whatever becomes of their callers."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from toolcut.common.keyed_lock import KeyedLock
from toolcut.model.result import Result

T = TypeVar("T")


class InFlight:
    """The writes and the questions that one toolset has under way. It outlives a reload."""

    def __init__(self) -> None:
        self.writes: dict[str, asyncio.Task[Result | None]] = {}
        """By the key of their run."""
        self.questions = KeyedLock()
        self._tasks: set[asyncio.Task[Any]] = set()

    def detach(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `work` to its end whatever becomes of its caller. `drain` waits for it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def drain(self) -> None:
        """Wait for the writes that this loop still has in flight."""
        await asyncio.sleep(0)  # A call that was just cancelled has yet to detach its last step.
        loop = asyncio.get_running_loop()
        if tasks := [task for task in self._tasks.copy() if task.get_loop() is loop]:
            await asyncio.wait(tasks)

    async def run_write(self, key: str, work: Coroutine[Any, Any, Result | None]) -> Result | None:
        """Await `work`. A caller that gives up must not leave a sent write with no recorded outcome."""
        task = self.writes[key] = self.detach(work)
        task.add_done_callback(lambda _: self.writes.pop(key, None))
        return await asyncio.shield(task)
