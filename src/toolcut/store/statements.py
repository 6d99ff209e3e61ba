"""Running the statements that every call needs, at little cost."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.dialects import sqlite

Row = Sequence[Any]

_SQLITE = sqlite.dialect(paramstyle="named")


def execute(connection: Connection, statement: Any, values: Mapping[str, Any]) -> Sequence[Row]:
    """The rows of a statement that was built once and is kept. SQLite gives a boolean as 0 or 1.

    SQLAlchemy's work around a statement takes three times as long as SQLite's own, so the driver gets it directly.
    Beside the trip to a server that work does not count.
    """
    if connection.dialect.name != "sqlite":
        result = connection.execute(statement, values)
        return result.all() if result.returns_rows else []
    text, constants = _compile(statement, tuple(values))
    cursor = connection.connection.cursor()
    cursor.execute(text, {**constants, **values})
    return cursor.fetchall()


def insert_rows(connection: Connection, statement: Any, rows: Sequence[Mapping[str, Any]]) -> None:
    """As `execute` for each row, but in one trip to a server."""
    if connection.dialect.name != "sqlite":
        connection.execute(statement, rows)
        return
    for row in rows:
        execute(connection, statement, row)


@cache
def _compile(statement: Any, names: tuple[str, ...]) -> tuple[str, dict[str, Any]]:
    compiled = statement.compile(dialect=_SQLITE, column_keys=names)
    return compiled.string, compiled.params
