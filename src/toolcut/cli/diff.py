"""`toolcut diff`"""

import sys
from pathlib import Path
from typing import Any

import click

from toolcut.authoring.diff import Change, Diff, diff, snapshot
from toolcut.authoring.lint.verdict import counted
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.options import as_source, json_option, source_options
from toolcut.cli.output import print_json, say
from toolcut.cli.writing import write_file
from toolcut.common.errors import ToolcutError
from toolcut.common.printable import shorten

_SNAPSHOT_NAME = "toolcut.snapshot.json"
_SHOWN_CHANGES, _NAMED_TOOLS, _SHOWN_TEXT = 40, 3, 300


@click.command("diff")
@click.argument("sides", metavar="[OLD] NEW", nargs=-1, required=True)
@click.option("--config", metavar="FILE", help="The toolcut.yaml that selects the tools from a bare description.")
@click.option(
    "--snapshot", "snapshot_file", metavar="FILE", help=f"The snapshot. Default: {_SNAPSHOT_NAME} beside NEW."
)
@click.option(
    "--with", "others", multiple=True, metavar="SOURCE", help="Another source that is offered together with NEW."
)
@click.option("--save", is_flag=True, help="Write NEW to the snapshot, and compare nothing.")
@click.option("--all", "show_all", is_flag=True, help=f"Print every change, not {_SHOWN_CHANGES} of each section.")
@source_options
@json_option
def command(
    sides: tuple[str, ...],
    config: str | None,
    snapshot_file: str | None,
    others: tuple[str, ...],
    save: bool,
    show_all: bool,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Show what changed for the selected tools. Exit 1 on a breaking change.

    Each side is a toolcut.yaml, a description or a snapshot. Without OLD, NEW is compared with the snapshot.
    """
    if len(sides) > 2 or (len(sides) == 2 and (save or snapshot_file or others)):
        raise click.UsageError("give OLD and NEW, or only NEW to use a snapshot")
    if others and config:
        raise click.UsageError("--config selects from one description, so it cannot go with --with")
    new = as_source([sides[-1], *others])
    home = Path(config or sides[-1])
    stored = Path(snapshot_file or (home.with_name(_SNAPSHOT_NAME) if home.is_file() else _SNAPSHOT_NAME))
    if save:
        taken = snapshot(new, config=config, **settings)
        write_file(stored, taken.to_json())
        if as_json:
            print_json({"snapshot": str(stored), "tools": len(taken.tools)})
        else:
            say(f"Wrote {counted(len(taken.tools), 'tool')} to {stored}. Commit it.")
        return
    if len(sides) == 1 and not stored.is_file():
        raise ToolcutError(f"{stored}: there is no snapshot yet; write one with --save")
    found = diff(sides[0] if len(sides) == 2 else stored, new, config=config, **settings)
    if as_json:
        print_json(found.to_dict())
    else:
        _print_diff(found, None if show_all else _SHOWN_CHANGES)
    sys.exit(FAILED if found.breaking else 0)


def _print_diff(found: Diff, most: int | None) -> None:
    sections = {
        "Breaking": found.breaking,
        "Compatible": [change for change in found.changes if not change.breaking and not change.is_wording],
        "Descriptions": [change for change in found.changes if change.is_wording],
    }
    for title, changes in sections.items():
        if changes:
            _print_section(title, changes, most)
    totals = ", ".join(f"{title.lower()} {len(changes):,}" for title, changes in sections.items())
    say(f"Changes: {totals}." if found.changes else "No changes.")


def _print_section(title: str, changes: list[Change], most: int | None) -> None:
    """A change to a shared schema or to the server reaches many tools, and is told once."""
    alike: dict[tuple[object, ...], list[Change]] = {}
    for change in changes:
        field = change.where.rpartition(".")[2] if change.where.startswith("reply.") and most else change.where
        alike.setdefault((change.kind, field, change.message, change.old, change.new), []).append(change)
    say(f"{title}:")
    for first, *others in list(alike.values())[:most]:
        say(f"  {' '.join(filter(None, (first.tool, first.where))) or 'toolcut.yaml'}: {first.message} [{first.kind}]")
        if others:
            named = [_name_beside(each, first) for each in others]
            shown = named[: _NAMED_TOOLS if most else None]
            rest = f" and {len(named) - len(shown):,} more" if len(shown) < len(named) else ""
            say(f"    also in {', '.join(shown)}{rest}")
        if first.is_wording and (first.old or first.new):
            _print_texts(first.old or "", first.new or "")
    if most and len(alike) > most:
        say(f"  … and {len(alike) - most:,} more; --all lists them")
    say()


def _print_texts(old: str, new: str) -> None:
    """From a little before the first difference, which may lie far into a long text."""
    same = next((index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    start = max(same - _SHOWN_TEXT // 3, 0)
    lead = "…" if start else ""
    for sign, text in (("-", old), ("+", new)):
        say(f"    {sign} {lead}{shorten(text[start:], _SHOWN_TEXT)}")


def _name_beside(change: Change, first: Change) -> str:
    """The change's tool, and its place where that is not the first one's."""
    where = "" if change.where == first.where else change.where
    return " ".join(filter(None, (change.tool, where)))
