"""What is sealed into a run, and the digests that tell calls apart. Records are stored by field name."""

import zlib
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET, Struct, field

from toolcut.common import jsontext
from toolcut.common.cipher import decrypt, encrypt
from toolcut.model.message import Request
from toolcut.model.operation import Values
from toolcut.model.plan import Change, Check, StepView
from toolcut.model.staged import Staged
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.schema.files import holds_files

T = TypeVar("T")

_TOOL_DIGEST_VERSION = 2


class Seen(Struct, frozen=True, omit_defaults=True):
    """A step's subject as it was when the person was asked."""

    check: Check
    data: str = ""
    """The read's reply, as JSON."""
    guarded: list[str] = []
    """The fields that must stay as they are, beside those that the step replaces."""
    is_by_reference: bool = False
    """Whether an earlier step's result says which thing it is."""
    baseline: dict[str, str] | None = None
    """In place of `data`, for a step that an earlier release staged."""

    @property
    def value(self) -> Any:
        return jsontext.decode(self.data) if self.data else UNSET


class StagedCall(Struct, frozen=True):
    """A call exactly as it was bound."""

    write_key: str = field(name="key")
    arguments: dict[str, Any]
    values: Values
    request: Request | None
    ignored_nulls: tuple[str, ...] = ()
    keyed_at: float = 0
    own_level: tuple[int, str] | None = None
    seen: Seen | None = None
    baseline: dict[str, str] | None = None
    """What format 2 kept in place of `seen`."""


class Step(Struct, frozen=True, omit_defaults=True):
    """One write of a plan."""

    tool: str
    arguments: dict[str, Any]
    """As its driver gave them, with a reference in place of each result of an earlier step."""
    digest: str
    """Of its exact request; or, where that waits for a reference, of its tool and its owner."""
    level: int
    has_references: bool = False
    key: str = ""
    """Its place in the journal."""
    site: str = ""
    """The line of the script, or the step of the composite tool, that makes it."""
    follows: list[int] = []
    """Steps that it needs although it does not refer to them."""
    seen: Seen | None = None
    ids: list[str] = []
    """What it acts on."""
    is_acted_on_again: bool = False
    """Whether a later step has the same subject."""
    watches_parent: bool = False
    """Whether it may alter the thing above it, which a later step acts on."""
    baseline: dict[str, str] | None = None
    """What format 2 kept in place of `seen`."""


class Attempt(Struct, frozen=True, omit_defaults=True):
    """Which step gave an answer."""

    round: int
    step: int
    api: str = ""
    ids: list[str] = []
    """What it acted on, or made."""
    summary: str = ""
    member: str = ""
    """Its label, if it is a step of a composite or Python tool."""
    outer: str = ""
    """The journal's key for the call of that tool."""
    part_of: str = ""
    """The key of the step that made it, if that could not be planned."""


class Answer(Struct, frozen=True, omit_defaults=True):
    """What one call gave a driver."""

    data: Any = None
    beside: dict[str, Any] | None = None
    """For a list: the `keys` under which its reply had it, and the reply's other `fields`."""
    error: str = ""
    """As a script reads it."""
    failure: dict[str, Any] | None = None
    """The same error as a Result has it."""
    warnings: list[str] = []
    wrote: str = ""
    """The tool's name, for a write that took effect."""
    secret: str = ""
    """How a person gets a secret that the write's reply held."""
    attempt: Attempt | None = None

    @property
    def is_of_write(self) -> bool:
        return self.attempt is not None or bool(self.wrote)


Journal = dict[str, Answer]
"""By a digest of the call, and by how often the driver had made it before."""


class Remark(Struct, frozen=True):
    """A step that was not sent, for the result."""

    key: str
    round: int
    step: int
    summary: str
    reason: str


class Doubt(Struct, frozen=True):
    """A write that may or may not have taken effect."""

    summary: str
    at: float
    ids: list[str] = []


class Carried(Struct):
    """What a job's reads have sent each API since it has had data of another. All its passes add to this one."""

    size: dict[str, int] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)
    """Those of the calls that are counted. Making one again tells its API nothing new."""


class Plan(Struct, frozen=True, omit_defaults=True):
    """A driver, what it has done in earlier runs of its job, and the writes that it wants next."""

    code: str = ""
    call: StagedCall | None = None
    """For a tool with steps. Only a saved script has `code` too."""
    undoes: str = ""
    """For an undo, in place of both: the key of the job that it takes back."""
    started_at: float = 0
    nonce: str = ""
    journal: Journal = {}
    steps: list[Step] = []
    good_reads: list[str] = []
    """The keys of the reads that the plan rests on."""
    skipped: list[Remark] = []
    left_out: list[Remark] = []
    """The writes that a person has taken out of any of its plans. They are not asked about again."""
    doubts: list[Doubt] = []
    changed: list[str] = []
    """For a person: what the conflict was that stopped the run before."""
    is_asked_again: bool = False
    """Whether the plan before had changed by the time that it was approved."""
    saved_scripts: dict[str, str] = {}
    """The digest of each saved script that it calls, as its first pass found them."""
    carried: Carried = field(default_factory=Carried)
    earlier_steps: dict[str, dict[str, Any]] = {}
    """What a composite or Python tool had done under an earlier release, by position."""


