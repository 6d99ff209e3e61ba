import json

import pytest
from click.testing import CliRunner

from tests.support.tracker import tracker
from toolcut.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in a folder that holds the tracker's description as api.json."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "api.json").write_text(json.dumps(tracker(servers=[{"url": "http://127.0.0.1:9/v1"}])))
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)
