"""The sandbox, behind a small interface. It is Monty, an interpreter in a worker process with no files or network."""

from __future__ import annotations

import asyncio
import atexit
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

import pydantic_monty as monty

from toolcut.common.serving import serving
from toolcut.common.slots import Slots
from toolcut.model.settings import Limits

T = TypeVar("T")

_MOST_WORKERS, _MOST_WORKERS_OF_A_CALLER = 32, 8
_NICENESS = 10
_WAIT_FOR_WORKER = 10
_MOST_PRINTED = 1_000_000
_SUSPENSIONS_A_REQUEST = 20
_SLEEPS = ("system.sleep", "system.async_sleep")

_workers = Slots(_MOST_WORKERS, _MOST_WORKERS_OF_A_CALLER)


class HostCall(NamedTuple):
    id: int
    arguments: tuple[Any, ...]


class Waiting(NamedTuple):
    """The script can go on only when these calls, in the order that it made them, are answered."""

    calls: list[HostCall]


class Finished(NamedTuple):
    value: Any


class Raised(NamedTuple):
    kind: str
    message: str
    line: int | None


class NeedsValue(NamedTuple):
    """The script has to look at the result of a write that is only planned."""


State = Waiting | Finished | Raised | NeedsValue

_BUSY = Raised("Busy", "Too many scripts are running. Try again shortly.", None)


class Sandbox:
    """One run of one script, with a clock that stands still and a fixed seed, so that another run goes alike."""

    def __init__(self, limits: Limits, started_at: float, seed: str) -> None:
        self._limits = limits
        self._started_at = started_at
        self._seed = seed
        # Monty's own async interface can abort the process at exit, so its blocking one gets a thread.
        self._thread = ThreadPoolExecutor(1, "toolcut-script")
        self._stack = ExitStack()
        self._session: monty.MontySession
        self._snapshot: Any = None
        self._printed: list[str] = []
        self._printed_size = 0

    @property
    def printed(self) -> str:
        return "".join(self._printed)

    async def start(self, prelude: str, code: str) -> State:
        caller = serving.get().caller
        try:
            async with asyncio.timeout(_WAIT_FOR_WORKER):
                await _workers.acquire(caller)
        except TimeoutError:
            return _BUSY
        self._stack.callback(_workers.release, caller)
        return await self._run(lambda: self._start(prelude, code))

    async def resume(self, answers: dict[int, Any]) -> State:
        settled = {call_id: {"return_value": value} for call_id, value in answers.items()}
        return await self._run(lambda: self._advance(self._snapshot.resume(settled)))

    async def evaluate(self, expression: str) -> Any:
        """An expression's value, once the script has finished."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._session.feed_run, expression)

    def close(self) -> None:
        """Give the worker back as soon as it has stopped, which its own limits see to."""
        self._thread.submit(self._stack.close)
        self._thread.shutdown(wait=False)

    async def _run(self, work: Callable[[], State]) -> State:
        def guarded() -> State:
            try:
                return work()
            except monty.MontyError as error:
                return _describe(error)
            except TimeoutError:
                return _BUSY

        return await asyncio.get_running_loop().run_in_executor(self._thread, guarded)

    def _start(self, prelude: str, code: str) -> State:
        limits = self._limits
        checkout = _open_pool(os.getpid()).checkout(
            limits={
                "max_feed_duration_secs": limits.script_cpu,
                "max_memory": limits.script_memory,
                "max_suspensions": (limits.script_requests + limits.script_writes) * _SUSPENSIONS_A_REQUEST,
                "max_total_sleep_secs": limits.script_seconds,
            },
            os_policy={"datetime": datetime.fromtimestamp(self._started_at, UTC), "random_start": {"seed": self._seed}},
        )
        self._session = self._stack.enter_context(checkout)
        _lower_priority(self._session.worker_pid)
        self._session.feed_run(prelude)
        return self._advance(self._session.feed_start(code, print_callback=self._print))

    def _advance(self, snapshot: Any) -> State:
        """Run until the script ends, or every task of it waits for the host."""
        calls: list[HostCall] = []
        while not isinstance(snapshot, monty.MontyComplete):
            if isinstance(snapshot, monty.FutureSnapshot):
                self._snapshot = snapshot
                return Waiting(calls)
            if isinstance(snapshot, monty.NameLookupSnapshot):
                snapshot = snapshot.resume()
            elif snapshot.is_os_function and snapshot.function_name in _SLEEPS:
                time.sleep(snapshot.args[0])  # The pool has capped it, and counts it against the limit.
                snapshot = snapshot.resume({"return_value": None})
            elif snapshot.is_os_function:
                snapshot = snapshot.resume_not_handled()
            elif snapshot.function_name == "_host_needs_value":
                return NeedsValue()
            elif snapshot.function_name == "_host_call":
                calls.append(HostCall(snapshot.call_id, snapshot.args))
                snapshot = snapshot.resume({"future": ...})
            else:
                snapshot = snapshot.resume({"exception": NameError(f"name '{snapshot.function_name}' is not defined")})
        # A task that was started and never awaited would otherwise lose its calls in silence.
        return Raised("RuntimeError", "a task was never awaited", None) if calls else Finished(snapshot.output)

    def _print(self, _stream: str, text: str) -> None:
        self._printed_size += len(text)
        if self._printed_size > _MOST_PRINTED:
            raise OverflowError(f"the script printed more than {_MOST_PRINTED:,} characters")
        self._printed.append(text)


def fields_of(value: Any) -> tuple[str, dict[str, Any]] | None:
    """The class and the attributes of an object of the script's own."""
    return (value.name, dict(value.attributes)) if isinstance(value, monty.MontyClassProxy) else None


@cache
def _open_pool(process_id: int) -> monty.Monty:
    """One pool for each process, since a forked one must neither talk to its parent's workers nor end them."""
    stack = ExitStack()

    @atexit.register
    def close() -> None:
        if os.getpid() == process_id:
            stack.close()

    return stack.enter_context(monty.Monty(max_processes=_MOST_WORKERS, checkout_timeout=_WAIT_FOR_WORKER))


def _lower_priority(worker_id: int | None) -> None:
    """So that scripts in endless loops leave the cores to the process that serves everyone."""
    if worker_id and hasattr(os, "setpriority"):
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker_id, _NICENESS)


def _describe(error: monty.MontyError) -> Raised:
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
    # The prelude is the session's first input, and the script its second.
    lines = [frame.line for frame in frames if not frame.filename.endswith("-0>")]
    inner = error.exception()
    kind = "MemoryError" if isinstance(error, monty.MontyCrashedError) else type(inner).__name__
    return Raised(kind, str(inner), lines[-1] if lines else None)
