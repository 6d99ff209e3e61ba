"""Reading a saved script: a file whose `async def main` is a tool. Nothing in it runs until that tool is called."""

import ast
from collections.abc import Iterable
from typing import Any

from toolcut.common.errors import SettingError, ToolcutError, did_you_mean
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.tool import RunScript, SavedScript
from toolcut.scripts.names import find_tools, list_mentions, list_read_keys
from toolcut.scripts.parse import parse_script, read_script
from toolcut.scripts.signature import BadSignature, read_arguments, read_description

MAIN = "main"
ARGUMENTS_OF_MAIN = "_arguments_of_main"
"""The variable in which the sandbox is given them."""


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
        main = _find_main(parse_script(code))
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


def parse_definitions(code: str) -> ast.Module:
    """A saved script without the types of `main`, which are for its schema and may be unknown to the sandbox."""
    tree = parse_script(code)
    main = _find_main(tree)
    main.returns = None
    for parameter in (*main.args.args, *main.args.kwonlyargs):
        parameter.annotation = None
    return tree


def add_call_of_main(tree: ast.Module) -> None:
    call = ast.parse(f"await {MAIN}(**{ARGUMENTS_OF_MAIN})").body[0]
    tree.body.append(ast.increment_lineno(call, _find_main(tree).lineno - 1))


def _find_main(tree: ast.Module) -> ast.AsyncFunctionDef:
    """Raises BadSignature."""
    mains = [each for each in tree.body if isinstance(each, ast.AsyncFunctionDef) and each.name == MAIN]
    if len(mains) != 1:
        raise BadSignature(mains[1] if mains else tree, f"a saved script needs one `async def {MAIN}(...)`")
    for statement in tree.body:
        is_definition = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        for node in () if is_definition else ast.walk(statement):
            if isinstance(node, ast.Name) and node.id == MAIN:
                raise BadSignature(node, f"toolcut calls `{MAIN}`, so the file must not, or the job would run twice")
    return mains[0]


async def _run(run: Any, wanted: Any) -> Any:
    """The sandbox is imported for the first call."""
    from toolcut.scripts.run import run_saved_script

    return await run_saved_script(run, wanted)
