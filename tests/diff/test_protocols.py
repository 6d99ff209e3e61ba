"""Lint, diff and report on descriptions that are not OpenAPI."""

import json

import pytest

from toolcut.authoring.diff import diff, snapshot
from toolcut.authoring.lint import lint
from toolcut.authoring.lint.sarif import sarif
from toolcut.authoring.report import report

GRAPHQL = """
type Order { id: ID! total: Int }
type Query {
  order(
    id: ID!
    findOrder: Int
  ): Order
  findOrder(password: String, weight: Float): Order
}
"""
PROTO = """syntax = "proto3";
package shop;
message Order { string id = 1; int32 total = 2; }
message Wanted { string password = 1; double weight = 2; }
service Orders {
  rpc FindOrder(Wanted) returns (Order);
}
"""


def method(name, **params):
    order = {"type": "object", "properties": {"id": {"type": "string"}, "total": {"type": "integer"}}}
    listed = [{"name": key, "schema": {"type": kind}} for key, kind in params.items()]
    return {"name": name, "params": listed, "result": {"name": "order", "schema": order}}


METHODS = [method("getOrder", id="string"), method("findOrder", password="string", weight="number")]
OPENRPC = json.dumps({"openrpc": "1.3.2", "info": {"title": "Shop", "version": "1"}, "methods": METHODS}, indent=2)

SOURCES = {
    "shop.graphql": (GRAPHQL, ("weight: Float", "weight: Int"), "findOrder(password"),
    "shop.json": (OPENRPC, ('"number"', '"integer"'), '"name": "findOrder"'),
    "shop.proto": (PROTO, ("double weight", "bool weight"), "rpc FindOrder"),
}


@pytest.fixture(params=SOURCES)
def file(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / request.param).write_text(SOURCES[request.param][0])
    return tmp_path / request.param


def test_diff_sees_a_narrowed_input_and_a_lost_field(file):
    text, narrowing, _ = SOURCES[file.name]
    before = json.loads(snapshot(file).to_json())
    assert diff(before, file).changes == []
    file.write_text(text.replace(*narrowing).replace("total", "sum"))
    found = {(each.kind, each.where) for each in diff(before, file).breaking}
    assert found >= {("type-narrowed", "arguments.weight"), ("field-removed", "reply.total")}


def test_lint_finds_a_secret_at_its_line(file):
    text, _, start = SOURCES[file.name]
    (result,) = (each for each in sarif(lint(file))["runs"][0]["results"] if each["ruleId"] == "secret-argument")
    line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
    assert start in "".join(text.split("\n")[line - 1 : line + 1])


def test_report_shows_the_tools(file):
    assert "find_order" in report(file).html
