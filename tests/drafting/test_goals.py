"""Drafts that do what their goal says, and no more."""

import json
from pathlib import Path

import pytest
import yaml

from tests.support.specs import obj, openapi, operation, parameter
from toolcut.authoring.lint import lint

KEY = parameter("id", "path")
BULK = {"summary": "Bulk Variables", "description": "Bulk create, update, and delete variables."}
SCHEDULER = openapi(
    {
        "/variables": {"get": operation("a", summary="Get Variables"), "patch": operation("bulk_variables", **BULK)},
        "/variables/{id}": {"patch": operation("patch_variable", KEY, summary="Patch Variable")},
        "/pools": {"get": operation("b", summary="Get Pools"), "put": operation("c", summary="Update multiple pools")},
        "/tasks/{id}": {"delete": operation("delete_task", KEY, summary="Delete Task")},
        "/tasks/{id}/trash": {"post": operation("d", KEY, summary="Move a task to the trash")},
        "/flows/{id}/clearTasks": {"post": operation("post_clear_tasks", KEY, summary="Post Clear Tasks")},
        "/flows/{id}": {
            "patch": operation("e", KEY, summary="Patch Flow", body=obj(is_paused="boolean")),
            "delete": operation("f", KEY, summary="Delete Flow"),
        },
        "/flows/{id}/notes": {"post": operation("g", KEY, summary="Create Note")},
        "/runs/{id}/logs": {"delete": operation("h", KEY, summary="Delete Run Logs")},
    }
)


@pytest.fixture
def init(run):
    """The drafted writes as routes by name, and what the command said."""
    Path("scheduler.json").write_text(json.dumps(SCHEDULER))

    def init(goal):
        result = run("init", "scheduler.json", "--for", goal, "--json")
        if result.exit_code:
            return {}, result.stderr
        routes = {each["name"]: each["operations"][0] for each in json.loads(result.stdout)}
        return {name: route for name, route in routes.items() if not route.startswith("GET")}, result.stderr

    return init


@pytest.mark.parametrize(
    ("goal", "writes"),
    [
        ("update variables", ["PATCH /variables/{id}"]),
        ("manage variables and pools", ["PATCH /variables/{id}"]),
        ("update pools in bulk", ["PUT /pools"]),
        ("clear failed tasks", ["POST /flows/{id}/clearTasks"]),
        ("delete failed tasks", ["DELETE /tasks/{id}"]),
        ("trash old tasks", ["POST /tasks/{id}/trash"]),
        ("pause flows and leave notes on them", ["PATCH /flows/{id}", "POST /flows/{id}/notes"]),
        ("list variables and clear flows", ["POST /flows/{id}/clearTasks"]),
        ("list variables and delete runs", []),
        ("list flows and delete the ones that failed", ["DELETE /flows/{id}"]),
        ("list tasks, read their logs and delete them", ["DELETE /tasks/{id}"]),
        ("list flows and pause stuck ones", ["PATCH /flows/{id}"]),
    ],
)
def test_the_writes_are_those_that_the_goal_asks_for(init, goal, writes):
    assert list(init(goal)[0].values()) == writes


def test_a_bulk_write_is_named_as_one(init):
    assert list(init("bulk delete variables")[0]) == ["bulk_change_or_delete_variables"]
    assert "narrow-name" not in {each.rule for each in lint("toolcut.yaml").findings}


@pytest.mark.parametrize(
    ("goal", "told"),
    [
        ("update pools", "Only a bulk write fits 'update pools'. To have it, run: toolcut add 'PUT /pools'"),
        ("pause flows and refund orders", "Nothing was found for 'refund orders'"),
        ("merge flows", "No operation says that it can 'merge flows'"),
    ],
)
def test_the_part_of_a_goal_that_found_nothing_is_named(init, goal, told):
    said = init(goal)[1]
    assert told in said and "pause" not in said
    assert told in Path("toolcut.yaml").read_text()


def test_guidance_gives_the_goal_s_word_where_the_name_lacks_it(init):
    init("pause flows and clear tasks")
    tools = yaml.safe_load(Path("toolcut.yaml").read_text())["tools"]
    assert tools["update_flow"]["use_when"] == "Someone asks to pause a flow."
    assert tools["clear_flow_tasks"] == {"operation": "post_clear_tasks"}


@pytest.mark.parametrize(
    ("name", "chosen", "is_found"),
    [
        ("update_variable", {"operation": "bulk_variables"}, True),
        ("update_variables", {"operation": "bulk_variables"}, True),
        ("update_pool", {"operation": "PUT /pools"}, True),
        ("update_task", {"operation": "delete_task"}, True),
        ("update_pools", {"operation": "PUT /pools"}, False),
        ("update_or_delete_variables", {"operation": "bulk_variables"}, False),
        ("update_variable", {"operation": "patch_variable"}, False),
        ("cancel_task", {"operation": "delete_task"}, False),
    ],
)
def test_lint_finds_a_name_that_is_narrower_than_its_tool(name, chosen, is_found):
    assert ("narrow-name" in {each.rule for each in lint(SCHEDULER, tools={name: chosen}).findings}) == is_found
