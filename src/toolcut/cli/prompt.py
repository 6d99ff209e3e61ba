"""Asking the person at the terminal about a staged call."""

import shutil
import sys

import click
from rich.cells import chop_cells

from toolcut.common.printable import printable
from toolcut.model.staged import Staged
from toolcut.model.tool import IRREVERSIBLE

_CONTINUED = "    | "


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask_person(staged: Staged) -> bool:
    """Show the call in full, and ask. Only `y`, or at level 5 the key detail, approves."""
    for line in str(staged).split("\n"):
        click.echo(_wrapped(line), err=True)
    # Named again, because a long argument can push the first line off the screen.
    what = f"{printable(staged.tool)} (level {staged.level})"
    try:
        if staged.level < IRREVERSIBLE:
            return click.confirm(f"Approve {what}?", err=True)
        question = _wrapped(f"{what} cannot be undone. To approve, type {staged.key_detail}")
        return str(click.prompt(question, default="", show_default=False, err=True)).strip() == staged.key_detail
    except click.Abort:
        return False


def _wrapped(line: str) -> str:
    """Left to the terminal, a padded value would wrap into what looks like a line of the prompt."""
    room = max(shutil.get_terminal_size().columns - len(_CONTINUED) - 2, 20)
    return f"\n{_CONTINUED}".join(chop_cells(line, room))
