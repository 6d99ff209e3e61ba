"""One caller's sessions and subscriptions take nothing from another's."""

import asyncio
from contextlib import AsyncExitStack

import httpx2
import pytest

from tests.mcp.support import HELLO, eventually, http_process, in_process, message, routing_headers, settings_file

ADA, BO = "ada-0123456789abcdef", "bo-0123456789abcdef"
SERVER = {"callers": {"ada": {"token_env": "ADA_TOKEN"}, "bo": {"token_env": "BO_TOKEN"}}, "sessions_per_caller": 3}


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("ADA_TOKEN", ADA)
    monkeypatch.setenv("BO_TOKEN", BO)


async def send(http, headers, method, params=None):
    return await http.post(
        "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=headers
    )


async def open_session(http, token):
    """The headers of a new session's requests."""
    headers = {"Accept": "application/json, text/event-stream", "Authorization": f"Bearer {token}"}
    opened = await send(http, headers, "initialize", HELLO)
    return headers | {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}


async def statuses(http, sessions):
    return [(await send(http, each, "ping", {})).status_code for each in sessions]


@pytest.mark.parametrize("server", [SERVER, {"sessions_per_caller": 3}], ids=["tokens", "open"])
async def test_past_their_share_a_caller_loses_the_least_recently_used(notes, server):
    async with in_process(notes(server=server)) as http:
        sessions = [await open_session(http, BO) for _ in range(3)]
        await statuses(http, sessions[:1])
        sessions.append(await open_session(http, BO))

        assert await statuses(http, sessions) == [200, 404, 200, 200]


async def test_a_flood_of_sessions_leaves_those_of_others(notes):
    async with in_process(notes(server=SERVER)) as http:
        before = await open_session(http, ADA)
        flood = await asyncio.gather(*(open_session(http, BO) for _ in range(30)))
        flood.append(await open_session(http, BO))

        assert await statuses(http, [before, await open_session(http, ADA)]) == [200, 200]
        assert (await statuses(http, flood)).count(200) == 3


async def test_a_closed_session_gives_its_place_back(notes):
    async with in_process(notes(server=SERVER)) as http:
        kept = await open_session(http, BO)
        for _ in range(5):
            await http.delete("/mcp", headers=await open_session(http, BO))

        assert await statuses(http, [kept]) == [200]


async def test_a_session_with_a_running_call_is_kept(notes, api):
    is_released = False

    async def answer(_):
        await eventually(lambda: is_released)
        return {"id": "n1"}

    api.answer(answer)
    async with in_process(notes(server=SERVER)) as http:
        read = {"name": "get_note", "arguments": {"id": "n1"}}
        running = asyncio.create_task(send(http, await open_session(http, BO), "tools/call", read))
        await eventually(lambda: api.seen)
        for _ in range(5):
            await open_session(http, BO)
        is_released = True

        assert '"status":"ok"' in (await running).text


async def test_open_streams_outlast_abandoned_sessions_and_subscriptions_have_a_share(api, tmp_path):
    listen = message("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    with http_process(settings_file(tmp_path, api.url, server=SERVER), tmp_path / "log") as server:
        async with httpx2.AsyncClient(base_url=server.url.removesuffix("/mcp")) as http, AsyncExitStack() as streams:
            listening = await open_session(http, BO)
            await streams.enter_async_context(http.stream("GET", "/mcp", headers=listening))
            for _ in range(5):
                await open_session(http, BO)
            assert await statuses(http, [listening]) == [200]

            kinds = []
            for token in (BO, BO, BO, BO, ADA):
                request = http.stream(
                    "POST", "/mcp", json=listen, headers=routing_headers(listen["method"], None, token)
                )
                kinds.append((await streams.enter_async_context(request)).headers["Content-Type"])
            assert ["event-stream" in each for each in kinds] == [True, True, True, False, True]
