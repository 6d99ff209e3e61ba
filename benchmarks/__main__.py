"""toolcut beside its peers, on every interface, as ratios from one run.

python -m benchmarks [SECTION...]

It installs the peers outside the project, runs on Linux, and takes about fifteen minutes.
"""

import subprocess
import sys
from statistics import median

from benchmarks import checks, mcp_calls, processes, python_calls, scaling, soak
from benchmarks.turns import find_ratio


def start():
    rows = mcp_calls.measure(only="start")["start"]
    seconds = {(row["api"], row["server"]): row["seconds"] for row in rows}
    for row in rows:
        line = f"serve, {row['api']}, {row['server']}: {row['seconds']:.2f} s, {row['MB']:.0f} MB"
        if row["server"] == "toolcut":
            line += f"; {seconds[row['api'], 'FastMCP'] / row['seconds']:.1f} times faster than FastMCP"
            line += f", {row['seconds'] / seconds['none', 'bare SDK']:.2f} times the bare SDK's start"
        yield line
    for case, (wall, megabytes) in processes.measure().items():
        peer = seconds.get((case.removeprefix("every definition, "), "FastMCP"))
        yield f"{case}: {wall:.2f} s, {megabytes:.0f} MB" + (f"; {wall / peer:.3f} of FastMCP's start" if peer else "")


def python():
    for case, figures in python_calls.measure().items():
        best_peer = min((figures[peer] for peer in python_calls.PEERS), key=median)
        for caller, turns in figures.items():
            share = find_ratio(turns, best_peer)
            yield f"{case}, {caller}: {median(turns):.2f} ms of CPU, {share:.2f} of the best peer's"


def mcp():
    cases = {}
    for row in mcp_calls.measure(only="calls")["calls"]:
        case = f"{row['transport']}, {row['protocol']}, {row['reply']}, {row['at_once']} at once"
        cases.setdefault(case, {})[row["server"]] = row["calls_a_second"], row["cpu_ms"]
    for case, servers in cases.items():
        (rate, cpu), (peer_rate, peer_cpu) = servers["toolcut"], servers["FastMCP"]
        each = ", ".join(f"{name} {figures[0]:.0f}/s {figures[1]:.2f} ms" for name, figures in servers.items())
        yield f"{case}: {each}; {rate / peer_rate:.1f} times FastMCP's rate, {cpu / peer_cpu:.2f} of its CPU"


def features():
    for module in ("adapters", "search_speed", "gate"):
        yield subprocess.check_output([sys.executable, "-m", f"benchmarks.{module}"], text=True).rstrip()
    for share, figures in checks.measure().items():
        yield f"checks on {share} of GitHub: {figures}"


def growth():
    for case, (cpu, memory) in scaling.measure().items():
        yield f"{case}: {cpu:.1f} times the CPU, {memory:.1f} times the memory"


def endurance():
    # In a process of its own, so that its memory is not that of the sections before it.
    yield subprocess.check_output([sys.executable, "-m", soak.__name__], text=True).rstrip()


SECTIONS = {section.__name__: section for section in (start, python, mcp, features, growth, endurance)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"unknown section {min(unknown)}; there are: {', '.join(SECTIONS)}")
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}", flush=True)
        for line in SECTIONS[name]():
            print(line, flush=True)
