"""`{name}` in a path or a template."""

import re

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
"""One that can be filled."""

BRACED = re.compile(r"\{([^{}]*)\}")
"""Also an empty `{}`, for telling a path's fixed words from the rest."""


def path_shape(path: str) -> str:
    """The same for paths that differ only in their placeholders' names, a `.json` or a last slash."""
    return BRACED.sub("{}", path).removesuffix(".json").rstrip("/")
