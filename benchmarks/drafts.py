"""How well drafts fit their goals: `python -m benchmarks.drafts [--misses] [FILE...]`.

A draft should hold the operations that were written down for its goal, and no deletion or bulk write beside them.
"""

import argparse
import re
import time
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

import toolcut
from benchmarks.inputs import DIRECTORY, UNUSED_URL
from toolcut.authoring.draft import draft

GOALS = Path(__file__).with_name("goals")
# Not toolcut's own test for these, which is what is being measured.
SWEEPING = re.compile(r"(?i)delete|remove|destroy|purge|revoke|bulk|batch|multiple|\ball\b")


def fits(operation, wanted):
    return any(fnmatchcase(operation.route, route) for route in wanted.split(" | "))


def judge(toolset, goal, wanted):
    """Counts, and a line for each miss and each write that was not wanted."""
    described = toolset.apis[0].api.operations
    if unknown := [each for each in wanted if not any(fits(operation, each) for operation in described)]:
        raise SystemExit(f"'{goal}' wants what the description lacks: {unknown}")
    started = time.process_time()
    try:
        drafted = draft(toolset, Path(), goal)
        operations, gaps = [tool.operation for tool in drafted.tools], drafted.needs
    except toolcut.ToolcutError as error:
        operations, gaps = [], [str(error)]
    counts = Counter(goals=1, seconds=time.process_time() - started, wanted=len(wanted), tools=len(operations))
    missed = [each for each in wanted if not any(fits(operation, each) for operation in operations)]
    others = [each for each in operations if not each.read_only and not any(fits(each, one) for one in wanted)]
    sweeping = [each for each in others if SWEEPING.search(f"{each.route} {each.id} {each.summary}")]
    counts.update(held=len(wanted) - len(missed), whole=not missed, others=len(others), sweeping=len(sweeping))
    lines = [f"missed {each}" for each in missed]
    lines += [f"{'UNASKED' if each in sweeping else 'also'} {each.route}" for each in others]
    return counts, lines + [f"said: {gap}" for gap in gaps if "'" in gap]


def report(path, show_misses):
    total = Counter()
    for api, goals in yaml.safe_load(path.read_text()).items():
        with toolcut.load(DIRECTORY / f"{api}.json", base_url=UNUSED_URL) as toolset:
            for goal, wanted in goals.items():
                counts, lines = judge(toolset, goal, wanted)
                total.update(counts)
                if show_misses and lines:
                    print(f"{api}: {goal}", *lines, sep="\n    ")
    print(
        f"{path.stem}: {total['held']} of {total['wanted']} wanted operations ({total['held'] / total['wanted']:.0%}),",
        f"all of them for {total['whole']} of {total['goals']} goals;",
        f"{total['sweeping']} unasked deletions or bulk writes among {total['others']} other writes;",
        f"{total['tools'] / total['goals']:.1f} tools and {total['seconds'] / total['goals']:.2f} s of CPU a draft",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(GOALS.glob("*.yaml")))
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    for file in options.files:
        report(file, options.misses)
