"""The ledger's rows within one transaction: reading them, moving them to another state, and logging that."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, Update, bindparam, func, insert, or_, select, update

from toolcut.store.runs import Ending, Event, Run, State, StepRow
from toolcut.store.statements import Row, execute
from toolcut.store.tables import events, runs, steps

ERASED: dict[str, Any] = {"slot": None, "plan": None}
"""The changes for a run that can no longer go on."""

_RUN_COLUMNS, _STEP_COLUMNS = runs.c.keys(), steps.c.keys()
_LOG = insert(events)


def is_in_state(states: Iterable[State]) -> ColumnElement[bool]:
    """For a statement that is kept. With `IN`, SQLAlchemy would write it anew each time."""
    return or_(*(runs.c.state == state for state in states))


def read_runs(rows: Iterable[Row]) -> list[Run]:
    found = []
    for row in rows:
        fields = dict(zip(_RUN_COLUMNS, row, strict=True))
        for name in ("has_intent", "has_begun", "is_announced"):
            fields[name] = bool(fields[name])
        found.append(Run(**fields))
    return found


def read_run(rows: Iterable[Row]) -> Run | None:
    return next(iter(read_runs(rows)), None)


def read_steps(rows: Iterable[Row]) -> list[StepRow]:
    return [StepRow(**dict(zip(_STEP_COLUMNS, row, strict=True))) for row in rows]


def log_run(
    connection: Connection, now: float, run: Run, event: str, actor: str = "", channel: str = "", note: str = ""
) -> None:
    execute(connection, _LOG, asdict(Event(now, run.key, event, run.tool, run.level, run.caller, actor, channel, note)))


def log_event(connection: Connection, event: Event) -> None:
    execute(connection, _LOG, asdict(event))


def log_step(connection: Connection, now: float, caller: str, step: StepRow, note: str) -> None:
    event = Event(now, step.run, step.state, step.tool, step.level, caller, "", "", note, step.number)
    execute(connection, _LOG, asdict(event))


def lock(connection: Connection, digest: str) -> None:
    """Keep other transactions that lock the same `digest` waiting. On SQLite each one has the whole file."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(int(digest[:15], 16))))


def erase_journals(connection: Connection, keys: Sequence[str]) -> None:
    if keys:
        erasing = update(steps).where(steps.c.run == bindparam("wanted"), steps.c.journal.is_not(None))
        connection.execute(erasing.values(journal=None), [{"wanted": key} for key in keys])


def move_run(
    connection: Connection, now: float, key: str, states: tuple[State, ...], ending: Ending, actor: str, channel: str
) -> Run | None:
    """Move a run on if it is in one of `states`. None when it was not."""
    values = {"wanted": key, "state": ending.state, **ending.changes}
    if run := read_run(execute(connection, _build_move(states), values)):
        log_run(connection, now, run, ending.state, actor, channel, ending.note)
        if run.plan is None and run.kind != "call":
            erase_journals(connection, [key])
    return run


@cache
def _build_move(states: tuple[State, ...]) -> Update:
    return update(runs).where(runs.c.key == bindparam("wanted"), is_in_state(states)).returning(runs)


def move_runs(
    connection: Connection, now: float, which: Sequence[Any], state: State, note: str, changes: dict[str, Any]
) -> list[Run]:
    """Put every run that meets the conditions `which` in `state`."""
    moved = read_runs(connection.execute(update(runs).where(*which).values(state=state, **changes).returning(runs)))
    for run in moved:
        log_run(connection, now, run, state, note=note)
    return moved
