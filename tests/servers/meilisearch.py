"""A real Meilisearch on loopback."""

import secrets
import time
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.outside import ask, free_port, installed, running


@dataclass
class Meilisearch:
    url: str
    key: str

    def ask(self, path, body=None):
        """The server's own answer, without toolcut, once its queue of writes is empty."""
        headers = {"Authorization": f"Bearer {self.key}"}
        while ask(f"{self.url}/tasks?statuses=enqueued,processing", headers=headers)["results"]:
            time.sleep(0.05)
        return ask(self.url + path, body, headers=headers)


@contextmanager
def running_meilisearch(folder):
    address, key = f"127.0.0.1:{free_port()}", secrets.token_hex(16)
    command = [installed("meilisearch/bin/meilisearch"), "--no-analytics", "--http-addr", address, "--master-key", key]
    with running(command, folder / "log.txt", f"http://{address}/health", cwd=folder):
        yield Meilisearch(f"http://{address}", key)
