"""A script that has run, as a file and an entry of toolcut.yaml."""

from collections.abc import Sequence
from pathlib import Path

from toolcut.authoring.draft.addition import keep_selection
from toolcut.authoring.draft.editing import SettingsText
from toolcut.authoring.draft.yaml_text import Block
from toolcut.common.errors import ToolcutError
from toolcut.model.tool import Tool
from toolcut.toolset import LoadedApi
from toolcut.toolset.saved_scripts import draft_saved_script

_FOLDER = "jobs"


def save_script(apis: Sequence[LoadedApi], name: str, code: str) -> tuple[Tool, Path]:
    """Add the tool `name` to the first API's file. Both files are written, or neither. Raises ToolcutError."""
    loaded = apis[0]
    if not loaded.origin.file:
        raise ToolcutError("the file is no toolcut.yaml; `toolcut init` drafts one from a description")
    if not (name.isidentifier() and name.isascii()):
        raise ToolcutError(f"'{name}' must be letters, digits and underscores, so that scripts can call it")
    file = SettingsText(Path(loaded.origin.file))
    if name in file.tools or loaded.catalog.prefix + name in loaded.catalog.selected:
        raise ToolcutError(f"there is already a tool named '{name}'")
    relative = f"{_FOLDER}/{name}.py"
    path = file.path.parent / relative
    tool = draft_saved_script(apis, name, str(path), code)
    assert tool.script
    keep_selection(file, loaded.catalog)
    file.add_entry("tools", Block(name, {"script": relative}))
    _create(path, tool.script.code)
    try:
        file.save()
    except ToolcutError:
        path.unlink()
        raise
    return tool, path


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise ToolcutError(f"{error.filename}: cannot be written: {error.strerror}") from None
