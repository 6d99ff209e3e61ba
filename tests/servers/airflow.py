"""A real Airflow API server on loopback, with its example DAGs and no scheduler."""

import json
import os
import secrets
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.outside import ask, free_port, installed, running


@dataclass
class Airflow:
    url: str
    password: str

    @property
    def description(self):
        return f"{self.url}/openapi.json"

    def get_token(self):
        return ask(f"{self.url}/auth/token", {"username": "admin", "password": self.password})["access_token"]

    def ask(self, path, body=None, method=None):
        """The server's own answer, without toolcut."""
        return ask(f"{self.url}/api/v2{path}", body, method, {"Authorization": f"Bearer {self.get_token()}"})


@contextmanager
def running_airflow(folder, token_seconds=3600):
    program, port, password = installed("airflow/bin/airflow"), free_port(), secrets.token_hex(12)
    url = f"http://127.0.0.1:{port}"
    environment = {
        **os.environ,
        "PYTHONPATH": "",
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "True",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin",
        "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(40),
        "AIRFLOW__API_AUTH__JWT_EXPIRATION_TIME": str(token_seconds),
        "AIRFLOW__API_AUTH__JWT_LEEWAY": "0",
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "False",
    }
    (folder / "simple_auth_manager_passwords.json.generated").write_text(json.dumps({"admin": password}))
    for command in ("db migrate", "dags reserialize"):
        subprocess.run([program, *command.split()], env=environment, check=True, capture_output=True)
    serve = [program, *f"api-server -H 127.0.0.1 -p {port} -w 1".split()]
    with running(serve, folder / "log.txt", f"{url}/openapi.json", 300, env=environment):
        yield Airflow(url, password)
