"""Saved scripts on the command line and in the authoring tools."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import toolcut
from tests.saved.conftest import CLOSE_SOME, command, write_scripts
from tests.scripts.tracker import Person
from toolcut.authoring.diff import diff, snapshot
from toolcut.authoring.mock import mocked
from toolcut.authoring.roundtrip import round_trip
from toolcut.store.decisions import Decider

SETTINGS = """\
# Ours.
source: tracker.json   # Pinned.
base_url: ${TRACKER_URL}
"""
SCRIPTS = {
    "an expression": "issues = await list_issues()  # All of them.\n\nlen(issues)",
    "a return": "for issue in await list_issues():\n    if issue['number'] == 3:\n        return issue['title']",
    "a call that is not awaited": "get_issue(number=2)",
    "a long text": 'title = (await get_issue(1))["title"]\ntext = f"""é\n  {title}\n\nend"""; (\n"é" + text\n)',
    "a global": "n = 0\nasync def see(k):\n    global n\n    n += (await get_issue(k))['id']\nawait see(4)\nn",
    "its own main": "import asyncio\nasync def main():\n    return (await get_issue(5))['id']\nasyncio.run(main())",
    "a fence": "```python\nfrom math import floor\nfloor((await getIssue(7))['id'] / 2)\n```",
    "a class": "class Box:\n    def __init__(self, n):\n        self.n = n\nBox((await get_issue(6))['id']).n",
    "modules": """
from __future__ import annotations
import html, urllib.parse
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo
title = (await get_issue(1))["title"]
due = datetime(2024, 3, 30, 12, tzinfo=ZoneInfo("Europe/Berlin")) + timedelta(days=1)
re.sub(r"(\\d)", r"\\1_a", html.escape(urllib.parse.quote(title))) + due.isoformat()""",
    "generators": """
seen = 0
async def issues():
    global seen
    for number in range(1, 9):
        seen += 1
        yield await get_issue(number)
async for issue in issues():
    if issue["number"] == 3:
        break
