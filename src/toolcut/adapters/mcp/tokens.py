"""Checking a caller's bearer token: a fixed one from the environment, or a JWT from an OAuth provider."""

import asyncio
import hashlib
import logging
import os
import time
from collections.abc import Mapping
from typing import Any

import jwt
from mcp.server.auth.provider import AccessToken

from toolcut.adapters.mcp.callers import located
from toolcut.common.errors import ToolcutError
from toolcut.model.settings.server import SHARED_TOKEN_VARIABLE, SHORTEST_TOKEN
from toolcut.toolset import ToolsetSettings

logger = logging.getLogger("toolcut")

_SHORTEST_SECRET = 32
_PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_SECRET_ALGORITHMS = ["HS256", "HS384", "HS512"]
_CLOCK_SKEW_SECONDS = 30
_JWKS_SECONDS = 5
_REMEMBERED_SECONDS, _MOST_REMEMBERED = 60, 10_000


class Tokens:
    """The SDK's TokenVerifier, for the `server` section. Raises ToolcutError when a named variable is unusable."""

    def __init__(self, toolset: ToolsetSettings, context: Mapping[str, Any]) -> None:
        settings = toolset.server
        # By digest, so that the time a look-up takes says nothing about a token.
        self._fixed: dict[bytes, AccessToken] = {}
        self._jwt = _Jwts(toolset) if settings.jwt else None
        self._scopes = settings.jwt.required_scopes if settings.jwt else []
        if SHARED_TOKEN_VARIABLE in os.environ and (fault := self._add(context.get("user"), SHARED_TOKEN_VARIABLE)):
            raise ToolcutError(fault)
        for user, caller in settings.callers.items():
            if caller.token_env and (fault := self._add(user, caller.token_env)):
                raise located(toolset, ("callers", user, "token_env"), fault)

    @property
    def are_configured(self) -> bool:
        return bool(self._fixed or self._jwt)

    async def verify_token(self, token: str) -> AccessToken | None:
        return self._fixed.get(_digest(token)) or (await self._jwt.verify(token) if self._jwt else None)

    def _add(self, user: str | None, variable: str) -> str | None:
        """Accept the variable's token as this user's, or say why not."""
        token = os.environ.get(variable, "").strip()
        if len(token) < SHORTEST_TOKEN:
            return f"set {variable} to a random token of at least {SHORTEST_TOKEN} characters"
        if other := self._fixed.get(_digest(token)):
            return f"{variable} holds the same token as that of '{other.subject}'"
        name = user or "team"
        self._fixed[_digest(token)] = AccessToken(token=token, client_id=name, subject=name, scopes=self._scopes)
        return None


class _Jwts:
    def __init__(self, toolset: ToolsetSettings) -> None:
        server = toolset.server
        assert server.jwt is not None
        self._settings = server.jwt
        self._audience = server.jwt.audience or server.url
        self._keys = jwt.PyJWKClient(server.jwt.jwks_url, timeout=_JWKS_SECONDS) if server.jwt.jwks_url else None
        self._key = os.environ.get(server.jwt.key_env or "", "").strip()
        if self._keys is None and len(self._key) < _SHORTEST_SECRET:
            message = f"set {server.jwt.key_env} to a PEM public key, or a secret of {_SHORTEST_SECRET} characters"
            raise located(toolset, ("jwt", "key_env"), message)
        # The key decides the algorithms, never the token: a public key must not be usable as a shared secret.
        self._algorithms = _PUBLIC_KEY_ALGORITHMS if self._keys or "-----BEGIN" in self._key else _SECRET_ALGORITHMS
        self._remembered: dict[bytes, AccessToken] = {}
        self._forget_at = 0.0

    async def verify(self, token: str) -> AccessToken | None:
        """The SDK checks `expires_at` on every request, so a remembered token still ends on time."""
        if time.monotonic() > self._forget_at or len(self._remembered) > _MOST_REMEMBERED:
            self._remembered, self._forget_at = {}, time.monotonic() + _REMEMBERED_SECONDS
        digest = _digest(token)
        if known := self._remembered.get(digest):
            return known
        try:
            verified = self._remembered[digest] = await asyncio.to_thread(self._decode, token)
        except (jwt.PyJWTError, ValueError, TypeError) as error:
            logger.warning("A token was refused: %s", str(error)[:200])
            return None
        return verified

    def _decode(self, token: str) -> AccessToken:
        settings = self._settings
        claims = jwt.decode(
            token,
            self._keys.get_signing_key_from_jwt(token).key if self._keys else self._key,
            self._algorithms,
            audience=self._audience,
            issuer=settings.issuer,
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", settings.user_claim]},
        )
        user, granted = claims[settings.user_claim], claims.get("scope") or claims.get("scp") or []
        if type(user) not in (str, int) or user == "":
            raise ValueError(f"its claim '{settings.user_claim}' names nobody")
        scopes = granted.split() if isinstance(granted, str) else list(granted)
        return AccessToken(
            token=token,
            client_id=str(claims.get("client_id") or claims.get("azp") or user),
            subject=str(user),
            scopes=scopes,
            expires_at=int(claims["exp"]),
            claims=claims,
        )


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
