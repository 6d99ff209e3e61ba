"""Undoing whole runs: of every kind, by whom, on whose approval, and for how long."""

import json

import pytest
from aiohttp import web

import toolcut
from tests.plans.inventory import JOBS, RETIRE, SETTINGS, SPEC
from tests.safety.notes import key_of
from tests.scripts.tracker import Person
from tests.support.clock import FastClock

DAY = 86_400


def run_job(tools, name="run_script", arguments=None, **options):
    result = tools.call_sync(name, arguments or {"code": RETIRE}, approve=Person(), **options)
    assert result.status == "ok", result.error
    return {"run": result.metadata["run"]}


@pytest.mark.parametrize("kind", JOBS)
def test_every_kind_of_run_is_undone_by_another_process_on_one_approval(start, inventory, store, kind):
    run, person = run_job(start(**store), *JOBS[kind]), Person()
    written = len(inventory.effects)
    result = start(**store).call_sync("undo_call", run, approve=person)
    assert (result.data["restored"], inventory.list_values("note"), len(person.asked)) == (written, [""] * 3, 1)
    assert [each[1] for each in inventory.effects[written:]] == [each[1] for each in inventory.effects[:written]][::-1]


def test_what_others_have_changed_is_named_before_and_after_and_the_rest_goes_on(start, inventory):
    inventory.grow(40)
    run, person = run_job(start()), Person()
    inventory.hosts["h7"]["status"], inventory.hosts["h8"]["note"] = "sold", "theirs"
    report = start().call_sync("undo_call", run, approve=person).data
    assert "node-7" in str(person.asked[0]) and (report["restored"], report["skipped"]) == (39, 1)
    assert [(step["record"], step["reason"]) for step in report["steps"]] == [("node-7", "status changed since")]
    assert (inventory.list_values("status").count("active"), inventory.hosts["h8"]["note"]) == (39, "theirs")


@pytest.mark.parametrize("when", ["while the person decides", "while it is applied"])
def test_a_change_after_the_question_is_left_alone_too(start, inventory, when):
    def meddle(_):
        inventory.hosts["h2"]["status"] = "sold"

    def approve(staged):
        inventory.after = meddle
        return when == "while it is applied" or meddle(staged) or True

    report = start().call_sync("undo_call", run_job(start()), approve=approve).data
    assert (inventory.list_values("status"), report["restored"]) == (["active", "sold", "active"], 2)


@pytest.mark.parametrize(
    "settings",
    [
        {"tools": {"update_host": {"operation": "updateHost", "level": 2}}},
        {"tools": {"update_host": {"operation": "updateHost", "level": 3}}},
        {"approvals": {"rules": [{"tools": ["*"], "people": 0}]}},
    ],
)
def test_an_undo_needs_a_person_whatever_let_its_run_go(start, inventory, settings):
    tools = start(**settings)
    staged = tools.call_sync("undo_call", run_job(tools, *JOBS["single"]))
    assert tools.call_sync("confirm_call", key_of(staged)).status != "ok" and inventory.hosts["h2"]["note"] == "mine"


def test_a_stricter_rule_holds_for_the_undo(start, inventory):
    run = run_job(start())
    tools = start(approvals={"rules": [{"tools": ["update_host"], "people": 2}]})
    for name, status in (("ann", "retired"), ("bob", "active")):
        tools.call_sync("undo_call", run, approve=Person(), context={"approver": name})
        assert inventory.list_values("status") == [status] * 3


def test_a_step_that_is_left_out_can_be_undone_later(start, inventory):
    tools = start()
    run = run_job(tools)
    report = tools.call_sync("undo_call", run, approve=Person(toolcut.Decision(True, [1]))).data
    assert (inventory.list_values("status"), report["skipped"]) == (["active", "active", "retired"], 1)
    assert tools.call_sync("undo_call", run, approve=Person()).data["restored"] == 1
    assert (inventory.list_values("status"), len(inventory.effects)) == (["active"] * 3, 6)


def test_an_undo_is_not_sent_twice_and_can_itself_be_undone(start, inventory):
    tools = start()
    run = run_job(tools)
    undo = run_job(tools, "undo_call", run)
    assert tools.call_sync("undo_call", undo, approve=Person()).data["restored"] == 3
    assert tools.call_sync("undo_call", run, approve=Person()).data["restored"] == 0
    assert inventory.list_values("status") == ["retired"] * 3


