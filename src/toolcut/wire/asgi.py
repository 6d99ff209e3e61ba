"""Calling an ASGI app in this process."""

import asyncio
import atexit
import inspect
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from toolcut.common.background_loop import BackgroundLoop
from toolcut.common.errors import ToolcutError
from toolcut.common.version import VERSION
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire import http
from toolcut.wire.protocols import Transport
from toolcut.wire.streams import STREAMS
from toolcut.wire.urls import origin, same_origin

logger = logging.getLogger("toolcut")

Message = dict[str, Any]
_ASGI = {"version": "3.0", "spec_version": "2.3"}
_STARTUP_SECONDS, _SHUTDOWN_SECONDS, _STREAM_SECONDS = 120, 30, 10.0


class AsgiTransport:
    """The app runs on one event loop of its own, whoever calls, since what its lifespan opens belongs to that loop."""

    def __init__(self, app: Callable[..., Any], settings: Settings) -> None:
        _check_callable(app)
        self.app = app
        self.base_url = settings.base_url or "http://localhost"
        self._settings = settings
        self._thread = BackgroundLoop()
        self._changing = threading.Lock()
        self._server: _Server | None = None
        self._network: Transport | None = None

    def start(self) -> "_Server":
        """Run the app's startup, unless it is running. Raises ToolcutError."""
        with self._changing:
            if self._server is None:
                try:
                    self._server = self._thread.run(_Server.started(self.app))
                except BaseException:
                    self._thread.stop()
                    raise
                atexit.register(self.stop)
            return self._server

    def stop(self) -> None:
        with self._changing:
            server, self._server = self._server, None
            if server:
                atexit.unregister(self.stop)
                self._thread.run(server.shut_down())
                self._thread.stop()

    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        if same_origin(request.url, self.base_url):
            return await self.call(request, deadline, self._settings.limits.response_bytes)
        # A token endpoint or the target of a redirect.
        self._network = self._network or http.transport(self._settings)
        return await self._network.send(operation, request, deadline)

    async def call(self, request: Request, deadline: float, largest_reply: int) -> Reply:
        server = self._server or await asyncio.to_thread(self.start)
        stream_seconds = min(_STREAM_SECONDS, (deadline - asyncio.get_running_loop().time()) * 0.8)
        work = server.answer(request, largest_reply, stream_seconds)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, server.loop))

    async def close(self) -> None:
        if self._network:
            await self._network.close()
        if self._server:
            await asyncio.to_thread(self.stop)


class _Server:
    """What a web server does for an app. All of it runs on the app's loop."""

    def __init__(self, app: Callable[..., Any]) -> None:
        self.loop = asyncio.get_running_loop()
        self._app = app
        self._state: dict[str, Any] = {}
        self._handlers: set[asyncio.Task[None]] = set()
        self._events: asyncio.Queue[Message] = asyncio.Queue()
        self._answers: asyncio.Queue[Message] = asyncio.Queue()
        self._lifespan = self.loop.create_task(self._run_lifespan())

    @classmethod
    async def started(cls, app: Callable[..., Any]) -> "_Server":
        server = cls(app)
        if fault := await server._announce("startup", _STARTUP_SECONDS):
            raise ToolcutError(f"the app's startup failed: {fault}")
        return server

    async def shut_down(self) -> None:
        if self._handlers:
            await asyncio.wait(self._handlers, timeout=_SHUTDOWN_SECONDS)  # They may still run background tasks.
        if not self._lifespan.done() and (fault := await self._announce("shutdown", _SHUTDOWN_SECONDS)):
            logger.warning("The app's shutdown failed: %s", fault)

    async def answer(self, request: Request, largest_reply: int, stream_seconds: float) -> Reply:
        exchange = _Exchange(request, largest_reply)
        # The handler is never cancelled, since a write must not stop halfway when its caller gives up.
        handler = self.loop.create_task(exchange.run(self._app, dict(self._state)))
        self._handlers.add(handler)
        handler.add_done_callback(self._handlers.discard)
        try:
            return await exchange.reply(stream_seconds)
        finally:
            exchange.leave()

    async def _announce(self, event: str, seconds: float) -> str | None:
        """Tell the lifespan of an event, and give the cause if it fails."""
        self._events.put_nowait({"type": f"lifespan.{event}"})
        try:
            answer = await asyncio.wait_for(self._answers.get(), seconds)
        except TimeoutError:
            return f"it took more than {seconds} seconds"
        if not answer["type"].endswith(".failed"):
            return None
        return str(answer.get("message") or "it gave no cause").strip().splitlines()[-1]

    async def _run_lifespan(self) -> None:
        scope = {"type": "lifespan", "asgi": _ASGI, "state": self._state}
        has_answered = False

        async def send(message: Message) -> None:
            nonlocal has_answered
            has_answered |= message["type"].startswith("lifespan.")
            await self._answers.put(message)

        try:
            await self._app(scope, self._events.get, send)
        except (Exception, SystemExit) as error:
            # By ASGI's rules, an app that raises before it answers has no lifespan, and is served all the same.
            if has_answered or isinstance(error, SystemExit):
                self._answers.put_nowait({"type": "lifespan.failed", "message": f"{type(error).__name__}: {error}"})
            elif self._events.empty():
                logger.warning("The app raised %s at startup, so it runs with no lifespan.", type(error).__name__)
        self._answers.put_nowait({"type": "lifespan.ended"})


