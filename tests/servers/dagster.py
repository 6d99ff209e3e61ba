"""A real Dagster web server on loopback, with one job and no daemon to run it."""

import os
from contextlib import contextmanager

from tests.support.outside import free_port, installed, running

DEFINITIONS = """
import dagster

@dagster.op
def hello():
    return 1

@dagster.job
def hello_job():
    hello()

defs = dagster.Definitions(jobs=[hello_job])
"""


@contextmanager
def running_dagster(folder):
    """Gives the URL of its GraphQL endpoint."""
    (folder / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    (folder / "defs.py").write_text(DEFINITIONS)
    port = free_port()
    command = [installed("dagster/bin/dagster-webserver"), "-h", "127.0.0.1", "-p", str(port), "-f", folder / "defs.py"]
    environment = {"PATH": os.environ["PATH"], "DAGSTER_HOME": str(folder), "DAGSTER_DISABLE_TELEMETRY": "1"}
    url = f"http://127.0.0.1:{port}"
    with running(command, folder / "log.txt", f"{url}/server_info", seconds=240, env=environment, cwd=folder):
        yield f"{url}/graphql"
