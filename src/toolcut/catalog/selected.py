"""The tools that are selected from one API, as the code that builds and relates them may look them up."""

from functools import cached_property

from toolcut.catalog.lookups import Lookups
from toolcut.catalog.names import name_operations
from toolcut.catalog.selection import Operations
from toolcut.common.errors import ToolcutError
from toolcut.model.operation import Api
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.model.tool import Tool


class Selected:
    """One API's selected tools, with their scopes. A Catalog fills it."""

    def __init__(self, api: Api, settings: Settings) -> None:
        self.api = api
        self.settings = settings
        self.prefix = settings.tool_prefix
        self.operations = Operations(api.operations)
        self.problems: list[Problem] = []
        self.selected: dict[str, Tool] = {}
        """By name, including tools whose operation may yet turn out broken. `find` and `tools` check."""
        self._scopes: dict[str, set[str]] = {}
        self._broken: set[str] = set()

    def find(self, name: str) -> Tool | None:
        tool = self.selected.get(name)
        return tool if tool and self.is_usable(tool) else None

    def find_staged(self, name: str) -> Tool | None:
        """As `find`, and also a group's action, which is staged as `group.action`."""
        group_name, _, action = name.partition(".")
        tool = self.find(group_name)
        return tool.members.get(action) if tool and action else tool

    def in_scope(self, scope: str | None) -> list[Tool]:
        """Unchecked, like `selected`."""
        return [tool for tool in self.selected.values() if self.allows(tool.name, scope)]

    def allows(self, name: str, scope: str | None) -> bool:
        """Whether a tool is in `scope`, and in the one that this API's own settings choose."""
        name, own = name.partition(".")[0], self.settings.scope
        if own is not None and name not in self._scopes.get(own, ()):
            return False
        return scope is None or name in self._scopes.get(scope, ())

    def is_usable(self, tool: Tool) -> bool:
        """Reads the tool's inputs from the description, and reports it if they are broken."""
        if tool.name not in self._broken and tool.operation:
            try:
                _ = tool.operation.signature
            except Exception as error:
                self.give_up(tool, error)
        return tool.name not in self._broken

    def give_up(self, tool: Tool, error: Exception) -> None:
        """Leave a tool out, and report why."""
        cause = str(error) if isinstance(error, ToolcutError) else repr(error)
        self._broken.add(tool.name)
        place = tool.operation.place if tool.operation else tool.name
        what = tool.name if tool.runs_script else ", ".join(tool.operations)
        self.problems.append(Problem("broken-operation", place, f"{what} is left out: {cause}", "error"))

    @cached_property
    def default_names(self) -> dict[str, str]:
        """By route, the name that each operation has unless the settings give it another."""
        return name_operations(self.api.operations, self.prefix, self.settings.max_name_length)

    @cached_property
    def lookups(self) -> Lookups:
        return Lookups(self.selected.values())
