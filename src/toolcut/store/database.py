"""Transactions on SQLite or PostgreSQL, run off the event loop and within a time limit."""

import asyncio
import os
import socket
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import TypeVar
from weakref import WeakSet

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, OperationalError, SQLAlchemyError

from toolcut.common.errors import StoreError
from toolcut.common.fork import abandon, renew_after_fork
from toolcut.common.serving import serving
from toolcut.store.engines import SERVER_CONNECTIONS, is_in_memory, open_engine
from toolcut.store.migrations import prepare

T = TypeVar("T")

_LONGEST_WAIT = 15.0
# Even a call that is out of time has this long, which is ample for a store in good health.
_SHORTEST_WAIT = 1.5
_RETRY_SECONDS = 1
_LOCKED_RETRY_SECONDS = 0.005
_FAILURES = (SQLAlchemyError, sqlite3.Error, OSError)


class _Attempt:
    """One transaction, as its thread and its waiting caller both see it."""

    def __init__(self) -> None:
        self._is_given_up = False
        self._socket: socket.socket | None = None

    def give_up(self) -> None:
        """Keep it from committing, and wake its thread if that waits for a server."""
        self._is_given_up = True
        if watched := self._socket:
            with suppress(OSError):
                watched.shutdown(socket.SHUT_RDWR)

    def check(self) -> None:
        if self._is_given_up:
            raise StoreError("the store cannot be used: it is locked, or does not answer")

    @contextmanager
    def watch(self, connection: Connection) -> Iterator[None]:
        with socket.socket(fileno=socket.dup(connection.connection.fileno())) as self._socket:
            self.check()
            yield


