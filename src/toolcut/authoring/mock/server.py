"""The mock's web application: faults, scenarios, and the responder for the API's protocol."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count
from urllib.parse import unquote

from aiohttp import web

from toolcut.authoring.mock.faults import Fault, Faults, parse_fault
from toolcut.authoring.mock.messages import Data, Exchange, Incoming, Responder, problem
from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.operation import Api
from toolcut.toolset import LoadedApi

FAULT_HEADER, SCENARIO_HEADER, ROUTE_HEADER = "X-Mock-Fault", "X-Mock-Scenario", "X-Mock-Route"
CONTROL_PATH = "/__mock__/faults"
_RESPONDERS = {
    "http": "HttpResponder",
    "graphql": "GraphqlResponder",
    "jsonrpc": "JsonRpcResponder",
    "grpc": "GrpcResponder",
}
_LARGEST_REQUEST = 120_000_000


@dataclass
class Scenario:
    """Faults for the calls of one task, and what those calls sent."""

    key: str
    faults: Faults
    exchanges: list[Exchange] = field(default_factory=list)


_scenario_numbers = count()
_scenarios: dict[str, Scenario] = {}
current_scenario: ContextVar[Scenario | None] = ContextVar("scenario", default=None)


@contextmanager
def scenario(faults: Sequence[Fault] = ()) -> Iterator[Scenario]:
    """Keeps the calls that are awaited inside apart from those of other tasks, on the same mock."""
    own = Scenario(str(next(_scenario_numbers)), Faults(list(faults)))
    _scenarios[own.key] = own
    token = current_scenario.set(own)
    try:
        yield own
    finally:
        current_scenario.reset(token)
        del _scenarios[own.key]


class Mock:
    """A server for one API, at `url`. `faults.add` and `faults.clear` change how it behaves."""

    def __init__(self, loaded: Callable[[], LoadedApi], data: Data, faults: Sequence[Fault]) -> None:
        """`loaded` gives the API as it is now, since a toolset may reload."""
        self.url = ""
        self.faults = Faults(list(faults), data.seed)
        self.on_exchange: Callable[[Incoming, Exchange], object] | None = None
        self._loaded = loaded
        self._data = data
        self._serving: tuple[Api, Responder, dict[str, str]] | None = None

    @property
    def loaded(self) -> LoadedApi:
        return self._loaded()

    def app(self) -> web.Application:
        app = web.Application(client_max_size=_LARGEST_REQUEST, handler_args={"max_line_size": 1_000_000})
        app.router.add_route("*", CONTROL_PATH, self._control)
        app.router.add_route("*", r"/{path:[\s\S]*}", self._handle)
        return app

    def _responder(self) -> tuple[Responder, dict[str, str]]:
        """The responder, and the operations' ids by route."""
        loaded = self.loaded
        if self._serving is None or self._serving[0] is not loaded.api:
            protocol = loaded.api.protocol
            make = getattr(import_module(f"toolcut.authoring.mock.{protocol}"), _RESPONDERS[protocol])
            ids = {operation.route: operation.id or "" for operation in loaded.api.operations}
            self._serving = loaded.api, make(loaded.api, loaded.settings, self._data), ids
        return self._serving[1:]

    async def _control(self, request: web.Request) -> web.Response:
        if request.method not in ("POST", "DELETE"):
            return _response(problem(None, 405, "POST a fault, or DELETE them all."))
        try:
            if request.method == "POST":
                self.faults.add(parse_fault((await request.read()).decode(errors="replace")))
            else:
                self.faults.clear()
        except ToolcutError as error:
            return _response(problem(None, 400, str(error)))
        return web.Response(status=204)

    async def _handle(self, request: web.Request) -> web.Response:
        path, _, query = request.raw_path.partition("?")
        headers = {name.lower(): ", ".join(request.headers.getall(name)) for name in request.headers}
        meant = unquote(request.headers.get(ROUTE_HEADER, "")) or None
        incoming = Incoming(request.method, self.url, path, query, headers, await request.read(), meant)
        try:
            asked = [parse_fault(request.headers[FAULT_HEADER])] if FAULT_HEADER in request.headers else []
        except ToolcutError as error:
            return _response(problem(None, 400, str(error)))
        respond, ids = self._responder()
        answer = respond(incoming)
        names = [answer.route or "", ids.get(answer.route or "", "")]
        own = _scenarios.get(request.headers.get(SCENARIO_HEADER, ""))
        fault = Faults(asked).strike(names) or (own and own.faults.strike(names)) or self.faults.strike(names)
        answer = fault.applied(answer) if fault else answer
        if own:
            own.exchanges.append(answer)
        if self.on_exchange:
            self.on_exchange(incoming, answer)
        if fault:
            await asyncio.sleep(fault.delay)
            if fault.reset and request.transport:
                request.transport.abort()
        return _response(answer)


def _response(answer: Exchange) -> web.Response:
    body = answer.data if isinstance(answer.data, bytes) else jsontext.encode(answer.data)
    typed = {"Content-Type": " ".join(answer.media_type.split())} if body else {}
    return web.Response(status=answer.status, body=body, headers={**typed, **answer.headers})
