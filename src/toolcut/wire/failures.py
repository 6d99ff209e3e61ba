"""An HTTP failure as an error that a model can act on."""

import html
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from toolcut.model import jsontext
from toolcut.model.message import Reply
from toolcut.model.result import CallError, Code
from toolcut.wire.content import read_content

_CODES: dict[int, Code] = {
    401: "AUTH_FAILED",
    402: "PERMISSION_DENIED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UPSTREAM_ERROR",
    407: "AUTH_FAILED",
    408: "TIMEOUT",
    409: "CONFLICT",
    410: "NOT_FOUND",
    412: "CONFLICT",
    423: "CONFLICT",
    429: "RATE_LIMITED",
    451: "PERMISSION_DENIED",
    504: "TIMEOUT",
}
_MESSAGE_KEYS = ("detail", "message", "error_description", "errorMessage", "error_message", "Message", "msg", "title")
_NESTING_KEYS = ("error", "errors", "Error", "errorMessages")
_NOISE_KEYS = frozenset({"documentation_url", "doc_url", "url", "request_log_url", "stack", "trace", "stackTrace"})
_NOT_SHOWN = re.compile(r"<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_THROTTLING = re.compile(r"rate.?limit|too many requests|throttl", re.IGNORECASE)
_SECONDS = re.compile(r"[0-9]{1,15}(\.[0-9]+)?")
_LONGEST_MESSAGE, _LARGEST_DETAILS = 500, 2000
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e12


def failure(reply: Reply) -> CallError:
    status = reply.status
    message, details = _explanation(reply)
    details = {"http_status": status, **details}
    message = message or f"The API answered HTTP {status}."
    wait = retry_after(reply.headers)
    if status == 429 or (status == 403 and (wait is not None or _THROTTLING.search(message))):
        return CallError("RATE_LIMITED", message, details=details, retryable=True, retry_after=wait)
    if status >= 500:
        passing = status not in (501, 505)
        code = _CODES.get(status, "UPSTREAM_ERROR")
        again = passing and reply.headers.get("stripe-should-retry") != "false"
        return CallError(code, message, details=details, retryable=again, retry_after=wait, maybe_processed=passing)
    if status < 400:
        remediation = "The redirect was not followed. Tell the user that the base URL may be out of date."
        details["location"] = reply.headers.get("location", "").partition("?")[0]
        return CallError("UPSTREAM_ERROR", message, remediation, details=details, maybe_processed=status in (302, 303))
    return CallError(_CODES.get(status, "INVALID_ARGUMENT"), message, details=details)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds until the API will take another request, where its headers say."""
    if stated := headers.get("retry-after", "").strip():
        if _SECONDS.fullmatch(stated):
            return float(stated)
        with suppress(ValueError, OverflowError):
            when = parsedate_to_datetime(stated)
            return max(0.0, when.replace(tzinfo=when.tzinfo or UTC).timestamp() - time.time())
    if spent := re.search(r"\br=0;\s*t=(\d{1,9})|remaining=0,\s*reset=(\d{1,9})", headers.get("ratelimit", "")):
        return float(spent[1] or spent[2])
    for stem in ("x-ratelimit", "x-rate-limit", "ratelimit"):
        reset = headers.get(f"{stem}-reset", "")
        if headers.get(f"{stem}-remaining") == "0" and _SECONDS.fullmatch(reset):
            seconds = float(reset) / 1000 if float(reset) > _EPOCH_MILLISECONDS else float(reset)
            return max(0.0, seconds - time.time()) if seconds > _EPOCH_SECONDS else seconds
    return None


def _explanation(reply: Reply) -> tuple[str, dict[str, Any]]:
    payload = read_content(reply)
    data = payload.data
    if isinstance(data, str):
        return _visible_text(data), {}
    if isinstance(data, list):
        data = {"errors": data}
    if not isinstance(data, dict):
        return "", {}
    if isinstance(data.get("error"), dict):
        data = {**{key: value for key, value in data.items() if key != "error"}, **data["error"]}
    message = _message_in(data)
    details: dict[str, Any] = {}
    room = _LARGEST_DETAILS
    for key, value in data.items():
        if key in _NOISE_KEYS or value in (message, reply.status, str(reply.status), "about:blank", None, "", [], {}):
            continue
        shown = value[:10] if isinstance(value, list) else value
        size = len(key) + len(jsontext.encode(shown))
        if size <= room:
            details[key], room = shown, room - size
        if size > _LARGEST_DETAILS or key not in details or shown != value:
            details["more_in_reply"] = True
    return _shortened(message), details


def _message_in(data: Any, depth: int = 0) -> str:
    if isinstance(data, str):
        return data
    if isinstance(data, list) and data and depth < 4:
        return _message_in(data[0], depth + 1)
    if isinstance(data, dict) and depth < 4:
        candidates = (_message_in(data[key], depth + 1) for key in (*_MESSAGE_KEYS, *_NESTING_KEYS) if key in data)
        return next(filter(None, candidates), "")
    return ""


def _visible_text(text: str) -> str:
    text = text[:50_000]
    if text.lstrip().startswith("<"):
        text = html.unescape(re.sub(r"<[^<>]*>", " ", _NOT_SHOWN.sub(" ", text)))
    return _shortened(" ".join(text.split()))


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else message[:_LONGEST_MESSAGE] + "…"
