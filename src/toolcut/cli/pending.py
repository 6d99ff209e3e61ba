"""`toolcut pending`"""

import click
from msgspec.structs import asdict

from toolcut.cli.ledger import open_ledger, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, print_table, say


@click.command("pending")
@click.argument("source", nargs=-1)
@store_option
@json_option
def command(source: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """List the staged calls that have not run yet, oldest first."""
    with open_ledger(source, store) as ledger:
        waiting = [(run.state, run.shown) for run in wait(ledger.waiting())]
    if as_json:
        print_json([{**asdict(staged), "state": state} for state, staged in waiting])
    elif waiting:
        print_table(
            ("KEY", "LEVEL", "STATE", "CALLER", "EXPIRES", "CALL"),
            ((each.key, each.level, state, each.caller, each.expires_at, each.summary) for state, each in waiting),
        )
    else:
        say("No call is waiting.")
