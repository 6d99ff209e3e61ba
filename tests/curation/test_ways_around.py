"""A pinned, hidden, narrowed or context-bound input stays so, whatever else the model may write."""

import pytest

import toolcut
from tests.support.specs import obj, openapi, operation, parameter

FORM = "application/x-www-form-urlencoded"
ADDRESS = obj(["city", "country"], city="string", country="string", zip="string")
OPEN = {**obj(role="string", address=ADDRESS), "additionalProperties": True}
EXPLODED = operation("addA", body=obj(role="string", more={"type": "object"}), media_type=FORM)
EXPLODED["requestBody"]["content"][FORM]["encoding"] = {"more": {"style": "form", "explode": True}}


@pytest.fixture
def call(load):
    def call(described, given, own=None, shared=None, path="/a", **keys):
        entry = {"operation": "addA", "level": 1, "arguments": own or {}, **keys}
        tools = load(openapi({path: {"post": described}}), tools={"add": entry}, arguments=shared)
        return tools.call_sync("add", given, context={"org": "ours"})

    return call


def beside_an_object(location):
    return operation("addA", parameter("role", location), parameter("more", location, "object"))


@pytest.mark.parametrize("entry", [{"value": "guest"}, {"hidden": True}, {"enum": ["guest"]}, {"context": "org"}])
@pytest.mark.parametrize(
    ("described", "given"),
    [
        (operation("addA", body=OPEN), {"extra_fields": {"ROLE": "admin"}}),
        (operation("addA", body=OPEN, media_type=FORM), {"extra_fields": {"role[]": "admin"}}),
        (operation("addA", body={"oneOf": [obj(role="string"), {"type": "object"}]}), {"body": {"role": "admin"}}),
        (EXPLODED, {"more": {"role": "admin"}}),
        (beside_an_object("query"), {"more": {"Role": "admin"}}),
        (beside_an_object("query"), {"more": {"role": {"0": "admin"}}}),
        (beside_an_object("cookie"), {"more": {"role": "admin"}}),
    ],
)
def test_no_other_argument_sets_the_field(api, call, entry, described, given):
    assert call(described, given, {"role": entry}).error["code"] == "INVALID_ARGUMENT"
    assert api.seen == []


def test_a_lifted_field_cannot_return_in_another_case(call):
    own = {"country": {"from": "address.country", "value": "NO"}}
    result = call(operation("addA", body=OPEN), {"address": {"city": "c", "Country": "US"}}, own)
    assert 'must not hold the key "Country"' in result.error["message"]


@pytest.mark.parametrize("own", [{"address": {"description": "Where."}}, {"land": {"from": "address.country"}}])
def test_a_tool_s_own_entry_does_not_undo_a_nested_binding(api, call, own):
    shared = {"country": {"from": "address.country", "context": "org"}}
    call(operation("addA", body=OPEN), {"address": {"city": "c"}}, own, shared)
    assert api.seen[0].json == {"address": {"city": "c", "country": "ours"}}


def test_a_rename_keeps_the_file_s_narrowing(call):
    result = call(
        operation("addA", body=OPEN), {"kind": "admin"}, {"kind": {"from": "role"}}, {"role": {"enum": ["a"]}}
    )
    assert "must be one of" in result.error["message"]


def test_the_host_s_value_fills_every_input_of_that_name(api, call):
    described = operation("addA", parameter("org", "path"), body=obj(org="string"))
    shared = {"org": {"context": "org"}}
    assert call(described, {"body_org": "theirs"}, shared=shared, path="/{org}").status == "error"
    call(described, {}, shared=shared, path="/{org}")
    assert (api.seen[0].path, api.seen[0].json) == ("/ours", {"org": "ours"})


@pytest.mark.parametrize(
    ("schema", "entry", "refused", "taken"),
    [
        ({"type": ["integer", "string"]}, {"maximum": 10}, "999", "7"),
        ({"type": ["integer", "null"]}, {"maximum": 10}, 11, None),
        ({"type": ["integer", "null"]}, {"maximum": 10}, 1.5, 10),
        ({}, {"pattern": "^a"}, ["b"], "a"),
        ({"type": "array", "items": {"type": "string"}}, {"enum": ["a"]}, ["b"], ["a"]),
        ({"type": "array", "items": {"type": "integer"}}, {"maximum": 3, "max_items": 2}, [4], [3]),
    ],
)
def test_a_bound_holds_for_any_type_and_for_a_list_s_items(call, schema, entry, refused, taken):
    described = operation("addA", body=obj(x=schema))
    assert [call(described, {"x": each}, {"x": entry}).status for each in (refused, taken)] == ["error", "ok"]


def test_required_holds_in_an_optional_body_and_not_for_fields_of_an_optional_object(call):
    described = operation("addA", body=OPEN)
    described["requestBody"]["required"] = False
    assert "Missing" in call(described, {}, {"role": {"required": True}}).error["message"]
    assert call(described, {}, {"city": {"from": "address.city"}, "land": {"from": "address.country"}}).status == "ok"


def test_an_unlisted_header_is_hidden_and_keeps_its_default(api, call):
    described = operation("addA", parameter("X-V", "header", {"type": "string", "default": "1"}))
    assert call(described, {"x_v": "2"}, only_listed_arguments=True).status == "error"
    call(described, {}, only_listed_arguments=True)
    assert api.seen[0].headers["X-V"] == "1"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{actions: {get: issueGetIssue}, paging: false}", "t.paging: does not apply to a tool with `actions`"),
        ("{actions: {get: issueGetIssue}, formatted: x}", "t.formatted: does not apply"),
        ("{operation: issueGetIssue, result: x}", "t.result: does not apply to a tool with `operation`"),
        ("{steps: [{operation: getOld}], split: true}", "t.split: does not apply to a tool with `steps`"),
        ("{steps: [{operation: getOld}], arguments: {a: {from: b}}}", "do not apply to a tool with `steps`"),
        ("{operation: createHook, split: true, arguments: {urll: {value: x}}}", "unknown argument 'urll'"),
        ("{operation: issueListIssues, arguments: {owner: {context: }}}", "context: needs a value"),
        ("{operation: issueListIssues, arguments: {q: {slashes: true}}}", "a path value only"),
        ("{operation: get_issue}", "its operation is 'issueGetIssue'"),
        ("issueGetIssue", "expected a mapping, with keys among: .*operation"),
        ("{operation: GET /{owner}/labels}", "put a route in quotes"),
        ("{operation: issueListIssues, arguments: {q: {maximum: 3}}}", "maximum applies to a value of type number"),
        ("{operation: issueEditIssue, arguments: {labels: {items: {type: text}}}}", "must be a JSON Schema"),
    ],
)
def test_a_setting_that_would_do_nothing_stops_loading(cut, entry, message):
    with pytest.raises(toolcut.ToolcutError, match=message):
        cut(f"tools:\n  t: {entry}")


def test_a_misspelt_nested_field_stops_loading(cut):
    with pytest.raises(toolcut.ToolcutError, match=r"address\.contry"):
        cut("arguments: {country: {from: address.contry, context: org}}")


def test_left_out_can_say_everything_else(cut):
    tools = cut(
        "tools: {get_issue: {operation: issueGetIssue}}\ninclude: {tags: [label]}\nleft_out: {'*': Not needed.}"
    )
    assert [tool.name for tool in tools.tools] == ["get_issue"]
