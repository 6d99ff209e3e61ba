"""`toolcut call`"""

import sys
from pathlib import Path
from typing import Any

import click

from toolcut.cli import FAILED, LEFT_STAGED
from toolcut.cli.options import context_option, json_option, source_options
from toolcut.cli.output import print_json
from toolcut.cli.prompt import ask_person, has_terminal
from toolcut.model.errors import ToolcutError
from toolcut.toolset import load


@click.command("call")
@click.argument("source")
@click.argument("name", metavar="TOOL")
@click.argument("arguments", metavar="[JSON]", default="{}")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Save a binary reply here.")
@source_options
@context_option
@json_option
def command(
    source: str,
    name: str,
    arguments: str,
    output: Path | None,
    settings: dict[str, Any],
    context: dict[str, str],
    as_json: bool,
) -> None:
    """Call TOOL with a JSON object of arguments (- reads it from standard input) and print the result.

    At a terminal it asks before a write. Elsewhere the write is left staged, with exit code 3.
    """
    if arguments == "-":
        arguments = sys.stdin.read().removeprefix("\ufeff")
    with load(source, **settings) as toolset:
        approve = ask_person if has_terminal() else None
        result = toolset.call_sync(name, arguments, context=context, approve=approve, channel="terminal")
    print_json(result.to_dict())
    if output and result.attachments:
        try:
            output.write_bytes(result.attachments[0].content)
        except OSError as error:
            raise ToolcutError(f"{output}: cannot be written: {error.strerror}") from None
    if result.status == "pending_confirmation" or result.staged:
        sys.exit(LEFT_STAGED)
    sys.exit(FAILED if result.is_error else 0)
