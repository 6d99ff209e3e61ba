"""What is stored for a write, and taking it up again."""

from __future__ import annotations

import hashlib
import os
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec

from toolcut.common import jsontext
from toolcut.model.message import Request
from toolcut.model.result import Result
from toolcut.model.staged import timestamp
from toolcut.model.tool import OPTIONS, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.showing import is_file, show
from toolcut.store.entry import Entry, new_id

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_PLAN_VERSION = 2
_NONCE_BYTES = 12


def call_digest(call: Call) -> str:
    """The same for identical calls by one owner, whatever the order of their arguments or the tool's wording."""
    tool = call.tool
    targets = [
        (each.operation.server, each.operation.route) for each in (tool, *tool.members.values()) if each.operation
    ]
    inputs = {location: value for location, value in call.values.items() if location != OPTIONS}
    # A path names the same file while its content changes.
    upload = call.request if any(map(is_file, tool.bindings.arguments.values())) else None
    # With the fingerprint, which is not stored, so that a password among the inputs cannot be guessed from the digest.
    return jsontext.digest(call.owner, call.keys.fingerprint, tool.name, targets, inputs, upload)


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
        [tool_digest(member) for member in tool.members.values()],
    )


def new_entry(call: Call, doubtful: Entry | None = None) -> Entry:
    """A pending entry. `doubtful` is an identical earlier call whose outcome nobody learned."""
    now, key, digest = time.time(), new_id("k", 16), call_digest(call)
    expires_at = now + call.executor.settings.limits.staged_for
    intent = call.caller.context.get("intent")
    # The earlier call's key goes upstream again, so that an API which takes one can still tell the repeat.
    upstream_key = _plan(call, doubtful)["key"] if doubtful else key
    plan = {"key": upstream_key, "arguments": call.arguments, "values": call.values, "request": call.request}
    return Entry(
        key=key,
        owner=call.owner,
        digest=digest,
        slot=jsontext.digest(digest, str(intent)) if intent else digest,
        state="pending",
        tool=call.tool.name,
        tool_digest=tool_digest(call.tool),
        level=call.tool.level,
        caller=call.caller.user,
        staged=jsontext.encode(show(call, key, expires_at, doubtful.created_at if doubtful else None)),
        plan=seal(call, digest, jsontext.encode(plan)),
        progress=doubtful.progress if doubtful else None,
        created_at=now,
        expires_at=expires_at,
    )


def restore(call: Call, entry: Entry) -> None:
    """Make `call` exactly what was staged."""
    plan = _plan(call, entry)
    call.key, call.arguments, call.values = plan["key"], plan["arguments"], plan["values"]
    call.request = msgspec.convert(plan["request"], Request | None)


def seal(call: Call, digest: str, content: bytes) -> bytes:
    """Encrypt for the holder of this call's credential. Reading the store is then not enough to see or change it."""
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _cipher(call).encrypt(nonce, content, digest.encode())


def unseal(call: Call, digest: str, sealed: bytes) -> bytes:
    return _cipher(call).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], digest.encode())


def pending_result(entry: Entry, *, ask: bool = True) -> Result:
    """`ask` says whether the host should put the question to a person now."""
    staged = entry.shown
    params = {"idempotency_key": entry.key}
    confirmation = {
        "summary": staged.summary,
        "details": staged.details,
        "level": staged.level,
        "expires_at": timestamp(entry.expires_at),
        "confirmation_method": {"tool": "confirm_call", "params": params},
        "cancel_method": {"tool": "cancel_call", "params": params},
    }
    return Result("pending_confirmation", confirmation=confirmation, staged=staged if ask else None)


def _plan(call: Call, entry: Entry) -> dict[str, Any]:
    plan: dict[str, Any] = jsontext.decode(unseal(call, entry.digest, entry.plan or b""))
    return plan


def _cipher(call: Call) -> AESGCM:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hashlib.sha256(f"plan {call.keys.fingerprint}".encode()).digest())
