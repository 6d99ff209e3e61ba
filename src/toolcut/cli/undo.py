"""`toolcut undo`"""

import sys
from typing import Any

import click

from toolcut.cli.call import confirm_if_approved
from toolcut.cli.exit_codes import FAILED, LEFT_STAGED
from toolcut.cli.ledger import split_source, store_option
from toolcut.cli.options import context_option, json_option, source_options
from toolcut.cli.output import print_json, print_table, say
from toolcut.cli.prompt import call_from_terminal
from toolcut.common.errors import ToolcutError
from toolcut.model.result import Result
from toolcut.model.staged import LOCAL_USER
from toolcut.model.tool import UNDO_CALL
from toolcut.toolset import Toolset, load

_OUTCOMES = ("restored", "different", "unverified", "skipped")


@click.command("undo")
@click.argument("source_and_run", metavar="SOURCE... RUN", nargs=-1, required=True)
@source_options
@context_option
@store_option
@json_option
def command(
    source_and_run: tuple[str, ...], settings: dict[str, Any], context: dict[str, str], store: str | None, as_json: bool
) -> None:
    """Take back what RUN has changed, as its caller. The exit code is 1 unless every step is restored.

    At a terminal it asks first. Elsewhere it exits with 3; run it again once a person has approved.
    """
    source, key = split_source(source_and_run)
    if not source:
        raise click.UsageError("give the SOURCE that the run was made with, and then the RUN")
    if store:
        settings["store"] = store
    with load(source, **settings) as toolset:
        result = _undo(toolset, key, context)
    if as_json or result.status != "ok":
        print_json(result.to_dict())
    else:
        _print_report(result.data)
    if result.staged:
        say(f"A person approves it on the review page, or with: toolcut approve SOURCE {result.staged.key}", err=True)
        sys.exit(LEFT_STAGED)
    sys.exit(FAILED if result.status != "ok" or any(map(result.data.get, _OUTCOMES[1:])) else 0)


def _undo(toolset: Toolset, key: str, given: dict[str, str]) -> Result:
    run = toolset.run_sync(toolset.store.ledger.get(key))
    if run is None:
        raise ToolcutError(f"no run has the key '{key}'. `toolcut log` lists them; a shared store needs --store")
    identity = run.caller_identity
    context = {name: value for name, value in identity.context.items() if name != LOCAL_USER} | given
    tools = toolset.scoped(identity.scope) if identity.scope and not toolset.scope else toolset
    return confirm_if_approved(tools, call_from_terminal(tools, UNDO_CALL, {"run": key}, context), context)


def _print_report(report: dict[str, Any]) -> None:
    columns = ("step", "record", "outcome", "call", "reason")
    if steps := report.get("steps"):
        print_table([name.upper() for name in columns], ([step.get(name, "") for name in columns] for step in steps))
    counts = ", ".join(f"{report[name]:,} {name}" for name in _OUTCOMES if name in report)
    say(f"{counts}. {report.get('note', '')}")
