"""`toolcut show`"""

from typing import Any

import click

from toolcut.authoring.tokens import estimate_tokens
from toolcut.catalog.descriptions import describe_rise
from toolcut.catalog.input_schema import full_input_schema
from toolcut.cli.options import Source, json_option, leading_source_argument, source_options
from toolcut.cli.output import print_json, say
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.toolset import load

_SCHEMA_BUDGET = 200_000


@click.command("show")
@leading_source_argument
@click.argument("name", metavar="TOOL")
@source_options
@json_option
def command(source: Source, name: str, settings: dict[str, Any], as_json: bool) -> None:
    """Show one tool: its level and the reason, its description, and its full schema."""
    with load(source, **settings) as toolset:
        tool = toolset.find(name)
        if tool is None:
            raise ToolcutError(f"no tool is named '{name}'.{did_you_mean(name, (each.name for each in toolset.tools))}")
        tokens = estimate_tokens([tool.name, tool.description, tool.input_schema])
        schema = full_input_schema(tool.bindings, _SCHEMA_BUDGET)
        if as_json:
            about = {
                key: getattr(tool, key)
                for key in ("name", "level", "highest_level", "level_reason", "operations", "description")
            }
            print_json({**about, "tokens": tokens, "input_schema": tool.input_schema, "full_schema": schema})
            return
        say(f"{tool.name}: {', '.join(tool.operations) or 'no operation of its own'}")
        rise = describe_rise(tool.level, tool.highest_level)
        say(f"Level {tool.level}: {tool.level_reason}.{rise} About {tokens:,} tokens.")
        say()
        say(tool.description)
        say()
        print_json(schema)