sum(n for n in range(seen))""",
    "an import beside a statement": "import math; n = math.floor(1.5)\nn",
    "an import after its use": "text = json.dumps(1)\nimport json\ntext",
    "tabs and CRLF": "total = 0\r\nfor n in (1, 2):\r\n\ttotal += (await get_issue(n))['id']\r\ntotal",
}


@pytest.fixture
def project(tracker_file, api, monkeypatch):
    tracker_file()
    monkeypatch.setenv("TRACKER_URL", api.url)
    Path("toolcut.yaml").write_text(SETTINGS)


def run_script(code, *files, **options):
    """Gives its result, and its key in the log."""
    with toolcut.load(list(files or ["toolcut.yaml"])) as tools:
        result = tools.call_sync("run_script", {"code": code}, **options)
    return result, json.loads(command("log", "--json", "--tool", "run_script").stdout)[-1]["key"]


@pytest.mark.parametrize("kind", SCRIPTS)
def test_a_saved_script_answers_as_it_did(project, kind):
    first, key = run_script(SCRIPTS[kind])
    assert first.status == "ok" and command("save", key, "job").exit_code == 0
    assert json.loads(command("call", "toolcut.yaml", "job").stdout)["data"] == first.data
    compile(Path("jobs/job.py").read_bytes(), "job.py", "exec")  # An editor and a linter must take it too.


def test_saving_keeps_the_comments_and_the_other_tools(project, tracker):
    result, _ = run_script("await edit_issue(1, state='closed')  # Done.", approve=Person())
    with toolcut.load("toolcut.yaml") as tools:
        before = {tool.name for tool in tools.listed}
    assert "jobs/close_first.py" in command("save", result.metadata["run"], "close_first").stderr
    assert Path("toolcut.yaml").read_text().startswith(SETTINGS)
    assert Path("jobs/close_first.py").read_text().splitlines() == [
        "async def main():",
        '    """Close first."""',
        "    return await edit_issue(1, state='closed')  # Done.",
    ]
    with toolcut.load("toolcut.yaml") as tools:
        assert {tool.name for tool in tools.listed} == before | {"close_first"}


def test_a_script_that_a_framework_asked_about_can_be_saved(project):
    arguments = {"code": "password = 'correct horse'\nawait edit_issue(1, state='closed')"}
    with toolcut.load("toolcut.yaml") as tools:
        question = tools.run_sync(tools.prepare("run_script", arguments))
        result = tools.run_sync(tools.call("run_script", arguments, approve=Person(), drafted=question.draft))
    assert command("save", result.metadata["run"], "job").exit_code == 0
    assert "edit_issue" in Path("jobs/job.py").read_text() and "horse" not in Path("jobs/job.py").read_text()


def test_no_secret_is_stored_or_saved(project, stored_bytes, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "our-own-credential")
    Path("toolcut.yaml").write_text(SETTINGS + "auth: {key: {type: bearer}}\n")
    secrets = ["our-own-credential", "correct horse", "ghp_" + "a1B2" * 9, "battery\\\\staple"]
    code = "a = '{}'\npassword = '{}'\nb = '{}'\nc = {{'api_key': '{}', 'secret': 'e'}}\nlen(await list_issues())"
    saved = command("save", run_script(code.format(*secrets))[1], "job")
    text = Path("jobs/job.py").read_text()
    assert "Secrets were left out" in saved.stderr and "len(await list_issues())" in text
    assert not [secret for secret in secrets if secret in text or secret.encode() in stored_bytes()]


@pytest.mark.parametrize(
    ("code", "name", "cause"),
    [
        ("1", "get_issue", "already a tool named"),
        ("1", "../job", "letters, digits and underscores"),
        ("1", "run_script", "is taken"),
        ("1", "mine", "cannot be written: File exists"),
        (None, "job", "no script has the key"),
    ],
)
def test_a_refusal_changes_nothing(project, code, name, cause):
    Path("jobs").mkdir()
    Path("jobs/mine.py").write_text("mine")
    refused = command("save", run_script(code)[1] if code else "k_none", name)
    assert refused.exit_code == 2 and cause in refused.stderr
    assert Path("toolcut.yaml").read_text() == SETTINGS
    assert [path.read_text() for path in Path("jobs").iterdir()] == ["mine"]


def test_a_script_over_two_apis_is_saved_with_both(tracker_file, web_file):
    files = tracker_file(prefix="t"), web_file()
    _, key = run_script("await web_search_pages(q=(await t_get_issue(1))['title'])", *files)
    assert "load the two together" in command("save", key, "look_up").stderr
    assert command("save", *files, key, "look_up").exit_code == 0
    assert json.loads(command("call", *files, "t_look_up").stdout)["data"] == {"ok": True}


def test_from_cron_it_runs_under_a_rule_or_leaves_a_notice(tracker_file, tracker, other_api):
    other_api.answer(lambda _: time.sleep(0.5) or {})
    rules = [{"tools": ["close_some"], "people": 0, "per_day": 3}]
    approvals = {"rules": rules, "approvers": {"dee": {}}, "notify": [other_api.url.replace("http", "json")]}
    file = tracker_file(tools=write_scripts(close_some=CLOSE_SOME), approvals=approvals)

    def call(below):
        arguments = [sys.executable, "-m", "toolcut", "call", file, "close_some", json.dumps({"below": below})]
        return subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)

    assert call(3).returncode == 0 and not other_api.seen
    waiting = call(6)
    key = json.loads(waiting.stdout)["confirmation"]["confirmation_method"]["params"]["idempotency_key"]
    assert (waiting.returncode, tracker.issues[3]["state"], len(other_api.seen)) == (3, "open", 1)
    assert command("call", file, "close_some", '{"below": 6}').exit_code == 3
    [notice] = other_api.seen
    assert "close_some: 3 x edit_issue" in notice.json["message"] and key in notice.json["message"]

    with toolcut.load(file) as tools:
        review = tools.run_sync(tools.reviews.get(key))
        assert review.run.expires_at - review.run.created_at == 86_400
        tools.run_sync(tools.reviews.decide(review.run, toolcut.Decision(True), Decider("dee", "page")))
    assert json.loads(command("call", file, "close_some", '{"below": 6}').stdout)["data"] == 3


@pytest.fixture
def with_script(tracker_file):
    return tracker_file(tools=write_scripts(close_some=CLOSE_SOME))


@pytest.mark.parametrize(
    "arguments",
    [["list"], ["show", "toolcut.yaml", "close_some"], ["search", "toolcut.yaml", "close", "issues"], ["export"]],
)
def test_it_is_shown_as_any_tool_is(with_script, arguments):
    assert "Close the issues below a number" in command(*arguments, "--json").stdout


def test_lint_and_the_report_cover_it(with_script):
    assert "Level 3 is inferred for PATCH /issues/{number}" in command("lint", "--json").stdout
    command("report", "-o", "report.html")
    assert "Close the issues below a number" in Path("report.html").read_text()


def test_it_runs_on_a_mock_and_in_the_round_trip(with_script, api):
    with mocked(with_script, approve=Person()) as tools:
        assert tools.call_sync("close_some", {"below": 0}).status == "ok"
    assert round_trip(with_script).counts["passed"] == 1 and not api.seen
    [live] = round_trip(with_script, live=True, writes=True).tools
    assert "a script chooses what it writes to" in str(live) and not api.seen


@pytest.mark.parametrize(("code", "verdict"), [("[][0]", "inconclusive"), ("await get_issue(number='one')", "failed")])
def test_the_round_trip_blames_a_script_only_for_its_calls(tracker_file, code, verdict):
    assert round_trip(tracker_file(tools=write_scripts(job=f"async def main():\n    {code}"))).counts[verdict] == 1


def drop_title(paths):
    del paths["/issues/{number}"]["patch"]["requestBody"]["content"]["application/json"]["schema"]["properties"][
        "title"
    ]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda paths: paths["/issues/{number}"].pop("patch"), ("close_some.edit_issue", "")),
        (drop_title, ("close_some.edit_issue", "arguments.title")),
        (
            lambda paths: paths["/issues"]["get"]["parameters"][1].update(required=True),
            ("close_some.list_issues", "arguments.team"),
        ),
        (lambda paths: paths["/issues"]["get"]["parameters"].pop(1), None),
        (lambda paths: paths["/issues/{number}"].pop("delete"), None),
    ],
)
def test_diff_says_when_the_api_has_changed_under_it(with_script, change, expected):
    Path("before.json").write_text(snapshot(with_script).to_json())
    description = json.loads(Path("tracker.json").read_text())
    change(description["paths"])
    Path("tracker.json").write_text(json.dumps(description))
    breaking = [(each.tool, each.where) for each in diff("before.json", with_script).changes if each.breaking]
    assert expected in breaking if expected else not breaking


def test_diff_follows_it_into_another_api(tracker_file, web_file):
    code = "async def main():\n    await web_search_pages(q='x')"
    files = [tracker_file(prefix="t", tools=write_scripts(job=code)), web_file(tools={})]
    Path("before.json").write_text(snapshot(files).to_json())
    Path("web.json").write_text(Path("web.json").read_text().replace('"type": "string"', '"type": "integer"'))
    changes = diff("before.json", files).changes
    assert [(each.tool, each.where) for each in changes if each.breaking] == [("t_job.web_search_pages", "arguments.q")]
