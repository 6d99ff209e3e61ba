"""`toolcut serve`"""

import asyncio
from typing import Any

import click

from toolcut.cli.options import context_option, source_options
from toolcut.cli.output import print_problems
from toolcut.toolset import load


@click.command("serve")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@source_options
@context_option
def command(sources: tuple[str, ...], settings: dict[str, Any], context: dict[str, str]) -> None:
    """Serve the tools over MCP, on standard input and output."""
    from toolcut.adapters.mcp import serve_stdio

    async def serve() -> None:
        async with load(sources, **settings) as toolset:
            print_problems(toolset.problems_so_far)
            await serve_stdio(toolset, context)

    asyncio.run(serve())
