"""The formats that a description can have, as tables. A new format is a reader and one row here.

Each reader is imported when its format is met, so that nobody pays for a protocol that they do not use.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from toolcut.common.errors import ToolcutError
from toolcut.model.operation import Api
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.documents import Document, read_document, read_file, shown_location
from toolcut.sources.recognition import (
    DATA_SUFFIXES,
    DESCRIPTOR_SUFFIXES,
    GRAPHQL_SUFFIXES,
    TEXT_SUFFIXES,
    files_under,
    is_descriptor_set,
    is_grpc_url,
    is_sdl,
    suffix_of,
)
from toolcut.wire.urls import is_url


class Parsed(NamedTuple):
    """A JSON or YAML description, after overlays."""

    data: dict[str, Any]
    location: str
    server: str | None = None
    """The endpoint that described itself with this, if one did."""


class LocationFormat(NamedTuple):
    """A format that its path or URL tells, and that has its own way to be fetched."""

    matches: Callable[[str], bool]
    read: Callable[[Settings], Api]


class TextFormat(NamedTuple):
    """A format that is one text, but neither JSON nor YAML."""

    matches: Callable[[Document], bool]
    read: Callable[[Document, Settings], Api]


class ExampleFormat(NamedTuple):
    """A JSON format that holds example requests. It is converted to OpenAPI, which overlays then apply to."""

    matches: Callable[[dict[str, Any]], bool]
    convert: Callable[[dict[str, Any], str, Settings], tuple[dict[str, Any], list[Problem]]]


class DataFormat(NamedTuple):
    """A JSON or YAML format, which a top-level key tells."""

    key: str
    read: Callable[[Parsed, Settings], Api]


def _is_grpc(location: str) -> bool:
    suffix = suffix_of(location)
    if is_grpc_url(location) or suffix in (".proto", *DESCRIPTOR_SUFFIXES):
        return True
    if _is_folder(location):
        return bool(files_under(location, (".proto",)))
    may_be_binary = suffix not in TEXT_SUFFIXES and not is_url(location) and Path(location).is_file()
    return may_be_binary and is_descriptor_set(read_file(location))


def _read_grpc(settings: Settings) -> Api:
    try:
        from toolcut.sources.grpc import read_grpc

        return read_grpc(settings)
    except ModuleNotFoundError as error:
        raise ToolcutError(f"gRPC needs the `grpc` extra ({error.name} is missing): install toolcut[grpc]") from None


def _is_folder(location: str) -> bool:
    return not is_url(location) and Path(location).is_dir()


def _read_sdl_folder(settings: Settings) -> Api:
    files = files_under(settings.source, GRAPHQL_SUFFIXES)
    if not files:
        message = "a folder with no .proto or .graphql file; name the description's file"
        raise ToolcutError(f"{shown_location(settings.source)}: {message}")
    text = "\n".join(read_document(file, settings).text for file in files)
    return _read_graphql(text, settings.source, settings, files)


def _is_sdl_document(document: Document) -> bool:
    if document.start.startswith("{"):
        return False
    suffix = suffix_of(document.location)
    return suffix in GRAPHQL_SUFFIXES or (suffix not in DATA_SUFFIXES and is_sdl(document.text))


def _read_sdl(document: Document, settings: Settings) -> Api:
    return _read_graphql(document.text, document.location, settings, [document.location])


def _read_introspection(parsed: Parsed, settings: Settings) -> Api:
    return _read_graphql(parsed.data, parsed.location, settings, [parsed.location], parsed.server)


def _read_graphql(document: Any, location: str, settings: Settings, files: list[str], server: str | None = None) -> Api:
    from toolcut.sources.graphql import read_graphql

    local = [file for file in files if file and not is_url(file)]
    return read_graphql(document, location, settings, server=server, files=local)


def _read_openrpc(parsed: Parsed, settings: Settings) -> Api:
    from toolcut.sources.jsonrpc import read_openrpc

    return read_openrpc(parsed.data, parsed.location, settings, server=parsed.server)


def _read_openapi(parsed: Parsed, settings: Settings) -> Api:
    from toolcut.sources.openapi import read_openapi

    return read_openapi(parsed.data, parsed.location, settings)


def _is_postman(data: dict[str, Any]) -> bool:
    return (
        "item" in data
        or ("items" in data and "info" in data)
        or (isinstance(data.get("collection"), dict) and "item" in data["collection"])
    )


def _convert_postman(data: dict[str, Any], name: str, settings: Settings) -> tuple[dict[str, Any], list[Problem]]:
    from toolcut.sources.examples.postman import convert_postman

    return convert_postman(data, name, settings)


def _is_har(data: dict[str, Any]) -> bool:
    return isinstance(data.get("log"), dict)


def _convert_har(data: dict[str, Any], name: str, settings: Settings) -> tuple[dict[str, Any], list[Problem]]:
    from toolcut.sources.examples.har import convert_har

    return convert_har(data, name, settings)


# The tables are tried in this order, and in each the first row that matches wins.
LOCATION_FORMATS = (LocationFormat(_is_grpc, _read_grpc), LocationFormat(_is_folder, _read_sdl_folder))
TEXT_FORMATS = (TextFormat(_is_sdl_document, _read_sdl),)
DATA_FORMATS = (
    DataFormat("openapi", _read_openapi),
    DataFormat("swagger", _read_openapi),
    DataFormat("openrpc", _read_openrpc),
    DataFormat("__schema", _read_introspection),
)
EXAMPLE_FORMATS = (ExampleFormat(_is_postman, _convert_postman), ExampleFormat(_is_har, _convert_har))

UNSUPPORTED_FORMATS = {
    "asyncapi": "an AsyncAPI document, which describes messages and not calls",
    "arazzo": "an Arazzo workflow, not the description that it refers to",
    "overlay": "an Overlay; name it under `overlays` in toolcut.yaml",
    "swaggerVersion": "a Swagger 1 document; convert it to OpenAPI",
    "discoveryVersion": "a Google Discovery document; convert it to OpenAPI",
    "requests": "a Postman collection in format v1; export it as v2.1",
    "_postman_variable_scope": "a Postman environment; give the collection, and its values as `server_variables`",
    **dict.fromkeys(("source", "routes"), "a settings file, which is read only from a local .yaml or .json file"),
}
"""By top-level key, what to tell someone who gives such a document."""
