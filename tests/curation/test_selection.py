"""What toolcut.yaml selects, and how it reports a mistake."""

import json

import jsonschema_rs
import pytest
import yaml
from click.testing import CliRunner

import toolcut
from tests.support.outside import ROOT
from tests.support.specs import openapi, operation
from toolcut.cli import main

ISSUE_TOOLS = ["list_issues", "create_issue", "get_issue", "edit_issue", "delete_issue"]


def names(tools):
    return [tool.name for tool in tools.tools]


@pytest.mark.parametrize(
    ("text", "selected"),
    [
        ("include: {tags: [Issue]}", ISSUE_TOOLS),
        ("include: {tags: issue, methods: [get]}", ["list_issues", "get_issue"]),
        ("include: {operations: ['issue*Issue', 'GET /*/labels']}", [*ISSUE_TOOLS[1:4], "list_labels"]),
        (
            "include: {tags: [issue]}\nexclude: {methods: [DELETE], operations: ['*Create*']}",
            ["list_issues", "get_issue", "edit_issue"],
        ),
        ("include: {tags: [issue]}\nleft_out: {issueDelete: people do that}", ISSUE_TOOLS[:4]),
        ("read_only: true", ["list_issues", "get_issue", "list_labels"]),
        ("include: {tags: [label], read_only: true}\nlevels: {searchAll: 1}", ["list_labels", "search_all"]),
        ("include: {operations: [getOld]}", ["get_old"]),
        ("tools: {read: {operation: 'get /inner'}}", ["read"]),
        ("tools: {find: {operation: listLabels}}\ninclude: {tags: [label]}", ["find", "search_all"]),
        ("tools: {drop: {operation: issueDelete}}\nread_only: true", []),
        ("tools:", []),
        ("include:", []),
    ],
)
def test_selection(cut, text, selected):
    assert names(cut(text)) == selected


def test_deprecated_and_internal_operations_are_left_out_and_counted(cut):
    tools = cut("")
    assert not {"get_old", "get_inner"} & set(names(tools))
    assert [problem.message.split()[0] for problem in tools.problems] == ["2"]


def test_levels_select_nothing_and_the_most_specific_wins(cut):
    tools = cut("levels: {issueCreateIssue: 2, 'issue*': 4}\ninclude: {methods: [post, patch], tags: [issue]}")
    assert [(tool.name, tool.level) for tool in tools.tools] == [("create_issue", 2), ("edit_issue", 4)]


def test_what_is_not_selected_or_out_of_scope_cannot_be_called_by_any_route(api, cut):
    text = """
        tools:
          find: {operation: issueListIssues, domain: reading}
          drop: {operation: issueDelete}
        scopes: {triage: [reading]}
        listing: search
    """
    whole = cut(text)
    triage = whole.scoped("triage")
    arguments = {"owner": "o", "index": 1}
    assert names(triage) == names(cut(text, scope="triage")) == ["find"]
    for tools, name in ((whole, "get_issue"), (whole, "issueGetIssue"), (triage, "drop")):
        assert tools.call_sync(name, arguments).error["code"] == "UNKNOWN_TOOL"
        for route in ("call_read_tool", "call_write_tool"):
            assert tools.call_sync(route, {"name": name, "arguments": arguments}).error["code"] == "UNKNOWN_TOOL"
    key = whole.call_sync("drop", arguments).confirmation["confirmation_method"]["params"]
    assert triage.call_sync("confirm_call", key, approve=lambda _: True).error["code"] == "NOT_FOUND"
    assert api.writes == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("inclde: {tags: [issue]}", r":2: inclde: unknown key 'inclde'. Did you mean 'include'\?"),
        ("include:\n  tags:\n    - label\n    - isue", r":5: .*unknown tag 'isue'. Did you mean 'issue'\?"),
        ("exclude: {operations: [issueDelet]}", r":2: .*Did you mean 'issueDelete'\?"),
        ("levels: {nothing*: 2}", r":2: .*matches no operation"),
        ("levels: {issueDelete: 6}", r":2: .*<= 5"),
        ("tools:\n  a:\n    operation: issueGetIsue", r":4: .*Did you mean 'issueGetIssue'\?"),
        (
            "tools:\n  a:\n    operation: issueGetIssue\n    arguments:\n      n: {from: indx}",
            r":6: .*Did you mean 'index'\?",
        ),
        ("tools:\n  a: {operation: issueListIssues, arguments: {state: {value: opn}}}", r":3: .*does not accept"),
        ("tools:\n  a: {operation: issueGetIssue, arguments: {index: {hidden: true}}}", r":3: .*cannot be hidden"),
        ("tools:\n  a: {operation: issueGetIssue, not_for: {b: x}}", r":3: .*unknown tool 'b'"),
        ("tools:\n  a: {operation: listLabels}\n  a: {operation: getOld}", r":4: .*already set on line 3"),
        ("tools:\n  confirm_call: {operation: listLabels}", r":3: .*is taken"),
        ("tools:\n  find issues: {operation: listLabels}", r":3: .*letters, digits"),
        ("tools:\n  a: listLabels", r":3: tools.a: expected a mapping"),
        ("arguments: {ownr: {context: org}}", r":2: .*Did you mean 'owner'\?"),
        ("scopes: {triage: [list_isues]}", r":2: .*Did you mean 'list_issues'\?"),
        ("auth: {token: {env: X}}", r":2: .*no security scheme 'token'"),
        ("headers: {X-A: '${TOOLCUT_TEST_UNSET}'}", r":2: .*TOOLCUT_TEST_UNSET is not set"),
        ("headers: {X-Version: 1.10}", r":2: .*in quotes"),
        ("limits: {deadline: soon}", r":2: limits.deadline: expected a number"),
        ("listing: some", r":2: listing: must be one of: all, auto, script, search"),
        ("version: 2", r":2: .*needs a newer toolcut"),
        ("digest: '0'", r":2: .*the description has changed"),
    ],
)
def test_a_mistake_stops_loading_with_its_line(cut, text, message):
    with pytest.raises(toolcut.ToolcutError, match=r"toolcut\.yaml" + message):
        cut(text)


