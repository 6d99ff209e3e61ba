"""Taking up a changed toolcut.yaml or description while serving."""

import logging
import os
from contextlib import suppress

from msgspec.structs import replace

from toolcut.catalog.builder import name_route
from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.settings.results import ResultSettings
from toolcut.model.tool import CHANGE, READ, Tool
from toolcut.toolset.api import LoadedApi
from toolcut.toolset.apis import ApiSet, WiredApi
from toolcut.wire.urls import is_url

logger = logging.getLogger("toolcut")

_REFETCH_SECONDS = 300
# Changing one of these moves requests or credentials elsewhere, or opens more of the machine.
_NEED_A_RESTART = (
    "base_url",
    "auth",
    "headers",
    "tls",
    "files",
    "store",
    "prefix",
    "scope",
    "server",
    "allow_refs",
    "approvals",
)


class Reloader:
    """The watcher of a toolset's files."""

    def __init__(self, apis: ApiSet) -> None:
        self._apis = apis
        self._clock = apis.store.clock
        self._seen = [_stamps(each.loaded) for each in apis.wired]
        self._fetched_at = self._clock.monotonic()
        self._recoveries = apis.recoveries

    def refresh(self) -> bool:
        """Reload each API whose files have changed. True if any tools did, or if an API has come up."""
        is_due = self._clock.monotonic() - self._fetched_at > _REFETCH_SECONDS
        if is_due:
            self._fetched_at = self._clock.monotonic()
        recoveries = self._apis.recoveries
        has_changed, self._recoveries = recoveries != self._recoveries, recoveries
        for index, wired in enumerate(self._apis.wired):
            if wired.loaded.outage:
                continue
            old, stamps = wired.loaded, _stamps(wired.loaded)
            # Files that a description refers to are read lazily, and one that is merely new to us has not changed.
            is_stale = any(self._seen[index].get(file, stamp) != stamp for file, stamp in stamps.items())
            self._seen[index] = stamps
            if not is_stale and not (is_due and is_url(old.api.location)):
                continue
            if linked := self._read_again(wired, is_stale):
                self._apis.replace(linked)
                self._seen[index] = _stamps(linked[index]) | stamps
                has_changed = True
        return has_changed

    def _read_again(self, wired: WiredApi, is_stale: bool) -> list[LoadedApi] | None:
        """All the APIs, since the saved scripts of another may call this one."""
        old = wired.loaded
        try:
            new = self._apis.read(old.options)
            if not is_stale and jsontext.digest(new.api.document) == jsontext.digest(old.api.document):
                return None
            for tool in old.catalog.added:
                new.catalog.add(tool)
            linked = self._apis.link(wired, new)
        except ToolcutError as error:
            logger.warning("The changed files cannot be loaded, so the old tools stay: %s", error)
            return None
        has_rules = any(each.settings.approvals.rules for each in linked)
        for before, after in zip(self._apis.wired, linked, strict=True):
            if after is not before.loaded and (reason := _widening(before.loaded, after, has_rules)):
                logger.warning("The old tools stay, because %s. Restart to take that up.", reason)
                return None
        logger.warning("Reloaded %s: %d tools.", new.api.title, len(new.catalog.selected))
        return linked


def _stamps(loaded: LoadedApi) -> dict[str, tuple[int, int] | None]:
    stamps: dict[str, tuple[int, int] | None] = {}
    scripts = [script.file for script in loaded.catalog.scripts.values()]
    for file in filter(None, (loaded.origin.file, *loaded.api.files, *loaded.settings.overlays, *scripts)):
        stamps[file] = None
        with suppress(OSError):
            status = os.stat(file)
            stamps[file] = status.st_mtime_ns, status.st_size
    return stamps


def _widening(old: LoadedApi, new: LoadedApi, has_rules: bool) -> str | None:
    """Why the new API would let a model do more than the old, if it would."""
    for key in _NEED_A_RESTART:
        if getattr(old.settings, key) != getattr(new.settings, key):
            return f"`{key}` changed"
    if old.api.schemes != new.api.schemes:
        return "the security schemes changed"
    return _find_fewer_approvals(old, new, has_rules) or _find_wider_reach(old, new)


