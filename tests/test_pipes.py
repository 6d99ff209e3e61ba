"""Pipes carry UTF-8, whatever the system's code page."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.specs import openapi, operation, parameter


@pytest.fixture
def run(tmp_path):
    source = tmp_path / "notes.json"
    source.write_text(json.dumps(openapi({"/n": {"get": operation("getNote", parameter("q"), summary="Note → 東京")}})))

    def run(command, *rest, given=b""):
        environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
        arguments = [sys.executable, "-m", "toolcut", command, source, *rest]
        return subprocess.run(arguments, input=given, capture_output=True, env=environment)

    return run


def test_output_and_errors_are_utf8(run):
    assert "Note → 東京" in run("show", "get_note").stdout.decode()
    assert "'東京'" in run("show", "東京").stderr.decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_input_is_read_as_a_file_is(run, api, encoding):
    run("call", "get_note", "-", "--base-url", api.url, given='{"q": "José"}'.encode(encoding))
    assert api.seen[0].query == [("q", "José")]


def test_input_in_a_code_page_is_refused(run, api):
    ended = run("call", "get_note", "-", "--base-url", api.url, given='{"q": "José"}'.encode("cp1252"))
    assert (ended.returncode, b"not UTF-8" in ended.stderr, api.seen) == (2, True, [])
