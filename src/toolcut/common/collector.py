"""Keeping the garbage collector away from work that makes many objects and no garbage."""

import gc
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 10_000
# Some Python versions freeze a few hundred objects themselves. More means that the host has.
_FROZEN_BY_PYTHON = 1000


@contextmanager
def collector_paused() -> Iterator[None]:
    """For importing, or reading a description or a large reply, which collecting only slows. Do not await in it."""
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
