"""`toolcut secret`"""

import sys
from contextlib import closing

import click

from toolcut.cli.exit_codes import FAILED
from toolcut.cli.ledger import source_and_key, split_source, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, say
from toolcut.runtime.results.shelf import Shelf
from toolcut.sources.settings_file import read_settings
from toolcut.store import Store


@click.command("secret")
@source_and_key
@store_option
@json_option
def command(source_and_key: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Print the secrets that were masked in a write's reply, and delete them. KEY is in that result's metadata."""
    source, key = split_source(source_and_key)
    settings, _ = read_settings(source or {}, {"store": store} if store else {})
    with closing(Store(settings.store)) as opened:
        secrets = wait(Shelf(opened, settings.results).take_secrets(key))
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
