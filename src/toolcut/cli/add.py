"""`toolcut add`"""

from pathlib import Path

import click

from toolcut.authoring.draft.addition import add_tool
from toolcut.cli.list import print_tools
from toolcut.cli.options import USUAL_FILE, json_option
from toolcut.cli.output import say
from toolcut.common.errors import ToolcutError
from toolcut.toolset import load


@click.command("add")
@click.argument("given", nargs=-1, required=True, metavar="[FILE] OPERATION")
@click.option("--name", help="The tool's name. Default: verb_object, in the file's style.")
@json_option
def command(given: tuple[str, ...], name: str | None, as_json: bool) -> None:
    """Add one tool to FILE, which is ./toolcut.yaml by default. Its comments and layout are kept.

    OPERATION is an id, a route such as "GET /issues/{id}", or a name that `toolcut search` shows.
    """
    if len(given) > 2:
        raise click.UsageError("give one operation, and quote a route")
    path, operation = (USUAL_FILE, *given)[-2:]
    if not Path(path).is_file():
        raise ToolcutError(f"there is no file '{path}'; `toolcut init` drafts one. A route needs quotes")
    with load(path, offline=True) as toolset:
        tool, file = add_tool(toolset.apis[0], operation, name)
        file.save()
        print_tools([tool], as_json)
        say(f"Added {tool.name} to {path}. Review it; a running server takes it up after a restart.", err=True)
