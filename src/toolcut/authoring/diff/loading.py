"""Loading one side of a diff. A setting that no longer fits the description is noted and set aside."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.authoring.diff.changes import Change
from toolcut.authoring.diff.recording import record
from toolcut.authoring.diff.snapshots import Snapshot
from toolcut.authoring.shared_paths import name_files
from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError, ToolcutError, did_you_mean
from toolcut.model.settings import Settings
from toolcut.sources import read_api
from toolcut.sources.settings_file import Origin
from toolcut.toolset import build_catalog

# These name other tools, so they stop fitting merely because one of those is gone.
_FOLLOW_TOOLS = frozenset({"not_for", "next", "scopes"})
_SECTIONS = frozenset({"tools", "include", "exclude", "tags", "levels", "left_out", "arguments", "scopes"})


def read_side(settings: Settings, origin: Origin) -> tuple[Snapshot, list[Change]]:
    """The snapshot, and a breaking change for each setting that would stop the toolset from loading."""
    if settings.scope and settings.scope not in settings.scopes:
        raise ToolcutError(f"unknown scope '{settings.scope}'.{did_you_mean(settings.scope, settings.scopes)}")
    try:
        api = read_api(settings)
    except SettingError as error:
        raise origin.located(error) from None
    misfits: list[Change] = []
    lost_a_tool = False
    while True:
        try:
            return record([(build_catalog(api, settings), origin, settings.scope)]), misfits
        except SettingError as error:
            path = _entry(error.path)
            reduced = _without(settings, path) if path[:1] and path[0] in _SECTIONS else settings
            if reduced == settings:
                raise origin.located(error) from None
            if not (lost_a_tool and _FOLLOW_TOOLS.intersection((path[0], *path[2:3]))):
                misfits.append(_misfit(error, path, settings, origin))
            lost_a_tool |= _is_whole_tool(path)
            settings = reduced


def _entry(path: KeyPath) -> KeyPath:
    """The smallest entry whose removal gets past an error at `path`."""
    if path[:1] == ("tools",):
        if path[2:3] and path[2] in ("arguments", "not_for", "examples", "next", "actions", "money", "times"):
            return path[:4]
        return path[:3] if path[2:3] and path[2] in ("fields", "paging") else path[:2]
    return path[:3] if path[:1] and path[0] in ("include", "exclude", "scopes") else path[:2]


def _is_whole_tool(path: KeyPath) -> bool:
    return path[0] == "tools" and len(path) == 2


def _without(node: Any, path: KeyPath) -> Any:
    key, rest = path[0], path[1:]
    if isinstance(node, Struct):
        name = str(key)
        return replace(node, **{name: _without(getattr(node, name), rest) if rest else getattr(type(node)(), name)})
    if isinstance(node, Mapping):
        kept = {name: value for name, value in node.items() if rest or name != key}
        return {**kept, key: _without(node[key], rest)} if rest and key in node else kept
    return [item for index, item in enumerate(node) if index != key]


def _misfit(error: SettingError, path: KeyPath, settings: Settings, origin: Origin) -> Change:
    prefix = f"{snake_case(settings.prefix)}_" if settings.prefix else ""
    tool = f"{prefix}{path[1]}" if path[0] == "tools" else None
    if origin.file:
        origin = Origin(origin.file, name_files([origin.file])[origin.file], origin.lines)
    message = f"{origin.place(error.path)} does not load: {error}"
    if _is_whole_tool(path):
        return Change("tool-removed", True, tool, "", message)
    return Change("setting-broken", True, tool, ".".join(map(str, path[2:] if tool else path)), message)
