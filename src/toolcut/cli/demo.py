"""`toolcut demo`"""

import asyncio

import click

from toolcut.cli.output import say


@click.command("demo")
def command() -> None:
    """Serve a bundled example API as tools, and drive them through MCP. Nothing leaves this machine."""
    import toolcut.adapters.mcp  # noqa: F401 - First, because it says what is needed when `mcp` is too old.
    from toolcut.authoring.demo import run_demo

    asyncio.run(run_demo(say))
