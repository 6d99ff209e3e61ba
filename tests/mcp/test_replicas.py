"""Two `toolcut serve --http` processes on one real PostgreSQL."""

import asyncio
from collections import Counter
from contextlib import ExitStack

import aiohttp
import httpx2
import psycopg
import pytest

from tests.mcp.support import (
    Person,
    call,
    confirmation,
    connected,
    envelope,
    http_process,
    message,
    post,
    routing_headers,
    settings_file,
)
from tests.servers.postgresql import running_postgresql
from tests.support.api import reply

pytestmark = pytest.mark.real

ADA, BO = "ada-0123456789abcdef", "bo-0123456789abcdef"
CALLERS = {"ada": {"token_env": "ADA_TOKEN"}, "bo": {"token_env": "BO_TOKEN"}}
WRITES = 1000
FATAL = 500  # The victim dies as the API receives this write from it.
NOTE = {"id": "n1"}
LONG = {"id": "n1", "text": "word " * 10_000}


@pytest.fixture(scope="module")
def postgresql():
    with running_postgresql() as server:
        yield server


@pytest.fixture
def replicas(postgresql, api, tmp_path, monkeypatch):
    monkeypatch.setenv("ADA_TOKEN", ADA)
    monkeypatch.setenv("BO_TOKEN", BO)
    source = settings_file(tmp_path, api.url, store=postgresql.url, server={"callers": CALLERS}, limits={"deadline": 8})
    with ExitStack() as stack:
        started = []
        for name in ("first", "second"):
            monkeypatch.setenv("TOOLCUT_HOME", str(tmp_path / name))
            started.append(stack.enter_context(http_process(source, tmp_path / f"{name}.log")))
        yield started
    assert not list(tmp_path.glob("*/*.db")), "a replica kept state of its own"


@pytest.fixture
async def http():
    async with httpx2.AsyncClient(timeout=60) as client:
        yield client


async def test_what_one_replica_hands_out_works_on_the_other_for_that_caller_alone(replicas, http, api):
    first, second = (replica.url for replica in replicas)

    async def on_second(name, arguments):
        """Bo's answer, then Ada's."""
        return [await call(http, name, arguments, token=token, url=second) for token in (BO, ADA)]

    key = confirmation(await call(http, "update_note", NOTE, token=ADA, url=first))
    assert [each["status"] for each in await on_second("confirm_call", key)] == ["error", "ok"]
    assert (await call(http, "confirm_call", key, token=ADA, url=first))["status"] == "already_processed"
    assert len(api.writes) == 1

    api.answer(reply(data=[{"id": 1}], headers={"Link": f'<{api.url}/notes?page=2>; rel="next"'}), [{"id": 2}])
    cursor = (await call(http, "list_notes", {"limit": 1}, token=ADA, url=first))["data"]["next_cursor"]
    bos, adas = await on_second("list_notes", {"cursor": cursor})
    assert (bos["status"], adas["data"]["items"]) == ("error", [{"id": 2}])

    api.answer(LONG)
    result_id = (await call(http, "get_note", NOTE, token=ADA, url=first))["omitted"]["result_id"]
    bos, adas = await on_second("read_result", {"result_id": result_id, "select": "length(text)"})
    assert (bos["status"], adas["data"]) == ("error", len(LONG["text"]))
    resource = {"uri": f"toolcut://results/{result_id}"}
    read = [(await post(http, "resources/read", resource, token=each, url=second)).json() for each in (BO, ADA)]
    assert "error" in read[0] and LONG["text"] in read[1]["result"]["contents"][0]["text"]

    payment = {"name": "pay_note", "arguments": NOTE}
    question = (await post(http, "tools/call", payment, token=ADA, url=first, asks=True)).json()["result"]
    answers = dict.fromkeys(question["inputRequests"], Person(approve=True).answer.model_dump(exclude_none=True))
    answered = {**payment, "requestState": question["requestState"], "inputResponses": answers}
    paid = [(await post(http, "tools/call", answered, token=each, url=second, asks=True)).json() for each in (BO, ADA)]
    assert "error" in paid[0] and paid[1]["result"]["structuredContent"]["status"] == "ok"

    async with connected(first, ADA, mode="legacy", elicitation_callback=Person(approve=True)) as client:
        staged = envelope(await client.call_tool("update_note", {"id": "n2"}))
    async with connected(second, ADA, mode="legacy") as client:
        assert envelope(await client.call_tool("confirm_call", confirmation(staged)))["status"] == "ok"


