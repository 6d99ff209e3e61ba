"""What the runtime may ask about the other tools of an API. The catalog answers."""

from collections.abc import Collection, Mapping
from typing import Any, Protocol

from toolcut.model.tool import Tool


class WriteBack(Protocol):
    """What the selected writes could take of one tool's replies. `is_declared` says that a schema gives the keys."""

    @property
    def replaced_fields(self) -> frozenset[str]:
        """The snake_case fields of an entity that a write takes one by one, and may erase if it is not given them."""
        ...

    def takes_entity(self, keys: Collection[str], *, is_declared: bool) -> bool:
        """Whether a write could take an entity with these keys as one value."""
        ...

    def list_unrestored_keys(self, keys: Collection[str]) -> list[str]:
        """Those of an entity's keys that a write would send as it is given them, since it does not declare them."""
        ...

    def takes_field(self, key: str) -> bool:
        """Whether a write on the same resource has an input of this name."""
        ...

    def takes_object(self, key: str, keys: Collection[str], *, is_declared: bool) -> bool:
        """Whether a write could take an object with these keys, which an entity holds under `key`."""
        ...


class Related(Protocol):
    """What the other selected tools mean for one tool's results. Nothing outside `scope` is ever named."""

    def is_written_back(self, tool: Tool) -> bool:
        """Whether a PUT replaces what this tool reads."""
        ...

    def write_back(self, tool: Tool) -> WriteBack | None:
        """None when no write is selected."""
        ...

    def list_shown_keys(self, tool: Tool, keys: list[str]) -> list[str]:
        """The keys that an entity's schema declares, as this tool's results spell them."""
        ...

    def find_reader(self, path: str, scope: str | None, within: Tool | None = None) -> Tool | None:
        """The selected read at a path, whatever its placeholders are named; or else such a step of `within`."""
        ...

    def find_twin_reader(self, path: str, scope: str | None) -> Tool | None:
        """The one selected read whose path differs from this only by segments such as `admin` or `v2`."""
        ...

    def find_writers(self, method: str, path: str, scope: str | None, within: Tool | None = None) -> list[Tool]:
        """The selected tools that send this method to a path, and then such steps of `within`."""
        ...

    def list_collections_under(self, path: str) -> list[str]:
        """The paths of the API's lists right below one thing that can be added to, be they selected or not."""
        ...

    def find_shallow_collection(self, path: str) -> str | None:
        """Where the items that are made at `/posts/{id}/comments` are kept, if that is at `/comments`."""
        ...

    def find_declared_inverse(self, tool: Tool) -> Tool | None:
        """The tool for the operation that this one's `undo` names."""
        ...

    def name_step(self, member: Tool) -> str:
        """What the operation behind a composite or Python tool's step is called as a tool of its own."""
        ...

    def list_tool_names(self, tool: Tool) -> list[str]:
        """The names of the selected tools, and of their groups, that send this tool's operation."""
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
