"""Working on large data away from the event loop, so that other calls go on meanwhile."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Any, TypeVar

from toolcut.common.collector import collector_paused
from toolcut.common.serving import serving
from toolcut.common.slots import Slots
from toolcut.common.switching import switching_quickly

T = TypeVar("T")

LARGE = 256_000
"""From this many bytes, work on JSON takes more than a few milliseconds."""
_HUGE = 4_000_000
_ITEMS_FREED_AT_ONCE = 2000
# A busy thread slows each of the loop's calls, so in company a caller rests this many times as long as they worked.
_REST_FOR_WORK = 2


class _Company:
    """When work was last done for one caller right after another's."""

    def __init__(self) -> None:
        self.changed_at = 0.0
        self._caller = ""

    def note(self, caller: str) -> None:
        if caller != self._caller:
            self._caller, self.changed_at = caller, time.monotonic()


_company = _Company()

# Few, since each busy thread takes turns with the loop at the interpreter's lock.
# There are two lanes, so that work of a moment never waits for work of seconds.
_large_lane = Slots(4, share=1)
_huge_lane = Slots(2, share=1)


async def offload(size: int, work: Callable[[], T], deadline: float | None = None) -> T:
    """The result of `work` on `size` bytes: at once if those are few, and otherwise from a thread.

    Raises TimeoutError if its turn has not come by `deadline`, on the loop's clock.
    """
    call = serving.get()
    _company.note(call.caller)
    if size < LARGE:
        return work()
    lane = _huge_lane if size >= _HUGE else _large_lane
    async with asyncio.timeout_at(deadline):
        # The oldest call goes first. Otherwise all would be decoded, and held, before any had ended.
        await lane.acquire(call.caller, call.since)
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        began = time.monotonic()
        try:
            with collector_paused(), switching_quickly():
                result = work()
            outcome.set_result(result)
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            # Only now, even if the caller gave up long ago.
            if lane is _huge_lane and _company.changed_at > began:
                rest = threading.Timer(_REST_FOR_WORK * (time.monotonic() - began), lane.release, [call.caller])
                rest.start()
            else:
                lane.release(call.caller)

    try:
        threading.Thread(target=copy_context().run, args=(run,), name="toolcut-shaping", daemon=True).start()
    except RuntimeError:
        lane.release(call.caller)
        raise
    return await asyncio.wrap_future(outcome)


def free_gradually(items: list[Any]) -> None:
    """Hold a long list's items a little longer than the list, and let them go between the loop's other work."""
    if len(items) > _ITEMS_FREED_AT_ONCE:
        asyncio.get_running_loop().call_soon(_free_some, items.copy())


def _free_some(items: list[Any]) -> None:
    del items[-_ITEMS_FREED_AT_ONCE:]
    if items:
        asyncio.get_running_loop().call_soon(_free_some, items)
