"""A model as the agent on a seeded server, through toolcut or through FastMCP's code mode.

`start` prints a command. Give a model that command alone, in a fresh context, and run `score` when it is done.
Definitions count once. Arguments and results count once each, in o200k tokens. A turn is one use of `call`.
`check` proves a round's checkers on a server of its own.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.agent import client
from benchmarks.agent.score import score
from benchmarks.agent.servers import ROUNDS, check_round

ROOT = Path(__file__).parents[2]


def start(folder, options):
    if folder.exists():
        sys.exit(f"{folder} holds a run already. Stop it and remove the folder, or give another --conversation.")
    folder.mkdir(parents=True, mode=0o700)
    arguments = [folder, options.server, options.system, str(options.round), options.source.resolve()]
    with (folder / "host.log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        command = [sys.executable, "-m", "benchmarks.agent.host", *arguments]
        host = subprocess.Popen(command, cwd=ROOT, start_new_session=True, **streams)
    while not (folder / "socket").exists():
        if host.poll() is not None:
            sys.exit((folder / "host.log").read_text()[-3000:])
        time.sleep(0.2)
    # Outside the run's folder, whose log holds the server's state.
    script = folder.parent / "bin" / folder.name
    script.parent.mkdir(exist_ok=True)
    words = shlex.join([sys.executable, "-I", "-S", client.__file__, str(folder / "socket")])
    script.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
    script.chmod(0o755)
    print(script)


def stop(folder):
    if (folder / "ended").exists():
        return
    client.send(folder / "socket", {"command": "stop"})
    while not (folder / "ended").exists():
        time.sleep(0.2)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("start", "score", "stop", "check"):
        command = commands.add_parser(name)
        command.add_argument("server", choices=ROUNDS)
        command.add_argument("--round", type=int, choices=(1, 2, 3, 4, 5), default=1)
        if name != "check":
            command.add_argument("system", choices=("toolcut", "fastmcp"))
            command.add_argument("--conversation", type=int, default=1, help="Tells apart runs of one round.")
            command.add_argument("--runs", type=Path, default=Path(tempfile.gettempdir(), "agent-runs"))
        if name == "start":
            command.add_argument("--source", type=Path, default=ROOT / "src", help="The folder that holds toolcut.")
    options = parser.parse_args()
    if options.round > len(ROUNDS[options.server]):
        parser.error(f"{options.server} has {len(ROUNDS[options.server])} rounds.")
    return options


def main():
    options = parse_options()
    if options.command == "check":
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(0 if check_round(options.server, options.round, Path(scratch)) else 1)
    folder = options.runs.resolve() / f"{options.server}-{options.system}-{options.round}-{options.conversation}"
    if options.command == "start":
        start(folder, options)
    elif not folder.exists():
        sys.exit(f"There is no run in {folder}.")
    elif options.command == "stop":
        stop(folder)
    else:
        score(folder, ROUNDS[options.server][options.round - 1])


if __name__ == "__main__":
    main()
