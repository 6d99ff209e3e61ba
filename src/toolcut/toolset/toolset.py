"""`Toolset`: what a host holds."""

from __future__ import annotations

import asyncio
import copy
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from toolcut.catalog.formats import render
from toolcut.common.background_loop import BackgroundLoop
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.common.telemetry import is_tracing
from toolcut.model.problem import Problem
from toolcut.model.result import Attachment, CallError, Result
from toolcut.model.staged import Approve, Staged
from toolcut.model.tool import HARMLESS, Forward, Tool
from toolcut.runtime.call import Caller
from toolcut.runtime.shaping.budget import enforce_budget
from toolcut.runtime.tracing import traced
from toolcut.store import Store
from toolcut.toolset.api import LoadedApi
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.builtins.listing import list_tools, open_view, with_built_ins
from toolcut.toolset.builtins.results import read_stored
from toolcut.toolset.outages import Retrier
from toolcut.toolset.reload import Reloader
from toolcut.toolset.settings import ToolsetSettings

if TYPE_CHECKING:
    from toolcut.toolset.questions import Question
    from toolcut.toolset.reviews import Reviews

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])


class Toolset:
    """Tools to show a model and to call. Close it, or use it with `with` or `async with`."""

    def __init__(self, apis: ApiSet, approve: Approve | None) -> None:
        self.approve = approve
        self._apis = apis
        self._view = open_view(apis, None)
        self._loop = BackgroundLoop()
        self._reloader = Reloader(apis)
        self._retrier = Retrier(apis)
        self._rendering_problems: dict[Problem, None] = {}

    @property
    def settings(self) -> ToolsetSettings:
        return self._apis.settings

    @property
    def scope(self) -> str | None:
        return self._view.scope

    @property
    def store(self) -> Store:
        return self._apis.store

    @cached_property
    def reviews(self) -> Reviews:
        """Its runs, for a host that has them decided outside a call."""
        from toolcut.toolset.reviews import Reviews

        return Reviews(self._apis)

    @property
    def apis(self) -> tuple[LoadedApi, ...]:
        """Each API's description, settings and catalog as they are now, for the authoring tools to read."""
        return tuple(each.loaded for each in self._apis.wired)

    def api_of(self, tool: Tool) -> LoadedApi:
        return self._apis.of(tool).loaded

    @property
    def tools(self) -> list[Tool]:
        """Every selected tool, without the built-ins."""
        return list(filter(self._view.is_usable, self._view.selected()))

    @property
    def problems(self) -> list[Problem]:
        """What was skipped, cut or weakened. Reading it checks every selected tool's inputs."""
        for catalog in (each.catalog for each in self.apis):
            catalog.check_schema_sizes(catalog.defined(catalog.in_scope(self.scope)))
        return self.problems_so_far

    @property
    def problems_so_far(self) -> list[Problem]:
        """As `problems`, without building the tools that nobody has used yet."""
        found = [problem for each in self.apis for problem in (*each.api.problems, *each.catalog.problems)]
        return [*found, *self._apis.problems, *self._rendering_problems]

    @property
    def listed(self) -> list[Tool]:
        """What a model is shown: the tools, or search in place of too many, and the built-ins that they need."""
        self._retrier.start()
        return list_tools(self._view)

    def definitions(
        self,
        format: str = "mcp",
        *,
        strict: bool = False,
        defer: bool = False,
        tools: Sequence[Tool] | None = None,
        asks: bool = False,
    ) -> list[dict[str, Any]]:
        """The listed tools in a host's own shape; or these `tools`, such as a search's hits, with their built-ins.

        `asks` says that the host asks a person within a call, as it does with `approve`. The descriptions then say so.
        """
        if defer and tools is None:
            tools = self.tools
        shown = self.listed if tools is None else with_built_ins(self._view, tools)
        return render(
            shown,
            format,
            self._rendering_problems.setdefault,
            strict=strict,
            defer=defer,
            asks=asks or self.approve is not None,
        )

    def may_ask(self, tool: Tool) -> bool:
        """Whether a call of this tool may have to wait for a person."""
        if tool.highest_level != HARMLESS or tool.is_built_in:
            return tool.highest_level > HARMLESS or tool.joins_apis
        limits = self.api_of(tool).settings.limits
        return (
            bool(tool.members) or not limits.unasked_writes or any(each.settings.approvals.rules for each in self.apis)
        )

    def find(self, name: str) -> Tool | None:
        """A selected or built-in tool."""
        return self._view.find(name)

    def find_for_script(self, name: str) -> Tool | None:
        """The selected tool that a function's name in a script stands for."""
        return self._view.find_for_script(name)

    def search(self, query: str, limit: int = 5) -> list[Tool]:
        """The selected tools that best fit a task, best first."""
        return self._view.search_index().find(query, limit) if limit > 0 else []

    def scoped(self, scope: str) -> Toolset:
        """A view with only the tools of one of `scopes`. It shares this toolset's connections and store."""
        known = self.settings.scopes
        if scope not in known:
            raise ToolcutError(f"unknown scope '{scope}'.{did_you_mean(scope, known)}")
        if self.scope not in (None, scope):
            raise ToolcutError(f"this toolset is already limited to the scope '{self.scope}'")
        scoped = copy.copy(self)
        scoped._view = open_view(self._apis, scope)
        return scoped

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
        """Add a typed Python function as a tool; also a decorator. `operations` are those its Client may call.

        Among several APIs, `prefix:operation` says whose one is.
        """
        if function is None:
            return lambda decorated: self.add(decorated, name=name, level=level, operations=operations)
        from toolcut.toolset.functions import add_function

        self._apis.add_tool(partial(add_function, function, name, level, operations))
        return function

    def resolve(self, name: str, arguments: Any = None) -> tuple[Tool, dict[str, Any]]:
        """The tool that a call ends at, behind any group or `call_write_tool`, with its arguments. Raises CallError."""
        return self._view.resolve(name, arguments)

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None = None,
        *,
        context: Mapping[str, Any] | None = None,
        approve: Approve | None = None,
        channel: str = "approve=",
        may_be_filled: bool = False,
        on_progress: Callable[[int, int], object] | None = None,
        drafted: bytes | None = None,
    ) -> Result:
        """Call a selected or built-in tool. Bad arguments and a failing API give a Result; they never raise.

        `context` is the host's: `user` is the caller, `intent` an id that makes a repeat harmless, and other keys
        fill bindings. `approve` replaces the toolset's own for this call, and `channel` names it in the audit trail.
        `may_be_filled` is for a client that may give null for every argument that it has no use for.
        `on_progress` hears how many of a plan's writes are done, and of how many.
        `drafted` is from `prepare`, and is staged in place of a new plan.
        """
        if self._retrier.start() and isinstance(name, str) and self._apis.awaited_for(name) and not self.find(name):
            await self._retrier.wait()
        try:
            tool, given = self._view.resolve(name, arguments, may_be_filled=may_be_filled)
        except CallError as error:
            return enforce_budget(error.to_result(), self.settings.result_bytes)
        action = getattr(self._view.built_ins.get(name), "action", None)
        only_reads = isinstance(action, Forward) and action.reads_only
        caller = Caller(
            context or {}, self.scope, approve or self.approve, channel, only_reads, on_progress, drafted=drafted
        )
        answer = self._apis.of(tool).executor.call(tool, given, caller)
        return await (traced(tool.name, tool.level, answer) if is_tracing() else answer)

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

    async def preview(
        self, name: str, arguments: Any = None, *, context: Mapping[str, Any] | None = None
    ) -> Staged | None:
        """The question that `approve=` would get; None if the call needs no approval, or would be refused anyway.

        Nothing is stored or written, so a new call has no `key`, and a rejection leaves nothing to confirm.
        """
        from toolcut.toolset.questions import prepare_question

        question = await prepare_question(
            self._view, name, arguments, Caller(context or {}, self.scope), will_ask=False
        )
        return question.staged if question else None

    async def prepare(
        self, name: str, arguments: Any = None, *, context: Mapping[str, Any] | None = None
    ) -> Question | None:
        """As `preview`, for an adapter whose framework asks a person before it calls."""
        from toolcut.toolset.questions import prepare_question

        return await prepare_question(self._view, name, arguments, Caller(context or {}, self.scope), will_ask=True)

    async def plan(self, code: str, *, context: Mapping[str, Any] | None = None) -> Staged | Result:
        """The plan of a script's writes, without staging it; or the script's result, if it fails or only reads."""
        from toolcut.toolset.questions import plan_script

        return await plan_script(self._view, code, Caller(context or {}, self.scope))

    async def read_stored(self, handle: str, context: Mapping[str, Any] | None = None) -> Attachment | None:
        """The whole reply or file behind a `result_id`. None when it has expired or is not this caller's."""
        return await read_stored(self._view, handle, Caller(context or {}, self.scope))

    def run_sync(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the toolset's own background loop, and wait for it."""
        return self._loop.run(work)

    def refresh(self) -> bool:
        """Take up changed files, unless they are broken or let a model do more. True if the tools changed.

        It also tries again the APIs that are down.
        """
        self._retrier.wait_sync()
        return self._reloader.refresh()

    def close(self) -> None:
        self._loop.run(self._apis.disconnect())
        self._loop.stop()
        self.store.close()

    async def aclose(self) -> None:
        await self._apis.disconnect()
        await asyncio.to_thread(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
