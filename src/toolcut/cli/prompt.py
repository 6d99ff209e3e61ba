"""Asking the person at the terminal about a run."""

from __future__ import annotations

import getpass
import os
import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click
import msgspec
from rich.cells import chop_cells

from toolcut.common.printable import printable
from toolcut.model.decisions import Decision
from toolcut.model.plan import StepView, add_dependents, name_steps, read_step_numbers
from toolcut.model.staged import LOCAL_USER, Staged
from toolcut.model.tool import IRREVERSIBLE
from toolcut.questions.step_text import describe_undo, list_step_lines

if TYPE_CHECKING:
    from toolcut.model.result import Result
    from toolcut.toolset import Toolset

_CONTINUED = "    | "
_MORE_ANSWERS = "You can also answer `all` to see every step, `except 3, 7-9` to leave steps out, or `no REASON`."
_REFUSAL = re.compile(r"(?:no?\b[\s,:]*(.*))?", re.IGNORECASE)
_EXCEPTION = re.compile(r"except\s+([\d\s,-]*\d)[\s:]*(.*)", re.IGNORECASE)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def name_local_user() -> str:
    """The account that runs this command. Where the system knows that, no variable can change it."""
    with suppress(KeyError, OSError):  # A container's user may have no name.
        if sys.platform == "win32":
            return getpass.getuser()
        import pwd

        return pwd.getpwuid(os.getuid()).pw_name
    return ""


def call_from_terminal(toolset: Toolset, name: str, arguments: Any, context: Mapping[str, Any]) -> Result:
    """Make a call for whoever runs this command. Nobody else would go on with a long run, so this does."""
    user = name_local_user()
    context = {LOCAL_USER: user, "approver": user, **context}
    call = partial(
        toolset.call_sync, context=context, approve=ask_person if has_terminal() else None, channel="terminal"
    )
    result = call(name, arguments)
    while result.confirmation and result.confirmation.get("in_progress"):
        result = call("confirm_call", result.confirmation["confirmation_method"]["params"])
    return result


def ask_person(staged: Staged) -> Decision:
    """Show the question, and ask. Only `y`, or at level 5 the key detail, approves."""
    views = msgspec.convert(staged.steps, list[StepView])
    _show([*str(staged).split("\n"), *([_MORE_ANSWERS] if len(views) > 1 or not staged.is_whole else ())])
    left_out: set[int] = set()
    reason = ""
    while True:
        answer = _prompt(staged, [view for view in views if view.step not in left_out])
        if answer == staged.key_detail if staged.level == IRREVERSIBLE else answer.lower() in ("y", "yes"):
            return Decision(True, sorted(left_out), reason)
        if answer.lower() == "all":
            _show([printable(line) for view in views for line in list_step_lines(view)])
        elif exception := _EXCEPTION.fullmatch(answer):
            try:
                left_out |= add_dependents(views, read_step_numbers(exception[1], len(views)))
                reason = "; ".join(filter(None, (reason, exception[2])))
                _show([f"Left out, with what needs their results: {name_steps(sorted(left_out))}."])
            except ValueError as error:
                _show([f"{str(error).capitalize()}."])
        elif (refusal := _REFUSAL.fullmatch(answer)) or staged.level == IRREVERSIBLE:
            return Decision(False, reason=(refusal and refusal[1]) or "")


def _prompt(staged: Staged, kept: list[StepView]) -> str:
    # Named again, because a long question can push its first line off the screen.
    what = f"{printable(staged.tool)} (level {staged.level})"
    question = f"Approve {what}? [y/N]"
    if staged.level == IRREVERSIBLE:
        forecast = f" {printable(describe_undo(kept))}" if kept else ""
        question = "\n".join(map(_wrap, (f"{what}.{forecast}", f"To approve, type {staged.key_detail}")))
    try:
        return str(click.prompt(question, default="", show_default=False, err=True)).strip()
    except click.Abort:
        return ""


def _show(lines: list[str]) -> None:
    for line in lines:
        click.echo(_wrap(line), err=True)


def _wrap(line: str) -> str:
    """Left to the terminal, a padded value would wrap into what looks like a line of the prompt."""
    room = max(shutil.get_terminal_size().columns - len(_CONTINUED) - 2, 20)
    return f"\n{_CONTINUED}".join(chop_cells(line, room))
