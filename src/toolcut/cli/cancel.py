"""`toolcut cancel`"""

import click

from toolcut.cli.ledger import open_swept_store, run_in, source_and_key, split_source, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, say
from toolcut.cli.prompt import name_local_user
from toolcut.store.runs import DROPPED


@click.command("cancel")
@source_and_key
@store_option
@json_option
def command(source_and_key: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Cancel a staged call, approved or not, unless it has been sent. A running plan stops after its present step."""
    source, key = split_source(source_and_key)
    with open_swept_store(source, store) as opened:
        ledger = opened.ledger
        if named := wait(ledger.get(key)):
            latest = wait(ledger.find_latest(named))
            wait(ledger.cancel(latest, actor=name_local_user(), channel="toolcut cancel"))
        run = run_in(ledger, latest.key if named else key, *DROPPED)
    if as_json:
        print_json({"key": key, "state": run.state})
    else:
        say(f"{run.state.capitalize()}: {run.heading.summary}")
