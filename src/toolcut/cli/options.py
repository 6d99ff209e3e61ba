"""The options that mean the same in every command, and loading a toolset with them."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from toolcut.common.clock import Clock

USUAL_FILE = "toolcut.yaml"

Source = str | list[str]
"""One source, or several that are offered together."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def as_source(given: Sequence[str]) -> Source:
    return given[0] if len(given) == 1 else list(given)


def _given_or_usual(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> Source:
    if not given and not Path(USUAL_FILE).is_file():
        raise click.UsageError(f"give SOURCE, since there is no {USUAL_FILE} in this folder")
    return as_source(given or [USUAL_FILE])


source_argument = click.argument("source", nargs=-1, callback=_given_or_usual)
leading_source_argument = click.argument("source", nargs=-1, required=True, callback=_given_or_usual)
"""For a command whose last argument is something else."""


def pairs(separator: str, shape: str) -> Callable[[click.Context, click.Parameter, Sequence[str]], dict[str, str]]:
    def parse(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, str]:
        parts = [each.partition(separator) for each in given]
        if not all(name.strip() and found for name, found, _ in parts):
            raise click.BadParameter(f"write it as {shape}")  # Not the value, which may be a secret.
        return {name.strip(): value.strip() for name, _, value in parts}

    return parse


context_option = click.option(
    "--context",
    multiple=True,
    metavar="KEY=VALUE",
    callback=pairs("=", "KEY=VALUE"),
    help="The host's word on each call, such as user=ada.",
)

_HEADER: dict[str, Any] = {"multiple": True, "metavar": "'NAME: VALUE'", "callback": pairs(":", "'NAME: VALUE'")}
_SOURCE_OPTIONS = (
    click.option("--base-url", metavar="URL", help="Replace every server in the description."),
    click.option("--header", "headers", help="Send this header to the API.", **_HEADER),
    click.option("--source-header", "source_headers", help="Send this header when fetching SOURCE.", **_HEADER),
    click.option("--tag", "tags", multiple=True, help="Keep only operations with this tag."),
    click.option("--read-only", is_flag=True, help="Keep only tools that read."),
    click.option("--scope", help="Keep only the tools of this scope."),
)
_SETTING_NAMES = ("base_url", "headers", "source_headers", "tags", "read_only", "scope")


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the shared options, and passes them as `settings`: keyword arguments for `toolcut.load`."""

    @wraps(command)
    def with_settings(**given: Any) -> Any:
        settings = {name: given.pop(name) for name in _SETTING_NAMES}
        return command(settings={name: value for name, value in settings.items() if value}, **given)

    for option in reversed(_SOURCE_OPTIONS):
        with_settings = option(with_settings)
    return with_settings


def command_clock() -> Clock:
    """The real clock, unless the command was invoked with another as click's `obj`."""
    return click.get_current_context().ensure_object(Clock)
