"""A description, in any protocol, as Operations."""

import re
from pathlib import Path
from typing import Any

from toolcut.common import jsontext
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.operation import Api
from toolcut.model.settings import Settings
from toolcut.sources.documents import Document, parse, read_document, read_file, shown_location
from toolcut.sources.openapi import read_openapi
from toolcut.sources.overlay import apply_overlays
from toolcut.sources.recognition import (
    DATA_SUFFIXES,
    DESCRIPTOR_SUFFIXES,
    GRAPHQL_SUFFIXES,
    files_under,
    introspection_in,
    is_descriptor_set,
    is_grpc_url,
    is_named_like_endpoint,
    is_sdl,
    suffix_of,
)
from toolcut.wire.urls import escaped, is_url

_OTHER_FORMATS = {
    "asyncapi": "an AsyncAPI document, which describes messages and not calls",
    "arazzo": "an Arazzo workflow, not the description that it refers to",
    "overlay": "an Overlay; name it under `overlays` in toolcut.yaml",
    "swaggerVersion": "a Swagger 1 document; convert it to OpenAPI",
    "discoveryVersion": "a Google Discovery document; convert it to OpenAPI",
    "item": "a Postman collection; convert it to OpenAPI",
    "collection": "a Postman collection; convert it to OpenAPI",
    "log": "a HAR recording; convert it to OpenAPI",
}
_ONLY_FOR = {
    "graphql_operations": "graphql",
    "graphql": "graphql",
    "jsonrpc": "jsonrpc",
    "proto_paths": "grpc",
    "grpc": "grpc",
}
_FILE_SUFFIXES = (*DATA_SUFFIXES, *GRAPHQL_SUFFIXES, ".html", ".txt", ".xml")


def read_api(settings: Settings) -> Api:
    """Read `settings.source`: an absolute path, a URL, or a parsed description."""
    api = _read(settings)
    _check_fit(api, settings)
    return api


def _read(settings: Settings) -> Api:
    source = settings.source
    if isinstance(source, dict):
        return _from_data(_plain_json(source), "", settings)
    if _is_grpc(source):
        return _grpc(settings)
    if is_url(source):
        return _from_url(source, settings)
    if Path(source).is_dir():
        return _from_folder(source, settings)
    return _from_document(read_document(source, settings), settings)


def _is_grpc(source: str) -> bool:
    suffix = suffix_of(source)
    if is_grpc_url(source) or suffix in (".proto", *DESCRIPTOR_SUFFIXES):
        return True
    may_be_binary = suffix not in _FILE_SUFFIXES and not is_url(source) and Path(source).is_file()
    return may_be_binary and is_descriptor_set(read_file(source))


def _grpc(settings: Settings) -> Api:
    try:
        from toolcut.sources.grpc import read_grpc

        return read_grpc(settings)
    except ModuleNotFoundError as error:
        raise ToolcutError(f"gRPC needs the `grpc` extra ({error.name} is missing): install toolcut[grpc]") from None


def _from_folder(folder: str, settings: Settings) -> Api:
    if files_under(folder, (".proto",)):
        return _grpc(settings)
    if files := files_under(folder, GRAPHQL_SUFFIXES):
        return _graphql("\n".join(read_document(file, settings).text for file in files), folder, settings, files)
    raise ToolcutError(
        f"{shown_location(folder)}: a folder with no .proto or .graphql file; name the description's file"
    )


def _from_url(url: str, settings: Settings) -> Api:
    """A URL that gives no description may be an endpoint, which has to be asked for one."""
    document = None
    try:
        document = read_document(url, settings)
        return _from_document(document, settings)
    except SettingError:
        raise
    except ToolcutError:
        if not is_named_like_endpoint(url) and (suffix_of(url) in _FILE_SUFFIXES or _is_other_content(document)):
            raise
        from toolcut.sources.live import discover

        if (found := discover(url, settings)) is None:
            raise
    return _from_data(found, url, settings, server=escaped(url))


def _is_other_content(document: Document | None) -> bool:
    """Whether a GET gave something that an endpoint would not: those answer with an error, a page or nothing."""
    text = document.text.strip() if document else ""
    return bool(text) and not text.startswith("<") and not re.search(r'"(errors?|jsonrpc)"\s*:', text[:200])


def _from_document(document: Document, settings: Settings) -> Api:
    suffix, location = suffix_of(document.location), document.location
    is_json = document.text[:200].lstrip().startswith("{")
    if not is_json and (suffix in GRAPHQL_SUFFIXES or (suffix not in DATA_SUFFIXES and is_sdl(document.text))):
        return _graphql(document.text, location, settings, [location])
    return _from_data(parse(document), location, settings)


def _from_data(parsed: Any, location: str, settings: Settings, server: str | None = None) -> Api:
    """`server` is the endpoint that described itself with `parsed`, if one did."""
    parsed = introspection_in(parsed) or parsed
    keys = parsed.keys() if isinstance(parsed, dict) else set()
    if not keys & {"openapi", "swagger", "openrpc", "__schema"}:
        raise ToolcutError(f"{shown_location(location) or 'the description'}: {_what_else(parsed)}")
    parsed, problems = apply_overlays(parsed, settings)
    if "__schema" in keys:
        api = _graphql(parsed, location, settings, [location], server)
    elif "openrpc" in keys:
        from toolcut.sources.jsonrpc import read_openrpc

        api = read_openrpc(parsed, location, settings, server=server)
    else:
        api = read_openapi(parsed, location, settings)
    api.problems.extend(problems)
    return api


def _graphql(document: Any, location: str, settings: Settings, files: list[str], server: str | None = None) -> Api:
    from toolcut.sources.graphql import read_graphql

    local = [file for file in files if file and not is_url(file)]
    return read_graphql(document, location, settings, server=server, files=local)


def _check_fit(api: Api, settings: Settings) -> None:
    """A setting that this protocol cannot honour must not be passed over in silence."""
    unset = Settings()
    for key, protocol in _ONLY_FOR.items():
        if api.protocol != protocol and getattr(settings, key) != getattr(unset, key):
            raise SettingError((key,), f"applies to {protocol} sources only, and this one is {api.protocol}")
    if settings.overlays and (api.protocol == "grpc" or isinstance(api.document, str)):
        raise SettingError(("overlays",), "apply to JSON and YAML descriptions only")
    if api.protocol != "grpc" and is_grpc_url(settings.base_url or ""):
        raise SettingError(("base_url",), "must start with http:// or https://, because this is not a gRPC API")
    for name, auth in settings.auth.items():
        if (auth.type == "parameter" and api.protocol != "jsonrpc") or (
            auth.type == "query" and api.protocol == "grpc"
        ):
            raise SettingError(("auth", name, "type"), f"'{auth.type}' cannot be sent over {api.protocol}")


def _plain_json(description: dict[str, Any]) -> Any:
    """A copy with text keys and no dates, whichever parser made the original."""
    try:
        return jsontext.decode(jsontext.encode(description))
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolcutError(f"the description is not JSON data: {error}") from None


def _what_else(parsed: Any) -> str:
    if parsed is None:
        return "the file is empty"
    found = next((what for key, what in _OTHER_FORMATS.items() if isinstance(parsed, dict) and key in parsed), None)
    return (
        f"this is {found}"
        if found
        else "not an API description: it has no `openapi`, `swagger`, `openrpc` or `__schema` key"
    )
