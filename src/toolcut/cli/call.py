"""`toolcut call`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from toolcut.cli.arguments import read_standard_input, split_call
from toolcut.cli.ending import exit_with
from toolcut.cli.options import context_option, json_option, source_options
from toolcut.cli.output import print_json, say
from toolcut.cli.prompt import call_from_terminal
from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.result import Result
from toolcut.model.tool import CONFIRM_CALL
from toolcut.toolset import Toolset, load


@click.command("call")
@click.argument("words", metavar="SOURCE... TOOL [JSON]", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Save the whole reply here.")
@source_options
@context_option
@json_option
def command(
    words: tuple[str, ...],
    output: Path | None,
    settings: dict[str, Any],
    context: dict[str, str],
    as_json: bool,
) -> None:
    """Call TOOL with a JSON object of arguments (- reads it from standard input) and print the result.

    At a terminal it asks before a write. Elsewhere the write is left staged, with exit code 3.
    """
    source, name, arguments = split_call(words)
    if arguments == "-":
        arguments = read_standard_input()
    with load(source, **settings) as toolset:
        result = call_from_terminal(toolset, name, arguments, context)
        if (tool := toolset.find(name)) and tool.runs_script:
            result = confirm_if_approved(toolset, result, context)
        content = _whole_reply(toolset, result, context, name == "read_result") if output else None
    print_json(result.to_dict())
    if output and content is not None:
        try:
            output.write_bytes(content)
        except OSError as error:
            raise ToolcutError(f"{output}: cannot be written: {error.strerror}") from None
    elif result.attachments:
        say("The reply is a file. To save it, add -o FILE here, or to read_result with its uri.", err=True)
    exit_with(result)


def confirm_if_approved(toolset: Toolset, result: Result, context: Mapping[str, Any]) -> Result:
    """For a command that is run again, as from cron: apply the run that a person has approved in the meantime."""
    if result.status != "pending_confirmation" or not result.confirmation:
        return result
    arguments = result.confirmation["confirmation_method"]["params"]
    run = toolset.run_sync(toolset.store.ledger.get(arguments["idempotency_key"]))
    return call_from_terminal(toolset, CONFIRM_CALL, arguments, context) if run and run.state == "approved" else result


def _whole_reply(toolset: Toolset, result: Result, context: dict[str, str], is_selection: bool) -> bytes | None:
    if result.attachments:
        return result.attachments[0].content
    # What read_result selects is a part of its stored reply, and is saved as it is shown.
    if result.omitted and not is_selection:
        stored = toolset.run_sync(toolset.read_stored(result.omitted.get("result_id", ""), context))
        if stored is None:
            raise ToolcutError("the whole reply could not be stored, so it cannot be saved")
        return stored.content
    if result.data is None:
        return None
    return result.data.encode() if isinstance(result.data, str) else jsontext.encode(result.data)
