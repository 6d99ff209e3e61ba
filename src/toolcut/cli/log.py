"""`toolcut log`"""

import click
from msgspec.structs import asdict

from toolcut.cli.ledger import open_swept_store, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, print_table, say
from toolcut.model.staged import timestamp

_COLUMNS = ("at", "key", "step", "event", "tool", "level", "caller", "actor", "channel", "note")


@click.command("log")
@click.argument("source", nargs=-1)
@click.option(
    "-n", "--limit", type=click.IntRange(1, 1_000_000), default=100, show_default=True, help="The last N events."
)
@click.option("--key", help="Only the events of this call, and its script.")
@click.option("--tool", help="Only calls of this tool.")
@click.option("--caller", help="Only calls by this user.")
@store_option
@json_option
def command(source: tuple[str, ...], limit: int, store: str | None, as_json: bool, **filters: str | None) -> None:
    """Show who called and approved each write, when, by which channel and with what outcome, oldest first."""
    with open_swept_store(source, store) as opened:
        events = wait(
            opened.ledger.history(limit, **{name: value for name, value in filters.items() if value is not None})
        )
    rows = [{**asdict(event), "at": timestamp(event.at)} for event in events]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            [name.upper() for name in _COLUMNS],
            (["" if row[name] is None else row[name] for name in _COLUMNS] for row in rows),
        )
        for event in events if filters["key"] else ():
            for line in ["", *event.code.split("\n")] if event.code else ():
                say(line)
    else:
        say("No event is recorded.")
