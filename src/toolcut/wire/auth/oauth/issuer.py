"""Choosing the OAuth2 grant that a caller's credentials allow."""

from collections.abc import Callable

from toolcut.wire.auth.issuer import Issuer, Parts
from toolcut.wire.auth.oauth.grants import Grant, Grants
from toolcut.wire.auth.oauth.provider import Client


class OAuthIssuer(Issuer[Grant]):
    parts = ("client_id", "client_secret", "refresh_token", "username", "password")
    public_parts = ("client_id", "username")
    is_oauth = True

    def __init__(self, grants: Grants, read_service_parts: Callable[[], Parts]) -> None:
        self.grants = grants
        self._read_service_parts = read_service_parts

    @property
    def needed_parts(self) -> tuple[str, ...]:
        provider = self.grants.provider
        if provider.prefers_password:
            return ("password",) if provider.auth.username else ("username", "password")
        return ("client_id", "client_secret") if provider.serves_clients else ()

    def client(self, given: Parts | None = None) -> Client:
        """The application that `given` names, or else the settings and the environment."""
        given = given or self._read_service_parts()
        return Client(given.get("client_id") or self.grants.provider.auth.client_id or "", given.get("client_secret"))

    def find(self, given: Parts, *, is_service: bool) -> Grant | None:
        grants, has_client = self.grants, bool(given.get("client_secret"))
        # A caller signs in to the service's application, unless they bring their own.
        own = given if has_client else None
        if refresh := given.get("refresh_token"):
            return grants.by_refresh_token(self.client(own), refresh, given.whole)
        if given.whole:
            return None
        username = given.get("username") or (grants.provider.auth.username if is_service else None)
        if username and (password := given.get("password")):
            return grants.by_password(self.client(own), username, password)
        if is_service and (signed_in := grants.by_login(self.client(given))):
            return signed_in
        return grants.by_client(self.client(given)) if has_client else None
