"""A store that 0.1.0 wrote opens whole, and each call that it staged confirms once."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

import toolcut
from tests.release.library import ADA, BOOKS, NEW_TOKEN, SETTINGS
from tests.safety.notes import outcome
from tests.servers.postgresql import running_postgresql
from tests.support.outside import ROOT
from tests.support.specs import openapi, operation, parameter
from toolcut.cli import main


@pytest.fixture
def tools(clock, library):
    with toolcut.load(SETTINGS, transport=library, clock=clock) as toolset:
        yield toolset


def confirm(tools, key, **options):
    return tools.call_sync("confirm_call", {"idempotency_key": key}, **{"context": ADA, **options})


def agree(_):
    return True


@pytest.mark.parametrize(
    ("name", "approve", "write"),
    [
        ("create", None, ("POST", "/books", {"title": "Emma"})),
        ("clear", None, ("PATCH", "/books/3", {"shelfMark": None})),
        ("rebind", agree, ("POST", "/books/4/rebind", None)),
        ("delete", agree, ("DELETE", "/books/5", None)),
        ("approved", None, ("DELETE", "/books/6", None)),
        ("half_done", None, ("PATCH", "/books/2", {"shelfMark": "S-12"})),
        ("repeat", None, ("POST", "/books", {"title": "Lost"})),
    ],
)
def test_a_staged_call_confirms_once(tools, record, library, name, approve, write):
    results = [confirm(tools, record["keys"][name], approve=approve) for _ in range(2)]
    assert ([*map(outcome, results)], library.writes) == (["ok", "already_processed"], [write])


def test_a_staged_call_is_still_its_owners_alone(tools, record, library):
    keys = record["keys"]
    assert outcome(confirm(tools, keys["create"], context={"user": "bob"})) == "NOT_FOUND"
    assert outcome(confirm(tools, keys["scoped"])) == "NOT_FOUND"
    assert outcome(confirm(tools, keys["delete"])) == "APPROVAL_REQUIRED"
    assert library.writes == []
    assert outcome(confirm(tools.scoped("desk"), keys["scoped"])) == "ok"


def test_what_had_ended_is_not_sent_again(tools, record, library):
    done = confirm(tools, record["keys"]["done"])
    resumed = tools.call_sync("add_title", {"title": "Once"}, context={**ADA, "intent": "order-7"})
    assert (done.status, done.data["title"], resumed.status) == ("already_processed", "Ulysses", "already_processed")
    assert (outcome(confirm(tools, record["keys"]["cancelled"])), library.writes) == ("DECLINED", [])


def test_a_call_with_an_unknown_outcome_is_not_repeated_by_rule(tools, library):
    again = tools.call_sync("add_title", {"title": "Lost"}, context=ADA, approve=agree)
    assert (again.status, library.writes) == ("pending_confirmation", [])
    assert "may have taken effect" in again.confirmation["details"]["warning"]


@pytest.mark.parametrize(("name", "first"), [("cursor", 6), ("cursor_inside_page", 3)])
def test_a_cursor_leads_to_the_end_of_its_list(tools, record, name, first):
    ids, cursor = [], record["keys"][name]
    while cursor:
        page = tools.call_sync("list_books", {"cursor": cursor}, context=ADA).data
        ids += [book["id"] for book in page["items"]]
        cursor = page.get("next_cursor")
    assert (ids, page["has_more"]) == (list(range(first, 13)), False)


def test_a_stored_reply_a_job_and_a_secret_can_be_read(tools, record, library, clock):
    keys, library.export_status = record["keys"], "succeeded"
    blurb = tools.call_sync("read_result", {"result_id": keys["result"], "select": "items[1].blurb"}, context=ADA)
    job = tools.call_sync("check_job", {"job_id": keys["job"]}, context=ADA)
    secrets = [CliRunner().invoke(main, ["secret", keys["secret"]], obj=clock).stdout for _ in range(2)]
    assert (blurb.data, job.data["status"], secrets) == (BOOKS[1]["blurb"], "succeeded", [f"{NEW_TOKEN}\n", ""])


def test_the_audit_trail_and_the_waiting_calls_are_listed(record, clock):
    log, pending = (CliRunner().invoke(main, [command, "--json"], obj=clock).stdout for command in ("log", "pending"))
    approval = next(event for event in json.loads(log) if event["actor"] == "grace")
    assert (approval["key"], approval["event"]) == (record["keys"]["approved"], "approved")
    assert len(json.loads(pending)) == 8


@pytest.mark.real
def test_a_postgresql_store_opens_too(released, library, tmp_path):
    with running_postgresql() as server:
        command = [sys.executable, "-m", "tests.release.write_files", tmp_path, server.url]
        subprocess.run(command, cwd=ROOT, env={**os.environ, "PYTHONPATH": str(released / "src")}, check=True)
        keys = json.loads((tmp_path / "record.json").read_text())["keys"]
        with toolcut.load(SETTINGS, transport=library, store=server.url) as tools:
            repeat = tools.call_sync("add_title", {"title": "Lost"}, context=ADA, approve=agree)
            results = [confirm(tools, keys["create"]) for _ in range(2)]
    assert [*map(outcome, [repeat, *results])] == ["pending_confirmation", "ok", "already_processed"]
    assert library.writes == [("POST", "/books", {"title": "Emma"})]


def test_a_store_from_a_later_release_is_refused(record, home):
    with closing(sqlite3.connect(home / "store.db")) as database, database:
        database.execute("UPDATE toolcut_version SET version = 99")
    refused = CliRunner().invoke(main, ["pending"])
    assert (refused.exit_code, "from a newer toolcut" in refused.stderr) == (2, True)


STAGE = """
import json, sys, toolcut
spec, url, name = json.loads(sys.argv[1])
print(toolcut.load(spec, base_url=url).call_sync(name, {"note_id": 7}).staged.key)
"""


def test_a_call_staged_under_a_name_that_has_changed_confirms_once(released, api, load):
    note_id = parameter("note_id", "path", "integer")
    spec = openapi({"/notes/{note_id}": {"patch": operation("update_one_notes__note_id__patch", note_id)}})
    environment = {**os.environ, "PYTHONPATH": str(released / "src")}

    def run_release(code, *given):
        command = [sys.executable, "-c", code, json.dumps([spec, api.url, *given])]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()

    old_name = run_release("import json, sys, toolcut; print(toolcut.load(json.loads(sys.argv[1])[0]).tools[0].name)")
    key = run_release(STAGE, old_name)
    tools = load(spec)
    assert tools.find(old_name) is None
    results = [confirm(tools, key, context={}, approve=agree) for _ in range(2)]
    assert ([*map(outcome, results)], len(api.writes)) == (["ok", "already_processed"], 1)
