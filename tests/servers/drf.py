"""A real Django REST Framework site on loopback, with one user, `ops`."""

import os
import secrets
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.outside import ask, free_port, installed, running


@dataclass
class Site:
    url: str
    password: str

    @property
    def description(self):
        return f"{self.url}/schema/"

    def end_sessions(self):
        """Gives how many there were."""
        return ask(f"{self.url}/end-sessions/")["ended"]

    def ask(self, path, body=None):
        """The server's own answer, without toolcut."""
        pair = b64encode(f"ops:{self.password}".encode()).decode()
        return ask(f"{self.url}/api{path}", body, headers={"Authorization": f"Basic {pair}"})


@contextmanager
def running_django(folder):
    port, password = free_port(), secrets.token_hex(12)
    site = Site(f"http://127.0.0.1:{port}", password)
    command = [installed("django/bin/python"), Path(__file__).with_name("django_site.py"), folder, str(port), password]
    with running(command, folder / "log.txt", site.description, env={**os.environ, "PYTHONPATH": ""}):
        yield site