def test_only_its_caller_can_undo_a_run(start, inventory):
    tools = start()
    run = run_job(tools, context={"user": "ann"})
    refused = tools.call_sync("undo_call", run, approve=Person(), context={"user": "bob"})
    assert (refused.error["code"], len(inventory.effects)) == ("NOT_FOUND", 3)


def test_a_run_that_waits_is_not_undone(start):
    tools = start()
    key = key_of(tools.call_sync("run_script", {"code": RETIRE}))["idempotency_key"]
    assert "cancel_call" in tools.call_sync("undo_call", {"run": key}, approve=Person()).error["remediation"]


def test_a_run_that_stopped_is_undone_as_far_as_it_came_and_then_starts_afresh(start, inventory):
    tools, script = start(), {"code": RETIRE}
    inventory.before = lambda request: (
        web.Response(status=422) if request.method == "PATCH" and inventory.effects else None
    )
    stopped = tools.call_sync("run_script", script, approve=Person())
    inventory.before = lambda request: None
    assert tools.call_sync("undo_call", {"run": stopped.metadata["run"]}, approve=Person()).data["restored"] == 1
    run_job(tools)
    assert inventory.list_values("status") == ["retired"] * 3


def test_an_outage_pauses_an_undo_which_then_finishes_once(start, inventory):
    tools = start(limits={"attempts": 1})
    run = run_job(tools)
    inventory.before = lambda request: web.Response(status=503) if len(inventory.effects) == 4 else None
    assert tools.call_sync("undo_call", run, approve=Person()).error["retryable"]
    inventory.before = lambda request: None
    report = tools.call_sync("undo_call", run, approve=Person(False)).data
    assert (inventory.list_values("status"), len(inventory.effects), report.get("skipped")) == (["active"] * 3, 6, None)


@pytest.mark.parametrize(
    ("code", "inverses"),
    [
        ("await update_project(1, title='A')\nawait update_project(1, title='B', website='b')", 1),
        ("new = await create_project(title='A')\nawait update_project(new['id'], website='b')", 1),
        ("new = await create_project(title='A')\nawait create_task(new['id'], title='T')", 2),
        ("new = await create_project(title='A')\nawait delete_project(new['id'])", 0),
        ("await lock_project(1)\nawait update_project(1, title='A')\nawait unlock_project(1)", 3),
    ],
)
def test_steps_on_one_record_come_back_together(api, do, workshop, code, inverses):
    done = do(code)
    written = len(api.writes)
    report = done.undo()
    assert (workshop.records, len(api.writes) - written, "different" in report) == (done.before, inverses, False)


def test_a_creation_stays_with_the_child_that_someone_has_changed(do, workshop):
    done = do("new = await create_project(title='A')\nawait create_task(new['id'], title='T')")
    workshop.records["/projects/10/tasks/11"]["title"] = "Theirs"
    assert done.undo()["skipped"] == 2 and "/projects/10" in workshop.records


def test_a_creation_stays_with_the_child_that_the_approver_keeps(do, workshop):
    done = do("new = await create_project(title='A')\nawait create_task(new['id'], title='T')")
    done.undo(Person(toolcut.Decision(True, [1])))
    assert "/projects/10/tasks/11" in workshop.records


def test_a_child_that_comes_while_the_person_decides_is_not_deleted(do, workshop):
    def approve(_):
        workshop.records["/projects/10/tasks/50"] = {"id": 50, "title": "Theirs"}
        return True

    assert do("create_project", title="A").undo(approve)["skipped"] == 1 and "/projects/10" in workshop.records


def test_what_was_edited_and_then_deleted_comes_back_as_it_was_before_the_run(do, workshop):
    workshop.records["/docs/a"] = {"id": "a", "text": "old"}
    done = do("await merge_doc(name='a', body={'text': 'new'})\nawait delete_doc(name='a')")
    done.undo()
    assert workshop.records == done.before


def declare(undo):
    return {"tools": {"retire": {"operation": "updateHost", "undo": undo}}, "include": {"operations": ["getHost"]}}


def test_an_author_declares_an_inverse_that_no_tool_offers(start, inventory):
    undo = {
        "operation": "updateHost",
        "arguments": {"id": "args.id", "status": "before.status"},
        "values": {"note": "back"},
    }
    tools, person = start(**declare(undo | {"loses": "its note"})), Person()
    run = {"run": tools.call_sync("retire", {"id": "h1", "status": "retired"}, approve=person).metadata["run"]}
    assert person.asked[0].steps[0]["undo"] == "partial" and "its note" in str(person.asked[0])
    assert tools.call_sync("undo_call", run, approve=person).data["steps"][0]["reason"] == "not as before: note"
    assert inventory.effects[-1][:3] == ("PATCH", "h1", {"status": "active", "note": "back"})


