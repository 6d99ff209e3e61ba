"""The `toolcut` command. Each subcommand is a module with a `command`, imported only when it runs."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from toolcut.cli.exit_codes import BAD_USAGE
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.common.printable import printable
from toolcut.common.version import VERSION

_COMMANDS = {
    "Start": {
        "demo": "Run the whole story on a bundled example API, offline.",
        "init": "Draft a toolcut.yaml for a goal.",
        "add": "Add one tool to a toolcut.yaml.",
        "save": "Save a script that has run as a tool.",
        "schema": "Print the JSON Schema of toolcut.yaml, for editors.",
    },
    "Browse and call": {
        "list": "List the tools, with level and token cost.",
        "show": "Show one tool in full.",
        "search": "Find the tools for a task.",
        "call": "Call one tool and print its result.",
        "run": "Run a script that calls many tools.",
        "serve": "Serve the tools over MCP.",
        "export": "Print the tool definitions for a provider.",
        "login": "Sign in to the API with OAuth2.",
    },
    "Staged calls": {
        "pending": "List the calls that wait for a decision.",
        "review": "Open the review page in a browser.",
        "approve": "Approve a staged call.",
        "cancel": "Cancel a staged call.",
        "undo": "Take back what a run has changed.",
        "log": "Show who called and approved what.",
        "secret": "Fetch a secret that a write handed out once.",
    },
    "Checks": {
        "lint": "Judge the description, the tools and the catalog.",
        "diff": "Show what changed for the selected tools.",
        "mock": "Serve a mock made from the description.",
        "test": "Send valid arguments to each tool and report disagreements.",
        "eval": "Measure how well a model uses the tools.",
        "report": "Write one HTML page about the toolset.",
    },
}


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _slow_collector()  # Here, because `--help` ends the process while it is being parsed.
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in _COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"No such command '{printable(cmd_name)}'.{did_you_mean(cmd_name, self.list_commands(ctx))}")
        command: click.Command = import_module(f"toolcut.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in _COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:8}", text) for name, text in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ToolcutError as error:
            click.echo(f"toolcut: {printable(str(error))}", err=True)
            ctx.exit(BAD_USAGE)


def _slow_collector() -> None:
    # A description is millions of objects that stay for good; at the default pace, collecting doubles a command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _write_utf8() -> None:
    """On Windows a pipe or a file would get the ANSI code page, which lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@click.group("toolcut", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="%(version)s")
def main() -> None:
    """Turn an API into a few safe, lean tools for an LLM agent.

    SOURCE is a toolcut.yaml, or the path or URL of an API description. Several are offered together.
    """
    _write_utf8()
