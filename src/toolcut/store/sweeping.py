"""What time does to the store: claims lapse, staged runs expire, and what is old or too much is forgotten."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, delete, func, or_, select, update

from toolcut.common import jsontext
from toolcut.model.plan import without_values
from toolcut.store.retention import Retention
from toolcut.store.rows import ERASED, erase_journals, log_step, move_runs, read_run, read_steps
from toolcut.store.runs import UNSETTLED, WAITING
from toolcut.store.tables import HAS_CODE, HAS_MANY_STEPS, IS_UNSETTLED, decisions, events, handles, runs, steps

Rows = list[tuple[str, int]]
"""The key and the size of each row."""


def _add_lengths(*columns: Any) -> ColumnElement[int]:
    first, *others = (func.coalesce(func.length(column), 0) for column in columns)
    return sum(others, first + 0)


RUN_SIZE = _add_lengths(runs.c.question, runs.c.steps, runs.c.plan, runs.c.result)
_STEPS_SIZE = (
    select(func.coalesce(func.sum(_add_lengths(steps.c.view, steps.c.journal, steps.c.effect)), 0))
    .where(steps.c.run == runs.c.key)
    .scalar_subquery()
)
_JOBS = runs.alias()
_HAS_ENDED = runs.c.root.not_in(
    select(_JOBS.c.root).where(or_(_JOBS.c.state.in_((*WAITING, "running")), _JOBS.c.plan.is_not(None)))
)


def sweep(connection: Connection, now: float, retention: Retention) -> None:
    drop_expired_handles(connection, now)  # Secrets among them must not wait for the next read.
    end_lapsed_claims(connection, now)
    overdue = runs.c.expires_at < now
    expired = move_runs(connection, now, (runs.c.state.in_(WAITING), overdue), "expired", "", ERASED)
    stopped = update(runs).where(runs.c.state.in_(("failed", "unknown")), overdue, runs.c.plan.is_not(None))
    given_up = stopped.values(plan=None, slot=case((runs.c.has_intent, runs.c.slot))).returning(runs.c.key)
    erase_journals(connection, [*(run.key for run in expired), *connection.scalars(given_up)])
    _forget_runs(connection, now, retention)
    _erase_values(connection, now)
    for table in (events, decisions):
        connection.execute(delete(table).where(table.c.at < now - retention.events_for))
    newest = connection.scalar(select(func.max(events.c.id))) or 0
    connection.execute(delete(events).where(events.c.id <= newest - retention.events))
    newer_code = func.sum(func.length(events.c.code)).over(order_by=events.c.id.desc()).label("size")
    held = select(events.c.id, newer_code).where(HAS_CODE).subquery()
    too_old = select(held.c.id).where(held.c.size > retention.code_bytes)
    connection.execute(update(events).where(events.c.id.in_(too_old)).values(code=None))


def end_lapsed_claims(connection: Connection, now: float, key: str | None = None) -> None:
    """Of one run, or of all. A step's outcome is then unknown, and a run of several can be taken up again."""
    own_steps, own_run = ([steps.c.run == key], [runs.c.key == key]) if key else ([], [])
    lapsed_steps = update(steps).where(
        IS_UNSETTLED, steps.c.state == "running", steps.c.claimed_until < now, *own_steps
    )
    for step in read_steps(connection.execute(lapsed_steps.values(state="unknown").returning(steps))):
        run = connection.execute(select(runs.c.kind, runs.c.caller).where(runs.c.key == step.run)).one()
        if run.kind == "call":
            move_runs(connection, now, [runs.c.key == step.run], "unknown", "interrupted", ERASED)
        else:
            log_step(connection, now, run.caller, step, "interrupted")
    lapsed_runs = runs.c.state == "running", runs.c.claimed_until < now, HAS_MANY_STEPS, *own_run
    paused = {"holder": None, "claimed_until": None}
    move_runs(connection, now, lapsed_runs, "approved", "interrupted", paused)


def drop_expired_handles(connection: Connection, now: float) -> None:
    connection.execute(delete(handles).where(handles.c.expires_at <= now))


def _forget_runs(connection: Connection, now: float, retention: Retention) -> None:
    """A run goes with its steps, and only once nothing of its job can go on."""
    newest_first = select(runs.c.created_at).order_by(runs.c.created_at.desc())
    oldest_kept = connection.scalar(newest_first.offset(retention.calls).limit(1)) or 0
    is_past_its_time = and_(runs.c.created_at < now - retention.calls_for, func.coalesce(runs.c.values_until, 0) <= now)
    is_old = or_(is_past_its_time, runs.c.created_at < oldest_kept)
    _delete_runs(connection, connection.scalars(select(runs.c.key).where(is_old, _HAS_ENDED)).all())
    sizes = select(runs.c.key, runs.c.owner, runs.c.created_at.label("at"), (RUN_SIZE + _STEPS_SIZE).label("size"))
    forgettable = sizes.where(_HAS_ENDED, runs.c.state.not_in(UNSETTLED), runs.c.slot.is_(None))
    _delete_runs(connection, [key for key, _ in choose_evicted(connection, forgettable, retention.ended_bytes, {})])


def _erase_values(connection: Connection, now: float) -> None:
    """The run itself stays, so that its caller still learns that it was done."""
    for key in connection.scalars(select(runs.c.key).where(runs.c.values_until <= now, _HAS_ENDED)).all():
        run = read_run(connection.execute(select(runs).filter_by(key=key)))
        assert run
        question = jsontext.encode(replace(run.heading, details={}))
        views = jsontext.encode([without_values(view) for view in run.views])
        connection.execute(update(runs).filter_by(key=key).values(values_until=None, question=question, steps=views))
        connection.execute(update(steps).filter_by(run=key).values(effect=None))
        unplanned = read_steps(connection.execute(select(steps).where(steps.c.run == key, steps.c.view.is_not(None))))
        for row, view in run.pair_with_views(unplanned) if unplanned else ():
            erased = jsontext.encode(without_values(view))
            connection.execute(update(steps).filter_by(run=key, number=row.number).values(view=erased))


def _delete_runs(connection: Connection, keys: Sequence[str]) -> None:
    for column in (steps.c.run, runs.c.key) if keys else ():
        connection.execute(delete(column.table).where(column == bindparam("wanted")), [{"wanted": key} for key in keys])


def choose_evicted(connection: Connection, rows: Any, room: int, incoming: Mapping[str, int]) -> Rows:
    """The rows that must go to leave at most `room` bytes: the oldest of whoever holds the most.

    Those of one owner and time go together.
    `rows` selects a `key`, an `owner`, a time `at` and a `size`. `incoming` are bytes that owners are about to add.
    """
    table = rows.subquery()
    excess = (connection.scalar(select(func.sum(table.c.size))) or 0) - room
    if excess <= 0:
        return []
    held: ColumnElement[Any] = func.sum(table.c.size).over(partition_by=table.c.owner, order_by=table.c.at.desc())
    for owner, size in incoming.items():
        held += case((table.c.owner == owner, size), else_=0)
    chosen: Rows = []
    last = None
    with connection.execute(select(table).order_by(held.desc(), table.c.at, table.c.owner)) as most_held_first:
        for row in most_held_first:
            if excess <= 0 and (row.owner, row.at) != last:
                break
            chosen.append((row.key, row.size))
            excess, last = excess - row.size, (row.owner, row.at)
    return chosen
