"""Tool names: verb first, short, unique, and independent of the order and the selection of operations."""

from collections import Counter
from collections.abc import Iterable, Iterator

from toolcut.catalog.name_candidates import candidate_names
from toolcut.catalog.name_repair import better_names
from toolcut.common.errors import SettingError
from toolcut.common.jsontext import digest
from toolcut.conventions.english import ABBREVIATIONS, NAME_FILLERS, NAME_PREPOSITIONS
from toolcut.model.operation import Operation
from toolcut.model.tool import BUILT_IN_NAMES

LONGEST_NAME = 64
_LEAST_ROOM = 12


def name_operations(operations: Iterable[Operation], prefix: str = "", longest: int = LONGEST_NAME) -> dict[str, str]:
    """Names by route, of at most `longest` characters. Mending or shortening one name never changes another."""
    by_route = {operation.route: operation for operation in operations}
    room = LONGEST_NAME - len(prefix)
    names = _granted({route: candidate_names(operation) for route, operation in by_route.items()}, {}, room)

    better = {route: better_names(name, by_route[route]) for route, name in names.items()}
    names = _granted({route: _or_digest(found, route) for route, found in better.items() if found}, names, room)

    if longest < LONGEST_NAME:
        room = longest - len(prefix)
        if room < _LEAST_ROOM:
            raise SettingError(("max_name_length",), f"must be at least {len(prefix) + _LEAST_ROOM} with this prefix")
        too_long = {route: _shorter_names(name, room) for route, name in names.items() if len(name) > room}
        names = _granted({route: _or_digest(found, route) for route, found in too_long.items()}, names, room)
    return {route: prefix + name for route, name in names.items()}


def _granted(waiting: dict[str, Iterator[list[str]]], names: dict[str, str], room: int) -> dict[str, str]:
    """`names`, with a new one for each waiting route. Those that want the same name all move on to their next."""
    names = {route: name for route, name in names.items() if route not in waiting}
    taken = {*BUILT_IN_NAMES, *names.values()}
    while waiting:
        wishes = {route: _fitted(next(candidates), room) for route, candidates in waiting.items()}
        demand = Counter(wishes.values())
        granted = {route: name for route, name in wishes.items() if demand[name] == 1 and name not in taken}
        names.update(granted)
        taken.update(granted.values())
        waiting = {route: candidates for route, candidates in waiting.items() if route not in granted}
    return names


def _or_digest(candidates: list[list[str]], route: str) -> Iterator[list[str]]:
    yield from candidates
    for length in range(6, 41):
        yield [*candidates[0], digest(route)[:length]]


def _shorter_names(name: str, room: int) -> list[list[str]]:
    """Abbreviated and without small words. `_fitted` then drops the outermost qualifiers."""
    verb, *rest = name.split("_")
    rest = [ABBREVIATIONS.get(word, word) for word in rest]
    lean = [word for word in rest if word not in NAME_PREPOSITIONS | NAME_FILLERS] or rest
    fits = len("_".join([verb, *rest])) <= room
    return [[verb, *rest], [verb, *lean]] if fits else [[verb, *lean]]


def _fitted(words: list[str], room: int) -> str:
    name = "_".join(words)
    name = f"op_{name}" if not name[:1].isalpha() else name
    while len(name) > room and len(words) > 3:
        words = [words[0], *words[2:]]
        name = "_".join(words) if words[0][0].isalpha() else "op_" + "_".join(words)
    return name if len(name) <= room else f"{name[: room - 7].rstrip('_')}_{digest(name)[:6]}"
