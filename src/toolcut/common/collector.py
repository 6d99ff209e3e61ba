"""Keeping the garbage collector away from work that makes many objects and no garbage."""

import asyncio
import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

from toolcut.common.turns import turns

_MANY_OBJECTS = 20_000
# Some Python versions freeze a few hundred objects themselves. More means that the host has.
_FROZEN_BY_PYTHON = 1000

_SECONDS_BETWEEN_LOOKS, _LONGEST_POSTPONEMENT = 0.03, 6
# Counts of young objects: what is worth a collection, and what only a large reply brings about.
_WORTH_COLLECTING, _TOO_MANY_TO_WALK = 10_000, 60_000
_COLLECTIONS_BEFORE_MIDDLE, _COLLECTIONS_BEFORE_FULL = 10, 50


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


async def collect_between_large_replies() -> None:
    """Take over the collector's timing until cancelled, in a process that is our own.

    Every caller waits while the collector walks a large reply, and the reply is gone a moment later.
    """
    gc.disable()
    last_small = time.monotonic()
    try:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            young, young_collections, middle_collections = gc.get_count()
            holds_large_reply = young > _TOO_MANY_TO_WALK or turns.is_at_work
            if holds_large_reply and time.monotonic() - last_small < _LONGEST_POSTPONEMENT:
                continue
            last_small = time.monotonic()
            if young < _WORTH_COLLECTING:
                continue
            if middle_collections >= _COLLECTIONS_BEFORE_FULL:
                gc.collect(2)
            else:
                gc.collect(1 if young_collections >= _COLLECTIONS_BEFORE_MIDDLE else 0)
    finally:
        gc.enable()
