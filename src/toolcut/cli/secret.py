"""`toolcut secret`"""

import sys

import click

from toolcut.cli.exit_codes import FAILED
from toolcut.cli.ledger import open_store, source_and_key, split_source, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, say
from toolcut.store.secrets import take_secrets


@click.command("secret")
@source_and_key
@store_option
@json_option
def command(source_and_key: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Print the secrets that were masked in a write's reply, and delete them. KEY is in that result's metadata."""
    source, key = split_source(source_and_key)
    with open_store(source, store) as opened:
        secrets = wait(take_secrets(opened, key))
    if secrets is None:
        say(f"toolcut: '{key}' was fetched already, has expired, or is in another store (--store).", err=True)
        sys.exit(FAILED)
    if as_json:
        print_json([{"field": name, "value": value} for name, value in secrets])
        return
    for name, value in secrets:
        # The name goes to standard error, so that the value alone can be piped.
        say(f"{name}:", err=True)
        for line in str(value).splitlines():
            say(line)
