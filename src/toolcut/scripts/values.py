"""Values on their way out of the sandbox, and the references to planned writes among them."""

import base64
import datetime
import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from toolcut.common import jsontext
from toolcut.scripts.sandbox import fields_of

_DEEPEST = 100
_MOST_VALUES = 2_000_000
_MOST_CHARACTERS = 150_000_000
_WHOLE = "="


class Reference(NamedTuple):
    """A part of the result of a plan's write. `path` is None for a value that was computed from one."""

    step: int
    path: list[str | int] | None

    def __str__(self) -> str:
        return f"<step {self.step}{''.join(f'.{key}' for key in self.path or ())}>"


class References:
    """The references of one run, which travel as text. `nonce` keeps an API's own text from posing as one."""

    def __init__(self, nonce: str) -> None:
        self.start, self.end = f"<{nonce}:", f":{nonce}>"
        self._pattern = re.compile(f"{self.start}({_WHOLE}?)(.*?){self.end}")

    def to_plain(self, value: Any) -> Any:
        """`value` as JSON data. Raises ValueError."""
        return _Converter(self).convert(value, 0)

    def as_text(self, step: Any, path: Any) -> str:
        """A reference that stands for a value itself, and not for its text."""
        return f"{self.start}{_WHOLE}{jsontext.dumps([step, path])}{self.end}"

    def find(self, value: Any) -> list[Reference]:
        found: list[Reference] = []
        if self.start in jsontext.dumps(value):
            self.fill(value, found.append)
        return found

    def fill(self, value: Any, resolve: Callable[[Reference], Any]) -> Any:
        """`value` with what `resolve` gives in place of each reference."""
        if isinstance(value, dict):
            return {str(self.fill(key, resolve)): self.fill(each, resolve) for key, each in value.items()}
        if isinstance(value, list):
            return [self.fill(item, resolve) for item in value]
        if not isinstance(value, str):
            return value
        if (whole := self._pattern.match(value)) and whole[1] and whole.end() == len(value):
            return resolve(_read_reference(whole[2]))
        return self._pattern.sub(lambda match: str(resolve(_read_reference(match[2]))), value)


def follow(reference: Reference, results: Mapping[int, Any]) -> Any:
    """The value that a reference stands for, or None."""
    value = results.get(reference.step)
    for key in reference.path or ():
        try:
            value = value[key]  # type: ignore[index]
        except (LookupError, TypeError):
            return None
    return value


def _read_reference(text: str) -> Reference:
    try:
        return msgspec.json.decode(text, type=Reference)
    except ValueError:  # Text that the script has escaped or cut, and so computed with.
        return Reference(0, None)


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
            name, fields = own
            is_pending = name == "_Pending"
            return (
                self._references.as_text(fields.get("step"), fields.get("path"))
                if is_pending
                else self.convert(fields, depth + 1)
            )
        return _convert_scalar(value)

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
