"""Arguments as plain JSON data that is safe to send."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from toolcut.common.marks import holds_mark
from toolcut.model.result import CallError

_DEEPEST_VALUE = 100


def sendable(name: str, value: Any) -> Any:
    """The value of the argument `name` as plain JSON data. Raises CallError."""
    try:
        return _plain(value, 0)
    except ValueError as error:
        raise CallError("INVALID_ARGUMENT", f"{name} {error}.") from None


def _plain(value: Any, depth: int) -> Any:
    """`value` as JSON data that can be sent, with whole floats as integers. Raises ValueError with the reason."""
    if isinstance(value, str):
        if holds_mark(value):
            raise ValueError("holds a mark for masked or shortened text; read the full value first, or leave it out")
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            raise ValueError("holds half of a surrogate pair, which is not text")
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            raise ValueError("is not a finite number")
        return int(Decimal(str(value))) if value == int(value) and abs(int(value)) < 10**30 else value
    if depth > _DEEPEST_VALUE:
        raise ValueError(f"is nested more than {_DEEPEST_VALUE} levels deep")
    if isinstance(value, Mapping):
        return {_plain(str(key), depth): _plain(child, depth + 1) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    raise ValueError(f"is a {type(value).__name__}, which is not JSON data")
