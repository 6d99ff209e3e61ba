"""Values on their way out of the sandbox."""

import base64
import datetime
import math
from decimal import Decimal
from typing import Any

from toolcut.common import jsontext
from toolcut.runtime.plans.references import References
from toolcut.scripts.sandbox import fields_of

_DEEPEST = 100
_MOST_VALUES = 2_000_000
_MOST_CHARACTERS = 150_000_000


def to_plain(value: Any, references: References) -> Any:
    """`value` as JSON data, with a reference for each result of a planned write. Raises ValueError."""
    return _Converter(references).convert(value, 0)


class _Converter:
    """One value can hold another many times over, so what it spells out is counted."""

    def __init__(self, references: References) -> None:
        self._references = references
        self._values_left = _MOST_VALUES
        self._characters_left = _MOST_CHARACTERS

    def convert(self, value: Any, depth: int) -> Any:
        self._values_left -= 1
        self._characters_left -= len(value) if isinstance(value, str | bytes) else 0
        if depth > _DEEPEST or self._values_left < 0 or self._characters_left < 0:
            raise ValueError("is too large, or nested too deeply")
        if value is None or isinstance(value, str | int | Decimal):
            return value
        if isinstance(value, dict):
            return {self._convert_key(key): self.convert(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.convert(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            return sorted((self.convert(item, depth + 1) for item in value), key=_rank)
        if own := fields_of(value):
            return self._convert_object(*own, depth)
        return _convert_scalar(value)

    def _convert_object(self, name: str, fields: dict[str, Any], depth: int) -> Any:
        if name == "_Pending":
            return self._references.as_text(fields.get("step"), fields.get("path"))
        if name in ("Generator", "AsyncGenerator"):
            raise ValueError("holds a generator, which list() makes into data")
        if "_handle" in fields:  # One of the library's, such as a UUID.
            return self.convert(fields.get("_items") or fields.get("_text"), depth + 1)
        return self.convert(fields, depth + 1)

    def _convert_key(self, key: Any) -> str:
        plain = self.convert(key, 0)
        return plain if isinstance(plain, str) else jsontext.dumps(plain)


def _convert_scalar(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            return {"content_base64": base64.b64encode(value).decode()}
    return str(value)


def _rank(item: Any) -> tuple[str, Any]:
    """An order for a set, so that two runs spell it alike."""
    return type(item).__name__, item if isinstance(item, str | int | float) else repr(item)
