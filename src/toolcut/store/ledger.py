"""The ledger of writes and its audit trail. Each change of state is one atomic compare-and-set."""

import time
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from toolcut.store.database import Database
from toolcut.store.entry import WAITING, Entry, Event, State
from toolcut.store.tables import calls, events

_DAY = 86_400
_CALLS_KEPT_FOR, _EVENTS_KEPT_FOR = 30 * _DAY, 365 * _DAY
_MOST_EVENTS = 1_000_000
_SWEEP_EVERY = 600

_BY_KEY = select(calls).where(calls.c.key == bindparam("wanted"))
_BY_SLOT = select(calls).where(calls.c.slot == bindparam("wanted"))
_UNSETTLED = select(calls).where(
    calls.c.digest == bindparam("wanted"), (calls.c.state == "running") | (calls.c.state == "unknown")
)
_ADD = {
    "sqlite": sqlite.insert(calls).on_conflict_do_nothing().returning(calls.c.key),
    "postgresql": postgresql.insert(calls).on_conflict_do_nothing().returning(calls.c.key),
}
_MOVE = (
    update(calls)
    .where(calls.c.key == bindparam("wanted"), calls.c.state.in_(bindparam("states", expanding=True)))
    .returning(calls)
)
_RECORD = insert(events)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._next_sweep = 0.0

    async def add(self, entry: Entry, *, channel: str = "") -> Entry:
        """`entry`, now stored; or the one that already holds its slot."""

        def write(connection: Connection) -> Entry:
            self._sweep(connection, entry.created_at)
            while connection.execute(_ADD[connection.dialect.name], asdict(entry)).first() is None:
                if holder := _entry(connection.execute(_BY_SLOT, {"wanted": entry.slot}).first()):
                    return holder
            event = "staged" if entry.state == "pending" else entry.state
            _record(connection, entry, event, entry.caller, channel, entry.shown.summary)
            return entry

        return await self._database.run(write)

    async def move(
        self,
        key: str,
        states: Sequence[State],
        state: State,
        *,
        actor: str = "",
        channel: str = "",
        note: str = "",
        **changes: Any,
    ) -> Entry | None:
        """Put the entry in `state` if it is in one of `states`, and log that. None when it was not."""

        def write(connection: Connection) -> Entry | None:
            row = connection.execute(_MOVE, {"wanted": key, "states": list(states), "state": state, **changes}).first()
            if entry := _entry(row):
                _record(connection, entry, state, actor, channel, note)
            return entry

        return await self._database.run(write)

    async def approve(self, key: str, *, actor: str, channel: str) -> Entry | None:
        return await self.move(key, ["pending"], "approved", actor=actor, channel=channel, approved_at=time.time())

    async def drop(self, key: str, state: State, *, actor: str = "", channel: str = "") -> Entry | None:
        """End a waiting entry as declined, cancelled or expired."""
        return await self.move(key, WAITING, state, actor=actor, channel=channel, slot=None, plan=None)

    async def save_progress(self, key: str, progress: bytes) -> None:
        statement = update(calls).where(calls.c.key == key).values(progress=progress)
        await self._database.run(lambda connection: connection.execute(statement).close())

    async def get(self, key: str) -> Entry | None:
        return await self._database.run(lambda connection: _entry(connection.execute(_BY_KEY, {"wanted": key}).first()))

    async def unsettled(self, digest: str) -> list[Entry]:
        """Identical calls that are running, or whose outcome nobody learned."""
        return await self._database.run(lambda connection: _entries(connection.execute(_UNSETTLED, {"wanted": digest})))

    async def waiting(self) -> list[Entry]:
        query = select(calls).where(calls.c.state.in_(WAITING), calls.c.expires_at > time.time())
        return await self._database.run(lambda connection: _entries(connection.execute(query.order_by("created_at"))))

    async def history(self, limit: int, **equal: str) -> list[Event]:
        """The last `limit` events whose columns have these values, oldest first."""
        columns = [events.c[name] for name in Event.__struct_fields__]
        query = select(*columns).filter_by(**equal).order_by(events.c.id.desc()).limit(limit)
        return await self._database.run(lambda connection: [Event(*row) for row in connection.execute(query)][::-1])

    def _sweep(self, connection: Connection, now: float) -> None:
        if now < self._next_sweep:
            return
        self._next_sweep = now + _SWEEP_EVERY
        overdue = update(calls).where(calls.c.state.in_(WAITING), calls.c.expires_at < now)
        for entry in _entries(
            connection.execute(overdue.values(state="expired", slot=None, plan=None).returning(calls))
        ):
            _record(connection, entry, "expired", "", "", "")
        connection.execute(delete(calls).where(calls.c.created_at < now - _CALLS_KEPT_FOR, calls.c.expires_at < now))
        connection.execute(delete(events).where(events.c.at < now - _EVENTS_KEPT_FOR))
        newest = connection.scalar(select(func.max(events.c.id))) or 0
        connection.execute(delete(events).where(events.c.id <= newest - _MOST_EVENTS))


def _entry(row: Row[Any] | None) -> Entry | None:
    return None if row is None else Entry(**row._asdict())


def _entries(rows: Any) -> list[Entry]:
    return [Entry(**row._asdict()) for row in rows]


def _record(connection: Connection, entry: Entry, event: str, actor: str, channel: str, note: str) -> None:
    line = Event(time.time(), entry.key, event, entry.tool, entry.level, entry.caller, actor, channel, note)
    connection.execute(_RECORD, asdict(line))
