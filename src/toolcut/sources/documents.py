"""Getting a document's text from a file or a URL, and parsing it."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from toolcut.common.errors import LOGIN_HINT, KeyPath, ToolcutError
from toolcut.conventions.notation import regex
from toolcut.model.settings import Settings
from toolcut.wire.urls import escaped, for_display, is_url

LARGEST_DOCUMENT = 256_000_000
_HOST_IN_PATH = regex(r"/([\w.-]+:\d+|localhost|[\w.-]+\.(com|org|net|io|dev))(/|$)")
_LINK_TO_DESCRIPTION = regex(r"""(?:\burl["']?:|spec-url=)\s*["']([\w./:-]{1,200})["']""")
# `{key: value}` with no quotes is YAML.
_JSON_START = regex(r'\{\s*["}/]|//|/\*')


class Document(Struct, frozen=True, dict=True):
    """`location` is an absolute path or a URL."""

    location: str
    content: bytes
    asked: str | None = None
    """The location before any redirect."""

    @property
    def name(self) -> str:
        return shown_location(self.location)

    @cached_property
    def text(self) -> str:
        """Raises ToolcutError. One emoji makes it four times the size of the bytes, so JSON is parsed without it."""
        return decode_strictly(self.content, self.name)

    @property
    def start(self) -> str:
        """Its first characters that are no white space."""
        return self.content[:800].decode(json.detect_encoding(self.content), "ignore").lstrip()


def shown_location(location: str) -> str:
    """A location for messages: a URL without its credentials, or a path from the working folder."""
    if is_url(location):
        return for_display(location)
    path = Path(location)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else location


def read_document(location: str, settings: Settings) -> Document:
    asked = location
    if is_url(location):
        from toolcut.sources.fetch import fetch

        location, content = fetch(location, settings, LARGEST_DOCUMENT)
    else:
        content = read_file(location)
    return Document(location, content, asked)


def decode_strictly(content: bytes, name: str) -> str:
    """A file that decides what is sent, whose encoding must not be guessed. Raises ToolcutError."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ToolcutError(f"{name}:{line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None


def read_file(location: str) -> bytes:
    path = Path(location)
    try:
        if path.stat().st_size > LARGEST_DOCUMENT:
            raise ToolcutError(f"{shown_location(location)}: larger than the limit of {LARGEST_DOCUMENT:,} bytes")
        return path.read_bytes()
    except OSError as error:
        hint = "; a URL begins with http:// or https://" if _HOST_IN_PATH.search(location) else ""
        raise ToolcutError(f"{shown_location(location)}: cannot be read: {error.strerror}{hint}") from None


def parse(document: Document, lines: dict[KeyPath, int] | None = None) -> Any:
    """JSON or YAML, as JSON values. See `parse_yaml` for `lines`."""
    start = document.start
    if start.startswith("<"):
        kind = "an HTML page" if "html" in document.text[:1000].lower() else "XML"
        raise ToolcutError(f"{document.name}: this is {kind}, not an API description; {_way_on(document)}")
    if lines is None and _JSON_START.match(start):
        return _parse_json(document)
    from toolcut.sources.yaml12 import YamlError, parse_yaml

    try:
        return parse_yaml(document.text, lines)
    except YamlError as error:
        raise ToolcutError(f"{document.name}:{error.line}: not valid YAML: {error}") from None


def _way_on(page: Document) -> str:
    if link := _LINK_TO_DESCRIPTION.search(page.text):
        return f"the page shows {link[1]}, so use that"
    if page.asked and escaped(page.asked) != escaped(page.location):
        return f"{shown_location(page.asked)} redirects here. {LOGIN_HINT}"
    return "use its raw JSON or YAML, such as /openapi.json"


def _parse_json(document: Document) -> Any:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(document.content)
    # Published descriptions hold raw tabs and NaN, which only this parser takes. It also says where a fault is.
    try:
        return json.loads(document.text, strict=False)
    except json.JSONDecodeError as error:
        found, before = error.doc[error.pos : error.pos + 1], error.doc[: error.pos].rstrip()[-1:]
        hints = {"/": "JSON has no comments", **dict.fromkeys("}]" if before == "," else "", "a trailing comma")}
        cause = hints.get(found, error.msg)
        raise ToolcutError(f"{document.name}:{error.lineno}:{error.colno}: not valid JSON: {cause}") from None
    except (RecursionError, ValueError):
        raise ToolcutError(f"{document.name}: nested too deeply, or holds a number too long to read") from None
