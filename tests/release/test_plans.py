"""A store that 0.2.0 wrote opens whole, and each plan that it staged or left half applied finishes once."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.plans.inventory import Inventory
from tests.release.write_plans import load, note
from tests.safety.notes import outcome
from tests.scripts.tracker import Person
from tests.support.clock import FastClock
from tests.support.outside import ROOT
from toolcut.cli import main

FINISHED = {
    "single": ["h1"],
    "approved": ["h2"],
    "plan": ["h3", "h4"],
    "half_plan": ["h7", "h8"],
    "followed": ["h9"],
    "half_composite": ["h11"],
    "half_function": ["h13"],
    "composite": ["h14", "h15"],
}


class Upgraded:
    """The present release on that store, two minutes later."""

    def __init__(self, folder, url):
        record = json.loads((folder / "record.json").read_text())
        self.keys, self.url, self.inventory = record["keys"], url, Inventory(0)
        self.inventory.hosts = record["hosts"]
        self.clock = FastClock(start=record["written_at"] + 120)
        self.tools = load(self.inventory, url, clock=self.clock)

    def confirm(self, name):
        return self.tools.call_sync("confirm_call", {"idempotency_key": self.keys[name]}, approve=Person())

    def take_written(self):
        effects, self.inventory.effects = self.inventory.effects, []
        return [key for _, key, _, _ in effects]


@pytest.fixture
def upgraded(store, tmp_path, request):
    if store:
        environment = {**os.environ, "PYTHONPATH": str(request.getfixturevalue("released_0_2") / "src")}
        command = [sys.executable, "-m", "tests.release.write_plans", tmp_path, store["store"]]
        subprocess.run(command, cwd=ROOT, env=environment, check=True)
    else:
        shutil.copytree(Path(__file__).with_name("v0_2_0"), tmp_path, dirs_exist_ok=True)
    upgraded = Upgraded(tmp_path, store.get("store", str(tmp_path / "store.db")))
    with upgraded.tools:
        yield upgraded


def test_what_was_staged_or_half_applied_finishes_once(upgraded):
    for name, hosts in FINISHED.items():
        outcomes = [outcome(upgraded.confirm(name)) for _ in range(2)]
        assert (outcomes, upgraded.take_written()) == (["ok", "already_processed"], hosts), name


def test_what_had_ended_or_was_in_flight_is_not_sent_again(upgraded):
    resumed = upgraded.tools.call_sync("run_script", note(17), context={"intent": "job-1"}, approve=Person())
    results = [resumed, upgraded.confirm("done"), upgraded.confirm("killed")]
    assert [*map(outcome, results)] == ["already_processed", "already_processed", "OUTCOME_UNKNOWN"]
    assert upgraded.take_written() == []


def test_the_same_script_takes_up_a_half_applied_plan(upgraded):
    result = upgraded.tools.call_sync("run_script", note(5, 6, 7, 8), approve=Person())
    assert (result.metadata["writes"], upgraded.take_written()) == ({"update_host": 4}, ["h7", "h8"])


def test_what_was_shown_is_still_checked(upgraded):
    for key in ("h1", "h3"):
        upgraded.inventory.hosts[key]["note"] = "theirs"
    assert [outcome(upgraded.confirm(name)) for name in ("single", "plan")] == ["CONFLICT"] * 2


def test_the_audit_trail_has_each_step_under_its_run(upgraded):
    arguments = ["log", "--json", "--store", upgraded.url, "--key", upgraded.keys["half_plan"]]
    events = json.loads(CliRunner().invoke(main, arguments, obj=upgraded.clock).stdout)
    assert [event["step"] for event in events if event["event"] == "done"] == [1, 2]
