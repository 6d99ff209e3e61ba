import json

import pytest
from click.testing import CliRunner

from tests.support.specs import obj, openapi, operation
from tests.support.tracker import tracker
from toolcut.cli import main

TICKET = {"project": "tea", "number": 7}
SEARCHING = ["search_tools", "describe_tool", "run_script", "call_read_tool", "call_write_tool"]


def code_of(result):
    return result.error and result.error["code"]


def test_a_large_catalog_is_listed_as_a_fixed_few(load):
    assert [each["name"] for each in load(tracker()).definitions()][:5] == SEARCHING
    assert "call_write_tool" not in [each["name"] for each in load(tracker(), read_only=True).definitions()]


async def test_a_hit_is_enough_to_call_from(load, api):
    toolset = load(tracker())
    answer = await toolset.call("search_tools", {"query": "close a ticket"})
    assert answer.data.splitlines()[0] == "edit_ticket(project, number:int, state?:open|closed, title?)  # changes"
    staged = await toolset.call("call_write_tool", {"name": "edit_ticket", "arguments": {**TICKET, "state": "closed"}})
    assert (staged.status, api.writes) == ("pending_confirmation", [])
    await toolset.call("confirm_call", staged.confirmation["confirmation_method"]["params"], approve=lambda _: True)
    assert [(each.method, each.json) for each in api.writes] == [("PATCH", {"state": "closed"})]


async def test_an_answer_stays_small_however_large_the_tools(load):
    body = obj(**{f"setting_number_{n}": {"enum": [f"choice_{c}" for c in range(50)]} for n in range(200)})
    paths = {
        f"/w{n}/widgets": {"post": operation(f"createWidget{n}", body=body, summary="Widget " * 99)} for n in range(40)
    }
    toolset = load(openapi(paths), limits={"result_bytes": 4000})
    answer = await toolset.call("search_tools", {"query": "widget"})
    assert answer.data.startswith("create_widget")
    assert len(answer.text) <= 4000
    described = await toolset.call("describe_tool", {"name": "create_widget1"})
    assert described.status == "ok"
    assert len(described.text) <= 4000


async def test_no_match_says_what_to_do(load):
    answer = await load(tracker()).call("search_tools", {"query": "xylophone"})
    assert answer.data == "# xylophone: nothing matched; try another English verb and noun"


async def test_describe_tool_spells_out_what_a_listed_definition_summarizes(load):
    deep = obj(**{f"field_{n}": obj(inner={"type": "string", "description": f"Inner {n}."}) for n in range(40)})
    toolset = load(openapi({"/a": {"post": operation("createThing", body=obj(first=deep, second=deep))}}))
    assert "describe_tool" in [each["name"] for each in toolset.definitions()]
    assert "Inner 39." not in json.dumps(toolset.tools[0].input_schema)
    assert "Inner 39." in (await toolset.call("describe_tool", {"name": "create_thing"})).text


@pytest.mark.parametrize("arguments", [TICKET, json.dumps(TICKET)])
async def test_call_read_tool_reads(load, api, arguments):
    result = await load(tracker()).call("call_read_tool", {"name": "get_ticket", "arguments": arguments})
    assert (result.status, api.seen[0].path) == ("ok", "/projects/tea/tickets/7")


async def test_call_read_tool_refuses_every_write(load, api):
    actions = {"get": "ticketGet", "delete": "ticketDelete"}
    tools = {"ticket": {"actions": actions}, "note": {"operation": "commentCreate", "level": 2}}
    toolset = load(tracker(), tools=tools, approve=lambda _: True)
    for name, arguments in (("note", TICKET), ("ticket", {**TICKET, "action": "delete"})):
        refused = await toolset.call("call_read_tool", {"name": name, "arguments": arguments})
        assert refused.error["suggestions"][0]["tool"] == "call_write_tool"
    assert api.seen == []
    read = await toolset.call("call_read_tool", {"name": "ticket", "arguments": {**TICKET, "action": "get"}})
    assert read.status == "ok"


@pytest.mark.parametrize("through", ["call_read_tool", "call_write_tool", "describe_tool"])
async def test_what_is_unselected_or_out_of_scope_is_unknown(load, api, through):
    toolset = load(tracker(), exclude={"tags": ["projects"]}, scopes={"charts": ["get_burndown"]})
    assert code_of(await toolset.call(through, {"name": "list_project"})) == "UNKNOWN_TOOL"
    assert code_of(await toolset.scoped("charts").call(through, {"name": "list_milestone"})) == "UNKNOWN_TOOL"
    assert api.seen == []


@pytest.mark.parametrize("through", ["call_read_tool", "call_write_tool"])
@pytest.mark.parametrize(
    "given",
    [
        {"name": "call_write_tool", "arguments": {"name": "list_project"}},
        {"name": "confirm_call", "arguments": {"idempotency_key": "k"}},
        {"name": "get_ticket", **TICKET},
        {"name": "get_ticket", "arguments": [1]},
        {"name": ["get_ticket"]},
        {},
    ],
)
async def test_malformed_and_nested_calls_are_refused(load, api, through, given):
    assert code_of(await load(tracker()).call(through, given)) == "INVALID_ARGUMENT"
    assert api.seen == []


def test_the_command_prints_what_a_model_is_given(load, tmp_path):
    file = tmp_path / "api.json"
    file.write_text(json.dumps(tracker()))
    run = CliRunner().invoke(main, ["search", str(file), "close", "ticket"])
    assert run.stdout == load(file).call_sync("search_tools", {"query": "close ticket"}).data + "\n"
    one = CliRunner().invoke(main, ["search", str(file), "close ticket", "--limit", "1"])
    assert one.stdout.splitlines() == run.stdout.splitlines()[:1]


def test_the_command_lists_hits_as_json(tmp_path):
    file = tmp_path / "api.json"
    file.write_text(json.dumps(tracker()))
    run = CliRunner().invoke(main, ["search", str(file), "close a ticket", "--limit", "2", "--json"])
    rows = json.loads(run.stdout)
    assert (run.exit_code, len(rows), rows[0]["name"]) == (0, 2, "edit_ticket")
