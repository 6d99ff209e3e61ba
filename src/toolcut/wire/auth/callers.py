"""What the `server` section lets each caller bring to the API: their own credentials, and allow-listed headers."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from toolcut.conventions.notation import regex
from toolcut.model.settings.server import ServerSettings

REQUEST_HEADERS = "request_headers"
"""The context key that holds the wanted headers of the caller's own request, by lower-case name."""

_TRACING = regex(r"trace(parent|state)|baggage|(.*-)?(request|correlation|trace)-id", re.IGNORECASE)


def wanted_headers(server: ServerSettings) -> set[str]:
    named = (*server.forward_headers, *(each.header for each in server.credentials.values()))
    return {name.lower() for name in named if name}


def caller_credentials(server: ServerSettings) -> Callable[[Mapping[str, Any]], dict[str, str]] | None:
    """A source of credentials by context, or None when all callers share the environment's."""

    def credentials(context: Mapping[str, Any]) -> dict[str, str]:
        sent, user = context.get(REQUEST_HEADERS, {}), str(context.get("user") or "")
        return {
            scheme: sent.get((place.header or "").lower()) or os.environ.get(place.variables.get(user, ""), "")
            for scheme, place in server.credentials.items()
        }

    return credentials if server.credentials else None


def forwarded_headers(server: ServerSettings, context: Mapping[str, Any]) -> dict[str, str]:
    sent = context.get(REQUEST_HEADERS)
    return {name: sent[name.lower()] for name in server.forward_headers if name.lower() in sent} if sent else {}


def identifying(headers: Mapping[str, str]) -> dict[str, str]:
    """Those that may change what a request means, as a tenant does. A tracing header differs on every request."""
    return {name: value for name, value in headers.items() if not _TRACING.fullmatch(name)}
