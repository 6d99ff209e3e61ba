"""The host's own standard library, as one run of a script calls it."""

import math
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

from toolcut.model.settings import Limits
from toolcut.scripts import library_process

# What the interpreter itself may need in order to start. The rest may hold credentials.
_PASSED_ON = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class LibraryEnded(Exception):
    """The library's process has used up its time or, with a message, could not start."""


class Library:
    """Its process starts at the first call. Only `kill` may be called from another thread."""

    def __init__(self, limits: Limits, seed: str) -> None:
        self._settings = seed, math.ceil(limits.script_cpu), limits.script_memory
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def process_id(self) -> int | None:
        return self._process.pid if self._process else None

    def call(self, path: Any, arguments: Any, keywords: Any) -> Any:
        """A dict with `return_value`, or with `exc_type` and `message`. Raises LibraryEnded."""
        try:
            request = pickle.dumps(pickle.dumps((path, arguments, keywords)))
        except (pickle.PicklingError, TypeError, RecursionError):
            return {"exc_type": "NotImplementedError", "message": "the sandbox does not support such an argument"}
        try:
            if self._process is None:
                self._process = _start_process()
                request = pickle.dumps(self._settings) + request
            assert self._process.stdin and self._process.stdout
            self._process.stdin.write(request)
            self._process.stdin.flush()
            return library_process.MessageReader(self._process.stdout).load()
        except (OSError, EOFError, pickle.UnpicklingError, NotImplementedError):
            raise LibraryEnded from None

    def kill(self) -> None:
        if self._process:
            self._process.kill()

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()


def _start_process() -> subprocess.Popen[bytes]:
    if getattr(sys, "frozen", False):  # Its executable is the application, and no interpreter.
        raise LibraryEnded("This needs a Python interpreter, which the host does not have.")
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"TZ": "UTC0"}
    command = [sys.executable, "-I", library_process.__file__]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    except OSError as error:
        raise LibraryEnded(f"This needs a Python process, which could not start: {error.strerror}.") from None
