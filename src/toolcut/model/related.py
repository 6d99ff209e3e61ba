"""What the runtime may ask about the other tools of an API. The catalog answers."""

from collections.abc import Mapping
from typing import Any, Protocol

from toolcut.model.tool import Tool


class Related(Protocol):
    """What the other selected tools mean for one tool's results. Nothing outside `scope` is ever named."""

    def is_written_back(self, tool: Tool) -> bool:
        """Whether a PUT replaces what this tool reads."""
        ...

    def takes(self, tool: Tool, name: str) -> bool:
        """Whether a tool that could follow this one has an input of this snake_case name."""
        ...

    def suggestions(self, tool: Tool, code: str, values: Mapping[str, Any], scope: str | None) -> list[dict[str, Any]]:
        """Calls that could get past an error with this code."""
        ...

    def actions(self, tool: Tool, data: Any, values: Mapping[str, Any], scope: str | None) -> list[dict[str, Any]]:
        """Calls that the settings and the description's links offer for this data."""
        ...
