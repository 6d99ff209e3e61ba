"""What a protocol must supply, and where each one lives. The runtime knows no protocol by name."""

from collections.abc import Awaitable, Callable
from functools import cache
from importlib import import_module
from typing import Protocol

from msgspec.structs import replace

from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Operation, Scheme, Target, Values
from toolcut.model.settings import Settings
from toolcut.wire.urls import same_origin

_MODULES = {"http": "http", "graphql": "graphql", "jsonrpc": "jsonrpc", "grpc": "grpc.codec"}


class BadValue(ValueError):
    """A valid value that cannot be written safely. The message completes a sentence that starts with its name."""

    def __init__(self, target: Target, reason: str) -> None:
        super().__init__(reason)
        self.target = target


class Transport(Protocol):
    """What carries requests to the API. `operation` is None for those that get a credential."""

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        """Send once and follow no redirect. Raises CallError, whose `maybe_processed` must be right.

        `deadline` is on the event loop's clock. The caller enforces it; a transport may use it to end a stream early.
        """
        ...

    async def close(self) -> None: ...


class Signer(Protocol):
    """Signs a request just before it leaves, after its credentials were attached. It may be sync or async.

    It runs at each attempt and each redirect, for the API's own origin only. What it adds is never stored.
    """

    def __call__(self, request: Request, /) -> Request | Awaitable[Request]: ...


Observer = Callable[[Operation, Request, Reply], object]
"""Sees each request as it left, credentials included, with its reply."""


class Codec(Protocol):
    """A module named in `_MODULES` has these functions."""

    def encode(self, operation: Operation, values: Values, server: str, settings: Settings) -> Request:
        """The same values must give the same request. Raises BadValue."""
        ...

    def attach(self, operation: Operation, request: Request, scheme: Scheme, credential: str) -> Request: ...

    def decode(self, operation: Operation, reply: Reply) -> Payload:
        """Raises CallError when the reply reports a failure."""
        ...

    def transport(self, settings: Settings) -> Transport: ...


@cache
def codec_for(protocol: str) -> Codec:
    codec: Codec = import_module(f"toolcut.wire.{_MODULES[protocol]}")
    return codec


def open_transport(protocol: str, settings: Settings) -> Transport:
    """A protocol's transport. A pinned certificate is the base URL's, so other origins are verified as usual."""
    codec = codec_for(protocol)
    if not (settings.tls.fingerprint and settings.base_url):
        return codec.transport(settings)
    unpinned = replace(settings, tls=replace(settings.tls, fingerprint=None))
    return _ByOrigin(settings.base_url, codec.transport(settings), codec.transport(unpinned))


class _ByOrigin:
    def __init__(self, home: str, at_home: Transport, elsewhere: Transport) -> None:
        self._home = home
        self._at_home = at_home
        self._elsewhere = elsewhere

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        transport = self._at_home if same_origin(request.url, self._home) else self._elsewhere
        return await transport.send(operation, request, deadline)

    async def close(self) -> None:
        await self._at_home.close()
        await self._elsewhere.close()
