"""Giving each saved script the tools that it calls, among all the APIs of a toolset."""

from collections.abc import Sequence

from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.tool import RunScript
from toolcut.toolset.api import LoadedApi


def link_scripts(apis: Sequence[LoadedApi]) -> list[LoadedApi]:
    """`apis`, with a new catalog for each whose scripts call another. Raises ToolcutError."""
    linked = [_rebuild(each, ()) if each.catalog.others else each for each in apis]
    # A script may call one of another API, which has to be linked first.
    for _ in apis[1:]:
        for index, loaded in enumerate(linked):
            if any(tool.unknown_names for tool in loaded.catalog.builder.script_tools.values()):
                linked[index] = _rebuild(loaded, [each.catalog for each in linked if each is not loaded])
    is_any_down = any(each.outage for each in apis)
    for loaded in linked:
        _check_scripts(loaded, is_any_down)
    return linked


def _rebuild(loaded: LoadedApi, others: Sequence[Catalog]) -> LoadedApi:
    try:
        catalog = Catalog(loaded.api, loaded.settings, loaded.catalog.scripts, others)
        for tool in loaded.catalog.added:
            catalog.add(tool)
    except SettingError as error:
        raise loaded.origin.located(error) from None
    return replace(loaded, catalog=catalog)


def _check_scripts(loaded: LoadedApi, is_any_down: bool) -> None:
    catalog = loaded.catalog
    for key, tool in catalog.builder.script_tools.items():
        from toolcut.scripts.saved import check_calls

        assert isinstance(tool.action, RunScript)
        try:
            if not (is_any_down and tool.unknown_names):
                check_calls(tool.action)
        except ToolcutError as error:
            raise loaded.origin.located(SettingError(("tools", key, "script"), str(error))) from None
    for tool in catalog.selected.values() if catalog.scripts else ():
        if tool.unknown_names:
            catalog.give_up(
                tool, ToolcutError(f"it calls {tool.unknown_names[0]}, whose API may be the one that is down")
            )
