"""The ledger of writes and its audit trail. Each change of state is one atomic compare-and-set."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, Update, bindparam, delete, func, insert, or_, select, update
from sqlalchemy.dialects import postgresql, sqlite

from toolcut.common.clock import Clock
from toolcut.model.result import CallError
from toolcut.model.tool import RUN_SCRIPT
from toolcut.store.database import Database
from toolcut.store.entry import DROPPED, UNSETTLED, WAITING, Entry, Event, State
from toolcut.store.eviction import choose_evicted
from toolcut.store.handles import drop_expired_handles
from toolcut.store.retention import Retention
from toolcut.store.statements import Row, execute
from toolcut.store.tables import calls, events

_SWEEP_EVERY = 600
_SWEEPS_TO_FILL = 16

_COLUMNS = calls.c.keys()


def _is_in_state(states: Iterable[State]) -> ColumnElement[bool]:
    """For a statement that is kept. With `IN`, SQLAlchemy would write it anew each time."""
    return or_(*(calls.c.state == state for state in states))


_BY_KEY = select(calls).where(calls.c.key == bindparam("wanted"))
_BY_SLOT = select(calls).where(calls.c.slot == bindparam("wanted"))
_UNSETTLED = select(calls).where(
    calls.c.digest == bindparam("wanted"), _is_in_state(UNSETTLED), calls.c.key != bindparam("own")
)
_ADD = {
    "sqlite": sqlite.insert(calls).on_conflict_do_nothing().returning(calls.c.key),
    "postgresql": postgresql.insert(calls).on_conflict_do_nothing().returning(calls.c.key),
}
_RECORD = insert(events)
_BLOBS = calls.c.plan, calls.c.progress, calls.c.result, calls.c.journal
_SIZE = sum((func.coalesce(func.length(blob), 0) for blob in _BLOBS), func.length(calls.c.staged) + 0)
_FORGETTABLE = select(calls.c.key, calls.c.owner, calls.c.created_at.label("at"), _SIZE.label("size")).where(
    calls.c.state.not_in((*WAITING, *UNSETTLED)), calls.c.slot.is_(None), calls.c.plan_key.is_(None)
)
_WAITING_LOAD = select(func.count(), func.coalesce(func.sum(_SIZE), 0)).where(
    _is_in_state(WAITING), calls.c.expires_at > bindparam("now"), calls.c.owner == bindparam("wanted")
)
_JOURNAL_SECONDS = 86_400
_ERASED: dict[str, Any] = {"slot": None, "plan": None, "progress": None}


class Ledger:
    """Every write that was staged or sent, and what became of it."""

    def __init__(self, database: Database, clock: Clock, retention: Retention) -> None:
        self._clock = clock
        self._retention = retention
        self._database = database
        self._next_sweep = 0.0
        self._bytes_added = 0
        """Since the last sweep."""

    async def add(self, entry: Entry, *, despite: Collection[str] = ()) -> Entry:
        """`entry`, now stored, or else the one in its way. Raises CallError when its owner has too many waiting.

        In its way is the holder of its slot, or an identical call that is unsettled and not among the keys `despite`.
        """

        def write(connection: Connection) -> Entry:
            self._bytes_added += len(entry.staged)
            if entry.created_at > self._next_sweep or self._bytes_added * _SWEEPS_TO_FILL > self._retention.ended_bytes:
                self._sweep(connection)
            while not execute(connection, _ADD[connection.dialect.name], asdict(entry)):
                if holder := _entry(execute(connection, _BY_SLOT, {"wanted": entry.slot})):
                    return holder
            # After the insert, so that a duplicate which freed the slot by becoming unknown is seen.
            for duplicate in _entries(execute(connection, _UNSETTLED, {"wanted": entry.digest, "own": entry.key})):
                if duplicate.key not in despite:
                    connection.execute(delete(calls).where(calls.c.key == entry.key))
                    return duplicate
            if entry.state == "pending":
                self._check_room(connection, entry)
            event = "staged" if entry.state == "pending" else entry.state
            self._record(connection, entry, event, entry.caller, "", entry.shown.summary)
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
            rows = execute(connection, _build_move(tuple(states)), {"wanted": key, "state": state, **changes})
            if entry := _entry(rows):
                self._record(connection, entry, state, actor, channel, note)
            return entry

        self._bytes_added += len(changes.get("result") or b"")
        # How a running call ended is worth recording even after its caller has stopped waiting.
        return await self._database.run(write, may_end_late="running" in states)

    async def approve(self, key: str, *, actor: str, channel: str) -> Entry | None:
        now = self._clock.time()
        return await self.move(
            key, ["pending"], "approved", actor=actor, channel=channel, approved_at=now, approved_by=actor
        )

    async def drop(self, key: str, state: State, *, actor: str = "", channel: str = "") -> Entry | None:
        """End a waiting entry as declined, cancelled or expired."""
        return await self.move(key, WAITING, state, actor=actor, channel=channel, **_ERASED)

    async def renew_claim(self, key: str, until: float) -> None:
        statement = update(calls).where(calls.c.key == key, calls.c.state == "running").values(claimed_until=until)
        await self._database.run(lambda connection: connection.execute(statement).close())

    async def save_progress(self, key: str, progress: bytes) -> None:
        statement = update(calls).where(calls.c.key == key).values(progress=progress)
        await self._database.run(lambda connection: connection.execute(statement).close())

    async def get(self, key: str) -> Entry | None:
        return await self._database.run(lambda connection: _entry(execute(connection, _BY_KEY, {"wanted": key})))

    async def reread(self, entry: Entry) -> Entry:
        """The entry as it is now."""
        return await self.get(entry.key) or replace(entry, state="expired")

    async def cancel(self, key: str, *, actor: str, channel: str) -> Entry | None:
        """End a waiting entry, or a plan that is running."""
        entry = await self.get(key)
        states: tuple[State, ...] = (*WAITING, "running") if entry and entry.is_plan else WAITING
        return await self.move(key, states, "cancelled", actor=actor, channel=channel, **_ERASED)

    async def state_of(self, key: str) -> State | None:
        query = select(calls.c.state).where(calls.c.key == key)
        state: State | None = await self._database.run(lambda connection: connection.scalar(query))
        return state

    async def find_unsettled(self, digests: Collection[str]) -> list[Entry]:
        """The calls with these digests whose outcome nobody knows."""
        query = select(calls).where(calls.c.digest.in_(digests), calls.c.state.in_(UNSETTLED))
        return await self._database.run(lambda connection: _entries(connection.execute(query)))

    async def steps_of(self, plan_key: str) -> list[Entry]:
        """The writes of a plan that were begun, in order."""
        query = select(calls).where(calls.c.plan_key == plan_key).order_by(calls.c.key)
        return await self._database.run(lambda connection: _entries(connection.execute(query)))

    async def erase_journal(self, plan_key: str) -> None:
        statement = update(calls).where(calls.c.plan_key == plan_key).values(journal=None)
        await self._database.run(lambda connection: connection.execute(statement).close())

    async def take_over(self, plan_key: str) -> None:
        """Make a plan whose claim has lapsed ready to be resumed. Each of its writes has a claim of its own."""
        await self._database.run(lambda connection: self._release_plans(connection, calls.c.key == plan_key))

    async def staged_after(self, entry: Entry) -> list[Entry]:
        """The other calls that its owner has made since, and has not dropped."""
        query = select(calls).where(
            calls.c.owner == entry.owner,
            calls.c.created_at > entry.created_at,
            calls.c.digest != entry.digest,
            calls.c.state.not_in(DROPPED),
        )
        return await self._database.run(lambda connection: _entries(connection.execute(query)))

    async def free_slot(self, entry: Entry) -> None:
        """Let an identical call have an entry of its own. This one keeps a slot, as all that may be retried do."""
        statement = update(calls).where(calls.c.key == entry.key, calls.c.slot == entry.slot).values(slot=entry.key)
        await self._database.run(lambda connection: connection.execute(statement).close())

    async def settle_duplicates(self, repeat: Entry) -> None:
        """A repeat has succeeded, so the earlier identical calls need warn nobody any more."""

        def write(connection: Connection) -> None:
            duplicates = (
                calls.c.digest == repeat.digest,
                calls.c.state.in_(UNSETTLED),
                calls.c.created_at < repeat.created_at,
            )
            self._move_all(connection, duplicates, "repeated", f"as {repeat.key}", _ERASED)

        await self._database.run(write)

    async def sweep(self) -> None:
        """Record what time has ended, and forget what is old. Adding an entry does so too, now and then."""
        await self._database.run(self._sweep)

    async def waiting(self) -> list[Entry]:
        query = select(calls).where(calls.c.state.in_(WAITING), calls.c.expires_at > self._clock.time())
        return await self._database.run(lambda connection: _entries(connection.execute(query.order_by("created_at"))))

    async def history(self, limit: int, **equal: str) -> list[Event]:
        """The last `limit` events whose columns have these values, oldest first."""
        columns = [events.c[name] for name in Event.__struct_fields__]
        query = select(*columns).filter_by(**equal).order_by(events.c.id.desc()).limit(limit)
        return await self._database.run(lambda connection: [Event(*row) for row in connection.execute(query)][::-1])

    def _sweep(self, connection: Connection) -> None:
        drop_expired_handles(connection, self._clock.time())  # Secrets among them must not wait for the next read.
        now = self._clock.time()
        self._next_sweep, self._bytes_added = now + _SWEEP_EVERY, 0
        self._move_all(connection, (calls.c.state.in_(WAITING), calls.c.expires_at < now), "expired", "", _ERASED)
        lapsed = calls.c.state == "running", calls.c.claimed_until < now
        self._release_plans(connection)
        outlived = calls.c.journal.is_not(None), calls.c.expires_at < now - _JOURNAL_SECONDS
        connection.execute(update(calls).where(*outlived).values(journal=None))
        self._move_all(connection, lapsed, "unknown", "interrupted", {"slot": None})
        newest_first = select(calls.c.created_at).order_by(calls.c.created_at.desc())
        keep_from = max(
            now - self._retention.calls_for, connection.scalar(newest_first.offset(self._retention.calls).limit(1)) or 0
        )
        ended = calls.c.state.not_in((*WAITING, "running"))
        connection.execute(delete(calls).where(calls.c.created_at < keep_from, ended))
        if evicted := choose_evicted(connection, _FORGETTABLE, self._retention.ended_bytes, {}):
            connection.execute(
                delete(calls).where(calls.c.key == bindparam("wanted")), [{"wanted": key} for key, _ in evicted]
            )
        connection.execute(delete(events).where(events.c.at < now - self._retention.events_for))
        newest = connection.scalar(select(func.max(events.c.id))) or 0
        connection.execute(delete(events).where(events.c.id <= newest - self._retention.events))

    def _release_plans(self, connection: Connection, *which: Any) -> None:
        lapsed = calls.c.tool == RUN_SCRIPT, calls.c.state == "running", calls.c.claimed_until < self._clock.time()
        self._move_all(connection, (*lapsed, *which), "approved", "interrupted", {"claimed_until": None})

    def _check_room(self, connection: Connection, entry: Entry) -> None:
        [(count, size)] = execute(connection, _WAITING_LOAD, {"wanted": entry.owner, "now": self._clock.time()})
        if count > self._retention.waiting_per_owner:
            message = f"{self._retention.waiting_per_owner} calls are staged already."
        elif size > self._retention.waiting_bytes_per_owner:
            message = f"A caller's staged calls may hold {self._retention.waiting_bytes_per_owner:,} bytes in all."
        else:
            return
        raise CallError("RATE_LIMITED", message, "Confirm or cancel some of them, or let them expire.")

    def _move_all(
        self, connection: Connection, which: Sequence[Any], state: State, note: str, changes: dict[str, Any]
    ) -> None:
        for entry in _entries(
            connection.execute(update(calls).where(*which).values(state=state, **changes).returning(calls))
        ):
            self._record(connection, entry, state, "", "", note)

    def _record(self, connection: Connection, entry: Entry, event: str, actor: str, channel: str, note: str) -> None:
        line = Event(self._clock.time(), entry.key, event, entry.tool, entry.level, entry.caller, actor, channel, note)
        execute(connection, _RECORD, asdict(line))


@cache
def _build_move(states: tuple[State, ...]) -> Update:
    return update(calls).where(calls.c.key == bindparam("wanted"), _is_in_state(states)).returning(calls)


def _entry(rows: Sequence[Row]) -> Entry | None:
    return _read_entry(rows[0]) if rows else None


def _entries(rows: Iterable[Row]) -> list[Entry]:
    return [_read_entry(row) for row in rows]


def _read_entry(row: Row) -> Entry:
    fields = dict(zip(_COLUMNS, row, strict=True))
    fields["is_repeat"] = bool(fields["is_repeat"])
    return Entry(**fields)
