"""Real ids for a live run, taken from the replies so far."""

import re
from collections.abc import Iterator
from typing import Any

from toolcut.authoring.sample import Sampler
from toolcut.common.casing import singular, snake_case, split_words
from toolcut.common.placeholders import BRACED, path_shape
from toolcut.conventions.fields import HANDLES
from toolcut.conventions.ids import IDS, NUMBERS
from toolcut.conventions.verbs import LISTING_WORDS
from toolcut.model.operation import Operation
from toolcut.model.tool import Argument, Tool
from toolcut.schema.resolve import variants

_TRAILING_PLACEHOLDERS = re.compile(r"(/\{[^{}]*\})*/?$")
_ID_WORDS = (*IDS, "key")
_NAMES = (*HANDLES, "slug", "name", "key")
_NOT_ENTITIES = LISTING_WORDS | {"filter", "paginate", "json", "get", "create"}


class Known:
    """One entity of each collection."""

    def __init__(self, *, is_for_writes: bool) -> None:
        self._is_for_writes = is_for_writes
        self._by_path: dict[str, dict[str, Any]] = {}
        self._by_entity: dict[str, dict[str, Any]] = {}

    def learn(self, operation: Operation, data: Any) -> None:
        """Keep the first item of a list, or the one thing that the reply is."""
        item = _first_item(data)
        if item is None or operation.path.rstrip("/").endswith("}"):
            return
        self._by_path.setdefault(path_shape(operation.path), item)
        entity = _entity(operation.path if operation.protocol == "http" else operation.route)
        self._by_entity.setdefault(entity, item)

    def value(self, tool: Tool, argument: Argument, sampler: Sampler) -> Any:
        """What identifies a known entity for this argument, or None."""
        forms = variants(argument.schema, sampler.definitions)
        for value in self._candidates(tool, argument):
            for spelling in (value, str(value)):
                if any(sampler.fits_scalar(form, spelling) for form in forms):
                    return spelling
        return None

    def _candidates(self, tool: Tool, argument: Argument) -> Iterator[Any]:
        name = snake_case(argument.target[-1])
        *stem, last = name.split("_")
        entities = [singular(stem[-1] if stem and last in (*_ID_WORDS, *_NAMES, *NUMBERS) else last)]
        if tool.operation and argument.target[0] == "path":
            before = tool.operation.path.partition(f"{{{argument.target[-1]}}}")[0]
            collection = _TRAILING_PLACEHOLDERS.sub("", before)
            yield from _identifiers(self._by_path.get(path_shape(collection), {}), name, last)
            entities.append(_entity(collection))
        elif not stem:
            entities.append(_entity(tool.name))
        for entity in entities:
            for value in _identifiers(self._by_entity.get(entity, {}), name, last):
                # Two collections of one name may count on their own, so a number could be somebody else's there.
                if not (self._is_for_writes and str(value).isdecimal()):
                    yield value


def names_an_entity(argument: Argument, sampler: Sampler) -> bool:
    """Whether a made-up value would point at nothing, or at somebody's data."""
    if "enum" in sampler.resolved(argument.schema):
        return False
    return argument.target[0] == "path" or (argument.required and argument.name.rpartition("_")[2] in _ID_WORDS)


def _identifiers(item: dict[str, Any], name: str, last: str) -> Iterator[Any]:
    fields = {snake_case(key): value for key, value in item.items()}
    if isinstance(inner := fields.get(name), dict):
        yield from _identifiers(inner, "", "")
    for key in (name, last, *_usual_keys(last)):
        if type(fields.get(key)) in (int, str) and fields[key] != "":
            yield fields[key]


def _usual_keys(last_word: str) -> tuple[str, ...]:
    """The fields that may fill an argument whose name ends in this word."""
    if last_word in _ID_WORDS:
        return _ID_WORDS
    return (*NUMBERS, "id") if last_word in NUMBERS else (*_NAMES, *NUMBERS, "id")


def _first_item(data: Any) -> dict[str, Any] | None:
    if isinstance(data, dict) and not data.keys() & {*_ID_WORDS, *_NAMES}:
        data = next((each for kind in (list, dict) for each in data.values() if isinstance(each, kind) and each), None)
    data = data[0] if isinstance(data, list) and data else data
    return data if isinstance(data, dict) else None


def _entity(path: str) -> str:
    words = [word for word in split_words(BRACED.sub("", path)) if word not in _NOT_ENTITIES]
    return singular(words[-1]) if words else ""
