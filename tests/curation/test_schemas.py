"""Replacing an argument's schema."""

import pytest

from tests.support.specs import obj, openapi, operation, parameter, ref
from toolcut import ToolcutError

WRONG = {"type": "string", "pattern": "^x$"}
RIGHT = {"type": "string", "maxLength": 5}
SEARCH = openapi(
    {
        "/a": {"post": operation("addA", parameter("q", schema=WRONG), body=ref("Query"))},
        "/b": {"post": operation("addB", body={"oneOf": [ref("Query"), obj(["id"], id="integer")]})},
    },
    schemas={"Query": {"allOf": [obj(filter=WRONG, size="integer")], **obj(page=obj(sort=WRONG, size="integer"))}},
)


@pytest.fixture
def cut(load):
    def cut(own, shared=None):
        tools = {"a": {"operation": "addA", "arguments": own}, "b": {"operation": "addB"}}
        return load(SEARCH, tools=tools, arguments=shared or {}, levels={"*": 1})

    return cut


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("q", lambda seen: dict(seen.query)["q"]),
        ("filter", lambda seen: seen.json["filter"]),
        ("page.sort", lambda seen: seen.json["page"]["sort"]),
    ],
)
def test_the_new_schema_is_shown_and_checked_in_place_of_the_old(api, cut, source, read):
    tools = cut({"value": {"from": source, "schema": RIGHT}})
    assert "pattern" not in tools.tools[0].input_schema["properties"]["value"]
    assert tools.call_sync("a", {"value": "a > 1"}).status == "ok"
    assert read(api.seen[0]) == "a > 1"
    assert tools.call_sync("a", {"value": "too long"}).error["code"] == "INVALID_ARGUMENT"


def test_other_fields_and_other_tools_are_checked_as_before(cut):
    tools = cut({"filter": {"schema": {}}})
    assert tools.call_sync("a", {"filter": [1]}).status == "ok"
    assert tools.call_sync("a", {"filter": "y", "size": "big"}).status == "error"
    assert tools.call_sync("b", {"filter": "y"}).status == "error"


def test_a_shared_schema_holds_in_a_union_and_under_a_tool_s_own_settings(api, cut):
    tools = cut({"filter": {"value": "y"}}, {"filter": {"schema": RIGHT}})
    assert [tools.call_sync(*call).status for call in (("a", {}), ("b", {"filter": "z"}))] == ["ok", "ok"]
    assert [seen.json for seen in api.seen] == [{"filter": "y"}, {"filter": "z"}]


def test_the_host_s_value_is_checked_against_the_new_schema(cut):
    tools = cut({"filter": {"context": "team", "schema": RIGHT}})
    assert [tools.call_sync("a", context={"team": team}).status for team in ("y", "too long")] == ["ok", "error"]


def test_any_spelling_of_json_schema_works(cut):
    tools = cut({"filter": {"schema": obj(kind={"const": "a"}, any=True, list={"type": "array", "items": True})}})
    assert tools.tools[0].input_schema["properties"]["filter"]["properties"]["kind"]["enum"] == ["a"]
    assert tools.call_sync("a", {"filter": {"kind": "a", "any": 1, "list": [2]}}).status == "ok"


@pytest.mark.parametrize("schema", [{"type": "text"}, {"$ref": "#/components/schemas/Query"}, {"pattern": "("}])
def test_a_schema_that_cannot_be_used_stops_loading(cut, schema):
    with pytest.raises(ToolcutError, match=r"filter.schema.*must be a JSON Schema"):
        cut({"filter": {"schema": schema}})
