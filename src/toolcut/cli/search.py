"""`toolcut search`"""

from typing import Any

import click

from toolcut.cli.arguments import split_query
from toolcut.cli.list import print_tools
from toolcut.cli.options import json_option, source_options
from toolcut.cli.output import print_problems, say
from toolcut.toolset import load


@click.command("search")
@click.argument("words", metavar="SOURCE... QUERY...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most tools to show.")
@source_options
@json_option
def command(words: tuple[str, ...], limit: int, settings: dict[str, Any], as_json: bool) -> None:
    """Find the tools for a task, best first, with the lookups for the ids that they need."""
    source, query = split_query(words)
    with load(source, **settings) as toolset:
        found = toolset.search(" ".join(query), limit)
        found = [tool for tool in found if toolset.api_of(tool).catalog.defined([tool])]
        if found or as_json:
            print_tools(found, as_json)
        else:
            say("Nothing matched. Try other words for the thing and the action.", err=True)
        print_problems(toolset.problems_so_far)
