"""Standing permission to get access tokens, renewed once for all the calls that wait."""

import asyncio
from functools import cached_property, lru_cache

from toolcut.common.keyed_lock import KeyedLock
from toolcut.model.result import CallError
from toolcut.wire.auth.oauth.provider import Client, Provider
from toolcut.wire.auth.oauth.tokens import Token, TokenFile
from toolcut.wire.protocols import Transport

_GRANTS_REMEMBERED = 1024
_TOKENS_MASKED = 8


class Grant:
    """With a `file`, it renews by the refresh token kept there; without, by the client's own secret."""

    def __init__(self, provider: Provider, client: Client, token: Token, file: TokenFile | None = None) -> None:
        self.identity = (client.id, token.login)
        self._provider = provider
        self._clock = provider.clock
        self._client = client
        self._token = token
        self._file = file
        self._issued = [token.access, token.refresh]
        self._discarded = ""
        self._renewing = KeyedLock()
        self._failure: tuple[float, CallError] | None = None

    @property
    def secrets(self) -> list[str]:
        own = (self._client.secret, self._client.pair) if self._client.secret else ()
        return [secret for secret in (*own, *self._issued) if secret]

    async def access_token(self, transport: Transport | None) -> str:
        """Raises CallError."""
        if not self._is_usable(self._token):
            # A call that gives up must not lose a rotated refresh token on its way to the file.
            error = await asyncio.shield(self._renew_once(self._clock.monotonic(), self._token, transport))
            if error:
                # The API itself got nothing, whatever became of the request for a token.
                raise error.replace(maybe_processed=False, http_status=None)
        return self._token.access

    def discard(self, access: str) -> None:
        """Give up a token that the API refused, unless another call has replaced it already."""
        if access == self._token.access:
            self._discarded = access

    def _is_usable(self, token: Token) -> bool:
        return token.access not in ("", self._discarded) and (
            token.renew_at is None or self._clock.time() < token.renew_at
        )

    async def _renew_once(self, asked_at: float, stale: Token, transport: Transport | None) -> CallError | None:
        """Calls that waited while another renewed share its token or its failure."""
        async with self._renewing.take():
            if self._token is not stale:
                return None
            if self._failure and self._failure[0] > asked_at:
                return self._failure[1]
            try:
                token = await (self._refreshed(self._file, transport) if self._file else self._for_client(transport))
            except CallError as error:
                self._failure = self._clock.monotonic(), error
                return error
            self._issued = [*self._issued, token.access, token.refresh][-_TOKENS_MASKED:]
            self._token, self._discarded = token, ""
            return None

    async def _for_client(self, transport: Transport | None) -> Token:
        provider = self._provider
        url = await provider.require("token_url", "clientCredentials", transport)
        fields = {**provider.auth.parameters, **provider.scope("clientCredentials"), "grant_type": "client_credentials"}
        return Token().renewed(await provider.ask(url, self._client, fields, transport), self._clock.time())

    async def _refreshed(self, file: TokenFile, transport: Transport | None) -> Token:
        async with file.locked():
            token = file.read() or (Token() if self._token.login else self._token)
            if token.login != self._token.login or not (token.refresh or self._is_usable(token)):
                raise CallError("AUTH_FAILED", "The sign-in has ended.", _SIGN_IN_AGAIN)
            if self._is_usable(token):
                return token  # Another process has renewed it.
            url = token.refresh_url or await self._provider.refresh_url("authorizationCode", transport)
            fields = {"grant_type": "refresh_token", "refresh_token": token.refresh}
            try:
                token = token.renewed(
                    await self._provider.ask(url, self._client, fields, transport), self._clock.time()
                )
            except CallError as error:
                if token.login and error.code == "AUTH_FAILED":
                    raise error.replace(remediation=_SIGN_IN_AGAIN) from None
                raise
            file.write(token)
            return token


_SIGN_IN_AGAIN = "Ask the user to run `toolcut login` again. Do not retry."


class Grants:
    """The grants of one security scheme. Calls with the same credentials get the same Grant."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.by_client = lru_cache(_GRANTS_REMEMBERED)(self._by_client)
        self.by_refresh_token = lru_cache(_GRANTS_REMEMBERED)(self._by_refresh_token)
        self._login: tuple[Client, Grant] | None = None

    @cached_property
    def login_file(self) -> TokenFile:
        return TokenFile(self.provider.audience, self.provider.name)

    def by_login(self, configured: Client) -> Grant | None:
        """The file is read for every call, so that a running server follows `toolcut login` and `--logout`."""
        token = self.login_file.read()
        if token is None:
            return None
        client = configured if configured.id == token.client_id else Client(token.client_id)
        if self._login is None or (self._login[0], self._login[1].identity) != (client, (client.id, token.login)):
            self._login = client, Grant(self.provider, client, token, self.login_file)
        return self._login[1]

    def _by_client(self, client: Client) -> Grant | None:
        return Grant(self.provider, client, Token()) if self.provider.serves_clients else None

    def _by_refresh_token(self, client: Client, refresh: str, access: str) -> Grant:
        # Filed under the token that was configured, so that the next run finds what it was rotated to.
        file = TokenFile(self.provider.audience, self.provider.name, client.id, refresh)
        return Grant(self.provider, client, file.read() or Token(access=access, refresh=refresh), file)
