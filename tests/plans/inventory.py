"""An inventory of hosts with state, and one job on it in each form that a write can take."""

import inspect
import json
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web

import toolcut
from tests.support.specs import obj, openapi, operation, parameter

ID = parameter("id", "path")
FIELDS = dict.fromkeys(("name", "env", "zone", "status", "note"), "string")
HOST = obj(id="string", **FIELDS)
_LARGEST_PAGE = 500
_PAGING = (
    parameter("offset", schema="integer"),
    parameter("limit", schema={"type": "integer", "maximum": _LARGEST_PAGE}),
)
_LIST = obj(items={"type": "array", "items": HOST}, total="integer")
SPEC = openapi(
    {
        "/hosts": {
            "get": operation("listHosts", *_PAGING, parameter("zone"), returns=_LIST),
            "post": operation("createHost", body=obj(["name"], **FIELDS), returns=HOST),
            "delete": operation("deleteHosts", parameter("zone")),
        },
        "/hosts/{id}": {
            "get": operation("getHost", ID, returns=HOST),
            "patch": operation("updateHost", ID, body=obj(**FIELDS), returns=HOST),
            "delete": operation("deleteHost", ID),
        },
    }
)
RETIRE = """
for host in await list_hosts():
    if host["status"] == "active":
        await update_host(id=host["id"], status="retired")
"""


class Inventory:
    """Give it to the recording API as its answer. `before` may answer a request first, and `after` a write."""

    def __init__(self, count=3):
        self.hosts = {}
        self.effects = []
        """The method, the id and the body of each write that took effect, and the host before it."""
        self.before = self.after = lambda request: None
        self.grow(count)

    def grow(self, count):
        for number in range(len(self.hosts) + 1, count + 1):
            self._add(f"h{number}", name=f"node-{number}", zone="abc"[number % 3])

    def list_values(self, field):
        return [host[field] for host in self.hosts.values()]

    async def __call__(self, request):
        body = json.loads(await request.read() or "{}")
        if (answer := await _ask(self.before, request)) is not None:
            return answer
        status, data = self.handle(request.method, request.path, request.query, body)
        answer = await _ask(self.after, request) if request.method != "GET" else None
        return web.json_response(data, status=status) if answer is None else answer

    async def send(self, operation, request, deadline):
        """It is a transport too, for a base URL that must not depend on a port."""
        url = urlsplit(request.url)
        status, data = self.handle(
            request.method, url.path, dict(parse_qsl(url.query)), json.loads(request.body or "{}")
        )
        return toolcut.Reply(status, {"content-type": "application/json"}, json.dumps(data).encode(), request.url)

    async def close(self):
        pass

    def handle(self, method, path, query, body):
        key = path.removeprefix("/hosts").strip("/")
        if key and key not in self.hosts:
            return 404, {"message": "No such host."}
        if method == "GET":
            return 200, self.hosts[key] if key else self._list(query)
        self.effects.append((method, key, body, dict(self.hosts.get(key, {}))))
        if method == "POST":
            return 201, self._add(f"new{len(self.effects)}", **body)
        if method == "PATCH":
            self.hosts[key].update(body)
            return 200, self.hosts[key]
        for gone in [key] if key else [host["id"] for host in self._filter(query)]:
            del self.hosts[gone]
        return 200, {}

    def _add(self, key, **fields):
        self.hosts[key] = {
            "id": key,
            "name": "",
            "env": "staging",
            "zone": "a",
            "status": "active",
            "note": "",
            **fields,
        }
        return self.hosts[key]

    def _filter(self, query):
        return [host for host in self.hosts.values() if query.get("zone", host["zone"]) == host["zone"]]

    def _list(self, query):
        hosts, size = self._filter(query), min(int(query.get("limit", 50)), _LARGEST_PAGE)
        return {"items": hosts[int(query.get("offset", 0)) :][:size], "total": len(hosts)}


async def _ask(hook, request):
    answer = hook(request)
    return await answer if inspect.isawaitable(answer) else answer


_STEP = {"operation": "updateHost", "for_each": "args.ids", "arguments": {"id": "item"}, "values": {"note": "mine"}}
SETTINGS = {
    "include": {"operations": ["*"]},
    "scripts": True,
    "tools": {"note_by_steps": {"description": "Note.", "arguments": {"ids": {"type": "array"}}, "steps": [_STEP]}},
}
IDS = ["h1", "h2", "h3"]
JOBS = {
    "single": ("update_host", {"id": "h2", "note": "mine"}),
    "composite": ("note_by_steps", {"ids": IDS}),
    "python": ("note_by_function", {"ids": IDS}),
    "script": ("run_script", {"code": f"for id in {IDS}:\n    await update_host(id=id, note='mine')"}),
    "composite in a script": ("run_script", {"code": f"await note_by_steps(ids={IDS})"}),
    "python in a script": ("run_script", {"code": f"await note_by_function(ids={IDS})"}),
}
"""Each sets the note of h2, and all but the first that of h1 before it and of h3 after it."""


def add_function(tools):
    @tools.add(operations=["getHost", "updateHost"])
    async def note_by_function(client: toolcut.Client, ids: list[str]):
        """Note."""
        for host in [await client.call("getHost", {"id": each}) for each in ids]:
            await client.call("updateHost", {"id": host["id"], "note": "mine"})

    return tools
