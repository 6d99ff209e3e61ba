"""Attaching credentials to a request."""

from msgspec import Struct

from toolcut.model.message import Request
from toolcut.model.operation import Operation, Scheme
from toolcut.wire.auth.oauth.grants import Grant
from toolcut.wire.http import with_headers
from toolcut.wire.protocols import codec_for


class Authorizer(Struct, frozen=True):
    """Attaches the settings' headers and one operation's credentials to a request."""

    operation: Operation
    headers: dict[str, str]
    presented: list[tuple[Scheme, str]]
    tokens: list[tuple[Grant, str]]

    def __call__(self, request: Request) -> Request:
        request = with_headers(request, self.headers) if self.headers else request
        for scheme, credential in self.presented:
            request = codec_for(self.operation.protocol).attach(self.operation, request, scheme, credential)
        return request

    def refused(self) -> None:
        """The API did not take these tokens, so the next authorizer gets fresh ones."""
        for grant, token in self.tokens:
            grant.discard(token)
