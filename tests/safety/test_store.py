"""The store under a lock, a frozen server, a fork and odd addresses."""

import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import text

from tests.servers.postgresql import running_postgresql
from tests.support.outside import free_port
from tests.support.specs import obj, openapi, operation
from toolcut.store.retention import Retention

SPEC = openapi(
    {
        "/notes": {
            "get": operation("getLog"),
            "post": operation("createNote", body=obj(text="string")),
            "put": operation("replaceNote", body=obj(text="string")),
        }
    }
)
SETTINGS = {"levels": {"createNote": 2, "replaceNote": 3}, "preview": False}
LONG = {"id": 1, "log": "l" * 20_000}


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "store.db", isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


def read_and_write(tools):
    """Both at once. It raises if they take as long as the store alone would wait."""

    async def both():
        async with asyncio.timeout(12):
            return await asyncio.gather(tools.call("get_log"), tools.call("create_note", {"text": "a"}))

    return tools.run_sync(both())


def check_outage(api, tools, outage):
    api.answer(LONG)
    assert "result_id" in tools.call_sync("get_log").omitted
    with outage:
        read, write = read_and_write(tools)
    assert read.data["id"] == 1 and "result_id" not in read.omitted
    assert "nothing was sent" in write.error["message"] and not api.writes
    # No claim was left behind, which would make this a repeat of an unknown outcome.
    assert tools.call_sync("create_note", {"text": "a"}).status == "ok" and len(api.writes) == 1


def test_the_deadline_covers_a_locked_file(api, load, home):
    check_outage(api, load(SPEC, limits={"deadline": 3}, **SETTINGS), locked(home))


def test_a_short_lock_is_waited_out(api, load, home):
    tools = load(SPEC, **SETTINGS)
    tools.call_sync("create_note", {"text": "a"})

    async def write(other):
        asyncio.get_running_loop().call_later(0.5, other.rollback)
        return await tools.call("create_note", {"text": "b"})

    with locked(home) as other:
        assert tools.run_sync(write(other)).status == "ok"


def test_an_outcome_is_recorded_even_after_its_caller_stopped_waiting(api, load, home):
    tools = load(SPEC, limits={"deadline": 2}, **SETTINGS)
    tools.run_sync(tools.store.ledger.sweep())
    with closing(sqlite3.connect(home / "store.db", isolation_level=None, check_same_thread=False)) as other:
        api.answer(lambda _: other.execute("BEGIN IMMEDIATE") and {"id": 1})
        assert tools.call_sync("create_note", {"text": "a"}).status == "ok"
    assert tools.run_sync(tools.store.ledger.history(1))[0].event == "done"


def test_a_slow_write_does_not_wait_another_deadline_for_a_locked_file(api, load, home, caplog):
    tools = load(SPEC, limits={"deadline": 3}, **SETTINGS)
    tools.run_sync(tools.store.ledger.sweep())
    with closing(sqlite3.connect(home / "store.db", isolation_level=None, check_same_thread=False)) as other:

        async def lock_late(_):
            await asyncio.sleep(1.6)
            other.execute("BEGIN IMMEDIATE")
            return {"id": 1}

        api.answer(lock_late)
        assert tools.call_sync("create_note", {"text": "a"}).status == "ok"
    assert "gave no answer in 1.5 s" in caplog.text
    assert tools.run_sync(tools.store.ledger.history(1))[0].event == "done"


@pytest.mark.real
def test_the_deadline_covers_a_frozen_server(api, load):
    @contextmanager
    def frozen(tools):
        backend = tools.run_sync(tools.store.database.run(lambda each: each.scalar(text("SELECT pg_backend_pid()"))))
        with open(f"/proc/{backend}/stat") as status:
            postmaster = int(status.read().rpartition(")")[2].split()[1])
        for process in (backend, postmaster):
            os.kill(process, signal.SIGSTOP)
        try:
            yield
            tools.store.close()  # No thread is left waiting for the server.
        finally:
            for process in (backend, postmaster):
                os.kill(process, signal.SIGCONT)

    with running_postgresql() as server:
        tools = load(SPEC, store=server.url, limits={"deadline": 3}, **SETTINGS)
        tools.run_sync(tools.store.ledger.sweep())
        check_outage(api, tools, frozen(tools))


@pytest.mark.real
def test_several_hosts_a_strict_default_isolation_and_a_restart(api, load):
    with running_postgresql() as server:
        url = server.url.replace("@", f":a,b@127.0.0.1:{free_port()},")
        tools = load(SPEC, store=f"{url}?options=-cdefault_transaction_isolation%3Dserializable", **SETTINGS)
        level = tools.run_sync(tools.store.database.run(lambda each: each.scalar(text("SHOW transaction_isolation"))))
        server.stop()
        server.start()
        assert (level, tools.call_sync("create_note", {"text": "a"}).status) == ("read committed", "ok")


