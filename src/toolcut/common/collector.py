"""Keeping the garbage collector away from work that makes many objects and no garbage."""

import asyncio
import gc
import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 20_000
# Some Python versions freeze a few hundred objects themselves. More means that the host has.
_FROZEN_BY_PYTHON = 1000

_SECONDS_BETWEEN_LOOKS = 0.03
_WORTH_COLLECTING, _BLOCKS_OF_A_LARGE_REPLY = 10_000, 150_000
# For each older generation: how many times its last collection's length must pass before the next.
_PAUSE_FOR_WORK = {1: 40, 2: 100}
_LONGEST_PAUSE, _LONGEST_POSTPONEMENT = 120, 10


@contextmanager
def collector_paused() -> Iterator[None]:
    """For reading a description or a large reply, whose time collecting would double. Do not await inside it."""
    was_enabled, before = gc.isenabled(), gc.get_count()[0]
    if was_enabled:  # Otherwise another thread may be about to enable it, and nobody would do so again.
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # In this order, because counting frozen objects walks them.
            if gc.get_count()[0] - before > _MANY_OBJECTS and gc.get_freeze_count() < _FROZEN_BY_PYTHON:
                # This moves them to the oldest generation at once. Otherwise each younger one walks them all.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def hold_while_alive(owner: object, data: object) -> None:
    """Keep large `data` out of the cycle that its `owner` is in. It must not refer to the owner.

    What dies with a cycle is walked several times over. This way it is simply freed when the owner has gone.
    """
    weakref.finalize(owner, lambda _: None, data).atexit = False


async def collect_in_short_steps() -> None:
    """Take over the collector's timing until cancelled, in a process that is our own.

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
