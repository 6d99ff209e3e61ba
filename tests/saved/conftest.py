import json
import textwrap
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner

import toolcut
from tests.scripts.tracker import SPEC, Tracker
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.cli import main

PAGE = parameter("id", "path")
WEB = openapi(
    {
        "/search": {
            "get": operation("searchPages", parameter("q"), parameter("X-Note", "header"), parameter("fields")),
            "post": operation("searchByBody", body=obj(terms={}), summary="Search for pages"),
        },
        "/pages": {"get": operation("listPages"), "post": operation("createPage", body=obj(title="string"))},
        "/pages/{id}": {
            "get": operation("getPage", PAGE),
            "patch": operation("editPage", PAGE, body=obj(title="string")),
        },
    }
)
CLOSE_SOME = '''
async def main(below: int, title: str = "Closed") -> int:
    """Close the issues below a number."""
    issues = [issue for issue in await list_issues(state="open") if issue["number"] < below]
    for issue in issues:
        await edit_issue(number=issue["number"], state="closed", title=title)
    return len(issues)
'''


def command(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def write_scripts(**scripts):
    """Gives their entries for `tools`."""
    for name, code in scripts.items():
        Path(f"{name}.py").write_text(textwrap.dedent(code))
    return {name: {"script": f"{name}.py"} for name in scripts}


def key_of(result):
    return result.confirmation["confirmation_method"]["params"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def tracker(api):
    tracker = Tracker()
    api.answer(tracker)
    return tracker


@pytest.fixture
def tracker_file(api, tracker):
    """Writes toolcut.yaml for the tracker, with these settings."""

    def write(**settings):
        Path("tracker.json").write_text(json.dumps(SPEC))
        own = {"source": "tracker.json", "base_url": api.url, "limits": {"cancel_window": 0}}
        Path("toolcut.yaml").write_text(json.dumps(own | settings))
        return "toolcut.yaml"

    return write


@pytest.fixture
def web_file(other_api):
    """Writes web.toolcut.yaml for a second API."""

    def write(**settings):
        Path("web.json").write_text(json.dumps(WEB))
        own = {"source": "web.json", "base_url": other_api.url, "prefix": "web"}
        Path("web.toolcut.yaml").write_text(json.dumps(own | settings))
        return "web.toolcut.yaml"

    return write


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda *files, **options: stack.enter_context(toolcut.load(list(files), **options))
