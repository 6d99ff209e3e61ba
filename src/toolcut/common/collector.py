"""Keeping the garbage collector away from work that makes many objects and no garbage."""

import asyncio
import gc
import sys
import time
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


async def collect_in_short_steps() -> None:
    """Take over the collector's timing until cancelled, in a process that is our own.

    Every caller waits for a collection. So the young objects of a large reply are walked a few at a time, and older
    generations once the reply is gone, which it is in a moment.
    """
    gc.disable()
    due = dict.fromkeys(_PAUSE_FOR_WORK, time.monotonic())
    usual_blocks = sys.getallocatedblocks()
    try:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            began, counts = time.monotonic(), gc.get_count()
            # An older generation has nothing new until the one before it has been collected.
            generation = max((each for each in due if counts[each] and due[each] <= began), default=0)
            may_wait = generation and began < due[generation] + _LONGEST_POSTPONEMENT
            if may_wait and sys.getallocatedblocks() > usual_blocks + _BLOCKS_OF_A_LARGE_REPLY:
                generation = 0
            if generation or counts[0] >= _WORTH_COLLECTING:
                gc.collect(generation)
            if generation:
                ended, usual_blocks = time.monotonic(), sys.getallocatedblocks()
                due[generation] = ended + min(_PAUSE_FOR_WORK[generation] * (ended - began), _LONGEST_PAUSE)
    finally:
        gc.enable()
