"""Giving each saved script the tools that it calls, among all the APIs of a toolset."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.result import CallError
from toolcut.model.settings import ToolSettings
from toolcut.model.tool import RunScript, Tool
from toolcut.toolset.api import LoadedApi


def link_scripts(apis: Sequence[LoadedApi]) -> list[LoadedApi]:
    """`apis`, with a new catalog for each whose scripts call another. Raises ToolcutError."""
    linked = [_rebuild(each, ()) if each.catalog.others else each for each in apis]
    # A script may call one of another API, which has to be linked first.
    unknown_before = None
    while len(apis) > 1 and (unknown := list(map(_list_unknown, linked))) != unknown_before:
        unknown_before = unknown
        for index, loaded in enumerate(linked):
            if unknown[index]:
                linked[index] = _rebuild(loaded, [each.catalog for each in linked if each is not loaded])
    for loaded in linked:
        _check_scripts(loaded, linked)
    return linked


def draft_saved_script(apis: Sequence[LoadedApi], key: str, file: str, code: str) -> Tool:
    """The tool of the first API that a script would be, once `file` has it as its `main`. Raises ToolcutError."""
    from toolcut.scripts.saved import parse_saved_script
    from toolcut.scripts.wrap import wrap_in_main

    first, settings = apis[0], apis[0].settings
    try:
        script = parse_saved_script(file, wrap_in_main(code, f"{key.replace('_', ' ').capitalize()}."))
        settings = replace(settings, tools={**(settings.tools or {}), key: ToolSettings(script=file)})
        catalog = Catalog(first.api, settings, {**first.catalog.scripts, key: script})
    except CallError as error:
        raise ToolcutError(f"the script cannot be saved: {error.message}") from None
    except SettingError as error:
        raise first.origin.located(error) from None
    linked = link_scripts([replace(first, catalog=catalog), *apis[1:]])[0].catalog
    if (tool := linked.selected.get(linked.prefix + key)) is None:
        raise ToolcutError(f"{key} cannot be a tool: read-only mode, a tag, `exclude` or `left_out` rules it out")
    return tool


def _list_unknown(loaded: LoadedApi) -> list[str]:
    return [name for tool in loaded.catalog.builder.script_tools.values() for name in tool.unknown_names]


def _rebuild(loaded: LoadedApi, others: Sequence[Catalog]) -> LoadedApi:
    try:
        catalog = Catalog(loaded.api, loaded.settings, loaded.catalog.scripts, others)
        for tool in loaded.catalog.added:
            catalog.add(tool)
    except SettingError as error:
        raise loaded.origin.located(error) from None
    return replace(loaded, catalog=catalog)


def _list_names(apis: list[LoadedApi]) -> Iterator[str]:
    for each in apis:
        yield from (*each.catalog.selected, *each.catalog.default_names.values())


def _check_scripts(loaded: LoadedApi, apis: list[LoadedApi]) -> None:
    catalog, is_any_down = loaded.catalog, any(each.outage for each in apis)
    for key, tool in catalog.builder.script_tools.items():
        from toolcut.scripts.saved import check_calls

        assert isinstance(tool.action, RunScript)
        try:
            if not (is_any_down and tool.unknown_names):
                check_calls(tool.action, _list_names(apis))
        except ToolcutError as error:
            raise loaded.origin.located(SettingError(("tools", key, "script"), str(error))) from None
    for tool in catalog.selected.values() if catalog.scripts else ():
        if tool.unknown_names:
            catalog.give_up(
                tool, ToolcutError(f"it calls {tool.unknown_names[0]}, whose API may be the one that is down")
            )
