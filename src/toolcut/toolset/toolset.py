"""`load` and `Toolset`: descriptions, catalogs and the runtime, wired together."""

from __future__ import annotations

import asyncio
import copy
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any, Self, TypeVar, overload

from toolcut.catalog.clear_fields import mapped_back
from toolcut.catalog.formats import render
from toolcut.common.background_loop import BackgroundLoop
from toolcut.common.collector import collector_paused
from toolcut.common.errors import SettingError, ToolcutError, did_you_mean, nearest
from toolcut.common.printable import printable
from toolcut.model.problem import Problem
from toolcut.model.result import CallError, Result
from toolcut.model.staged import Approve
from toolcut.model.tool import Tool
from toolcut.runtime.binding import as_arguments
from toolcut.runtime.call import Caller
from toolcut.runtime.results.budget import within
from toolcut.store import Store
from toolcut.toolset.builtins.listing import MOST_LISTED, built_in_tools, listed_built_ins
from toolcut.toolset.builtins.search import search
from toolcut.toolset.loading import Part, Recipe, load_part
from toolcut.toolset.reload import Reloader
from toolcut.wire.auth.credentials import CredentialSource
from toolcut.wire.protocols import Transport

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])


def load(
    source: Any,
    *,
    approve: Approve | None = None,
    credentials: CredentialSource | None = None,
    transport: Transport | None = None,
    offline: bool = False,
    **settings: Any,
) -> Toolset:
    """Read a toolcut.yaml, or a description's path, URL or dict. A list of them is served together.

    `settings` are the keys of toolcut.yaml and override the file. `approve(staged)` asks a person.
    `credentials(context)` gives a caller's own credentials by scheme name, in place of the environment's.
    With `offline=True` the file's variables may be unset, and calls go only to a `base_url` that is given here.
    Raises ToolcutError, naming the file, the place and the cause.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if len(sources) != 1 and (
        shared := [key for key in ("base_url", "headers", "auth", "prefix") if settings.get(key)]
    ):
        raise ToolcutError(f"{shared[0]} would apply to every API; set it in each API's own toolcut.yaml")
    parts: list[Part] = []
    store = None
    for each in sources:
        recipe = Recipe(each, settings, credentials, transport, len(sources) > 1, offline)
        part, store = load_part(each if isinstance(each, Recipe) else recipe, store)
        if any(
            other.catalog.prefix == part.catalog.prefix or other.catalog.selected.keys() & part.catalog.selected
            for other in parts
        ):
            raise ToolcutError(
                f"{part.api.title}: its tools' names clash with another API's; give each its own `prefix`"
            )
        parts.append(part)
    if store is None:
        raise ToolcutError("no source was given")
    toolset = Toolset(parts, store, approve)
    return toolset.scoped(parts[0].settings.scope) if parts[0].settings.scope else toolset


class Toolset:
    """Tools to show a model and to call. Close it, or use it with `with` or `async with`."""

    def __init__(self, parts: list[Part], store: Store, approve: Approve | None) -> None:
        self.parts = parts
        """One for each API. A reload replaces them in place, so that scoped views follow."""
        self.store = store
        self.approve = approve
        self.scope: str | None = None
        self._bridge = BackgroundLoop()
        self._reloader = Reloader(parts, store)
        self._rendering_problems: dict[Problem, None] = {}
        self._built_ins = built_in_tools(self)

    @property
    def tools(self) -> list[Tool]:
        """Every selected tool, without the built-ins."""
        return [
            tool for part in self.parts for tool in part.catalog.in_scope(self.scope) if part.catalog.is_usable(tool)
        ]

    @property
    @collector_paused()
    def problems(self) -> list[Problem]:
        """What was skipped, cut or weakened. Reading it checks every selected tool's inputs."""
        for part in self.parts:
            part.catalog.defined(part.catalog.in_scope(self.scope))
        return self.problems_so_far

    @property
    def problems_so_far(self) -> list[Problem]:
        """As `problems`, without building the tools that nobody has used yet."""
        found = [problem for part in self.parts for problem in (*part.api.problems, *part.catalog.problems)]
        return [*found, *self._rendering_problems]

    @property
    @collector_paused()
    def listed(self) -> list[Tool]:
        """What a model is shown: the tools, or search in place of too many, and the built-ins that they need."""
        selected = [tool for part in self.parts for tool in part.catalog.in_scope(self.scope)]
        listing = self.parts[0].settings.listing
        is_searched = listing == "search" or (listing == "auto" and len(selected) > MOST_LISTED)
        if not is_searched:
            selected = [tool for part in self.parts for tool in part.catalog.defined(part.catalog.in_scope(self.scope))]
        built_ins = [self._built_ins[name] for name in listed_built_ins(selected, is_searched)]
        return built_ins if is_searched else selected + built_ins

    def definitions(
        self, format: str = "mcp", *, strict: bool = False, defer: bool = False, tools: Sequence[Tool] | None = None
    ) -> list[dict[str, Any]]:
        """The listed tools in a host's own shape; or these `tools`, such as a search's hits, with their built-ins."""
        if defer and tools is None:
            tools = self.tools
        shown = (
            self.listed
            if tools is None
            else [*tools, *(self._built_ins[n] for n in listed_built_ins(list(tools), False))]
        )
        return render(shown, format, self._rendering_problems.setdefault, strict=strict, defer=defer)

    def find(self, name: str) -> Tool | None:
        """A selected or built-in tool."""
        for part in self.parts:
            if (tool := part.catalog.find(name)) and part.catalog.allows(name, self.scope):
                return tool
        return self._built_ins.get(name)

    def search(self, query: str, limit: int = 5) -> list[Tool]:
        """The selected tools that best fit a task, best first."""
        return search(self, query, limit)

    def scoped(self, scope: str) -> Toolset:
        """A view with only the tools of one of `scopes`. It shares this toolset's connections and store."""
        known = [name for part in self.parts for name in part.settings.scopes]
        if scope not in known:
            raise ToolcutError(f"unknown scope '{scope}'.{did_you_mean(scope, known)}")
        if self.scope not in (None, scope):
            raise ToolcutError(f"this toolset is already limited to the scope '{self.scope}'")
        view = copy.copy(self)
        view.scope = scope
        view._built_ins = built_in_tools(view)
        return view

    @overload
    def add(
        self, function: Function, /, *, name: str | None = ..., level: int | None = ..., operations: Sequence[str] = ...
    ) -> Function: ...
    @overload
    def add(
        self, /, *, name: str | None = ..., level: int | None = ..., operations: Sequence[str] = ...
    ) -> Callable[[Function], Function]: ...
    def add(
        self,
        function: Any = None,
        /,
        *,
        name: str | None = None,
        level: int | None = None,
        operations: Sequence[str] = (),
    ) -> Any:
        """Add a typed Python function as a tool; also a decorator. `operations` are those its Client may call."""
        if function is None:
            return lambda decorated: self.add(decorated, name=name, level=level, operations=operations)
        from toolcut.toolset.functions import function_tool

        failure = None
        for part in self.parts:
            try:
                part.catalog.add(function_tool(function, part.catalog, name, level, operations))
                return function
            except SettingError as error:
                failure = ToolcutError(f"{name or function.__name__}: {error}")
        raise failure or ToolcutError("no API is loaded")

    def resolve(self, name: str, arguments: Any = None) -> tuple[Tool, Any]:
        """The tool that a call ends at, behind any group or `call_write_tool`, with its arguments. Raises CallError."""
        tool = self.find(name) if isinstance(name, str) else None
        if tool is None:
            raise self.unknown_tool(str(name))
        arguments = mapped_back(tool, as_arguments(arguments))
        while tool.redirect:
            tool, arguments = tool.redirect(arguments)
            arguments = mapped_back(tool, as_arguments(arguments))
        return tool, arguments

    def unknown_tool(self, name: str) -> CallError:
        close = nearest(name[:100], (tool.name for part in self.parts for tool in part.catalog.in_scope(self.scope)))
        suggestions = [{"tool": close, "reason": "The nearest name.", "params": {}}] if close else []
        return CallError("UNKNOWN_TOOL", f"There is no tool named '{printable(name[:100])}'.", suggestions=suggestions)

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None = None,
        *,
        context: Mapping[str, Any] | None = None,
        approve: Approve | None = None,
        channel: str = "approve=",
    ) -> Result:
        """Call a selected or built-in tool. Bad arguments and a failing API give a Result; they never raise.

        `context` is the host's word: `user` is the caller, `intent` an id that makes a repeat harmless, and other keys
        fill bindings. `approve` replaces the toolset's own for this call, and `channel` names it in the audit trail.
        """
        try:
            tool, arguments = self.resolve(name, arguments)
        except CallError as error:
            return within(error.to_result(), self.parts[0].settings.limits.result_bytes)
        caller = Caller(context or {}, self.scope, approve or self.approve, channel)
        return await self.part_of(tool).executor.call(tool, arguments, caller)

    def call_sync(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None = None,
        *,
        context: Mapping[str, Any] | None = None,
        approve: Approve | None = None,
        channel: str = "approve=",
    ) -> Result:
        """As `call`, from any thread, and whether or not it runs an event loop."""
        return self.run_sync(self.call(name, arguments, context=context, approve=approve, channel=channel))

    def run_sync(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the toolset's own background loop, and wait for it."""
        return self._bridge.run(work)

    def part_of(self, tool: Tool) -> Part:
        return next((part for part in self.parts if part.catalog.prefix == tool.api), self.parts[0])

    def refresh(self) -> bool:
        """Take up changed files, unless they are broken or let a model do more. True if the tools changed."""
        return self._reloader.refresh()

    def close(self) -> None:
        self._bridge.run(self._disconnect())
        self._bridge.stop()
        self.store.close()

    async def aclose(self) -> None:
        await self._disconnect()
        await asyncio.to_thread(self.close)

    async def _disconnect(self) -> None:
        for part in self.parts:
            await part.executor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
