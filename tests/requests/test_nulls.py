"""When a null is sent, and what a result says of one that is not."""

from unittest.mock import ANY

import pytest
from mcp import Client

from tests.support.specs import obj, openapi, operation
from toolcut.adapters.mcp import ToolServer

NULLABLE = {"type": ["string", "null"]}
PERSON = obj(name="string", email=NULLABLE, address=obj(city="string", floor=NULLABLE))


@pytest.fixture
def people(load):
    def people(media_type="application/json", **settings):
        spec = openapi({"/me": {"patch": operation("updateMe", body=PERSON, media_type=media_type)}})
        return load(spec, levels={"updateMe": 2}, **settings)

    return people


def test_a_merge_patch_sends_null_at_any_depth(api, people):
    given = {"name": None, "address": {"city": None}}
    assert people("application/merge-patch+json").call_sync("update_me", given).metadata == {"run": ANY}
    assert api.seen[0].json == given


def test_a_null_that_is_not_sent_is_named(api, people):
    result = people().call_sync("update_me", {"name": None, "email": None, "address": {"city": None}})
    assert api.seen[0].json == {"email": None, "address": {}}
    assert result.metadata == {"ignored_nulls": ["name", "address.city"], "run": ANY}


async def test_over_mcp_only_clear_fields_clears_an_argument(api, people):
    async with Client(ToolServer(people())) as client:
        listed = (await client.list_tools()).tools[0].input_schema["properties"]
        filled = await client.call_tool("update_me", dict.fromkeys(listed) | {"address": {"floor": None}})
        await client.call_tool("update_me", dict.fromkeys(listed) | {"clear_fields": ["email"]})
    assert [seen.json for seen in api.seen] == [{"address": {"floor": None}}, {"email": None}]
    assert '"ignored_nulls":["name","email"]' in filled.content[0].text


async def test_over_mcp_a_found_tool_follows_the_same_rule(api, people):
    async with Client(ToolServer(people(listing="search"))) as client:
        for arguments in ({"name": "Ada", "email": None}, {"clear_fields": ["email"]}):
            await client.call_tool("call_write_tool", {"name": "update_me", "arguments": arguments})
    assert [seen.json for seen in api.seen] == [{"name": "Ada"}, {"email": None}]


PANEL = obj(title="string", alert="string")
BOARD = obj(id="integer", labels={"type": "object", "additionalProperties": {"type": "string"}}, layout=PANEL)
BOARD["properties"]["panels"] = {"type": "array", "items": PANEL}
EMPTY_PANEL = {"title": "CPU", "alert": None}


@pytest.fixture
def boards(load):
    def boards(method, name, media_type="application/json"):
        spec = openapi({"/boards": {method: operation(name, body=BOARD, media_type=media_type)}})
        return load(spec, tools={"write": {"operation": name, "level": 2}})

    return boards


@pytest.mark.parametrize(
    ("method", "name", "given"),
    [
        ("patch", "updateBoard", {"labels": {"draft": None, "team": "ops"}}),
        ("post", "createBoard", {"labels": {"draft": None}}),
        ("post", "updateBoard", {"id": 2, "panels": [EMPTY_PANEL]}),
        ("put", "replaceBoard", {"layout": EMPTY_PANEL, "panels": [EMPTY_PANEL]}),
    ],
)
def test_a_null_that_is_data_is_sent_though_no_schema_allows_it(api, boards, method, name, given):
    assert boards(method, name).call_sync("write", given).metadata == {"run": ANY}
    assert api.writes[0].json == given


@pytest.mark.parametrize(("method", "name"), [("post", "createBoard"), ("patch", "bulkUpdateBoards")])
def test_a_null_in_an_item_that_is_new_or_a_patch_means_omitted(api, boards, method, name):
    result = boards(method, name).call_sync("write", {"id": 2, "panels": [EMPTY_PANEL]})
    assert api.writes[0].json["panels"] == [{"title": "CPU"}]
    assert result.metadata["ignored_nulls"] == ["panels[].alert"]


def test_a_null_does_not_excuse_the_rest_of_a_map(api, boards):
    assert boards("patch", "updateBoard").call_sync("write", {"labels": {"a": None, "b": []}}).is_error
    assert api.writes == []


def test_a_null_in_a_map_that_a_form_cannot_carry_is_refused(api, boards):
    tools = boards("post", "updateBoard", "application/x-www-form-urlencoded")
    assert tools.call_sync("write", {"labels": {"draft": None}}).error["code"] == "INVALID_ARGUMENT"
    assert api.writes == []
