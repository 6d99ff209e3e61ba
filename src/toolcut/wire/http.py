"""The codec for operations that OpenAPI describes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from msgspec.structs import replace

from toolcut.common.placeholders import PLACEHOLDER
from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Body, Operation, Parameter, Scheme, Values
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire import styles
from toolcut.wire.bodies import BadPart, encode_body, encode_form
from toolcut.wire.content import read_content
from toolcut.wire.expected import check_kind, promises_json
from toolcut.wire.failures import failure
from toolcut.wire.protocols import BadValue, Transport
from toolcut.wire.urls import escaped, with_query

T = TypeVar("T")


def encode(operation: Operation, values: Values, server: str, settings: Settings) -> Request:
    signature = operation.signature
    headers = {"Accept": signature.accept} if signature.accept else {}
    segments: dict[str, str] = {}
    query: list[str] = []
    cookies: list[str] = []
    for parameter in signature.parameters:
        value = values.get(parameter.location, {}).get(parameter.name)
        if value is None:
            continue
        if parameter.location == "path":
            segments[parameter.name] = _written(styles.path_text, parameter, value)
        elif parameter.location == "query":
            query += _own_pairs(operation, parameter, value)
        elif parameter.location == "header":
            headers[parameter.name] = _written(styles.header_text, parameter, value)
        elif parameter.location == "cookie":
            cookies += _own_pairs(operation, parameter, value)
        else:
            query.append(_whole_query(parameter, value))
    if cookies:
        headers["Cookie"] = "; ".join(cookies)
    content = None
    if signature.body and "body" in values:
        try:
            content, headers["Content-Type"] = encode_body(signature.body, values["body"], settings.files)
        except ValueError as error:
            raise BadValue(("body", error.name) if isinstance(error, BadPart) else ("body",), str(error)) from None
    return Request(operation.method, _url(server, operation.path, segments, query), headers, content)


def attach(operation: Operation, request: Request, scheme: Scheme, credential: str) -> Request:
    if scheme.location == "query":
        return replace(request, url=with_query(request.url, scheme.field, credential))
    if scheme.location == "cookie":
        cookies = filter(None, (request.headers.get("Cookie"), f"{scheme.field}={credential}"))
        return request.with_headers({"Cookie": "; ".join(cookies)})
    return request.with_headers({scheme.field: credential})


def decode(operation: Operation, reply: Reply) -> Payload:
    if reply.status >= 300 and reply.status != 304:
        raise _with_path_hint(failure(reply), operation, reply)
    is_mislabelled = not reply.media_type.endswith("json") and reply.body[:20].lstrip()[:1] in (b"{", b"[")
    payload = read_content(reply, promises_json=is_mislabelled and promises_json(operation))
    return check_kind(operation, payload) if payload.kind in ("text", "binary") else payload


def transport(settings: Settings) -> Transport:
    from toolcut.wire.transport import HttpTransport

    return HttpTransport(settings.tls, settings.limits.response_bytes)


def _with_path_hint(error: CallError, operation: Operation, reply: Reply) -> CallError:
    """A `base_url` replaces the described server's path too, which people who give only a host do not expect."""
    if reply.status not in (404, 405) or not operation.server_path:
        return error
    if urlsplit(reply.url).path.count("/") != operation.path.partition("?")[0].count("/"):
        return error
    hint = f"If every call fails so, tell the user that base_url may lack the API's path, {operation.server_path}."
    return error.replace(remediation=f"{error.remediation} {hint}")


def _written(write: Callable[[Parameter, Any], T], parameter: Parameter, value: Any) -> T:
    try:
        return write(parameter, value)
    except ValueError as error:
        raise BadValue((parameter.location, parameter.name), str(error)) from None


def _own_pairs(operation: Operation, parameter: Parameter, value: Any) -> list[str]:
    write = styles.cookie_pairs if parameter.location == "cookie" else styles.query_pairs
    pairs = _written(write, parameter, value)
    if isinstance(value, dict):
        others = [other.name for other in operation.signature.parameters if other.location == parameter.location]
        others += map(styles.name_of, operation.path.partition("?")[2].split("&"))
        if name := styles.trespass(pairs, parameter.name, others):
            raise BadValue((parameter.location, parameter.name), styles.TRESPASS.format(name))
    return pairs


def _whole_query(parameter: Parameter, value: Any) -> str:
    if isinstance(value, dict) and "json" not in (parameter.media_type or ""):
        return encode_form(Body({}), value)
    return styles.escape(value)


@lru_cache(maxsize=4096)
def _pieces(path: str) -> list[str]:
    """Literal text and placeholder names, in turn."""
    pieces = PLACEHOLDER.split(path)
    return [piece if index % 2 else escaped(piece) for index, piece in enumerate(pieces)]


def _filled(template: str, text_for: Callable[[str], str]) -> str:
    pieces = list(_pieces(template))
    for index in range(1, len(pieces), 2):
        text = text_for(pieces[index])
        if pieces[index - 1].endswith("'") and pieces[index + 1].startswith("'"):
            # In an OData string, as in `People('{name}')`, a lone apostrophe would end the value.
            text = text.replace("'", "''").replace("%27", "%27%27")
        pieces[index] = text
    return "".join(pieces)


def _url(server: str, path: str, segments: dict[str, str], query: list[str]) -> str:
    route_template, _, query_template = path.partition("?")
    route = _filled(route_template, segments.__getitem__)
    fixed = []
    if query_template:
        in_key = _filled(query_template, lambda name: segments.get(name, "{"))
        # In `/find?q={q}` and `/find?q`, the query parameter `q` takes the place of that pair.
        given = set(map(styles.name_of, query))
        fixed = [pair for pair in in_key.split("&") if "{" not in pair and styles.name_of(pair) not in given]
    base, _, base_query = server.partition("?")
    whole_query = "&".join(filter(None, (base_query, *fixed, *query)))
    return f"{base.rstrip('/')}{route}?{whole_query}" if whole_query else base.rstrip("/") + route
