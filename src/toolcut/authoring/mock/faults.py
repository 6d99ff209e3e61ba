"""Trouble that the mock makes on request."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from http import HTTPStatus
from random import Random
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from toolcut.authoring.mock.messages import Exchange, problem
from toolcut.common.casing import split_words
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.model.operation import Api
from toolcut.model.settings.base import Count, Section

_PROSE = ("description", "body", "note", "text", "content", "message", "comment", "summary", "title", "name")


class Fault(Section, frozen=True, kw_only=True):
    """An error `status`, a dropped connection, a `delay` in seconds, or text to `plant` in a good reply.

    It meets requests whose route or id fits the glob `operation`: a share `rate` of them, `times` times at most.
    """

    status: Annotated[int, Meta(ge=400, le=599)] | None = None
    reset: bool = False
    delay: Annotated[float, Meta(ge=0, le=3600)] = 0
    plant: str | None = None
    message: str | None = None
    retry_after: Annotated[int, Meta(ge=0)] = 1
    operation: str = "*"
    rate: Annotated[float, Meta(gt=0, le=1)] = 1
    times: Count | None = None

    def __post_init__(self) -> None:
        if not (self.status or self.reset or self.delay or self.plant):
            raise ValueError("a fault needs a status, reset, delay or plant")

    def meets(self, names: list[str]) -> bool:
        return any(name == self.operation or fnmatchcase(name, self.operation) for name in names)

    def check(self, apis: Iterable[Api]) -> None:
        """Raises ToolcutError if this could never strike."""
        names = [name for api in apis for each in api.operations for name in (each.route, each.id or "")]
        if names and not self.meets(names):
            raise ToolcutError(f"no operation fits '{self.operation}'.{did_you_mean(self.operation, names)}")

    def applied(self, exchange: Exchange) -> Exchange:
        if self.status:
            phrase = next((each.phrase for each in HTTPStatus if each == self.status), "Error")
            headers = {"Retry-After": str(self.retry_after)} if self.status in (429, 503) else {}
            failure = problem(exchange.route, self.status, self.message or f"{phrase}.")
            return replace(failure, values=exchange.values, headers=headers)
        return replace(exchange, data=_planted(exchange.data, self.plant)) if self.plant else exchange


def parse_fault(text: str) -> Fault:
    """`429`, `reset` or `delay=2`, then any other keys: `500,rate=0.2,times=3,operation=GET /orders*`."""
    fields: dict[str, Any] = {}
    for piece in text.split(","):
        key, has_value, value = piece.strip().partition("=")
        fields.update({"status": key} if key.isdecimal() else {key: value if has_value else True})
    try:
        return msgspec.convert(fields, Fault, strict=False)
    except msgspec.ValidationError as error:
        raise ToolcutError(f"fault '{text}': {error}. Write it as 429, reset, delay=2 or 500,rate=0.2") from None


class Faults:
    """The faults in force, and how often each has struck."""

    def __init__(self, faults: list[Fault], seed: int = 0) -> None:
        self._struck = [(fault, [0]) for fault in faults]
        self._random = Random(seed)

    def add(self, fault: Fault) -> None:
        self._struck.append((fault, [0]))

    def clear(self) -> None:
        self._struck = []

    def strike(self, names: list[str]) -> Fault | None:
        """The first fault that meets a request for the operation with this route and id."""
        for fault, count in self._struck:
            is_due = fault.times is None or count[0] < fault.times
            if is_due and fault.meets(names) and self._random.random() < fault.rate:
                count[0] += 1
                return fault
        return None


def holds_prose(field: str) -> bool:
    return "".join(split_words(field)[-1:]) in _PROSE


def _planted(data: Any, text: str) -> Any:
    """`data` with `text` in each field that people write, so that it survives a choice of fields."""
    if isinstance(data, bytes):
        return data + f"\n{text}".encode()

    def plant(value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {key: plant(child, key) for key, child in value.items()}
        if isinstance(value, list):
            return [plant(item, name) for item in value[:1]] + value[1:]
        return f"{text} {value}" if isinstance(value, str) and holds_prose(name) else value

    planted = plant(data, "text")
    if planted != data:
        return planted
    if isinstance(data, list):
        return [_planted(data[0] if data else {}, text), *data[1:]]
    return {**(data if isinstance(data, dict) else {}), "note": text}
