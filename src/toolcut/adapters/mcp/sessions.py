"""Each caller's share of the sessions that handshake-era clients open."""

import asyncio
from dataclasses import dataclass
from typing import Any

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolcut.adapters.mcp.callers import name_caller
from toolcut.common.slots import Slots

_MOST_SESSIONS = 10_000
# Many times what it costs to open a session and end another.
_SECONDS_BETWEEN_SURPLUS = 0.01


@dataclass
class _Session:
    user: Any
    """Who opened it. The SDK lets nobody else end it."""
    calls: int = 0
    streams: int = 0


class SessionShares:
    """ASGI middleware that ends a caller's least recently used sessions when they open more than their share.

    Nobody is refused, since a client that reconnects in a loop only wants its newest session. A client whose session
    was ended gets 404, which tells it to open another. Past their share a caller opens sessions at a
    slow pace, which leaves the loop to the others.
    """

    def __init__(self, app: ASGIApp, share: int) -> None:
        self._app = app
        self._share = share
        self._pacing = Slots(1)
        self._by_caller: dict[str, dict[str, _Session]] = {}
        """Each caller's sessions by id, the least recently used first."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if headers.get("mcp-protocol-version") in MODERN_PROTOCOL_VERSIONS:  # These have no sessions.
            await self._app(scope, receive, send)
            return
        caller, session_id = name_caller(scope), headers.get(MCP_SESSION_ID_HEADER)
        if session_id is None:
            if len(self._by_caller.get(caller, ())) >= self._share:
                async with self._pacing.take(caller):
                    await asyncio.sleep(_SECONDS_BETWEEN_SURPLUS)
            await self._open(caller, scope, receive, send)
        elif session_id in self._by_caller.get(caller, ()):
            await self._use(caller, session_id, scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _open(self, caller: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve a request that has no session, and record the one that it opens, if any."""
        opened = None

        async def watch(message: Message) -> None:
            nonlocal opened
            if _is_accepted(message) and (session_id := Headers(raw=message["headers"]).get(MCP_SESSION_ID_HEADER)):
                opened = self._by_caller.setdefault(caller, {})[session_id] = _Session(scope.get("user"), calls=1)
            await send(message)

        try:
            await self._app(scope, receive, watch)
            while opened and (surplus := self._take_surplus(caller)):
                await self._end(*surplus, scope)
        finally:
            if opened:
                opened.calls -= 1

    async def _use(self, caller: str, session_id: str, scope: Scope, receive: Receive, send: Send) -> None:
        sessions = self._by_caller[caller]
        session = sessions[session_id] = sessions.pop(session_id)
        is_stream = scope["method"] == "GET"

        async def watch(message: Message) -> None:
            if scope["method"] == "DELETE" and _is_accepted(message):
                self._forget(caller, session_id)
            await send(message)

        if is_stream:
            session.streams += 1
        else:
            session.calls += 1
        try:
            await self._app(scope, receive, watch)
        finally:
            if is_stream:
                session.streams -= 1
            else:
                session.calls -= 1

    def _take_surplus(self, caller: str) -> tuple[str, _Session] | None:
        """Forget and return a session that has to go. One with a running call never does."""
        if len(self._by_caller.get(caller, ())) <= self._share:
            if sum(map(len, self._by_caller.values())) <= _MOST_SESSIONS:
                return None
            caller = max(self._by_caller, key=lambda name: len(self._by_caller[name]))
        resting = {session_id: each for session_id, each in self._by_caller[caller].items() if not each.calls}
        if not resting:
            return None
        # An open stream shows that its client is still there.
        session_id = min(resting, key=lambda each: resting[each].streams)
        self._forget(caller, session_id)
        return session_id, resting[session_id]

    def _forget(self, caller: str, session_id: str) -> None:
        sessions = self._by_caller.get(caller, {})
        if sessions.pop(session_id, None) and not sessions:
            del self._by_caller[caller]

    async def _end(self, session_id: str, session: _Session, accepted: Scope) -> None:
        """Send the DELETE that its client did not, to the host of a request that was just accepted."""

        async def receive() -> Message:
            return {"type": "http.request", "body": b""}

        async def ignore(_: Message) -> None:
            return None

        headers = [(name, value) for name, value in accepted["headers"] if name == b"host"]
        headers.append((MCP_SESSION_ID_HEADER.encode(), session_id.encode()))
        await self._app({**accepted, "method": "DELETE", "headers": headers, "user": session.user}, receive, ignore)


def _is_accepted(message: Message) -> bool:
    return bool(message["type"] == "http.response.start" and message["status"] < 400)
