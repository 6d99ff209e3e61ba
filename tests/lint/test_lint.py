"""Verdicts, exceptions, tool lists, SARIF, Overlays and the command."""

import json
import shutil

import pytest
import yaml
from click.testing import CliRunner

import toolcut
from tests.support.outside import ROOT
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.authoring.lint import lint
from toolcut.authoring.lint.overlay import overlay
from toolcut.cli import main

TEASHOP = ROOT / "src/toolcut/authoring/example"
POOR = openapi({"/data": {"post": operation("post_data", body=obj(x="string"))}})


def run(*arguments, **options):
    return CliRunner().invoke(main, ["lint", *map(str, arguments)], catch_exceptions=False, **options)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("toolcut.yaml", "openapi.yaml"):
        shutil.copy(TEASHOP / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def append(path, text):
    path.write_text(path.read_text() + text)


def test_the_bundled_example_passes_with_no_finding():
    verdict = lint(TEASHOP / "toolcut.yaml")
    assert (verdict.passed, verdict.score, verdict.findings) == (True, 100, [])


def test_what_the_runtime_guarantees_earns_nothing():
    (scored,) = lint(POOR).tools
    assert not scored.passed
    assert len(scored.principles) == 11
    assert [scored.principles[key] for key in ("errors", "next_actions", "confirmation", "idempotency")] == [None] * 4


def test_one_poor_tool_fails_a_good_catalog(folder):
    description = yaml.safe_load((folder / "openapi.yaml").read_text())
    description["paths"] |= POOR["paths"]
    (folder / "openapi.yaml").write_text(json.dumps(description))
    append(folder / "toolcut.yaml", "  post_data: {operation: post_data}\n")
    verdict = lint("toolcut.yaml")
    assert verdict.score > 80
    assert verdict.failures == ["1 tool below 70"]


def test_a_critical_finding_fails_whatever_the_score():
    tools = [{"name": "get_order", "description": "An order.", "input_schema": obj(password="string")}]
    assert lint(tools, min_score=0).failures == ["1 critical finding"]
    assert lint(tools, min_score=0, disable={"secret-argument": "A test account."}).passed


def test_curating_an_argument_cures_its_finding():
    source = openapi({"/teas": {"get": operation("listTeas", parameter("tenant_id"), parameter("start_date"))}})
    arguments = {"tenant_id": {"context": "org"}, "start_date": {"format": "date", "description": "First day."}}
    faults = {"identity-argument", "missing-format", "undescribed-argument"}
    assert faults <= {each.rule for each in lint(source).findings}
    assert not faults & {each.rule for each in lint(source, arguments=arguments).findings}


def test_a_rule_is_switched_off_for_some_tools_with_its_reason():
    verdict = lint(TEASHOP / "openapi.yaml", lint={"disable": {"no-when-not": {"*_order": "They differ plainly."}}})
    assert [each.tool for each in verdict.findings if each.rule == "no-when-not"] == ["list_orders"]
    assert {each.reason for each in verdict.disabled} == {"They differ plainly."}


@pytest.mark.parametrize(
    ("entry", "message"), [("no-when-nt: Known.", "Did you mean 'no-when-not'"), ("no-when-not: ''", "give a reason")]
)
def test_a_bad_exception_names_its_line(folder, entry, message):
    append(folder / "toolcut.yaml", f"lint:\n  disable:\n    {entry}\n")
    result = run("toolcut.yaml")
    assert result.exit_code == 2
    assert message in result.stderr and "toolcut.yaml:3" in result.stderr


def test_no_variable_is_needed(folder):
    append(folder / "toolcut.yaml", "base_url: ${UNSET_URL}/v1\nheaders: {X-Key: '${UNSET_KEY}'}\n")
    assert run("toolcut.yaml").exit_code == 0


@pytest.mark.parametrize("format", ["mcp", "openai", "openai-responses", "anthropic", "gemini", "bedrock"])
def test_a_tool_list_is_read_in_every_format(format, tmp_path):
    with toolcut.load(TEASHOP / "toolcut.yaml") as toolset:
        definitions, names = toolset.definitions(format), [tool.name for tool in toolset.listed]
    (tmp_path / "tools.json").write_text(json.dumps({"tools": definitions}, indent=1))
    for source in (definitions, tmp_path / "tools.json"):
        verdict = lint(source)
        assert [tool.name for tool in verdict.tools] == names
        assert verdict.passed, verdict.findings


def test_a_tool_list_comes_from_standard_input():
    reply = {"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": "doIt", "inputSchema": obj(api_key="string")}]}}
    result = run("-", "--json", input=json.dumps(reply))
    assert result.exit_code == 1
    assert json.loads(result.stdout)["findings"][0]["rule"] == "secret-argument"