def test_a_wrong_keyword_is_refused_like_a_wrong_key(cut):
    with pytest.raises(toolcut.ToolcutError, match="Did you mean 'read_only'"):
        cut("", readonly=True)


def test_a_pinned_digest_survives_reformatting(cut, tmp_path):
    with pytest.raises(toolcut.ToolcutError) as raised:
        cut("digest: none")
    description = tmp_path / "forge.json"
    description.write_text(json.dumps(json.loads(description.read_text()), indent=4, sort_keys=True))
    assert cut(f"digest: '{str(raised.value).split()[-1]}'").tools


def test_variables_are_expanded_in_the_settings_file_and_nowhere_else(api, write, load, monkeypatch):
    monkeypatch.setenv("FORGE_URL", api.url)
    path = write("base_url: ${FORGE_URL}/v1\nheaders: {X-A: '${UNSET_ONE:-plain}', X-B: '$${FORGE_URL}'}")
    with toolcut.load(path) as tools:
        tools.call_sync("list_labels", {"owner": "${FORGE_URL}"})
    [seen] = api.seen
    assert (seen.path, seen.headers["X-A"], seen.headers["X-B"]) == (
        "/v1/%24%7BFORGE_URL%7D/labels",
        "plain",
        "${FORGE_URL}",
    )
    assert (
        "${FORGE_URL}" in load(openapi({"/a": {"get": operation("getA", summary="${FORGE_URL}")}})).tools[0].description
    )


def test_apis_served_together_keep_their_own_prefix_and_credential(api, other_api, monkeypatch):
    def settings(prefix, server):
        source = openapi({"/a": {"post": operation("addA")}}, schemes={"key": {"type": "http", "scheme": "bearer"}})
        return {"source": source, "base_url": server.url, "prefix": prefix}

    monkeypatch.setenv("TOOLCUT_AUTH_CRM_KEY", "crm-secret")
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "nobodys-secret")
    with toolcut.load([settings("crm", api), settings("mail", other_api)]) as tools:
        assert names(tools) == ["crm_add_a", "mail_add_a"]
        for name in names(tools):
            key = tools.call_sync(name).confirmation["confirmation_method"]["params"]
            assert tools.call_sync("confirm_call", key, approve=lambda _: True).status == "ok"
    assert [seen.headers.get("Authorization") for seen in (*api.seen, *other_api.seen)] == ["Bearer crm-secret", None]


def test_the_editor_schema_accepts_every_shipped_file_and_refuses_a_typo():
    schema = jsonschema_rs.validator_for(json.loads(CliRunner().invoke(main, ["schema"]).output))
    files = [
        *ROOT.glob("examples/*/toolcut.yaml"),
        *ROOT.glob("src/**/toolcut.yaml"),
        *ROOT.glob("tests/**/format-*.yaml"),
    ]
    assert files
    for path in files:
        schema.validate(yaml.safe_load(path.read_text()))
    assert not schema.is_valid({"source": "a", "tools": {"a": {"operaton": "b"}}})


def test_a_variable_is_not_needed_where_a_keyword_replaces_it_or_nothing_is_sent(api, write, load):
    assert load(write("base_url: ${TOOLCUT_TEST_UNSET}/v1")).call_sync("list_labels", {"owner": "o"}).status == "ok"
    with toolcut.load(
        write(f"base_url: {api.url}\nheaders: {{X-A: '${{TOOLCUT_TEST_UNSET}}'}}"), offline=True
    ) as tools:
        assert "offline" in tools.call_sync("list_labels", {"owner": "o"}).error["message"]
