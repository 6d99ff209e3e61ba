"""ASGI apps, called in process."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

import toolcut
from toolcut.authoring.roundtrip import round_trip

NAMES = ("echo", "crash", "events", "slow")


def make_app(events, *, described=True):
    @asynccontextmanager
    async def lifespan(_):
        events.append("started")
        yield {"loop": asyncio.get_running_loop()}
        events.append("stopped")

    async def later():
        await asyncio.sleep(0.05)
        events.append("background")

    async def ticks():
        while True:
            yield b'data: {"n": 1}\n\n'
            await asyncio.sleep(0.05)

    async def answer(request):
        name = request.path_params["name"]
        if name == "crash":
            raise KeyError("private")
        if name == "events":
            return StreamingResponse(ticks(), media_type="text/event-stream")
        if name == "slow":
            await asyncio.sleep(0.5)
            events.append("finished")
        is_own_loop = request.state.loop is asyncio.get_running_loop()
        return JSONResponse({"own": is_own_loop, "host": request.url.netloc}, background=BackgroundTask(later))

    paths = {f"/do/{name}": {"get": {"operationId": f"get_{name}"}} for name in NAMES}
    description = {"openapi": "3.1.0", "info": {}, "servers": [{"url": "https://live.test"}], "paths": paths}
    own = [Route("/openapi.json", lambda _: JSONResponse(description))] if described else []
    return Starlette(routes=[*own, Route("/do/{name}", answer)], lifespan=lifespan)


def test_one_lifespan_serves_sync_and_async_callers():
    events = []
    with toolcut.load(make_app(events)) as tools:
        assert events == ["started"]
        results = [tools.call_sync("get_echo"), *(asyncio.run(tools.call("get_echo")) for _ in range(2))]
    assert [each.data for each in results] == [{"own": True, "host": "localhost"}] * 3
    assert events == ["started", *["background"] * 3, "stopped"]


async def test_an_app_loads_inside_a_running_loop():
    events = []
    async with toolcut.load(make_app(events), base_url="https://shop.test") as tools:
        assert (await tools.call("get_echo")).data["host"] == "shop.test"
    assert events[-1] == "stopped"


def test_the_description_may_be_above_the_base_url():
    with toolcut.load(make_app([]), base_url="http://localhost/v1") as tools:
        assert len(tools.tools) == len(NAMES)


def test_failures_are_results_and_a_handler_outlives_its_deadline():
    events = []
    with toolcut.load(make_app(events), limits={"deadline": 0.3, "attempts": 1}) as tools:
        crashed = tools.call_sync("get_crash")
        assert crashed.status == "error" and "private" not in repr(crashed)
        assert tools.call_sync("get_slow").status == "error"
    assert "finished" in events
    with toolcut.load(make_app([]), limits={"response_bytes": 10}) as tools:
        assert "RESPONSE_TOO_LARGE" in repr(tools.call_sync("get_echo"))


def test_an_endless_stream_gives_what_came_before_the_deadline():
    # The reply is made in the deadline's last fifth, which must outlast a pause of a busy machine.
    with toolcut.load(make_app([]), limits={"deadline": 3, "attempts": 1}) as tools:
        result = tools.call_sync("get_events")
    assert result.status == "ok"
    assert result.data["items"][0] == {"n": 1} and result.data["has_more"]


def test_an_app_is_stopped_when_loading_fails_or_only_checks_it():
    events = []
    with pytest.raises(toolcut.ToolcutError, match=r"no OpenAPI description; tried /openapi.json \(404\)"):
        toolcut.load(make_app(events, described=False))
    assert round_trip(make_app(events)).ok
    assert events == ["started", "stopped"] * 2


def test_routes_stand_in_for_the_description_and_a_lifespan_is_optional():
    async def bare(scope, receive, send):
        assert scope["type"] == "http"
        await JSONResponse({"path": scope["path"]})(scope, receive, send)

    with toolcut.load(bare, routes={"GET /teas/{id}": None}) as tools:
        assert tools.call_sync("get_tea", {"id": "é b"}).data == {"path": "/teas/é b"}


def test_what_is_no_working_app_says_why(tmp_path, monkeypatch):
    @asynccontextmanager
    async def failing(_):
        raise OSError("no database")
        yield

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for source, cause in (
        (Starlette(lifespan=failing), "startup failed: OSError: no database"),
        (lambda environ, start_response: [], "WSGI"),
        ("no_such_module:app", "cannot be imported: ModuleNotFoundError"),
        ("json:__name__", "a str, not an ASGI app"),
    ):
        with pytest.raises(toolcut.ToolcutError, match=cause):
            toolcut.load(source)


@pytest.mark.parametrize("source", ["shop:app", "shop.py:app", "toolcut.yaml"])
async def test_serve_imports_an_app_that_prints(tmp_path, source):
    (tmp_path / "shop.py").write_text(f"import runpy\nprint('hi')\napp = runpy.run_path({__file__!r})['make_app']([])")
    (tmp_path / "toolcut.yaml").write_text("source: shop:app")
    arguments = ["-m", "toolcut", "serve", source]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=tmp_path)
    async with Client(server) as client:
        assert '"own":true' in (await client.call_tool("get_echo", {})).content[0].text


def test_an_app_that_was_never_called_is_stopped_too():
    events = []
    toolcut.load(make_app(events)).close()
    assert events == ["started", "stopped"]


def test_an_app_that_takes_the_lifespan_for_a_request_has_none():
    async def bare(scope, receive, send):
        size = len((await receive())["body"])
        await JSONResponse({"size": size})(scope, receive, send)

    with toolcut.load(bare, routes={"GET /me": {"name": "get_me"}}) as tools:
        assert tools.call_sync("get_me").data == {"size": 0}


@pytest.mark.parametrize(("method", "expected"), [("POST", "committed"), ("GET", "cancelled")])
def test_only_a_read_is_stopped_when_its_caller_gives_up(method, expected):
    events = []

    async def work(scope, receive, send):
        await asyncio.sleep(0.5)
        await StreamingResponse(iter([b"{", b"}"]), media_type="application/json")(scope, receive, send)

    async def app(scope, receive, send):
        """It cancels its handler on a disconnect, as Django does."""
        assert scope.get("path") == "/orders"
        await receive()
        handler = asyncio.create_task(work(scope, receive, send))
        await asyncio.wait([handler, asyncio.create_task(receive())], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([handler], timeout=0.05)
        events.append("cancelled" if handler.cancel() else handler.exception() or "committed")

    routes = {f"{method} /orders": {"name": "order"}}
    with toolcut.load(app, routes=routes, limits={"deadline": 0.2, "cancel_window": 0}) as tools:
        assert tools.call_sync("order", approve=lambda _: True).is_error
    assert events == [expected]


@pytest.mark.parametrize("prefix", ["", "/api/v1"])
@pytest.mark.parametrize("path", ["/me", "/users/{id}"])
def test_the_servers_path_is_used_only_if_the_routes_have_it(prefix, path):
    inputs = [{"name": "id", "in": "path", "schema": {"type": "string", "default": "7"}}] if "{" in path else []
    paths = {path: {"get": {"operationId": "getUser", "parameters": inputs}}}
    description = {"openapi": "3.1.0", "info": {}, "servers": [{"url": "/api/v1"}], "paths": paths}
    answers = {"/openapi.json": description, prefix + path: {"id": 7}}
    app = Starlette(routes=[Route(at, lambda _, data=data: JSONResponse(data)) for at, data in answers.items()])
    with toolcut.load(app) as tools:
        assert tools.call_sync("get_user", {"id": "7"} if inputs else {}).data == {"id": 7}
