"""The duties of an OAuth resource server: a token's audience and scopes, and the metadata of RFC 9728."""

import logging
from contextlib import suppress
from typing import Any, cast

from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken, TokenVerifier
from mcp.server.auth.routes import build_resource_metadata_url
from pydantic import AnyHttpUrl, ValidationError
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from toolcut.adapters.mcp.callers import name_caller
from toolcut.model.settings.server import ServerSettings

logger = logging.getLogger("toolcut")


class AudienceCheck:
    """A host's own verifier, less the tokens that say they were issued for another server.

    The SDK's check would also refuse a token that names no audience, such as an API key that the host made itself.
    """

    def __init__(self, verifier: TokenVerifier, settings: ServerSettings) -> None:
        self._verifier = verifier
        names = [settings.url, settings.jwt.audience if settings.jwt else None]
        self._own_names = {_normalize_audience(name) for name in names if name}

    async def verify_token(self, token: str) -> AccessToken | None:
        verified = await self._verifier.verify_token(token)
        if not verified or not self._own_names:
            return verified
        stated = verified.resource or (verified.claims or {}).get("aud")
        audiences = [stated] if isinstance(stated, str) else stated
        if audiences and self._own_names.isdisjoint(map(_normalize_audience, audiences)):
            logger.warning("A token was refused: its audience is not `server.url`")
            return None
        return verified


def _normalize_audience(audience: str) -> str:
    with suppress(ValidationError):
        return str(AnyHttpUrl(audience)).removesuffix("/")
    return audience


def require_token(app: ASGIApp, settings: ServerSettings, verifier: TokenVerifier, *, has_metadata: bool) -> ASGIApp:
    """The app, behind a 401 for a missing or bad token and a 403 for one that lacks a scope."""
    metadata_url = _locate_metadata(settings) if has_metadata else None
    if settings.jwt and settings.jwt.scopes:
        app = _RequireMappedScope(app, settings)
    app = RequireAuthMiddleware(app, settings.jwt.required_scopes if settings.jwt else [], metadata_url)
    return AuthenticationMiddleware(app, BearerAuthBackend(verifier))


class _RequireMappedScope:
    """Refuses a JWT that `jwt.scopes` gives no tools, and tells its client which scopes to ask for."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        assert settings.jwt is not None
        self._app = app
        self._mapped = set(settings.jwt.scopes)
        self._callers_with_scope = {name for name, caller in settings.callers.items() if caller.scope}
        scopes, metadata_url = " ".join(_list_scopes(settings)), _locate_metadata(settings)
        self._challenge = f'Bearer error="insufficient_scope", scope="{scopes}", resource_metadata="{metadata_url}"'

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = scope["user"].access_token
        is_jwt = bool(token.claims)
        if not is_jwt or self._mapped.intersection(token.scopes) or name_caller(scope) in self._callers_with_scope:
            return await self._app(scope, receive, send)
        description = f"The token needs one of these scopes: {' '.join(sorted(self._mapped))}"
        refusal = {"error": "insufficient_scope", "error_description": description}
        return await JSONResponse(refusal, 403, {"WWW-Authenticate": self._challenge})(scope, receive, send)


def make_metadata_routes(settings: ServerSettings, issuer: str | None) -> list[Route]:
    """The route of the protected resource's metadata. The SDK's own cannot be made without an issuer."""
    metadata: dict[str, Any] = {"resource": settings.url, "bearer_methods_supported": ["header"]}
    if issuer := issuer or (settings.jwt.issuer if settings.jwt else None):
        metadata["authorization_servers"] = [issuer]
    if scopes := _list_scopes(settings):
        metadata["scopes_supported"] = scopes

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        await JSONResponse(metadata)(scope, receive, send)

    open_to_pages = CORSMiddleware(answer, ["*"], ["GET"], ["*"])
    return [Route(_locate_metadata(settings).path or "/", open_to_pages, methods=["GET", "OPTIONS"])]


def _locate_metadata(settings: ServerSettings) -> AnyHttpUrl:
    return build_resource_metadata_url(cast(Any, settings.url))


def _list_scopes(settings: ServerSettings) -> list[str]:
    return [*settings.jwt.required_scopes, *settings.jwt.scopes] if settings.jwt else []
