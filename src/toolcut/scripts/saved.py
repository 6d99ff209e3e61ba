"""Reading a saved script: a file whose `async def main` is a tool. Nothing in it runs until that tool is called."""

from collections.abc import Iterable
from typing import Any

from toolcut.common.errors import SettingError, ToolcutError, did_you_mean
from toolcut.common.text import read_script
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.tool import RunScript, SavedScript
from toolcut.scripts.names import find_tools, list_mentions, list_read_keys
from toolcut.scripts.parse import parse_script
from toolcut.scripts.signature import BadSignature, find_main, parse_definitions, read_arguments, read_description


def read_saved_scripts(settings: Settings) -> dict[str, SavedScript]:
    """By their keys under `tools`. Raises SettingError."""
    scripts = {}
    for key, entry in (settings.tools or {}).items():
        try:
            if entry.script:
                scripts[key] = parse_saved_script(entry.script, read_script(entry.script))
        except ToolcutError as error:
            raise SettingError(("tools", key, "script"), str(error)) from None
    return scripts


def parse_saved_script(file: str, code: str) -> SavedScript:
    """Raises ToolcutError."""
    try:
        main = find_main(parse_script(code))
        arguments, tree = read_arguments(main), parse_definitions(code)
    except CallError as error:
        raise ToolcutError(f"{file}: {error.message}") from None
    except BadSignature as error:
        raise ToolcutError(f"{file}:{error.line}: {error}") from None
    return SavedScript(file, code, read_description(main), arguments, list_mentions(tree), list_read_keys(tree), _run)


def check_calls(action: RunScript, known: Iterable[str]) -> None:
    """Raises ToolcutError for a name that is no tool, with the nearest `known` one, and for a wrong argument."""
    try:
        find_tools(parse_definitions(action.script.code), action.members.get, lambda *_: [])
    except CallError as error:
        faults = error.message.removesuffix(" Nothing was run.")
        if unknown := action.unknown_names:
            faults += f"{did_you_mean(unknown[0], known)} If it calls another API, load the two together."
        raise ToolcutError(f"{action.script.file}: {faults}") from None


async def _run(run: Any, wanted: Any) -> Any:
    """The sandbox is imported for the first call."""
    from toolcut.scripts.run import run_saved_script

    return await run_saved_script(run, wanted)
