"""The stored format. A change to a table raises SCHEMA_VERSION and needs a step in `migrations`."""

from sqlalchemy import (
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
    false,
)

SCHEMA_VERSION = 2

metadata = MetaData()

version = Table("toolcut_version", metadata, Column("version", Integer, primary_key=True, autoincrement=False))

calls = Table(
    "toolcut_calls",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("owner", String(64), nullable=False),
    Column("digest", String(64), nullable=False),
    # Unique while set: it is what makes two processes that stage the same call share one entry.
    Column("slot", String(64), unique=True),
    Column("state", String(16), nullable=False),
    Column("tool", Text, nullable=False),
    Column("tool_digest", String(64), nullable=False),
    Column("level", Integer, nullable=False),
    Column("caller", Text, nullable=False),
    Column("subject", String(64), nullable=False, server_default=""),
    Column("staged", LargeBinary, nullable=False),
    Column("plan", LargeBinary),
    Column("progress", LargeBinary),
    Column("result", LargeBinary),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("approved_at", Double),
    Column("approved_by", Text),
    Column("claimed_until", Double),
    Column("is_repeat", Boolean, nullable=False, server_default=false()),
    Column("plan_key", String(64)),
    Column("journal", LargeBinary),
    Index("toolcut_calls_by_digest", "digest", "state"),
    Index("toolcut_calls_by_state", "state", "expires_at"),
    Index("toolcut_calls_by_age", "created_at"),
)

events = Table(
    "toolcut_events",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("key", String(64), nullable=False, index=True),
    Column("event", String(16), nullable=False),
    Column("tool", Text, nullable=False),
    Column("level", Integer, nullable=False),
    Column("caller", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("note", Text, nullable=False),
)

handles = Table(
    "toolcut_handles",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("owner", String(64), nullable=False),
    Column("size", Integer, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    Column("content", LargeBinary, nullable=False),
)


calls_by_plan = Index("toolcut_calls_by_plan", calls.c.plan_key)
