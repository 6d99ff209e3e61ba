"""The tools that a saved script calls, found by the names that it gives them."""

from collections.abc import Callable, Sequence
from functools import cached_property

from toolcut.catalog.selected import Selected
from toolcut.common.casing import letters
from toolcut.model.operation import Operation
from toolcut.model.tool import Tool


class Callees:
    """All that a saved script may call of one API: the entries of `tools`, and every other operation."""

    def __init__(
        self, catalog: Selected, build_entry: Callable[[str], list[Tool]], build_step: Callable[[str, str], Tool]
    ) -> None:
        """`build_entry` takes a key of `tools`, and `build_step` a name and a route."""
        self.prefix = catalog.prefix
        self._catalog = catalog
        self._entries = catalog.settings.tools or {}
        self._build_entry = build_entry
        self._build_step = build_step

    def find(self, name: str, *, caller: str = "") -> Tool | None:
        """By a tool's name, or an operation's default name or id. The script `caller` may wrap its own namesake."""
        for whole_name in dict.fromkeys((name, self.prefix + name)):
            if whole_name != caller and (tool := self._find_entry(whole_name)):
                return tool
            if operation := self._by_default_name.get(whole_name):
                return self._build_for(operation)
        fitting = self._by_id.get(letters(name), [])
        return self._build_for(fitting[0]) if len(fitting) == 1 else None

    def _find_entry(self, name: str) -> Tool | None:
        for key, entry in self._entries.items():
            if name == self.prefix + key or (entry.split and name.startswith(self.prefix + key)):
                return next((tool for tool in self._build_entry(key) if tool.name == name), None)
        return None

    def _build_for(self, operation: Operation) -> Tool:
        """An operation with one tool of its own is called as that, with what it pins, as in any other script."""
        named = self._catalog.operations.named
        keys = [
            key
            for key, entry in self._entries.items()
            if entry.operation and not entry.split and named(entry.operation, ("tools", key, "operation")) is operation
        ]
        if len(keys) == 1:
            return self._build_entry(keys[0])[0]
        return self._build_step(self._catalog.default_names[operation.route], operation.route)

    @cached_property
    def _by_default_name(self) -> dict[str, Operation]:
        return {self._catalog.default_names[each.route]: each for each in self._catalog.api.operations}

    @cached_property
    def _by_id(self) -> dict[str, list[Operation]]:
        found: dict[str, list[Operation]] = {}
        for operation in self._catalog.api.operations:
            if spelled := letters(operation.id or ""):
                found.setdefault(spelled, []).append(operation)
        return found


def find_elsewhere(name: str, others: Sequence[Callees]) -> Tool | None:
    """The one tool of the other APIs that has this name. A saved script counts once all that it calls is known."""
    by_prefix = [each for each in others if name.startswith(each.prefix)]
    for candidates in (by_prefix, others):
        found = [tool for each in candidates if (tool := each.find(name)) and not tool.unknown_names]
        if len(found) == 1:
            return found[0]
    return None
