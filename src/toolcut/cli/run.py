"""`toolcut run`"""

import sys
from typing import Any

import click
from msgspec.structs import asdict

from toolcut.cli.ending import exit_with
from toolcut.cli.options import Source, context_option, json_option, leading_source_argument, source_options
from toolcut.cli.output import print_json, say
from toolcut.cli.prompt import call_from_terminal
from toolcut.common.text import decode_script, read_script
from toolcut.model.staged import Staged
from toolcut.model.tool import RUN_SCRIPT
from toolcut.toolset import load


@click.command("run")
@leading_source_argument
@click.argument("script", metavar="FILE", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--plan", "only_plan", is_flag=True, help="Only show the writes that it would make.")
@source_options
@context_option
@json_option
def command(
    source: Source, script: str, only_plan: bool, settings: dict[str, Any], context: dict[str, str], as_json: bool
) -> None:
    """Run the Python script in FILE (- reads standard input), in which each tool is an async function.

    At a terminal it asks once for all the writes. Elsewhere their plan is left staged, with exit code 3.
    """
    code = decode_script(sys.stdin.buffer.read(), "standard input") if script == "-" else read_script(script)
    # The setting `scripts` says what a model is offered, and this is the file's own user.
    with load(source, **settings, scripts=True) as toolset:
        if only_plan:
            outcome = toolset.run_sync(toolset.plan(code, context=context))
        else:
            outcome = call_from_terminal(toolset, RUN_SCRIPT, {"code": code}, context)
    if isinstance(outcome, Staged):
        if as_json:
            print_json(asdict(outcome))
        else:
            for line in str(outcome).split("\n"):
                say(line)
        return
    print_json(outcome.to_dict())
    exit_with(outcome)
