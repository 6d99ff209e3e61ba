"""The sandbox, behind a small interface. It is Monty, an interpreter in a worker process with no files or network."""

from __future__ import annotations

import asyncio
import atexit
import os
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import pydantic_monty as monty

from toolcut.common.serving import serving
from toolcut.common.slots import Slots
from toolcut.model.settings import Limits
from toolcut.scripts.library import Library, LibraryEnded
from toolcut.scripts.modules import find_source
from toolcut.scripts.waits import Waits

T = TypeVar("T")

_MOST_WORKERS, _MOST_WORKERS_OF_A_CALLER = 32, 8
_NICENESS, _SECONDS_AT_FULL_PRIORITY = 19, 0.03
_WAIT_FOR_WORKER = 10
# Most steps end within this time, and waking the loop for each would cost as much again.
_SECONDS_OF_A_SHORT_STEP = 0.0004
_MOST_PRINTED = 1_000_000
_ASKS_A_REQUEST = 20
_MOST_SUSPENSIONS = 10_000_000
# Each step has a much shorter limit of its own, but Monty needs this one in order to count CPU time.
_LONGEST_STEP = 86_400
_CLOCKS = ("datetime.now", "date.today", "time.time")
_HOST_FUNCTIONS = ("ask", "ask_now", "piece", "needs_value", "library", "wait", "wake")
_SCRIPT_FILE = "<python-input-1>"  # The prelude is the session's first input.

# No other thread runs while Monty converts a value, so a long list goes in as pieces, which `inside/_calls.py` joins.
_PIECE_ITEMS = 2000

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


class _Sleeping(NamedTuple):
    """Nothing can happen before the script has slept this many seconds in all."""

    until: float


State = Waiting | Finished | Raised | NeedsValue
_Stop = State | _Sleeping

_OUT_OF_TIME = Raised("TimeoutError", "the script has used up its time", None)
_BUSY = Raised("Busy", "Too many scripts are running. Try again shortly.", None)
# Monty's threads are gone in such a process, and it has no way to start them again.
_FORKED = Raised("Unavailable", "Scripts cannot run in a process that was forked after its parent had run one.", None)


