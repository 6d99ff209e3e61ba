"""Whether a script means what it means in this interpreter, on seeded scripts or on a file of snippets.

    python -m benchmarks.script_meaning [--count N] [--seed N] [--snippets FILE]

In FILE, a line of two dashes separates the snippets. It exits with 1 if a script differs in silence.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import toolcut
from tests.support.beside_cpython import BOTH_FAIL, DESCRIPTION, DIFFERS, FAILS, SAME, SETTINGS, compare
from tests.support.outside import free_port
from tests.support.random_scripts import TEMPLATES, make_script


def list_scripts(options):
    """By topic."""
    if options.snippets:
        return {options.snippets.name: options.snippets.read_text("utf-8").split("\n--\n")}
    seeded = random.Random(options.seed)
    return {topic: [make_script(seeded, topic) for _ in range(options.count)] for topic in TEMPLATES}


def report(tools, topic, scripts):
    verdicts = Counter()
    for code in scripts:
        found = compare(tools, code)
        verdicts[found.verdict] += 1
        if found.verdict in (FAILS, DIFFERS):
            print(f"{found.verdict}: {code!r:.400}\n  here: {found.ours!s:.300}\n  CPython: {found.cpythons!s:.300}")
    print(f"{topic}: " + ", ".join(f"{verdict} {verdicts[verdict]:,}" for verdict in (SAME, BOTH_FAIL, FAILS, DIFFERS)))
    return verdicts[DIFFERS]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--count", type=int, default=1000, help="for each topic")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--snippets", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, TOOLCUT_HOME=home, TZ="UTC"):
        time.tzset()  # A script's local time is UTC.
        with toolcut.load(DESCRIPTION, base_url=f"http://127.0.0.1:{free_port()}", **SETTINGS) as tools:
            silent = [report(tools, topic, scripts) for topic, scripts in list_scripts(options).items()]
    sys.exit(any(silent))


if __name__ == "__main__":
    main()
