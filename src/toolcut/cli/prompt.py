"""Asking the person at the terminal about a staged call."""

import sys

import click

from toolcut.model.staged import Staged
from toolcut.model.tool import IRREVERSIBLE


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask_person(staged: Staged) -> bool:
    click.echo(str(staged), err=True)
    try:
        if staged.level < IRREVERSIBLE:
            return click.confirm("Approve?", err=True)
        question = f"This cannot be undone. To approve, type {staged.key_detail}"
        return str(click.prompt(question, default="", show_default=False, err=True)).strip() == staged.key_detail
    except click.Abort:
        return False
