"""Timing the garbage collector's work, which only the command line may do, since its process is its own."""

import asyncio
import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LOOKS = 0.03
_WORTH_COLLECTING, _BLOCKS_OF_A_LARGE_REPLY = 10_000, 150_000
# For each older generation: how many times its last collection's length must pass before the next.
_PAUSE_FOR_WORK = {1: 40, 2: 100}
_LONGEST_PAUSE, _LONGEST_POSTPONEMENT = 120, 10


@contextmanager
def uncollected() -> Iterator[None]:
    """Modules and descriptions stay for good, so the collector need not walk them, now or during calls."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


async def collect_in_short_steps() -> None:
    """Take over the collector's timing until cancelled.

    Every caller waits for a collection. So the young objects of a large reply are walked a few at a time, and older
    generations once the reply is gone, which it is in a moment.
    """
    gc.disable()
    schedule = _Schedule()
    try:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if generation := schedule.find_due_generation():
                schedule.collect(generation)
            elif gc.get_count()[0] >= _WORTH_COLLECTING:
                gc.collect(0)
    finally:
        gc.enable()


class _Schedule:
    """When each of the older generations is next collected."""

    def __init__(self) -> None:
        self._due_at = dict.fromkeys(_PAUSE_FOR_WORK, time.monotonic())
        self._usual_blocks = sys.getallocatedblocks()

    def find_due_generation(self) -> int | None:
        now, counts = time.monotonic(), gc.get_count()
        # A generation has nothing new until the one before it has been collected.
        due = [generation for generation, at in self._due_at.items() if counts[generation] and at <= now]
        if not due:
            return None
        oldest = max(due)
        may_wait = now < self._due_at[oldest] + _LONGEST_POSTPONEMENT
        return None if may_wait and self._holds_large_reply() else oldest

    def collect(self, generation: int) -> None:
        began = time.monotonic()
        gc.collect(generation)
        ended = time.monotonic()
        self._due_at[generation] = ended + min(_PAUSE_FOR_WORK[generation] * (ended - began), _LONGEST_PAUSE)
        self._usual_blocks = sys.getallocatedblocks()

    def _holds_large_reply(self) -> bool:
        return sys.getallocatedblocks() > self._usual_blocks + _BLOCKS_OF_A_LARGE_REPLY
