"""Fetching a description while loading, through the same transport as calls."""

import asyncio
from typing import TypeVar

from msgspec.structs import replace

from toolcut.common.background_loop import run_blocking
from toolcut.common.errors import LOGIN_HINT, ToolcutError, Unreachable
from toolcut.model.message import Reply, Request
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire.protocols import open_transport
from toolcut.wire.redirects import send_following
from toolcut.wire.urls import escaped, for_display, same_origin

T = TypeVar("T")

_SECONDS = 60
_TRY_LATER = (408, 429)
_ACCEPT = {"Accept": "application/json, application/yaml;q=0.9, */*;q=0.8"}


def fetch(url: str, settings: Settings, largest: int) -> tuple[str, bytes]:
    """The URL after redirects, and its content."""
    is_source = isinstance(settings.source, str) and same_origin(url, settings.source)
    headers = settings.source_headers if is_source else {}
    if settings.base_url and same_origin(url, settings.base_url):
        headers = {**settings.headers, **headers}
    reply = exchange(Request("GET", escaped(url), _ACCEPT), headers, settings, largest)
    # `headers` are the API's, and the description's host may be anyone. It gets them only by asking for them.
    if is_source and not settings.base_url and settings.headers and reply.status in (401, 403):
        reply = exchange(Request("GET", escaped(url), _ACCEPT), {**settings.headers, **headers}, settings, largest)
    if reply.status >= 300:
        message = f"{for_display(url)}: the server answered HTTP {reply.status}"
        if reply.status == 404 and is_source:
            message += ". Give the description's own URL, such as /openapi.json"
        if reply.status in (401, 403, 404):
            message += f". {LOGIN_HINT}"
        raise Unreachable(message) if reply.status >= 500 or reply.status in _TRY_LATER else ToolcutError(message)
    return reply.url, reply.body


def exchange(request: Request, private_headers: dict[str, str], settings: Settings, largest: int) -> Reply:
    """Send one request and wait for it. `private_headers` do not follow a redirect to another origin."""

    async def send() -> Reply:
        transport = open_transport("http", replace(settings, limits=replace(settings.limits, response_bytes=largest)))
        try:
            async with asyncio.timeout(_SECONDS) as limit:
                return await send_following(
                    transport, None, request, lambda each: each.with_headers(private_headers), limit.when() or 0
                )
        finally:
            await transport.close()

    try:
        return run_blocking(send())
    except TimeoutError:
        raise Unreachable(f"{for_display(request.url)}: no whole reply within {_SECONDS} seconds") from None
    except (CallError, ValueError) as error:
        raise explain_failure(request.url, error) from None


def explain_failure(url: str, error: Exception) -> ToolcutError:
    kind = Unreachable if isinstance(error, CallError) and error.retryable else ToolcutError
    return kind(f"{for_display(url)}: {error}")
