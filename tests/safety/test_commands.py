"""`pending`, `approve`, `cancel` and `log`, and the prompts that a person sees."""

import getpass
import json
import signal
import time

import pytest
from click.testing import CliRunner

from tests.safety.notes import SPEC, STATED, at_terminal, key_of, outcome
from toolcut.cli import main

FORGED = "Request: GET http://127.0.0.1/harmless"
HOSTILE = f"a\n{FORGED}\r\x1b[2J\x9b1A\u202e\u2028" + "".join(" " * pad + FORGED for pad in range(80))


def toolcut(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def staged_key(tools, name="delete_note", arguments=None, **options):
    return key_of(tools.call_sync(name, arguments or {"id": "n7"}, **options))["idempotency_key"]


def confirm(tools, key, **options):
    return outcome(tools.call_sync("confirm_call", {"idempotency_key": key}, **options))


def test_a_person_approves_from_another_terminal_and_the_log_tells_it_all(api, load):
    tools, ada = load(SPEC), {"user": "ada"}
    key = staged_key(tools, context=ada)
    [listed] = json.loads(toolcut("pending", "--json").stdout)
    assert (listed["key"], listed["level"], listed["caller"], listed["state"]) == (key, 5, "ada", "pending")

    with at_terminal("approve", key) as terminal:
        terminal.wait_for("type n7:")
        terminal.type("n7\n")
        assert terminal.finish() == 0
    assert f"Request: DELETE {api.url}/notes/n7" in terminal.shown
    assert api.seen == []
    assert (confirm(tools, key, context=ada), len(api.seen)) == ("ok", 1)

    events = json.loads(toolcut("log", "--json", "--caller", "ada").stdout)
    assert [(each["event"], each["actor"], each["channel"]) for each in events] == [
        ("staged", "ada", ""),
        ("approved", getpass.getuser(), "toolcut approve"),
        ("running", "ada", ""),
        ("done", "", ""),
    ]
    assert "toolcut approve" in toolcut("log").stdout and key not in toolcut("pending").stdout


def test_yes_is_not_enough_at_level_five(api, load):
    tools = load(SPEC)
    key = staged_key(tools)
    with at_terminal("approve", key) as terminal:
        terminal.wait_for("type n7:")
        terminal.type("y\n")
        assert terminal.finish() == 1
    assert (confirm(tools, key), api.seen) == ("DECLINED", [])


def test_approve_wants_a_terminal(api, load):
    tools = load(SPEC)
    key = staged_key(tools, "create_refund", {"reason": "a"})
    refused = CliRunner().invoke(main, ["approve", key], input="y\n")
    assert (refused.exit_code, confirm(tools, key)) == (2, "APPROVAL_REQUIRED")
    assert "terminal" in refused.stderr


def test_text_from_the_model_forges_and_hides_no_line(api, load):
    tools, context = load(SPEC), {"user": f"eve\n{FORGED}"}
    staged = tools.call_sync("create_refund", {"reason": HOSTILE}, context=context)
    with at_terminal("approve", staged.staged.key) as terminal:
        terminal.wait_for("Approve create_refund (level 4)?")
        terminal.type("y\n")
        assert terminal.finish() == 0

    for text in (
        terminal.shown.replace("\r\n", "\n"),
        str(staged.staged),
        toolcut("pending").stdout,
        toolcut("log").stdout,
    ):
        assert all(line.isprintable() and not line.lstrip().startswith(FORGED) for line in text.split("\n"))
    assert max(map(len, terminal.shown.split("\r\n"))) <= 80
    assert confirm(tools, staged.staged.key, context=context) == "ok"
    assert api.seen[0].json == {"reason": HOSTILE}


def test_control_c_in_the_window_cancels_a_call_made_at_the_terminal(api, tmp_path):
    (tmp_path / "api.json").write_text(json.dumps(SPEC))
    with at_terminal("call", tmp_path / "api.json", "delete_note", '{"id": "n7"}', "--base-url", api.url) as terminal:
        terminal.wait_for("type n7:")
        terminal.type("n7\n")
        while "approved" not in toolcut("log").stdout:
            time.sleep(0.02)
        time.sleep(0.1)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.finish() != 0
    assert (json.loads(toolcut("log", "--json").stdout)[-1]["event"], api.seen) == ("cancelled", [])


def test_cancel_stops_a_waiting_call_and_says_when_it_is_too_late(api, load):
    tools = load(SPEC, **STATED)
    waiting, sent = staged_key(tools), staged_key(tools, "create_note", {"text": "a"})
    confirm(tools, sent)
    assert json.loads(toolcut("cancel", waiting, "--json").stdout) == {"key": waiting, "state": "cancelled"}
    assert confirm(tools, waiting) == "DECLINED"
    late, unknown = toolcut("cancel", sent), toolcut("cancel", "k_none")
    assert (late.exit_code, unknown.exit_code) == (1, 1)
    assert "'done'" in late.stderr and "no staged call" in unknown.stderr


def test_an_expired_call_is_logged_and_not_listed(load):
    staged_key(load(SPEC, limits={"staged_for": 0.001}))
    time.sleep(0.01)
    assert json.loads(toolcut("pending", "--json").stdout) == []
    assert json.loads(toolcut("log", "--json", "-n", 1).stdout)[0]["event"] == "expired"


@pytest.mark.parametrize("way", ["path", "url", "source"])
def test_another_store_is_named_by_option_or_by_the_file(load, tmp_path, way):
    path = tmp_path / "team.db"
    (tmp_path / "toolcut.yaml").write_text("source: ./not-read.json\nstore: team.db\n")
    where = {"path": ["--store", path], "url": ["--store", f"sqlite:///{path}"], "source": [tmp_path / "toolcut.yaml"]}
    key = staged_key(load(SPEC, store=path))
    assert key not in toolcut("pending").stdout and key in toolcut("pending", *where[way]).stdout
    assert toolcut("cancel", *where[way], key).exit_code == 0


def test_a_store_that_cannot_be_opened_is_reported(tmp_path):
    result = toolcut("log", "--store", tmp_path / "missing" / "store.db")
    assert (result.exit_code, "the store cannot be used" in result.stderr) == (2, True)
