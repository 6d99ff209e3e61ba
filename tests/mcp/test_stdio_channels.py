"""`toolcut serve` on each kind of standard input and output that a host may give it."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import pytest

from tests.mcp.support import HELLO, SERVE, message, settings_file

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a socket cannot be a standard descriptor there")

# Each is more than a pipe or a socket holds at once.
LONG_NOTE, LONG_ID = "é and more. " * 30_000, "7" * 1_000_000


@contextmanager
def served(source, stdin, stdout):
    with subprocess.Popen([*SERVE, source], stdin=stdin, stdout=stdout, stderr=subprocess.PIPE) as process:
        watchdog = threading.Timer(30, process.kill)  # A reply that never comes must fail the test, and not hang it.
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


@contextmanager
def opened_channel(kind):
    """The server's input and output, and then the client's files for writing and for reading."""
    if kind == "pipes":
        (stdin, requests), (replies, stdout) = os.pipe(), os.pipe()
    elif kind == "two sockets":
        (stdin, requests), (replies, stdout) = pair_sockets(), pair_sockets()
    else:
        stdin, requests = pair_sockets()
        stdout, replies = os.dup(stdin), os.dup(requests)
    with ExitStack() as stack:
        ends = (stdin, "rb"), (stdout, "wb"), (requests, "wb"), (replies, "rb")
        yield [stack.enter_context(open(*end)) for end in ends]


def pair_sockets():
    return [each.detach() for each in socket.socketpair()]


# Python's hosts give pipes, Node's give two sockets, and socat gives one.
@pytest.mark.parametrize("kind", ["pipes", "two sockets", "one socket"])
def test_long_messages_arrive_whole_and_the_server_ends_with_its_input(api, tmp_path, kind):
    source = settings_file(tmp_path, api.url, levels={"updateNote": 2})
    call = message("tools/call", {"name": "update_note", "arguments": {"id": "n1", "text": LONG_NOTE}})
    with opened_channel(kind) as (stdin, stdout, requests, replies), served(source, stdin, stdout) as process:
        stdin.close()
        stdout.close()
        requests.write(json.dumps(call | {"id": LONG_ID}, ensure_ascii=False).encode() + b"\n")
        requests.flush()
        answer = json.loads(replies.readline())
        requests.close()
        replies.close()

        assert (process.wait(20), process.stderr.read()) == (0, b"")
    assert answer["id"] == LONG_ID and answer["result"]["structuredContent"]["status"] == "ok"
    assert api.writes[0].json == {"text": LONG_NOTE}


def test_a_pipe_is_left_blocking_for_whoever_reads_it_next(api, tmp_path):
    source = settings_file(tmp_path, api.url)
    with opened_channel("pipes") as (stdin, stdout, requests, _), served(source, stdin, stdout) as process:
        requests.close()

        assert process.wait(20) == 0 and os.get_blocking(stdin.fileno())


def test_an_input_that_is_reset_ends_the_server_quietly(api, tmp_path):
    ours, theirs = socket.socketpair()
    with theirs, served(settings_file(tmp_path, api.url), theirs, subprocess.DEVNULL) as process:
        theirs.send(b"unread")  # Closing a socket with bytes unread resets its peer.
        ours.close()

        assert (process.wait(20), process.stderr.read()) == (0, b"")


def test_a_file_can_be_the_input(api, tmp_path):
    requests = tmp_path / "requests.jsonl"
    requests.write_text(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}) + "\n")
    with requests.open() as stdin, served(settings_file(tmp_path, api.url), stdin, subprocess.PIPE) as process:
        output, errors = process.communicate(timeout=20)

    assert (process.returncode, errors) == (0, b"")
    assert json.loads(output)["result"]["serverInfo"]["name"] == "toolcut"
