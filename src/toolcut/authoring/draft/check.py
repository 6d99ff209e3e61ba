"""Checking drafted entries as loading would, against the description that is already read."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from toolcut.authoring.draft.yaml_text import Block
from toolcut.catalog import Catalog
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.settings import Settings
from toolcut.model.tool import Tool
from toolcut.sources.sections import read_section
from toolcut.sources.settings_file import Origin


def checked_tools(blocks: Sequence[Block], catalog: Catalog, **changes: Any) -> list[Tool]:
    """The tools that `blocks` make beside the catalog's configured ones. Raises ToolcutError."""
    settings = catalog.settings
    try:
        entries = read_entries({block.name: block.keys for block in blocks})
        checked = catalog.with_settings(replace(settings, tools={**(settings.tools or {}), **entries}, **changes))
    except SettingError as error:
        raise Origin(name="the draft").located(error) from None
    tools = [checked.find(checked.prefix + block.name) for block in blocks]
    for block, tool in zip(blocks, tools, strict=True):
        if tool is None or not checked.defined([tool]):
            cause = (
                "its description is broken" if tool else "read-only mode, a tag, `exclude` or `left_out` rules it out"
            )
            raise ToolcutError(f"{block.keys['operation']} cannot be a tool: {cause}")
    return list(filter(None, tools))


def read_entries(raw: Mapping[str, Any]) -> dict[str, Any]:
    return read_section({"tools": raw}, Settings).tools or {}