class Sandbox:
    """One run of one script, with a clock of its own and a fixed seed, so that another run goes alike."""

    def __init__(self, limits: Limits, started_at: float, seed: str) -> None:
        self._limits = limits
        self._seed = seed
        self._waits = Waits(started_at)
        self._library = Library(limits, seed)
        self._seconds_left = max(limits.script_seconds, limits.script_cpu)
        self._asks_left = (limits.script_requests + limits.script_writes) * _ASKS_A_REQUEST
        self._step: Future[Any] | None = None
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
        if failure := await self._run(partial(self._open_session, prelude, code)):
            return failure
        return await self._go_on(partial(self._feed, code))

    async def resume(self, answers: dict[int, Any]) -> State:
        """Each answer is a tuple, whose second item is the data."""
        settled = {call_id: {"return_value": self._split(call_id, answer)} for call_id, answer in answers.items()}
        reply = settled if isinstance(self._snapshot, monty.FutureSnapshot) else next(iter(settled.values()))
        return await self._go_on(partial(self._snapshot.resume, reply))

    async def evaluate(self, expression: str) -> Any:
        """An expression's value, once the script has finished."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._session.feed_run, expression)

    async def try_evaluate(self, expression: str) -> Any:
        """As `evaluate`, also once the script has failed. None if the expression fails too."""
        with suppress(monty.MontyError):
            return await self.evaluate(expression)
        return None

    def close(self) -> None:
        """Give the worker back, and end it first if it is still computing."""
        if self._step and not self._step.done():
            self._library.kill()
            if self._worker_id:
                with suppress(OSError):
                    os.kill(self._worker_id, signal.SIGTERM)
        self._thread.submit(self._release)
        self._thread.shutdown(wait=False)

    def _release(self) -> None:
        # A snapshot holds the print callback, and so this object, in a cycle that the collector cannot see.
        self._snapshot = None
        self._library.close()
        self._stack.close()

    def _split(self, call_id: int, answer: tuple[Any, ...]) -> tuple[tuple[Any, ...], list[str]]:
        """The answer without the items of a long list, and the names of the pieces that hold those."""
        kind, data, *rest = answer
        if not isinstance(data, list) or len(data) <= _PIECE_ITEMS:
            return answer, []
        pieces = {f"{call_id}:{at}": data[at : at + _PIECE_ITEMS] for at in range(0, len(data), _PIECE_ITEMS)}
        self._pieces |= pieces
        return (kind, [], *rest), list(pieces)

    async def _go_on(self, resume: Callable[[], Any]) -> State:
        """Run, and sleep where the script does, until it ends or waits for a tool."""
        while isinstance(state := await self._run(partial(self._advance, resume)), _Sleeping):
            if state.until > self._limits.script_seconds:
                return Raised("SleepError", f"a script may sleep for {self._limits.script_seconds:g} s in all", None)
            await asyncio.sleep(state.until - self._waits.slept)
            self._waits.slept = state.until
            resume = self._end_sleep
        return state

    def _end_sleep(self) -> Any:
        is_async = isinstance(self._snapshot, monty.FutureSnapshot)
        return self._snapshot if is_async else self._snapshot.resume({"return_value": None})

    async def _run(self, work: Callable[[], T]) -> T | Raised:
        """One step, on the script's thread. The loop waits for a short one, and a long one loses its priority."""

        def guarded() -> T | Raised:
            try:
                return work()
            except monty.MontyError as error:
                return _describe(error)
            except TimeoutError:
                return _BUSY
            except LibraryEnded as ended:
                return Raised("Unavailable", str(ended), None) if ended.args else _OUT_OF_TIME

        await asyncio.sleep(0)  # Other calls get a turn, however short the steps are.
        if self._seconds_left <= 0:
            return _OUT_OF_TIME
        began = time.monotonic()
        self._step = step = self._thread.submit(guarded)
        try:
            return step.result(_SECONDS_OF_A_SHORT_STEP)
        except TimeoutError:
            return await self._wait_for(step)
        finally:
            self._seconds_left -= time.monotonic() - began

    async def _wait_for(self, step: Future[T]) -> T | Raised:
        """With a limit of its own, since on a busy machine a little CPU time can take very long."""
        lowering = asyncio.get_running_loop().call_later(_SECONDS_AT_FULL_PRIORITY, self._give_way)
        try:
            async with asyncio.timeout(self._seconds_left):
                return await asyncio.wrap_future(step)
        except TimeoutError:
            return _OUT_OF_TIME
        finally:
            lowering.cancel()

    def _give_way(self) -> None:
        _lower_priority(self._worker_id)
        _lower_priority(self._library.process_id)

    def _open_session(self, prelude: str, code: str) -> None:
        host = {name: _name_function(name) for name in _HOST_FUNCTIONS} | {"HAS_TASKS": "asyncio" in code}
        checkout = _open_pool().checkout(
            limits={
                "max_feed_duration_secs": self._limits.script_cpu,
                "max_memory": self._limits.script_memory,
                "max_suspensions": _MOST_SUSPENSIONS,
            },
            assert_message_annotations=False,
            os_policy={
                # Monty cannot ask the host from everywhere, so it keeps a clock that will not move.
                "datetime": "call_host" if "sleep" in code else self._waits.now,
                "sleep": "call_host",
                "random_start": {"seed": self._seed},
            },
            external_modules={"_host": monty.ExternalModule(host)},
        )
        self._session = self._stack.enter_context(checkout)
        self._worker_id = self._session.worker_pid
        self._session.feed_run(prelude, os=self._read_file)

    def _feed(self, code: str) -> Any:
        return self._session.feed_start(code, print_callback=self._print, os=self._read_file)

    def _read_file(self, *, name: str, args: tuple[Any, ...], **_: Any) -> Any:
        """Only for imports, since `_advance` passes on no other call."""
        source = find_source(str(args[0]), self._library) if name == "Path.read_text" else None
        if source is None:
            raise FileNotFoundError(args[0])
        return source

    def _advance(self, resume: Callable[[], Any]) -> _Stop:
        """Run until the script ends, or every task of it waits for the host."""
        calls: list[HostCall] = []
        snapshot = resume()
        while not isinstance(snapshot, monty.MontyComplete):
            self._snapshot = snapshot
            if isinstance(snapshot, monty.NameLookupSnapshot):
                snapshot = snapshot.resume()
            elif isinstance(snapshot, monty.FutureSnapshot):
                snapshot = self._settle(snapshot, calls)
            elif snapshot.is_os_function:
                snapshot = self._serve_system(snapshot)
            else:
                snapshot = self._serve_host(snapshot, calls)
            if isinstance(snapshot, _Stop):
                return snapshot
        # A task that was started and never awaited would otherwise lose its calls in silence.
        return Raised("RuntimeError", "a task was never awaited", None) if calls else Finished(snapshot.output)

    # Each of these gives the next snapshot, or the state in which the script stops for now.

    def _settle(self, snapshot: monty.FutureSnapshot, calls: list[HostCall]) -> Any:
        pending = set(snapshot.pending_call_ids)
        if ready := self._waits.take_ready(pending):
            return snapshot.resume({call_id: {"return_value": None} for call_id in ready})
        waking = None if calls else self._waits.find_next_waking(pending)
        return Waiting(calls) if waking is None else _Sleeping(waking)

    def _serve_system(self, snapshot: monty.FunctionSnapshot) -> Any:
        name, arguments = str(snapshot.function_name), snapshot.args
        if name == "import":
            return snapshot.resume_auto()
        if name in _CLOCKS:
            return snapshot.resume({"return_value": self._waits.read_clock(name, arguments)})
        if name == "time.sleep":
            return _Sleeping(self._waits.slept + arguments[0])
        if name == "asyncio.sleep":
            self._waits.add_sleeper(snapshot.call_id, arguments[0])
            return snapshot.resume({"future": ...})
        return snapshot.resume_not_handled()

    def _serve_host(self, snapshot: monty.FunctionSnapshot, calls: list[HostCall]) -> Any:
        name, arguments = str(snapshot.function_name), snapshot.args
        match name.removeprefix("_host."), arguments:
            case "needs_value", _:
                return NeedsValue()
            case "piece", [piece]:
                return snapshot.resume({"return_value": self._pieces.pop(str(piece), [])})
            case "ask" | "ask_now", _ if self._asks_left <= 0:
                return Raised("RuntimeError", "the script made too many calls", None)
            case "ask_now", _ if not calls:
                self._asks_left -= 1
                return Waiting([HostCall(snapshot.call_id, arguments)])
            case "ask", _:
                self._asks_left -= 1
                calls.append(HostCall(snapshot.call_id, arguments))
                return snapshot.resume({"future": ...})
            case "library", [path, by_position, by_name]:
                return snapshot.resume(self._library.call(path, by_position, by_name))
            case "wait", [queue]:
                self._waits.add_waiter(snapshot.call_id, str(queue))
                return snapshot.resume({"future": ...})
            case "wake", [queue]:
                self._waits.wake(str(queue))
                return snapshot.resume({"return_value": None})
        return snapshot.resume({"exception": NameError(f"name '{name}' is not defined")})

    def _print(self, _stream: str, text: str) -> None:
        self._printed_size += len(text)
        if self._printed_size > _MOST_PRINTED:
            raise OverflowError(f"the script printed more than {_MOST_PRINTED:,} characters")
        self._printed.append(text)


def fields_of(value: Any) -> tuple[str, dict[str, Any]] | None:
    """The class and the attributes of an object of the script's own."""
    return (value.name, dict(value.attributes)) if isinstance(value, monty.MontyClassProxy) else None


def _name_function(name: str) -> Callable[[], None]:
    """A function of the module `_host`. Only its name counts, since `_serve_host` answers its calls."""

    def function() -> None:
        raise NotImplementedError(name)

    function.__name__ = name
    return function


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
        max_processes=_MOST_WORKERS,
        checkout_timeout=_WAIT_FOR_WORKER,
        max_checkouts_per_worker=1,
        pre_warm=1,
        execution_clock="cpu" if sys.platform == "linux" else "wall",
        request_timeout=_LONGEST_STEP,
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
    if isinstance(error, monty.MontyCrashedError) and error.timed_out:
        return _OUT_OF_TIME
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
    lines = [frame.line for frame in frames if frame.filename == _SCRIPT_FILE]
    inner = error.exception()
    kind = "MemoryError" if isinstance(error, monty.MontyCrashedError) else type(inner).__name__
    return Raised(kind, str(inner), lines[-1] if lines else None)
