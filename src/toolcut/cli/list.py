"""`toolcut list`"""

from collections.abc import Sequence
from typing import Any

import click

from toolcut.authoring.tokens import estimate_tokens
from toolcut.cli.options import Source, json_option, source_argument, source_options
from toolcut.cli.output import print_json, print_problems, print_table, say
from toolcut.model.tool import Tool
from toolcut.toolset import load


@click.command("list")
@source_argument
@source_options
@json_option
def command(source: Source, settings: dict[str, Any], as_json: bool) -> None:
    """List the selected tools, with their level and estimated token cost."""
    with load(source, **settings) as toolset:
        problems, tools = toolset.problems, toolset.tools
        print_tools(tools, as_json)
        if not as_json:
            listed = toolset.definitions()
            say()
            say(f"{len(tools)} selected. A model is shown {len(listed)}: about {estimate_tokens(listed):,} tokens.")
        print_problems(problems, with_info=True)


def print_tools(tools: Sequence[Tool], as_json: bool) -> None:
    rows = [
        {
            "name": tool.name,
            "level": tool.level,
            "highest_level": tool.highest_level,
            "tokens": estimate_tokens([tool.name, tool.description, tool.input_schema]),
            "operations": tool.operations,
            "description": tool.description,
        }
        for tool in tools
    ]
    if as_json:
        print_json(rows)
    else:
        lines = (
            (tool.name, tool.level_range, row["tokens"], ", ".join(tool.operations))
            for tool, row in zip(tools, rows, strict=True)
        )
        print_table(("TOOL", "LEVEL", "TOKENS", "OPERATION"), lines)
