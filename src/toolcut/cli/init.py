"""`toolcut init`"""

import shlex
from pathlib import Path
from typing import Any

import click

from toolcut.authoring.draft import draft
from toolcut.authoring.llm import Model
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.list import print_tools
from toolcut.cli.model_options import model_options
from toolcut.cli.options import USUAL_FILE, json_option, source_options
from toolcut.cli.output import say
from toolcut.common.errors import ToolcutError
from toolcut.toolset import load


@click.command("init")
@click.argument("source")
@click.option("--for", "goal", metavar="GOAL", help='What the agent is for, such as "triage issues".')
@click.option("-o", "--output", default=USUAL_FILE, show_default=True, metavar="FILE", help="Use - to print it.")
@click.option("--count", type=click.IntRange(1, 27), default=10, show_default=True, help="Tools, besides lookups.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@source_options
@model_options
@json_option
def command(
    source: str,
    goal: str | None,
    output: str,
    count: int,
    force: bool,
    settings: dict[str, Any],
    model: Model | None,
    as_json: bool,
) -> None:
    """Draft a toolcut.yaml with about ten tools from an API's description. No model is needed."""
    path, is_printed = Path(output), output == "-"
    if path.exists() and not force and not is_printed:
        raise ToolcutError(f"{output} exists; give another name with -o, or replace it with --force")
    with load(source, **settings) as toolset:
        if not is_printed and str(path.resolve()) == toolset.apis[0].settings.source:
            raise ToolcutError(f"{output} is the description itself; give another name with -o")
        drafted = draft(toolset, path.parent, goal, count, model)
        if is_printed:
            click.echo(drafted.text.encode(), nl=False)
        else:
            _write(path, drafted.text, force)
            print_tools(drafted.tools, as_json)
    for need in drafted.needs:
        say(need, err=True)
    if not is_printed:
        say(f"Wrote {output}. Review it, then run: toolcut lint {shlex.quote(output)}", err=True)
    if drafted.model_fault:
        say(f"This is the draft without the model's help, because {drafted.model_fault}", err=True)
        raise SystemExit(FAILED)


def _write(path: Path, text: str, force: bool) -> None:
    try:
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ToolcutError(f"{path}: cannot be written: {error.strerror}") from None
