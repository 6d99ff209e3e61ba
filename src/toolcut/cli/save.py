"""`toolcut save`"""

import click

from toolcut.authoring.draft.saving import save_script
from toolcut.cli.ledger import open_store, store_option, wait
from toolcut.cli.list import print_tools
from toolcut.cli.options import USUAL_FILE, json_option
from toolcut.cli.output import say
from toolcut.common.errors import ToolcutError
from toolcut.common.marks import MASK
from toolcut.model.tool import RUN_SCRIPT
from toolcut.store.ledger import Ledger
from toolcut.store.runs import SCRIPT_EVENT
from toolcut.toolset import load

_MOST_ROWS_OF_A_RUN = 10_000


@click.command("save")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.argument("run")
@click.argument("name")
@store_option
@json_option
def command(files: tuple[str, ...], run: str, name: str, store: str | None, as_json: bool) -> None:
    """Save the script of RUN as the tool NAME, in jobs/NAME.py and in FILE, which is ./toolcut.yaml by default.

    RUN is a result's metadata.run, or a script's key in `toolcut log`. For a script over several APIs, give each
    one's FILE; the entry goes into the first. Its comments and layout are kept.
    """
    files = files or (USUAL_FILE,)
    with load(list(files), offline=True) as toolset:
        with open_store(files, store) as opened:
            code = wait(_find_code(opened.ledger, run.strip()))
        tool, path = save_script(toolset.apis, name, code)
    print_tools([tool], as_json)
    if MASK in code:
        say(f"Secrets were left out. Replace each {MASK} with a parameter before you use it.", err=True)
    say(f"Saved {tool.name} in {path}. Give its main parameters and a docstring, and review it.", err=True)


async def _find_code(ledger: Ledger, key: str) -> str:
    run = await ledger.get(key)
    rows = await ledger.history(_MOST_ROWS_OF_A_RUN, key=run.root if run else key, event=SCRIPT_EVENT)
    if not rows:
        raise ToolcutError(f"no script has the key '{key}'. `toolcut log --tool {RUN_SCRIPT}` lists them")
    if rows[0].tool != RUN_SCRIPT:
        raise ToolcutError(f"{key} is a call of {rows[0].tool}, whose script is saved already")
    code = next((row.code for row in rows if row.code), None)
    if code is None:
        raise ToolcutError(f"the script of {key} is no longer kept")
    return code
