"""Finding the operations that a Python tool declares, among the APIs of a toolset."""

from collections.abc import Sequence

from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.tool import Tool
from toolcut.toolset.api import LoadedApi


class AwaitsApi(Exception):
    """The answer depends on an API that is down."""


def find_members(operations: Sequence[str], apis: Sequence[LoadedApi]) -> tuple[LoadedApi, dict[str, Tool]]:
    """The API that the tool belongs to, and the tool behind each operation. Raises ToolcutError and AwaitsApi.

    That is the first API that has all the operations; or else the API of the one with the highest level.
    """
    if not any(_find_named_api(name, apis) for name in operations):
        for loaded in apis:
            if loaded.outage:
                raise AwaitsApi
            if len(apis) == 1 or all(_has(loaded, name) for name in operations):
                return loaded, {name: loaded.catalog.builder.step_tool(name, name, ()) for name in operations}
    found = {name: _find_member(name, apis) for name in operations}
    home, _ = max(found.values(), key=lambda each: each[1].level)
    return home, {name: member for name, (_, member) in found.items()}


def _find_member(name: str, apis: Sequence[LoadedApi]) -> tuple[LoadedApi, Tool]:
    named = _find_named_api(name, apis)
    candidates, operation = ([named], name.partition(":")[2].strip()) if named else (apis, name)
    if any(each.outage for each in candidates):
        raise AwaitsApi
    having = [each for each in candidates if _has(each, operation)]
    if len(having) > 1:
        choices = " or ".join(f"'{each.settings.prefix}:{name}'" for each in having)
        raise ToolcutError(f"several APIs have the operation '{name}'; write {choices}")
    if not having:
        raise ToolcutError(max((str(_fault(each, operation)) for each in candidates), key=len))
    return having[0], having[0].catalog.builder.step_tool(name, operation, ())


def _find_named_api(name: str, apis: Sequence[LoadedApi]) -> LoadedApi | None:
    """The API that `prefix:operation` names. An operation's own id may have that form too, and then it wins."""
    prefix, colon, _ = name.partition(":")
    if not colon or any(_has(each, name) for each in apis):
        return None
    return next((each for each in apis if prefix in (each.settings.prefix, each.catalog.prefix[:-1])), None)


def _has(loaded: LoadedApi, operation: str) -> bool:
    return _fault(loaded, operation) is None


def _fault(loaded: LoadedApi, operation: str) -> SettingError | None:
    """Why the name fits no one operation. The longest of these has a hint, if any has."""
    try:
        loaded.catalog.operations.named(operation, ())
    except SettingError as error:
        return error
    return None
