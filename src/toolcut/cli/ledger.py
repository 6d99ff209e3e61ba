"""What `pending`, `approve`, `cancel` and `log` share: finding the store, and a run in it."""

import asyncio
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import click

from toolcut.cli.arguments import is_source
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.options import command_clock
from toolcut.cli.output import say
from toolcut.common.errors import ToolcutError
from toolcut.sources.settings_file import read_settings
from toolcut.store import Store, StoreError
from toolcut.store.ledger import Ledger
from toolcut.store.runs import Run, State

T = TypeVar("T")

store_option = click.option(
    "--store", metavar="URL", help="A shared store, or a SQLite file. Default: SOURCE's, or else the state folder's."
)
source_and_key = click.argument("source_and_key", metavar="[SOURCE]... KEY", nargs=-1, required=True)


def open_store(sources: Sequence[str], url: str | None) -> closing[Store]:
    """The store that `url` or the first source's settings name. No description is read."""
    settings, _ = read_settings(sources[0] if sources else {}, {"store": url} if url else {})
    return closing(Store(settings.store, command_clock()))


@contextmanager
def open_swept_store(sources: Sequence[str], url: str | None) -> Iterator[Store]:
    """The store, up to date with the clock."""
    with open_store(sources, url) as store:
        wait(store.ledger.sweep())
        yield store


def wait(work: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(work)
    except StoreError as error:
        raise ToolcutError(str(error)) from None


def split_source(source_and_key: tuple[str, ...]) -> tuple[list[str], str]:
    *sources, key = source_and_key
    if not all(map(is_source, sources[1:])):
        raise click.UsageError("give one KEY")
    return sources, key.strip()


def run_in(ledger: Ledger, key: str, *states: State) -> Run:
    """The run, if it is in one of `states`. Otherwise the command fails and says why."""
    run = wait(ledger.get(key))
    if run is None:
        say(
            f"toolcut: no staged call has the key '{key}'. `toolcut pending` lists them; a shared store needs --store.",
            err=True,
        )
    elif (state := "expired" if run.is_overdue(command_clock().time()) else run.state) not in states:
        say(f"toolcut: {key} is no longer waiting: its state is '{state}'.", err=True)
    else:
        return run
    raise SystemExit(FAILED)
