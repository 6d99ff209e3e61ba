"""CPU time of lint, diff and report on GitHub's description, and on parts of it to show how they scale."""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.inputs import GITHUB
from toolcut.authoring.diff import diff, snapshot
from toolcut.authoring.lint import lint
from toolcut.authoring.report import report


def timed(work):
    started = time.process_time()
    result = work()
    return round(time.process_time() - started, 2), result


def measure_part(description, every, folder):
    """Each figure includes reading the files."""
    part = {**description, "paths": dict(list(description["paths"].items())[::every])}
    old, new = folder / "old.json", folder / "new.json"
    old.write_text(json.dumps(part))
    changed = json.loads(old.read_text())
    del changed["components"]["schemas"]["simple-user"]["properties"]["login"]
    new.write_text(json.dumps(changed, sort_keys=True))
    lint_seconds, verdict = timed(lambda: lint(old))
    diff_seconds, found = timed(lambda: diff(old, new))
    report_seconds, page = timed(lambda: report(old).html)
    return {
        "tools": len(verdict.tools),
        "lint_seconds": lint_seconds,
        "diff_seconds": diff_seconds,
        "report_seconds": report_seconds,
        "changes": len(found.changes),
        "unrelated_changes": sum(not change.where.endswith(".login") for change in found.changes),
        "snapshot_bytes": len(snapshot(old).to_json().encode()),
        "report_bytes": len(page.encode()),
    }


def measure():
    """Figures for a quarter, a half and all of the paths. `diff` is given a reordered copy less one shared field."""
    description = json.loads(GITHUB.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        return {f"1/{every}": measure_part(description, every, Path(folder)) for every in (4, 2, 1)}


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
