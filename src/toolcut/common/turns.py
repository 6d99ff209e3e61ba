"""A thread that works on one caller's large reply, taking turns with the calls of others.

Each call on the loop is several times slower beside a busy thread. So while other callers are about, the thread works
for a moment and then rests, and no queue of their calls builds up. A caller who is alone loses no time.
"""

import threading
import time

_SECONDS_OF_A_TURN = 0.004
_REST_FOR_WORK = 2
# A long step without a pause, such as one regular expression, is not paid for in full.
_LONGEST_REST = 0.1
_SECONDS_OF_COMPANY = 0.5


class _Turn(threading.local):
    began_at: float | None = None
    """None on a thread that must never rest, such as the loop's."""


class _Turns:
    def __init__(self) -> None:
        self._turn = _Turn()
        self._caller: str | None = None
        self._company_until = 0.0

    def note_caller(self, caller: str) -> None:
        """Say that work is being done for `caller`."""
        if self._caller is not None and caller != self._caller:
            self._company_until = time.monotonic() + _SECONDS_OF_COMPANY
        self._caller = caller

    def begin(self) -> None:
        """Say that the present thread may rest."""
        self._turn.began_at = time.monotonic()

    def make_way(self) -> None:
        """Rest, if this thread's turn is over. For long work to call between its pieces."""
        if self._turn.began_at is None:
            return
        now = time.monotonic()
        worked = now - self._turn.began_at
        if worked < _SECONDS_OF_A_TURN:
            return
        if now < self._company_until:
            time.sleep(min(_REST_FOR_WORK * worked, _LONGEST_REST))
        self.begin()


turns = _Turns()
