"""A real Prefect server on loopback."""

import os
from contextlib import contextmanager

from tests.support.outside import free_port, installed, running


@contextmanager
def running_prefect(folder):
    """Gives the API's base URL."""
    port = free_port()
    quiet = {"PREFECT_HOME": str(folder), "PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
    options = f"--no-prompt server start --host 127.0.0.1 --port {port} --no-ui --no-services --analytics-off"
    url = f"http://127.0.0.1:{port}/api"
    environment = {**os.environ, **quiet, "PYTHONPATH": ""}
    with running(
        [installed("prefect/bin/prefect"), *options.split()], folder / "log.txt", f"{url}/health", 300, env=environment
    ):
        yield url
