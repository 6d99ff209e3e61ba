"""Two APIs with the same scheme, each of which can be taken down."""

import socket
from contextlib import ExitStack

import pytest

import toolcut
from tests.support.api import reply
from tests.support.clock import FastClock
from tests.support.specs import obj, openapi, operation, parameter


class Side:
    """One API, whose server also gives its description."""

    def __init__(self, server, title, paths):
        self.server = server
        self.is_up = True
        self.description = openapi(paths, schemes={"token": {"type": "http", "scheme": "bearer"}})
        self.description["info"]["title"] = title
        server.answer(self._answer)

    def _answer(self, request):
        if not self.is_up:
            return reply(503)(request)
        return self.description if request.path == "/openapi.json" else {"email": "ada@example.com"}

    def settings(self, **more):
        return {"source": f"{self.server.url}/openapi.json", "base_url": self.server.url, **more}

    def rename_scheme(self, name):
        schemes = self.description["components"]["securitySchemes"]
        schemes[name] = schemes.pop("token")

    @property
    def calls(self):
        seen = [each for each in self.server.seen if each.path != "/openapi.json"]
        return [(each.method, each.raw_url, each.headers.get("Authorization")) for each in seen]


@pytest.fixture
def crm(api):
    paths = {"/contact": {"get": operation("getContact", parameter("tenant"))}, "/me": {"get": operation("getMe")}}
    return Side(api, "CRM API", paths)


@pytest.fixture
def mail(other_api):
    paths = {"/notes": {"post": operation("createNote", body=obj(to="string"))}, "/me": {"get": operation("getMe")}}
    return Side(other_api, "Mail API", paths)


@pytest.fixture
def clock():
    return FastClock()


@pytest.fixture
def together(clock):
    with ExitStack() as stack:
        yield lambda *sources, **options: stack.enter_context(toolcut.load(sources, clock=clock, **options))


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        return bound.getsockname()[1]
