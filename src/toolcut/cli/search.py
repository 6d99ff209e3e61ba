"""`toolcut search`"""

from typing import Any

import click

from toolcut.catalog.search import Search
from toolcut.catalog.search.hits import MOST_HITS, describe_hits
from toolcut.cli.arguments import split_query
from toolcut.cli.list import print_tools
from toolcut.cli.options import json_option, source_options
from toolcut.cli.output import print_problems, say
from toolcut.toolset import load

_MOST_ROWS = 10


@click.command("search")
@click.argument("given", metavar="SOURCE... QUERY...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), help="The most tools to show.  [default: 7, or 10 with --json]")
@source_options
@json_option
def command(given: tuple[str, ...], limit: int | None, settings: dict[str, Any], as_json: bool) -> None:
    """Find the tools for a task, and print their signatures as a model is given them.

    With --json, list the hits and the lookups for the ids that they need.
    """
    source, query = split_query(given)
    words = " ".join(query)
    with load(source, **settings) as toolset:
        if as_json:
            found = toolset.search(words, limit or _MOST_ROWS)
            print_tools([tool for tool in found if toolset.api_of(tool).catalog.defined([tool])], as_json)
        else:
            tools = [tool for api in toolset.apis for tool in api.catalog.in_scope(toolset.scope)]
            search = Search(tools, lambda tool: toolset.api_of(tool).catalog.is_usable(tool))
            for line in describe_hits(
                [words], search, lambda tool: toolset.api_of(tool).catalog.related, limit or MOST_HITS
            ).split("\n"):
                say(line)
        print_problems(toolset.problems_so_far)
