"""How much smaller results are than replies, and what shaping costs. `--show NAME` prints the results that match."""

import argparse
import asyncio
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import toolcut
from benchmarks.inputs import DATA, DIRECTORY, GITHUB, UNUSED_URL, count_tokens
from toolcut.authoring.roundtrip.arguments import build_arguments
from toolcut.authoring.sample import Sampler
from toolcut.catalog.replies.plan import plan_replies
from toolcut.common import jsontext
from toolcut.common.paths import value_at
from toolcut.model.message import Reply

REPLIES = Path(__file__).parents[1] / "tests" / "results" / "replies"
GITEA_URL = "http://127.0.0.1:13000/api/v1"
LARGE = 1000
LIFTED = {"result_bytes": 50_000_000}
OTHERS = ["digitalocean.com.json", "slack.com.json", "zoom.us.json", "atlassian.com/jira.json"]
OTHERS += ["squareup.com.json", "bitbucket.org.json", "notion.com.json", "docker.com/engine.json", "asana.com.json"]
PUBLISHED = {"twilio.com": DATA / "specs/twilio/spec/yaml/twilio_api_v2010.yaml"}
LARGE_SHAPES = {
    "text": lambda: {"id": 1, "text": "x" * 10_000_000},
    "tiny items": lambda: [{"userId": n, "on": 1} for n in range(410_000)],
    "a nested map": lambda: {"id": 1, "map": {f"k{n}": {"a": n} for n in range(450_000)}},
    "a nested list": lambda: {"id": 1, "parts": [{"id": n, "v": [1, 2]} for n in range(420_000)]},
    "short decimals": lambda: [1.5] * 2_500_000,
}


class Canned:
    """A transport that answers with `body`, so that nothing leaves the process."""

    body = b""

    async def send(self, operation, request, deadline):
        return Reply(200, {"content-type": "application/json"}, self.body)

    async def close(self):
        pass


def one_read(transport, **settings):
    """A toolset whose tool `read` has no arguments and no reply schema."""
    read = {"get": {"operationId": "read", "responses": {}}}
    spec = {"openapi": "3.1.0", "info": {}, "servers": [{"url": GITEA_URL}], "paths": {"/things": read}}
    chosen = {"operation": "read", "fields": settings.pop("fields", None)}
    return toolcut.load(spec, transport=transport, base_url=UNUSED_URL, tools={"read": chosen}, **settings)


def shaped(reply, **settings):
    transport = Canned()
    transport.body = json.dumps(reply).encode()
    with one_read(transport, limits=LIFTED, **settings) as tools:
        return tools.call_sync("read")


def entities(data):
    if isinstance(data, dict) and "items" in data:
        return [{**data.get("common", {}), **item} for item in data["items"]]
    return data if isinstance(data, list) else [data]


def kept_values(reply, result, needed):
    """How many of the needed values that the reply has are in the result, and how many it has."""
    pairs = [
        (value_at(whole, tuple(path.split("."))), value_at(lean, tuple(path.split("."))))
        for whole, lean in zip(entities(reply), entities(result.data), strict=True)
        for path in needed
    ]
    present = [(value, shown) for value, shown in pairs if value not in (None, "", [])]
    return sum(value == shown for value, shown in present), len(present)


def recorded_replies(tally, show):
    kept = had = 0
    for path in sorted(REPLIES.glob("*.json")):
        case = json.loads(path.read_text())
        result = shaped(case["reply"])
        count(tally, "Gitea", path.stem, case["reply"], result, show)
        if isinstance(case["reply"], list):
            count(
                tally,
                "Gitea, with fields",
                path.stem,
                case["reply"],
                shaped(case["reply"], fields=case["needed"]),
                show,
            )
        kept, had = map(sum, zip((kept, had), kept_values(case["reply"], result, case["needed"]), strict=True))
    print(f"Needed values kept on the Gitea replies: {kept} of {had}")


def example_replies(tally, name, path, show, with_writes=False):
    """Each GET's example, as the reply to its own tool. What a selected write could take back is kept whole."""
    transport = Canned()
    with toolcut.load(
        path,
        transport=transport,
        base_url=UNUSED_URL,
        include=None if with_writes else {"methods": ["GET"]},
        limits=LIFTED,
    ) as tools:
        for tool in (each for each in tools.tools if each.operation.method == "GET"):
            example = tool.operation.output.example
            if isinstance(example, str):
                with suppress(ValueError):
                    example = json.loads(example)
            if tool.level == 1 and example and isinstance(example, dict | list):
                transport.body = jsontext.encode(example)
                result = tools.call_sync(tool.name, build_arguments(tool, Sampler(tool.bindings.definitions), 0, 0))
                if result.is_error:
                    assert result.error["code"] == "INVALID_ARGUMENT", result.text
                else:
                    count(tally, name, tool.operation.route, example, result, show)


def count(tally, source, name, reply, result, show):
    assert result.status == "ok", (name, result.text)
    kind = "lists" if "items" in result.data else "objects"
    before, after = count_tokens(reply), count_tokens(result.text)
    for group in (source, f"{source}, from {LARGE:,} tokens")[: 1 + (source == "GitHub" and before >= LARGE)]:
        tally.setdefault((group, kind), Counter()).update(replies=1, before=before, after=after)
    if show and show in f"{source} {kind} {name}":
        print(f"{source} {kind} {name}: {before} -> {after}\n  {result.text}")


