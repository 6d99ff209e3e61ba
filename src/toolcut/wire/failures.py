"""An HTTP failure as an error that a model can act on."""

import html
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import islice
from typing import Any

from toolcut.common import jsontext
from toolcut.common.printable import shorten
from toolcut.conventions import vendors
from toolcut.conventions.failures import (
    CODE_KEYS,
    HTTP_NOISE_KEYS,
    MESSAGE_KEYS,
    NESTING_KEYS,
    SAYS_THROTTLED,
    THROTTLED_CODE,
    read_aws_code,
)
from toolcut.conventions.notation import regex
from toolcut.model.message import Payload, Reply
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
_NOT_SHOWN = regex(r"<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_XML_CODE = regex(r"<Code>\s*([\w.]+)\s*</Code>")
_SECONDS = regex(r"[0-9]{1,15}(\.[0-9]+)?")
_POLICY_VALUE = regex(r"\b(r|t|remaining|reset)=(\d{1,9})")
_REMAINING = regex(r"(x-)?rate-?limit-.*remaining")
_LONGEST_MESSAGE, _LARGEST_DETAILS = 500, 2000
_MOST_ENTRIES = 30
_SECONDARY_LIMIT_SECONDS = 60.0
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e12


def failure(reply: Reply) -> CallError:
    """The error for a reply whose status is not one of success."""
    status = reply.status
    payload = read_content(reply)
    message, details = explain_payload(payload)
    named = find_aws_cause(payload)
    message = message or f"The API answered HTTP {status}."
    error = partial(CallError, message=message, details=details, http_status=status)
    wait = retry_after(reply.headers)
    if named == "RATE_LIMITED" or _is_throttled(status, message, details, wait):
        if wait is None and vendors.GITHUB_SECONDARY_LIMIT in message.lower():
            wait = _SECONDARY_LIMIT_SECONDS
        return error("RATE_LIMITED", retryable=True, retry_after=wait)
    if status >= 500:
        is_transient = status not in (501, 505)
        may_retry = is_transient and reply.headers.get(vendors.STRIPE_RETRY_HEADER) != "false"
        code = _CODES.get(status, "UPSTREAM_ERROR")
        return error(code, retryable=may_retry, retry_after=wait, maybe_processed=is_transient)
    if status < 400:
        remediation = "The redirect was not followed. Tell the user that the base URL may be out of date."
        redirect = error("UPSTREAM_ERROR", remediation=remediation, maybe_processed=status in (302, 303))
        return redirect.with_details(location=reply.headers.get("location", "").partition("?")[0])
    return error(named or _CODES.get(status, "INVALID_ARGUMENT"))


def find_aws_cause(payload: Payload) -> Code | None:
    """AWS answers 400 to most things, and names the cause in a code."""
    data, stated = payload.data, payload.reply.headers.get(vendors.AWS_ERROR_HEADER)
    if isinstance(data, str) and (element := _XML_CODE.search(data[:_LARGEST_DETAILS])):
        stated = stated or element[1]
    elif isinstance(data, dict):
        error = data["Error"] if isinstance(data.get("Error"), dict) else data
        stated = stated or error.get(vendors.AWS_ERROR_CODE) or error.get("Code")
    return read_aws_code(stated) if stated else None


def _is_throttled(status: int, message: str, details: dict[str, Any], wait: float | None) -> bool:
    if status in (400, 403) and any(THROTTLED_CODE.search(str(details.get(key))) for key in CODE_KEYS):
        return True
    if status == 403:
        return wait is not None or bool(SAYS_THROTTLED.search(message))
    return status == 429


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds until the API will take another request, where its headers say."""
    if stated := headers.get("retry-after", "").strip():
        if _SECONDS.fullmatch(stated):
            return float(stated)
        with suppress(ValueError, OverflowError):
            when = parsedate_to_datetime(stated)
            return max(0.0, when.replace(tzinfo=when.tzinfo or UTC).timestamp() - time.time())
    return max(_list_spent_policies(headers), default=None)


def _list_spent_policies(headers: Mapping[str, str]) -> Iterator[float]:
    """The seconds until each quota that has run out is renewed."""
    stated = headers.get("ratelimit", "")
    # An early draft of this header gives one policy, and separates its values with commas.
    for policy in [stated] if "remaining=" in stated else stated.split(","):
        values = dict(_POLICY_VALUE.findall(policy))
        reset = values.get("t") or values.get("reset")
        if reset and (values.get("r") or values.get("remaining")) == "0":
            yield float(reset)
    for name, remaining in headers.items():
        reset = headers.get(name.replace("remaining", "reset"), "")
        if remaining == "0" and _REMAINING.match(name) and _SECONDS.fullmatch(reset):
            seconds = float(reset) / 1000 if float(reset) > _EPOCH_MILLISECONDS else float(reset)
            yield max(0.0, seconds - time.time()) if seconds > _EPOCH_SECONDS else seconds


def explain_payload(payload: Payload) -> tuple[str, dict[str, Any]]:
    """The message in an error's body, and as much of the rest as is worth showing."""
    data, reply = payload.data, payload.reply
    if isinstance(data, str) and data.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            data = jsontext.decode(data)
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
        if key in HTTP_NOISE_KEYS or value in (
            message,
            reply.status,
            str(reply.status),
            "about:blank",
            None,
            "",
            [],
            {},
        ):
            continue
        shown = _leading(value, room - len(key))
        size = len(key) + len(jsontext.encode(shown))
        if size <= room and shown not in ([], {}):
            details[key], room = shown, room - size
        if key not in details or shown != value:
            details["more_in_reply"] = True
    return shorten(message, _LONGEST_MESSAGE), details


def _leading(value: Any, room: int) -> Any:
    """As many of a collection's first entries as fit, since these are the field errors."""
    if not isinstance(value, list | dict):
        return value
    entries = list(islice(value.items() if isinstance(value, dict) else value, _MOST_ENTRIES))
    while entries and len(jsontext.encode(entries)) > room:
        entries.pop()
    return type(value)(entries)


def _message_in(data: Any, depth: int = 0) -> str:
    if isinstance(data, str):
        return data
    if isinstance(data, list) and data and depth < 4:
        return _message_in(data[0], depth + 1)
    if isinstance(data, dict) and data.keys() == vendors.ODATA_2_MESSAGE_KEYS:
        return _message_in(data["value"], depth + 1)
    if isinstance(data, dict) and depth < 4:
        candidates = (_message_in(data[key], depth + 1) for key in (*MESSAGE_KEYS, *NESTING_KEYS) if key in data)
        return next(filter(None, candidates), "")
    return ""


def _visible_text(text: str) -> str:
    text = text[:50_000]
    if text.lstrip().startswith("<"):
        text = html.unescape(re.sub(r"<[^<>]*>", " ", _NOT_SHOWN.sub(" ", text)))
    return shorten(" ".join(text.split()), _LONGEST_MESSAGE)
