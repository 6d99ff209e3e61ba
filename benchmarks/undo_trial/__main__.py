"""Sixty model-written writes and their undo: `python -m benchmarks.undo_trial INSTALL_FOLDER OUTPUT_FOLDER`.

`install.sh INSTALL_FOLDER` installs the servers. Each case starts from the seed, with toolcut's default settings on the
whole description. OUTPUT_FOLDER gets each question beside what the write changed, so that a reader can judge its truth.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import toolcut
from benchmarks.undo_trial import directus, directus_cases, label_studio, label_studio_cases
from benchmarks.undo_trial.attempt import RefusedError, attempt_case
from benchmarks.undo_trial.report import print_case, print_totals, write_transcript

SERVERS = {
    "label-studio": (label_studio.start, label_studio_cases.CASES),
    "directus": (directus.start, directus_cases.CASES),
}


def run_cases(start, cases, installed, output):
    """The attempts that were not refused, on the server that `start` starts."""
    attempts = []
    with tempfile.TemporaryDirectory() as folder, start(installed, Path(folder)) as site:
        site.seed()
        site.save_seed()
        description = site.fetch_description()
        for name, case in cases.items():
            # Ids repeat after each return to the seed, so one case must not see another's runs.
            store = f"{folder}/{name}.db"
            with toolcut.load(description, base_url=site.base_url, headers=site.headers, store=store) as tools:
                try:
                    attempt = attempt_case(name, case, site, tools)
                except RefusedError as error:
                    print(f"{name} | refused | {error}", flush=True)
                    continue
            print_case(attempt)
            write_transcript(attempt, output)
            attempts.append(attempt)
    return attempts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("installed", type=Path, metavar="INSTALL_FOLDER")
    parser.add_argument("output", type=Path, metavar="OUTPUT_FOLDER")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="such as directus or directus-07")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)

    print("case | kind | forecast | snapshot | the undo's report | request")
    attempts, wanted = [], 0
    for server, (start, cases) in SERVERS.items():
        named = {f"{server}-{number:02}": case for number, case in enumerate(cases, 1)}
        chosen = {name: case for name, case in named.items() if name.startswith(tuple(options.only))}
        wanted += len(chosen)
        if chosen:
            attempts += run_cases(start, chosen, options.installed.resolve(), options.output)
    print_totals(attempts)
    if len(attempts) < wanted:
        sys.exit(f"{wanted - len(attempts)} cases were refused, and are in no figure")


if __name__ == "__main__":
    main()
