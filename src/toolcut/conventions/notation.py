"""How word lists and name patterns are written down in this package."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, cast


def words(text: str) -> frozenset[str]:
    """The words of `text`, as a set."""
    return frozenset(text.split())


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled when it is first used. Most never are, and together they would slow every start."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


def any_of(*patterns: str) -> re.Pattern[str]:
    """One pattern that matches what any of `patterns` does. Use it with `fullmatch` on a snake_case name."""
    return regex("|".join(f"(?:{pattern})" for pattern in patterns))


class Scanner:
    """A test of whether any of many patterns is in a long text. They are in ECMAScript's syntax, with no lookaround.

    `re` would try each of them at each place. The schema validator has an engine that needs one pass for all.
    """

    def __init__(self, *patterns: str) -> None:
        self._pattern = "|".join(patterns)

    def finds(self, text: str) -> bool:
        try:
            return self._is_valid(text)
        except UnicodeEncodeError:  # Half of a surrogate pair.
            return self._is_valid(text.encode(errors="replace").decode())

    @cached_property
    def _is_valid(self) -> Callable[[str], bool]:
        from jsonschema_rs import Draft202012Validator, RegexOptions

        return Draft202012Validator({"pattern": self._pattern}, pattern_options=RegexOptions()).is_valid


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """A method of the compiled pattern, which from then on is found without this."""
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method
