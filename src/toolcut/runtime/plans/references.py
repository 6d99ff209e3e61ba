"""References: how a planned write stands in for its result, in the arguments of later ones."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from toolcut.common import jsontext
from toolcut.common.paths import Terms, key_shown_as

_WHOLE = "="


class Reference(NamedTuple):
    """A part of the result of a plan's write. `path` is None for a value that was computed from one."""

    step: int
    path: list[str | int] | None

    def __str__(self) -> str:
        return f"<step {self.step}{''.join(f'.{key}' for key in self.path or ())}>"


class Pending(NamedTuple):
    """The answer to a call that waits for a planned write. `step` is 0 where no reference can name it."""

    step: int


UNKNOWN = Pending(0)
LEFT_OUT = Pending(-1)
"""The answer to a write that a person has left out. No result ever comes, and what needs one is left out too."""


class References:
    """The references of one job, which travel as text. `nonce` keeps an API's own text from posing as one."""

    def __init__(self, nonce: str) -> None:
        self.start, self.end = f"<{nonce}:", f":{nonce}>"
        self._pattern = re.compile(f"{self.start}({_WHOLE}?)(.*?){self.end}")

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


def follow(path: list[str | int], result: Any, terms: Terms | None) -> Any:
    """The value at `path`, or None. With `terms`, a key also answers to the name that results show."""
    for key in path:
        if terms is not None and isinstance(result, dict) and isinstance(key, str) and key not in result:
            key = key_shown_as(result, key, terms) or key
        try:
            result = result[key]
        except (LookupError, TypeError):
            return None
    return result


def _read_reference(text: str) -> Reference:
    try:
        return msgspec.json.decode(text, type=Reference)
    except ValueError:  # Text that the script has escaped or cut, and so computed with.
        return Reference(0, None)
