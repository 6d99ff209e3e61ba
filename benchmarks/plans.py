"""A script that updates every record, planned and applied with default limits: `python -m benchmarks.plans`.

Each size has a process of its own, and the API another. CPU and memory include the sandbox's workers.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import toolcut
from tests.plans.inventory import RETIRE, SPEC, Inventory
from tests.support.api import RecordingApi
from toolcut.authoring.loopback import serving

_SIZES = 200, 1000, 10_000


def run_job(url):
    """Print the job's seconds of CPU, and the seconds until its question."""
    asked_at = []

    def approve(_):
        asked_at.append(time.perf_counter())
        return True

    with tempfile.TemporaryDirectory() as folder, toolcut.load(SPEC, base_url=url, store=f"{folder}/store.db") as tools:
        tools.call_sync("run_script", {"code": "await create_host(name='warm')"}, approve=lambda _: False)
        cpu, began = _add_up_cpu(), time.perf_counter()
        result = tools.call_sync("run_script", {"code": RETIRE}, approve=approve)
        while result.status == "pending_confirmation":
            result = tools.call_sync("confirm_call", result.confirmation["confirmation_method"]["params"])
        assert (result.status, len(asked_at)) == ("ok", 1), result.text
        time.sleep(0.5)  # For the last worker to end.
        print(json.dumps([_add_up_cpu() - cpu, asked_at[0] - began]))


def _read_kilobytes(process_id):
    """What a process and its children hold now."""
    try:
        folder = Path(f"/proc/{process_id}")
        children = [each for path in folder.glob("task/*/children") for each in path.read_text().split()]
        pages = int((folder / "statm").read_text().split()[1])
    except OSError:  # It has just ended.
        return 0
    return pages * resource.getpagesize() // 1000 + sum(map(_read_kilobytes, children))


def _add_up_cpu():
    return sum(os.times()[:4])


def main():
    for size in _SIZES:
        api, inventory = RecordingApi(), Inventory(size)
        api.answer(inventory)
        with serving(api.app()) as url:
            command = [sys.executable, "-m", "benchmarks.plans", url]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as job:
                megabytes = 0
                while job.poll() is None:
                    megabytes = max(megabytes, _read_kilobytes(job.pid) / 1000)
                    time.sleep(0.02)
                cpu, planning = json.load(job.stdout)
        assert set(inventory.list_values("status")) == {"retired"} and len(api.writes) == size
        reads = len(api.seen) - size
        print(
            f"{size:,} updates: {cpu:.2f} s of CPU, asked after {planning:.2f} s, {megabytes:.0f} MB, {reads:,} reads"
        )


if __name__ == "__main__":
    run_job(sys.argv[1]) if sys.argv[1:] else main()
