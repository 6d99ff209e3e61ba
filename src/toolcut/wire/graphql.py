"""The codec for GraphQL over HTTP."""

from typing import Any

from toolcut.common import jsontext
from toolcut.common.jsontext import as_list
from toolcut.conventions.failures import GRAPHQL_CODE_KEYS, code_named_by
from toolcut.conventions.notation import regex
from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Operation, Values
from toolcut.model.protocol_details import ALIAS_MARK, LIST_MARK, GraphqlDetail, without_alias
from toolcut.model.result import CallError, Code
from toolcut.model.settings import Settings
from toolcut.wire.failures import failure, retry_after
from toolcut.wire.http import attach, transport
from toolcut.wire.rpc_errors import MAY_HAVE_RUN, envelope_of, not_the_protocol, trimmed

__all__ = ["attach", "decode", "encode", "post", "transport"]

_HEADERS = {"Content-Type": "application/json", "Accept": "application/graphql-response+json, application/json"}
_REQUEST_ERROR_STATUSES = (400, 422)
_MOST_WARNINGS = 5
_ANY_EXCEPTION = regex(r"([A-Z][a-z]+)?(Error|Exception)")


def encode(operation: Operation, values: Values, server: str, settings: Settings) -> Request:
    detail: GraphqlDetail = operation.detail
    return post(server, *detail.compose(values.get("body") or {}))


def post(url: str, document: str, variables: dict[str, Any]) -> Request:
    return Request("POST", url, dict(_HEADERS), jsontext.encode({"query": document, "variables": variables}))


def decode(operation: Operation, reply: Reply) -> Payload:
    detail: GraphqlDetail = operation.detail
    envelope = envelope_of(reply)
    errors, data = _as_errors(envelope.get("errors")), envelope.get("data")
    if not isinstance(data, dict):
        if not errors or (reply.status >= 300 and reply.status not in _REQUEST_ERROR_STATUSES):
            raise not_the_protocol(reply, "GraphQL")
        raise _failure(operation, reply, errors, was_executed="data" in envelope)
    value, path = _followed(data, detail.path)
    if errors and _holds_nothing(value, path):
        raise _failure(operation, reply, errors, was_executed=True)
    value, unfinished = _clean(value, detail, reply.body)
    if reply.status >= 300 and not errors:
        raise failure(reply)
    # Under a namespace that is null, not even a mutation has run.
    if value is None and (detail.null_is_missing or path != detail.path):
        raise CallError("NOT_FOUND", f"Nothing matches these arguments: {'.'.join(path)} is null.")
    failed = _list_failed_roots(value, detail)
    if failed and len(failed) == len(value):
        first = next(iter(failed.values()))
        raise first.replace(maybe_processed=any(each.maybe_processed for each in failed.values()))
    refusals = (f"{key} failed: {error.message}" for key, error in failed.items())
    cuts = (f"{name} has more items than were fetched." for name in sorted(unfinished))
    return Payload("json", value, reply, (*refusals, *_warnings(errors, detail), *cuts))


def _list_failed_roots(data: Any, detail: GraphqlDetail) -> dict[str, CallError]:
    failed = {}
    for key, own in detail.roots.items():
        try:
            if isinstance(data.get(key), dict):
                _raise_for_errors_as_data(data[key], own)
        except CallError as error:
            failed[key] = error
    return failed


def _holds_nothing(value: Any, path: tuple[str, ...]) -> bool:
    """With no path, `value` is the whole of `data`, which has a key for each root field."""
    return value is None or (not path and all(each is None for each in value.values()))


def _clean(value: Any, detail: GraphqlDetail, body: bytes) -> tuple[Any, set[str]]:
    """`value` as its schema has it, and the inner connections that have more pages. Raises for an error in it."""
    unfinished: set[str] = set()
    own_pages = 1 if _is_page(value) else 0
    if ALIAS_MARK.encode() in body or body.count(b'"hasNextPage"') > own_pages:
        value = _as_described(value, unfinished)
    if isinstance(value, dict):
        _raise_for_errors_as_data(value, detail)
        if detail.only_type and value.get("__typename") == detail.only_type:
            del value["__typename"]
    return value, unfinished


def _followed(value: Any, path: tuple[str, ...]) -> tuple[Any, tuple[str, ...]]:
    """The value at `path`, or else None and the part of `path` that leads to the first null."""
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            return None, path[:depth]
        value = value.get(key)
    return value, path


def _as_errors(raw: Any) -> list[dict[str, Any]]:
    return [each if isinstance(each, dict) else {"message": str(each)} for each in as_list(raw) if each]


def _stated_code(error: dict[str, Any]) -> Code | None:
    holders = (error["extensions"], error) if isinstance(error.get("extensions"), dict) else (error,)
    return code_named_by(*(holder.get(key) for holder in holders for key in GRAPHQL_CODE_KEYS))


