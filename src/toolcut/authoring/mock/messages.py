"""What the mock receives and answers, in any protocol."""

from collections.abc import Callable, Mapping
from typing import Any

from jsonschema_rs import Validator
from msgspec import Struct

from toolcut.model.operation import Values
from toolcut.schema.validate import leaf_errors

_MOST_FAULTS, _LONGEST_FAULT = 8, 300


class Incoming(Struct, frozen=True):
    """`path` and `query` are still percent-encoded, and header names are lower case."""

    method: str
    origin: str
    path: str
    query: str
    headers: Mapping[str, str]
    body: bytes
    meant: str | None = None
    """The route that a toolset says it is calling. It only decides between operations that look the same."""


class Exchange(Struct, frozen=True):
    """One request as the mock understood it, and its answer. `data` is bytes, or else a value to write as JSON."""

    route: str | None
    status: int
    data: Any = None
    values: Values = {}
    violations: tuple[str, ...] = ()
    """Where the request breaks the description."""
    media_type: str = "application/json"
    headers: dict[str, str] = {}


Responder = Callable[[Incoming], Exchange]
"""Answers in one protocol."""


class Data(Struct, frozen=True):
    """What replies are made of: the seed, and the length of a list that can be paged."""

    seed: int = 0
    items: int = 45


def violations_of(check: Validator, value: Any) -> list[str]:
    """Each way in which `value` breaks a schema, with its place."""
    if check.is_valid(value):
        return []
    lines = []
    for error in leaf_errors(check, value):
        message = error.message
        message = message if len(message) <= _LONGEST_FAULT else f"{message[:100]}… {message[100 - _LONGEST_FAULT :]}"
        place = ".".join(map(str, error.instance_path))
        lines.append(f"{place}: {message}" if place else message)
        if len(lines) == _MOST_FAULTS:
            break
    return lines


def problem(route: str | None, status: int, detail: str, violations: tuple[str, ...] = ()) -> Exchange:
    data = {"status": status, "detail": detail}
    return Exchange(route, status, data, violations=violations, media_type="application/problem+json")
