"""A write as the ledger holds it."""

import secrets
from typing import Literal

import msgspec
from msgspec import Struct

from toolcut.common import jsontext
from toolcut.model.staged import Staged
from toolcut.model.tool import RUN_SCRIPT

State = Literal[
    "pending", "approved", "running", "done", "failed", "unknown", "repeated", "declined", "cancelled", "expired"
]
"""`unknown` becomes `repeated` when the same call, staged again with a warning, has succeeded."""

WAITING: tuple[State, ...] = ("pending", "approved")
DROPPED: tuple[State, ...] = ("declined", "cancelled", "expired")
UNSETTLED: tuple[State, ...] = ("running", "unknown")

PERSON = ""
"""The owner of what only the command line may fetch. No caller has this id."""

EARLIER_RELEASE = "earlier release"
"""The `tool_digest` of a call that another release staged. Digests of two releases cannot be compared."""

_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"


def new_id(kind: str, length: int = 12) -> str:
    """An unguessable id of five bits a character, which a model and a person can copy."""
    return f"{kind}_{''.join(_ALPHABET[byte % 32] for byte in secrets.token_bytes(length))}"


class Entry(Struct, frozen=True, kw_only=True):
    key: str
    owner: str
    digest: str
    """The same for identical calls by one owner."""
    slot: str | None
    """While set, no second entry can have it."""
    state: State
    tool: str
    tool_digest: str
    level: int
    caller: str
    subject: str = ""
    """Tells which entries act on the same thing."""
    staged: bytes
    plan: bytes | None
    """What to run. Like `progress` it is sealed, and erased when the entry ends."""
    progress: bytes | None = None
    result: bytes | None = None
    created_at: float
    expires_at: float
    approved_at: float | None = None
    approved_by: str | None = None
    claimed_until: float | None = None
    is_repeat: bool = False
    """Whether an identical call had an unknown outcome when this one was staged."""

    plan_key: str | None = None
    """For a write of a script, the entry of its plan."""
    journal: bytes | None = None
    """For such a write, what the script had read since its last one, and then the outcome. It is sealed."""

    @property
    def is_plan(self) -> bool:
        return self.tool == RUN_SCRIPT

    @property
    def shown(self) -> Staged:
        return msgspec.convert(jsontext.decode(self.staged), Staged)

    def is_overdue(self, now: float) -> bool:
        return self.state in WAITING and self.expires_at < now


class Event(Struct, frozen=True):
    """A line of the audit trail. `caller` made the call, and `actor` did this to it, through `channel`."""

    at: float
    key: str
    event: str
    tool: str
    level: int
    caller: str
    actor: str
    channel: str
    note: str
