"""`toolcut approve`"""

import sys

import click

from toolcut.cli.exit_codes import FAILED
from toolcut.cli.ledger import open_ledger, person, run_in, source_and_key, split_source, store_option, wait
from toolcut.cli.options import command_clock, json_option
from toolcut.cli.output import print_json, say
from toolcut.cli.prompt import ask_person, has_terminal
from toolcut.common.errors import ToolcutError
from toolcut.store.ledger import Ledger
from toolcut.store.runs import WAITING, Run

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
        run = run_in(ledger, key, *WAITING)
        if run.state == "pending":
            run = _decided(ledger, run)
    is_approved = run.state == "approved"
    if as_json:
        print_json({"key": key, "state": run.state})
    else:
        say("Approved. It runs when the agent calls confirm_call." if is_approved else "Declined. Nothing was sent.")
    sys.exit(0 if is_approved else FAILED)


def _decided(ledger: Ledger, run: Run) -> Run:
    if run.caller:
        say(f"Caller: {run.caller}", err=True)
    # Left pending, a level 3 call could still be confirmed by the model, so any answer but yes declines.
    is_approved = ask_person(run.shown)
    if is_approved:
        run_in(ledger, run.key, *WAITING)  # It may have ended while the question stood.
    verdict = run.build_verdict(command_clock().time(), person(), _CHANNEL, approved=is_approved)
    return wait(ledger.decide(verdict)) or run_in(ledger, run.key, "approved" if is_approved else "declined")
