"""Finding runs for people to look at, without loading their plans or what their steps have read."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, and_, exists, not_, or_, select, tuple_

from toolcut.common import jsontext
from toolcut.model.staged import Staged
from toolcut.store.runs import WAITING, Kind, State, StepState
from toolcut.store.store import Store
from toolcut.store.tables import IS_UNDO, runs, steps

_ROWS_AT_ONCE = 200
_NAMED_BY_STEPS = ("script", "undo")


class Entry(Struct, frozen=True):
    """A run as a line of a list."""

    key: str
    kind: Kind
    state: State
    tool: str
    level: int
    caller: str
    created_at: float
    expires_at: float
    approved_by: str | None
    heading: Staged

    def is_overdue(self, now: float) -> bool:
        return self.state in WAITING and self.expires_at < now


class Search(Struct, frozen=True, kw_only=True):
    """Which runs to list. `tool` and `caller` are parts of a name, in any case."""

    is_open: bool
    """Whether they wait or are being applied, or else have ended."""
    tool: str = ""
    caller: str = ""
    since: float | None = None
    until: float | None = None
    older_than: str = ""
    """The key of the last run of the page before."""


class StepOutcome(Struct, frozen=True):
    """What has become of a step. It has a `view` if it was not in the plan."""

    number: int
    state: StepState
    note: str
    view: bytes | None


async def search_runs(store: Store, search: Search, is_visible: Callable[[Entry], bool], limit: int) -> list[Entry]:
    """The newest that match and are visible."""
    query = _select_entries().where(*_list_conditions(search, store.clock.time()))
    query = query.order_by(runs.c.created_at.desc(), runs.c.key.desc()).limit(_ROWS_AT_ONCE)
    last_key = search.older_than

    def read_next(connection: Connection) -> list[Any]:
        return list(connection.execute(query.where(_is_older_than(last_key)) if last_key else query))

    found: list[Entry] = []
    while len(found) < limit:
        rows = await store.database.run(read_next, durable=False)
        entries = list(map(_read_entry, rows))
        found += [entry for entry in entries if _uses_tool(entry, search.tool) and is_visible(entry)]
        if len(rows) < _ROWS_AT_ONCE:
            break
        last_key = entries[-1].key
    return found[:limit]


async def list_undos(store: Store, root: str) -> list[Entry]:
    """The runs that were staged to take a job back, oldest first."""
    query = _select_entries().where(runs.c.undoes == root, IS_UNDO).order_by(runs.c.created_at)
    return await store.database.run(lambda connection: list(map(_read_entry, connection.execute(query))), durable=False)


async def list_outcomes(store: Store, key: str) -> list[StepOutcome]:
    """Those of a run's steps that were claimed or passed over, by number."""
    columns = [steps.c[name] for name in StepOutcome.__struct_fields__]
    query = select(*columns).where(steps.c.run == key).order_by(steps.c.number)
    return await store.database.run(
        lambda connection: [StepOutcome(*row) for row in connection.execute(query)], durable=False
    )


def _select_entries() -> Any:
    return select(*(runs.c[name] for name in Entry.__struct_fields__ if name != "heading"), runs.c.question)


def _read_entry(row: Any) -> Entry:
    fields = row._asdict()
    heading = msgspec.convert(jsontext.decode(fields.pop("question")), Staged)
    return Entry(heading=heading, **fields)


def _list_conditions(search: Search, now: float) -> list[ColumnElement[bool]]:
    is_open = or_(runs.c.state == "running", and_(runs.c.state.in_(WAITING), runs.c.expires_at >= now))
    conditions = [is_open if search.is_open else not_(is_open)]
    if search.tool:
        is_its_own = runs.c.tool.icontains(search.tool, autoescape=True)
        is_a_steps = exists().where(steps.c.run == runs.c.key, steps.c.tool.icontains(search.tool, autoescape=True))
        conditions.append(or_(is_its_own, runs.c.kind.in_(_NAMED_BY_STEPS), is_a_steps))
    if search.caller:
        conditions.append(runs.c.caller.icontains(search.caller, autoescape=True))
    if search.since is not None:
        conditions.append(runs.c.created_at >= search.since)
    if search.until is not None:
        conditions.append(runs.c.created_at < search.until)
    return conditions


def _is_older_than(key: str) -> ColumnElement[bool]:
    other = runs.alias()
    created_at = select(other.c.created_at).where(other.c.key == key).scalar_subquery()
    return tuple_(runs.c.created_at, runs.c.key) < tuple_(created_at, key)


def _uses_tool(entry: Entry, part: str) -> bool:
    """The summary of a script or an undo names the tools of its steps, sent or not. The query has tested the rest."""
    return entry.kind not in _NAMED_BY_STEPS or part.lower() in f"{entry.tool} {entry.heading.summary}".lower()
