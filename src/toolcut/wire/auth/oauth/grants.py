"""Standing permission to get OAuth2 access tokens."""

from functools import cached_property, lru_cache

from toolcut.model.result import CallError
from toolcut.wire.auth.exchange import Route
from toolcut.wire.auth.issuer import CALLERS_REMEMBERED
from toolcut.wire.auth.oauth.provider import Client, Flow, Provider
from toolcut.wire.auth.renewal import RenewableToken
from toolcut.wire.auth.tokens import Token, TokenFile
from toolcut.wire.protocols import Transport


class Grant(RenewableToken):
    """With a `file`, it renews by the refresh token kept there; else by a user's password, or the client's secret."""

    def __init__(
        self,
        provider: Provider,
        client: Client,
        token: Token,
        file: TokenFile | None = None,
        account: tuple[str, str] | None = None,
    ) -> None:
        secrets = [client.secret, client.pair] if client.secret else []
        # A user's name that the settings give is in no other part of the fingerprint.
        identity = (client.id, account[0] if account else token.login)
        super().__init__(provider.clock, identity, token, [*secrets, account[1]] if account else secrets)
        self._provider = provider
        self._client = client
        self._file = file
        self._account = account

    async def _request_token(self, route: Route) -> Token:
        provider, transport = self._provider, route.transport
        if self._file:
            return await self._refreshed(self._file, transport)
        flow: Flow = "clientCredentials"
        grant = {"grant_type": "client_credentials"}
        if self._account:
            flow, grant = (
                "password",
                {"grant_type": "password", "username": self._account[0], "password": self._account[1]},
            )
        url = await provider.require("token_url", flow, transport)
        fields = {**provider.auth.parameters, **provider.scope(flow), **grant}
        return Token().renewed(await provider.ask(url, self._client, fields, transport), self._clock.time())

    async def _refreshed(self, file: TokenFile, transport: Transport | None) -> Token:
        async with file.locked():
            token = file.read() or (Token() if self._held.login else self._held)
            if token.login != self._held.login or not (token.refresh or self._is_usable(token)):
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
        self.by_client = lru_cache(CALLERS_REMEMBERED)(self._by_client)
        self.by_refresh_token = lru_cache(CALLERS_REMEMBERED)(self._by_refresh_token)
        self.by_password = lru_cache(CALLERS_REMEMBERED)(self._by_password)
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

    def _by_password(self, client: Client, username: str, password: str) -> Grant:
        return Grant(self.provider, client, Token(), account=(username, password))

    def _by_refresh_token(self, client: Client, refresh: str, access: str) -> Grant:
        # Filed under the token that was configured, so that the next run finds what it was rotated to.
        file = TokenFile(self.provider.audience, self.provider.name, client.id, refresh)
        return Grant(self.provider, client, file.read() or Token(access=access, refresh=refresh), file)
