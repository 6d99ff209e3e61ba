"""`toolcut pending`"""

import click
from msgspec.structs import asdict

from toolcut.cli.ledger import open_swept_store, run_in, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, print_table, say
from toolcut.questions.step_text import list_step_lines
from toolcut.store.runs import WAITING


@click.command("pending")
@click.argument("source", nargs=-1)
@click.option("--key", help="Show every step of this run, with no value cut.")
@store_option
@json_option
def command(source: tuple[str, ...], key: str | None, store: str | None, as_json: bool) -> None:
    """List the runs that wait, oldest first."""
    with open_swept_store(source, store) as opened:
        runs = [run_in(opened.ledger, key.strip(), *WAITING)] if key else wait(opened.ledger.waiting())
    waiting = [(run.state, run.shown if as_json else run.heading) for run in runs]
    if as_json:
        print_json([{**asdict(staged), "state": state} for state, staged in waiting])
    elif key:
        for line in (line for view in runs[0].views for line in list_step_lines(view)):
            say(line)
    elif waiting:
        print_table(
            ("KEY", "LEVEL", "STATE", "CALLER", "EXPIRES", "CALL"),
            ((each.key, each.level, state, each.caller, each.expires_at, each.summary) for state, each in waiting),
        )
    else:
        say("No call is waiting.")
