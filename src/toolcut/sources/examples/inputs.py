"""What an example's query and headers come to: fixed parts, credentials, noise and plain inputs."""

import re
from urllib.parse import quote

from toolcut.conventions.examples import (
    CLIENT_HEADER,
    CONSTANT_HEADER,
    METHOD_OVERRIDE,
    METHOD_PARAMETER,
    SELECTOR_HEADERS,
    SELECTORS,
    VERSION,
    VERSION_QUERY,
    looks_like_id,
)
from toolcut.sources.examples.example import METHOD, Example, Field, header_value, media_type_in, parameters_in
from toolcut.sources.examples.schemas import is_field_name
from toolcut.sources.examples.secrets import credential_in
from toolcut.wire.styles import HEADER_NAME

_ACTION = re.compile(r"[A-Za-z/][\w./-]*", re.ASCII)
_GRAPHQL = re.compile(r"\s*(query|mutation|subscription|fragment)\b[^{]*\{|\s*\{\s*\w")


def method_of(example: Example) -> str:
    """The method that the server acts on, which a header or the query may override."""
    override = _find_override(example)
    return override.value.strip().upper() if override else example.method


def method_override_of(example: Example) -> str | None:
    """The header or the query parameter that carries another method than the request's own."""
    override = _find_override(example)
    return override.name if override and method_of(example) != example.method else None


def _find_override(example: Example) -> Field | None:
    in_query = [each for each in example.query if each.name == METHOD_PARAMETER and example.method == "POST"]
    sent = (
        each for each in (*example.headers, *in_query) if each.is_sent and METHOD_OVERRIDE.fullmatch(each.name.lower())
    )
    return next((each for each in sent if METHOD.fullmatch(each.value.strip().upper())), None)


def accept_of(example: Example) -> str:
    """The media type that it asks for, with its parameters. A browser's list, led by HTML, asks for nothing."""
    first, *others = header_value(example.headers, "accept").split(",")
    media_type = media_type_in(first)
    return media_type + parameters_in(first) if "json" in media_type or (media_type and not others) else ""


def fixed_query(example: Example) -> str:
    """The part that picks the operation or the API's version, with its `?`. A model must not change it."""
    fields = [each for each in example.query if each is not _find_override(example)]
    pairs = sorted({f"{each.name}={quote(each.value)}" for each in fields if _is_fixed(each)})
    return f"?{'&'.join(pairs)}" if pairs else ""


def query_inputs(example: Example) -> list[Field]:
    fixed = {each.name for each in example.query if _is_fixed(each)}
    # `_` only defeats a browser's cache.
    named = [each for each in example.query if is_field_name(each.name) and each.name not in ("_", *fixed)]
    return [each for each in named if not _is_credential("query", each, example)]


def header_inputs(example: Example) -> list[Field]:
    return [
        each
        for each in example.headers
        if HEADER_NAME.fullmatch(each.name)
        and not (CLIENT_HEADER.fullmatch(each.name.lower()) or METHOD_OVERRIDE.fullmatch(each.name.lower()))
        and not _is_credential("header", each, example)
    ]


def constant_of(header: Field) -> str | None:
    """The value of a header that only names a version or a kind of client. It is safe to keep, and often needed."""
    is_harmless = VERSION.fullmatch(header.value) or header.value == "XMLHttpRequest"
    return header.value if header.is_sent and is_harmless and CONSTANT_HEADER.fullmatch(header.name.lower()) else None


def lets_caller_pick_action(example: Example) -> bool:
    """Whether an input says what the request does, as in GraphQL or JSON-RPC. Its route then tells nothing."""
    if any(each.name.lower() in SELECTOR_HEADERS for each in example.headers):
        return True
    if any(each.is_sent and not each.value and each.name.lower() in SELECTORS for each in example.query):
        return True
    if example.body is None:
        return False
    data = example.body.data
    first = data[0] if isinstance(data, list) and data else data
    given = first if isinstance(first, dict) else {each.name: each.value for each in example.body.fields}
    is_graphql = "operationName" in given or bool(_GRAPHQL.match(str(given.get("query", ""))))
    return is_graphql or (not fixed_query(example) and any(name.lower() in SELECTORS for name in given))


def _is_fixed(field: Field) -> bool:
    if not field.is_sent:
        return False
    if VERSION_QUERY.fullmatch(field.name.lower()):
        # A bare `version=3` is as often that of a document.
        return bool(VERSION.fullmatch(field.value)) and ("api" in field.name.lower() or not field.value.isdigit())
    return field.name.lower() in SELECTORS and bool(_ACTION.fullmatch(field.value)) and not looks_like_id(field.value)


def _is_credential(location: str, field: Field, example: Example) -> bool:
    is_stated = any(
        (each.location, each.name.lower()) == (location, field.name.lower()) for each in example.credentials
    )
    return is_stated or credential_in(location, field) is not None
