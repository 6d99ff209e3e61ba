"""A person sees what a write changes, and what they approved still holds when it is sent."""

import json
import time
from base64 import b64encode

import pytest
from aiohttp import web

from tests.support.api import reply
from tests.support.specs import obj, openapi, operation, parameter

ID = parameter("id", "path", "integer")
FIELDS = obj(title="string", text="string", password="string", assignees="array", milestone="integer", config="object")
SPEC = openapi(
    {
        "/issues": {"get": operation("listIssues"), "post": operation("createIssue", body=FIELDS)},
        "/issues/{id}": {
            "get": operation("getIssue", ID),
            "patch": operation("editIssue", ID, body=FIELDS),
            "put": operation("replaceIssue", ID, body=FIELDS),
            "delete": operation("deleteIssue", ID),
        },
    }
)
LINES = "".join(f"option{number} = {number}\n" for number in range(200))


@pytest.fixture
def issue(api):
    """The server's one issue, which a test may change."""
    state = {
        "id": 7,
        "title": "Crash",
        "text": "",
        "password": "hunter22",
        "assignees": [{"id": 1, "login": "ada"}, {"id": 2, "login": "bob"}],
        "milestone": {"id": 3, "title": "v1"},
        "config": {"retries": 3, "host": "db"},
        "comment_count": 0,
    }
    api.answer(lambda request: state if state else web.Response(status=404))
    return state


def changes(tools, name="edit_issue", **arguments):
    return tools.call_sync(name, {"id": 7, **arguments}).staged.details["changes"]


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"title": "Hang", "milestone": 3}, ['title: "Crash" -> "Hang"']),
        ({"assignees": ["ada", "eve"]}, ['REMOVES from assignees: "bob"', 'assignees: adds "eve"']),
        ({"assignees": []}, ['REMOVES from assignees: "ada", "bob"']),
        ({"milestone": 4}, ["milestone: 3 -> 4"]),
        (
            {"config": {"retries": 5}},
            ['MAY ERASE config.host, which is left out and is now "db"', "config.retries: 3 -> 5"],
        ),
        ({"password": "swordfish"}, ["password: a secret changes"]),
        ({"title": "a\nREMOVES nothing"}, ['title: "Crash" -> "a\\nREMOVES nothing"']),
    ],
    ids=json.dumps,
)
def test_the_prompt_shows_each_value_before_and_after(load, issue, arguments, lines):
    assert changes(load(SPEC), **arguments) == lines


@pytest.mark.parametrize("encode", [str, lambda text: b64encode(text.encode()).decode()], ids=["text", "base64"])
def test_long_text_gets_a_short_diff(load, issue, encode):
    issue["text"] = encode(LINES)
    changed = encode(LINES.replace("option99 = 99", "option99 = 0"))
    assert changes(load(SPEC), text=changed) == ['text line 100: "option99 = 99" -> "option99 = 0"']


def test_json_in_a_string_is_compared_as_data_without_its_secrets(load, issue):
    issue["text"] = json.dumps({"db": {"port": 1, "password": "hunter22"}, "old": True})
    lines = changes(load(SPEC), text=json.dumps({"db": {"port": 2, "password": "swordfish"}}, indent=2))
    assert lines == ["REMOVES text.old, now true", "text.db.port: 1 -> 2", "text.db.password: a secret changes"]


def test_a_put_and_a_deletion_name_what_goes(load, issue):
    tools = load(SPEC)
    assert 'MAY ERASE assignees, which is left out and is now ["ada","bob"]' in changes(
        tools, "replace_issue", title="a"
    )
    question = str(tools.call_sync("delete_issue", {"id": 7}).staged)
    assert 'Changes:\n  REMOVES {"id":7,"title":"Crash"}' in question
    assert "hunter22" not in str(changes(tools, "replace_issue", title="a"))


def test_the_prompt_finds_fields_under_attributes_and_follows_a_patch_in_one(api, load):
    api.answer({"data": {"id": 7, "attributes": {"title": "Crash", "config": {"retries": 3}}}})
    body = obj(title="string", config="array")
    methods = {"get": operation("getIssue", ID), "patch": operation("editIssue", ID, body=body)}
    patch = [{"op": "replace", "path": "/retries", "value": 5}]
    lines = changes(load(openapi({"/issues/{id}": methods})), title="Hang", config=patch)
    assert lines == ['title: "Crash" -> "Hang"', "config.retries: 3 -> 5"]


UNCHECKED = "These are not in the current state, so they go unchecked: "


