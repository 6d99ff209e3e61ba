"""`toolcut approve`"""

import sys

import click

from toolcut.cli.exit_codes import FAILED
from toolcut.cli.ledger import entry_in, open_ledger, person, source_and_key, split_source, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, say
from toolcut.cli.prompt import ask_person, has_terminal
from toolcut.common.errors import ToolcutError
from toolcut.store.entry import WAITING, Entry
from toolcut.store.ledger import Ledger

_CHANNEL = "toolcut approve"


@click.command("approve")
@source_and_key
@store_option
@json_option
def command(source_and_key: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Show a staged call and ask about it, at a terminal. Any answer but yes declines it.

    This only records the approval. The agent's confirm_call then runs the call.
    """
    source, key = split_source(source_and_key)
    if not has_terminal():
        raise ToolcutError("approve asks a person, so it needs a terminal")
    with open_ledger(source, store) as ledger:
        entry = entry_in(ledger, key, *WAITING)
        if entry.state == "pending":
            entry = _decided(ledger, entry)
    is_approved = entry.state == "approved"
    if as_json:
        print_json({"key": key, "state": entry.state})
    else:
        say("Approved. It runs when the agent calls confirm_call." if is_approved else "Declined. Nothing was sent.")
    sys.exit(0 if is_approved else FAILED)


def _decided(ledger: Ledger, entry: Entry) -> Entry:
    if entry.caller:
        say(f"Caller: {entry.caller}", err=True)
    if not ask_person(entry.shown):
        # Left pending, a level 3 call could still be confirmed by the model.
        declined = wait(ledger.drop(entry.key, "declined", actor=person(), channel=_CHANNEL))
        return declined or entry_in(ledger, entry.key, "declined")
    entry_in(ledger, entry.key, *WAITING)  # It may have ended while the question stood.
    return wait(ledger.approve(entry.key, actor=person(), channel=_CHANNEL)) or entry_in(ledger, entry.key, "approved")