@pytest.mark.parametrize("name", ["a%20b", "a?b=c", "a#b @é;:"])
def test_a_path_may_hold_any_character(load, tmp_path, monkeypatch, name):
    folder = tmp_path / name
    monkeypatch.setenv("TOOLCUT_HOME", str(folder))
    for store in ({}, {"store": str(folder / "named.db")}):
        assert load(SPEC, **store, **SETTINGS).call_sync("create_note", {"text": "a"}).status == "ok"
    assert {path.name for path in folder.glob("*.db")} == {"store.db", "named.db"}
    assert list(tmp_path.iterdir()) == [folder]


def test_a_bad_url_is_named_without_its_password(load, caplog):
    tools = load(SPEC, store="postgresql://ada:hunter2@127.0.0.1:port/db", **SETTINGS)
    assert "nothing was sent" in tools.call_sync("create_note", {"text": "a"}).error["message"]
    assert "must look like" in caplog.text and "hunter2" not in caplog.text


def test_an_old_sqlite_is_told_what_it_needs(api, load, monkeypatch, caplog):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    tools = load(SPEC, **SETTINGS)
    assert tools.call_sync("create_note", {"text": "a"}).is_error and not api.writes
    assert "SQLite 3.35 or newer" in caplog.text and tools.call_sync("get_log").status == "ok"


def test_staged_calls_are_bounded_in_bytes_for_each_caller(load):
    tools = load(SPEC, **SETTINGS)
    tools.store.retention = Retention(waiting_bytes_per_owner=1_000_000)

    def stage(user, letter):
        return tools.call_sync("replace_note", {"text": letter * 100_000}, context={"user": user})

    staged = [stage("bob", letter) for letter in "abcdefghijk"]
    assert (staged[0].status, staged[-1].error["code"]) == ("pending_confirmation", "RATE_LIMITED")
    assert stage("ada", "a").status == "pending_confirmation"


def test_ended_calls_are_bounded_in_bytes_and_an_intent_still_holds(api, load):
    tools = load(SPEC, **SETTINGS)
    tools.store.retention = Retention(ended_bytes=5000)
    once = {"user": "bob", "intent": "i"}
    for context in (once, {"user": "ada"}, *[{"user": "bob"}] * 40):
        tools.call_sync("create_note", {"text": "a"}, context=context)
    ledger = tools.store.ledger
    keys = [event.key for event in tools.run_sync(ledger.history(100, event="done"))]
    assert [tools.run_sync(ledger.get(keys[index])) is not None for index in (1, 2, -1)] == [True, False, True]
    assert tools.call_sync("create_note", {"text": "a"}, context=once).status == "already_processed"


FORKING = """
import asyncio, os, signal, sys, toolcut
tools = toolcut.load({spec}, base_url=sys.argv[1], limits=dict(concurrency=1), **{settings})

def work(text):
    assert tools.call_sync("create_note", dict(text=text)).status == "ok"
    assert asyncio.run(tools.call("get_log")).status == "ok"
    script = tools.call_sync("run_script", dict(code="(await get_log())['ok']"))
    assert "forked" in script.error["message"] if text.startswith("child") else script.data is True

work("before")
(child_worked, tell_parent), (parent_closed, tell_child) = os.pipe(), os.pipe()
if (child := os.fork()) == 0:
    signal.alarm(40)
    work("child")
    os.write(tell_parent, b".")
    os.read(parent_closed, 1)
    work("child alone")
    sys.exit()
os.close(tell_parent)
os.read(child_worked, 1)
work("parent")
tools.close()
os.write(tell_child, b".")
assert os.waitpid(child, 0)[1] == 0
work("after")
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_parent_and_child_both_work_after_a_fork_and_lose_no_write(api, home):
    program = FORKING.format(spec=SPEC, settings=SETTINGS)
    subprocess.run([sys.executable, "-c", program, api.url], check=True, timeout=90)
    with closing(sqlite3.connect(home / "store.db")) as database:
        assert database.execute("SELECT state FROM toolcut_runs").fetchall() == [("done",)] * 5


def test_a_store_in_memory_works_and_closes_quietly(api, load, caplog):
    api.answer(LONG)
    tools = load(SPEC, store="sqlite://", **SETTINGS)
    handle = tools.call_sync("get_log").omitted["result_id"]
    assert tools.call_sync("create_note", {"text": "a"}).status == "ok"
    assert tools.call_sync("read_result", {"result_id": handle}).status == "ok"
    tools.close()
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
