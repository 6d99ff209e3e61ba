"""The certified OpenID provider of the npm package `oidc-provider`, on loopback."""

from contextlib import contextmanager
from pathlib import Path

from tests.support.outside import free_port, installed, running


@contextmanager
def running_provider(redirect_uri, log):
    """Gives the `approvals.oidc` section for it."""
    port, script = free_port(), Path(__file__).with_suffix(".mjs")
    command = [installed("node/bin/node"), script, installed("review-page"), str(port), redirect_uri]
    with running(command, log, f"http://127.0.0.1:{port}/.well-known/openid-configuration"):
        issuer = f"http://localhost:{port}"
        yield {"issuer": issuer, "client_id": "toolcut", "client_secret": "provider-secret", "group": "operations"}