class Added(Struct, frozen=True):
    """An item that a step is known to have added to a collection, and its read just afterwards, as JSON."""

    id: Any
    after: str


class Undoable(Struct, frozen=True, omit_defaults=True):
    """What a step's inverse needs, beside its subject before and after."""

    call: StagedCall
    tool: str
    """The selected tool that made it, itself or by a step."""
    api: str
    route: str
    is_read_back: bool = False
    """Whether its Effect's `after` is known to be its subject, with the work done."""
    added: list[Added] = []
    new_name: str = ""
    reply: str = ""
    """As JSON, for an inverse that its author has declared."""


class Effect(Struct, frozen=True, omit_defaults=True):
    """What one step did to its subject. The values are JSON, and empty where there was or is nothing to read."""

    address: str = ""
    before: str = ""
    after: str = ""
    made: list[Change] = []
    """The differences between the two that the step accounts for."""
    is_removed: bool = False
    names: list[str] = []
    """The names and ids by which a later step may reach what this one made."""
    fields: list[str] = []
    """The fields that it sent."""
    parent: "Effect | None" = None
    """What it did to the thing above its subject."""
    undoable: Undoable | None = None


class Draft(Struct, frozen=True):
    """A run that is not staged yet."""

    question: Staged
    """With no key and no steps."""
    views: list[StepView]
    plan: Plan
    warned_until: float | None = None
    follows: str | None = None
    """The key of the stopped run that it takes up."""


def seal(call: Call, label: str, content: bytes) -> bytes:
    """Encrypt for the holder of this call's credential. Reading the store is then not enough to see or change it."""
    return encrypt(_passphrase(call), label, content)


def unseal(call: Call, label: str, sealed: bytes) -> bytes:
    return decrypt(_passphrase(call), label, sealed)


def seal_record(call: Call, label: str, record: object) -> bytes:
    return seal(call, label, zlib.compress(jsontext.encode(record), 1))


def open_record(call: Call, label: str, sealed: bytes, kind: type[T]) -> T:
    return msgspec.convert(jsontext.decode(zlib.decompress(unseal(call, label, sealed))), kind)


def open_staged_call(call: Call, digest: str, sealed: bytes) -> StagedCall:
    return msgspec.convert(jsontext.decode(unseal(call, digest, sealed)), StagedCall)


def label_step(run: str, number: int) -> str:
    """What a step's records are sealed under."""
    return f"{run}.{number:04}"


def _passphrase(call: Call) -> str:
    return f"plan {call.seal_key or call.credentials.fingerprint}"


def freeze_call(call: Call, seen: Seen | None = None) -> StagedCall:
    return StagedCall("", call.arguments, call.values, call.request, call.ignored_nulls, 0, call.own_level, seen)


def restore_call(call: Call, staged: StagedCall) -> Call:
    """`call` as exactly what was staged."""
    return msgspec.structs.replace(
        call,
        arguments=staged.arguments,
        values=staged.values,
        request=staged.request,
        ignored_nulls=staged.ignored_nulls,
        own_level=staged.own_level,
        write_key=staged.write_key or None,
        keyed_at=staged.keyed_at,
    )


def recall_seen(record: StagedCall | Step) -> Seen | None:
    """What the person saw of its subject, whichever release asked them."""
    if record.baseline is None:
        return record.seen
    return Seen("not_found") if record.baseline == {"": "missing"} else Seen("checked", baseline=record.baseline)


def call_digest(call: Call) -> str:
    """The same for identical calls by one owner, whatever the order of their arguments or the tool's wording."""
    tool = call.tool
    targets = [
        (each.operation.server, each.operation.route) for each in (tool, *tool.members.values()) if each.operation
    ]
    # A path names the same file while its content changes.
    upload = call.request if _takes_files(tool) else None
    # With the fingerprint, which is not stored, so that a password among the inputs cannot be guessed from the digest.
    return jsontext.digest(call.owner, call.credentials.fingerprint, tool.name, targets, call.values, upload)


@lru_cache(maxsize=1024)
def _takes_files(tool: Tool) -> bool:
    return any(holds_files(each.schema) for each in tool.bindings.arguments.values())


@lru_cache(maxsize=1024)
def tool_digest(tool: Tool) -> str:
    """Changes when a staged call would no longer mean what it meant."""
    bindings = tool.bindings
    return jsontext.digest(
        (_TOOL_DIGEST_VERSION, tool.name, tool.level, tool.operations, tool.operation and tool.operation.server),
        tool.input_schema,
        {name: each.target for name, each in bindings.arguments.items()},
        [(each.target, each.context, repr(each.value)) for each in bindings.fixed],
        tool.settings.steps,
        tool.settings.level_when,
        [tool_digest(member) for member in tool.members.values()],
        *([tool.script.code] if tool.script else ()),
    )


def step_digest(call: Call, *, has_references: bool) -> str:
    """What a later call must have in common with a planned one, beside its arguments."""
    return jsontext.digest(tool_digest(call.tool), call.owner if has_references else call_digest(call))


def reach_digest(script: Call) -> str:
    """Tells whether a script was staged by the same caller, with the same credentials, on every API."""
    return jsontext.digest("reach", script.seal_key)
