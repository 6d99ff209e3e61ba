"""An API with state, whose records lie under their paths. A test gives it the quirk that it is about."""

import copy
import inspect
import json
from itertools import count

from aiohttp import web

from tests.support.specs import obj, openapi, operation, parameter

ID, NAME, USER = parameter("id", "path", "integer"), parameter("name", "path"), parameter("user", "path")
NAMES, OWNER = {"type": "array", "items": {"type": "string"}}, obj(id="integer", login="string")
_FIELDS = {"title": "string", "website": "string", "due": "string", "settings": "object"}
PROJECT = obj(id="integer", locked="boolean", state="string", assignees={"type": "array", "items": OWNER}, **_FIELDS)
PROJECT_INPUT = obj(assignees=NAMES, **_FIELDS)
TASK, LABEL = obj(id="integer", title="string"), obj(id="integer", name="string")
MERGE_PATCH, JSON_PATCH = "application/merge-patch+json", "application/json-patch+json"


def listing(name, item, *parameters):
    return operation(name, *parameters, returns={"type": "array", "items": item})


def creating(name, *parameters, body=None, returns=None):
    described = operation(name, *parameters, body=body, returns=returns)
    return described | {"responses": {"201": described["responses"]["200"]}}


def item(noun, key, schema, **writes):
    return {"get": operation(f"get{noun}", key, returns=schema), "delete": operation(f"delete{noun}", key), **writes}


_TASK_ID, _LABEL_ID = parameter("task", "path", "integer"), parameter("label_id", "path", "integer")
_FILE, _HOOK = obj(content="string", sha="string"), obj(id="integer", url="string", active="boolean")
_NOTE = obj(id="integer", text="string", created_at="string")
PATHS = {
    "/projects": {
        "get": listing("listProjects", PROJECT),
        "post": creating("createProject", body=PROJECT_INPUT, returns=PROJECT),
    },
    "/projects/{id}": item("Project", ID, PROJECT, patch=operation("updateProject", ID, body=PROJECT_INPUT)),
    "/projects/{id}/tasks": {
        "get": listing("listTasks", TASK, ID),
        "post": creating("createTask", ID, body=obj(title="string"), returns=TASK),
    },
    "/projects/{id}/tasks/{task}": {
        "get": operation("getTask", ID, _TASK_ID, returns=TASK),
        "delete": operation("deleteTask", ID, _TASK_ID),
    },
    "/projects/{id}/labels": {
        "get": listing("listLabels", LABEL, ID),
        "post": operation("addLabels", ID, body=obj(labels={"type": "array", "items": {"type": "integer"}})),
    },
    "/projects/{id}/labels/{label_id}": {"delete": operation("removeLabel", ID, _LABEL_ID)},
    "/projects/{id}/members/{user}": {
        "get": operation("checkMember", ID, USER),
        "put": operation("addMember", ID, USER, body=obj(permission="string")),
        "delete": operation("removeMember", ID, USER),
    },
    **{
        f"/projects/{{id}}/{verb}": {"post": operation(f"{verb}Project", ID)}
        for verb in ("lock", "unlock", "suspend", "unsuspend", "announce")
    },
    "/projects/{id}/times": {"post": operation("addTime", ID, body=obj(seconds="integer"))},
    **{
        f"/{word}/{{user}}": {
            "get": operation(f"check{noun}", USER),
            "put": operation(f"add{noun}", USER),
            "delete": operation(f"remove{noun}", USER),
        }
        for word, noun in (("starred", "Star"), ("blocks", "Block"))
    },
    "/docs": {"get": listing("listDocs", {}), "post": operation("createDoc", body={"type": "object"})},
    "/docs/{name}": item(
        "Doc",
        NAME,
        None,
        put=operation("replaceDoc", NAME, body={"type": "object"}),
        patch=operation("mergeDoc", NAME, body={"type": "object"}, media_type=MERGE_PATCH),
    ),
    "/pages/{name}": item(
        "Page", NAME, None, patch=operation("patchPage", NAME, body={"type": "array"}, media_type=JSON_PATCH)
    ),
    "/teams/{name}": item(
        "Team", NAME, LABEL, patch=operation("updateTeam", NAME, body=obj(name="string", motto="string"))
    ),
    "/files/{name}": item(
        "File",
        NAME,
        _FILE,
        put=operation("updateFile", NAME, body=obj(["message", "sha"], message="string", **_FILE["properties"])),
    ),
    "/hooks": {"post": creating("createHook", body=obj(url="string", password="string"), returns=_HOOK)},
    "/hooks/{id}": item(
        "Hook", ID, _HOOK, patch=operation("updateHook", ID, body=obj(url="string", password="string"))
    ),
    "/projects/{id}/notes": {"post": creating("createNote", ID, body=obj(text="string", doc="string"), returns=_NOTE)},
    "/notes/{id}": item("Note", ID, _NOTE),
    "/rows": {"get": listing("listRows", TASK), "put": operation("upsertRows", body={"type": "array", "items": TASK})},
}
SPEC = openapi(PATHS)
_COLLECTIONS = ("projects", "tasks", "labels", "docs", "hooks", "rows")
_SWITCHES = {
    "lock": {"locked": True},
    "unlock": {"locked": False},
    "suspend": {"state": "suspended"},
    "unsuspend": {"state": "active"},
    "announce": {},
    "times": {},
}


