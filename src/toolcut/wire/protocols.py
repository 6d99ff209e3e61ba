"""What a protocol must supply, and where each one lives. The runtime knows no protocol by name."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Protocol

from toolcut.model.message import Payload, Reply, Request
from toolcut.model.operation import Operation, Scheme, Target, Values
from toolcut.model.settings import Settings

_MODULES = {"http": "http", "graphql": "graphql", "jsonrpc": "jsonrpc", "grpc": "grpc.codec"}


class BadValue(ValueError):
    """A valid value that cannot be written safely. The message completes a sentence that starts with its name."""

    def __init__(self, target: Target, reason: str) -> None:
        super().__init__(reason)
        self.target = target


class Transport(Protocol):
    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        """Send once and follow no redirect. Raises CallError, whose `maybe_processed` must be right.

        `deadline` is on the event loop's clock. The caller enforces it; a transport may use it to end a stream early.
        """
        ...

    async def close(self) -> None: ...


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
