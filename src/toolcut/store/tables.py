"""The stored format. A change to a table raises `runs.FORMAT` and needs a step in `migrations`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

_SERIAL = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

version = Table("toolcut_version", metadata, Column("version", Integer, primary_key=True, autoincrement=False))

runs = Table(
    "toolcut_runs",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("root", String(64), nullable=False),
    Column("round", Integer, nullable=False),
    Column("kind", String(16), nullable=False),
    Column("format", Integer, nullable=False),
    Column("state", String(16), nullable=False),
    Column("holder", String(64)),
    Column("claimed_until", Double),
    Column("owner", String(64), nullable=False),
    Column("digest", String(64), nullable=False),
    # Unique while set: it is what makes two processes that stage the same call share one run.
    Column("slot", String(64), unique=True),
    Column("has_intent", Boolean, nullable=False),
    Column("has_begun", Boolean, nullable=False),
    Column("tool", Text, nullable=False),
    Column("tool_digest", String(64), nullable=False),
    Column("level", Integer, nullable=False),
    Column("caller", Text, nullable=False),
    Column("subject", String(64), nullable=False),
    Column("undoes", String(64)),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("approved_at", Double),
    Column("approved_by", Text),
    Column("warned_until", Double),
    Column("due_at", Double),
    Column("is_announced", Boolean, nullable=False),
    Column("values_until", Double),
    Column("identity", LargeBinary),
    # Last, so that SQLite reads the columns above without walking these.
    Column("question", LargeBinary, nullable=False),
    Column("steps", LargeBinary, nullable=False),
    Column("plan", LargeBinary),
    Column("result", LargeBinary),
    Index("toolcut_runs_by_state", "state", "expires_at"),
    Index("toolcut_runs_by_age", "created_at"),
)

# Every index costs each write a page on disk, so these leave out the rows that are never looked for.
IS_LATER_ROUND = runs.c.round > 0
HAS_MANY_STEPS = runs.c.kind != "call"
Index("toolcut_runs_by_root", runs.c.root, sqlite_where=IS_LATER_ROUND, postgresql_where=IS_LATER_ROUND)
Index("toolcut_runs_by_digest", runs.c.digest, sqlite_where=HAS_MANY_STEPS, postgresql_where=HAS_MANY_STEPS)
IS_UNDO = runs.c.undoes.is_not(None)
Index("toolcut_runs_by_undone", runs.c.undoes, sqlite_where=IS_UNDO, postgresql_where=IS_UNDO)

steps = Table(
    "toolcut_steps",
    metadata,
    Column("run", String(64), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("state", String(16), nullable=False),
    Column("digest", String(64), nullable=False),
    Column("tool", Text, nullable=False),
    Column("level", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("claimed_until", Double),
    Column("write_key", String(96), nullable=False),
    Column("keyed_at", Double, nullable=False),
    Column("note", Text, nullable=False),
    Column("view", LargeBinary),
    Column("journal", LargeBinary),
    Column("effect", LargeBinary),
)

IS_UNSETTLED = steps.c.claimed_until.is_not(None)
"""A step keeps the end of its claim while it is running, and for as long as its outcome is unknown."""
Index("toolcut_steps_unsettled", steps.c.digest, sqlite_where=IS_UNSETTLED, postgresql_where=IS_UNSETTLED)

decisions = Table(
    "toolcut_decisions",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("run", String(64), nullable=False, index=True),
    Column("plan_digest", String(64), nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("actor", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("approved", Boolean, nullable=False),
    Column("is_approver", Boolean, nullable=False),
    Column("left_out", JSON, nullable=False),
    Column("reason", Text, nullable=False),
    Column("rule", Text, nullable=False),
    Column("steps", Integer, nullable=False),
)

events = Table(
    "toolcut_events",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("key", String(64), nullable=False, index=True),
    Column("event", String(16), nullable=False),
    Column("tool", Text, nullable=False),
    Column("level", Integer, nullable=False),
    Column("caller", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("step", Integer),
    Column("code", Text),
)
HAS_CODE = events.c.code.is_not(None)
Index("toolcut_events_with_code", events.c.id, sqlite_where=HAS_CODE, postgresql_where=HAS_CODE)

handles = Table(
    "toolcut_handles",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("owner", String(64), nullable=False),
    Column("size", Integer, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    Column("content", LargeBinary, nullable=False),
)
