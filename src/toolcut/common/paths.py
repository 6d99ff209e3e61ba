"""Finding a key of a reply by any of its names: as on the wire, in snake_case, or as `terms` has it."""

from collections.abc import Iterable, Mapping
from typing import Any

from toolcut.common.casing import snake_case

FieldPath = tuple[str, ...]
Terms = Mapping[str, str]


def key_for(keys: Iterable[str], name: str, terms: Terms | None = None) -> str | None:
    """The key that `name` stands for, in any spelling. A key of exactly that name wins."""
    if name in keys:
        return name
    wanted = snake_case(name)
    if terms:
        for key in keys:
            if (terms.get(snake_case(key)) or terms.get(key)) == name or key == (terms.get(wanted) or terms.get(name)):
                return key
    return next((key for key in keys if snake_case(key) == wanted), None) if wanted else None


def shown_name(key: str, terms: Terms) -> str:
    """A declared key as results spell it."""
    is_plain = key.isascii() and not key.startswith(("@", "$", "__"))
    return terms.get(snake_case(key)) or terms.get(key) or (is_plain and snake_case(key)) or key


def key_shown_as(keys: Iterable[str], name: str, terms: Terms) -> str | None:
    """As `key_for`, but only by the name that results show: `user_name` finds `userName`, and not the reverse."""
    for key in keys:
        if (terms.get(snake_case(key)) or terms.get(key) or snake_case(key)) == name:
            return key
    return None


def value_at(data: Any, path: FieldPath, terms: Terms | None = None) -> Any:
    """None where the path ends early. A list on the way gives a list of values."""
    for index, name in enumerate(path):
        if isinstance(data, list):
            if not name.isdecimal():
                return [value_at(item, path[index:], terms) for item in data]
            data = data[int(name)] if int(name) < len(data) else None
        elif isinstance(data, dict) and (key := key_for(data, name, terms)) is not None:
            data = data[key]
        else:
            return None
    return data


def locate(data: Any, path: FieldPath) -> tuple[FieldPath, Any]:
    """A path through objects as `data` spells it, and the value there; or no path and None."""
    spelled: FieldPath = ()
    for name in path:
        key = key_for(data, name) if isinstance(data, dict) else None
        if key is None:
            return (), None
        spelled, data = (*spelled, key), data[key]
    return spelled, data


def without(data: Any, path: FieldPath) -> Any:
    """A copy of `data` that lacks `path`, and the objects that held nothing else."""
    if not isinstance(data, dict) or path[0] not in data:
        return data
    if len(path) > 1 and (rest := without(data[path[0]], path[1:])):
        return {**data, path[0]: rest}
    return {key: value for key, value in data.items() if key != path[0]}
