"""toolcut's requests against the gold ones of WAPIIBench (Maninger et al.). Nothing is sent.

Each gold request's values are given to the tool as arguments; what the tool would send must equal the gold request.

python -m benchmarks.gold_requests
"""

import json
import re
import tempfile
from collections import Counter
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import parse_qsl, unquote

import toolcut
from benchmarks.inputs import DATA
from toolcut.model.message import Reply

SETS = ("wapii-asana", "wapii-google-calendar")


class Recorder:
    def __init__(self):
        self.requests = []

    async def send(self, operation, request, deadline):
        self.requests.append(request)
        return Reply(200, {"content-type": "application/json"}, b"{}")

    async def close(self):
        pass


def arguments_for(tool, gold):
    names = {argument.target: name for name, argument in tool.bindings.arguments.items()}
    if paging := tool.bindings.reply_plan.paging:
        names[paging.size] = "limit"
    template = re.sub(r"\\\{\w+\\\}", "([^/]+)", re.escape(tool.operation.path))
    path = zip(
        re.findall(r"\{(\w+)\}", tool.operation.path), re.search(f"{template}$", gold["url"]).groups(), strict=True
    )
    places = {"path": dict(path), "query": gold.get("params") or {}, "body": gold.get("data") or {}}
    if ("body",) in names and "data" in gold and len([each for each in names if each and each[0] == "body"]) == 1:
        places["body"], whole = {}, {names["body",]: gold["data"]}
    else:
        whole = {}
    given = {names.get((place, key), key): value for place, values in places.items() for key, value in values.items()}
    return given | whole


def difference(request, gold):
    url, _, query = request.url.partition("?")
    if (request.method.lower(), unquote(url)) != (gold["method"], unquote(gold["url"])):
        return f"URL: {request.method} {url}"
    sent = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        sent[name] = f"{sent[name]},{value}" if name in sent else value
    if sent != {name: as_text(value) for name, value in (gold.get("params") or {}).items()}:
        return f"query: {query}, not {gold.get('params')}"
    if (body_of(request) or {}) != (gold.get("data") or {}):
        return f"body: {body_of(request)}, not {gold.get('data')}"
    return None


def as_text(value):
    return (
        ",".join(map(as_text, value))
        if isinstance(value, list)
        else value
        if isinstance(value, str)
        else json.dumps(value)
    )


def body_of(request):
    media_type = request.headers.get("Content-Type", "")
    if not media_type.startswith("multipart/"):
        return json.loads(request.body) if request.body else None
    parts = (
        BytesParser(policy=HTTP).parsebytes(f"Content-Type: {media_type}\r\n\r\n".encode() + request.body).iter_parts()
    )
    return {
        each.get_param("name", header="content-disposition"): each.get_payload(decode=True).decode() for each in parts
    }


def compare(folder):
    """For each task: `same`, `refused` or `different`, with the operation and the cause."""
    recorder = Recorder()
    with tempfile.TemporaryDirectory() as state:
        settings = {"include": {"operations": ["*"]}, "limits": {"cancel_window": 0}, "store": f"{state}/store.db"}
        settings["preview"] = False  # The first request is then the call's own.
        with toolcut.load(folder / "openapi.json", transport=recorder, approve=lambda _: True, **settings) as tools:
            by_route = {tool.operations[0]: tool for tool in tools.tools}
            for task in map(json.loads, (folder / "tasks.jsonl").read_text().splitlines()):
                tool, gold = by_route[task["operations"][0]], task["request"]
                recorder.requests.clear()
                result = tools.call_sync(tool.name, arguments_for(tool, gold))
                if not recorder.requests:
                    yield "refused", tool.operations[0], result.error["message"]
                else:
                    cause = difference(recorder.requests[0], gold)
                    yield "different" if cause else "same", tool.operations[0], cause


if __name__ == "__main__":
    for name in SETS:
        outcomes = list(compare(DATA / "selection" / name))
        print(name, dict(Counter(verdict for verdict, _, _ in outcomes)))
        for verdict, route, cause in outcomes:
            if verdict != "same":
                print(f"  {verdict}: {route}: {cause}"[:260])
