"""Load every published description, and check that its operations become portable, callable tools.

python -m benchmarks.corpus [--every N]
"""

import argparse
import re
import time
from collections import Counter
from dataclasses import dataclass, field

import toolcut
from benchmarks.inputs import DATA, DIRECTORY, UNUSED_URL
from toolcut.model.tool import BUILT_IN_NAMES
from toolcut.schema.portable import portability_faults
from toolcut.schema.validate import validator

_DECLARES_OPENAPI = re.compile(rb"""(?m)^\s{0,4}["']?(openapi|swagger)["']?\s*:\s*["']?\d""")


@dataclass
class Outcome:
    operations: int = 0
    tools: int = 0
    problems: list = field(default_factory=list)
    faults: list = field(default_factory=list)


def descriptions():
    published = (path for path in (DATA / "specs").rglob("*") if path.suffix in (".json", ".yaml", ".yml"))
    return sorted(DIRECTORY.rglob("*.json")) + sorted(p for p in published if _DECLARES_OPENAPI.search(p.read_bytes()))


def check(path, validators_per_api=25):
    """Deprecated operations count too. A validator is compiled for an even sample of the tools."""
    # The folder stands for the repository that these files were published in.
    settings = {"base_url": UNUSED_URL, "listing": "all", "allow_refs": [DATA / "specs"]}
    with toolcut.load(path, **settings, include={"methods": ["GET"]}) as probe:
        operations = len(probe.apis[0].api.operations)
    with toolcut.load(path, **settings, include={"operations": ["*"]} if operations else None) as toolset:
        shown = [each for each in toolset.definitions() if each["name"] not in BUILT_IN_NAMES]
        problems = [problem for problem in toolset.problems if problem.severity == "error"]
        outcome = Outcome(len(shown) + len(problems), len(shown), problems)
        if outcome.operations < operations:
            outcome.faults.append(f"{operations - outcome.operations} operations vanished without a Problem")
        for each in shown:
            faults = portability_faults(each["name"], each["description"], each["inputSchema"])
            faults += [
                f"{n} has no description" for n, p in each["inputSchema"]["properties"].items() if not p["description"]
            ]
            outcome.faults += [f"{each['name']}: {fault}" for fault in faults]
        for tool in toolset.tools[:: len(shown) // validators_per_api + 1]:
            validator(tool.bindings.values_schema, tool.bindings.definitions)
            validator(tool.input_schema, {})
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth description")
    total, slowest = Counter(), (0, "")
    for path in descriptions()[:: parser.parse_args().every]:
        started = time.process_time()
        try:
            outcome = check(path)
        except Exception as error:
            total["crashes"] += 1
            print(f"CRASH {path}: {error!r:.300}", flush=True)
            continue
        slowest = max(slowest, (time.process_time() - started, path.name))
        total.update(descriptions=1, operations=outcome.operations, tools=outcome.tools, faults=len(outcome.faults))
        for line in [*outcome.faults[:3], *outcome.problems[:3]]:
            print(f"{path.name}: {line}", flush=True)
    print(f"{total['descriptions']:,} descriptions, {total['crashes']} crashes, {total['faults']} faulty definitions")
    print(
        f"{total['tools']:,} tools from {total['operations']:,} operations: {total['tools'] / total['operations']:.3%}"
    )
    print(f"slowest: {slowest[1]}, {slowest[0]:.1f} s of CPU")


if __name__ == "__main__":
    main()