class _Exchange:
    """One request and its reply."""

    def __init__(self, request: Request, largest_reply: int) -> None:
        self._request = request
        self._is_write = request.method not in ("GET", "HEAD")
        self._largest_reply = largest_reply
        self._begun = asyncio.Event()
        self._ended = asyncio.Event()
        """Set once no more of the reply is taken, which is when the app hears of a disconnect."""
        self._is_read = self._is_whole = self._has_caller_left = False
        self._status = 0
        self._headers: dict[str, str] = {}
        self._body = bytearray()

    async def run(self, app: Callable[..., Any], state: dict[str, Any]) -> None:
        try:
            await app(_scope(self._request, state), self._receive, self._send)
        except (Exception, SystemExit) as error:
            # Only its kind, because its text may quote the request.
            logger.warning("The app raised %s for a %s.", type(error).__name__, self._request.method)
            logger.debug("The app's exception", exc_info=True)
        finally:
            self._begun.set()
            self._ended.set()

    async def reply(self, stream_seconds: float) -> Reply:
        await self._begun.wait()
        is_stream = self._is_stream()
        with suppress(TimeoutError):
            async with asyncio.timeout(stream_seconds if is_stream else None):
                await self._ended.wait()
        if not self._status:
            return Reply(500, {"content-type": "text/plain"}, b"Internal Server Error", self._request.url)
        if len(self._body) > self._largest_reply and not is_stream:
            message = f"The reply is larger than {self._largest_reply:,} bytes."
            raise CallError("RESPONSE_TOO_LARGE", message, http_status=self._status, maybe_processed=True)
        if not self._is_whole and not is_stream:
            message = "The app stopped before its reply was whole."
            raise CallError("UPSTREAM_ERROR", message, retryable=True, maybe_processed=True)
        body = b"" if self._request.method == "HEAD" else bytes(self._body)
        return Reply(self._status, self._headers, body, self._request.url, cut_short=not self._is_whole)

    def leave(self) -> None:
        """Note that the caller has gone. A write is not told, since some frameworks would cancel its handler."""
        self._has_caller_left = True
        if not self._is_write or self._is_stream():
            self._ended.set()

    def _is_stream(self) -> bool:
        return Reply(self._status, self._headers, b"").media_type in STREAMS

    async def _receive(self) -> Message:
        if not self._is_read:
            self._is_read = True
            return {"type": "http.request", "body": self._request.body or b"", "more_body": False}
        await self._ended.wait()
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        if self._ended.is_set():
            # An error here would roll a write back. Only a read's reply, which may be endless, is broken off.
            if message.get("more_body") and not self._is_write:
                raise ConnectionResetError("the caller has gone")
            await asyncio.sleep(0)
        elif message["type"] == "http.response.start":
            self._status = message["status"]
            for raw_name, raw_value in message.get("headers", ()):
                name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
                self._headers[name] = f"{self._headers[name]}, {value}" if name in self._headers else value
            self._begun.set()
            if self._has_caller_left and self._is_stream():
                self._ended.set()
        elif message["type"] == "http.response.body":
            self._body += message.get("body", b"")
            self._is_whole = not message.get("more_body", False)
            if self._is_whole or len(self._body) > self._largest_reply:
                self._ended.set()
            else:
                await asyncio.sleep(0)  # A stream that never waits would otherwise hold the loop.


def _scope(request: Request, state: dict[str, Any]) -> Message:
    url = urlsplit(request.url)
    headers = {"host": url.netloc, "user-agent": f"toolcut/{VERSION}", "accept": "*/*"}
    headers |= {name.lower(): value for name, value in request.headers.items()}
    if request.body is not None:
        headers["content-length"] = str(len(request.body))
    return {
        "type": "http",
        "asgi": _ASGI,
        "http_version": "1.1",
        "method": request.method,
        "scheme": url.scheme,
        "path": unquote(url.path) or "/",
        "raw_path": (url.path or "/").encode(),
        "query_string": url.query.encode(),
        "root_path": "",
        "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        # No address, since some apps trust whoever calls from loopback.
        "client": None,
        "server": origin(request.url)[1:],
        "state": state,
    }


def _check_callable(app: Callable[..., Any]) -> None:
    try:
        inspect.signature(app).bind("scope", "receive", "send")
    except TypeError:
        advice = "Wrap a WSGI app in an adapter, and call a function that makes the app"
        raise ToolcutError(f"the source is no ASGI app: it does not take (scope, receive, send). {advice}") from None
