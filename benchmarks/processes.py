"""Whole processes, from start to exit: the command line, and loading every definition.

python -m benchmarks.processes
"""

import os
import subprocess
import sys
import tempfile

from benchmarks.inputs import DIRECTORY, GITHUB, GRAPH_BETA, STRIPE, TOOLS, UNUSED_URL
from toolcut.authoring.example import SETTINGS, teashop

_DEFINE_ALL = (
    "import sys, toolcut; toolcut.load(sys.argv[1], base_url=sys.argv[2], listing='all').definitions('anthropic')"
)
# A child's peak memory starts at its parent's, so a small process starts it.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
_TOOLCUT = [sys.executable, "-m", "toolcut"]


def run(command, times=3):
    """The best wall seconds of a few runs from cached bytecode, and that run's peak megabytes."""
    runs = []
    with tempfile.TemporaryDirectory() as home:
        cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(TOOLS / "bytecode"), "TOOLCUT_HOME": home}
        for _ in range(times):
            printed = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command], env=os.environ | cached)
            runs.append(tuple(map(float, printed.split())))
    return min(runs)


def measure():
    """Seconds and megabytes by case."""
    others = {"Jira": DIRECTORY / "atlassian.com" / "jira.json", "EC2": DIRECTORY / "amazonaws.com" / "ec2.json"}
    figures = {"--help": run([*_TOOLCUT, "--help"], 5)}
    for name, path in {"GitHub": GITHUB, "Stripe": STRIPE, **others}.items():
        figures[f"every definition, {name}"] = run([sys.executable, "-c", _DEFINE_ALL, path, UNUSED_URL])
    for name, path in {"GitHub": GITHUB, "Graph beta": GRAPH_BETA}.items():
        figures[f"search, {name}"] = run([*_TOOLCUT, "search", path, "send a message", "--base-url", UNUSED_URL], 2)
    with teashop() as shop:
        figures["call"] = run([*_TOOLCUT, "call", SETTINGS, "get_order", '{"order_id": 7}', "--base-url", shop.url])
    return figures


if __name__ == "__main__":
    for case, (seconds, megabytes) in measure().items():
        print(f"{case}: {seconds:.2f} s, {megabytes:.0f} MB")
