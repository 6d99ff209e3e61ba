"""`toolcut approve`"""

import sys

import click

from toolcut.cli.exit_codes import FAILED
from toolcut.cli.ledger import open_swept_store, run_in, source_and_key, split_source, store_option, wait
from toolcut.cli.options import json_option
from toolcut.cli.output import print_json, say
from toolcut.cli.prompt import ask_person, has_terminal, name_local_user
from toolcut.common.errors import ToolcutError
from toolcut.model.decisions import describe_missing, list_left_out, would_count
from toolcut.model.plan import name_steps
from toolcut.store import Store
from toolcut.store.decisions import Decider
from toolcut.store.runs import WAITING, Run


@click.command("approve")
@source_and_key
@store_option
@json_option
def command(source_and_key: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Show a waiting run and ask about it, at a terminal.

    This only records the answer. A server then applies the run, or else the agent's confirm_call does.
    """
    source, key = split_source(source_and_key)
    if not has_terminal():
        raise ToolcutError("approve asks a person, so it needs a terminal")
    with open_swept_store(source, store) as opened:
        run = run_in(opened.ledger, key, *WAITING)
        if run.state == "pending":
            run = _decide(opened, run)
        verdicts = wait(opened.decisions.list_for(key))
    if as_json:
        print_json({"key": key, "state": run.state})
    elif run.state == "pending":
        say(f"Recorded. It needs {describe_missing(run.heading.needs, verdicts)}.")
    else:
        say(
            "Declined. Nothing was sent."
            if run.state == "declined"
            else "Approved. Its server or its agent applies it."
        )
    sys.exit(FAILED if run.state == "declined" else 0)


def _decide(store: Store, run: Run) -> Run:
    decider, needs = Decider(name_local_user(), "toolcut approve"), run.heading.needs
    verdicts = wait(store.decisions.list_for(run.key))
    if not would_count(needs, verdicts, decider.name, is_approver=True):
        raise ToolcutError(f"{run.key} needs {describe_missing(needs, verdicts)}, and you are '{decider.name}'")
    if run.caller:
        say(f"Caller: {run.caller}", err=True)
    if left_out := list_left_out(verdicts):
        say(f"Left out already: {name_steps(sorted(left_out))}", err=True)
    # Left pending, it might still be confirmed by the model, so no answer leaves it so.
    decision = ask_person(run.shown)
    decided = wait(store.decisions.decide(run, decision, decider))
    return decided or run_in(store.ledger, run.key, "approved" if decision.approved else "declined")
