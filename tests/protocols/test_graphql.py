"""Tools generated from a schema, against a graphql-core server."""

import pytest
from graphql import GraphQLError

import toolcut


@pytest.fixture
def tools(load, tracker):
    return load(tracker.sdl)


def failing(message, **extensions):
    def resolve(*_, **__):
        raise GraphQLError(message, extensions=extensions or None)

    return resolve


def test_a_tool_for_each_query_and_mutation_also_under_namespaces(tools):
    levels = {tool.operations[0]: tool.level for tool in tools.tools}
    queries = ["viewer", "issue", "findIssue", "issues", "owners", "version", "admin.users"]
    mutations = ["createIssue", "closeIssue", "deleteIssue", "admin.banUser", "project.rename"]
    assert list(levels) == [f"query {name}" for name in queries] + [f"mutation {name}" for name in mutations]
    assert {levels[f"query {name}"] for name in queries} == {1}
    assert (levels["mutation createIssue"], levels["mutation deleteIssue"]) == (3, 5)
    assert {problem.code for problem in tools.problems} == {"unsupported", "left-out"}


def test_the_selection_leaves_out_what_is_deprecated_paged_or_needs_arguments(tools, tracker, call):
    result = call(tools, "query issue", id="i2")
    assert (result.data["title"], result.data["author"]["login"]) == ("Crash 2", "ann")
    assert not {"rank", "excerpt", "labels"} & set(tracker.sent["query"].split())


def test_values_travel_only_as_variables(tools, tracker, call):
    title = '"}) { deleteIssue(id: "i1") } #'
    assert call(tools, "mutation createIssue", input={"title": title}).data["issue"]["title"] == title
    assert tracker.sent["variables"] == {"input": {"title": title}}
    assert "deleteIssue" not in tracker.sent["query"]


def test_an_omitted_argument_takes_the_servers_default_and_null_clears(tools, tracker, call):
    assert call(tools, "query version").data == "1"
    assert call(tools, "query version", long=True).data == "1.0.0"
    call(tools, "mutation closeIssue", id="i1", reason=None)
    assert tracker.sent["variables"] == {"id": "i1", "reason": None}


def test_a_namespace_passes_its_own_arguments(tools, call):
    result = call(tools, "mutation project.rename", project_id="p1", id="own", name="New")
    assert result.data == {"id": "p1/own", "name": "New"}


def test_union_members_may_give_one_name_different_types(tools, call):
    user, team = call(tools, "query owners").data["items"]
    assert (user["login"], team["name"]) == ("ann", "Core")


@pytest.mark.parametrize(
    ("route", "arguments"),
    [
        ("query issues", {"filter": {"and": [{"and": [{"state": "SHUT"}]}]}}),
        ("query issues", {"filter": {"since": "yesterday"}}),
        ("query issues", {"filter": {"unknown": 1}}),
        ("query findIssue", {"key": {"id": "i1", "title": "Crash"}}),
        ("query findIssue", {"key": {}}),
        ("query findIssue", {"key": {"id": None}}),
        ("mutation createIssue", {"input": {}}),
    ],
)
def test_a_bad_input_is_refused_before_sending(tools, api, call, route, arguments):
    assert call(tools, route, **arguments).error["code"] == "INVALID_ARGUMENT"
    assert api.seen == []


def test_custom_scalars_take_anything_until_the_settings_describe_them(load, tracker, call):
    given = {"title": "x", "budget": 1.5, "extra": {"any": [1]}}
    assert call(load(tracker.sdl), "mutation createIssue", input=given).status == "ok"
    strict = load(tracker.sdl, graphql={"scalars": {"Money": {"type": "integer"}}})
    assert call(strict, "mutation createIssue", input=given).error["code"] == "INVALID_ARGUMENT"


def test_a_connection_pages_by_cursor_with_or_without_a_limit(tools, call):
    first = call(tools, "query issues").data
    second = call(tools, "query issues", cursor=first["next_cursor"], limit=30).data
    assert [item["id"] for item in first["items"] + second["items"]] == [f"i{n}" for n in range(1, 46)]
    assert (len(first["items"]), first["total_count"], second["has_more"]) == (20, 45, False)


def test_fields_set_the_selection(load, tracker):
    entry = {"operation": "issues", "fields": ["title", "author.login", "labels.name"]}
    result = load(tracker.sdl, tools={"titles": entry}).call_sync("titles", {"limit": 1})
    assert result.data["items"] == [
        {"title": "Crash 1", "author": {"login": "ann"}, "labels": [{"name": "bug"}, {"name": "ui"}]}
    ]
    assert result.data["has_more"]
    assert not {"state", "votes", "id", "color"} & set(tracker.sent["query"].split())


@pytest.mark.parametrize("name", ["createdAt", "created_at", "opened"])
def test_a_field_goes_by_any_of_its_names(load, tracker, name):
    tools = load(tracker.sdl, terms={"created_at": "opened"}, tools={"get": {"operation": "issue", "fields": [name]}})
    tools.call_sync("get", {"id": "i1"})
    assert "{ createdAt }" in tracker.sent["query"]


@pytest.mark.parametrize("path", ["labels.name", "labels.nodes.name"])
def test_an_inner_connection_that_goes_on_is_announced(load, tracker, path):
    tools = load(tracker.sdl, graphql={"page_size": 1}, tools={"get": {"operation": "issue", "fields": [path]}})
    result = tools.call_sync("get", {"id": "i1"})
    assert "bug" in result.text
    assert result.metadata["warnings"] == ["labels has more items than were fetched."]


