"""Python's switch interval: how long a thread waits for the interpreter's lock before it asks for it.

Beside a busy thread, the loop waits that long after each of its system calls. Beside a busy loop, which lets go of the
lock and takes it again at every turn, a thread may not get to ask at all.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from toolcut.common.fork import renew_after_fork

_SWITCH_SECONDS = 0.00005


class _Switching:
    """The interval, which is short while any thread works for a call."""

    def __init__(self) -> None:
        self._usual = sys.getswitchinterval()
        self._busy = 0
        self._lock = threading.Lock()
        renew_after_fork(self)

    def renew(self) -> None:
        if self._busy:
            sys.setswitchinterval(self._usual)
        self._busy, self._lock = 0, threading.Lock()

    @contextmanager
    def quickly(self) -> Iterator[None]:
        with self._lock:
            if not self._busy:
                self._usual = sys.getswitchinterval()
                sys.setswitchinterval(min(self._usual, _SWITCH_SECONDS))
            self._busy += 1
        try:
            yield
        finally:
            with self._lock:
                self._busy -= 1
                if not self._busy:
                    sys.setswitchinterval(self._usual)


switching_quickly = _Switching().quickly
