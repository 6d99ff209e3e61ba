"""One drafted entry of `tools`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from toolcut.authoring.draft.fields import propose_fields
from toolcut.authoring.draft.goal import Task
from toolcut.authoring.draft.guidance import not_for, same_thing, use_when
from toolcut.authoring.draft.outline import Outline
from toolcut.authoring.draft.yaml_text import Block, value_text
from toolcut.catalog import Catalog
from toolcut.catalog.search.entries import headline
from toolcut.common.errors import SettingError
from toolcut.conventions.harm import WRITE_METHODS
from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, HARMLESS, READ


def propose(
    name: str, siblings: Mapping[str, Outline], catalog: Catalog, *, by_route: bool = False, tasks: Sequence[Task] = ()
) -> Block:
    """The entry for `siblings[name]`, which was chosen for `tasks`. It sets no level: that is for a person."""
    outline = siblings[name]
    keys: dict[str, Any] = {"operation": _reference(outline.operation, catalog, by_route)}
    if occasion := use_when(outline, siblings, tasks):
        keys["use_when"] = occasion
    if other := not_for(outline, siblings):
        keys["not_for"] = other
    wanted = {
        a.name for each in siblings.values() for a in each.tool.bindings.arguments.values() if a.target[0] == "path"
    }
    notes = level_notes(outline)
    if not occasion:
        notes.insert(0, "Add `use_when`, in your users' words.")
    if fields := propose_fields(outline, {name for name in wanted if name.endswith(("_id", "_number", "_key"))}):
        # `fields` hides the rest for good, so it starts switched on only where another tool shows everything.
        if outline.kind != "get" and any(
            each.kind == "get" and same_thing(each, outline) for each in siblings.values()
        ):
            keys["fields"] = fields
        else:
            notes.insert(0, f"fields: {value_text(fields)}")
    return Block(name, keys, heading(outline), tuple(notes))


def heading(outline: Outline) -> str:
    return ": ".join(filter(None, (outline.operation.route, headline(outline.tool))))


def level_notes(outline: Outline) -> list[str]:
    tool = outline.tool
    if tool.level == READ:
        return []
    notes = [f"Level {tool.level}: {tool.level_reason}."]
    # A GET above level 1 was raised because of its wording, so nothing speaks for lowering it.
    if outline.reads and not outline.operation.read_only and outline.operation.method not in WRITE_METHODS:
        notes += ["Its wording says that it only reads. If so, let it run at once:", f"level: {READ}"]
    elif tool.level == CHANGE and outline.kind == "create":
        notes += ["If what it creates is harmless, let it run at once:", f"level: {HARMLESS}"]
    return [" ".join(notes[:2]), *notes[2:]]


def _reference(operation: Operation, catalog: Catalog, by_route: bool) -> str:
    """The id where it names this operation alone, and else the route."""
    with suppress(SettingError):
        if operation.id and not by_route and catalog.operations.named(operation.id, ()).route == operation.route:
            return operation.id
    return operation.route
