"""What is stored for a write, and taking it up again."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from toolcut.common import jsontext
from toolcut.common.casing import split_words
from toolcut.conventions.fields import is_own_id
from toolcut.conventions.verbs import CREATING_VERBS
from toolcut.model.message import Request
from toolcut.model.operation import Values
from toolcut.model.result import Result
from toolcut.model.staged import timestamp
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.writes.current import Preview
from toolcut.runtime.writes.prompt import build_prompt
from toolcut.runtime.writes.sealing import seal, unseal
from toolcut.schema.files import holds_files
from toolcut.store.entry import Entry, new_id

_PLAN_VERSION = 2
_LONGEST_SUBJECT = 64


def call_digest(call: Call) -> str:
    """The same for identical calls by one owner, whatever the order of their arguments or the tool's wording."""
    tool = call.tool
    targets = [
        (each.operation.server, each.operation.route) for each in (tool, *tool.members.values()) if each.operation
    ]
    # A path names the same file while its content changes.
    upload = call.request if any(holds_files(each.schema) for each in tool.bindings.arguments.values()) else None
    # With the fingerprint, which is not stored, so that a password among the inputs cannot be guessed from the digest.
    return jsontext.digest(call.owner, call.credentials.fingerprint, tool.name, targets, call.values, upload)


@lru_cache(maxsize=1024)
def tool_digest(tool: Tool) -> str:
    """Changes when a staged call would no longer mean what it meant."""
    bindings = tool.bindings
    return jsontext.digest(
        (_PLAN_VERSION, tool.name, tool.level, tool.operations, tool.operation and tool.operation.server),
        tool.input_schema,
        {name: each.target for name, each in bindings.arguments.items()},
        [(each.target, each.context, repr(each.value)) for each in bindings.fixed],
        tool.settings.steps,
        tool.settings.level_when,
        [tool_digest(member) for member in tool.members.values()],
    )


class _StagedCall(Struct, frozen=True):
    """What is sealed into an entry: exactly what will run."""

    write_key: str = field(name="key")
    arguments: dict[str, Any]
    values: Values
    request: Request | None
    ignored_nulls: tuple[str, ...] = ()
    keyed_at: float = 0
    own_level: tuple[int, str] | None = None
    baseline: dict[str, str] | None = None


def new_entry(
    call: Call, now: float, staged_for: float, preview: Preview | None = None, unsettled: Entry | None = None
) -> Entry:
    """A pending entry. `unsettled` is an identical earlier call whose outcome nobody learned."""
    key, digest, expires_at = new_id("k", 16), call_digest(call), now + staged_for
    intent = call.caller.context.get("intent")
    # The earlier call's key goes upstream again, so that an API which takes one can still tell the repeat.
    earlier = _open(call, unsettled) if unsettled else None
    write_key, keyed_at = (earlier.write_key, earlier.keyed_at) if earlier else (key, now)
    staged_call = _StagedCall(
        write_key,
        call.arguments,
        call.values,
        call.request,
        call.ignored_nulls,
        keyed_at,
        call.own_level,
        preview.baseline if preview else None,
    )
    return Entry(
        key=key,
        owner=call.owner,
        digest=digest,
        slot=jsontext.digest(digest, str(intent)) if intent else digest,
        state="pending",
        tool=call.tool.name,
        tool_digest=tool_digest(call.tool),
        level=call.level,
        subject=describe_subject(call),
        caller=call.caller.user,
        staged=jsontext.encode(
            build_prompt(call, key, expires_at, unsettled.created_at if unsettled else None, preview)
        ),
        plan=seal(call, digest, jsontext.encode(staged_call)),
        progress=unsettled.progress if unsettled else None,
        created_at=now,
        expires_at=expires_at,
        is_repeat=unsettled is not None,
    )


def describe_subject(call: Call) -> str:
    """What a call acts on, as a digest of each id. One subject starts with another if it is the same, or a part."""
    ids = call.values.get("path") or {name: value for name, value in call.arguments.items() if is_own_id(name)}
    return "".join(jsontext.digest(call.credentials.fingerprint, str(value))[:8] for value in ids.values())[
        :_LONGEST_SUBJECT
    ]


def may_undo(later: Entry, entry: Entry, call: Call) -> bool:
    """Whether a call that was staged after `entry` could undo it, so that staging `entry` again is a new wish."""
    shorter, longer = sorted((later.subject, entry.subject), key=len)
    if not longer.startswith(shorter) or (longer and not shorter):
        return False
    # Adding A, then B, and then A again is a repeat of the first.
    said = split_words(call.tool.name)
    return later.tool != entry.tool or CREATING_VERBS.isdisjoint(said[:2])


def restore(call: Call, entry: Entry) -> Call:
    """`call` as exactly what was staged."""
    return replace(call, **asdict(_open(call, entry)))


def pending_result(entry: Entry, *, ask: bool = True) -> Result:
    """`ask` says whether the host should put the question to a person now."""
    staged = entry.shown
    params = {"idempotency_key": entry.key}
    confirmation = {
        "summary": staged.summary,
        "details": {key: value for key, value in staged.details.items() if key not in staged.hidden_from_model},
        "level": staged.level,
        "expires_at": timestamp(entry.expires_at),
        "confirmation_method": {"tool": "confirm_call", "params": params},
        "cancel_method": {"tool": "cancel_call", "params": params},
    }
    return Result("pending_confirmation", confirmation=confirmation, staged=staged if ask else None)


def _open(call: Call, entry: Entry) -> _StagedCall:
    return msgspec.convert(jsontext.decode(unseal(call, entry.digest, entry.plan or b"")), _StagedCall)
