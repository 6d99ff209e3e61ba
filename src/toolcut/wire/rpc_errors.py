"""Errors that arrive inside a successful HTTP reply, where only their names and words say what went wrong."""

from typing import Any

from toolcut.common import jsontext
from toolcut.conventions.failures import RPC_NOISE_KEYS
from toolcut.model.message import Reply
from toolcut.model.result import CallError, Code
from toolcut.wire.content import read_content
from toolcut.wire.failures import failure

_LONGEST_TEXT, _MOST_ITEMS, _LARGEST_DETAILS = 500, 10, 2000

MAY_HAVE_RUN: frozenset[Code] = frozenset({"UPSTREAM_ERROR", "TIMEOUT"})
"""The codes that report a breakdown. The others report a refusal, after which a write has had no effect."""


def envelope_of(reply: Reply) -> dict[str, Any]:
    """The reply's JSON object, or an empty one."""
    data = read_content(reply if "json" in reply.media_type else Reply(reply.status, {}, reply.body)).data
    return data if isinstance(data, dict) else {}


def not_the_protocol(reply: Reply, protocol: str) -> CallError:
    if reply.status >= 300:
        return failure(reply)
    message = f"The server answered HTTP {reply.status} with {reply.media_type or 'nothing'}, not a {protocol} reply."
    return CallError("UPSTREAM_ERROR", message, "Tell the user to check the base URL.", maybe_processed=True)


def trimmed(value: Any, depth: int = 0) -> Any:
    """An error's own data without stack traces and empty values, and with long texts and lists cut."""
    if isinstance(value, str):
        return value.strip() if len(value) <= _LONGEST_TEXT else value[:_LONGEST_TEXT] + "…"
    if isinstance(value, dict | list) and depth > 5:
        return "…"
    if isinstance(value, list):
        rest = [f"and {len(value) - _MOST_ITEMS} more"] if len(value) > _MOST_ITEMS else []
        return [*(trimmed(item, depth + 1) for item in value[:_MOST_ITEMS]), *rest]
    if not isinstance(value, dict):
        return value
    kept, room = {}, _LARGEST_DETAILS
    for key, child in value.items():
        child = None if key in RPC_NOISE_KEYS else trimmed(child, depth + 1)
        while isinstance(child, list) and len(child) > 1 and len(jsontext.encode(child)) > room:
            child, kept["more_in_reply"] = child[:-1], True
        if child in (None, "", [], {}):
            continue
        if (size := len(key) + len(jsontext.encode(child))) <= room:
            kept[key], room = child, room - size
        else:
            kept["more_in_reply"] = True
    return kept
