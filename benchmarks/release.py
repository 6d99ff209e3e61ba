"""This checkout beside an earlier release, in turns: `python -m benchmarks.release [COMMIT]`.

Each figure is the least CPU of several runs.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile

from benchmarks.inputs import GITHUB, TOOLS, UNUSED_URL
from tests.support.outside import ROOT

_RUNS = 7
_CALLS = "import json; from benchmarks.python_calls import measure; print(json.dumps(measure(peers=())))"
_LOAD = "import sys, toolcut; toolcut.load(sys.argv[1], base_url=sys.argv[2], listing=sys.argv[3]).definitions('mcp')"
_STARTS = {
    "--help": ["-m", "toolcut", "--help"],
    "serve GitHub, until its input ends": ["-m", "toolcut", "serve", GITHUB, "--base-url", UNUSED_URL],
    "load GitHub": ["-c", _LOAD, GITHUB, UNUSED_URL, "auto"],
    "every definition of GitHub": ["-c", _LOAD, GITHUB, UNUSED_URL, "all"],
}


def run_once(source, home):
    """CPU milliseconds by case, with toolcut imported from the folder `source`."""
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(TOOLS / "bytecode")}
    environment = os.environ | cached | {"PYTHONPATH": source, "TOOLCUT_HOME": home}

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, input=b"", capture_output=True, check=True).stdout

    figures = {}
    for case, arguments in _STARTS.items():
        before = _children_cpu()
        run(*arguments)
        figures[case] = (_children_cpu() - before) * 1000
    for case, callers in json.loads(run("-c", _CALLS)).items():
        figures |= {f"{case}, {caller}": cpu for caller, cpu in callers.items()}
    return figures


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(commit="896f7f5"):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        sides = {f"{folder}/src": f"{folder}/earlier", str(ROOT / "src"): f"{folder}/current"}
        runs = [[run_once(source, home) for source, home in sides.items()] for _ in range(_RUNS)]
    for case in runs[0][0]:
        earlier, current = (min(run[side][case] for run in runs) for side in (0, 1))
        print(f"{case}: {earlier:.2f} ms then, {current:.2f} ms now, {current / earlier:.2f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
