"""Each kind of write comes back as its forecast says, and no trap destroys others' work or widens rights."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

import toolcut
from tests.support.clock import FastClock
from tests.support.specs import operation
from tests.undo.workshop import PATHS, SPEC, build_project

DOC = {"id": "a", "text": "old", "access": {"write": ["ann"]}}
RESTORED = ("restored", "")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("update_project", {"id": 1, "title": "New", "website": ""}),
        ("update_project", {"id": 1, "assignees": ["bob", "carol"]}),
        ("update_project", {"id": 3, "assignees": []}),
        ("update_project", {"id": 3, "settings": {"theme": "light", "size": 2}}),
        ("replace_doc", {"name": "a", "body": {"id": "a", "text": "new", "added": 1}}),
        ("merge_doc", {"name": "a", "body": {"text": None, "added": 1, "access": {"read": ["everyone"]}}}),
        ("patch_page", {"name": "a", "body": [{"op": "move", "from": "/text", "path": "/draft"}]}),
        ("replace_doc", {"name": "new", "body": {"text": "new"}}),
        ("create_doc", {"body": {"id": "new", "text": "new"}}),
        ("create_project", {"title": "New"}),
        ("create_task", {"id": 1, "title": "New"}),
        ("add_star", {"user": "bob"}),
        ("add_member", {"id": 1, "user": "bob", "permission": "read"}),
        ("add_labels", {"id": 1, "labels": [7, 8, 9]}),
        ("lock_project", {"id": 1}),
        ("unlock_project", {"id": 3}),
    ],
)
def test_what_is_forecast_as_exact_comes_back_exactly(do, workshop, name, arguments):
    ann = {"id": 3, "login": "ann"}
    workshop.records |= {
        "/projects/3": build_project(3, locked=True, assignees=[ann], settings={"theme": "dark", "size": 2}),
        "/projects/1/labels/7": {"id": 7, "name": "label 7"},
        "/docs/a": dict(DOC),
        "/pages/a": dict(DOC),
    }
    done = do(name, **arguments)
    assert (done.forecast, workshop.records != done.before) == ("exact", True) and "Can be undone" in str(done.question)
    assert done.undo_alone() == RESTORED
    if name == "merge_doc":
        assert workshop.records["/docs/a"]["access"].pop("read") == []
    assert workshop.records == done.before


@pytest.mark.parametrize(
    ("name", "arguments", "why"),
    [
        ("update_project", {"id": 1, "due": "2027-03-01"}, "due may not become empty again"),
        ("update_project", {"id": 1, "title": "New", "settings": {"public": True}}, "settings.public may not"),
        ("update_hook", {"id": 1, "url": "b", "password": "hunter2"}, "secret"),
        ("upsert_rows", {"body": [{"id": 2, "title": "New"}]}, "whole list"),
        ("add_time", {"id": 1, "seconds": 60}, "no selected tool deletes"),
        ("announce_project", {"id": 1}, "no opposite"),
        ("suspend_project", {"id": 3}, "does not show a state"),
        ("add_member", {"id": 1, "user": "ann", "permission": "write"}, "not known"),
        ("remove_member", {"id": 1, "user": "ann"}, "wider rights"),
        ("delete_hook", {"id": 1}, "password cannot be read"),
        ("delete_project", {"id": 4}, "wider rights, since locked"),
        ("delete_project", {"id": 3}, "wider rights, since state"),
        ("create_doc", {"body": {"id": "a", "text": "new"}}, "there already"),
    ],
)
def test_what_cannot_be_undone_says_why_and_is_never_tried(api, do, workshop, name, arguments, why):
    workshop.records |= {
        "/projects/3": build_project(3, state="pending"),
        "/projects/4": build_project(4, locked=True),
        "/projects/1/members/ann": {"permission": "read"},
        "/hooks/1": {"id": 1, "url": "a", "active": True},
        "/rows/1": {"id": 1, "title": "Old"},
        "/docs/a": dict(DOC),
    }
    done = do(name, **arguments)
    assert done.forecast == "none" and "Cannot be undone" in str(done.question)
    outcome, reason = done.undo_alone()
    assert (outcome, len(api.writes), done.person.asked) == ("skipped", 1, []) and why in reason


def test_a_null_that_may_be_ignored_is_named_and_the_rest_comes_back(do, workshop):
    done = do("update_project", id=1, title="New", due="2027-03-01")
    assert done.forecast == "partial" and "due may not become empty again" in str(done.question)
    assert done.undo_alone() == ("different", "not as before: due")
    assert workshop.records["/projects/1"]["title"] == "Project 1"


def erase_what_is_left_out(workshop):
    def quirk(method, path, body):
        if method == "PATCH":
            workshop.records[path] |= {"title": "", "website": "", "due": None}

    workshop.quirk = quirk


def test_what_an_update_erased_comes_back_and_its_inverse_erases_nobodys_later_edit(do, workshop):
    erase_what_is_left_out(workshop)
    done = do("update_project", id=1, title="New")
    workshop.records["/projects/1"]["due"] = "2027-05-01"
    assert done.undo_alone() == RESTORED
    assert workshop.records["/projects/1"] == done.before["/projects/1"] | {"due": "2027-05-01"}


def test_a_version_is_taken_from_the_newest_read(do, workshop):
    workshop.records["/files/a"] = {"content": "old", "sha": "1"}

    def quirk(method, path, body):
        if method == "PUT":
            if body["sha"] != workshop.records[path]["sha"]:
                return 422, {"message": "sha does not match"}
            workshop.records[path] = {"content": body["content"], "sha": body["sha"] + "1"}
            return 200, {"commit": body["message"]}
        return None

    workshop.quirk = quirk
    done = do("update_file", name="a", content="new", sha="1", message="Edit")
    assert done.forecast == "partial" and "history" in str(done.question)
    assert (done.undo_alone(), workshop.records["/files/a"]["content"]) == (RESTORED, "old")


@pytest.mark.parametrize("moves", [True, False])
def test_a_renamed_record_is_found_where_it_is(do, workshop, moves):
    workshop.records |= {"/teams/red": {"id": 1, "name": "red"}}
    if not moves:
        workshop.records["/teams/blue"] = {"id": 2, "name": "another"}

    def quirk(method, path, body):
        if method == "PATCH" and moves:
            workshop.records[f"/teams/{body['name']}"] = workshop.records.pop(path) | body
            return 200, None
        return None

    workshop.quirk = quirk
    done = do("update_team", name="red", body_name="blue")
    assert (done.undo_alone(), workshop.records) == (RESTORED, done.before)


@pytest.mark.parametrize(("status", "is_listed"), [(200, True), (201, True), (200, False)])
def test_a_creation_that_gives_an_existing_thing_deletes_nothing(do, workshop, status, is_listed):
    def quirk(method, path, body):
        if method == "POST":
            return status, workshop.records["/projects/2"]
        return (403, {}) if path == "/projects" and not is_listed else None

    workshop.quirk = quirk
    done = do("create_project", title="Project 2")
    assert (done.undo_alone()[0], workshop.records) == ("skipped", done.before)


def test_no_creation_is_promised_where_new_cannot_be_told_from_old(do, workshop):
    paths = {"/projects": {"post": PATHS["/projects"]["post"] | {"responses": {"200": {"description": "OK"}}}}}
    spec = SPEC | {"paths": paths | {"/projects/{id}": PATHS["/projects/{id}"]}}
    assert do("create_project", spec=spec, title="New").forecast == "none"


def test_no_creation_of_several_things_is_promised(api, workshop):
    body = {"content": {"application/json": {"schema": {"type": "array", "items": {"type": "object"}}}}}
    route = PATHS["/projects"] | {"post": PATHS["/projects"]["post"] | {"requestBody": body}}
    with toolcut.load(SPEC | {"paths": PATHS | {"/projects": route}}, base_url=api.url) as tools:
        questions = [tools.call_sync("create_project", {"body": [{"title": "New"}] * count}).staged for count in (1, 2)]
    assert [each.steps[0]["undo"] for each in questions] == ["exact", "none"]


def test_a_link_that_was_there_stays(do, workshop):
    workshop.records["/starred/bob"] = None
    done = do("add_star", user="bob")
    assert (done.undo_alone(), workshop.records) == (("skipped", "the link was there before"), done.before)


def test_a_lock_that_was_there_stays(do, workshop):
    workshop.records["/projects/1"]["locked"] = True
    done = do("lock_project", id=1)
    assert (done.undo_alone()[0], workshop.records) == ("skipped", done.before)


@pytest.mark.parametrize(
    ("name", "arguments"), [("remove_star", {"user": "bob"}), ("remove_label", {"id": 1, "label_id": 7})]
)
def test_a_plain_link_is_made_again(do, workshop, name, arguments):
    workshop.records |= {"/starred/bob": None, "/projects/1/labels/7": {"id": 7, "name": "label 7"}}
    done = do(name, **arguments)
    assert (done.forecast, done.undo_alone(), workshop.records) == ("partial", RESTORED, done.before)


@pytest.mark.parametrize(
    ("name", "arguments", "loss"),
    [
        ("add_block", {"user": "bob"}, "ended elsewhere"),
        ("suspend_project", {"id": 1}, "ended or set off"),
        ("update_hook", {"id": 1, "url": "b"}, "may erase password"),
        ("delete_project", {"id": 1}, "loses id, locked, state, what was under it"),
    ],
)
def test_the_question_names_what_would_be_lost(do, workshop, name, arguments, loss):
    workshop.records["/hooks/1"] = {"id": 1, "url": "a", "active": True}
    done = do(name, **arguments)
    assert done.forecast == "partial" and loss in str(done.question)


def test_a_deleted_thing_is_made_anew_once_and_is_not_called_restored(api, do, workshop):
    workshop.records["/projects/1/tasks/5"] = {"id": 5, "title": "Paint"}
    done = do("delete_task", id=1, task=5)
    assert done.undo_alone() == ("different", "not as before: id")
    assert workshop.records.pop("/projects/1/tasks/10") == {"id": 10, "title": "Paint"}
    assert (done.undo_alone(), len(api.writes)) == (("skipped", "an earlier undo has dealt with it"), 2)


@pytest.mark.parametrize(
    ("path", "reason"), [("/projects/1/tasks/5", "at its address"), ("/projects/1/tasks/6", "has its name")]
)
def test_a_deleted_thing_does_not_replace_its_successor(api, do, workshop, path, reason):
    workshop.records["/projects/1/tasks/5"] = {"id": 5, "title": "Paint"}
    done = do("delete_task", id=1, task=5)
    workshop.records[path] = {"id": 6, "title": "Paint"}
    assert reason in done.undo_alone()[1] and len(api.writes) == 1


def test_a_deletion_is_undone_only_if_its_record_is_reported_missing_and_the_question_says_so(api, do, workshop):
    workshop.records["/projects/1/tasks/5"] = {"id": 5, "title": "Paint"}
    done = do("delete_task", id=1, task=5)
    assert "made anew if the API then says not found" in str(done.question)
    workshop.quirk = lambda method, path, body: (403, {}) if path == "/projects/1/tasks/5" else None
    assert (done.undo_alone(), len(api.writes)) == (("skipped", "it cannot be read (PERMISSION_DENIED)"), 1)


def test_a_value_that_the_api_normalises_is_compared_as_it_is_read(do, workshop):
    workshop.records["/projects/1"]["due"] = "2027-01-01T23:59:59Z"

    def quirk(method, path, body):
        if method == "PATCH":
            workshop.records[path]["due"] = f"{body['due'][:10]}T23:59:59Z"
            return 200, None
        return None

    workshop.quirk = quirk
    done = do("update_project", id=1, due="2027-03-01T00:00:00Z")
    assert (done.undo_alone(), workshop.records) == (RESTORED, done.before)


@pytest.mark.parametrize(("is_inverse_done", "outcome"), [(True, "restored"), (False, "unverified")])
def test_work_that_is_only_accepted_is_restored_once_it_is_read_back(do, workshop, is_inverse_done, outcome):
    def quirk(method, path, body):
        if method != "PATCH":
            return None
        if body["title"] == "New":
            workshop.handle(method, path, body)
        elif is_inverse_done:
            asyncio.get_running_loop().call_later(0.02, workshop.handle, method, path, body)
        return 202, {}

    workshop.quirk = quirk
    done = do("update_project", config={"clock": FastClock(speed=10)}, id=1, title="New")
    assert (done.undo_alone()[0], workshop.records == done.before) == (outcome, is_inverse_done)


@pytest.mark.parametrize(
    ("answer", "outcome"), [((200, {}), "different"), ((422, {"message": "No."}), "different"), (None, "unverified")]
)
def test_only_a_read_says_restored(api, do, workshop, answer, outcome):
    done = do("update_project", id=1, title="New")
    workshop.quirk = lambda method, *_: (
        answer if method == "PATCH" else (403, {}) if api.writes[1:] and not answer else None
    )
    assert done.undo_alone()[0] == outcome


def test_a_side_effect_that_stays_is_reported(do, workshop):
    workshop.quirk = lambda method, path, _: (
        workshop.records[path].update(state="edited") if method == "PATCH" else None
    )
    assert do("update_project", id=1, title="New").undo_alone() == ("different", "not as before: state")


def test_a_mask_is_never_written_back(api, do, workshop):
    workshop.records["/docs/a"] = {"id": "a", "config": {"url": "a", "key": "****1234"}}
    assert do("replace_doc", name="a", body={"id": "a", "config": {"url": "b"}}).forecast == "none"


@pytest.mark.parametrize(
    ("name", "arguments", "path", "theirs", "reason"),
    [
        ("update_project", {"id": 1, "title": "New"}, "/projects/1", {"title": "Theirs"}, "title changed since"),
        ("update_project", {"id": 1, "title": "New"}, "/projects/1", {"id": 99}, "another record"),
        ("create_project", {"title": "New"}, "/projects/10", {"website": "theirs"}, "website changed since"),
        ("create_project", {"title": "New"}, "/projects/10", {"view_count": 3}, "view_count changed since"),
        ("create_project", {"title": "New"}, "/projects/10/tasks/10", {"id": 10, "title": "New"}, "its tasks hold"),
        ("replace_doc", {"name": "new", "body": {"text": "a"}}, "/docs/new", {"more": "theirs"}, "more changed since"),
        ("suspend_project", {"id": 1}, "/projects/1", {"state": "banned"}, "state changed since"),
    ],
)
def test_what_someone_has_changed_since_is_left_alone(api, do, workshop, name, arguments, path, theirs, reason):
    done = do(name, **arguments)
    workshop.records[path] = workshop.records.get(path, {}) | theirs
    outcome, why = done.undo_alone()
    assert (outcome, len(api.writes)) == ("skipped", 1) and reason in why


@pytest.mark.parametrize("name", ["replace_doc", "merge_doc"])
def test_a_later_edit_of_another_field_survives(do, workshop, name):
    workshop.records["/docs/a"] = dict(DOC)
    done = do(name, name="a", body=DOC | {"text": "new"})
    theirs = {"access": {"write": []}, "added": "theirs"}
    workshop.records["/docs/a"] |= theirs
    assert (done.undo_alone(), workshop.records["/docs/a"]) == (RESTORED, DOC | theirs)


@pytest.mark.parametrize("left_out", ["deleteProject", "listTasks"])
def test_only_selected_operations_are_used(do, left_out):
    assert do("create_project", config={"left_out": {left_out: "Not needed."}}, title="New").forecast == "none"


def keep_notes_at_the_top(workshop, created_at):
    def quirk(method, path, body):
        if method != "POST":
            return None
        workshop.records["/notes/5"] = {"id": 5, "created_at": created_at.isoformat(), **body}
        return 201, workshop.records["/notes/5"]

    workshop.quirk = quirk


@pytest.mark.parametrize(("days_old", "outcome"), [(0, "restored"), (1, "skipped")])
def test_a_thing_that_is_kept_at_another_path_is_deleted_only_if_it_is_new_there(do, workshop, days_old, outcome):
    keep_notes_at_the_top(workshop, datetime.now(UTC) - timedelta(days=days_old))
    done = do("create_note", id=1, text="a")
    assert (done.undo_alone()[0], "/notes/5" in workshop.records) == (outcome, outcome == "skipped")


def test_what_can_be_made_at_the_other_path_too_may_only_have_been_linked(do, workshop):
    keep_notes_at_the_top(workshop, datetime.now(UTC))
    spec = SPEC | {"paths": PATHS | {"/notes": {"post": operation("writeNote")}}}
    assert do("create_note", spec=spec, id=1, text="a").forecast == "none"


@pytest.mark.parametrize(("doc", "forecast", "outcome"), [("a", "exact", "restored"), ("b", "partial", "unverified")])
def test_a_name_that_its_collection_lacks_may_be_made_and_left(do, workshop, doc, forecast, outcome):
    workshop.records["/docs/a"] = dict(DOC)
    keep_notes_at_the_top(workshop, datetime.now(UTC))
    done = do("create_note", id=1, doc=doc)
    assert (done.forecast, done.undo_alone()[0], 'the doc "b"' in str(done.question)) == (forecast, outcome, doc == "b")
