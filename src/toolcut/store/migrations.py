"""Creating a store's tables, and bringing those of an earlier release up to date."""

from typing import Any

from sqlalchemy import Column, Connection, insert, select, text, update
from sqlalchemy.schema import CreateColumn

from toolcut.common import jsontext
from toolcut.store import tables
from toolcut.store.entry import EARLIER_RELEASE, UNSETTLED, WAITING
from toolcut.store.errors import StoreError

_SETUP_LOCK = 0x746F6F6C


def prepare(connection: Connection) -> None:
    """Make the store current. It is one transaction, under a lock, so a store is never half migrated."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _SETUP_LOCK})
    tables.version.create(connection, checkfirst=True)
    found = connection.scalar(select(tables.version.c.version))
    if found is None:
        tables.metadata.create_all(connection)
        connection.execute(insert(tables.version).values(version=tables.SCHEMA_VERSION))
    elif found > tables.SCHEMA_VERSION:
        raise StoreError(f"the store has format {found}, from a newer toolcut; this one reads {tables.SCHEMA_VERSION}")
    elif found == 1:
        _migrate_from_1(connection)
        connection.execute(update(tables.version).values(version=tables.SCHEMA_VERSION))


def _migrate_from_1(connection: Connection) -> None:
    calls = tables.calls
    for column in (calls.c.is_repeat, calls.c.approved_by, calls.c.subject, calls.c.plan_key, calls.c.journal):
        _add_column(connection, column)
    tables.calls_by_plan.create(connection)
    connection.execute(update(calls).where(calls.c.state.in_(WAITING)).values(tool_digest=EARLIER_RELEASE))
    # Format 1 marked a repeat only by the warning in its prompt. For a call that has ended, that no longer matters.
    unended = select(calls.c.key, calls.c.staged).where(calls.c.state.in_((*WAITING, *UNSETTLED)))
    for key, staged in connection.execute(unended).all():
        if "warning" in jsontext.decode(staged)["details"]:
            connection.execute(update(calls).where(calls.c.key == key).values(is_repeat=True))


def _add_column(connection: Connection, column: Column[Any]) -> None:
    definition = CreateColumn(column).compile(connection)
    connection.execute(text(f"ALTER TABLE {column.table.name} ADD COLUMN {definition}"))
