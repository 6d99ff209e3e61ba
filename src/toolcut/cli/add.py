"""`toolcut add`"""

from pathlib import Path

import click

from toolcut.authoring.draft.addition import add_tool
from toolcut.authoring.draft.from_curl import add_route
from toolcut.cli.arguments import read_standard_input
from toolcut.cli.list import print_tools
from toolcut.cli.options import USUAL_FILE, json_option
from toolcut.cli.output import say
from toolcut.common.errors import ToolcutError
from toolcut.toolset import load


@click.command("add")
@click.argument("given", nargs=-1, metavar="[FILE] OPERATION")
@click.option(
    "--curl", metavar="COMMAND", help="Declare a route from this curl command, or with - from standard input."
)
@click.option("--name", help="The tool's name. Default: verb_object, in the file's style.")
@json_option
def command(given: tuple[str, ...], curl: str | None, name: str | None, as_json: bool) -> None:
    """Add one tool to FILE, which is ./toolcut.yaml by default. Its comments and layout are kept.

    OPERATION is an id, a route such as "GET /issues/{id}", or a name that `toolcut search` shows. With --curl there is
    no OPERATION, and FILE is made if it is missing.
    """
    if curl is None:
        path, operation = _file_and_operation(given)
        with load(path, offline=True) as toolset:
            tool, file = add_tool(toolset.apis[0], operation, name)
        needs: list[str] = []
    else:
        if len(given) > 1 or any("://" in each for each in given):
            raise click.UsageError("quote the whole curl command, or give --curl - and paste it")
        path = given[0] if given else USUAL_FILE
        pasted = read_standard_input() if curl == "-" else curl
        tool, file, needs = add_route(Path(path), pasted, name)
    file.save()
    print_tools([tool], as_json)
    for need in needs:
        say(need, err=True)
    say(f"Added {tool.name} to {path}. Review it; a running server takes it up after a restart.", err=True)


def _file_and_operation(given: tuple[str, ...]) -> tuple[str, str]:
    if not 1 <= len(given) <= 2:
        raise click.UsageError("give one operation, and quote a route")
    path, operation = (USUAL_FILE, *given)[-2:]
    if not Path(path).is_file():
        raise ToolcutError(f"there is no file '{path}'; `toolcut init` drafts one. A route needs quotes")
    return path, operation
