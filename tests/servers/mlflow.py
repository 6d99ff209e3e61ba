"""A real MLflow tracking server on loopback."""

import os
from contextlib import contextmanager

from tests.support.outside import free_port, installed, running


@contextmanager
def running_mlflow(folder):
    """Gives the server's URL."""
    port = free_port()
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    options = f"server --host 127.0.0.1 --port {port} --workers 1 --backend-store-uri sqlite:///mlflow.db"
    url = f"http://127.0.0.1:{port}"
    command, environment = [installed("mlflow/bin/mlflow"), *options.split()], {**os.environ, **quiet, "PYTHONPATH": ""}
    with running(command, folder / "log.txt", f"{url}/health", 300, env=environment, cwd=folder):
        yield url