def _code_of(error: dict[str, Any]) -> Code | None:
    stated, told = _stated_code(error), code_named_by(error.get("message"))
    # Servers give these two codes to any exception, so the message may know better.
    is_vague = stated in ("INVALID_ARGUMENT", "UPSTREAM_ERROR") and told not in (
        None,
        "INVALID_ARGUMENT",
        *MAY_HAVE_RUN,
    )
    return told if stated is None or is_vague else stated


def _failure(operation: Operation, reply: Reply, errors: list[dict[str, Any]], was_executed: bool) -> CallError:
    """The errors of a reply that holds no value."""
    first = errors[0]
    paths = [each["path"] for each in errors if isinstance(each.get("path"), list)]
    code = _code_of(first) or (
        "UPSTREAM_ERROR" if (was_executed and reply.status < 300) or paths else "INVALID_ARGUMENT"
    )
    # An error below the field means that the field itself ran, and that a null then spread up to it.
    has_run = was_executed and any(len(path) > len(operation.detail.path) for path in paths)
    broke_down = code in MAY_HAVE_RUN or any(_stated_code(each) in MAY_HAVE_RUN for each in errors)
    is_transient = code in ("RATE_LIMITED", "TIMEOUT")
    others = {"other_errors": [_shown(each) for each in errors[1:]]}
    details = {key: value for key, value in _shown(first).items() if key != "message"}
    return CallError(
        code,
        trimmed(str(first.get("message") or "The API reported an error.")),
        details=trimmed({**details, **others}),
        retryable=is_transient,
        retry_after=retry_after(reply.headers) if is_transient else None,
        # Being throttled half-way through must not get a mutation sent again.
        maybe_processed=has_run or broke_down or (is_transient and (was_executed or bool(paths))),
    )


def _shown(error: dict[str, Any]) -> dict[str, Any]:
    """An error with its extensions at the top level and its path as text."""
    shown = dict(error)
    if isinstance(shown.get("extensions"), dict):
        shown = {**shown.pop("extensions"), **shown}
    if isinstance(shown.get("path"), list):
        shown["path"] = ".".join(without_alias(str(key)) for key in shown["path"])
    return shown


def _warnings(errors: list[dict[str, Any]], detail: GraphqlDetail) -> tuple[str, ...]:
    """One line for each different message, since a list repeats an error for every item."""
    places: dict[str, list[str]] = {}
    for error in errors:
        place = str(_shown(error).get("path") or "").removeprefix(".".join(detail.path)).lstrip(".")
        places.setdefault(trimmed(str(error.get("message"))), []).append(place or "part of the data")
    lines = [
        f"Failed to get {found[0]}{f' and {len(found) - 1} more' if found[1:] else ''}: {message}"
        for message, found in places.items()
    ]
    rest = [f"{len(lines) - _MOST_WARNINGS} other errors are not shown."] if len(lines) > _MOST_WARNINGS else []
    return (*lines[:_MOST_WARNINGS], *rest)


def _raise_for_errors_as_data(value: dict[str, Any], detail: GraphqlDetail) -> None:
    kind = value.get("__typename")
    if isinstance(kind, str) and kind in detail.error_types:
        inner = next(iter(_as_errors(value.get("errors"))), {})
        message = str(value.get("message") or inner.get("message") or f"The API answered {kind}.")
        # A type that the schema's author named for one case is a refusal. One for any exception is a breakdown.
        unnamed: Code = "UPSTREAM_ERROR" if _ANY_EXCEPTION.fullmatch(kind) else "INVALID_ARGUMENT"
        code = code_named_by(kind, value.get("code"), message) or unnamed
        details = {"type": kind, **{key: each for key, each in value.items() if key not in ("__typename", "message")}}
        raise CallError(code, trimmed(message), details=trimmed(details), maybe_processed=code in MAY_HAVE_RUN)
    for name in detail.error_fields:
        if errors := _as_errors(value.get(name)):
            rest = {key: each for key, each in value.items() if key not in detail.error_fields}
            raise CallError(
                _code_of(errors[0]) or "INVALID_ARGUMENT",
                trimmed(" ".join(str(each.get("message") or f"The API reported {name}.") for each in errors[:3])),
                details=trimmed({"errors": errors, "data": rest}),
                # Beside an entity, errors may be about only a part of the change.
                maybe_processed=any(each and isinstance(each, dict | list) for each in rest.values()),
            )


def _is_page(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("pageInfo"), dict)


def _as_described(value: Any, unfinished: set[str]) -> Any:
    """`value` without our aliases. The keys of inner connections that go on are added to `unfinished`."""
    if not isinstance(value, dict):
        return [_as_described(item, unfinished) for item in value] if isinstance(value, list) else value
    described = {}
    for key, child in value.items():
        if _is_page(child) and child["pageInfo"].get("hasNextPage"):
            unfinished.add(without_alias(key))
        if LIST_MARK in key and isinstance(child, dict):
            child = child.get("nodes") or [edge.get("node") for edge in child.get("edges") or () if edge]
        described[without_alias(key)] = _as_described(child, unfinished)
    return described
