"""The codec for JSON-RPC 2.0 over HTTP."""

from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.conventions.failures import code_named_by
from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Operation, Scheme, Values
from toolcut.model.protocol_details import JsonRpcDetail
from toolcut.model.result import CallError, Code
from toolcut.model.settings import Settings
from toolcut.wire import http
from toolcut.wire.failures import failure, retry_after
from toolcut.wire.http import transport
from toolcut.wire.rpc_errors import MAY_HAVE_RUN, envelope_of, not_the_protocol, trimmed

__all__ = ["attach", "decode", "encode", "post", "transport"]

_HEADERS = {"Content-Type": "application/json", "Accept": "application/json"}
# One request has one reply, so the id only has to be the same each time, which the ledger relies on.
_ID = 1
_INVALID_PARAMS, _INTERNAL_ERROR = -32602, -32603
_NOT_UNDERSTOOD = (-32700, -32600, -32601)
_THROTTLED = (429, -32005)
_SERVER_ERRORS = range(-32099, -31999)
_LIKE_HTTP: dict[int, Code] = {
    401: "AUTH_FAILED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "CONFLICT",
    429: "RATE_LIMITED",
    500: "UPSTREAM_ERROR",
}
# Servers put their errors under 400, 404 and 500 as they please, but mean what they say with these.
_TELLING_STATUSES = (401, 403, 429, 502, 503, 504)


def encode(operation: Operation, values: Values, server: str, settings: Settings) -> Request:
    detail: JsonRpcDetail = operation.detail
    given = values.get("body") or {}
    if detail.by_name:
        return post(server, operation.route, given, is_notification=detail.is_notification)
    count = max((index + 1 for index, name in enumerate(detail.params) if name in given), default=0)
    params = [given.get(name, detail.defaults.get(name)) for name in detail.params[:count]]
    return post(server, operation.route, params, is_notification=detail.is_notification)


def post(url: str, method: str, params: list[Any] | dict[str, Any], *, is_notification: bool = False) -> Request:
    call = {"jsonrpc": "2.0", "id": _ID, "method": method, "params": params}
    if is_notification:
        del call["id"]
    return Request("POST", url, dict(_HEADERS), jsontext.encode(call))


def attach(operation: Operation, request: Request, scheme: Scheme, credential: str) -> Request:
    if scheme.location != "parameter":
        return http.attach(operation, request, scheme, credential)
    detail: JsonRpcDetail = operation.detail
    if request.body is None or scheme.field not in detail.params:
        return request
    call = jsontext.decode(request.body)
    if detail.by_name:
        call["params"][scheme.field] = credential
    else:
        position = detail.params.index(scheme.field)
        call["params"] += [detail.defaults.get(name) for name in detail.params[len(call["params"]) : position + 1]]
        call["params"][position] = credential
    return replace(request, body=jsontext.encode(call))


def decode(operation: Operation, reply: Reply) -> Payload:
    envelope = envelope_of(reply)
    if envelope.get("error") and reply.status not in _TELLING_STATUSES:
        error = envelope["error"]
        if reply.status < 300 or envelope.keys() & {"jsonrpc", "id"}:
            raise _failure(error if isinstance(error, dict) else {"message": error}, operation.detail, reply)
    if reply.status >= 300:
        raise failure(reply)
    if "result" in envelope:
        return Payload("json", envelope["result"], reply)
    if not reply.body and (reply.status in (202, 204) or operation.detail.is_notification):
        return Payload("empty", None, reply)
    raise not_the_protocol(reply, "JSON-RPC")


def _failure(error: dict[str, Any], detail: JsonRpcDetail, reply: Reply) -> CallError:
    number = error["code"] if isinstance(error.get("code"), int) else 0
    message = trimmed(str(error.get("message") or f"The API answered error {number}."))
    details = trimmed({key: value for key, value in error.items() if key != "message"})
    if number in _NOT_UNDERSTOOD and number not in detail.errors:
        remediation = "The server does not take this call as it is described. Tell the user, and do not retry."
        return CallError("UPSTREAM_ERROR", message, remediation, details=details)
    code = detail.errors.get(number) or _code_of(number, message)
    is_transient = code in ("RATE_LIMITED", "TIMEOUT")
    return CallError(
        code,
        message,
        details=details,
        retryable=is_transient,
        retry_after=retry_after(reply.headers) if is_transient else None,
        # A method may be throttled half-way by a service of its own. Only the codes for a refusal say that it was not.
        maybe_processed=code in MAY_HAVE_RUN or (is_transient and number not in (*_THROTTLED, *detail.errors)),
    )


def _code_of(number: int, message: str) -> Code:
    if number == _INVALID_PARAMS:
        return "INVALID_ARGUMENT"
    if number == _INTERNAL_ERROR:
        return "UPSTREAM_ERROR"
    # Outside the reserved range, an error is one that the method itself chose to answer with.
    unnamed: Code = "UPSTREAM_ERROR" if number in _SERVER_ERRORS else "INVALID_ARGUMENT"
    return _LIKE_HTTP.get(number) or code_named_by(message) or unnamed
