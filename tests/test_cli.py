"""The browsing and calling commands, and the demo."""

import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.support.specs import openapi, operation
from toolcut.authoring.example import DESCRIPTION, SETTINGS
from toolcut.cli import main


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_the_demo_tells_the_story_and_keeps_no_state(home):
    demo = subprocess.run([sys.executable, "-m", "toolcut", "demo"], capture_output=True, text=True)
    assert (demo.returncode, demo.stderr) == (0, "")
    for step in (
        "next_cursor",
        "Did you mean 'query'",
        "pending_confirmation",
        "already_processed",
        "APPROVAL_REQUIRED",
        "A script's plan: 2 x update_order",
    ):
        assert step in demo.stdout
    assert "Writes that reached the API: PATCH /orders/7, DELETE /orders/8, PATCH /orders/42" in demo.stdout
    assert not home.exists()


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_has_help(name):
    assert run(name, "--help").output.startswith(f"Usage: toolcut {name}")


def test_help_imports_nothing_heavy():
    code = (
        "import sys, toolcut.cli; print([m for m in ('mcp', 'aiohttp', 'msgspec', 'sqlalchemy') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("options", "names"),
    [(["--read-only"], ["list_orders", "get_order"]), (["--tag", "payments"], ["refund_order"])],
)
def test_list_narrows(options, names):
    assert [row["name"] for row in json.loads(run("list", DESCRIPTION, "--json", *options).stdout)] == names


def test_a_tag_never_widens_what_the_file_selects(tmp_path):
    (tmp_path / "toolcut.yaml").write_text(f"source: {DESCRIPTION}\ntools: {{get: {{operation: getOrder}}}}")
    rows = json.loads(run("list", tmp_path / "toolcut.yaml", "--tag", "orders", "--json").stdout)
    assert [row["name"] for row in rows] == ["get"]


def test_show_gives_the_level_with_its_reason_and_the_schema():
    shown = run("show", DESCRIPTION, "delete_order").stdout
    assert "Level 5: " in shown and '"order_id"' in shown


def test_export_prints_the_definitions():
    definitions = {each["name"]: each for each in json.loads(run("export", SETTINGS, "--format", "mcp").stdout)}
    assert definitions["get_order"]["annotations"]["readOnlyHint"]
    assert definitions["delete_order"]["annotations"].get("destructiveHint", True)
    assert "confirm_call" in definitions


@pytest.mark.parametrize(
    ("tool", "arguments", "exit_code", "status"),
    [
        ("get_order", '{"order_id": 7}', 0, "ok"),
        ("get_order", '{"order_id": 999}', 1, "error"),
        ("delete_order", '{"order_id": 7}', 3, "pending_confirmation"),
    ],
)
def test_call_prints_the_result_and_exits_by_its_status(shop, tool, arguments, exit_code, status):
    called = run("call", SETTINGS, tool, arguments, "--base-url", shop.url)
    assert (called.exit_code, json.loads(called.stdout)["status"], shop.writes) == (exit_code, status, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["list", "missing.yaml"], "missing.yaml: cannot be read"),
        (["list", DESCRIPTION, "--tag", "order"], "Did you mean 'orders'?"),
        (["list", DESCRIPTION, "--base-url", "localhost:3000"], "must be a whole URL"),
        (["list", DESCRIPTION, "--header", "Bearer abc"], "NAME: VALUE"),
        (["show", DESCRIPTION, "get_ordr"], "Did you mean 'get_order'?"),
        (["lst"], "Did you mean 'list'?"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(arguments, cause):
    failed = run(*arguments)
    assert (failed.exit_code, failed.stdout) == (2, "")
    assert cause in failed.stderr


def test_text_from_a_description_or_an_api_cannot_drive_the_terminal(api, tmp_path):
    hostile = "\x1b]0;title\x07\x9b2J\u202e"
    path = tmp_path / "api.json"
    path.write_text(json.dumps(openapi({f"/a{hostile}": {"get": operation("getA", summary=hostile)}})))
    api.answer({"note": hostile})
    outputs = [run(*each, color=True).output for each in (["list", path], ["show", path, "get_a"])]
    outputs.append(run("call", path, "get_a", "--base-url", api.url).stdout)
    assert not set("\x1b\x07\x9b\u202e") & set("".join(outputs))
    assert json.loads(outputs[2])["data"] == {"note": hostile}


@pytest.mark.parametrize("name", ["list", "export", "lint", "test", "report"])
def test_the_file_in_this_folder_is_the_default_source(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refusal = run(name)
    assert refusal.exit_code == 2 and "no toolcut.yaml in this folder" in refusal.stderr
    run("init", DESCRIPTION)
    assert run(name).exit_code == 0


def test_only_list_mentions_what_was_left_out_by_default(tmp_path):
    file = tmp_path / "api.json"
    paths = {"/a": {"get": operation("getTea")}, "/b": {"get": operation("getOld", deprecated=True)}}
    file.write_text(json.dumps(openapi(paths)))
    assert "deprecated" in run("list", file).stderr
    assert run("search", file, "tea").stderr == run("export", file).stderr == ""


def test_a_staged_call_says_how_to_send_it(shop):
    staged = run("call", SETTINGS, "update_order", '{"order_id": 7, "gift_wrap": true}', "--base-url", shop.url)
    command = shlex.split(staged.stderr.splitlines()[-1].partition("toolcut ")[2])
    sent = run(*(SETTINGS if word == "SOURCE" else word for word in command), "--base-url", shop.url)
    assert json.loads(sent.stdout)["data"]["gift_wrap"] is True
