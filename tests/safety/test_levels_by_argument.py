"""Arguments can raise a call's level, and only `level_when` lowers it."""

import json

import pytest
from click.testing import CliRunner

import toolcut
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.cli import main

ACTION = {"type": "string", "enum": ["create", "update", "delete"]}
SPEC = openapi(
    {
        "/variables": {
            "patch": operation("updateVariables", body=obj(actions={"type": "array", "items": obj(action=ACTION)}))
        },
        "/notes": {"patch": operation("updateNote", body=obj(note="object", dry_run="boolean"))},
        "/api.php": {"get": operation("getApi", parameter("action"), parameter("page", schema="integer"))},
        "/events": {"get": operation("listEvents", parameter("action"))},
    }
)


@pytest.mark.parametrize(
    ("note", "level"),
    [
        ({"changes": [{"op": "delete", "id": 1}]}, 5),
        ({"ids_to_delete": [4]}, 5),
        ({"lines": [{"id": 1, "_destroy": True}]}, 5),
        ({"DeleteRequest": {"key": 1}}, 5),
        ({"status": "deleted"}, 5),
        ({"sql": "select 1; DROP TABLE notes"}, 5),
        ({"action": "refund"}, 4),
        ({"visibility": "public"}, 4),
        ({"action": "update", "title": "delete"}, 3),
        ({"ids_to_delete": [], "_destroy": False}, 3),
        ({"deletion_protection": True, "delete_branch_on_merge": True}, 3),
        ({"patch": [{"op": "remove", "path": "/title"}]}, 3),
        ({"payment_method": "transfer", "state": "closed"}, 3),
    ],
    ids=json.dumps,
)
def test_arguments_raise_the_level(api, load, note, level):
    tools = load(SPEC, levels={"updateNote": 3})
    staged = tools.call_sync("update_note", {"note": note})
    confirmed = tools.call_sync("confirm_call", staged.confirmation["confirmation_method"]["params"])
    assert (staged.confirmation["level"], confirmed.is_error, len(api.seen)) == (level, level > 3, int(level == 3))


def test_a_read_that_is_told_to_act_is_a_write(api, load):
    tools = load(SPEC)
    assert tools.call_sync("get_api", {"action": "deleteUser"}).confirmation["level"] == 5
    assert tools.call_sync("call_read_tool", {"name": "get_api", "arguments": {"action": "delete"}}).is_error
    assert load(SPEC, read_only=True).call_sync("get_api", {"action": "delete"}, approve=lambda _: True).is_error
    assert api.seen == []
    assert tools.call_sync("get_api", {"action": "query"}).status == "ok"
    assert tools.call_sync("list_events", {"action": "delete"}).status == "ok"


def test_such_a_write_is_not_sent_again_for_a_further_page(api, load):
    api.answer([{"id": 1}])
    load(SPEC).call_sync("get_api", {"action": "delete"}, approve=lambda _: True)
    assert len(api.seen) == 1


@pytest.mark.parametrize(
    ("arguments", "level"),
    [({"dry_run": True, "note": {"action": "delete"}}, None), ({"note": {"size": 9}}, 4), ({"note": {"size": 1}}, 3)],
)
def test_level_when_sets_the_level_up_or_down(load, arguments, level):
    entry = {"operation": "updateNote", "level_when": {"dry_run": 1, "note.size > `5`": 4}}
    result = load(SPEC, tools={"update": entry}).call_sync("update", arguments)
    assert (result.confirmation or {}).get("level") == level


def test_a_level_when_that_cannot_be_read_is_refused(load):
    with pytest.raises(toolcut.ToolcutError, match="level_when"):
        load(SPEC, tools={"update": {"operation": "updateNote", "level_when": {"a ==": 1}}})


def test_no_step_goes_above_the_level_at_which_its_tool_was_gated(api, load):
    api.answer([{"action": "delete"}], [])
    steps = [
        {"id": "got", "operation": "getApi"},
        {"operation": "updateVariables", "arguments": {"actions": "got"}},
    ]
    tools = load(SPEC, tools={"tidy": {"description": "Tidy.", "steps": steps}}, approve=lambda _: True)
    assert tools.call_sync("tidy").error["code"] == "PERMISSION_DENIED"
    assert {seen.method for seen in api.seen} == {"GET"}


def test_how_high_a_tool_can_go_is_shown(load, tmp_path):
    assert load(SPEC).find("update_variables").description.endswith("up to 5 by its arguments.")
    path = tmp_path / "api.json"
    path.write_text(json.dumps(SPEC))
    assert "3-5" in CliRunner().invoke(main, ["list", str(path)]).stdout
    assert "raise it to 5" in CliRunner().invoke(main, ["show", str(path), "update_variables"]).stdout


def test_a_description_says_what_happens_on_this_host(load):
    alone, asking = (load(SPEC, approve=each).definitions("anthropic")[1]["description"] for each in (None, bool))
    assert "needs confirmation" in alone and "asks the user, then runs" in asking
