"""Sending the requests that get a credential. Their replies hold secrets, so no error quotes one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from msgspec import Struct

from toolcut.model.message import Reply, Request
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire.content import read_content, with_utf8_text
from toolcut.wire.failures import failure
from toolcut.wire.protocols import Transport, open_transport
from toolcut.wire.urls import for_display

_SECONDS = 20
_ASKS_TO_REPEAT = (408, 421, 425)


class Route(Struct, frozen=True):
    """How a request for a credential travels."""

    transport: Transport | None
    """The host's own, if it gave one."""
    authorize: Callable[[Request], Awaitable[Request]]
    """Adds what every request to the API needs, such as a gateway's key. It is for the API's origin only."""


async def exchange(request: Request, settings: Settings, given: Transport | None) -> Reply:
    """One request. No redirect is followed, since it would take a secret along. Raises CallError."""
    transport = given or open_transport("http", settings)
    try:
        async with asyncio.timeout(_SECONDS) as limit:
            return with_utf8_text(await transport.send(None, request, limit.when() or 0))
    except TimeoutError:
        raise CallError("TIMEOUT", f"{for_display(request.url)} did not answer.", retryable=True) from None
    finally:
        if given is None:
            await transport.close()


def read_answer(reply: Reply) -> Any:
    """A reply as JSON, as a form's fields or as text, whatever its label says."""
    payload = read_content(reply, promises_json=True)
    if payload.kind == "text" and len(payload.data.split()) == 1 and "=" in payload.data.strip().rstrip("="):
        with suppress(ValueError):
            return dict(parse_qsl(payload.data.strip(), strict_parsing=True))
    return payload.data


def find_outage(reply: Reply, message: str) -> CallError | None:
    """The error to retry on, if the server is busy or down and has not judged the credential."""
    cause = failure(reply) if reply.status >= 400 else None
    if cause is None or not (cause.retryable or reply.status in _ASKS_TO_REPEAT):
        return None
    return CallError(cause.code, message, retryable=True, retry_after=cause.retry_after)
