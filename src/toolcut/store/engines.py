"""From a store's URL to its SQLAlchemy engine. Nothing here connects."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from toolcut.common.errors import StoreError
from toolcut.common.state_folder import state_folder

SERVER_CONNECTIONS = 8

_SQLITE_FILE = "sqlite:///"
_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
# Short, because `Database` tries again for as long as its caller waits.
_SQLITE_BUSY_SECONDS = 0.1
# Seconds, but milliseconds for the last. Without these, a server that vanishes is awaited for many minutes.
_SERVER_TIMEOUTS = {"connect_timeout": 3, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 10_000}
_SEVERAL_HOSTS = re.compile(r"(?P<start>[^/]*//(?:.*@)?)(?P<hosts>[^@/?]*,[^@/?]*)(?P<end>[/?][^@]*)?")
_HOST_AND_PORT = re.compile(r"\[?(.*?)\]?(?::(\d+))?")


def open_engine(address: str | None, durable: bool) -> Engine:
    """The engine for a URL, or for the state folder's file. Raises StoreError."""
    if address is None:
        return _open_sqlite(_url_of_file(state_folder() / "store.db"), durable)
    if address.startswith(_SQLITE_FILE):
        return _open_sqlite(_url_of_file(address.removeprefix(_SQLITE_FILE)), durable)
    url = _parse(address)
    if url.get_backend_name() in ("postgres", "postgresql"):
        return _open_postgresql(url)
    if url.get_backend_name() == "sqlite":
        return _open_sqlite(url, durable)
    raise StoreError(f"the store must be a sqlite:// or postgresql:// URL, not {url.get_backend_name()}://")


def is_in_memory(url: URL) -> bool:
    return url.database in (None, "", ":memory:")


def _url_of_file(path: Path | str) -> URL:
    """It is not parsed, since `?` and `%` are ordinary characters in a path."""
    return URL.create("sqlite", database=str(path))


def _parse(address: str) -> URL:
    """Also libpq's `one:5432,two:5433`, which SQLAlchemy takes only in the query."""
    several = _SEVERAL_HOSTS.fullmatch(address)
    try:
        url = make_url(several["start"] + (several["end"] or "") if several else address)
    except (ArgumentError, ValueError):
        raise StoreError("the store's URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE") from None
    if several is None:
        return url
    servers = [found for each in several["hosts"].split(",") if (found := _HOST_AND_PORT.fullmatch(each))]
    hosts, ports = ",".join(each[1] for each in servers), ",".join(each[2] or "5432" for each in servers)
    # A standby that comes first would otherwise be taken, and refuse every write.
    return url.set(query={"target_session_attrs": "read-write", **url.query, "host": hosts, "port": ports})


def _open_postgresql(url: URL) -> Engine:
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        pool_size=SERVER_CONNECTIONS,
        # The loser of a compare-and-set must see the winner's row. At a stricter level it would get an error.
        isolation_level="READ COMMITTED",
        connect_args={name: value for name, value in _SERVER_TIMEOUTS.items() if name not in url.query},
    )


def _open_sqlite(url: URL, durable: bool) -> Engine:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(
            f"the store needs SQLite 3.35 or newer, and this Python has {sqlite3.sqlite_version}: "
            "use a Python with a newer one, or set `store` to a PostgreSQL URL"
        )
    if url.database and not is_in_memory(url) and not Path(url.database).exists():
        Path(url.database).touch(mode=0o600)
    engine = create_engine(
        url,
        # In memory, the one connection is the database. Another thread than the store's closes it.
        poolclass=StaticPool if is_in_memory(url) else None,
        connect_args={"timeout": _SQLITE_BUSY_SECONDS, "isolation_level": None, "check_same_thread": False},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        connection.execute("PRAGMA secure_delete = ON")

    @event.listens_for(engine, "begin")
    def take_write_lock(connection: Connection) -> None:
        # A transaction that reads before it writes would otherwise fail, and not wait, when another process writes.
        connection.connection.cursor().execute("BEGIN IMMEDIATE")

    return engine
