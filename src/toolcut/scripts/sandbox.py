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
_NICENESS, _SECONDS_AT_FULL_PRIORITY = 19, 0.03
_WAIT_FOR_WORKER = 10
# Most steps end within this time, and waking the loop for each would cost as much again.
_SECONDS_OF_A_SHORT_STEP = 0.0004
_MOST_PRINTED = 1_000_000
_SUSPENSIONS_A_REQUEST = 20
_SLEEPS = ("system.sleep", "system.async_sleep")

# No other thread runs while Monty converts a value, so a long list goes in as pieces, which this code joins.
_PIECE_ITEMS = 2000
_HOST_CALL = """
async def _host_call(*arguments):
    # With no tasks to run meanwhile, a plain call saves one of the two exchanges with the host.
    answer, pieces = await _host_ask(*arguments) if _HAS_TASKS else _host_ask_now(*arguments)
    for piece in pieces:
        answer[1].extend(_host_piece(piece))
    return answer
"""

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
# Monty's threads are gone in such a process, and it has no way to start them again.
_FORKED = Raised("Unavailable", "Scripts cannot run in a process that was forked after its parent had run one.", None)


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
        self._worker_id: int | None = None
        self._snapshot: Any = None
        self._printed: list[str] = []
        self._printed_size = 0
        self._pieces: dict[str, list[Any]] = {}

    @property
    def printed(self) -> str:
        return "".join(self._printed)

    async def start(self, prelude: str, code: str) -> State:
        if _first_process() != os.getpid():
            return _FORKED
        _open_pool()  # Not on the script's thread, where several first scripts would each open one.
        caller = serving.get().caller
        try:
            async with asyncio.timeout(_WAIT_FOR_WORKER):
                await _workers.acquire(caller)
        except TimeoutError:
            return _BUSY
        self._stack.callback(_workers.release, caller)
        has_tasks = "asyncio" in code or "gather" in code
        if failure := await self._run(lambda: self._open_session(f"_HAS_TASKS = {has_tasks}{_HOST_CALL}{prelude}")):
            return failure
        return await self._run(lambda: self._advance(self._session.feed_start(code, print_callback=self._print)))

    async def resume(self, answers: dict[int, Any]) -> State:
        """Each answer is a tuple, whose second item is the data."""
        settled = {call_id: {"return_value": self._split(call_id, answer)} for call_id, answer in answers.items()}
        reply = settled if isinstance(self._snapshot, monty.FutureSnapshot) else next(iter(settled.values()))
        return await self._run(lambda: self._advance(self._snapshot.resume(reply)))

    async def evaluate(self, expression: str) -> Any:
        """An expression's value, once the script has finished."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._session.feed_run, expression)

    async def try_evaluate(self, expression: str) -> Any:
        """As `evaluate`, also once the script has failed. None if the expression fails too."""
        with suppress(monty.MontyError):
            return await self.evaluate(expression)
        return None

    def close(self) -> None:
        """Give the worker back as soon as it has stopped, which its own limits see to."""
        self._thread.submit(self._release)
        self._thread.shutdown(wait=False)

    def _release(self) -> None:
        # A snapshot holds the print callback, and so this object, in a cycle that the collector cannot see.
        self._snapshot = None
        self._stack.close()

    def _split(self, call_id: int, answer: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[str]]:
        """The answer without the items of a long list, and the names of the pieces that hold those."""
        kind, data, *rest = answer
        if not isinstance(data, list) or len(data) <= _PIECE_ITEMS:
            return answer, []
        pieces = {f"{call_id}:{at}": data[at : at + _PIECE_ITEMS] for at in range(0, len(data), _PIECE_ITEMS)}
        self._pieces |= pieces
        return (kind, [], *rest), list(pieces)

    async def _run(self, work: Callable[[], T]) -> T | Raised:
        """One step, on the script's thread. The loop waits for a short one, and a long one loses its priority."""

        def guarded() -> T | Raised:
            try:
                return work()
            except monty.MontyError as error:
                return _describe(error)
            except TimeoutError:
                return _BUSY

        await asyncio.sleep(0)  # Other calls get a turn, however short the steps are.
        running = self._thread.submit(guarded)
        with suppress(TimeoutError):
            return running.result(_SECONDS_OF_A_SHORT_STEP)
        lowering = asyncio.get_running_loop().call_later(_SECONDS_AT_FULL_PRIORITY, _lower_priority, self._worker_id)
        try:
            return await asyncio.wrap_future(running)
        finally:
            lowering.cancel()

    def _open_session(self, prelude: str) -> None:
        limits = self._limits
        checkout = _open_pool().checkout(
            limits={
                "max_feed_duration_secs": limits.script_cpu,
                "max_memory": limits.script_memory,
                "max_suspensions": (limits.script_requests + limits.script_writes) * _SUSPENSIONS_A_REQUEST,
                "max_total_sleep_secs": limits.script_seconds,
            },
            os_policy={"datetime": datetime.fromtimestamp(self._started_at, UTC), "random_start": {"seed": self._seed}},
        )
        self._session = self._stack.enter_context(checkout)
        self._worker_id = self._session.worker_pid
        self._session.feed_run(prelude)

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
            elif snapshot.function_name == "_host_piece" and snapshot.args:
                snapshot = snapshot.resume({"return_value": self._pieces.pop(str(snapshot.args[0]), [])})
            elif snapshot.function_name == "_host_ask_now" and not calls:
                self._snapshot = snapshot
                return Waiting([HostCall(snapshot.call_id, snapshot.args)])
            elif snapshot.function_name == "_host_ask":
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
def _first_process() -> int:
    return os.getpid()


@cache
def _open_pool() -> monty.Monty:
    stack = ExitStack()

    @atexit.register
    def close() -> None:
        if os.getpid() == _first_process():  # A forked process must not end its parent's workers.
            stack.close()

    # A worker keeps the memory that its largest script took, so each runs one script only.
    pool = monty.Monty(
        max_processes=_MOST_WORKERS, checkout_timeout=_WAIT_FOR_WORKER, max_checkouts_per_worker=1, pre_warm=1
    )
    return stack.enter_context(pool)


def _lower_priority(worker_id: int | None) -> None:
    """So that scripts in endless loops leave the cores to the process that serves everyone."""
    if worker_id and hasattr(os, "setpriority"):
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker_id, _NICENESS)
            # On Linux each thread has a priority of its own, and the script does not run on the first.
            for thread_id in os.listdir(f"/proc/{worker_id}/task"):
                os.setpriority(os.PRIO_PROCESS, int(thread_id), _NICENESS)


def _describe(error: monty.MontyError) -> Raised:
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
    # The prelude is the session's first input, and the script its second.
    lines = [frame.line for frame in frames if not frame.filename.endswith("-0>")]
    inner = error.exception()
    kind = "MemoryError" if isinstance(error, monty.MontyCrashedError) else type(inner).__name__
    return Raised(kind, str(inner), lines[-1] if lines else None)
