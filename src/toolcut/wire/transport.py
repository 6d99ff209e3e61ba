"""HTTP on aiohttp: one attempt, no cookies, no redirects, and a bounded reply."""

import asyncio
import string
from functools import cache
from urllib.parse import quote

import aiohttp
from yarl import URL

from toolcut.common.intake import HUGE_REPLY, admit
from toolcut.common.per_loop import PerLoop
from toolcut.common.version import VERSION
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.model.settings.auth import TlsSettings
from toolcut.wire.proxies import find_proxy
from toolcut.wire.streams import STREAMS
from toolcut.wire.tls import tls_context

# A stream may never end, so it is read until it has given this much, or for this long.
_STREAM_BYTES, _STREAM_SECONDS = 1_000_000, 10.0
_CONNECT_SECONDS = 10
_USUAL_TIMEOUT = aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS)
_PRINTABLE = string.punctuation + " "


class HttpTransport:
    def __init__(self, tls: TlsSettings, largest_reply: int) -> None:
        self._tls = tls_context(tls) if tls != TlsSettings() else True
        self._largest_reply = largest_reply
        self._sessions = PerLoop(self._open_session, aiohttp.ClientSession.close)
        self._proxy_for = cache(find_proxy)

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        url = URL(request.url, encoded=True)
        try:
            async with self._sessions.get().request(
                request.method,
                url,
                headers=request.headers,
                data=request.body,
                allow_redirects=False,
                timeout=_connect_timeout(deadline),
                proxy=self._proxy_for(url.scheme, url.raw_authority),
            ) as response:
                headers: dict[str, str] = {}
                for name, value in response.headers.items():
                    name = name.lower()
                    if not value.isprintable():  # aiohttp keeps bytes that are not UTF-8 as lone surrogates.
                        value = quote(value, safe=_PRINTABLE, errors="surrogateescape")
                    headers[name] = f"{headers[name]}, {value}" if name in headers else value
                if "content-length" not in headers and response.content_type in STREAMS:
                    body, cut_short = await self._read_stream(response, deadline)
                    return Reply(response.status, headers, body, request.url, cut_short)
                return Reply(response.status, headers, await self._read(request, response), request.url)
        except aiohttp.ClientError as error:
            # `from None`, because aiohttp's exceptions hold the URL and the headers, credentials included.
            raise _network_failure(error, url) from None

    async def close(self) -> None:
        await self._sessions.close()

    def _open_session(self) -> aiohttp.ClientSession:
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._tls, limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"toolcut/{VERSION}"},
            skip_auto_headers=("Content-Type",),
            max_field_size=65536,
        )
        # Left on, aiohttp sends a PUT or DELETE again when a connection drops. It has no public switch.
        session._retry_connection = False
        return session

    async def _read(self, request: Request, response: aiohttp.ClientResponse) -> bytes:
        chunks, size = [], 0
        announced = 0 if request.method == "HEAD" else response.content_length or 0
        if announced > self._largest_reply:
            raise self._too_large(response)
        while chunk := await response.content.readany():
            chunks.append(chunk)
            size += len(chunk)
            if size > self._largest_reply:
                raise self._too_large(response)
            if max(size, announced) >= HUGE_REPLY:
                await admit()
        return b"".join(chunks)

    async def _read_stream(self, response: aiohttp.ClientResponse, deadline: float) -> tuple[bytes, bool]:
        now = asyncio.get_running_loop().time()
        body = bytearray()
        try:
            async with asyncio.timeout(min(_STREAM_SECONDS, (deadline - now) * 0.8)):
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > min(_STREAM_BYTES, self._largest_reply):
                        return bytes(body), True
        except TimeoutError:
            return bytes(body), True
        return bytes(body), False

    def _too_large(self, response: aiohttp.ClientResponse) -> CallError:
        message = f"The reply is larger than {self._largest_reply:,} bytes."
        return CallError("RESPONSE_TOO_LARGE", message, http_status=response.status, maybe_processed=True)


def _connect_timeout(deadline: float) -> aiohttp.ClientTimeout:
    """It ends before the deadline, so that a request which never left is not taken for one with an unknown outcome."""
    seconds_left = deadline - asyncio.get_running_loop().time()
    if seconds_left * 0.9 >= _CONNECT_SECONDS:
        return _USUAL_TIMEOUT
    return aiohttp.ClientTimeout(total=None, connect=max(seconds_left * 0.9, 0.001))


def _network_failure(error: aiohttp.ClientError, url: URL) -> CallError:
    host = url.host_port_subcomponent
    if isinstance(error, aiohttp.ClientSSLError):
        cause = getattr(error.__cause__, "verify_message", None) or getattr(error.__cause__, "reason", "no handshake")
        remediation = (
            "Tell the user. A private CA, a `fingerprint` or a client certificate goes under `tls` in toolcut.yaml."
        )
        return CallError("UPSTREAM_ERROR", f"TLS with {host} failed: {cause}.", remediation)
    if isinstance(error, aiohttp.InvalidURL | aiohttp.NonHttpUrlClientError):
        return CallError("UPSTREAM_ERROR", "The request's URL is not a usable HTTP URL.", "Tell the user.")
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.ClientHttpProxyError):
        return CallError("UPSTREAM_ERROR", f"Could not connect to {host}.", retryable=True)
    message = f"The connection to {host} broke before a whole reply came ({type(error).__name__})."
    return CallError("UPSTREAM_ERROR", message, retryable=True, maybe_processed=True)
