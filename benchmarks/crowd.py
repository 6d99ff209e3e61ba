"""Twenty callers on `toolcut serve --http`, one of whom is greedy: what do the other nineteen notice?

python -m benchmarks.crowd [SECONDS]

Each of the nineteen makes five calls a second on a fixed schedule, half of them in each protocol era: reads, a list's
next page, confirmed writes and short scripts. A call's time counts from when it was due, so a stall shows in every call
that it delays. They run alone for 10 s, and then for 150 s beside the twentieth, who all at once reads 40 MB replies
and pages through them, runs scripts that never end or that fill their memory, and abandons 10,000 sessions.

It exits with 1 unless the others get no error, their p99 stays under 250 ms, and memory levels off.
"""

import asyncio
import itertools
import json
import multiprocessing
import os
import secrets
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
from aiohttp import web

from benchmarks.mcp_clients import LEGACY, MODERN, HttpClient, cpu_seconds, started
from benchmarks.memory import list_descendants, resident_megabytes
from tests.support.outside import free_port
from tests.support.specs import obj, openapi, operation, parameter

_OTHERS, _INTERVAL, _QUIET_SECONDS = 19, 0.2, 10
_GRACE_SECONDS = 5
"""How long after a phase's end a call may still be answered. After that it is an error."""
_SESSIONS, _SESSIONS_AT_ONCE = 10_000, 8
_MOST_P99_MS, _MOST_GROWTH = 250, 1.15
_RUNAWAYS = ["while True:\n    pass", "kept = []\nwhile True:\n    kept.append('x' * 100_000)"]
_FAILURES = (RuntimeError, aiohttp.ClientError, LookupError, ValueError)
_DESCRIPTION = openapi(
    {
        "/notes": {"get": operation("listNotes"), "post": operation("createNote", body=obj(text="string"))},
        "/notes/{id}": {"get": operation("getNote", parameter("id", "path"))},
        "/events": {"get": operation("listEvents")},
    }
)


def serve_api(port):
    notes = json.dumps([{"id": n, "title": f"The title of note {n}", "state": "open"} for n in range(600)]).encode()
    event = {"kind": "login", "actor": {"id": 7, "name": "someone"}, "text": "word " * 64}
    events = json.dumps([{"id": n, **event} for n in range(100_000)]).encode()
    assert len(events) >= 40_000_000
    lists = {"/notes": notes, "/events": events}

    async def handle(request):
        body = lists.get(request.path) if request.method == "GET" else None
        return web.Response(body=body or b'{"id": 1, "text": "A note."}', content_type="application/json")

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None)


def _open_http(port, token):
    return aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {token}"})


async def _call(client, name, **arguments):
    """A call's envelope. Raises RuntimeError if it is an error."""
    result = await client.request("tools/call", {"name": name, "arguments": arguments})
    return json.loads(result["content"][0]["text"])


def _name_failure(error):
    return f"{type(error).__name__}: {str(error)[:200]}"


class _Colleague:
    """One of the nineteen. What a call leaves behind, a cursor or a staged write, is used by a later one."""

    def __init__(self, client):
        self._client = client
        self._cursor = self._key = None
        reads = [self.read] * 5
        self.round = [self.list, self.stage, self.script, *reads, self.confirm, self.next_page]

    async def read(self):
        await _call(self._client, "get_note", id="1")

    async def list(self):
        self._cursor = (await _call(self._client, "list_notes"))["data"]["next_cursor"]

    async def next_page(self):
        await _call(self._client, "list_notes", cursor=self._cursor)

    async def stage(self):
        staged = await _call(self._client, "create_note", text=secrets.token_hex(8))
        self._key = staged["confirmation"]["confirmation_method"]["params"]["idempotency_key"]

    async def confirm(self):
        await _call(self._client, "confirm_call", idempotency_key=self._key)

    async def script(self):
        await _call(self._client, "run_script", code="(await get_note(id='1'))['text']")


async def _run_others(port, tokens, seconds):
    times, errors = defaultdict(list), Counter()
    began = time.perf_counter()

    async def work(number, token):
        # Spread over a whole round, so that the callers do not all make the same call at once.
        due = began + number / len(tokens) * 10 * _INTERVAL
        await asyncio.sleep(due - began)
        async with _open_http(port, token) as http:
            client = HttpClient(None, (MODERN, LEGACY)[number % 2], http)
            await client.greet()
            for step in itertools.cycle(_Colleague(client).round):
                if due > began + seconds:
                    return
                await asyncio.sleep(due - time.perf_counter())
                try:
                    await step()
                except _FAILURES as error:
                    errors[f"{step.__name__}: {_name_failure(error)}"] += 1
                times[step.__name__].append(1000 * (time.perf_counter() - due))
                due += _INTERVAL

    async def work_in_time(number, token):
        try:
            await asyncio.wait_for(work(number, token), seconds + _GRACE_SECONDS)
        except TimeoutError:
            errors["a caller was still behind schedule at the end"] += 1
        except _FAILURES as error:
            errors[f"connecting: {_name_failure(error)}"] += 1

    await asyncio.gather(*itertools.starmap(work_in_time, enumerate(tokens)))
    every = [each for kind in times.values() for each in kind]
    return {
        "calls": len(every),
        "errors": dict(errors),
        "median ms": round(statistics.median(every)),
        "p99 ms": _find_p99(every),
        "p99 ms by call": {name: _find_p99(each) for name, each in times.items()},
    }


