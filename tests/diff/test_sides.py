"""toolcut.yaml files, snapshots and the command."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

import toolcut
from tests.diff.shop import GONE, changed, description
from tests.support.specs import parameter
from toolcut.authoring.diff import diff, snapshot
from toolcut.cli import main

FORMAT_1 = Path(__file__).with_name("format-1.snapshot.json")
SETTINGS = """
source: api.json
tools:
  find_orders:
    operation: listOrders
    not_for: {show_order: you know the id}
    arguments: {status: {from: state}}
    fields: [id, customer.name]
  show_order: {operation: getOrder, fields: [id]}
scopes: {all: [find_orders, show_order]}
"""


def run(*arguments):
    return CliRunner().invoke(main, ["diff", *arguments], catch_exceptions=False)


def write(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def told(found):
    return [(each.kind, each.tool, each.where) for each in found.changes]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("api.json", description())
    write("toolcut.yaml", SETTINGS)


def test_a_reformatted_file_is_silent():
    result = run("api.json", write("api.yaml", yaml.safe_dump(description())))
    assert (result.exit_code, result.stdout) == (0, "No changes.\n")


def test_only_selected_tools_and_chosen_fields_count():
    new = changed(
        "paths /wrappings",
        GONE,
        changed("S Order properties total", GONE, changed("S Customer properties email", GONE)),
    )
    assert diff("toolcut.yaml", new).changes == []
    found = diff("toolcut.yaml", changed("S Customer properties name", GONE))
    assert told(found) == [("field-removed", "find_orders", "reply.data[].customer.name")]


def test_a_vanished_operation_breaks_and_does_not_crash():
    found = diff("toolcut.yaml", changed("paths /orders/{id}", GONE))
    assert told(found) == [("tool-removed", "show_order", ""), ("description-changed", "find_orders", "")]
    assert found.breaking[0].message.startswith("toolcut.yaml:9 does not load: unknown operation 'getOrder'")


def test_a_vanished_argument_breaks_and_the_rest_is_still_compared():
    new = changed("paths /orders get parameters 0", parameter("shop", required=True))
    assert told(diff("toolcut.yaml", new)) == [
        ("setting-broken", "find_orders", "arguments.status"),
        ("required-argument", "find_orders", "arguments.shop"),
    ]


@pytest.mark.parametrize(
    "line", ["levels: {setWrapping: 2}", "include: {operations: [setWrapping]}", "left_out: {setW*: Unused}"]
)
def test_any_setting_that_stops_fitting_breaks(line):
    write("toolcut.yaml", f"source: api.json\n{line}\n")
    assert diff("toolcut.yaml", changed("paths /wrappings", GONE)).breaking[0].kind == "setting-broken"


def test_config_cuts_two_descriptions():
    write("new.json", changed("paths /wrappings", GONE))
    assert run("api.json", "new.json").exit_code == 1
    assert run("api.json", "new.json", "--config", "toolcut.yaml").exit_code == 0


def test_actions_and_steps_are_compared():
    tools = {
        "orders": {"actions": {"list": "listOrders", "get": "getOrder"}},
        "list_paid": {"steps": [{"id": "paid", "operation": "listOrders", "values": {"state": "paid"}}]},
    }
    narrowed = changed(
        "paths /orders get parameters 1", GONE, changed("paths /orders get parameters 0 schema enum 0", GONE)
    )
    assert told(diff(description(), narrowed, tools=tools)) == [
        ("enum-narrowed", "list_paid.paid", "arguments.state"),
        ("enum-narrowed", "orders.list", "arguments.state"),
        ("argument-removed", "orders.list", "arguments.weight"),
    ]


def test_a_loaded_toolset_is_a_side():
    with toolcut.load("toolcut.yaml") as toolset:
        assert diff(toolset, "toolcut.yaml").changes == diff("api.json", toolset).changes == []
        assert diff(toolset, changed("paths /orders get", GONE)).breaking


def test_the_committed_snapshot_catches_drift():
    assert run("toolcut.yaml").exit_code == 2
    assert run("toolcut.yaml", "--save").exit_code == 0
    assert run("toolcut.yaml").stdout == run("toolcut.snapshot.json", "api.json").stdout == "No changes.\n"
    write("api.json", changed("paths /orders/{id}", GONE))
    result = run("toolcut.yaml", "--json")
    assert (result.exit_code, json.loads(result.stdout)["breaking"]) == (1, True)
    assert run("toolcut.yaml", "--save").exit_code == 2


def test_a_snapshot_holds_no_secret_and_does_not_depend_on_the_environment(monkeypatch):
    extra = "base_url: https://shop.example/${SECRET:-hunter2}\nheaders: {X-Key: '${SECRET}'}\n"
    write("toolcut.yaml", SETTINGS.replace("{from: state}}", "{from: state}, weight: {value: 987654}}") + extra)
    without = snapshot("toolcut.yaml").to_json()
    monkeypatch.setenv("SECRET", "hunter3")
    assert snapshot("toolcut.yaml").to_json() == without
    assert "hunter" not in without and "987654" not in without and "${SECRET}" in without


def test_base_url_decides_whether_a_server_change_breaks():
    write("toolcut.yaml", SETTINGS + "base_url: https://one.example\n")
    moved = diff("toolcut.yaml", changed("servers 0 url", "https://two.example"))
    assert moved.changes and not moved.breaking
    assert diff("toolcut.yaml", write("toolcut2.yaml", SETTINGS + "base_url: https://two.example\n")).breaking


def test_format_1_is_still_read():
    assert diff(FORMAT_1, description()).breaking == []
    found = diff(FORMAT_1, changed("S Line properties grams minimum", 20))
    assert ("constraint-tightened", "create_order", "arguments.lines[].grams") in told(found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"toolcut_snapshot": 2}', "needs a newer toolcut"),
        ('{"toolcut_snapshot": 1, "tools": []}', "not a valid snapshot"),
        ('{"toolcut_snapshot": 1,\n<<<<<<< HEAD', "not a valid snapshot"),
        (
            '{"toolcut_snapshot": 1, "tools": {"a": {"level": 1, "reply": {"$ref": "#/$defs/X"}}}}',
            "lacks the definition",
        ),
        ('{"toolcut_snapshot": 1, "tools": {"a": {"level": 1, "reply": {"properties": 3}}}}', "not a valid snapshot"),
    ],
)
def test_a_bad_snapshot_exits_2(text, message):
    result = run(write("bad.json", text), "api.json")
    assert result.exit_code == 2
    assert message in result.stderr


def test_one_change_to_many_tools_is_printed_once():
    result = run("api.json", write("new.json", changed("servers 0 url", "https://two.example")))
    assert result.stdout.count("https://two.example") == 1
    assert "also in get_order, list_orders, set_wrapping" in result.stdout
