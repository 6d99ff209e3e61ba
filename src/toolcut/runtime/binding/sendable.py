"""Arguments as plain JSON data that is safe to send."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from msgspec import UNSET

from toolcut.common.marks import holds_mark
from toolcut.model.result import CallError
from toolcut.runtime.binding.encoded_marks import holds_encoded_mark
from toolcut.schema.repair import as_integer

_DEEPEST_VALUE = 100


def sendable(name: str, value: Any, *, keeps_floats: bool) -> Any:
    """The value of the argument `name` as plain JSON data. Raises CallError.

    Without `keeps_floats`, 2.0 becomes 2. Only JSON tells them apart, and there the schema decides.
    """
    try:
        return _plain(value, 0, keeps_floats)
    except ValueError as error:
        raise CallError("INVALID_ARGUMENT", f"{name} {error}.") from None


def _plain(value: Any, depth: int, keeps_floats: bool) -> Any:
    """`value` as JSON data that can be sent. Raises ValueError with the reason."""
    if isinstance(value, str):
        if holds_mark(value) or holds_encoded_mark(value):
            raise ValueError("holds a mark for masked or shortened text; read the full value first, or leave it out")
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            raise ValueError("holds half of a surrogate pair, which is not text")
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            raise ValueError("is not a finite number")
        return value if keeps_floats else as_integer(value)
    if depth > _DEEPEST_VALUE:
        raise ValueError(f"is nested more than {_DEEPEST_VALUE} levels deep")
    if isinstance(value, Mapping):
        return {
            _plain(str(key), depth, keeps_floats): _plain(child, depth + 1, keeps_floats)
            for key, child in value.items()
        }
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1, keeps_floats) for item in value]
    raise ValueError(f"is a {type(value).__name__}, which is not JSON data")


def is_blank(value: Any) -> bool:
    """Whether this is what clients put in an argument that they have no use for."""
    return value in (None, UNSET, [], {}) or (isinstance(value, str) and not value.strip())
