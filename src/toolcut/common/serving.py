"""Whom the running task works for. What all callers share, such as threads and the store, goes by it."""

import math
from contextvars import ContextVar
from typing import NamedTuple


class Serving(NamedTuple):
    caller: str = ""
    since: float = 0
    """When the call began, on the monotonic clock."""
    patience: float = math.inf
    """The most seconds that one wait for the store may take."""


_NOBODY = Serving()

serving: ContextVar[Serving] = ContextVar("serving", default=_NOBODY)
