"""Whom the running task works for. What all callers share, such as threads and the store, goes by it."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def patient_until(deadline: float) -> Iterator[None]:
    """A block that waits for the store only until `deadline`, on the loop's clock, since its answer is in hand."""
    usual, seconds_left = serving.get(), deadline - asyncio.get_running_loop().time()
    token = serving.set(usual._replace(patience=min(usual.patience, seconds_left)))
    try:
        yield
    finally:
        serving.reset(token)
