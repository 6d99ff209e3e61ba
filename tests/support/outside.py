"""Inputs and programs that live outside the project. `.ci/run` installs them; without them a test skips."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = Path(os.environ.get("TOOLCUT_TEST_TOOLS", "/var/tmp/toolcut-test-tools"))
DATA = Path(os.environ.get("TOOLCUT_TEST_DATA", ROOT.parent / "shared" / "data"))


def installed(relative):
    """A path under the tools folder. In CI it must exist."""
    path = TOOLS / relative
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing; `.ci/run` installs it")
    return path


def npm_file(relative):
    return installed(f"npm/node_modules/{relative}")


def data_file(relative):
    """A published description or task set. These are not ours to ship, so a test skips without them."""
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"{path} is missing; set TOOLCUT_TEST_DATA")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, log, ready_url=None, seconds=120, **options):
    """A server process, once `ready_url` answers."""
    with open(log, "ab") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=subprocess.STDOUT, stdin=subprocess.DEVNULL, **options
        )
    try:
        give_up_at = time.monotonic() + seconds
        while ready_url and not _answers(ready_url):
            if process.poll() is not None or time.monotonic() > give_up_at:
                pytest.fail(f"{command[0]} did not start:\n{Path(log).read_text()[-2000:]}")
            time.sleep(0.1)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def ask(url, body=None, method=None, headers=None):
    """A JSON request that does not pass through toolcut."""
    content = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(
        url, content, {"Content-Type": "application/json", **(headers or {})}, method=method
    )
    with urllib.request.urlopen(request, timeout=60) as reply:
        return json.loads(reply.read() or "null")


def _answers(url):
    try:
        urllib.request.urlopen(url, timeout=2).close()
    except OSError:
        return False
    return True
