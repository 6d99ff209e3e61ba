"""A real PostgreSQL on loopback, which a test can stop and start again."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from tests.support.outside import free_port, installed


class Postgresql:
    def __init__(self, folder):
        self._programs, self._folder, self._port = installed("postgresql/bin"), folder, free_port()
        self.url = f"postgresql://toolcut@127.0.0.1:{self._port}/postgres"

    def run(self, program, *arguments, check=True):
        # PostgreSQL refuses to run as root.
        user = {"user": "nobody"} if os.getuid() == 0 else {}
        command = [self._programs / program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, cwd=self._folder, capture_output=True, check=check, **user)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder}"
        self.run("pg_ctl", "start", "--wait", "--log", f"{self._folder}/log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "--mode", "immediate", check=False)


@contextmanager
def running_postgresql():
    # Not pytest's temporary folder, which an unprivileged user cannot enter.
    with tempfile.TemporaryDirectory(prefix="postgresql-") as folder:
        if os.getuid() == 0:
            shutil.chown(folder, "nobody")
        server = Postgresql(folder)
        server.run("initdb", "--username", "toolcut", "--auth", "trust", "--encoding", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()
