"""Credentials that expire, each renewed once for all the calls that wait."""

import asyncio
from abc import ABC, abstractmethod
from typing import Generic, Literal, TypeVar

from toolcut.common.clock import Clock
from toolcut.common.keyed_lock import KeyedLock
from toolcut.model.result import CallError
from toolcut.wire.auth.exchange import Route
from toolcut.wire.auth.redaction import secret_parts
from toolcut.wire.auth.tokens import Token

T = TypeVar("T")

_TOKENS_MASKED = 8


class PasswordRefused(CallError):
    """The server judged a password to be wrong. It is not sent again, since that could lock the account."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__("AUTH_FAILED", message, f"{fix} This password is not tried again until toolcut restarts.")


class Renewable(ABC, Generic[T]):
    """Holds the current credential. A subclass says how to get one, and how long it serves."""

    def __init__(self, clock: Clock, identity: object, held: T) -> None:
        self.identity = identity
        """Says whose credential this is, as JSON data. No renewal changes it."""
        self._clock = clock
        self._held = held
        self._renewing = KeyedLock()
        self._failure: tuple[float, CallError] | None = None

    @property
    @abstractmethod
    def secrets(self) -> list[str]:
        """What to mask in replies."""

    @abstractmethod
    def _is_usable(self, held: T) -> bool: ...

    @abstractmethod
    async def _obtain(self, route: Route) -> T: ...

    async def current(self, route: Route) -> T:
        """Raises CallError."""
        if not self._is_usable(self._held):
            # A call that gives up must lose neither a rotated refresh token nor the verdict on a password.
            error = await asyncio.shield(self._renew_once(self._clock.monotonic(), self._held, route))
            if error:
                # The API itself got nothing, whatever became of the request for a credential.
                raise error.replace(maybe_processed=False, http_status=None)
        return self._held

    async def _renew_once(self, asked_at: float, stale: T, route: Route) -> CallError | None:
        """Calls that waited while another renewed share its credential or its failure."""
        async with self._renewing.take():
            if self._held is not stale:
                return None
            if self._failure and (self._failure[0] > asked_at or isinstance(self._failure[1], PasswordRefused)):
                return self._failure[1]
            try:
                self._held = await self._obtain(route)
            except CallError as error:
                self._failure = self._clock.monotonic(), error
                return error
            return None


class RenewableToken(Renewable[Token]):
    """A token that serves until shortly before it expires, or until the API refuses it."""

    kind: Literal["token"] = "token"

    def __init__(self, clock: Clock, identity: object, token: Token, own_secrets: list[str]) -> None:
        super().__init__(clock, identity, token)
        self._own_secrets = own_secrets
        self._issued = [_secrets_in(token)]
        self._discarded = ""

    @property
    def secrets(self) -> list[str]:
        return [*self._own_secrets, *(secret for parts in self._issued for secret in parts)]

    def discard(self, access: str) -> None:
        """Give up a token that the API refused, unless another call has replaced it already."""
        if access == self._held.access:
            self._discarded = access

    @abstractmethod
    async def _request_token(self, route: Route) -> Token: ...

    def _is_usable(self, held: Token) -> bool:
        is_fresh = held.renew_at is None or self._clock.time() < held.renew_at
        return is_fresh and held.access not in ("", self._discarded)

    async def _obtain(self, route: Route) -> Token:
        token = await self._request_token(route)
        self._issued = [*self._issued, _secrets_in(token)][-_TOKENS_MASKED:]
        self._discarded = ""
        return token


def _secrets_in(token: Token) -> set[str]:
    return {part for secret in (token.access, token.refresh) if secret for part in secret_parts(secret)}
