"""Working on large data away from the event loop, so that other calls go on meanwhile."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Any, TypeVar

from toolcut.common.serving import serving
from toolcut.common.slots import Slots
from toolcut.common.turns import turns

T = TypeVar("T")

LARGE = 256_000
"""From this many bytes, work on JSON takes more than a few milliseconds."""
_HUGE = 4_000_000
_ITEMS_FREED_AT_ONCE = 2000

# Few, since each busy thread takes turns with the loop at the interpreter's lock.
# There are two lanes, so that work of a moment never waits for work of seconds.
_large_lane = Slots(4, share=1)
_huge_lane = Slots(2, share=1)


async def offload(size: int, work: Callable[[], T], deadline: float | None = None) -> T:
    """The result of `work` on `size` bytes: at once if those are few, and otherwise from a thread.

    Raises TimeoutError if its turn has not come by `deadline`, on the loop's clock.
    """
    call = serving.get()
    turns.note_caller(call.caller)
    if size < LARGE:
        return work()
    lane = _huge_lane if size >= _HUGE else _large_lane
    async with asyncio.timeout_at(deadline):
        # The oldest call goes first. Otherwise all would be decoded, and held, before any had ended.
        await lane.acquire(call.caller, call.since)
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        turns.begin()
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            lane.release(call.caller)  # Only now, even if the caller gave up long ago.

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
