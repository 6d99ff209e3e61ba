"""Which tools find the entities that another tool names by id."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile, zip_longest

from toolcut.common.casing import singular, split_words
from toolcut.common.errors import BrokenOperation
from toolcut.common.placeholders import BRACED, path_shape
from toolcut.conventions.english import CALLER_WORDS, PATH_NOISE, QUALIFIERS
from toolcut.conventions.ids import NATURAL_KEYS, REFERENCES
from toolcut.conventions.verbs import FINDING_WORDS, SEARCH_VERBS
from toolcut.model.operation import Operation, Schema
from toolcut.model.tool import READ, Tool
from toolcut.schema.resolve import properties_of, resolve

_KEY_WORDS = REFERENCES | set(NATURAL_KEYS)
_MOST_TRIED = 12
_ANYTHING = ""


class Lookups:
    """An index of the reads among `tools`. It is built from names and paths, and reads inputs only when asked."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._by_path: dict[str, list[Tool]] = {}
        self._by_entity: dict[str, list[Tool]] = {}
        self._suppliers: dict[Tool, list[Tool]] = {}
        for tool in tools:
            if tool.level == READ and tool.operation:
                self._by_path.setdefault(path_shape(tool.operation.path), []).append(tool)
                if (entity := _found_entity(tool.operation)) is not None:
                    self._by_entity.setdefault(entity, []).append(tool)

    def suppliers(self, tool: Tool) -> list[Tool]:
        """Reads that find what `tool` takes ids of: the best for each id, the last path value first, then others."""
        if tool not in self._suppliers:
            ranked = [each for row in zip_longest(*self.finders(tool)) for each in row if each and each is not tool]
            self._suppliers[tool] = list(dict.fromkeys(ranked))
        return self._suppliers[tool]

    def finders(self, tool: Tool) -> list[list[Tool]]:
        """As `suppliers`, with one list for each id."""
        operations = [each.operation for each in (tool, *tool.members.values()) if each.operation]
        return [found for operation in operations for found in self._finders_per_id(operation)]

    def readers(self, tool: Tool) -> list[Tool]:
        """Reads that show whether a write took effect: those of its own path, or else of the nearest one above."""
        path = path_shape(tool.operation.path) if tool.operation and tool.operation.protocol == "http" else ""
        while path and path not in self._by_path:
            path = path.rpartition("/")[0]
        return self._by_path.get(path, []) if path else []

    def _finders_per_id(self, operation: Operation) -> Iterator[list[Tool]]:
        for match in reversed(list(BRACED.finditer(operation.path))):
            collection = operation.path[: match.start()].rstrip("/")
            entities = [*_entity(split_words(match[0])), *_entity(split_words(collection.rpartition("/")[2]))]
            yield self._finders(entities, collection, operation)
        for name in _required_inputs(operation):
            words = split_words(name)
            if _is_id(name):
                yield self._finders(_entity(words) or _entity(_subject(operation)), None, operation)
            elif len(words) == 1 and words[0] not in _KEY_WORDS:
                # `customer` takes an id when the API lists customers at its top level.
                yield [tool for tool in self._by_entity.get(words[0], ()) if _is_top_level(tool)][:1]

    def _finders(self, entities: list[str], collection: str | None, needing: Operation) -> list[Tool]:
        """The collection that the id belongs to; else lists and searches of its kind, and a search of everything."""
        own = self._by_path.get(path_shape(collection), []) if collection else []
        if listed := [
            tool for tool in own if _needs_no_id(tool) and tool.operation and tool.operation.method != "HEAD"
        ]:
            return listed[:1]
        known = set(BRACED.findall(collection or needing.path))

        def distance(tool: Tool) -> tuple[int, int, int, str]:
            needed = set(BRACED.findall(_path(tool)))
            return len(needed - known), -len(needed), len(split_words(_path(tool))), tool.name

        of_kind = next((self._by_entity[entity] for entity in entities if entity in self._by_entity), [])
        others = [tool for tool in of_kind if not collection or not _path(tool).startswith(f"{collection}/{{")]
        nearest = list(filter(_needs_no_id, sorted(others, key=distance)[:_MOST_TRIED]))
        return [*nearest[:1], *self._by_entity.get(_ANYTHING, [])[:1], *nearest[1:2]]


def _found_entity(operation: Operation) -> str | None:
    """What a read lists or searches. The caller's own record stands in for a list of users."""
    if operation.protocol == "http" and operation.path.rstrip("/").removesuffix(".json").endswith("}"):
        return None
    words = _subject(operation)
    nouns = [word for word in words if word not in FINDING_WORDS]
    if not nouns:
        return _ANYTHING if SEARCH_VERBS.intersection(words) else None
    if nouns[-1] in CALLER_WORDS and set(nouns) <= CALLER_WORDS | {"users", "current"}:
        return "user"
    is_finder = singular(nouns[-1]) != nouns[-1] or not FINDING_WORDS.isdisjoint(words[-2:] + words[:1])
    return singular(nouns[-1]) if is_finder else None


def _subject(operation: Operation) -> list[str]:
    """The words of a path, or of a method's own name, up to any `by …` or `for …`."""
    name = operation.path if operation.protocol == "http" else operation.route.split()[-1].rpartition("/")[2]
    words = (word for segment in name.split("/") for word in _literal_words(segment))
    return list(takewhile(lambda word: word not in QUALIFIERS, words))


@lru_cache(maxsize=16384)
def _literal_words(segment: str) -> list[str]:
    return [word for word in split_words(BRACED.sub(" ", segment)) if word != "get" and not PATH_NOISE.fullmatch(word)]


def _entity(words: list[str]) -> list[str]:
    return [singular(word) for word in words if singular(word) not in _KEY_WORDS][-1:]


def _is_id(name: str) -> bool:
    words = split_words(name)
    return any(word.removesuffix("s") in REFERENCES for word in (*words[:1], *words[-1:]))


def _needs_no_id(tool: Tool) -> bool:
    """A read of several things by their ids finds nothing new."""
    names = _required_inputs(tool.operation) if tool.operation else []
    return not any(_is_id(name) and len(split_words(name)) == 1 for name in names)


def _required_inputs(operation: Operation) -> list[str]:
    """Those of the query and the body, and those inside a required object such as `input`."""
    try:
        signature = operation.signature
    except BrokenOperation:
        return []

    def required(schema: Schema, depth: int) -> Iterator[str]:
        properties = properties_of(schema, operation.definitions)
        for name in resolve(schema, operation.definitions).get("required", ()):
            yield name
            if depth:
                yield from required(properties.get(name, {}), depth - 1)

    names = [each.name for each in signature.parameters if each.required and each.location == "query"]
    return [*names, *(required(signature.body.schema, 1) if signature.body else ())]


def _is_top_level(tool: Tool) -> bool:
    return (
        tool.operation is not None
        and len(set(_subject(tool.operation)) - FINDING_WORDS) == 1
        and "{" not in _path(tool)
    )


def _path(tool: Tool) -> str:
    return tool.operation.path if tool.operation else ""
