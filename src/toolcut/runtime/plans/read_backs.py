"""Whether a read concerns what a planned write acts on. A wrong answer costs at most a question."""

from collections.abc import Iterator
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.conventions.fields import LABELS, is_id
from toolcut.conventions.ids import NATURAL_KEYS
from toolcut.conventions.records import find_entity
from toolcut.conventions.resources import resource_nouns
from toolcut.runtime.call import Call

# How many segments a write may lie below a list, or below one thing, and still change it.
_BELOW_A_LIST, _BELOW_A_THING = 3, 1

Path = tuple[str, ...]


class PlannedWrites:
    """An index of the writes that a pass has planned so far."""

    def __init__(self) -> None:
        self._depths: dict[Path, int] = {}
        """For each start of a written path, how few segments below it a write lies."""
        self._deleted: set[Path] = set()
        self._values: dict[tuple[str, str, bool], set[str]] = {}
        """The values that writes were given, by their API, their noun and whether they have a path."""
        self._bodies: set[str] = set()

    def add(self, write: Call) -> None:
        self._bodies.update(list_scalars(write.values.get("body")))
        for noun in _list_nouns(write):
            self._values.setdefault((write.tool.api, noun, _is_http(write)), set()).update(
                list_scalars(write.arguments)
            )
        if not _is_http(write):
            return
        path = _split_path(write)
        for depth in range(_BELOW_A_LIST + 1):
            start = path[: len(path) - depth]
            self._depths[start] = min(depth, self._depths.get(start, depth))
        if write.request and write.request.method == "DELETE":
            self._deleted.add(path)

    def are_read_back_by(self, read: Call) -> bool:
        """Whether the read would give something else once they are sent."""
        if not self._values and not self._depths:
            return False
        ids = {str(value) for name, value in read.arguments.items() if is_id(name)}
        for noun in _list_nouns(read):
            for has_path in (False,) if _is_http(read) else (False, True):
                values = self._values.get((read.tool.api, noun, has_path))
                if values is not None and ids <= values:
                    return True
        return _is_http(read) and self._lie_at(read)

    def name_what_is_read_by(self, read: Call) -> bool:
        """Whether the read asks for a thing by a name that one of them gives it."""
        return not self._bodies.isdisjoint(list_scalars(read.arguments))

    def _lie_at(self, read: Call) -> bool:
        path = _split_path(read)
        if any(path[:length] in self._deleted for length in range(len(path) + 1)):
            return True
        is_list = read.plan.paging is not None and bool(read.tool.operation and read.tool.operation.path[-1:] != "}")
        return self._depths.get(path, _BELOW_A_LIST + 1) <= (_BELOW_A_LIST if is_list else _BELOW_A_THING)


def list_subject_ids(call: Call) -> list[str]:
    """What a call acts on: the last value in its path, and its arguments that are ids."""
    in_path = list_path_values(call)[-1:]
    given = [value for name, value in call.arguments.items() if is_id(name)]
    return list(dict.fromkeys([*in_path, *list_scalars(given)]))


def list_path_values(call: Call) -> list[str]:
    """In the order of the path."""
    path = call.tool.operation.path if call.tool.operation else ""
    placed = sorted(call.values.get("path", {}).items(), key=lambda entry: path.find(f"{{{entry[0]}}}"))
    return [str(value) for _, value in placed]


def list_names(data: Any) -> list[str]:
    """The ids and names by which a path may reach the entity in a body or a reply."""
    entity = find_entity(data) or {}
    naming = (value for key, value in entity.items() if is_id(key) or snake_case(key) in (*LABELS, *NATURAL_KEYS))
    return [str(value) for value in naming if type(value) in (str, int)]


def list_scalars(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from list_scalars(each)
    elif type(value) in (str, int):
        yield str(value)


def _is_http(call: Call) -> bool:
    return call.tool.operation is not None and call.tool.operation.protocol == "http"


def _split_path(call: Call) -> Path:
    assert call.request
    return (call.tool.api, *call.request.url.partition("?")[0].removesuffix(".json").rstrip("/").split("/"))


def _list_nouns(call: Call) -> set[str]:
    tools = (call.tool, *call.tool.members.values())
    return {noun for tool in tools if tool.operation for noun in resource_nouns(tool.operation)}