def test_a_declared_inverse_is_not_sent_with_an_empty_filter(load, inventory):
    undo = {"operation": "deleteHosts", "arguments": {"zone": "result.note"}}
    tools = load(SPEC, tools={"add": {"operation": "createHost", "undo": undo}})
    report = tools.call_sync("undo_call", run_job(tools, "add", {"name": "a"}), approve=Person()).data
    assert (report["skipped"], len(inventory.hosts)) == (1, 4)


def test_an_author_rules_an_inverse_out(load, inventory):
    tools, person = load(SPEC, **declare(False)), Person()
    run = {"run": tools.call_sync("retire", {"id": "h1", "status": "retired"}, approve=person).metadata["run"]}
    assert (person.asked[0].steps[0]["undo"], tools.call_sync("undo_call", run).data["skipped"]) == ("none", 1)


@pytest.mark.parametrize(
    ("undo", "message"),
    [
        ({"operation": "updateHots"}, "updateHost"),
        ({"operation": "updateHost", "arguments": {"id": "arg.id"}}, "args"),
        ({"operation": "updateHost", "arguments": {"id": "args.id", "stat": "before.status"}}, "stat"),
    ],
)
def test_a_mistyped_inverse_stops_loading(load, undo, message):
    with pytest.raises(toolcut.ToolcutError, match=message):
        load(SPEC, **declare(undo))


def test_a_saved_script_is_undone_by_the_operations_that_it_may_use(load, inventory, tmp_path):
    file = tmp_path / "job.py"
    file.write_text(
        'async def main():\n    """Retire."""\n    await get_host("h1")\n    await update_host("h1", status="retired")'
    )
    tools = load(SPEC, tools={"job": {"script": str(file)}})
    run = {"run": tools.call_sync("job", approve=Person()).metadata["run"]}
    assert tools.call_sync("undo_call", run, approve=Person()).data["restored"] == 1
    assert inventory.hosts["h1"]["status"] == "active"


@pytest.mark.parametrize("kind", ["single", "script", "python"])
def test_old_values_are_erased_in_their_time_and_the_run_is_still_known(start, inventory, store, kind):
    clock = FastClock()
    inventory.hosts["h2"]["note"] = "the old note"
    tools = start(clock=clock, limits={"undo_for": 3600}, **store)
    run = run_job(tools, *JOBS[kind])

    def read_stored():
        tools.run_sync(tools.store.ledger.sweep())
        kept, rows = (
            tools.run_sync(read(run["run"])) for read in (tools.store.ledger.get, tools.store.ledger.steps_of)
        )
        return repr((kept.question, kept.steps, [row.view for row in rows])), any(row.effect for row in rows)

    text, has_sealed = read_stored()
    assert "the old note" in text and has_sealed
    clock.skip(3601)
    text, has_sealed = read_stored()
    assert "the old note" not in text and not has_sealed
    assert "no longer kept" in json.dumps(tools.call_sync("undo_call", run, approve=Person()).data)
    assert tools.call_sync("confirm_call", {"idempotency_key": run["run"]}).status == "already_processed"


def test_a_run_is_kept_for_as_long_as_it_can_be_undone(start):
    clock = FastClock()
    tools = start(clock=clock, limits={"undo_for": 90 * DAY})
    run = run_job(tools)
    clock.skip(89 * DAY)
    tools.run_sync(tools.store.ledger.sweep())
    assert tools.call_sync("undo_call", run, approve=Person()).data["restored"] == 3


def test_with_no_time_to_undo_nothing_is_promised_or_listed(load, inventory):
    tools, person = load(SPEC, **SETTINGS, limits={"undo_for": 0}), Person()
    tools.call_sync(*JOBS["single"], approve=person)
    assert person.asked[0].steps[0]["undo"] == "none" and "undo_call" not in [tool.name for tool in tools.listed]


def test_a_saved_script_rules_out_the_inverses_of_the_tools_that_it_calls(load, inventory, tmp_path):
    file, person = tmp_path / "job.py", Person()
    file.write_text('async def main():\n    """Note."""\n    await note_by_steps(ids=["h1"])')
    entries = SETTINGS["tools"] | {"job": {"script": str(file), "undo": False}}
    load(SPEC, **SETTINGS | {"tools": entries}).call_sync("job", approve=person)
    assert [step["undo"] for step in person.asked[0].steps] == ["none"]
