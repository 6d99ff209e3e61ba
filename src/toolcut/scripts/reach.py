"""What a script can reach: the caller's own tools, or a saved script's members, each through its API's call path."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol

from msgspec.structs import replace

from toolcut.catalog.clear_fields import CLEAR, apply_clear_fields
from toolcut.catalog.groups import resolve_call
from toolcut.model.message import Request
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call, Caller
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.sending import Apis
from toolcut.scripts.names import list_required


class Tools(Protocol):
    """A toolset under one scope."""

    def find_selected(self, name: str) -> Tool | None:
        """Never a built-in, so that no script reaches the gate."""
        ...

    def find_for_script(self, name: str) -> Tool | None: ...

    def resolve(self, name: str, arguments: Any) -> tuple[Tool, dict[str, Any]]: ...

    def executor_of(self, tool: Tool) -> Executor: ...

    def explain_misuse(self, misused: list[Tool], unknown: list[str]) -> list[str]:
        """The signatures of these tools, and of those nearest to these names."""
        ...


class Members:
    """The Tools of a saved script: those that reading it has shown, by the names that it gives them."""

    def __init__(self, apis: Apis, members: Mapping[str, Tool]) -> None:
        self.executor_of = apis.executor_of
        self._members = members

    def find_selected(self, name: str) -> Tool | None:
        return self._members.get(name)

    def find_for_script(self, name: str) -> Tool | None:
        return self._members.get(name)

    def resolve(self, name: str, arguments: Any) -> tuple[Tool, dict[str, Any]]:
        tool = self._members[name]
        return resolve_call(tool, apply_clear_fields(tool, arguments))

    def explain_misuse(self, misused: list[Tool], unknown: list[str]) -> list[str]:
        return []  # Its caller can neither see nor mend it.


class Reach:
    """The calls of one run. Its methods raise CallError."""

    def __init__(self, tools: Tools, caller: Caller, on_request: Callable[[Tool, Request, bool], None]) -> None:
        self.tools = tools
        self._caller = replace(caller, on_request=on_request, approve=None)
        self._identified: dict[str, Call] = {}

    def name_arguments(self, name: str, by_position: list[Any], by_name: dict[str, Any]) -> dict[str, Any]:
        """A function's arguments as a tool's. `from_` stands for `from`, which Python reserves."""
        tool = self._require(name)
        known, required = tool.bindings.arguments, list_required(tool)
        if len(by_position) == 1 and isinstance(by_position[0], dict) and by_position[0].keys() <= {*known, CLEAR}:
            by_position, by_name = [], by_position[0] | by_name
        if len(by_position) > len(required) or not by_name.keys().isdisjoint(required[: len(by_position)]):
            raise CallError("INVALID_ARGUMENT", f"Give the arguments of {name} by name.")
        named = {key if key in known else key.removesuffix("_"): value for key, value in by_name.items()}
        return dict(zip(required, by_position, strict=False)) | named

    async def bind(self, name: str, arguments: dict[str, Any], stand_ins: Collection[str] = ()) -> Call:
        self._require(name)
        tool, given = self.tools.resolve(name, arguments)
        binding = self.tools.executor_of(tool).binding
        if tool.api not in self._identified:
            self._identified[tool.api] = await binding.identify(tool, self._caller)
        return binding.bind(replace(self._identified[tool.api], tool=tool), given, stand_ins)

    def _require(self, name: str) -> Tool:
        tool = self.tools.find_selected(name)
        if tool is None:
            raise CallError("UNKNOWN_TOOL", f"There is no tool {name[:100]}.")
        return tool
