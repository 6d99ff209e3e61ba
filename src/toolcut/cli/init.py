"""`toolcut init`"""

import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from toolcut.authoring.draft import Draft, choose_prefixes, draft
from toolcut.authoring.llm import Model
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.list import print_tools
from toolcut.cli.model_options import model_options
from toolcut.cli.options import USUAL_FILE, json_option, source_options
from toolcut.cli.output import say
from toolcut.common.errors import ToolcutError
from toolcut.toolset import Toolset, load, refuse_shared

_PRINTED = "-"


@click.command("init")
@click.argument("source", nargs=-1, required=True)
@click.option(
    "--for",
    "goals",
    metavar="GOAL",
    multiple=True,
    help='What the agent is for, such as "triage issues". Give one, or one for each SOURCE.',
)
@click.option("-o", "--output", default=USUAL_FILE, show_default=True, metavar="FILE", help="Use - to print it.")
@click.option("--count", type=click.IntRange(1, 27), default=10, show_default=True, help="Tools, besides lookups.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@source_options
@model_options
@json_option
def command(
    source: tuple[str, ...],
    goals: tuple[str, ...],
    output: str,
    count: int,
    force: bool,
    settings: dict[str, Any],
    model: Model | None,
    as_json: bool,
) -> None:
    """Draft a toolcut.yaml with about ten tools from an API's description. No model is needed.

    Each of several sources gets a file of its own, such as crm.toolcut.yaml.
    """
    if len(goals) not in (0, 1, len(source)):
        raise click.UsageError("give --for once, or once for each SOURCE")
    if len(source) > 1:
        refuse_shared(settings)
        if output == _PRINTED:
            raise click.UsageError("several sources need a file each, so they cannot be printed")
    elif not force and output != _PRINTED:
        _refuse_existing(Path(output))
    with ExitStack() as stack:
        toolsets = [stack.enter_context(load(each, **settings)) for each in source]
        drafts: dict[Path, Draft] = {}
        for index, (path, prefix) in enumerate(_name_files(toolsets, Path(output))):
            if output != _PRINTED:
                _check_target(path, toolsets, force)
            goal = goals[index % len(goals)] if goals else None
            try:
                drafts[path] = draft(toolsets[index], path.parent, goal, count, model, prefix)
            except ToolcutError as error:
                if prefix:
                    raise ToolcutError(f"{toolsets[index].apis[0].api.title}: {error}") from None
                raise
        if output == _PRINTED:
            click.echo(drafts[Path(output)].text.encode(), nl=False)
        else:
            for path, drafted in drafts.items():
                _write(path, drafted.text, force)
            print_tools([tool for drafted in drafts.values() for tool in drafted.tools], as_json)
    _say_what_is_left(drafts, is_written=output != _PRINTED)


def _name_files(toolsets: list[Toolset], output: Path) -> list[tuple[Path, str | None]]:
    """The file and the prefix of each API."""
    if len(toolsets) == 1:
        return [(output, None)]
    prefixes = choose_prefixes([each.apis[0].api.title for each in toolsets])
    return [(output.parent / f"{prefix}.{output.name}", prefix) for prefix in prefixes]


def _check_target(path: Path, toolsets: list[Toolset], force: bool) -> None:
    if not force:
        _refuse_existing(path)
    if any(str(path.resolve()) == each.apis[0].settings.source for each in toolsets):
        raise ToolcutError(f"{path} is the description itself; give another name with -o")


def _refuse_existing(path: Path) -> None:
    if path.exists():
        raise ToolcutError(f"{path} exists; give another name with -o, or replace it with --force")


def _write(path: Path, text: str, force: bool) -> None:
    try:
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ToolcutError(f"{path}: cannot be written: {error.strerror}") from None


def _say_what_is_left(drafts: dict[Path, Draft], *, is_written: bool) -> None:
    for path, drafted in drafts.items():
        for need in drafted.needs:
            say(f"{path}: {need}" if len(drafts) > 1 else need, err=True)
    if is_written:
        names, them = list(map(str, drafts)), "it" if len(drafts) == 1 else "them"
        say(f"Wrote {', '.join(names)}. Review {them}, then run: toolcut lint {shlex.join(names)}", err=True)
    if fault := next((each.model_fault for each in drafts.values() if each.model_fault), None):
        say(f"This is the draft without the model's help, because {fault}", err=True)
        raise SystemExit(FAILED)
