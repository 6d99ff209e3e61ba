"""The codec for gRPC."""

import json
import re
from typing import Any

from google.protobuf.json_format import ParseError

from toolcut.common import jsontext
from toolcut.conventions.failures import code_named_by
from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Operation, Values
from toolcut.model.result import CallError, Code
from toolcut.model.settings import Settings
from toolcut.wire.grpc.mapping import from_json
from toolcut.wire.http import attach
from toolcut.wire.protocols import BadValue, Transport
from toolcut.wire.rpc_errors import MAY_HAVE_RUN, envelope_of, not_the_protocol, trimmed

__all__ = ["attach", "decode", "encode", "transport"]

_CODES: dict[str, Code] = {
    "INVALID_ARGUMENT": "INVALID_ARGUMENT",
    "OUT_OF_RANGE": "INVALID_ARGUMENT",
    "NOT_FOUND": "NOT_FOUND",
    "ALREADY_EXISTS": "CONFLICT",
    "FAILED_PRECONDITION": "CONFLICT",
    "ABORTED": "CONFLICT",
    "UNAUTHENTICATED": "AUTH_FAILED",
    "PERMISSION_DENIED": "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED": "RATE_LIMITED",
    "DEADLINE_EXCEEDED": "TIMEOUT",
}
_TRANSIENT = ("UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED")
_TOO_LARGE = re.compile(r"message larger than max", re.IGNORECASE)
# The gRPC library's own words for a reply past our limit. The server's, for a request past its own, say SERVER.
_OUR_LIMIT = re.compile(r"CLIENT: Received message larger than max")


def encode(operation: Operation, values: Values, server: str, settings: Settings) -> Request:
    content = jsontext.encode(values.get("body", {}))
    _check(json.loads(content), operation.detail.method.input_type)
    return Request("POST", "/".join(server.partition("?")[0].split("/")[:3]) + operation.path, {}, content)


def decode(operation: Operation, reply: Reply) -> Payload:
    outcome = envelope_of(reply)
    if reply.status >= 300 or not outcome.keys() & {"value", "error"}:
        raise not_the_protocol(reply, "gRPC")  # Only a transport that the host injected answers so.
    if "value" not in outcome:
        raise _failure(outcome["error"])
    warnings = []
    if error := outcome.get("error"):
        warnings.append(f"The stream broke off with {error['status']}: {trimmed(error['message'])}")
    elif reply.cut_short:
        warnings.append(f"The stream had not ended; these are its first {len(outcome['value'])} messages.")
    return Payload("json", outcome["value"], reply, tuple(warnings))


def transport(settings: Settings) -> Transport:
    from toolcut.wire.grpc.calls import GrpcTransport

    return GrpcTransport(settings)


def _check(body: Any, kind: Any) -> None:
    """What a schema cannot say, such as the range of an int64 in text, must also fail before a call is staged."""
    try:
        from_json(body, kind)
    except ParseError as error:
        if not isinstance(body, dict):
            raise BadValue(("body",), f"is not valid: {_reason(error)}") from None
        name = next((key for key in body if not _parses({key: body[key]}, kind)), next(iter(body), ""))
        raise BadValue(("body", name), f"is not valid: {_reason(error)}") from None


def _parses(body: dict[str, Any], kind: Any) -> bool:
    try:
        from_json(body, kind)
    except ParseError:
        return False
    return True


def _reason(error: ParseError) -> str:
    return str(trimmed(re.sub(r"Failed to parse \w+ field: ", "", str(error)))).rstrip(".")


def _failure(error: dict[str, Any]) -> CallError:
    status, said = error["status"], error["message"]
    message = trimmed(said) or f"The API answered {status}."
    extras = [{**each, "@type": each.get("@type", "").rpartition("/")[2]} for each in error.get("details", ())]
    details = trimmed({"grpc_status": status, "details": [e for e in extras if e["@type"] != "google.rpc.DebugInfo"]})
    if status == "RESOURCE_EXHAUSTED" and _TOO_LARGE.search(said):
        if _OUR_LIMIT.search(said):
            return CallError("RESPONSE_TOO_LARGE", message, details=details, maybe_processed=True)
        # The server may have failed to send its reply, after it did the work.
        return CallError("INVALID_ARGUMENT", message, details=details, maybe_processed="received" not in said.lower())
    if status == "UNIMPLEMENTED":
        remediation = "The server does not offer this method. Tell the user, and do not retry."
        return CallError("UPSTREAM_ERROR", message, remediation, details=details)
    # A handler that returns a plain error gives UNKNOWN, and then only its words tell.
    told = code_named_by(said) if status == "UNKNOWN" else None
    code = _CODES.get(status) or (told if told != "RATE_LIMITED" else None) or "UPSTREAM_ERROR"
    delay = next((each.get("retryDelay") for each in extras if each["@type"] == "google.rpc.RetryInfo"), None)
    # The library also gives RESOURCE_EXHAUSTED, as for large trailers. Only a delay shows that the server refused.
    is_unexplained = status == "UNKNOWN" or (status == "RESOURCE_EXHAUSTED" and not delay)
    return CallError(
        code,
        message,
        details=details,
        retryable=status in _TRANSIENT,
        retry_after=float(delay.removesuffix("s")) if delay else None,
        maybe_processed=code in MAY_HAVE_RUN or is_unexplained,
    )
