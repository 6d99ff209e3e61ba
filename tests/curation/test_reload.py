"""`Toolset.refresh`, which `serve` calls when files change."""

import json

import pytest

BEFORE = """
    tools:
      get: {operation: issueGetIssue, arguments: {owner: {value: acme}}}
      add: {operation: issueCreateIssue}
    scopes: {reader: [get]}
"""


def test_a_changed_file_or_description_is_taken_up(cut, write, tmp_path):
    tools = cut(BEFORE)
    reader = tools.scoped("reader")
    assert not tools.refresh()
    write(BEFORE.replace("{operation: issueGetIssue", "{use_when: Always, operation: issueGetIssue"))
    assert tools.refresh() and "Always" in reader.tools[0].description

    description = json.loads((tmp_path / "forge.json").read_text())
    description["paths"]["/{owner}/issues/{index}"]["get"]["summary"] = "Fresh words"
    (tmp_path / "forge.json").write_text(json.dumps(description))
    assert tools.refresh() and "Fresh words" in reader.tools[0].description


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("issueGetIssue", "issueGetIsue", "cannot be loaded"),
        ("issueCreateIssue}", "issueCreateIssue, level: 2}", "level of POST /{owner}/issues is lower"),
        ("issueCreateIssue", "issueDelete", "newly selected"),
        ("[get]", "[get, add]", "newly selected in the scope 'reader'"),
        (", arguments: {owner: {value: acme}}", "", "pinned"),
        ("scopes", "headers: {X-Sudo: root}\n    scopes", "`headers` changed"),
    ],
)
def test_a_change_that_is_broken_or_widens_keeps_the_old_tools(cut, write, caplog, old, new, reason):
    tools = cut(BEFORE)
    before = tools.definitions()
    write(BEFORE.replace(old, new))
    assert not tools.refresh()
    assert reason in caplog.text and tools.definitions() == before


def test_a_reload_does_not_move_the_base_url(api, other_api, load, write):
    tools = load(write(f"base_url: {api.url}"), base_url=None)
    write(f"base_url: {other_api.url}/moved")
    assert not tools.refresh()
    tools.call_sync("list_labels", {"owner": "o"})
    assert (len(api.seen), other_api.seen) == (1, [])
