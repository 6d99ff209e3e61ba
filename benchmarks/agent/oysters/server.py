"""Tidewrack on loopback, and how it is read and written without any agent."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from benchmarks.agent.oysters.description import LARGEST_PAGE, PAGE_SIZE, RESOURCES, describe
from benchmarks.agent.oysters.seed import make_ref
from tests.support.outside import ask


class RefusalError(Exception):
    """Its arguments are a status and a message."""


class Records:
    """The API's behaviour. Each method gives a reply's data, or raises RefusalError."""

    def __init__(self):
        self._records = {kind: {} for kind in RESOURCES}

    def respond(self, method, path, query, body):
        match method, path.split("/")[1:]:
            case "GET", ["openapi.json"]:
                return describe()
            case "GET", ["v3", kind] if kind in RESOURCES:
                return self._list(kind, query)
            case "POST", ["v3", kind] if kind in RESOURCES:
                return self._create(kind, body)
            case "GET", ["v3", kind, ref]:
                return self._find(kind, ref)
            case "PATCH", ["v3", kind, ref]:
                record = self._find(kind, ref)
                _check_names(body, allowed=RESOURCES[kind].editable)
                record.update(body)
                return record
            case "DELETE", ["v3", kind, ref]:
                self._find(kind, ref)
                del self._records[kind][ref]
                return {}
            case "POST", ["v3", kind, ref, segment] if kind in RESOURCES and segment in RESOURCES[kind].actions:
                record, action = self._find(kind, ref), RESOURCES[kind].actions[segment]
                _check_names(body, allowed=action.inputs, required=action.inputs)
                record.update(body | action.sets)
                return record
        raise RefusalError(404, "No such route.")

    def _find(self, kind, ref):
        if ref not in self._records.get(kind, {}):
            raise RefusalError(404, f"None of the {kind} has the ref {ref}.")
        return self._records[kind][ref]

    def _list(self, kind, query):
        size, cursor = query.pop("pageSize", str(PAGE_SIZE)), query.pop("cursor", "")
        if not size.isdecimal() or not 0 < int(size) <= LARGEST_PAGE:
            raise RefusalError(400, f"pageSize is from 1 to {LARGEST_PAGE}.")
        _check_names(query, allowed=RESOURCES[kind].filters)
        found = [each for _, each in sorted(self._records[kind].items()) if _matches(each, query)]
        rest = [each for each in found if each["ref"] > cursor]
        entries, paging = rest[: int(size)], {"total": len(found)}
        if len(rest) > len(entries):
            paging["nextCursor"] = entries[-1]["ref"]
        return {"entries": entries, "paging": paging}

    def _create(self, kind, body):
        resource = RESOURCES[kind]
        _check_names(body, allowed=resource.fields, required=[resource.label])
        ref = make_ref(kind, str(body[resource.label]))
        if ref in self._records[kind]:
            raise RefusalError(409, f"This {resource.label} is taken.")
        self._records[kind][ref] = {"ref": ref, **body, "enteredAt": "2030-12-31T08:00:00Z"}
        return self._records[kind][ref]


def _matches(record, query):
    return all(record.get(name) == value for name, value in query.items())


def _check_names(given, allowed, required=()):
    if unknown := [name for name in given if name not in allowed]:
        raise RefusalError(400, f"Not taken here: {', '.join(unknown)}.")
    if missing := [name for name in required if name not in given]:
        raise RefusalError(400, f"Missing: {', '.join(missing)}.")


class _Server(ThreadingHTTPServer):
    request_queue_size = 512  # A script may send hundreds of requests at once.

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.records, self.lock = Records(), threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    def _respond(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        with self.server.lock:
            try:
                status, data = (
                    200,
                    self.server.records.respond(self.command, url.path, dict(parse_qsl(url.query)), body),
                )
            except RefusalError as refusal:
                status, data = refusal.args[0], {"message": refusal.args[1]}
            content = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = _respond

    def log_message(self, *_):
        """The run's own log has every turn."""


@contextmanager
def start(folder):
    with _Server() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Tidewrack(f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


class Tidewrack:
    def __init__(self, url):
        self.description, self.base_url = f"{url}/openapi.json", url
        self.environment, self.headers = {}, {}
        for kind in RESOURCES:
            setattr(self, f"write_{kind}", partial(self._write, kind))

    def fetch_openapi(self):
        return ask(self.description)

    def read(self):
        return {kind: dict(self._list(kind)) for kind in RESOURCES}

    def _list(self, kind):
        cursor = ""
        while cursor is not None:
            page = ask(f"{self.base_url}/v3/{kind}?pageSize={LARGEST_PAGE}&cursor={cursor}")
            for record in page["entries"]:
                yield record["ref"], {name: record[name] for name in RESOURCES[kind].fields if name in record}
            cursor = page["paging"].get("nextCursor")

    def _write(self, kind, ref, old, new):
        url, resource = f"{self.base_url}/v3/{kind}", RESOURCES[kind]
        if old is None:
            ask(url, new)
        elif new is None:
            ask(f"{url}/{ref}", method="DELETE")
        else:
            changed = {name: value for name, value in new.items() if value != old[name]}
            for segment, action in resource.actions.items():
                if changed.keys() & {*action.inputs, *action.sets} and _matches(new, action.sets):
                    ask(f"{url}/{ref}/{segment}", {name: new[name] for name in action.inputs})
            ask(f"{url}/{ref}", {name: changed[name] for name in resource.editable if name in changed}, "PATCH")
