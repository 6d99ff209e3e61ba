"""Errors that arrive inside a successful HTTP reply, where only their names and words say what went wrong."""

import re
from typing import Any

from toolcut.common import jsontext
from toolcut.common.casing import split_words
from toolcut.model.message import Reply
from toolcut.model.result import CallError, Code
from toolcut.wire.content import read_content
from toolcut.wire.failures import failure

# In order, because "invalid token" is about the credential and "invalid id: not found" about a missing thing.
_PHRASES: dict[Code, str] = {
    "RATE_LIMITED": r"rate ?limit\w*|throttl\w+|too many requests",
    "UPSTREAM_ERROR": r"internal (server )?error|^internal$|unexpected error|(service|temporarily) unavailable",
    "TIMEOUT": r"time ?out( error)?$|timed out|deadline exceeded",
    "AUTH_FAILED": r"unauthenticated|not (authenticated|logged in)|authentication|^unauthori[sz]ed$|bad credentials"
    r"|(invalid|expired|missing|bad) (api key|jwt|credentials?|(access |auth )?token)",
    "PERMISSION_DENIED": r"forbidden|unauthori[sz]ed|not (authori[sz]ed|permitted|accessible)|denied"
    r"|insufficient (scopes?|permissions?|privileges?)|(no|not have) permission",
    "NOT_FOUND": r"not ?found|no such|does(n t| not) exist|could not (resolve to|find)",
    "CONFLICT": r"conflict\w*|already|duplicate|stale",
    "INVALID_ARGUMENT": r"invalid|validation|bad (user input|request)|unprocessable|malformed|parse failed"
    r"|(input|user|argument) error",
}
_PATTERNS = {code: re.compile(rf"\b({phrases})\b") for code, phrases in _PHRASES.items()}
_NOISE = frozenset({"stack", "stacktrace", "stackTrace", "trace", "traceback", "exception", "locations"})
_LONGEST_TEXT, _MOST_ITEMS, _LARGEST_DETAILS = 500, 10, 2000

MAY_HAVE_RUN: frozenset[Code] = frozenset({"UPSTREAM_ERROR", "TIMEOUT"})
"""The codes that report a breakdown. The others report a refusal, after which a write has had no effect."""


def code_named_by(*texts: Any) -> Code | None:
    """The code that the first telling text implies. Each is an identifier in any casing, or a sentence."""
    for text in texts:
        words = " ".join(split_words(text[:_LONGEST_TEXT])) if isinstance(text, str) else ""
        if found := next((code for code, pattern in _PATTERNS.items() if pattern.search(words)), None):
            return found
    return None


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
        child = None if key in _NOISE else trimmed(child, depth + 1)
        while isinstance(child, list) and len(child) > 1 and len(jsontext.encode(child)) > room:
            child, kept["more_in_reply"] = child[:-1], True
        if child in (None, "", [], {}):
            continue
        if (size := len(key) + len(jsontext.encode(child))) <= room:
            kept[key], room = child, room - size
        else:
            kept["more_in_reply"] = True
    return kept
