"""The small API that the safety tests share, and ways to look at what happened."""

import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager

from tests.support.specs import obj, openapi, operation, parameter
from toolcut import Decision
from toolcut.store.decisions import Decider

ID = parameter("id", "path")
PATHS = {
    "/notes": {"post": operation("createNote", body=obj(text="string"))},
    # On a path of its own, so that the requests that arrive are only those under test.
    "/notes/{id}/text": {"get": operation("getNote", ID)},
    "/notes/{id}": {
        "put": operation("replaceNote", ID, body=obj(text="string", colour="string")),
        "delete": operation("deleteNote", ID),
    },
    "/refunds": {"post": operation("createRefund", body=obj(reason="string"))},
    "/users": {"post": operation("createUser", body=obj(name="string", new_password="string", profile="object"))},
}
SPEC = openapi(PATHS, schemes={"key": {"type": "apiKey", "in": "header", "name": "X-Key"}})
HARMLESS = {"levels": {"createNote": 2}}
STATED = {"levels": {"createNote": 3}}
"""The model may confirm only a level that the author has set."""


def key_of(result):
    return result.confirmation["confirmation_method"]["params"]


def agree(_):
    return True


def approve_elsewhere(tools, result):
    """Record a person's approval outside any call, as `toolcut approve` does. Gives the arguments of `confirm_call`."""
    key = key_of(result)
    run = tools.run_sync(tools.reviews.get(key["idempotency_key"])).run
    assert tools.run_sync(tools.reviews.decide(run, Decision(True), Decider("dee", "a test"))).state == "approved"
    return key


def outcome(result):
    return result.error["code"] if result.error else result.status


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


class Terminal:
    def __init__(self, process, screen):
        self.process, self._screen = process, screen
        self.shown = ""

    def wait_for(self, text):
        while text not in self.shown:
            assert self._read(), f"'{text}' never appeared in: {self.shown}"

    def type(self, keys):
        os.write(self._screen, keys.encode())

    def finish(self):
        while self._read():
            pass
        return self.process.wait(30)

    def _read(self):
        assert select.select([self._screen], [], [], 30)[0], f"stuck at: {self.shown}"
        try:
            chunk = os.read(self._screen, 65536)
        except OSError:  # The other end has closed.
            return False
        self.shown += chunk.decode(errors="replace")
        return bool(chunk)


@contextmanager
def at_terminal(*arguments):
    """`toolcut ARGUMENTS` on a pseudo-terminal of 80 columns."""
    screen, device = pty.openpty()
    command = [sys.executable, "-m", "toolcut", *map(str, arguments)]
    process = subprocess.Popen(command, stdin=device, stdout=device, stderr=device, env={**os.environ, "COLUMNS": "80"})
    os.close(device)
    try:
        yield Terminal(process, screen)
    finally:
        process.kill()
        process.wait()
        os.close(screen)
