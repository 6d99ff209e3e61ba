"""Signing in at an OpenID Connect provider: the code flow with PKCE, by Authlib."""

import logging
from collections.abc import Mapping
from typing import Any

from authlib.integrations.starlette_client import OAuth
from msgspec import Struct

from toolcut.adapters.review.approvers import Approvers
from toolcut.common.jsontext import as_list
from toolcut.model.settings.approvals import OidcSettings

logger = logging.getLogger("toolcut")

_TIMEOUT_SECONDS = 10


class Attempt(Struct, frozen=True):
    """What a browser holds while it is at the provider."""

    state: str
    nonce: str
    code_verifier: str


class NotSignedIn(Exception):
    """Its message is for the person."""


class Provider:
    """The provider of `approvals.oidc`. Its methods raise NotSignedIn."""

    def __init__(self, settings: OidcSettings, approvers: Approvers) -> None:
        self._settings = settings
        self._approvers = approvers
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "code_challenge_method": "S256",
                "timeout": _TIMEOUT_SECONDS,
            },
        )

    async def begin(self, return_url: str) -> tuple[str, Attempt]:
        """Where to send the browser, and what it must bring back."""
        try:
            made = await self._client.create_authorization_url(return_url)
        except Exception as error:
            raise _report(error) from None
        return made["url"], Attempt(made["state"], made["nonce"], made["code_verifier"])

    async def finish(self, attempt: Attempt, code: str, return_url: str) -> str:
        """The name of the approver whom the provider's `code` stands for."""
        try:
            claims = await self._fetch_claims(attempt, code, return_url)
        except Exception as error:  # Authlib passes on what its HTTP and JOSE libraries raise.
            raise _report(error) from None
        return self._name_approver(claims)

    async def _fetch_claims(self, attempt: Attempt, code: str, return_url: str) -> Mapping[str, Any]:
        settings, client = self._settings, self._client
        token = await client.fetch_access_token(return_url, code=code, code_verifier=attempt.code_verifier)
        issuer = settings.issuer.rstrip("/")
        expected = {
            "iss": {"essential": True, "values": [issuer, f"{issuer}/"]},
            "aud": {"essential": True, "value": settings.client_id},
        }
        claims: Mapping[str, Any] | None = await client.parse_id_token(token, attempt.nonce, claims_options=expected)
        if claims is None:
            raise ValueError("it gave no ID token")
        is_whole = settings.name_claim in claims and (settings.groups_claim in claims or not settings.group)
        if is_whole or "userinfo_endpoint" not in client.server_metadata:
            return claims
        # Given the ID token's claims, Authlib checks that these are about the same person.
        return {**await client.userinfo(token={**token, "userinfo": claims}), **claims}

    def _name_approver(self, claims: Mapping[str, Any]) -> str:
        settings = self._settings
        name = claims.get(settings.name_claim)
        if not (isinstance(name, str) and name.strip()):
            raise NotSignedIn(f"The provider did not give your '{settings.name_claim}'.")
        # At some providers, anyone can enter anyone's address.
        if settings.name_claim == "email" and claims.get("email_verified") in (False, "false"):
            raise NotSignedIn(f"The provider has not verified {name}.")
        if listed := self._approvers.find_by_name(name):
            return listed
        if settings.group and settings.group in as_list(claims.get(settings.groups_claim)):
            return name
        raise NotSignedIn(f"{name} is not an approver.")


def _report(error: Exception) -> NotSignedIn:
    logger.warning("Signing in at `approvals.oidc` failed: %s: %s", type(error).__name__, str(error)[:200])
    return NotSignedIn("Signing in at the provider failed. The cause is in the server's log.")
