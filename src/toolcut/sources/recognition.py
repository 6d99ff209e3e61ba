"""Telling what kind of source a location or a text is, without importing any protocol's library."""

import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from toolcut.conventions.notation import regex
from toolcut.wire.urls import is_url

GRAPHQL_SUFFIXES = (".graphql", ".graphqls", ".gql", ".sdl")
DESCRIPTOR_SUFFIXES = (".protoset", ".binpb", ".pb", ".desc")
DATA_SUFFIXES = (".json", ".yaml", ".yml", ".har")

TEXT_SUFFIXES = (*DATA_SUFFIXES, *GRAPHQL_SUFFIXES, ".html", ".txt", ".xml")
_SDL = regex(r"(?m)^[ \t]*(extend[ \t]+)?(schema|type[ \t]+(Query|Mutation))\b[^:\n]*\{")
_DESCRIPTION_KEY = regex(r"""(?m)^["']?(openapi|swagger|openrpc)["']?\s*:""")
_ENDPOINT_WORD = regex(r"graphql|gql|rpc", re.IGNORECASE)
_APP_REFERENCE = regex(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def suffix_of(location: str) -> str:
    return PurePosixPath(urlsplit(location).path if is_url(location) else location).suffix.lower()


def files_under(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """In a fixed order, and without hidden folders and installed packages."""
    found = (path for path in Path(folder).rglob("*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(
        str(path)
        for path in found
        if not any(part.startswith(".") or part == "node_modules" for part in path.relative_to(folder).parts)
    )


def is_app(source: Any) -> bool:
    """Whether a source is an ASGI app, or names one as `module:app`."""
    if not isinstance(source, str):
        return callable(source)
    return "://" not in source and bool(_APP_REFERENCE.fullmatch(Path(source).name)) and not Path(source).exists()


def is_grpc_url(location: str) -> bool:
    return location.lower().startswith(("grpc://", "grpcs://"))


def is_descriptor_set(start: bytes) -> bool:
    """Its first field is a file, whose first field is a name that ends in .proto."""
    return bool(re.match(rb"(?s)\n[\x80-\xff]{0,4}[\x00-\x7f]\n.{1,2}[ -~]+\.proto[\x12\x1a\x22\x2a\x32]", start))


def is_sdl(text: str) -> bool:
    """A YAML description may quote SDL in its prose."""
    return not _DESCRIPTION_KEY.search(text) and bool(_SDL.search(text))


def introspection_in(parsed: Any) -> dict[str, Any] | None:
    """`{"__schema": ...}`, whether or not a reply's `data` wraps it."""
    holder = parsed.get("data", parsed) if isinstance(parsed, dict) else None
    is_found = isinstance(holder, dict) and isinstance(holder.get("__schema"), dict)
    return {"__schema": holder["__schema"]} if holder and is_found else None


def is_named_like_endpoint(url: str) -> bool:
    """`/graphql`, `/v1/jsonrpc`, `graphql.example.com` and `/graphql.json` are; `/openrpc.json` is not."""
    parts = urlsplit(url)
    if suffix_of(url) in (*DATA_SUFFIXES, *GRAPHQL_SUFFIXES):
        return PurePosixPath(parts.path).name == "graphql.json"
    return bool(_ENDPOINT_WORD.search(f"{parts.hostname}{parts.path}"))
