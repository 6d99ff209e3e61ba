"""How word lists and name patterns are written down in this package."""

import re


def words(text: str) -> frozenset[str]:
    """The words of `text`, as a set."""
    return frozenset(text.split())


def any_of(*patterns: str) -> re.Pattern[str]:
    """One pattern that matches what any of `patterns` does. Use it with `fullmatch` on a snake_case name."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))
