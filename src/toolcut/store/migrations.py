"""Creating a store's tables, and bringing those of an earlier release up to date.

Formats 1 and 2 kept calls, plans and the writes of plans in one table. What they sealed can only be opened with its
caller's credential, so it is carried over as it is, and `Run.format` says how to read it.
"""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, MetaData, Table, insert, select, text, update
from sqlalchemy.schema import CreateColumn

from toolcut.common import jsontext
from toolcut.common.errors import StoreError
from toolcut.model.decisions import Need
from toolcut.model.plan import StepView
from toolcut.model.tool import HARMLESS, RUN_SCRIPT, SENSITIVE
from toolcut.store import tables
from toolcut.store.runs import DROPPED, EARLIER_STEPS, FORMAT, UNSETTLED, WAITING, Kind, Run, StepRow

_SETUP_LOCK = 0x746F6F6C
_ROWS_AT_ONCE = 500
# What format 2 had as the `tool_digest` of a call from format 1, and as the `subject` of a plan under an intent.
_FROM_FORMAT_1, _UNDER_INTENT = "earlier release", "intent"
_ADDED_IN_FORMAT_2 = {"is_repeat": None, "approved_by": None, "subject": "", "plan_key": None, "journal": None}

OldRow = Mapping[str, Any]


def prepare(connection: Connection) -> None:
    """Make the store current. It is one transaction, under a lock, so a store is never half migrated."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _SETUP_LOCK})
    tables.version.create(connection, checkfirst=True)
    found = connection.scalar(select(tables.version.c.version))
    if found is None:
        tables.metadata.create_all(connection)
        connection.execute(insert(tables.version).values(version=FORMAT))
    elif found > FORMAT:
        raise StoreError(f"the store has format {found}, from a newer toolcut; this one reads {FORMAT}")
    elif found < FORMAT:
        _migrate(connection, found)
        connection.execute(update(tables.version).values(version=FORMAT))


def _migrate(connection: Connection, old_format: int) -> None:
    tables.metadata.create_all(connection)
    for column in (tables.events.c.step, tables.events.c.code):
        definition = CreateColumn(column).compile(connection)
        connection.execute(text(f"ALTER TABLE {tables.events.name} ADD COLUMN {definition}"))
    for index in tables.events.indexes:
        index.create(connection, checkfirst=True)
    calls = Table("toolcut_calls", MetaData(), autoload_with=connection)
    followers: dict[str, str] = {}
    last_key = ""
    while rows := connection.execute(
        select(calls).where(calls.c.key > last_key).order_by(calls.c.key).limit(_ROWS_AT_ONCE)
    ).all():
        _copy_rows(connection, [{**_ADDED_IN_FORMAT_2, **row._asdict()} for row in rows], old_format, followers)
        last_key = rows[-1].key
    _link_followers(connection, followers)
    _number_step_events(connection)
    calls.drop(connection)


def _copy_rows(connection: Connection, rows: list[OldRow], old_format: int, followers: dict[str, str]) -> None:
    """`followers` gains, for a plan that another followed, the key of that one."""
    new_runs, new_steps = [], []
    for row in rows:
        if row["plan_key"]:
            new_steps.append(_convert_step(row, row["plan_key"], int(row["key"].rpartition(".")[2])))
            continue
        run = _convert_run(row, old_format)
        if run.kind == "script" and run.result and (follower := jsontext.decode(run.result).get("next_plan")):
            followers[run.key], run = follower, replace(run, result=None)
        if run.kind != "script" and run.state not in (*WAITING, *DROPPED):
            new_steps.append(_convert_step(row, run.key, 1))
        if run.kind == "steps" and row["progress"]:
            step = _convert_step(row, run.key, EARLIER_STEPS)
            new_steps.append(replace(step, state="skipped", claimed_until=None, journal=row["progress"]))
        new_runs.append(run)
    for table, converted in ((tables.runs, new_runs), (tables.steps, new_steps)):
        if converted:
            connection.execute(insert(table), list(map(asdict, converted)))


def _convert_run(row: OldRow, old_format: int) -> Run:
    question = jsontext.decode(row["staged"])
    details, old_steps = question["details"], question.pop("steps", None)
    kind: Kind = "script" if row["tool"] == RUN_SCRIPT else "call" if "request" in details else "steps"
    # Format 1 marked a repeat only by the warning in its question.
    is_repeat = "warning" in details if row["is_repeat"] is None else row["is_repeat"]
    has_intent = (
        row["subject"] == _UNDER_INTENT if kind == "script" else row["slot"] not in (None, row["digest"], row["key"])
    )
    # It keeps the promise under which it was staged, by which the model's word was enough below level 4.
    needs_word = row["level"] > HARMLESS or is_repeat
    question["needs"] = [Need(takes_models_word=row["level"] < SENSITIVE)] if needs_word else []
    views = [
        _convert_view(step)
        for step in old_steps or [{**details, "step": 1, "tool": row["tool"], "level": row["level"]}]
    ]
    kept = ("key", "state", "claimed_until", "owner", "digest", "slot", "tool", "tool_digest", "level", "caller")
    kept_too = ("created_at", "expires_at", "approved_at", "approved_by", "plan", "result")
    return Run(
        **{name: row[name] for name in (*kept, *kept_too)},
        root=row["key"],
        kind=kind,
        format=1 if row["tool_digest"] == _FROM_FORMAT_1 else old_format,
        has_intent=has_intent,
        has_begun=kind != "call" and (row["progress"] is not None or row["state"] in UNSETTLED),
        subject="" if kind == "script" else row["subject"],
        warned_until=row["created_at"] if is_repeat else None,
        question=jsontext.encode(question),
        steps=jsontext.encode(views),
    )


def _convert_view(step: dict[str, Any]) -> StepView:
    """Its changes were sentences, which stay in the run's question."""
    request = step.get("request") or ", ".join(step.get("operations", ()))
    arguments = step.get("arguments", {})
    return StepView(
        step=step["step"],
        tool=step["tool"],
        level=step["level"],
        request=request,
        arguments=arguments,
        check="no_read",
        undo="none",
    )


def _convert_step(row: OldRow, run: str, number: int) -> StepRow:
    return StepRow(
        run=run,
        number=number,
        state=row["state"],
        digest=row["digest"],
        tool=row["tool"],
        level=row["level"],
        at=row["created_at"],
        claimed_until=(row["claimed_until"] or row["created_at"]) if row["state"] in UNSETTLED else None,
        write_key=row["key"],
        keyed_at=row["created_at"],
        journal=row["journal"],
    )


def _link_followers(connection: Connection, followers: dict[str, str]) -> None:
    runs = tables.runs
    for root in followers.keys() - followers.values():
        key, count = root, 0
        while key in followers:
            key, count = followers[key], count + 1
            connection.execute(update(runs).where(runs.c.key == key).values(root=root, round=count, has_begun=True))


def _number_step_events(connection: Connection) -> None:
    """The key of a plan's write was that of the plan, a dot and its number."""
    events = tables.events
    for key in connection.scalars(select(events.c.key).where(events.c.key.contains(".")).distinct()).all():
        run, _, number = key.rpartition(".")
        connection.execute(update(events).where(events.c.key == key).values(key=run, step=int(number)))
