"""Asking a running GraphQL or JSON-RPC endpoint to describe itself. Both questions only read."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from toolcut.common.background_loop import run_blocking
from toolcut.common.clock import Clock
from toolcut.common.errors import ToolcutError
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Api, Operation, Output, Signature
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.settings.server import ServerSettings
from toolcut.sources.documents import LARGEST_DOCUMENT
from toolcut.sources.fetch import exchange, explain_failure
from toolcut.sources.recognition import introspection_in, is_named_like_endpoint
from toolcut.wire import graphql, jsonrpc
from toolcut.wire.auth.credentials import Credentials
from toolcut.wire.rpc_errors import envelope_of, trimmed
from toolcut.wire.urls import escaped, for_display, same_origin

_SAVE_IT = "If it needs a login, set `auth` or --header; if it does not describe itself, give {} as the source"


def discover(url: str, settings: Settings) -> dict[str, Any] | None:
    """An introspection result or an OpenRPC document. None when `url` speaks neither protocol."""
    questions = [_introspect, _rpc_discover]
    if "rpc" in for_display(url).lower():
        questions.reverse()
    for ask in questions:
        if found := ask(url, settings):
            return found
    return None


def signer(settings: Settings) -> Callable[[Request], Request]:
    """What attaches `headers` and the credentials that `auth` declares, before there is a description."""
    auth = {name: auth for name, auth in settings.auth.items() if auth.type not in (None, "parameter")}
    declared = replace(settings, auth=auth, server=ServerSettings())  # No caller exists yet.
    credentials = Credentials(
        Api(title="", protocol="http", location=settings.source, operations=()), declared, Clock()
    )
    operation = Operation(
        route="",
        id=None,
        method="POST",
        path="",
        place="",
        protocol="http",
        read_only=True,
        definitions={},
        read_signature=Signature,
        read_output=Output,
    )

    async def prepare() -> Callable[[Request], Request]:
        return await (await credentials.for_caller({})).authorizer(operation)

    try:
        return run_blocking(prepare())
    except CallError as error:
        raise explain_failure(settings.source, error) from None


def _introspect(url: str, settings: Settings) -> dict[str, Any] | None:
    from graphql import get_introspection_query

    # A server refuses a whole query over one field that its version of the specification lacks.
    queries = (
        get_introspection_query(input_value_deprecation=True, schema_description=True, one_of=True),
        get_introspection_query(input_value_deprecation=True),
        get_introspection_query(type_depth=7),
    )
    for query in queries:
        envelope = _ask(graphql.post(escaped(url), query, {}), settings, "errors", introspection_in)
        if found := introspection_in(envelope):
            return found
        if not isinstance(envelope.get("errors"), list) or not envelope["errors"]:
            return None
    first = envelope["errors"][0]
    said = trimmed(str(first.get("message") if isinstance(first, dict) else first))
    raise ToolcutError(f"{for_display(url)}: introspection was refused: {said}. {_SAVE_IT.format('its SDL file')}")


def _rpc_discover(url: str, settings: Settings) -> dict[str, Any] | None:
    def document_in(envelope: dict[str, Any]) -> dict[str, Any] | None:
        result = envelope.get("result")
        return result if isinstance(result, dict) and "openrpc" in result else None

    envelope = _ask(jsonrpc.post(escaped(url), "rpc.discover", []), settings, "jsonrpc", document_in)
    if "jsonrpc" not in envelope or document_in(envelope):
        return document_in(envelope)
    error = envelope.get("error")
    said = trimmed(str(error.get("message"))) if isinstance(error, dict) else "it gave no OpenRPC document"
    raise ToolcutError(f"{for_display(url)}: rpc.discover failed: {said}. {_SAVE_IT.format('an OpenRPC file')}")


def _ask(request: Request, settings: Settings, telltale: str, answer_in: Callable[[Any], Any]) -> dict[str, Any]:
    """The API's credentials go only to a URL that shows itself to be the API, and only if it wants them."""

    def send(request: Request, headers: dict[str, str]) -> Reply:
        return exchange(request, {**headers, **settings.source_headers}, settings, LARGEST_DOCUMENT)

    reply = send(request, {})
    if answer_in(envelope := envelope_of(reply)):
        return envelope
    if settings.base_url:
        is_the_api = same_origin(settings.base_url, request.url)
    else:
        is_the_api = is_named_like_endpoint(request.url) or (telltale in envelope and reply.status in (200, 400))
    if is_the_api and (settings.headers or settings.auth):
        reply = send(signer(settings)(request), {})
    elif not settings.base_url and settings.headers and reply.status in (401, 403):
        reply = send(request, settings.headers)  # As for any description that asks for them.
    # Any API may refuse with a list of `errors`, which does not make it an endpoint.
    return envelope_of(reply) if reply.status <= 400 or is_named_like_endpoint(request.url) else {}
