import codecs
import json
from pathlib import Path

import pytest
import yaml

import toolcut

FILE = Path("toolcut.yaml")
BEFORE = """# Café tools
source: api.json   # kept
tools:
    # The first.
    findTickets:
        operation: GET /projects/{project}/tickets
        arguments:
            query: {from: q}
            project: {context: team}

    getTicket:
        operation: GET /projects/{project}/tickets/{number}
        arguments: {project: {context: team}}
        # level: 1
"""
AFTER = """
# About limits.
limits: {deadline: 5}
"""


def names():
    with toolcut.load(FILE, offline=True) as toolset:
        return [tool.name for tool in toolset.tools]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"), [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")]
)
def test_every_byte_is_kept_and_the_conventions_are_followed(run, newline, mark, encoding):
    before, after = (text.replace("\n", newline).encode(encoding) for text in (BEFORE, AFTER))
    FILE.write_bytes(mark + before + after)
    FILE.chmod(0o640)
    assert run("add", "commentList").exit_code == 0
    content = FILE.read_bytes()
    assert content.startswith(mark + before)
    assert content.endswith(after)
    assert FILE.stat().st_mode & 0o777 == 0o640
    added = content[len(mark + before) : -len(after)].decode(encoding).split(newline)
    assert (added[0], *added[2:4]) == (
        "",
        "    findTicketComments:",
        "        operation: GET /projects/{project}/tickets/{number}/comments",
    )
    assert "        arguments: {project: {context: team}, query: {from: q}}" in added
    assert names() == ["findTickets", "getTicket", "findTicketComments"]


@pytest.mark.parametrize(
    "text",
    [
        "source: api.json\ntools:\n  a: {operation: ticketGet}",
        "source: api.json\ntools: {a: {operation: ticketGet}, }  # flow\n",
        "tools:\n  a:\n    operation: ticketGet\n    use_when: |\n      One.\n      # Two.\nsource: api.json\n",
        "---\nsource: api.json\ntools:\n  a:\n    operation: ticketGet\n...\n",
        "source: api.json\ntools: {}\n",
        "source: api.json\ntools:  # none yet\ninclude: {tags: [projects]}\n",
        "source: api.json\ninclude: {tags: [projects]}",
        "{source: api.json, include: {tags: [projects]}}",
        "source: api.json\nbase_url: ${UNSET_URL}\ntools:\n  a: {operation: ticketGet}\n",
    ],
)
def test_any_layout_gains_just_that_tool(run, text):
    FILE.write_text(text)
    before = names()
    assert run("add", "PATCH /projects/{project}/tickets/{number}").exit_code == 0
    assert sorted(names()) == sorted([*before, "update_ticket"])


def test_a_file_that_selected_everything_still_does(run):
    FILE.write_text("source: api.json\n")
    before = names()
    run("add", "edit_ticket")
    assert set(names()) ^ set(before) == {"edit_ticket", "update_ticket"}


def test_json_stays_json(run):
    Path("toolcut.json").write_text(json.dumps({"source": "api.json", "tools": {"a": {"operation": "ticketGet"}}}))
    run("add", "toolcut.json", "ticketList", "--name", "tickets")
    assert json.loads(Path("toolcut.json").read_text())["tools"]["tickets"]["operation"] == "ticketList"


def test_a_copied_setting_keeps_its_variable(run, monkeypatch):
    monkeypatch.setenv("PROJECT", "s3cret")
    pinned = {"project": {"value": "${PROJECT}"}}
    tools = {
        name: {"operation": name, "arguments": json.loads(json.dumps(pinned))} for name in ("ticketGet", "ticketEdit")
    }
    FILE.write_text(yaml.safe_dump({"source": "api.json", "tools": tools}))
    run("add", "ticketDelete", "--name", "drop")
    assert yaml.safe_load(FILE.read_text())["tools"]["drop"]["arguments"] == pinned


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ticketEdti"], "ticketEdit"),
        (["ticketGet"], "a already calls"),
        (["ticketList", "--name", "a"], "already has a tool named"),
        (["ticketList", "--name", "confirm_call"], "is taken"),
        (["ticketDelete"], "read-only"),
        (["api.json", "ticketList"], "no toolcut.yaml"),
        (["GET", "/projects"], "needs quotes"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(run, arguments, cause):
    FILE.write_text(text := "source: api.json\nread_only: true\ntools:\n  a: {operation: ticketGet}\n")
    result = run("add", *arguments)
    assert (result.exit_code, FILE.read_text()) == (2, text)
    assert cause in result.stderr


def test_a_guessed_name_is_answered_with_the_closest_routes(run):
    run("init", "api.json", "--for", "list milestones")
    refusal = run("add", "removeProject")
    assert refusal.exit_code == 2
    assert "closest in meaning: 'DELETE /projects/" in refusal.stderr