@pytest.mark.parametrize(
    "schema", [7, "x", [], {"properties": 3}, {"$ref": "#/no"}, {"properties": {"a": {"$ref": "#"}}}]
)
def test_a_malformed_schema_is_judged_and_does_not_crash(schema):
    assert not lint([{"name": "get_order", "description": 5, "inputSchema": schema}]).passed


@pytest.mark.parametrize("text", ['{"tools": [{"description": "x"}]}', '{"tools": [3]}', '{"a": 1}', "{", "[1]"])
def test_an_unreadable_source_exits_2(tmp_path, text):
    (tmp_path / "tools.json").write_text(text)
    result = run(tmp_path / "tools.json")
    assert result.exit_code == 2
    assert "tools.json" in result.stderr


def test_output_stays_short_on_a_thousand_operations(tmp_path):
    paths = {f"/things{n}": {"get": operation(f"getThing{n}", parameter("q"))} for n in range(1000)}
    (tmp_path / "api.json").write_text(json.dumps(openapi(paths)))
    result = run(tmp_path / "api.json")
    assert result.exit_code == 1
    assert len(result.stdout.splitlines()) < 120
    assert run(tmp_path / "api.json", "--rule", "undescribed-argument").stdout.count("'q' has no description") == 1000


def test_text_cannot_drive_the_terminal():
    result = run("-", input=json.dumps([{"name": "get\x1b[2Jorder", "inputSchema": obj()}]), color=True)
    assert "\\x1b[2J" in result.stdout and "\x1b" not in result.stdout


def lines_in_sarif(source, rule, tool):
    (run_of_lint,) = json.loads(run(source, "--sarif", "-").stdout)["runs"]
    assert {each["ruleId"] for each in run_of_lint["results"]} <= {
        r["id"] for r in run_of_lint["tool"]["driver"]["rules"]
    }
    (place,) = (
        location["physicalLocation"]
        for each in run_of_lint["results"]
        for location in each["locations"]
        if each["ruleId"] == rule and location["logicalLocations"][0]["name"] == tool
    )
    with open(place["artifactLocation"]["uri"]) as file:
        return [line.strip() for line in file][place["region"]["startLine"] - 1 :]


def test_sarif_has_real_lines(folder):
    (folder / "api.json").write_text(json.dumps(yaml.safe_load((folder / "openapi.yaml").read_text()), indent=2))
    (folder / "toolcut.yaml").write_text("source: openapi.yaml\ntools:\n  find_orders: {operation: listOrders}\n")
    assert lines_in_sarif("toolcut.yaml", "no-when-to-use", "find_orders")[0].startswith("find_orders:")
    assert lines_in_sarif("openapi.yaml", "no-when-not", "delete_order")[:2] == ["delete:", "operationId: deleteOrder"]
    assert lines_in_sarif("api.json", "no-when-not", "delete_order")[1] == '"operationId": "deleteOrder",'


def test_an_overlay_applies_and_renames_nothing(folder):
    paths = {
        "/orders": {"get": operation(None), "post": operation(None)},
        "/orders/{id}": {
            "get": operation("same", parameter("id", "path")),
            "head": operation(None, parameter("id", "path")),
        },
        '/it\'s/"odd"': {"get": operation("same"), "options": operation(None)},
    }
    (folder / "api.json").write_text(json.dumps(openapi(paths)))
    run("api.json", "--overlay", "fixes.yaml")
    with toolcut.load("api.json") as before, toolcut.load("api.json", overlays=["fixes.yaml"]) as after:
        assert [(t.name, t.level, t.operations) for t in after.tools] == [
            (t.name, t.level, t.operations) for t in before.tools
        ]
        assert not after.problems
        assert not {"missing-operation-id", "duplicate-operation-id"} & {each.rule for each in lint(after).findings}


def test_an_overlay_gives_no_id_that_a_glob_would_catch():
    source = openapi(
        {"/orders": {"post": operation(None), "get": operation(None)}, "/teas": {"post": operation("createTea")}}
    )
    actions = overlay(source, levels={"create*": 2})["actions"]
    assert [action["update"] for action in actions] == [{"operationId": "list_orders"}]


@pytest.mark.real
def test_uncurated_gitea_fails(gitea):
    verdict = lint(gitea.description)
    assert not verdict.passed
    assert {"mirrored-api", "too-many-tools", "thin-description"} <= {each.rule for each in verdict.findings}
    assert sum(not tool.passed for tool in verdict.tools) > len(verdict.tools) / 2