@pytest.mark.parametrize(
    ("state", "lines"),
    [
        ({"id": 7}, [f'{UNCHECKED}["title","milestone"]']),
        ({"id": 7, "title": "Hang"}, ['These stay as they are: ["title"]', f'{UNCHECKED}["milestone"]']),
    ],
)
def test_the_prompt_calls_unchanged_only_what_it_has_compared(api, load, state, lines):
    api.answer(state)
    assert changes(load(SPEC), title="Hang", milestone=4) == lines


def test_the_model_sees_nothing_beyond_fields(load, issue):
    entries = {"get": {"operation": "getIssue", "fields": ["id"]}, "edit": {"operation": "editIssue"}}
    result = load(SPEC, tools=entries).call_sync("edit", {"id": 7, "title": "Hang"})
    assert "Crash" in str(result.staged) and "Crash" not in result.text


@pytest.mark.parametrize(
    ("name", "arguments", "meanwhile", "is_sent"),
    [
        ("edit_issue", {"title": "Hang"}, {"title": "Slow"}, False),
        ("edit_issue", {"assignees": ["ada"]}, {"assignees": [{"id": 9, "login": "eve"}]}, False),
        ("replace_issue", {"title": "Hang"}, {"text": "New notes"}, False),
        ("delete_issue", {}, {"title": "Keep this"}, False),
        ("edit_issue", {"title": "Hang"}, {"text": "Another field"}, True),
        ("edit_issue", {"title": "Hang"}, {"title": "Hang"}, False),
        ("delete_issue", {}, {"comment_count": 4, "milestone": {"id": 3, "title": "v1", "open": 2}}, True),
    ],
)
def test_nothing_is_sent_if_a_replaced_value_has_changed(api, load, issue, name, arguments, meanwhile, is_sent):
    key = load(SPEC).call_sync(name, {"id": 7, **arguments}).confirmation["confirmation_method"]["params"]
    issue.update(meanwhile)
    result = load(SPEC).call_sync("confirm_call", key, approve=lambda _: True)
    assert (result.error["code"] if result.is_error else "ok", len(api.writes)) == (
        ("ok", 1) if is_sent else ("CONFLICT", 0)
    )


CLOCKS = {
    "fraction": time.monotonic,
    "whole seconds": lambda: int(time.monotonic()),
    "duration": lambda: f"PT{time.monotonic():.3f}S",
    "nested": lambda: {"phase": "late", "by": time.monotonic()},
}


@pytest.mark.parametrize("read_clock", CLOCKS.values(), ids=CLOCKS)
@pytest.mark.parametrize(("meanwhile", "outcome"), [({}, ("ok", 1)), ({"total": 11}, ("CONFLICT", 0))])
def test_a_clock_in_the_reply_is_no_change_and_hides_none(api, load, issue, read_clock, meanwhile, outcome):
    issue["total"] = 10
    api.answer(lambda request: {**issue, "lateness": read_clock()})

    def approve(staged):
        time.sleep(1 if isinstance(read_clock(), int) else 0.01)
        issue.update(meanwhile)
        return True

    result = load(SPEC).call_sync("delete_issue", {"id": 7}, approve=approve)
    assert (result.error["code"] if result.is_error else "ok", len(api.writes)) == outcome


def test_a_put_does_not_bring_back_what_was_removed_meanwhile(api, load, issue):
    result = load(SPEC).call_sync("replace_issue", {"id": 7, "title": "a"}, approve=lambda _: issue.clear() or True)
    assert (result.error["code"], api.writes) == ("CONFLICT", [])


def test_a_write_goes_on_if_its_state_cannot_be_read(api, load):
    api.answer(reply(403, {}), {"id": 7})
    asked = []
    result = load(SPEC).call_sync(
        "edit_issue", {"id": 7, "title": "a"}, approve=lambda each: asked.append(each) or True
    )
    assert result.status == "ok" and "could not be read" in str(asked[0])


@pytest.mark.parametrize(
    ("name", "arguments", "settings"),
    [
        ("edit_issue", {"id": 7}, {"preview": False}),
        ("edit_issue", {"id": 7}, {"tools": {"edit_issue": {"operation": "editIssue"}}}),
        ("edit_issue", {"id": 7}, {"scopes": {"few": ["edit_issue"]}, "scope": "few"}),
        ("create_issue", {}, {"limits": {"undo_for": 0}}),
    ],
)
def test_nothing_is_read_without_leave_or_need(api, load, name, arguments, settings):
    load(SPEC, **settings).call_sync(name, {**arguments, "title": "a"}, approve=lambda _: True)
    assert len(api.seen) == 1
