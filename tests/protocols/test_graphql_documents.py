"""Operations that a user writes, and the query that a model may write."""

import pytest

import toolcut

OPERATIONS = """
# The titles of the open issues.
query OpenTitles($first: Int, $after: String) {
  issues(filter: {state: OPEN}, first: $first, after: $after) { edges { node { ...Brief } } }
}

query Overview { viewer { login } version }

mutation Shut(
  # The issue to close.
  $id: ID!
  $reason: String = "done"
) { closeIssue(id: $id, reason: $reason) { ...Brief } }

mutation Tidy($id: ID!) { deleteIssue(id: $id) }

mutation File($input: IssueInput!) { createIssue(input: $input) { issue { id } } }

subscription Watch { issueChanged { id } }
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "operations"
    folder.mkdir()
    (folder / "issues.graphql").write_text(OPERATIONS)
    (folder / "fragments.graphql").write_text("fragment Brief on Issue { id title } fragment Spare on User { id }")
    return folder


@pytest.fixture
def named(load, tracker, folder):
    return load(tracker.sdl, graphql_operations=[folder])


def test_each_named_operation_is_a_tool(named):
    tools = {tool.operations[0]: tool for tool in named.tools}
    assert list(tools) == ["query OpenTitles", "query Overview", "mutation Shut", "mutation Tidy", "mutation File"]
    assert tools["query OpenTitles"].description.startswith("The titles of the open issues.")
    assert tools["mutation Shut"].input_schema["properties"]["id"]["description"] == "The issue to close."
    assert tools["mutation Shut"].input_schema["required"] == ["id"]
    assert ["Watch" in problem.message for problem in named.problems] == [True]


def test_a_name_does_not_hide_what_an_operation_calls(named):
    assert named.find("tidy").level == 5


def test_a_named_connection_pages_though_it_selects_no_page_info(named, tracker, call):
    first = call(named, "query OpenTitles").data
    second = call(named, "query OpenTitles", cursor=first["next_cursor"], limit=1).data
    assert second["items"] == [{"id": "i21", "title": "Crash 21"}]
    assert "Shut" not in tracker.sent["query"]


def test_several_root_fields_come_together(named, call):
    assert call(named, "query Overview").data == {"viewer": {"login": "ann"}, "version": "1"}


def test_a_failure_that_the_document_does_not_select_is_still_an_error(named, tracker, call):
    assert call(named, "mutation Shut", id="i1").data["title"] == "Crash 1"
    assert call(named, "mutation Shut", id="none").error["message"] == "There is none."
    tracker.root["createIssue"] = {"userErrors": [{"message": "Title is blank."}]}
    assert call(named, "mutation File", input={"title": ""}).error["message"] == "Title is blank."


def test_generated_tools_can_stay(load, tracker, folder):
    tools = load(tracker.sdl, graphql_operations=[folder], graphql={"keep_generated": True})
    assert {("query viewer",), ("query Overview",)} <= {tool.operations for tool in tools.tools}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("query A {\n  viewer { logn }\n}", r"bad.graphql:2:12: .*Did you mean 'login'"),
        ("query A {", r"bad.graphql:1:10: .*Syntax Error"),
        ("{ version }", r"bad.graphql:1: the operation needs a name"),
    ],
)
def test_a_wrong_document_stops_loading_with_its_place(load, tracker, tmp_path, text, cause):
    (tmp_path / "bad.graphql").write_text(text)
    with pytest.raises(toolcut.ToolcutError, match=cause):
        load(tracker.sdl, graphql_operations=[tmp_path / "bad.graphql"])


@pytest.fixture
def ask(load, tracker):
    limits = {"max_depth": 5, "max_fields": 12, "max_nodes": 100, "query_roots": ["issue", "issues"]}
    tools = load(tracker.sdl, graphql={"query_tool": True, **limits})
    return lambda query, **variables: tools.call_sync("graphql_query", {"query": query, "variables": variables})


def test_the_query_tool_is_off_by_default(load, tracker):
    assert load(tracker.sdl).find("graphql_query") is None


def test_the_query_tool_must_name_its_roots_where_the_file_withholds_something(load, tracker):
    withheld = {"exclude": {"operations": ["query issue"]}}
    with pytest.raises(toolcut.ToolcutError, match="query_roots"):
        load(tracker.sdl, graphql={"query_tool": True}, **withheld)
    assert load(tracker.sdl, graphql={"query_tool": True, "query_roots": ["issues"]}, **withheld).find("graphql_query")


def test_the_query_tool_runs_a_valid_query(ask):
    assert ask("query($id: ID!) { issue(id: $id) { title } }", id="i3").data == {"issue": {"title": "Crash 3"}}
    assert "login" in ask('{ __type(name: "User") { fields { name } } }').text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('mutation { deleteIssue(id: "i1") }', "exactly one query"),
        ('query A { issues { totalCount } } mutation B { deleteIssue(id: "i1") }', "exactly one query"),
        ("subscription { issueChanged { id } }", "exactly one query"),
        ('{ issue(id: "i1") { titel } }', "Did you mean 'title'"),
        ("{ issue(", "Syntax Error"),
        ("{ viewer { id } }", "may not select viewer"),
        ("{ ... on Query { issue: viewer { id } } }", "may not select viewer"),
        ('{ issue(id: "i1") { ...A } } fragment A on Issue { parent { parent { parent { parent { id } } } } }', "deep"),
        ('{ issue(id: "i1") { ...A } } fragment A on Issue { ...A }', "more than 12 fields"),
        ('{ issue(id: "i1") { ' + " ".join(f"a{n}: id" for n in range(12)) + " } }", "more than 12 fields"),
        (
            "query($n: Int = 50) { issues(first: $n) { edges { node { labels(first: 2) { __typename } } } } }",
            "100 items",
        ),
        ("query($id: ID!) { issue(id: $id) { id } }", "variables do not fit"),
        ("{" + "a{" * 900, "query is"),
    ],
)
def test_the_query_tool_refuses_before_sending(ask, api, query, cause):
    error = ask(query).error
    assert (error["code"], api.seen) == ("INVALID_ARGUMENT", [])
    assert cause in error["message"]


def test_a_failure_among_several_root_fields_is_told(load, tracker, tmp_path, call):
    shut = "{key}: closeIssue(id: ${key}) {{ ... on Issue {{ id }} }}"
    document = f"mutation ShutBoth($a: ID!, $b: ID!) {{ {shut.format(key='a')} {shut.format(key='b')} }}"
    (tmp_path / "both.graphql").write_text(document)
    tools = load(tracker.sdl, graphql_operations=[tmp_path / "both.graphql"])
    assert "warnings" not in call(tools, "mutation ShutBoth", a="i1", b="i2").metadata
    assert call(tools, "mutation ShutBoth", a="i1", b="none").metadata["warnings"] == ["b failed: There is none."]
    assert call(tools, "mutation ShutBoth", a="none", b="none").error["message"] == "There is none."