@pytest.mark.parametrize("path", ["title", "issue.title"])
def test_fields_reach_into_a_payload(load, tracker, path):
    tools = load(tracker.sdl, tools={"file": {"operation": "createIssue", "level": 2, "fields": [path]}})
    assert "New" in tools.call_sync("file", {"input": {"title": "New"}}).text
    assert "issue { title }" in tracker.sent["query"]


def test_fields_do_not_hide_an_error_member(load, tracker):
    tools = load(tracker.sdl, tools={"find": {"operation": "findIssue", "fields": ["title"]}})
    assert tools.call_sync("find", {"key": {"id": "i1"}}).data == {"title": "Crash 1"}
    assert tools.call_sync("find", {"key": {"id": "none"}}).error["code"] == "NOT_FOUND"


@pytest.mark.parametrize(("field", "cause"), [("titel", "Did you mean 'title'"), ("excerpt", "needs arguments")])
def test_a_field_that_cannot_be_selected_stops_loading(load, tracker, field, cause):
    with pytest.raises(toolcut.ToolcutError, match=cause):
        load(tracker.sdl, tools={"get": {"operation": "issue", "fields": [field]}})


def test_skip_fields(load, tracker, call):
    assert "bio" not in call(load(tracker.sdl, graphql={"skip_fields": ["User.b*"]}), "query viewer").data
    with pytest.raises(toolcut.ToolcutError, match="matches no"):
        load(tracker.sdl, graphql={"skip_fields": ["User.typo"]})


def test_null_for_a_lookup_is_not_found(tools, call):
    assert call(tools, "query issue", id="none").error["code"] == "NOT_FOUND"


def test_a_mutation_under_a_null_namespace_has_not_run(tools, tracker, call):
    tracker.root["project"] = None
    error = call(tools, "mutation project.rename", project_id="none", name="New").error
    assert (error["code"], "project is null" in error["message"]) == ("NOT_FOUND", True)


def test_an_error_member_is_an_error_without_its_stack(tools, tracker, call):
    error = call(tools, "mutation closeIssue", id="none").error
    assert (error["code"], error["message"]) == ("NOT_FOUND", "There is none.")
    assert error["details"]["type"] == "IssueNotFoundError"
    tracker.root["closeIssue"] = {"__typename": "PythonError", "message": "KeyError", "stack": ["line 1"]}
    crash = call(tools, "mutation closeIssue", id="i1")
    assert crash.error["code"] == "OUTCOME_UNKNOWN"
    assert "line 1" not in crash.text


def test_user_errors_in_a_payload_are_an_error(tools, tracker, call):
    tracker.root["createIssue"] = {"userErrors": [{"field": ["title"], "message": "Title is blank."}]}
    error = call(tools, "mutation createIssue", input={"title": ""}).error
    assert (error["code"], error["message"]) == ("INVALID_ARGUMENT", "Title is blank.")
    assert error["details"]["errors"][0]["field"] == ["title"]


def test_partial_data_comes_with_one_warning_for_each_cause(tools, tracker, call):
    for issue in tracker.issues:
        issue["votes"] = failing("Votes are down.")
    result = call(tools, "query issues", limit=3)
    assert len(result.data["items"]) == 3
    assert result.metadata["warnings"] == ["Failed to get edges.0.node.votes and 2 more: Votes are down."]


@pytest.mark.parametrize(
    ("message", "extensions", "of_query", "of_mutation"),
    [
        ("No.", {"code": "UNAUTHENTICATED"}, "AUTH_FAILED", "AUTH_FAILED"),
        ("No.", {"code": "FORBIDDEN"}, "PERMISSION_DENIED", "PERMISSION_DENIED"),
        ("No.", {"code": "BAD_USER_INPUT"}, "INVALID_ARGUMENT", "INVALID_ARGUMENT"),
        ("Could not resolve to an Issue.", {}, "NOT_FOUND", "NOT_FOUND"),
        ("Entity not found", {"code": "INPUT_ERROR"}, "NOT_FOUND", "NOT_FOUND"),
        ("Oops", {}, "UPSTREAM_ERROR", "OUTCOME_UNKNOWN"),
        ("relation does not exist", {"code": "INTERNAL_SERVER_ERROR"}, "NOT_FOUND", "OUTCOME_UNKNOWN"),
    ],
)
def test_errors_get_a_code(tools, tracker, api, call, message, extensions, of_query, of_mutation):
    tracker.root["issue"] = tracker.root["closeIssue"] = failing(message, **extensions)
    assert call(tools, "query issue", id="i1").error["code"] == of_query
    error = call(tools, "mutation closeIssue", id="i1").error
    assert (error["code"], len(api.seen)) == (of_mutation, 2)
    assert message in error["message"]


def test_a_mutation_that_ran_before_its_reply_failed_is_not_called_refused(tools, tracker, call):
    tracker.issues[0]["title"] = failing("Forbidden.", code="FORBIDDEN")
    assert call(tools, "mutation closeIssue", id="i1").error["code"] == "OUTCOME_UNKNOWN"


def test_a_throttled_request_is_sent_again_only_if_it_did_not_run(tools, tracker, api, call):
    api.answer({"errors": [{"type": "RATE_LIMITED", "message": "Slow down."}]}, tracker.answer)
    assert (call(tools, "mutation closeIssue", id="i1").status, len(api.seen)) == ("ok", 2)
    tracker.root["closeIssue"] = failing("Slow down.", code="RATE_LIMITED")
    assert (call(tools, "mutation closeIssue", id="i2").error["code"], len(api.seen)) == ("OUTCOME_UNKNOWN", 3)


@pytest.mark.parametrize("body", [{"hello": 1}, [1], {"data": None}, {"errors": []}])
def test_a_reply_that_is_not_graphql_is_no_success(tools, api, call, body):
    api.answer(body)
    assert call(tools, "query viewer").error["code"] == "UPSTREAM_ERROR"
