"""The fixes that need no judgement, as an OpenAPI Overlay."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from toolcut.authoring.loading import open_toolset
from toolcut.catalog.levels import infer_level
from toolcut.catalog.names import name_operations
from toolcut.catalog.selection import glob
from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.operation import Operation
from toolcut.sources.openapi.shapes import mapping
from toolcut.toolset import LoadedApi


def overlay(source: Any, **settings: Any) -> dict[str, Any]:
    """Gives an id to each operation with none of its own. No tool's name, level or selection changes."""
    with open_toolset(source, settings) as toolset:
        loaded = toolset.apis[0]
        if len(toolset.apis) > 1 or loaded.api.protocol != "http":
            raise ToolcutError("an Overlay mends one OpenAPI description")
        actions = [
            {"target": target, "description": f"Name {operation.route}.", "update": {"operationId": new_id}}
            for operation, new_id in _new_ids(loaded).items()
            if (target := _target(operation, loaded))
        ]
        return {
            "overlay": "1.0.0",
            "info": {"title": f"Fixes for {loaded.api.title}", "version": "1"},
            "actions": actions,
        }


def _new_ids(loaded: LoadedApi) -> dict[Operation, str]:
    """Each tool's name becomes its id, except where that would rename a tool."""
    operations, prefix = loaded.api.operations, loaded.catalog.prefix
    longest = loaded.settings.max_name_length
    uses = Counter(operation.id for operation in operations)
    names = name_operations(operations, prefix, longest)
    wanted = {each: names[each.route].removeprefix(prefix) for each in operations if not each.id or uses[each.id] > 1}
    ids = {
        each: new_id
        for each, new_id in wanted.items()
        if new_id not in uses and _target(each, loaded) and _is_harmless(each, new_id, loaded)
    }
    return _without_renames(ids, names, operations, prefix, longest)


def _without_renames(
    ids: dict[Operation, str], names: dict[str, str], operations: Sequence[Operation], prefix: str, longest: int
) -> dict[Operation, str]:
    """Those of `ids` under which every tool keeps its name."""
    while ids:
        with_ids = [replace(o, id=ids[o]) if o in ids else o for o in operations]
        renamed = name_operations(with_ids, prefix, longest)
        changed = {each for each in operations if renamed[each.route] != names[each.route]}
        if not changed:
            break
        # A name that was longer only to avoid a clash gets shorter once its rival has an id.
        paths = {each.path.partition("{")[0].rstrip("/") for each in changed}
        culprits = changed & ids.keys() or {o for o in ids if o.path.partition("{")[0].rstrip("/") in paths} or set(ids)
        ids = {each: new_id for each, new_id in ids.items() if each not in culprits}
    return ids


def _is_harmless(operation: Operation, new_id: str, loaded: LoadedApi) -> bool:
    """Levels are inferred from ids, and the settings' globs match them."""
    chosen = loaded.settings
    filters = [pattern for each in (chosen.include, chosen.exclude) if each for pattern in each.operations]
    return infer_level(replace(operation, id=new_id))[0] == infer_level(operation)[0] and all(
        matches(operation.route) or bool(matches(new_id)) == bool(operation.id and matches(operation.id))
        for matches in map(glob, (*filters, *chosen.levels, *chosen.left_out))
    )


def _target(operation: Operation, loaded: LoadedApi) -> str | None:
    """None for an operation behind a `$ref`, which an Overlay cannot reach."""
    path, method = operation.route.partition(" ")[2], operation.method.lower()
    raw = mapping(mapping(loaded.api.document.get("paths")).get(path)).get(method)
    return f"$.paths[{jsontext.dumps(path)}].{method}" if isinstance(raw, dict) and "$ref" not in raw else None
