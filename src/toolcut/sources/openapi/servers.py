"""A description's server entry as a base URL."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from toolcut.conventions.notation import regex
from toolcut.sources.openapi.shapes import mapping, text
from toolcut.wire.urls import escaped, is_url

_VARIABLE = regex(r"\$?\{([^{}]+)\}")
_PATH = regex(r"(?:[^/]*//)?[^/]*([^?#]*)")


def server_url(server: Any, location: str, variables: Mapping[str, str]) -> str | None:
    """None when the entry is not HTTP or has an unfilled variable. `location` is the description's own."""
    url = _filled_url(server, variables)
    if not is_url(location):
        location = "https:" if url.startswith("//") else ""
    try:
        url = urljoin(location, url or "/")
    except ValueError:
        return None
    return escaped(url) if is_url(url) and "{" not in url else None


def server_path(server: Any, variables: Mapping[str, str]) -> str:
    """The path of the entry's URL, without a last slash."""
    match = _PATH.match(_filled_url(server, variables))
    return match[1].rstrip("/") if match else ""


def _filled_url(server: Any, variables: Mapping[str, str]) -> str:
    defaults = {name: mapping(each).get("default") for name, each in mapping(mapping(server).get("variables")).items()}
    known = {name: str(value) for name, value in {**defaults, **variables}.items() if value is not None}
    return _VARIABLE.sub(lambda match: known.get(match[1], match[0]), text(mapping(server).get("url")).strip())
