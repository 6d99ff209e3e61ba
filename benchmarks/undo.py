"""A run of 1,000 updates, undone in another process after ten records have changed: `python -m benchmarks.undo`."""

import json
import subprocess
import sys
import tempfile
import time

import toolcut
from tests.plans.inventory import RETIRE, SPEC, Inventory
from tests.scripts.tracker import Person
from tests.support.api import RecordingApi
from toolcut.authoring.loopback import serving


def finish_call(url, store, name, arguments):
    """Print its data, its run, how often a person was asked, and its seconds of CPU."""
    person = Person()
    with toolcut.load(SPEC, base_url=url, store=store) as tools:
        began = time.process_time()
        result = tools.call_sync(name, json.loads(arguments), approve=person)
        while result.status == "pending_confirmation":
            result = tools.call_sync("confirm_call", result.confirmation["confirmation_method"]["params"])
        print(json.dumps([result.data, result.metadata["run"], len(person.asked), time.process_time() - began]))


def main():
    api, inventory = RecordingApi(), Inventory(1000)
    api.answer(inventory)
    with serving(api.app()) as url, tempfile.TemporaryDirectory() as folder:

        def call_elsewhere(name, **arguments):
            command = [sys.executable, "-m", "benchmarks.undo", url, f"{folder}/store.db", name, json.dumps(arguments)]
            return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

        _, run, _, _ = call_elsewhere("run_script", code=RETIRE)
        theirs = list(inventory.hosts.values())[7::100]
        for host in theirs:
            host["status"] = "sold"
        api.seen.clear()
        report, _, questions, cpu = call_elsewhere("undo_call", run=run)
    named = {step["record"] for step in report["steps"]} & {host["name"] for host in theirs}
    statuses = inventory.list_values("status")
    print(f"{questions} question; {report['restored']} reported restored, and {statuses.count('active')} are")
    print(f"{len(named)} of {len(theirs)} changed records named, and {statuses.count('sold')} left alone")
    print(f"{cpu:.1f} s of CPU, {len(api.seen) - len(api.writes):,} reads")


if __name__ == "__main__":
    finish_call(*sys.argv[1:]) if sys.argv[1:] else main()
