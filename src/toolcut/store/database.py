"""Transactions on SQLite or PostgreSQL, run off the event loop."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from toolcut.common.state_folder import state_folder
from toolcut.store.errors import StoreError
from toolcut.store.migrations import prepare

T = TypeVar("T")

_SQLITE_WAIT_SECONDS = 15
# Seconds, but milliseconds for the last. Without these, a server that vanishes is awaited for many minutes.
_SERVER_TIMEOUTS = {"connect_timeout": 3, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 10_000}
_RETRY_SECONDS = 1
_SERVER_CONNECTIONS = 8
_FAILURES = (SQLAlchemyError, sqlite3.Error, OSError)


class Database:
    def __init__(self, url: str | None, is_shared: bool) -> None:
        self._url = url
        self._is_shared = is_shared
        self._unreachable = (0.0, "")
        """Until when the last failure to connect stands, and its cause."""
        # SQLite takes one writer at a time, so more threads would only wait on its lock.
        self._threads = ThreadPoolExecutor(_SERVER_CONNECTIONS if is_shared else 1, "toolcut-store")
        self._engines: dict[bool, Engine] = {}
        self._opening = threading.Lock()

    async def run(self, work: Callable[[Connection], T], *, durable: bool = True) -> T:
        """Run `work` in one transaction. A commit that is not `durable` may be lost in a power cut."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._transact, work, durable)

    async def erase_old_pages(self) -> None:
        """Empty SQLite's log, which still holds rows that were deleted."""

        def checkpoint() -> None:
            with suppress(*_FAILURES), closing(self._engine(True).raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

        if not self._is_shared:
            await asyncio.get_running_loop().run_in_executor(self._threads, checkpoint)

    def close(self) -> None:
        self._threads.shutdown()
        for engine in self._engines.values():
            engine.dispose()

    def _transact(self, work: Callable[[Connection], T], durable: bool) -> T:
        try:
            with self._connect(durable) as connection, connection.begin():
                return work(connection)
        except _FAILURES as error:
            raise _unusable(error, "" if self._url else "; TOOLCUT_HOME must name a writable folder") from None
        except ModuleNotFoundError as error:
            raise StoreError(f"the store needs {error.name}: install toolcut[postgres]") from None

    def _connect(self, durable: bool) -> Connection:
        if not self._is_shared:
            return self._engine(durable).connect()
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
                engine = _create_engine(self._url or f"sqlite:///{state_folder() / 'store.db'}", durable)
                with engine.begin() as connection:
                    prepare(connection)
                self._engines[durable] = engine
            return self._engines[durable]


def _unusable(error: Exception, hint: str = "") -> StoreError:
    # Only the driver's own line: SQLAlchemy's message quotes the statement and its values.
    cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
    return StoreError(f"the store cannot be used: {cause}{hint}")


def _create_engine(address: str, durable: bool) -> Engine:
    url = make_url(address)
    if url.get_backend_name() in ("postgres", "postgresql"):
        defaults = {name: value for name, value in _SERVER_TIMEOUTS.items() if name not in url.query}
        url = url.set(drivername="postgresql+psycopg")
        return create_engine(url, pool_size=_SERVER_CONNECTIONS, pool_pre_ping=True, connect_args=defaults)
    if url.get_backend_name() != "sqlite":
        raise StoreError(f"the store must be a sqlite:// or postgresql:// URL, not {url.get_backend_name()}://")
    if url.database and url.database != ":memory:" and not Path(url.database).exists():
        Path(url.database).touch(mode=0o600)
    engine = create_engine(url, connect_args={"timeout": _SQLITE_WAIT_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        _use_write_ahead_log(connection)
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        connection.execute("PRAGMA secure_delete = ON")

    @event.listens_for(engine, "begin")
    def take_write_lock(connection: Connection) -> None:
        # A transaction that reads before it writes would otherwise fail, and not wait, when another process writes.
        connection.connection.cursor().execute("BEGIN IMMEDIATE")

    return engine


def _use_write_ahead_log(connection: Any) -> None:
    # This one statement ignores the busy timeout when two processes create the file together.
    for _ in range(100):
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
            return
        time.sleep(0.01)