def _find_p99(times):
    return round(sorted(times)[int(0.99 * len(times))])


async def _run_greedy(port, token, seconds):
    done, sessions = Counter(), iter(range(_SESSIONS))

    async def read_large():
        while True:
            try:
                page = await _call(client, "list_events")
                done["40 MB reads"] += 1
                await _call(client, "list_events", cursor=page["data"]["next_cursor"])
                done["later pages"] += 1
            except _FAILURES:
                done["failed reads"] += 1

    async def run_away(code):
        while True:
            with suppress(*_FAILURES):
                await _call(client, "run_script", code=code)
            done["runaway scripts"] += 1

    async def abandon_sessions():
        hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": {"name": "greedy", "version": "1"}}
        for _ in sessions:
            try:
                await HttpClient(None, LEGACY, http).request("initialize", hello)
                done["abandoned sessions"] += 1
            except _FAILURES:
                done["refused sessions"] += 1

    async with _open_http(port, token) as http:
        client = HttpClient(None, MODERN, http)
        jobs = [read_large(), *map(run_away, _RUNAWAYS), *(abandon_sessions() for _ in range(_SESSIONS_AT_ONCE))]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*jobs), seconds)
    return dict(done)


def run_greedy(port, token, seconds):
    """In a process of its own, so that its work does not count as the others' waiting."""
    return asyncio.run(_run_greedy(port, token, seconds))


async def _watch_memory(pid, seconds):
    """The peak megabytes in each fifth of the time: of the server, and of its child processes together."""
    own, children, began = [0] * 5, [0] * 5, time.perf_counter()
    while (fifth := int(5 * (time.perf_counter() - began) / seconds)) < 5:
        descendants = await asyncio.to_thread(list_descendants, pid)
        own[fifth] = max(own[fifth], round(resident_megabytes([pid])))
        children[fifth] = max(children[fifth], round(resident_megabytes(descendants)))
        await asyncio.sleep(0.25)
    return own, children


@asynccontextmanager
async def _serving(tokens):
    """The server's port and process, with the default limits."""
    api_port, port = free_port(), free_port()
    os.environ.update({f"CROWD_TOKEN_{n}": token for n, token in enumerate(tokens)})
    with tempfile.TemporaryDirectory() as folder:
        callers = {f"caller{n}": {"token_env": f"CROWD_TOKEN_{n}"} for n in range(len(tokens))}
        settings = {"source": "api.json", "base_url": f"http://127.0.0.1:{api_port}", "store": f"{folder}/store.db"}
        settings["levels"] = {"createNote": 3}  # Set, so that the model may confirm it.
        Path(folder, "api.json").write_text(json.dumps(_DESCRIPTION))
        Path(folder, "toolcut.yaml").write_text(json.dumps({**settings, "server": {"callers": callers}}))
        async with (
            started([sys.executable, "-c", f"import benchmarks.crowd as c; c.serve_api({api_port})"], api_port),
            started(
                [sys.executable, "-m", "toolcut", "serve", f"{folder}/toolcut.yaml", "--http", port], port
            ) as server,
        ):
            yield port, server


async def _measure(seconds):
    greedy, *others = tokens = [secrets.token_hex(16) for _ in range(_OTHERS + 1)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        async with _serving(tokens) as (port, server):
            cpu = cpu_seconds(server)
            alone = await _run_others(port, others, _QUIET_SECONDS)
            alone["server's CPU ms a call"] = round(1000 * (cpu_seconds(server) - cpu) / alone["calls"], 1)
            beside, load, (memory, children) = await asyncio.gather(
                _run_others(port, others, seconds),
                asyncio.wrap_future(pool.submit(run_greedy, port, greedy, seconds)),
                _watch_memory(server.pid, seconds),
            )
    total = [sum(each) for each in zip(memory, children, strict=True)]
    return {
        "the others alone": alone,
        "the others beside the greedy caller": beside,
        "the greedy caller": load,
        "the server's peak MB in each fifth": memory,
        "its child processes' peak MB": children,
        "the machine's load average": round(os.getloadavg()[0], 1),
        "holds": {
            "the whole load was sent": load.get("abandoned sessions", 0) + load.get("refused sessions", 0) == _SESSIONS
            and {"40 MB reads", "runaway scripts"} <= load.keys(),
            "no error": not (alone["errors"] or beside["errors"]),
            f"p99 under {_MOST_P99_MS} ms": beside["p99 ms"] < _MOST_P99_MS,
            "memory levels off": max(total[3:]) <= _MOST_GROWTH * max(total[:3]),
        },
    }


def measure(seconds=150):
    return asyncio.run(_measure(seconds))


if __name__ == "__main__":
    figures = measure(*map(int, sys.argv[1:]))
    for name, value in figures.items():
        print(f"{name}: {value}")
    sys.exit(not all(figures["holds"].values()))
