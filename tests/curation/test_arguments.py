"""Renaming, pinning, narrowing and lifting arguments."""

from tests.support.specs import obj, openapi, operation, parameter

FIND = """
    terms: {index: issue_number}
    arguments:
      owner: {context: org}
    tools:
      find_issues:
        operation: issueListIssues
        use_when: Someone describes an issue but gives no number
        not_for: {get_issue: you already know the number}
        examples: [{query: crash}]
        arguments:
          query: {from: q, description: Words from the title., required: true}
          type: {value: issues}
          state: {enum: [open, closed], default: open}
      get_issue: {operation: issueGetIssue}
"""
ACME = {"org": "acme"}


def own_arguments(tool):
    return [name for name in tool.input_schema["properties"] if name not in ("cursor", "limit", "include_details")]


def test_the_model_sees_only_its_own_arguments(cut):
    find, get = cut(FIND).tools
    assert (own_arguments(find), own_arguments(get)) == (["query", "state"], ["issue_number"])
    assert find.input_schema["properties"]["state"]["enum"] == ["open", "closed"]
    assert (
        "Use when: Someone describes an issue but gives no number. Use get_issue instead when you" in find.description
    )
    assert 'Example: {"query":"crash"}' in find.description


def test_pinned_default_and_host_values_are_sent(api, cut):
    cut(FIND).call_sync("find_issues", {"query": "crash"}, context=ACME)
    assert (api.seen[0].path, api.seen[0].query) == (
        "/acme/issues",
        [("q", "crash"), ("type", "issues"), ("state", "open")],
    )


def test_hidden_inputs_and_narrowed_values_cannot_be_set(api, cut):
    tools = cut(FIND)
    for extra in ({"type": "pulls"}, {"owner": "other"}, {"q": "x"}, {"state": "all"}):
        assert tools.call_sync("find_issues", {"query": "a", **extra}, context=ACME).error["code"] == "INVALID_ARGUMENT"
    assert "'org'" in tools.call_sync("find_issues", {"query": "a"}).error["message"]
    assert tools.call_sync("find_issues", {"query": "a"}, context={"org": ".."}).is_error
    assert api.seen == []


def test_renaming_an_argument_does_not_take_it_from_the_host(cut):
    text = "arguments: {owner: {context: org}}\ntools: {a: {operation: listLabels, arguments: {who: {from: owner}}}}"
    assert own_arguments(cut(text).tools[0]) == []


def test_only_listed_arguments_hides_the_optional_rest(cut):
    text = "tools: {a: {operation: issueListIssues, only_listed_arguments: true, arguments: {q: }}}"
    assert own_arguments(cut(text).tools[0]) == ["owner", "q"]


def test_nested_fields_are_lifted_and_the_nesting_is_rebuilt(api, cut):
    text = """
        qualify_ids: true
        tools:
          move_shop:
            operation: updateShop
            level: 2
            arguments:
              city: {from: address.city}
              country: {from: address.country, value: NO}
    """
    tools = cut(text)
    schema = tools.tools[0].input_schema
    assert (schema["required"], list(schema["properties"]["address"]["properties"])) == (["shop_id", "city"], ["zip"])
    shop = {"shop_id": "s", "city": "Bergen"}
    assert "not allowed" in tools.call_sync("move_shop", {**shop, "address": {"country": "SE"}}).error["message"]
    assert "Missing" in tools.call_sync("move_shop", {"shop_id": "s"}).error["message"]
    tools.call_sync("move_shop", {**shop, "address": {"zip": "5003"}})
    assert [seen.json for seen in api.seen] == [{"address": {"zip": "5003", "city": "Bergen", "country": "NO"}}]


def test_extra_fields_cannot_set_a_declared_one(api, load):
    body = {**obj(role="string", name="string"), "additionalProperties": {"type": "string"}}
    chosen = {"operation": "addUser", "level": 2, "arguments": {"role": {"hidden": True}}}
    tools = load(openapi({"/a": {"post": operation("addUser", body=body)}}), tools={"add": chosen})
    assert tools.call_sync("add", {"extra_fields": {"role": "admin"}}).error["code"] == "INVALID_ARGUMENT"
    tools.call_sync("add", {"name": "n", "extra_fields": {"team": "t"}})
    assert [seen.json for seen in api.seen] == [{"team": "t", "name": "n"}]


def test_a_pinned_field_cannot_be_dodged_through_the_whole_body(api, load):
    body = {"oneOf": [obj(role="string"), {"type": "object", "additionalProperties": True}]}
    for role in ({"value": "guest"}, {"hidden": True}):
        chosen = {"operation": "addUser", "level": 2, "arguments": {"role": role}}
        tools = load(openapi({"/a": {"post": operation("addUser", body=body)}}), tools={"add": chosen})
        assert tools.call_sync("add", {"body": {"role": "admin"}}).error["code"] == "INVALID_ARGUMENT"
    assert api.seen == []


def test_slashes_lets_one_path_value_span_segments_but_not_climb(api, load):
    spec = openapi({"/v1/{name}": {"get": operation("getThing", parameter("name", "path"))}})
    tools = load(spec, arguments={"name": {"slashes": True}})
    assert tools.call_sync("get_thing", {"name": "a/../b"}).is_error
    tools.call_sync("get_thing", {"name": "projects/a b"})
    assert [seen.path for seen in api.seen] == ["/v1/projects/a%20b"]


def test_a_union_body_splits_into_a_tool_for_each_variant(api, cut):
    tools = cut("tools: {add_hook: {operation: createHook, split: true, level: 2}}")
    assert {tool.name: own_arguments(tool) for tool in tools.tools} == {
        "add_hook_mail": ["to"],
        "add_hook_web": ["url"],
    }
    tools.call_sync("add_hook_web", {"url": "u"})
    assert api.seen[0].json == {"url": "u", "kind": "web"}
    assert own_arguments(cut("tools: {mail: {operation: createHook, variant: mail}}").tools[0]) == ["to"]


def test_a_group_is_validated_and_gated_for_each_action(api, cut):
    text = """
        tools:
          issue:
            actions: {get: issueGetIssue, close: close_issue, delete: issueDelete}
          close_issue: {operation: issueEditIssue, level: 3, arguments: {state: {value: closed}}}
    """
    tools = cut(text)
    [group] = tools.tools
    assert (group.level, group.input_schema["properties"]["action"]["enum"]) == (5, ["get", "close", "delete"])
    one = {"owner": "o", "index": 1}
    assert tools.call_sync("issue", {"action": "get", **one, "labels": None}).status == "ok"
    assert (
        "Unknown argument 'labels'" in tools.call_sync("issue", {"action": "get", **one, "labels": []}).error["message"]
    )
    assert "Did you mean 'close'" in tools.call_sync("issue", {"action": "clos", **one}).error["message"]
    outcomes = []
    for action in ("close", "delete"):
        key = tools.call_sync("issue", {"action": action, **one}).confirmation["confirmation_method"]["params"]
        outcomes.append(tools.call_sync("confirm_call", key))
    assert (outcomes[0].status, outcomes[1].error["code"]) == ("ok", "APPROVAL_REQUIRED")
    assert [(seen.method, seen.body) for seen in api.writes] == [("PATCH", b'{"state":"closed"}')]


def test_a_shared_entry_leaves_tools_without_that_argument_alone(cut):
    tools = cut("arguments: {owner: {context: org}}")
    assert own_arguments(tools.find("list_labels")) == []
    assert (own_arguments(tools.find("update_shop")), tools.problems[1:]) == (["id", "address"], [])
