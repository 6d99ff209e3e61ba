"""Running the host's own signer, and finding the secrets that a signer added."""

import inspect
import logging
from collections.abc import Iterator
from urllib.parse import parse_qsl

from msgspec.structs import replace

from toolcut.conventions.credentials import may_be_signature
from toolcut.model.message import Request
from toolcut.model.result import CallError
from toolcut.wire.auth.redaction import secret_parts
from toolcut.wire.protocols import Signer
from toolcut.wire.styles import checked_header
from toolcut.wire.urls import same_origin

logger = logging.getLogger("toolcut")


async def run_signer(signer: Signer, request: Request) -> Request:
    """Raises CallError."""
    try:
        # A copy, since a signer may change the headers in place and the original can be stored or sent elsewhere.
        answer = signer(replace(request, headers=dict(request.headers)))
        signed = await answer if inspect.isawaitable(answer) else answer
    except CallError:
        raise
    except Exception as error:
        # Not its message, which may quote the key.
        logger.error("the signer raised %s", type(error).__name__)
        raise _failed(f"raised {type(error).__name__}") from None
    if not isinstance(signed, Request):
        raise _failed(f"must return a Request, not {type(signed).__name__}")
    if not same_origin(signed.url, request.url):
        raise _failed("moved the request to another origin")
    try:
        for name, value in signed.headers.items():
            checked_header(name + value)
    except (TypeError, ValueError):
        raise _failed("gave a header that is not one line of text") from None
    return signed


def find_signatures(plain: Request, signed: Request) -> Iterator[str]:
    """The secrets that signing added to the headers and the query."""
    for name, value in _named_values(signed) - _named_values(plain):
        if may_be_signature(name, value):
            yield from secret_parts(value)


def _named_values(request: Request) -> set[tuple[str, str]]:
    return {*request.headers.items(), *parse_qsl(request.url.partition("?")[2])}


def _failed(cause: str) -> CallError:
    return CallError("AUTH_FAILED", f"The host's signer {cause}.", "Tell the user to correct the signer. Do not retry.")