def sizes(show):
    tally = {}
    recorded_replies(tally, show)
    others = {each.split("/")[0].removesuffix(".json"): DIRECTORY / each for each in OTHERS}
    for name, path in {"GitHub": GITHUB, **others, **{n: p for n, p in PUBLISHED.items() if p.exists()}}.items():
        example_replies(tally, name, path, show)
        example_replies(tally, f"{name}, writes too", path, show, with_writes=True)
    for kind in ("lists", "objects"):
        tally["Gitea and GitHub", kind] = tally["Gitea", kind] + tally["GitHub", kind]
    for (source, kind), sums in sorted(tally.items()):
        ratio = sums["before"] / sums["after"]
        print(f"{source:30} {kind:8} {sums['replies']:4} replies {sums['before']:7} tokens {ratio:5.1f}x")


async def cpu_per_call(tools, calls):
    """The least of five rounds, in milliseconds."""
    rounds = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(calls):
            await tools.call("read")
        rounds.append((time.process_time() - start) / calls * 1000)
    return min(rounds)


def planning():
    """What working out the paging adds to building every definition."""
    with toolcut.load(GITHUB, base_url=UNUSED_URL) as tools:
        catalog, selected = tools.apis[0].catalog, tools.tools
        start = time.process_time()
        for tool in selected:
            plan_replies(tool.operation, tool.level, tool.settings, catalog, ())
        print(f"Planning the replies of {len(selected):,} GitHub tools: {time.process_time() - start:.2f} s CPU")


async def speed():
    transport = Canned()
    issues = json.loads((REPLIES / "issues_page_50.json").read_text())["reply"]
    async with one_read(transport, limits={"result_bytes": 32_000}) as tools:
        transport.body = b'{"id": 7, "title": "Crash", "state": "open"}'
        print(f"Small read: {await cpu_per_call(tools, 500):.2f} ms CPU; store opened: {'sqlalchemy' in sys.modules}")
        transport.body = jsontext.encode(issues)
        print(f"{len(transport.body) // 1000} kB list, trimmed and stored: {await cpu_per_call(tools, 50):.2f} ms CPU")
    async with one_read(transport) as tools:
        transport.body = jsontext.encode([{**each, "id": n} for n, each in enumerate(issues * 118)])
        start = time.perf_counter()
        result = await tools.call("read")
        print(f"{len(transport.body) / 1e6:.0f} MB list: {time.perf_counter() - start:.2f} s, {len(result.text)} bytes")
        start = time.perf_counter()
        last = await tools.call("read_result", {"result_id": result.omitted["result_id"], "select": "items[-1].id"})
        print(f"Its last id, {last.data}: {time.perf_counter() - start:.2f} s")
        for shape, make in LARGE_SHAPES.items():
            transport.body = jsontext.encode(make())
            start = time.process_time()
            await tools.call("read")
            print(f"{len(transport.body) / 1e6:.0f} MB of {shape}: {time.process_time() - start:.2f} s CPU")


def peak_kilobytes():
    """Not getrusage, whose peak a child inherits from its parent."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def refusal(url):
    """Runs in a process of its own, whose peak memory nothing else has raised."""
    spec = {"openapi": "3.1.0", "info": {}, "paths": {"/{what}": {"get": {"operationId": "read"}}}}
    with toolcut.load(spec, base_url=url.rpartition("/")[0]) as tools:
        tools.call_sync("read", {"what": "small"})
        before, start = peak_kilobytes(), time.perf_counter()
        code = tools.call_sync("read", {"what": url.rpartition("/")[2]}).error["code"]
        added = (peak_kilobytes() - before) / 1024
        print(f"{url.rpartition('/')[2]}: {code} in {time.perf_counter() - start:.2f} s, {added:.0f} MB added")


def refusals():
    from aiohttp import web

    from toolcut.authoring.loopback import serving

    megabyte = b"0" * 1_000_000
    bomb = gzip.compress(megabyte * 100) * 10

    async def answer(request):
        if request.path == "/gzip-bomb":
            return web.Response(body=bomb, headers={"Content-Encoding": "gzip"})
        response = web.StreamResponse()
        await response.prepare(request)
        try:
            for _ in range(200 if request.path == "/200-MB" else 0):
                await response.write(megabyte)
        except ConnectionError:
            pass
        return response

    app = web.Application()
    app.router.add_get("/{what}", answer)
    with serving(app) as url:
        for what in ("200-MB", "gzip-bomb"):
            subprocess.run([sys.executable, "-m", "benchmarks.shaping", "--refuse", f"{url}/{what}"], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show")
    parser.add_argument("--only", choices=["speed", "sizes"])
    parser.add_argument("--refuse", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.refuse:
        return refusal(given.refuse)
    with tempfile.TemporaryDirectory() as os.environ["TOOLCUT_HOME"]:
        if given.only != "sizes":
            refusals()
            asyncio.run(speed())
            planning()
        if given.only != "speed":
            sizes(given.show)
    return None


if __name__ == "__main__":
    main()
