"""Which tools find the entities that another tool names by id."""

import re
from collections.abc import Iterable

from toolcut.model.tool import READ, Tool
from toolcut.model.words import singular, split_words

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_FINDING_VERBS = frozenset({"list", "search", "find"})


class Lookups:
    """An index of the reads among `tools`. It looks at names and paths only, so it builds no schema."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._by_path: dict[str, list[Tool]] = {}
        self._by_entity: dict[str, list[Tool]] = {}
        for tool in tools:
            if tool.level != READ or tool.operation is None:
                continue
            self._by_path.setdefault(_shape(tool.operation.path), []).append(tool)
            words = split_words(tool.name)
            if _FINDING_VERBS.intersection(words):
                self._by_entity.setdefault(singular(words[-1]), []).append(tool)

    def suppliers(self, tool: Tool) -> list[Tool]:
        """Reads that list what each path value of `tool` identifies, for the last value first."""
        path = tool.operation.path if tool.operation else ""
        found: list[Tool] = []
        for match in reversed(list(_PLACEHOLDER.finditer(path))):
            collection = path[: match.start()].rstrip("/")
            entity = singular("".join(split_words(collection.rpartition("/")[2])[-1:]))
            found += self._by_path.get(_shape(collection)) or self._by_entity.get(entity, [])[:1]
        return [each for each in dict.fromkeys(found) if each is not tool]

    def readers(self, tool: Tool) -> list[Tool]:
        """Reads that show whether a write took effect: those of its own path, or else of the nearest one above."""
        path = _shape(tool.operation.path) if tool.operation and tool.operation.protocol == "http" else ""
        while path and path not in self._by_path:
            path = path.rpartition("/")[0]
        return self._by_path.get(path, []) if path else []


def _shape(path: str) -> str:
    return _PLACEHOLDER.sub("{}", path).removesuffix(".json").rstrip("/")
