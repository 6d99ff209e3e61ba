import io
import json
import shutil
import subprocess
import tarfile

import pytest

from tests.release.library import FILES, KEY, Library
from tests.support.clock import FastClock
from tests.support.outside import ROOT


def extract_release(commit, folder):
    archive = subprocess.run(["git", "archive", commit, "src", "docs", "README.md"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A folder with the source and the manual of 0.1.0."""
    return extract_release("896f7f5", tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="session")
def released_0_2(tmp_path_factory):
    return extract_release("826bdf9", tmp_path_factory.mktemp("released"))


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setenv("LIBRARY_KEY", KEY)
    return Library()


@pytest.fixture
def record(home):
    """Puts the state folder as 0.1.0 left it in place, and gives the keys of what is in it."""
    shutil.copytree(FILES / "state", home)
    return json.loads((FILES / "record.json").read_text())


@pytest.fixture
def clock(record):
    """A minute after the files were written."""
    return FastClock(start=record["written_at"] + 60)
