"""Runs, their steps and the decisions on them, as the ledger holds them."""

import secrets
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.plan import StepView
from toolcut.model.staged import LOCAL_USER, Staged

FORMAT = 3

Kind = Literal["call", "steps", "script", "undo"]
"""What drives a run: one request; a composite or Python tool; a script; or the undoing of another run."""

State = Literal[
    "pending", "approved", "running", "done", "failed", "unknown", "repeated", "declined", "cancelled", "expired"
]
"""A paused run is `approved` again. `unknown` becomes `repeated` when the same call, sent anew, has succeeded."""

StepState = Literal["running", "done", "failed", "unknown", "repeated", "waiting", "conflict", "skipped", "left_out"]
"""A step has a row once it is claimed or passed over. `waiting` had no effect, and may be claimed again."""

WAITING: tuple[State, ...] = ("pending", "approved")
DROPPED: tuple[State, ...] = ("declined", "cancelled", "expired")
UNSETTLED: tuple[Literal["running", "unknown"], ...] = ("running", "unknown")

EARLIER_STEPS = 0
"""The number of the row whose journal is what a composite or Python tool had done under an earlier release."""

BY_RULE = "a rule"
"""What stands in place of a name for a run that went unasked under `approvals.rules`."""

SCRIPT_EVENT = "script"
"""The event that says what a script has read. It has the key of the script's run, or else one of its own."""

PERSON = ""
"""The owner of what only the command line may fetch. No caller has this id."""

_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"


def new_id(kind: str, length: int = 12) -> str:
    """An unguessable id of five bits a character, which a model and a person can copy."""
    return f"{kind}_{''.join(_ALPHABET[byte % 32] for byte in secrets.token_bytes(length))}"


class Identity(Struct, frozen=True):
    """What is kept of a run's caller. It holds no credential."""

    scope: str | None = None
    context: dict[str, Any] = {}


class Run(Struct, frozen=True, kw_only=True):
    """One plan of writes, and what became of it. A job that goes on to another plan has a run for each."""

    key: str
    root: str
    """The key of its job's first run, which is the id that results give."""
    round: int = 0
    """How many runs of its job came before it."""
    kind: Kind
    format: int = FORMAT
    """That of the store in which it was staged."""
    state: State
    holder: str | None = None
    claimed_until: float | None = None
    owner: str
    digest: str
    """The same for identical calls by one owner."""
    slot: str | None
    """While set, no second run can have it."""
    has_intent: bool = False
    has_begun: bool = False
    """Whether its job may have sent a part of its writes."""
    tool: str
    tool_digest: str
    level: int
    caller: str
    subject: str = ""
    """Tells which runs act on the same thing."""
    undoes: str | None = None
    created_at: float
    expires_at: float
    approved_at: float | None = None
    approved_by: str | None = None
    warned_until: float | None = None
    """Its question warns that it may repeat writes that were sent until this time."""
    due_at: float | None = None
    """When a serving process is to take it up. It stays set on an ended run until its caller has had the result."""
    is_announced: bool = False
    values_until: float | None = None
    """When its values before and after are erased. None once they are."""
    identity: bytes | None = None
    """An Identity, so that it can be applied in its caller's absence."""
    question: bytes
    steps: bytes
    plan: bytes | None
    """What to run. It is sealed, and erased once the run can no longer go on."""
    result: bytes | None = None

    @property
    def spans_apis(self) -> bool:
        """Whether it is sealed for its caller on every API, and judged step by step."""
        return self.kind in ("script", "undo")

    @property
    def caller_identity(self) -> Identity:
        return msgspec.json.decode(self.identity, type=Identity) if self.identity else Identity()

    @property
    def asker(self) -> str:
        """Its caller, or whoever has made the call for them."""
        return str(self.caller_identity.context.get(LOCAL_USER) or self.caller)

    @property
    def is_repeat(self) -> bool:
        return self.warned_until is not None

    @property
    def approver(self) -> str | None:
        return (self.approved_by or "a person") if self.approved_at else None

    @property
    def heading(self) -> Staged:
        """Its question without the steps, which may be many."""
        return msgspec.convert(jsontext.decode(self.question), Staged)

    @property
    def shown(self) -> Staged:
        return replace(self.heading, steps=jsontext.decode(self.steps))

    @property
    def views(self) -> list[StepView]:
        return msgspec.convert(jsontext.decode(self.steps), list[StepView])

    @property
    def plan_digest(self) -> str:
        """What a decision is about: exactly what a person is shown."""
        return jsontext.digest(self.key, self.question, self.steps)

    @property
    def is_delegated(self) -> bool:
        return self.approved_by == BY_RULE

    @property
    def takes_models_word(self) -> bool:
        """Whether `confirm_call` may run it with nobody's approval."""
        return all(need.takes_models_word for need in self.heading.needs)

    def keeps_values(self, now: float) -> bool:
        return self.values_until is not None and now < self.values_until

    def pair_with_views(self, rows: list["StepRow"]) -> list[tuple["StepRow", StepView]]:
        """Its rows, each with its step as that was shown or came."""
        planned = dict(enumerate(self.views, 1))
        own = ((row, msgspec.convert(jsontext.decode(row.view), StepView) if row.view else None) for row in rows)
        return [(row, view or planned[row.number]) for row, view in own if view or row.number in planned]

    def is_overdue(self, now: float) -> bool:
        return self.state in WAITING and self.expires_at < now


class StepRow(Struct, frozen=True, kw_only=True):
    """One step of a run that was claimed, or passed over."""

    run: str
    number: int
    state: StepState
    digest: str = ""
    tool: str
    level: int
    at: float
    claimed_until: float | None = None
    write_key: str = ""
    """The seed of the idempotency key that goes to the API, which was made at `keyed_at`."""
    keyed_at: float = 0
    note: str = ""
    view: bytes | None = None
    """For a step that was not in the plan, as `Run.steps` has the others."""
    journal: bytes | None = None
    """What its driver had read since the step before, and then its outcome. It is sealed, and erased with the plan."""
    effect: bytes | None = None
    """Its subject before and after, sealed."""


class Lost(Exception):
    """The run is no longer this process's to apply: another has it, or it has ended."""


class Repeats(Exception):
    """An identical write is being sent, or has an unknown outcome."""

    def __init__(self, earlier: StepRow) -> None:
        self.earlier = earlier


class Lease(Struct, frozen=True, kw_only=True):
    """One process's claim to apply a run. The ledger grants it alone, or together with the first step's."""

    run: Run
    holder: str
    seconds: float
    resumable_for: float = 0
    """How long the run waits to be taken up again, should its holder die."""
    status: Literal["unstored", "wanted", "held"] = "wanted"
    takes_from: tuple[State, ...] = WAITING
    channel: str = ""


class Ending(Struct, frozen=True):
    """How a run stops running. `changes` are further columns."""

    state: State
    note: str = ""
    changes: dict[str, Any] = {}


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
    step: int | None = None
    code: str | None = None
    """For a script, its text without secrets."""
