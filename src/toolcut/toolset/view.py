"""The tools of a toolset as one scope sees them: finding one, and the way from a name to its call path."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from toolcut.catalog.clear_fields import apply_clear_fields
from toolcut.catalog.groups import resolve_call
from toolcut.common.casing import letters
from toolcut.common.errors import nearest
from toolcut.common.printable import printable
from toolcut.model.arguments import parse_arguments
from toolcut.model.related import Related
from toolcut.model.result import CallError
from toolcut.model.tool import READ, RUN_SCRIPT, Forward, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.toolset.apis import ApiSet, WiredApi

if TYPE_CHECKING:
    from toolcut.catalog.search import Search
    from toolcut.runtime.executor import Executor

_MOST_EXPLAINED = 4


class View:
    """The APIs of a toolset under one scope, or under none. The built-in tools work on this."""

    def __init__(self, apis: ApiSet, scope: str | None) -> None:
        self.apis = apis
        self.scope = scope
        self.built_ins: dict[str, Tool] = {}

    def selected(self) -> list[Tool]:
        """Every tool in scope, including those whose operation may yet turn out broken."""
        return [tool for each in self.apis.wired for tool in each.catalog.in_scope(self.scope)]

    def defined(self) -> list[Tool]:
        """Those whose definition can be built, which this does."""
        return [tool for each in self.apis.wired for tool in each.catalog.defined(each.catalog.in_scope(self.scope))]

    def is_usable(self, tool: Tool) -> bool:
        return self.apis.of(tool).catalog.is_usable(tool)

    def find(self, name: str) -> Tool | None:
        if name == RUN_SCRIPT and not self.apis.settings.has_scripts:
            return None
        return self.find_selected(name) or self.built_ins.get(name)

    def find_selected(self, name: str) -> Tool | None:
        for each in self.apis.wired:
            tool = each.catalog.find(name)
            if tool and each.catalog.allows(name, self.scope):
                return tool
        return None

    def find_for_script(self, name: str) -> Tool | None:
        """A selected tool, also by its operation's id if no other has that. A model may know the API by those."""
        if tool := self.find_selected(name):
            return tool
        wanted = letters(name)
        fitting = [each for each in self.selected() if each.operation and letters(each.operation.id or "") == wanted]
        return self.find_selected(fitting[0].name) if wanted and len(fitting) == 1 else None

    def executor_of(self, tool: Tool) -> Executor:
        return self.apis.executor_of(tool)

    def explain_misuse(self, misused: list[Tool], unknown: list[str]) -> list[str]:
        """The signatures of these tools, and of those nearest to these names."""
        from toolcut.catalog.search.signatures import write_signature

        near = [tool for name in unknown[:_MOST_EXPLAINED] for tool in self.search_index().find_by_guess(name)]
        return [
            write_signature(tool, self.related_of(tool)) for tool in dict.fromkeys([*misused[:_MOST_EXPLAINED], *near])
        ]

    def related_of(self, tool: Tool) -> Related:
        return self.apis.of(tool).catalog.related

    def find_stored_tool(self, api: WiredApi, name: str) -> Tool | None:
        """The tool that a staged call or a handle names, which may be a group's action."""
        return api.catalog.find_staged(name) if api.catalog.allows(name, self.scope) else None

    def resolve(self, name: str, arguments: Any, *, may_be_filled: bool = False) -> tuple[Tool, dict[str, Any]]:
        """The tool that a call ends at, behind any group or `call_write_tool`, with its arguments. Raises CallError."""
        tool = self.find(name) if isinstance(name, str) else None
        if tool is None:
            raise self.unknown_tool(str(name))
        given = apply_clear_fields(tool, parse_arguments(arguments), may_be_filled=may_be_filled)
        if isinstance(tool.action, Forward):
            return self._forward(tool, tool.action, given, may_be_filled)
        return resolve_call(tool, given)

    def unknown_tool(self, name: str, remediation: str | None = None) -> CallError:
        if awaited := self.apis.awaited_for(name):
            message = f"'{printable(name[:100])}' may be a tool of {awaited.loaded.api.title}, which is unreachable."
            return CallError("UPSTREAM_ERROR", message, "Try again later, or tell the user.", retryable=True)
        close = nearest(name[:100], (tool.name for tool in self.selected()))
        suggestions = [{"tool": close, "reason": "The nearest name.", "params": {}}] if close else []
        message = f"There is no tool named '{printable(name[:100])}'."
        return CallError("UNKNOWN_TOOL", message, remediation, suggestions=suggestions)

    def require(self, name: str) -> Tool:
        """As `find`, for a name that was given to a built-in. Raises CallError."""
        tool = self.find(name)
        if tool is None:
            raise self.unknown_tool(name, "Use a name exactly as it was listed, or find one with search_tools.")
        return tool

    def search_index(self) -> Search:
        """The index of the tools in scope. It is built on first use, and again when they change."""
        from toolcut.catalog.search import Search

        tools, indexes = self.selected(), self.apis.search_indexes
        if self.scope not in indexes or indexes[self.scope].tools != tools:
            indexes[self.scope] = Search(tools, self.is_usable)
        return indexes[self.scope]

    async def on_each_api(self, tool: Tool, caller: Caller) -> AsyncIterator[tuple[WiredApi, Call]]:
        """The caller as each API knows them. Only its owner tells which API a key or a handle is from."""
        for each in self.apis.wired:
            yield each, await each.executor.binding.identify(tool, caller)

    def _forward(
        self, forwarder: Tool, action: Forward, given: dict[str, Any], may_be_filled: bool
    ) -> tuple[Tool, dict[str, Any]]:
        from toolcut.runtime.binding.binder import Binder

        # The target checks its own arguments, in whatever form they came.
        name = Binder(forwarder.bindings).bind({**given, "arguments": {}}, {}).arguments["name"]
        if self.require(name).is_built_in:
            raise CallError("INVALID_ARGUMENT", f"{name} is not called through another tool.", f"Call {name} itself.")
        tool, arguments = self.resolve(name, given.get("arguments") or None, may_be_filled=may_be_filled)
        if action.reads_only and tool.level != READ:
            message = f"{tool.name} is level {tool.level}, and {forwarder.name} only reads. Nothing was sent."
            suggestion = {"tool": "call_write_tool", "reason": "It calls writes.", "params": {"name": name}}
            raise CallError("INVALID_ARGUMENT", message, "Use call_write_tool.", suggestions=[suggestion])
        return tool, arguments
