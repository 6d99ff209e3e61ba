"""Bounding how many huge replies are held in memory at once, waiting to be worked on."""

from contextvars import ContextVar

from toolcut.common.serving import serving
from toolcut.common.slots import Slots

HUGE_REPLY = 8_000_000

_slots = Slots(8, share=2)
_admitted: ContextVar[list[str] | None] = ContextVar("admitted", default=None)


class LimitedIntake:
    """A block in which a huge reply waits for one of its caller's slots, and keeps that until the block ends."""

    def __enter__(self) -> None:
        self._admitted: list[str] = []
        self._token = _admitted.set(self._admitted)

    def __exit__(self, *_: object) -> None:
        _admitted.reset(self._token)
        for caller in self._admitted:
            _slots.release(caller)


async def admit() -> None:
    """Wait until a huge reply may be read on."""
    if (admitted := _admitted.get()) == []:
        call = serving.get()
        await _slots.acquire(call.caller, call.since)
        admitted.append(call.caller)
