"""`toolcut cancel`"""

import click

from toolcut.cli.ledger import entry_in, open_ledger, person, source_and_key, split_source, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, say
from toolcut.store.entry import DROPPED


@click.command("cancel")
@source_and_key
@store_option
@json_option
def command(source_and_key: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Cancel a staged call, approved or not, unless it has been sent. A running plan stops after its present step."""
    source, key = split_source(source_and_key)
    with open_ledger(source, store) as ledger:
        wait(ledger.cancel(key, actor=person(), channel="toolcut cancel"))
        entry = entry_in(ledger, key, *DROPPED)
    if as_json:
        print_json({"key": key, "state": entry.state})
    else:
        say(f"{entry.state.capitalize()}: {entry.shown.summary}")
