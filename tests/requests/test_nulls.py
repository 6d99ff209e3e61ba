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
