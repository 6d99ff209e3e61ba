"""A loopback server that records what arrives and answers as a test tells it to."""

import inspect
import json
from dataclasses import dataclass
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import parse_qsl

from aiohttp import web


@dataclass
class Seen:
    method: str
    raw_url: str
    headers: object
    body: bytes

    @property
    def path(self):
        return self.raw_url.partition("?")[0]

    @property
    def query(self):
        return parse_qsl(self.raw_url.partition("?")[2], keep_blank_values=True)

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return parse_qsl(self.body.decode(), keep_blank_values=True)

    @property
    def parts(self):
        """Multipart parts as (name, filename, content type, bytes)."""
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        return [
            (
                part.get_param("name", header="content-disposition"),
                part.get_filename(),
                part.get("content-type"),
                part.get_payload(decode=True),
            )
            for part in BytesParser(policy=HTTP).parsebytes(head + self.body).iter_parts()
        ]


class RecordingApi:
    """`answer(a, b, ...)` scripts the next replies, and the last one repeats.

    A reply is JSON data, or a function (sync or async) of the aiohttp request that gives data or a response.
    """

    def __init__(self):
        self.url = ""
        self.seen = []
        self._answers = [{"ok": True}]

    @property
    def writes(self):
        """`seen` without the reads, such as those that show a person what a write would change."""
        return [seen for seen in self.seen if seen.method != "GET"]

    def answer(self, *answers):
        self._answers = list(answers)

    def app(self):
        app = web.Application(client_max_size=200_000_000)
        app.router.add_route("*", r"/{path:[\s\S]*}", self._handle)
        return app

    async def _handle(self, request):
        self.seen.append(Seen(request.method, request.raw_path, request.headers, await request.read()))
        answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        answer = answer(request) if callable(answer) else answer
        answer = await answer if inspect.isawaitable(answer) else answer
        return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)


def reply(status=200, data=None, *, body=None, content_type="application/json", headers=None):
    """A scripted reply with a status, headers or a raw body."""
    content = json.dumps(data).encode() if data is not None else body.encode() if isinstance(body, str) else body
    typed = {"Content-Type": content_type} if content else {}
    return lambda _: web.Response(status=status, body=content, headers={**typed, **(headers or {})})


def reset(request):
    """A scripted reply: drop the connection after reading the request."""
    request.transport.abort()
    return web.Response()
