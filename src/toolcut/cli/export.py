"""`toolcut export`"""

from typing import Any

import click

from toolcut.catalog.formats import FORMATS
from toolcut.cli.options import Source, json_option, source_argument, source_options
from toolcut.cli.output import print_json, print_problems
from toolcut.toolset import load


@click.command("export")
@source_argument
@click.option("--format", "format", type=click.Choice(FORMATS), default="mcp", show_default=True)
@click.option("--strict", is_flag=True, help="Use the provider's strict mode for each tool that it can express.")
@click.option("--defer", is_flag=True, help="List every tool for the provider's own tool search.")
@click.option("--all", "every_tool", is_flag=True, help="List every tool, however many, in place of search.")
@source_options
@json_option
def command(
    source: Source, format: str, strict: bool, defer: bool, every_tool: bool, settings: dict[str, Any], as_json: bool
) -> None:
    """Print what a model is shown, as JSON."""
    with load(source, listing="all" if every_tool else None, **settings) as toolset:
        print_json(toolset.definitions(format, strict=strict, defer=defer))
        print_problems(toolset.problems_so_far)
