"""Streamable HTTP as an ASGI app, with the checks that a shared server needs."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any, cast

from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import TokenVerifier
from mcp.server.auth.routes import build_resource_metadata_url, create_protected_resource_routes
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from toolcut.adapters.mcp.callers import located
from toolcut.adapters.mcp.guards import LoopbackOnly, RateLimit
from toolcut.adapters.mcp.server import ToolServer
from toolcut.adapters.mcp.tokens import SHARED_TOKEN_VARIABLE, Tokens
from toolcut.model.settings.server import ServerSettings
from toolcut.toolset import Toolset

HOW_TO_AUTHENTICATE = f"set {SHARED_TOKEN_VARIABLE}, or `server.callers` or `server.jwt` in toolcut.yaml"

_LOOPBACK = [host + port for host in ("127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]


class HttpApp:
    """Serves `/mcp` and `/health`. An app that mounts it must also enter its `lifespan`.

    `verifier` checks bearer tokens in place of the `server` section; its token's `subject` is the caller.
    """

    def __init__(
        self, toolset: Toolset, context: Mapping[str, Any] | None = None, *, verifier: TokenVerifier | None = None
    ) -> None:
        self.server = ToolServer(toolset, context)
        settings = toolset.settings.server
        if verifier is None and (tokens := Tokens(toolset.settings, context or {})).are_configured:
            verifier = tokens
        self.authenticates = verifier is not None
        if not self.authenticates and (settings.url or settings.callers):
            key = "url" if settings.url else "callers"
            raise located(toolset.settings, (key,), f"this needs a way to authenticate callers: {HOW_TO_AUTHENTICATE}")
        # A session lives in one process, so a store that replicas share turns sessions off.
        has_sessions = not toolset.store.is_shared if settings.sessions is None else settings.sessions
        self._manager = StreamableHTTPSessionManager(
            self.server,
            stateless=not has_sessions,
            security_settings=_security(settings, self.authenticates),
            max_request_body_size=settings.body_bytes,
        )
        endpoint = _guarded(StreamableHTTPASGIApp(self._manager), settings, verifier)
        self.metadata_routes = _metadata_routes(settings)
        """OAuth discovery. Clients look for these at the root of the host, wherever the app is mounted."""
        routes = [Route("/mcp", endpoint), Route("/health", JSONResponse({"status": "ok"}), methods=["GET"])]
        self._router = Router([*routes, *self.metadata_routes], lifespan=self.lifespan)

    def lifespan(self, _: object = None) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._router(scope, receive, send)


def _security(settings: ServerSettings, authenticates: bool) -> TransportSecuritySettings:
    own = ["/".join(settings.url.split("/")[:3])] if settings.url else []
    return TransportSecuritySettings(
        # A page that rebinds its name to this server has no token, so only an open server must know its names.
        validate_host=not authenticates,
        allowed_hosts=_LOOPBACK,
        allowed_origins=[*settings.origins, *own, *(f"http://{host}" for host in _LOOPBACK)],
    )


def _guarded(app: ASGIApp, settings: ServerSettings, verifier: TokenVerifier | None) -> ASGIApp:
    if settings.rate:
        app = RateLimit(app, settings.rate)
    if verifier is None:
        app = LoopbackOnly(app)
    else:
        required = settings.jwt.required_scopes if settings.jwt else []
        metadata_url = build_resource_metadata_url(cast(Any, settings.url)) if settings.jwt else None
        app = RequireAuthMiddleware(app, required, metadata_url)
        app = AuthenticationMiddleware(app, BearerAuthBackend(verifier))
    if settings.origins:
        exposed = ["Mcp-Session-Id", "WWW-Authenticate", "Retry-After"]
        app = CORSMiddleware(app, settings.origins, ["GET", "POST", "DELETE"], ["*"], expose_headers=exposed)
    return app


def _metadata_routes(settings: ServerSettings) -> list[Route]:
    if settings.jwt is None:
        return []
    # As text, because a URL object would add a slash to an issuer, which clients compare exactly.
    url, issuer = cast(Any, settings.url), cast(Any, settings.jwt.issuer)
    scopes = [*settings.jwt.required_scopes, *settings.jwt.scopes]
    return create_protected_resource_routes(url, [issuer], scopes or None)
