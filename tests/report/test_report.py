"""The report's facts and its command."""

import json

import pytest
from click.testing import CliRunner

from tests.support.outside import ROOT
from toolcut.authoring.report import report
from toolcut.cli import main

TEASHOP = ROOT / "src/toolcut/authoring/example"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)


def test_costs_compare_every_operation_with_the_selection():
    costs = report(TEASHOP / "openapi.yaml", tools={"get_order": {"operation": "getOrder"}}).facts.costs
    assert (costs["before"].tools, costs["selected"].tools) == (5, 1)
    assert costs["before"].tokens > 3 * costs["selected"].tokens > 0


def test_coverage_comes_from_a_tasks_file(folder):
    (folder / "tasks.yaml").write_text("tasks:\n  - {id: one, prompt: Show order 7., expect: [get_order]}\n")
    facts = json.loads(run(TEASHOP / "toolcut.yaml", "--tasks", "tasks.yaml", "--json").stdout)
    assert [tool["tasks"] for tool in facts["tools"]] == [0, 1, 0, 0, 0]
    assert not list(folder.glob("*.html"))
    assert {tool.tasks for tool in report(TEASHOP / "toolcut.yaml").facts.tools} == {None}


def test_the_page_is_the_same_every_time(folder):
    assert run(TEASHOP / "toolcut.yaml", "--check").exit_code == 0
    assert (folder / "toolcut-report.html").read_text("utf-8") == report(TEASHOP / "toolcut.yaml").html


def test_check_fails_with_lint_and_still_writes_the_page(folder):
    assert run(TEASHOP / "openapi.yaml", "-o", "plain.html").exit_code == 0
    assert run(TEASHOP / "openapi.yaml", "-o", "checked.html", "--check").exit_code == 1
    assert "Lint failed" in (folder / "checked.html").read_text("utf-8")


def test_an_empty_selection_has_a_page():
    assert "There is no tool." in report(TEASHOP / "openapi.yaml", tools={}).html


def test_a_file_that_cannot_be_written_exits_2():
    result = run(TEASHOP / "toolcut.yaml", "-o", "missing/page.html")
    assert result.exit_code == 2
    assert "cannot be written" in result.stderr
