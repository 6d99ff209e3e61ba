"""The `toolcut` command. Each subcommand is a module with a `command`."""

from toolcut.cli.group import main

__all__ = ["main"]
