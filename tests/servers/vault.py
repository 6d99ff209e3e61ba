"""A real Vault on loopback, in development mode."""

import os
import secrets
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.outside import ask, free_port, installed, running


@dataclass
class Vault:
    url: str
    headers: dict

    @property
    def description(self):
        return f"{self.url}/sys/internal/specs/openapi"

    def ask(self, path, body=None):
        """The server's own answer, without toolcut."""
        return ask(self.url + path, body, headers=self.headers)


@contextmanager
def running_vault(folder):
    address, token = f"127.0.0.1:{free_port()}", secrets.token_hex(16)
    options = f"server -dev -dev-no-store-token -dev-root-token-id={token} -dev-listen-address={address}"
    environment = {**os.environ, "HOME": str(folder), "VAULT_DISABLE_LICENSE_REPORTING": "true"}
    command = [installed("vault/bin/vault"), *options.split()]
    with running(command, folder / "log.txt", f"http://{address}/v1/sys/health", env=environment):
        yield Vault(f"http://{address}/v1", {"X-Vault-Token": token})
