"""The commands with several sources."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
from click.testing import CliRunner

from toolcut.cli import main

BOTH = ("crm.yaml", "mail.yaml")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(crm, mail, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, side in zip(BOTH, (crm, mail), strict=True):
        Path(name).write_text(json.dumps(side.settings()))


@pytest.mark.parametrize("command", ["list", "export", "lint", "report", "test"])
def test_a_command_covers_both(command):
    printed = run(command, *BOTH, "--json").stdout
    assert "crm_get_contact" in printed and "mail_create_note" in printed


@pytest.mark.parametrize(
    ("command", "rest", "expected"),
    [
        ("show", ["mail_get_me"], "mail_get_me: GET /me"),
        ("search", ["create", "note"], "mail_create_note"),
        ("search", ["state:open", "note"], "mail_create_note"),
        ("call", ["mail_get_me"], "ada@example.com"),
        ("call", ["crm_get_contact", '{"tenant": "a.json"}'], "ada@example.com"),
        ("call", ["crm_get_contact", "tenant"], "INVALID_ARGUMENT"),
        ("run", ["job.py"], "ada@example.com"),
        ("login", [], "no OAuth2 security scheme"),
    ],
)
def test_the_sources_end_where_the_other_arguments_begin(command, rest, expected):
    Path("job.py").write_text("[await crm_get_me(), await mail_get_me()]")
    assert expected in run(command, *BOTH, *rest).output


def test_eval_tells_a_source_from_its_tasks():
    assert "Wrote evals.yaml" in run("eval", *BOTH, "--init").output
    assert "each of 4 tools" in run("eval", *BOTH, "own.yaml", "--init").output
    for tasks in ([], ["own.yaml"]):
        assert "mail_create_note" in run("eval", *BOTH, *tasks).output


def test_a_snapshot_covers_both(mail):
    both = ("diff", "crm.yaml", "--with", "mail.yaml")
    assert "4 tools" in run(*both, "--save").output
    assert run(*both).exit_code == 0
    del mail.description["paths"]["/me"]
    assert "mail_get_me" in run(*both).output


def test_a_staged_call_is_found_by_the_same_sources():
    key = json.loads(run("call", *BOTH, "mail_create_note", "{}").stdout)["confirmation"]["confirmation_method"]
    key = key["params"]["idempotency_key"]
    assert key in run("pending", *BOTH).output
    assert run("cancel", "crm.yaml", key, key).exit_code == 2
    assert run("cancel", *BOTH, key).exit_code == 0
    assert "cancelled" in run("log", *BOTH).output


def test_an_outage_is_told_and_stops_a_check(mail):
    mail.is_up = False
    listed = run("list", *BOTH)
    assert (listed.exit_code, "crm_get_me" in listed.stdout, "HTTP 503" in listed.stderr) == (0, True, True)
    assert [run(*each, *BOTH).exit_code for each in (["lint"], ["test"], ["test", "--live"], ["login"])] == [2] * 4


def test_each_api_gets_a_mock():
    command = [sys.executable, "-m", "toolcut", "mock", *BOTH, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            first, second = (json.loads(process.stdout.readline())["url"] for _ in BOTH)
            for url in (f"{first}/contact", f"{second}/me"):
                with urlopen(url) as answer:
                    assert answer.status == 200
        finally:
            process.terminate()


def test_init_drafts_a_file_for_each_api_and_keeps_their_credentials_apart(crm, mail, monkeypatch):
    mail.description["info"]["title"] = "CRM mail"
    for side in (crm, mail):
        side.description["servers"] = [{"url": side.server.url}]
    drafted = run("init", crm.settings()["source"], mail.settings()["source"])
    assert "toolcut lint crm.toolcut.yaml crm2.toolcut.yaml" in drafted.stderr
    assert "crm2.toolcut.yaml: A credential is read from TOOLCUT_AUTH_CRM2_TOKEN." in drafted.stderr
    monkeypatch.setenv("TOOLCUT_AUTH_CRM_TOKEN", "first-key")
    monkeypatch.setenv("TOOLCUT_AUTH_CRM2_TOKEN", "second-key")
    monkeypatch.setenv("TOOLCUT_CRM_BASE_URL", crm.server.url)
    for name in ("crm_get_me", "crm2_get_me"):
        assert run("call", "crm.toolcut.yaml", "crm2.toolcut.yaml", name).exit_code == 0
    assert (crm.calls, mail.calls) == ([("GET", "/me", "Bearer first-key")], [("GET", "/me", "Bearer second-key")])


def test_init_takes_a_goal_for_each_api(crm, mail):
    sources = crm.settings()["source"], mail.settings()["source"]
    run("init", *sources, "--for", "get a contact", "--for", "create notes", "--count", "1")
    assert "getContact" in Path("crm.toolcut.yaml").read_text()
    assert "createNote" in Path("mail.toolcut.yaml").read_text()


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ([], "mail.toolcut.yaml exists"),
        (["--header", "X-Key: 1"], "would apply to every API"),
        (["--force", "--for", "get a contact"], "Mail API: no operation fits"),
        (["-o", "-"], "cannot be printed"),
        (["--for", "a", "--for", "b", "--for", "c"], "once for each SOURCE"),
    ],
)
def test_init_writes_no_file_unless_it_can_write_all(crm, mail, more, cause):
    Path("mail.toolcut.yaml").write_text("mine")
    assert cause in run("init", crm.settings()["source"], mail.settings()["source"], *more).stderr
    assert [(each.name, each.read_text()) for each in Path().glob("*.toolcut.yaml")] == [("mail.toolcut.yaml", "mine")]