def build_project(number, **fields):
    usual = {"title": f"Project {number}", "website": "", "due": None, "settings": {}, "assignees": []}
    return {"id": number, "locked": False, "state": "active", **usual, **fields}


class Workshop:
    """`quirk` takes the method, the path and the body, and may answer with a status and data in place of the usual."""

    def __init__(self):
        self.records = {"/projects/1": build_project(1, website="a.example"), "/projects/2": build_project(2)}
        self.quirk = lambda method, path, body: None
        self._ids = count(10)

    def copy(self):
        return copy.deepcopy(self.records)

    async def __call__(self, request):
        body = json.loads(await request.read() or "null")
        answer = self.quirk(request.method, request.path, body)
        status, data = (await answer if inspect.isawaitable(answer) else answer) or self.handle(
            request.method, request.path, body
        )
        return web.Response(status=204) if data is None and status < 300 else web.json_response(data, status=status)

    def handle(self, method, path, body):
        parent, _, last = path.rpartition("/")
        if last in _COLLECTIONS:
            return self._handle_collection(method, path, body)
        if last in _SWITCHES:
            self.records[parent].update(_SWITCHES[last])
            return 204, None
        if method == "PUT":
            self.records[path] = body
        elif path not in self.records:
            return 404, {"message": "Not found."}
        elif method == "PATCH":
            self._patch(path, body)
        elif method == "DELETE":
            self.records = {key: each for key, each in self.records.items() if not f"{key}/".startswith(f"{path}/")}
        return 200, None if "/members/" in path else self.records.get(path)

    def _handle_collection(self, method, path, body):
        if method == "GET":
            return 200, [record for key, record in self.records.items() if key.rpartition("/")[0] == path]
        if path.endswith("labels"):
            self.records |= {f"{path}/{each}": {"id": each, "name": f"label {each}"} for each in body["labels"]}
            return self._handle_collection("GET", path, None)
        if path == "/rows":
            self.records |= {f"{path}/{row['id']}": row for row in body}
            return 200, {}
        number = body.get("id") or next(self._ids)
        record = build_project(number, **body) if path == "/projects" else {"id": number, **body}
        self.records[f"{path}/{number}"] = _expand(record)
        return 200 if path == "/docs" else 201, self.records[f"{path}/{number}"]

    def _patch(self, path, body):
        if isinstance(body, list):
            import jsonpatch

            self.records[path] = jsonpatch.apply_patch(self.records[path], body)
        elif path.startswith("/docs"):
            self.records[path] = _merge(self.records[path], body)
        else:  # As many servers do, it takes a null for a field that is not given.
            self.records[path] |= _expand({key: value for key, value in body.items() if value is not None})


def _expand(fields):
    users = [{"id": len(login), "login": login} for login in fields.get("assignees", ())]
    return fields | ({"assignees": users} if users else {})


def _merge(target, patch):
    if not isinstance(patch, dict):
        return patch
    kept = target if isinstance(target, dict) else {}
    merged = kept | {key: _merge(kept.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in merged.items() if patch.get(key, True) is not None}
