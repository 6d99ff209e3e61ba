"""The toolset that a check looks at."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from toolcut.toolset import Toolset, load


@contextmanager
def open_toolset(source: Any, settings: dict[str, Any]) -> Iterator[Toolset]:
    """`source` itself if it is a Toolset, which then stays open; else whatever `load` takes."""
    if isinstance(source, Toolset):
        if settings:
            raise TypeError(f"a loaded Toolset takes no settings, but was given: {', '.join(settings)}")
        yield source
    else:
        with load(source, offline=True, **settings) as toolset:
            yield toolset
