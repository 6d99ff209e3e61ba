"""Streamable HTTP as an ASGI app, with the checks that a shared server needs."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.auth.provider import TokenVerifier
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from toolcut.adapters.mcp.callers import located
from toolcut.adapters.mcp.guards import LoopbackOnly, RateLimit
from toolcut.adapters.mcp.oauth import AudienceCheck, make_metadata_routes, require_token
from toolcut.adapters.mcp.server import ToolServer
from toolcut.adapters.mcp.sessions import SessionShares
from toolcut.adapters.mcp.tokens import Tokens
from toolcut.adapters.review.mount import PageMount
from toolcut.common.errors import ToolcutError
from toolcut.model.settings.server import SHARED_TOKEN_VARIABLE, ServerSettings
from toolcut.toolset import Toolset

HOW_TO_AUTHENTICATE = f"set {SHARED_TOKEN_VARIABLE}, or `server.callers` or `server.jwt` in toolcut.yaml"

_LOOPBACK = [host + port for host in ("127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]


class HttpApp:
    """Serves `/mcp`, `/review` and `/health`. An app that mounts it must also enter its `lifespan`.

    `verifier` checks bearer tokens in place of the `server` section; its token's `subject` is the caller.
    `issuer` is the OAuth provider at which clients get those tokens.
    """

    def __init__(
        self,
        toolset: Toolset,
        context: Mapping[str, Any] | None = None,
        *,
        verifier: TokenVerifier | None = None,
        issuer: str | None = None,
    ) -> None:
        self.server = ToolServer(toolset, context)
        settings = toolset.settings.server
        if issuer and not (verifier and settings.url):
            raise ToolcutError("`issuer=` needs `verifier=` and the setting `server.url`")
        uses_oauth = bool(settings.url and (verifier or settings.jwt))
        if verifier is not None:
            verifier = AudienceCheck(verifier, settings)
        elif (tokens := Tokens(toolset.settings, context or {})).are_configured:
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
            max_sessions=None,  # The SDK's limit refuses everyone once anyone has reached it.
        )
        endpoint: ASGIApp = SessionShares(StreamableHTTPASGIApp(self._manager), settings.sessions_per_caller)
        endpoint = _guarded(endpoint, settings, verifier, uses_oauth)
        self.metadata_routes = make_metadata_routes(settings, issuer) if uses_oauth else []
        """OAuth discovery. Clients look for these at the root of the host, wherever the app is mounted."""
        routes = [Route("/mcp", endpoint), Route("/health", JSONResponse({"status": "ok"}), methods=["GET"])]
        self._reviews, self._page = toolset.reviews, PageMount(toolset)
        self._router = Router([*routes, *self._page.routes, *self.metadata_routes], lifespan=self.lifespan)

    @asynccontextmanager
    async def lifespan(self, _: object = None) -> AsyncIterator[None]:
        async with self._reviews.serving(self._page.locate), self._manager.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._page.note_address(scope)
        await self._router(scope, receive, send)


def _security(settings: ServerSettings, authenticates: bool) -> TransportSecuritySettings:
    own = ["/".join(settings.url.split("/")[:3])] if settings.url else []
    return TransportSecuritySettings(
        # A page that rebinds its name to this server has no token, so only an open server must know its names.
        validate_host=not authenticates,
        allowed_hosts=_LOOPBACK,
        allowed_origins=[*settings.origins, *own, *(f"http://{host}" for host in _LOOPBACK)],
    )


def _guarded(app: ASGIApp, settings: ServerSettings, verifier: TokenVerifier | None, uses_oauth: bool) -> ASGIApp:
    if settings.rate:
        app = RateLimit(app, settings.rate)
    app = LoopbackOnly(app) if verifier is None else require_token(app, settings, verifier, has_metadata=uses_oauth)
    if settings.origins:
        exposed = ["Mcp-Session-Id", "WWW-Authenticate", "Retry-After"]
        app = CORSMiddleware(app, settings.origins, ["GET", "POST", "DELETE"], ["*"], expose_headers=exposed)
    return app
