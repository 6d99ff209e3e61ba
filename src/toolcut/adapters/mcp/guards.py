"""ASGI middleware in front of the MCP route."""

import math

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from toolcut.adapters.mcp.callers import name_caller
from toolcut.common.allowance import Allowance
from toolcut.model.settings.server import is_loopback

_BURST_SECONDS, _SMALLEST_BURST = 2, 10


class LoopbackOnly:
    """Stands in for authentication. It holds even when the app is mounted on a server that listens widely."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        peer = scope.get("client")
        refusal = {"error": "forbidden", "error_description": "Without authentication, only loopback is served."}
        answer = self._app if peer is None or is_loopback(peer[0]) else JSONResponse(refusal, 403)
        await answer(scope, receive, send)


class RateLimit:
    """Lets each caller make `rate` requests a second, after a burst."""

    def __init__(self, app: ASGIApp, rate: float) -> None:
        self._app = app
        self._allowance = Allowance(rate, burst=max(_BURST_SECONDS * rate, _SMALLEST_BURST))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        wait = self._allowance.charge(name_caller(scope))
        if wait <= 0:
            return await self._app(scope, receive, send)
        refusal = {"error": "rate_limited", "error_description": "Too many requests from this caller."}
        return await JSONResponse(refusal, 429, {"Retry-After": str(math.ceil(wait))})(scope, receive, send)
