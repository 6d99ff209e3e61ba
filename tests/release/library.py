"""The API behind the release's files. It is a transport, because a staged call is bound to its base URL and port."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from toolcut import CallError
from toolcut.model.message import Reply

FILES = Path(__file__).with_name("v0_1_0")
SETTINGS = FILES / "toolcut.yaml"
KEY, NEW_TOKEN = "library-key-41c7", "Zq8vT3kLm9Xw2RbN7cYd4HsF"
ADA = {"user": "ada"}
BOOKS = [
    {"id": number, "title": f"Book {number}", "shelfMark": f"S-{number}", "blurb": f"{number} " + "words " * 60}
    for number in range(1, 13)
]


class Library:
    """`writes` holds what arrived. `failures` maps a path to the error that its next write gets."""

    def __init__(self):
        self.writes, self.failures, self.requests = [], {}, []
        self.export_status = "running"

    async def send(self, operation, request, deadline):
        self.requests.append(request)
        url = urlsplit(request.url)
        path = url.path.removeprefix("/library")
        if request.method == "GET":
            return json_reply(request, self._read(path, dict(parse_qsl(url.query))))
        if path == "/issue":
            return json_reply(request, {"access_token": "renewed-access", "expires_in": 3600})
        if path in self.failures:
            raise self.failures.pop(path)
        body = json.loads(request.body or "null")
        self.writes.append((request.method, path, body))
        if path == "/exports":
            return Reply(202, {"location": "/library/exports/1"}, b"", request.url)
        return json_reply(request, {"id": 1, "token": NEW_TOKEN} if path == "/tokens" else {"id": 99, **(body or {})})

    async def close(self):
        pass

    def _read(self, path, query):
        if path == "/exports/1":
            return {"status": self.export_status}
        if path != "/books":
            return BOOKS[int(path.rpartition("/")[2]) - 1]
        return {"items": BOOKS[int(query.get("offset", 0)) :][:5], "total": len(BOOKS)}


def json_reply(request, data):
    return Reply(200, {"content-type": "application/json"}, json.dumps(data).encode(), request.url)


def broken_connection():
    return CallError("UPSTREAM_ERROR", "The connection broke.", retryable=True, maybe_processed=True)


def refused_connection():
    return CallError("UPSTREAM_ERROR", "Could not connect.", retryable=True)


def with_sign_in(provider_url):
    """The settings for the same API behind OAuth2."""
    urls = {"token_url": f"{provider_url}/issue", "device_url": f"{provider_url}/device"}
    auth = {"person": {"type": "oauth2", "client_id": "desk", **urls}}
    return {"source": str(FILES / "openapi.yaml"), "base_url": "http://127.0.0.1/library", "auth": auth}
