"""`toolcut log`"""

import csv
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import click
from msgspec.structs import asdict

from toolcut.cli.ledger import open_swept_store, store_option, wait
from toolcut.cli.options import command_clock, json_option
from toolcut.cli.output import format_json, print_json, print_table, say
from toolcut.common.errors import ToolcutError
from toolcut.common.printable import printable
from toolcut.model.staged import timestamp
from toolcut.store import Store
from toolcut.store.runs import Event
from toolcut.store.trail import OpenValues, Query, Write, list_events, pair_with_writes

Row = dict[str, Any]

_COLUMNS = ("at", "key", "step", "event", "tool", "level", "caller", "actor", "channel", "note")
_USUAL_LIMIT = 100
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")


def _read_time(_: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if ago := re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", text.strip()):
        return command_clock().time() - int(ago[1]) * _SECONDS[ago[2]]
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise click.BadParameter("give a date, a time such as 2027-01-31T08:00Z, or an age such as 7d") from None
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    is_whole_day = option.name == "until" and text.strip() == moment.date().isoformat()
    return seconds + _SECONDS["d"] if is_whole_day else seconds


@click.command("log")
@click.argument("source", nargs=-1)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 1_000_000),
    help="The last N events. Default: 100, or all of a run or a period.",
)
@click.option("--key", metavar="RUN", help="Only this run, with its script and its values.")
@click.option("--tool", help="Only calls of this tool.")
@click.option("--caller", help="Only calls by this user.")
@click.option(
    "--since", metavar="WHEN", callback=_read_time, help="A date or time, in UTC unless it says, or an age: 7d."
)
@click.option("--until", metavar="WHEN", callback=_read_time, help="The same. A date counts whole.")
@click.option("--format", "form", type=click.Choice(["table", "json", "jsonl", "csv"]), default="table")
@store_option
@json_option
def command(source: tuple[str, ...], store: str | None, form: str, as_json: bool, **filters: Any) -> None:
    """Show who called and approved each write, when, by which channel and with what outcome, oldest first."""
    if all(filters[name] is None for name in ("limit", "key", "since", "until")):
        filters["limit"] = _USUAL_LIMIT
    query, form = Query(**filters), "json" if as_json else form
    with open_swept_store(source, store) as opened:
        events = wait(list_events(opened, query))
        if form == "table" and query.key is None:
            rows = [_build_row(event, Write()) for event in events]
        elif source and events and query.key:
            rows = _list_opened_rows(source, store, opened, events)
        else:
            rows = wait(_list_rows(opened, events))
    if form == "json":
        print_json(rows)
    elif form == "jsonl":
        for row in rows:
            click.echo(format_json(row).encode())
    elif form == "csv":
        _print_csv(rows)
    else:
        _print_text(rows, with_details=query.key is not None)
    if len(rows) == query.limit == _USUAL_LIMIT:
        say(f"These are the last {_USUAL_LIMIT} events. For more, give --since or -n.", err=True)


async def _list_rows(store: Store, events: list[Event], open_values: OpenValues | None = None) -> list[Row]:
    return [_build_row(*pair) async for pair in pair_with_writes(store, events, open_values)]


def _list_opened_rows(source: tuple[str, ...], url: str | None, store: Store, events: list[Event]) -> list[Row]:
    """With the sealed values too, for which the toolset and its credentials are needed."""
    from toolcut.toolset import load

    settings: dict[str, Any] = {"store": url} if url else {}
    try:
        toolset = load(list(source), **settings)
    except ToolcutError as error:
        say(f"The values are only those of the question, since SOURCE cannot be loaded: {error}", err=True)
        return wait(_list_rows(store, events))
    with toolset:
        return toolset.run_sync(_list_rows(toolset.store, events, toolset.reviews.open_values))


def _build_row(event: Event, write: Write) -> Row:
    return {**asdict(event), "at": timestamp(event.at), **asdict(write)}


def _print_text(rows: list[Row], *, with_details: bool) -> None:
    if not rows:
        say("No event is recorded.")
        return
    cells = (["" if row[name] is None else row[name] for name in _COLUMNS] for row in rows)
    print_table([name.upper() for name in _COLUMNS], cells)
    for row in rows if with_details else ():
        for line in _list_details(row):
            say(line)


def _list_details(row: Row) -> Iterable[str]:
    if row["code"]:
        yield from ["", *row["code"].split("\n")]
    if known := [name for name in Write.__struct_fields__ if row[name] is not None]:
        yield from ["", f"Step {row['step'] or 1}, {row['tool']}: {row['event']}"]
        yield from (f"  {name}: {format_json(row[name])}" for name in known)


def _print_csv(rows: list[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*Event.__struct_fields__, *Write.__struct_fields__])
    writer.writerows(map(_format_cell, row.values()) for row in rows)


def _format_cell(value: Any) -> str:
    if value is None:
        return ""
    text = "\n".join(map(printable, value.split("\n"))) if isinstance(value, str) else format_json(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