def _find_fewer_approvals(old: LoadedApi, new: LoadedApi, has_rules: bool) -> str | None:
    if new.settings.limits.cancel_window < old.settings.limits.cancel_window:
        return "`cancel_window` is shorter"
    for key in ("unasked_writes", "script_sent_bytes"):
        if getattr(new.settings.limits, key) > getattr(old.settings.limits, key):
            return f"`{key}` is higher"
    if not _list_confirmable(new) <= _list_confirmable(old):
        return "a level 3 is newly set, which lets the model confirm that call"
    if has_rules and _describe_writes(old) != _describe_writes(new):
        return "a tool that writes has changed, and `approvals.rules` may no longer match it as they did"
    return None


def _find_wider_reach(old: LoadedApi, new: LoadedApi) -> str | None:
    for scope in (None, *old.settings.scopes, *new.settings.scopes):
        before = _reach(old, scope)
        for route, (level, server, fixed) in _reach(new, scope).items():
            if route not in before:
                return f"{route} is newly selected" + (f" in the scope '{scope}'" if scope else "")
            old_level, old_server, old_fixed = before[route]
            if level < old_level:
                return f"the level of {route} is lower"
            if server != old_server:
                return f"the server of {route} moved"
            if not old_fixed <= fixed:
                return f"an input of {route} that was pinned or the host's no longer is"
    return None


def _list_confirmable(loaded: LoadedApi) -> set[tuple[str, ...]]:
    tools = [each for tool in loaded.catalog.selected.values() for each in (tool, *tool.members.values())]
    stated = {each.operations for each in tools if each.rating.is_stated and each.level == CHANGE}
    by_condition = (
        (each, condition) for each in tools for condition, level in each.settings.level_when.items() if level <= CHANGE
    )
    return stated | {(*each.operations, condition) for each, condition in by_condition}


def _describe_writes(loaded: LoadedApi) -> dict[str, object]:
    """All of a tool that a rule can match on."""
    return {
        name: [_describe_write(each, loaded.settings.results) for each in tool.walk()]
        for name, tool in loaded.catalog.selected.items()
        if loaded.catalog.is_usable(tool) and tool.highest_level != READ
    }


def _describe_write(tool: Tool, defaults: ResultSettings) -> object:
    own = tool.settings
    steps = tool.script.code if tool.script else own.steps
    targets = {name: (each.target, each.default) for name, each in tool.bindings.arguments.items()}
    units = defaults.money | own.money, defaults.times | own.times
    return tool.operations, tool.level, own.level_when, steps, targets, units


def _reach(loaded: LoadedApi, scope: str | None) -> dict[str, tuple[int, str | None, set[str]]]:
    """For each operation that can be called: its lowest level, its server, and the inputs that are always fixed."""
    reach: dict[str, tuple[int, str | None, set[str]]] = {}
    pending: list[Tool] = loaded.catalog.in_scope(scope)
    for tool in pending:
        # A step runs at its composite's level; a group's action runs at its own, as a script's calls do.
        is_raised = tool.rating.is_stated if tool.script else tool.has_steps
        pending += [replace(m, rate=tool.rate) if is_raised else m for m in tool.members.values()]
        if (inverse := loaded.catalog.related.find_declared_inverse(tool)) and inverse not in pending:
            pending.append(inverse)
        if tool.operation and (tool.name not in loaded.catalog.selected or loaded.catalog.is_usable(tool)):
            route = name_route(tool, loaded.catalog.prefix)
            is_curated = tool.settings.arguments or loaded.settings.arguments
            fixed = {repr((f.target, f.context, f.value)) for f in tool.bindings.fixed} if is_curated else set()
            level, _, common = reach.get(route, (tool.level, None, fixed))
            server = None if loaded.settings.base_url else tool.operation.server
            reach[route] = min(level, tool.level), server, fixed & common
    return reach
