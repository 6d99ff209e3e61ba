"""Bounding how many huge replies are held in memory at once, waiting to be worked on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from toolcut.common.serving import serving
from toolcut.common.slots import Slots

_HUGE = 8_000_000

_slots = Slots(8, share=2)
_admitted: ContextVar[list[str] | None] = ContextVar("admitted", default=None)


@contextmanager
def limit_intake() -> Iterator[None]:
    """Inside it, a huge reply waits for one of its caller's slots, and keeps that until the block ends."""
    admitted: list[str] = []
    token = _admitted.set(admitted)
    try:
        yield
    finally:
        _admitted.reset(token)
        for caller in admitted:
            _slots.release(caller)


async def admit(size: int) -> None:
    """Wait until a reply of at least `size` bytes may be read on."""
    if size >= _HUGE and (admitted := _admitted.get()) == []:
        call = serving.get()
        await _slots.acquire(call.caller, call.since)
        admitted.append(call.caller)