class Database:
    """One store's connections, and the threads that use them."""

    def __init__(self, url: str | None, is_shared: bool) -> None:
        self._url = url
        self._is_shared = is_shared
        self._unreachable = (0.0, "")
        """Until when the last failure to connect stands, and its cause."""
        self._engines: dict[bool, Engine] = {}
        self.renew()
        renew_after_fork(self)
        if not is_shared:
            _files.add(self)

    def renew(self) -> None:
        if self._engines:
            abandon((self._engines, self._connections))
        self._engines = {}
        self._connections: dict[bool, Connection] = {}
        """To SQLite's file, by durability. Taking one from the pool would cost as much as a statement."""
        self._prepared: set[Engine] = set()
        self._attempts: set[_Attempt] = set()
        # SQLite takes one writer at a time, so more threads would only wait on its lock.
        self._threads = ThreadPoolExecutor(SERVER_CONNECTIONS if self._is_shared else 1, "toolcut-store")
        self._opening = threading.Lock()
        self._using_file = threading.RLock()

    async def run(self, work: Callable[[Connection], T], *, durable: bool = True, may_end_late: bool = False) -> T:
        """Run `work` in one transaction. A commit that is not `durable` may be lost in a power cut.

        Raises StoreError, also once the caller's patience is over. Only work that `may_end_late` then goes on.
        """
        loop, attempt = asyncio.get_running_loop(), _Attempt()
        seconds = min(max(serving.get().patience, _SHORTEST_WAIT), _LONGEST_WAIT)
        self._attempts.add(attempt)
        running = self._threads.submit(self._transact, work, durable, attempt)
        running.add_done_callback(lambda _: self._attempts.discard(attempt))
        outcome = asyncio.wrap_future(running)
        try:
            async with asyncio.timeout(seconds):
                return await (asyncio.shield(outcome) if may_end_late else outcome)
        except TimeoutError:
            if running.done() and not running.cancelled():
                return running.result()  # It was the loop that was late.
            if may_end_late:
                loop.call_later(_LONGEST_WAIT - seconds, attempt.give_up)
            else:
                attempt.give_up()
            raise StoreError(f"the store cannot be used: it is locked, or gave no answer in {seconds:.3g} s") from None
        except asyncio.CancelledError:
            loop.call_later(seconds, attempt.give_up)
            raise

    async def erase_old_pages(self) -> None:
        """Empty SQLite's log, which still holds rows that were deleted."""

        def checkpoint() -> None:
            give_up_at = time.monotonic() + _LONGEST_WAIT
            with self._using_file, suppress(*_FAILURES), closing(self._engine(True).raw_connection()) as connection:
                is_busy = True
                while is_busy and time.monotonic() < give_up_at:
                    is_busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        if not self._is_shared:
            await asyncio.get_running_loop().run_in_executor(self._threads, checkpoint)

    def close(self) -> None:
        give_up_at = time.monotonic() + _SHORTEST_WAIT
        while self._attempts and time.monotonic() < give_up_at:
            time.sleep(_LOCKED_RETRY_SECONDS)
        for attempt in self._attempts.copy():
            attempt.give_up()
        self._threads.shutdown()
        self._close_connections()
        for engine in self._engines.values():
            engine.dispose()

    def suspend(self) -> None:
        """Close SQLite's file until `resume`. It then opens again on first use."""
        self._using_file.acquire()
        self._close_connections()
        for engine in self._engines.values():
            if not is_in_memory(engine.url):
                engine.dispose()

    def resume(self) -> None:
        self._using_file.release()

    def _transact(self, work: Callable[[Connection], T], durable: bool, attempt: _Attempt) -> T:
        try:
            return self._on_server(work, attempt) if self._is_shared else self._on_file(work, durable, attempt)
        except _FAILURES as error:
            raise _unusable(error, "" if self._url else "; TOOLCUT_HOME must name a writable folder") from None
        except ModuleNotFoundError as error:
            raise StoreError(f"the store needs {error.name}: install toolcut[postgres]") from None

    def _on_file(self, work: Callable[[Connection], T], durable: bool, attempt: _Attempt) -> T:
        give_up_at = time.monotonic() + _LONGEST_WAIT
        while True:
            attempt.check()
            try:
                with self._using_file:
                    return self._commit(self._connect_to_file(durable), work, attempt)
            except (OperationalError, sqlite3.OperationalError) as error:
                if not _is_locked(error) or time.monotonic() > give_up_at:
                    raise
            time.sleep(_LOCKED_RETRY_SECONDS)

    def _on_server(self, work: Callable[[Connection], T], attempt: _Attempt, *, may_reconnect: bool = True) -> T:
        attempt.check()
        has_begun = False

        def begin_work(connection: Connection) -> T:
            nonlocal has_begun
            # The pool's own ping would come before the socket is watched, and wait for ever on a frozen server.
            connection.exec_driver_sql("SELECT 1")
            has_begun = True
            return work(connection)

        try:
            with self._connect_to_server() as connection, attempt.watch(connection):
                return self._commit(connection, begin_work, attempt)
        except DBAPIError as error:
            if has_begun or not (error.connection_invalidated and may_reconnect):
                raise
        return self._on_server(work, attempt, may_reconnect=False)

    def _commit(self, connection: Connection, work: Callable[[Connection], T], attempt: _Attempt) -> T:
        if connection.engine not in self._prepared:
            with connection.begin():
                prepare(connection)
            self._prepared.add(connection.engine)
        with connection.begin():
            result = work(connection)
            attempt.check()  # Its caller has been told that nothing happened.
            return result

    def _connect_to_file(self, durable: bool) -> Connection:
        if durable not in self._connections:
            self._connections[durable] = self._engine(durable).connect()
        return self._connections[durable]

    def _close_connections(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _connect_to_server(self) -> Connection:
        # While a server is away, calls that queue here would each wait out a timeout of their own.
        until, cause = self._unreachable
        if time.monotonic() < until:
            raise StoreError(cause)
        try:
            return self._engine(True).connect()
        except OperationalError as error:
            self._unreachable = time.monotonic() + _RETRY_SECONDS, str(_unusable(error))
            raise

    def _engine(self, durable: bool) -> Engine:
        with self._opening:
            if durable not in self._engines:
                self._engines[durable] = open_engine(self._url, durable)
            return self._engines[durable]


def _is_locked(error: Exception) -> bool:
    name: str = getattr(getattr(error, "orig", error), "sqlite_errorname", "")
    return name.startswith("SQLITE_BUSY")


def _unusable(error: Exception, hint: str = "") -> StoreError:
    # Only the driver's own line: SQLAlchemy's message quotes the statement and its values.
    cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
    return StoreError(f"the store cannot be used: {cause}{hint}")


# No SQLite file may be open across a fork. The child would believe that it held the parent's locks, and lose its
# writes when the parent, believing itself alone, removed the log.
_files: WeakSet[Database] = WeakSet()
_forking = threading.local()


def _suspend_files() -> None:
    _forking.suspended = sorted(_files, key=id)
    for database in _forking.suspended:
        database.suspend()


def _resume_files() -> None:
    for database in vars(_forking).pop("suspended", ()):
        database.resume()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_suspend_files, after_in_parent=_resume_files)
