"""`toolcut undo`, and the audit trail that `toolcut log` gives."""

import csv
import io
import json

import pytest
from click.testing import CliRunner

import toolcut
from tests.plans.inventory import JOBS, RETIRE, SPEC
from tests.safety.notes import at_terminal
from tests.scripts.tracker import Person
from tests.support.clock import FastClock
from toolcut.cli.group import main
from toolcut.cli.prompt import name_local_user

DAY = 86_400
ANN = {"user": "ann", "approver": "dee"}


def command(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


def read_log(*options, **more):
    return json.loads(command("log", "--json", *options, **more).stdout)


def list_writes(*options):
    return [row for row in read_log(*options) if row["request"]]


@pytest.fixture
def source(api, inventory, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    file = tmp_path / "toolcut.yaml"
    file.write_text(f"source: spec.json\nbase_url: {api.url}\nscripts: true\nlimits: {{cancel_window: 0}}\n")
    return str(file)


def make_run(source, name="run_script", arguments=None, context=ANN):
    with toolcut.load(source) as tools:
        return tools.call_sync(name, arguments or {"code": RETIRE}, approve=Person(), context=context).metadata["run"]


def test_an_undo_from_the_command_line_waits_for_a_person_and_then_reports(source, inventory):
    run = make_run(source)
    inventory.hosts["h2"]["status"] = "sold"
    staged = command("undo", source, run)
    assert (staged.exit_code, inventory.list_values("status")) == (3, ["retired", "sold", "retired"])
    with at_terminal("approve", source, staged.stderr.split()[-1]) as terminal:
        terminal.wait_for("[y/N]")
        terminal.type("y\n")
        assert terminal.finish() == 0 and "node-2" in terminal.shown
    applied = command("undo", source, run)
    assert (applied.exit_code, inventory.list_values("status")) == (1, ["active", "sold", "active"])
    assert "2 restored, 1 skipped" in applied.stdout and "status changed since" in applied.stdout
    [asked] = [row for row in read_log("--key", run) if row["event"] == "undo"]
    assert (asked["caller"], asked["actor"]) == ("ann", name_local_user())


def test_at_a_terminal_one_command_asks_and_undoes(source, inventory):
    with at_terminal("undo", source, make_run(source)) as terminal:
        terminal.wait_for("[y/N]")
        terminal.type("y\n")
        assert terminal.finish() == 0 and inventory.list_values("status") == ["active"] * 3
    assert list_writes()[-1]["approver"] == name_local_user()


def test_an_undo_of_no_run_says_so(source):
    assert "no run has the key 'k_none'" in command("undo", source, "k_none").stderr
    assert "SOURCE" in command("undo", "k_none").stderr


@pytest.mark.parametrize("kind", JOBS)
def test_the_log_has_each_write_with_its_record_values_and_approver(start, inventory, kind):
    inventory.hosts["h2"]["note"] = "old"
    run = start().call_sync(*JOBS[kind], approve=Person(), context=ANN).metadata["run"]
    writes = [row for row in list_writes("--key", run) if row["request"].startswith("PATCH")]
    [row] = [row for row in writes if row["record"] == "node-2"]
    assert (len(writes), row["before"], row["after"]) == (len(inventory.effects), {"note": "old"}, {"note": "mine"})
    assert (row["caller"], row["approver"], row["arguments"]) == ("ann", "dee", {"id": "h2", "note": "mine"})
    assert 'before: {"note":"old"}' in command("log", "--key", run).stdout


def test_the_log_names_the_rule_that_decided(start):
    start(approvals={"rules": [{"tools": ["update_host"], "people": 0}]}).call_sync("run_script", {"code": RETIRE})
    assert [(row["approver"], "update_host" in row["rule"]) for row in list_writes()] == [("a rule", True)] * 3


def test_a_write_that_failed_has_no_values_after(start, inventory):
    def approve(_):
        inventory.hosts["h2"]["note"] = "theirs"
        return True

    start().call_sync(*JOBS["single"], approve=approve)
    assert [row["after"] for row in read_log()] == [None] * len(read_log()) and not inventory.effects


def test_with_its_source_the_log_has_all_of_a_deleted_record_but_its_secrets(source, inventory):
    fields = {f"field_{number}": f"value {number} " * 30 for number in range(60)}
    inventory.hosts["h1"] |= fields | {"password": "hunter2-hunter2"}
    run = make_run(source, "delete_host", {"id": "h1"})
    [shown], [whole] = list_writes("--key", run), list_writes(source, "--key", run)
    assert shown["before"]["zone"] == "b" and whole["before"].items() >= fields.items()
    assert "hunter2" not in json.dumps([shown, whole])


def test_with_its_source_the_log_has_what_a_write_changed_unasked(source, inventory):
    inventory.after = lambda _: inventory.hosts["h2"].update(zone="")
    [row] = list_writes(source, "--key", make_run(source, *JOBS["single"]))
    assert (row["before"], row["after"]) == ({"zone": "c", "note": ""}, {"zone": "", "note": "mine"})


def test_the_log_is_filtered_by_period_tool_and_caller(start):
    clock = FastClock()
    tools = start(clock=clock)
    for user, name, arguments in (
        ("ann", *JOBS["single"]),
        ("bob", *JOBS["script"]),
        ("ann", "delete_host", {"id": "h1"}),
    ):
        tools.call_sync(name, arguments, approve=Person(), context={"user": user})
        clock.skip(3 * DAY)

    def list_callers(*options):
        return [row["caller"] for row in read_log(*options, obj=clock) if row["request"]]

    first_day = read_log(obj=clock)[0]["at"][:10]
    assert list_callers("--since", "1w") == ["bob", "bob", "bob", "ann"]
    assert list_callers("--since", "7d", "--until", "96h") == ["bob"] * 3
    assert list_callers("--since", first_day, "--until", first_day) == ["ann"]
    assert list_callers("--tool", "update_host", "--caller", "ann") == ["ann"]
    assert "such as 7d" in command("log", "--since", "last week").stderr


def test_a_run_or_a_period_is_never_cut_short(start, inventory):
    inventory.grow(110)
    run = start().call_sync("run_script", {"code": RETIRE}, approve=Person()).metadata["run"]
    assert len(list_writes("--key", run)) == len(list_writes("--since", "1d")) == 110
    assert "the last 100" in command("log").stderr


@pytest.mark.parametrize("text", ["=1+1", " @SUM(A1)", "-2+3", '"a",\nb\x1b[2J\r=1', "é"])
def test_exports_keep_text_as_text(start, inventory, text):
    inventory.hosts["h2"]["name"] = text
    start().call_sync("update_host", {"id": "h2", "note": text}, approve=Person(), context={"user": text})
    lines, table = (command("log", "--format", form).stdout for form in ("jsonl", "csv"))
    rows = list(csv.DictReader(io.StringIO(table)))
    assert list(map(json.loads, lines.splitlines())) == read_log() and len(rows) == len(read_log())
    assert json.loads(rows[-1]["after"]) == {"note": text} and "\x1b" not in lines + table
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row.values())
