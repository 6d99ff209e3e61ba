"""Checking that an HTTP reply is of the kind that its description declares."""

import re

from toolcut.model.message import Payload, Reply
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.wire.failures import explain_payload
from toolcut.wire.streams import read_stream

_STARTS_AS_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*(\{\s*(\"|$)|\[\s*([\[{\"\d-]|true|false|null|$))")
_STARTS_AS_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<!--.*?-->\s*)*<(!doctype html|html|head|body)", re.I | re.DOTALL)
_START = 1000


def promises_json(operation: Operation) -> bool:
    """Not where a string is declared: that may be a file which merely holds JSON, and must stay as it is."""
    output = operation.output
    return "json" in (output.media_type or "") and output.schema is not None and not _declares_text(operation)


def check_kind(operation: Operation, payload: Payload) -> Payload:
    """For a reply that could not be read as JSON. Raises CallError if it should have been."""
    reply, output = payload.reply, operation.output
    start = reply.body[:_START]
    is_labelled_json = reply.media_type.endswith("json")
    if (is_labelled_json or promises_json(operation)) and _STARTS_AS_JSON.match(start):
        return payload if _declares_text(operation) else _read_json_lines(payload)
    is_other_declared_kind = reply.media_type in output.media_types and not is_labelled_json
    if "json" not in (output.media_type or "") or is_other_declared_kind:
        return payload
    is_page = _STARTS_AS_PAGE.match(start) or (reply.media_type == "text/html" and start.lstrip().startswith(b"<"))
    if is_page and not _declares_text(operation):
        remediation = "Tell the user to check the base URL and the credential: this may be a sign-in page."
        raise _wrong_kind(payload, "a web page", remediation)
    # A write may well answer with a plain "Created". A read without its data is no answer.
    if operation.read_only and payload.kind == "text" and len(output.media_types) == 1 and _declares_data(operation):
        raise _wrong_kind(payload, reply.media_type or "text", "Tell the user.")
    return payload


def may_ask_for_page(operation: Operation, reply: Reply) -> bool:
    """Whether a web page may be the very thing that a read is for, as with a stored file."""
    is_file = "content-disposition" in reply.headers or {"etag", "last-modified"} <= reply.headers.keys()
    return is_file or _declares_other_than_json(operation)


def is_stray_page(operation: Operation, reply: Reply) -> bool:
    """Whether a request of data got a whole web page, as a site gives for a route that it does not know."""
    body = operation.signature.body
    is_form = body is not None and body.kind != "json"
    return not is_form and bool(_STARTS_AS_PAGE.match(reply.body[:_START])) and not _declares_other_than_json(operation)


def _declares_other_than_json(operation: Operation) -> bool:
    return any("json" not in each for each in operation.output.media_types) or _declares_text(operation)


def _read_json_lines(payload: Payload) -> Payload:
    """Some servers label a stream of documents as one. Anything else that starts as JSON has broken off."""
    entries = read_stream(payload.reply.body.decode(errors="replace"), "application/jsonl", cut_short=False)
    if len(entries) > 1 and all(isinstance(entry, dict) for entry in entries):
        return Payload("json", entries, payload.reply)
    message = f"The reply is broken: its {len(payload.reply.body):,} bytes start as JSON, and are not."
    raise CallError("UPSTREAM_ERROR", message, retryable=True, maybe_processed=True)


def _wrong_kind(payload: Payload, kind: str, remediation: str) -> CallError:
    message = f"The server answered with {kind}, where JSON is declared: {explain_payload(payload)[0][:200]}"
    return CallError("UPSTREAM_ERROR", message, remediation, maybe_processed=True)


def _declares_text(operation: Operation) -> bool:
    return "string" in operation.output.read_types()


def _declares_data(operation: Operation) -> bool:
    return not _declares_text(operation) and not {"object", "array"}.isdisjoint(operation.output.read_types())