async def test_with_postgresql_down_writes_are_refused_and_reads_work(replicas, postgresql, http, api):
    ada = {"token": ADA, "url": replicas[0].url}
    key = confirmation(await call(http, "update_note", NOTE, **ada))
    api.answer({"id": "n1"}, LONG)
    postgresql.stop()
    try:
        refused = [await call(http, "confirm_call", key, **ada), await call(http, "update_note", {"id": "n2"}, **ada)]
        small, long = [await call(http, "get_note", NOTE, **ada) for _ in range(2)]
        never_connected = await call(http, "get_note", NOTE, token=ADA, url=replicas[1].url)
    finally:
        postgresql.start()

    assert all("nothing was sent" in each["error"]["message"] for each in refused)
    assert [each["status"] for each in (small, long, never_connected)] == ["ok"] * 3
    assert {seen.method for seen in api.seen} == {"GET"}
    await asyncio.sleep(1)
    assert (await call(http, "confirm_call", key, **ada))["status"] == "ok"


async def test_no_write_is_repeated_or_lost_when_a_replica_is_killed(replicas, postgresql, api):
    survivor, victim = replicas

    async def answer(request):
        if request.method != "GET" and request.path == f"/notes/w{FATAL}":
            victim.kill()
        await asyncio.sleep(0.05)
        return {"ok": True}

    api.answer(answer)
    numbers, keys, answers = iter(range(WRITES)), {}, {}
    async with aiohttp.ClientSession() as session:

        async def on(replica, name, arguments):
            """As a client behind a load balancer, which sends a request again when its connection breaks."""
            params = {"name": name, "arguments": arguments}
            request = {"json": message("tools/call", params), "headers": routing_headers("tools/call", params, ADA)}
            try:
                async with session.post(replica.url, **request) as response:
                    return (await response.json())["result"]["structuredContent"]
            except aiohttp.ClientError:
                assert replica is victim
                return await on(survivor, name, arguments)

        async def work():
            for number in numbers:
                keys[number] = confirmation(await on(replicas[number % 2], "update_note", {"id": f"w{number}"}))
                confirming = (victim, victim) if number == FATAL else replicas
                both = await asyncio.gather(*(on(replica, "confirm_call", keys[number]) for replica in confirming))
                answers[number] = sorted(each.get("error", {}).get("code") or each["status"] for each in both)

        await asyncio.gather(*(work() for _ in range(12)))
        unknown = {number for number, both in answers.items() if "OUTCOME_UNKNOWN" in both}
        async with asyncio.timeout(30):  # The victim's claims run out after its deadline.
            for number in unknown:
                while "interrupted" not in (await on(survivor, "confirm_call", keys[number]))["error"]["message"]:
                    pass

    sent = Counter(int(seen.path.removeprefix("/notes/w")) for seen in api.writes)
    with psycopg.connect(postgresql.url) as database:
        states = dict(database.execute("SELECT key, state FROM toolcut_runs").fetchall())
    print(f"{len(sent)} writes arrived; answers: {Counter(map(tuple, answers.values()))}")
    assert victim.poll() is not None and FATAL in unknown
    assert max(sent.values()) == 1
    for number in range(WRITES):
        state = states[keys[number]["idempotency_key"]]
        if number in unknown:
            assert state == "unknown"
        else:
            assert (state, sent[number], answers[number][0]) == ("done", 1, "already_processed")
            assert answers[number][1] in ("ok", "already_processed")
