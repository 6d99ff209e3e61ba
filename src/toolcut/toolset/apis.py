"""The APIs of one toolset, each wired to its call path. A reload replaces them here, so that scoped views follow."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from toolcut.catalog import Catalog
from toolcut.common.clock import Clock
from toolcut.common.errors import SettingError, ToolcutError, Unreachable, did_you_mean
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.problem import Problem
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Settings
from toolcut.model.settings.approvals import ApprovalSettings
from toolcut.model.settings.auth import TlsSettings
from toolcut.model.tool import Tool
from toolcut.runtime.in_flight import InFlight
from toolcut.runtime.notices import Notices
from toolcut.runtime.sending.transports import Transports
from toolcut.sources.settings_file import Origin, read_settings
from toolcut.store import Store
from toolcut.toolset.api import LoadedApi, LoadOptions, Outage, read_loaded_api, stand_in_for
from toolcut.toolset.members import AwaitsApi
from toolcut.toolset.saved_scripts import link_scripts
from toolcut.toolset.settings import gather_settings
from toolcut.toolset.variables import share_variables
from toolcut.wire.auth.routing import CredentialRouter

if TYPE_CHECKING:
    from toolcut.catalog.search import Search
    from toolcut.runtime.call import Call
    from toolcut.runtime.executor import Executor
    from toolcut.runtime.plans.rules import Rules
    from toolcut.runtime.whole import WholeCalls

logger = logging.getLogger("toolcut")

AddTool = Callable[[list[LoadedApi]], LoadedApi]
"""Adds a Python tool to one of these APIs, and gives that one."""


class WiredApi(Struct, frozen=True, eq=False, dict=True):
    """An API with its executor, and with what that executor's successor takes over after a reload."""

    loaded: LoadedApi
    build_executor: Callable[[], Executor]
    transports: Transports

    @cached_property
    def executor(self) -> Executor:
        """It is built for the first call, so that a list of tools does not wait for the call path's imports."""
        # Threads that get here at once must all take the same one, since it keeps the rate limits.
        executor: Executor = vars(self).setdefault("executor", self.build_executor())
        return executor

    @property
    def catalog(self) -> Catalog:
        return self.loaded.catalog


class ApiSet:
    """Every API of a toolset, with the store and the settings that they share. Raises ToolcutError."""

    def __init__(self, options: Sequence[LoadOptions], clock: Clock, *, allows_outage: bool = False) -> None:
        """With `allows_outage`, an API whose description cannot be reached is no error while another's can."""
        if not options:
            raise ToolcutError("no source was given")
        self._clock = clock
        self._router = CredentialRouter()
        self._read = partial(read_loaded_api, clock=clock, router=self._router, needs_prefix=len(options) > 1)
        self._lock = threading.RLock()
        self._waiting: list[AddTool] = []
        self._lost_tools: list[Problem] = []
        self.recoveries = 0
        """How many APIs have come up since loading."""
        loaded = [self.read(each, allows_outage=allows_outage) for each in options]
        if all(each.outage for each in loaded):
            raise Unreachable("; ".join(each.outage.cause for each in loaded if each.outage))
        loaded = link_scripts(loaded)
        _check_together(loaded)
        self.store = Store(loaded[0].settings.store, clock)
        self.in_flight = InFlight()
        try:
            self.notices = Notices(loaded[0].settings.approvals, self.store, self.in_flight)
        except SettingError as error:
            raise loaded[0].origin.located(error) from None
        self.wired = [self._wire(each, _open_transports(each), loaded) for each in loaded]
        self._gather(loaded)
        self.search_indexes: dict[str | None, Search] = {}
        """By scope, so that the views of one toolset share them."""

    @cached_property
    def rules(self) -> Rules:
        from toolcut.runtime.plans.rules import Rules

        return Rules({each.catalog.prefix: each.executor for each in self.wired})

    @property
    def caller_keys(self) -> frozenset[str]:
        return self.settings.caller_keys

    @property
    def down(self) -> list[WiredApi]:
        return [each for each in self.wired if each.loaded.outage]

    @property
    def problems(self) -> list[Problem]:
        """Those that come of loading the APIs together."""
        return [*self._withheld, *self._lost_tools]

    def read(self, options: LoadOptions, *, allows_outage: bool = False) -> LoadedApi:
        settings, origin = read_settings(options.source, options.overrides, offline=options.offline)
        try:
            return self._read_description(options, settings, origin)
        except Unreachable as error:
            if not allows_outage:
                raise
            return stand_in_for(options, Outage(settings, str(error)), origin, self._clock)

    def recover(self, old: WiredApi) -> LoadedApi:
        """Load an API that was down, with the settings that it had at the start. Raises ToolcutError."""
        options, settings, origin = old.loaded.options, old.loaded.settings, old.loaded.origin
        try:
            loaded = self._read_description(options, settings, origin)
            _check_together(self.link(old, loaded))
        except ToolcutError as error:
            stand_in = stand_in_for(options, Outage(settings, str(error)), origin, self._clock)
            old.loaded.api.problems[:] = stand_in.api.problems
            raise
        with self._lock:
            self.replace(self.link(old, loaded))
            waiting, self._waiting = self._waiting, []
            for add_to in waiting:
                try:
                    self.add_tool(add_to)
                except ToolcutError as error:
                    logger.warning("A Python tool is left out: %s", error)
                    self._lost_tools.append(Problem("broken-operation", "Python", str(error), "error"))
            self.recoveries += 1
        return loaded

    def add_tool(self, add_to: AddTool) -> None:
        """Add a Python tool now, or when the API that it needs is up. Raises ToolcutError."""
        with self._lock:
            try:
                home = add_to([each.loaded for each in self.wired])
            except AwaitsApi:
                self._waiting.append(add_to)
                return
            if _list_partners(home):
                self.replace([each.loaded for each in self.wired], changed=home)

    def link(self, old: WiredApi, loaded: LoadedApi) -> list[LoadedApi]:
        """All the APIs as they would be with `loaded` in place of `old`. Raises ToolcutError."""
        return link_scripts([loaded if each.transports is old.transports else each.loaded for each in self.wired])

    def replace(self, apis: list[LoadedApi], changed: LoadedApi | None = None) -> None:
        """Put each API that is new, or has `changed`, in place of its old self, with that one's connections."""
        with self._lock:
            self._gather(apis)
            for index, (old, loaded) in enumerate(zip(self.wired, apis, strict=True)):
                if loaded is not old.loaded or loaded is changed:
                    self.wired[index] = self._wire(loaded, old.transports, apis)
            self.search_indexes = {}
            vars(self).pop("rules", None)

    def of(self, tool: Tool) -> WiredApi:
        """The API that a tool belongs to. A built-in runs on the first."""
        return self._with_prefix(tool.api) if tool.api else self.wired[0]

    def executor_of(self, tool: Tool) -> Executor:
        return self.of(tool).executor

    def awaited_for(self, name: str) -> WiredApi | None:
        """The API that is down and may have a tool of this name."""
        fitting = [each for each in self.wired if name.startswith(each.catalog.prefix)]
        best = max(fitting, key=lambda each: len(each.catalog.prefix), default=None)
        return best if best and best.loaded.outage else None

    async def disconnect(self) -> None:
        await self.in_flight.drain()
        for each in self.wired:
            await each.transports.close()

    async def _submit(self, call: Call) -> Result:
        """The gate is imported for the first write."""
        from toolcut.runtime.plans.gate import Gate, open_job

        return await Gate(self, open_job(self, call)).submit()

    def _with_prefix(self, prefix: str) -> WiredApi:
        return next(each for each in self.wired if each.catalog.prefix == prefix)

    async def _route_step(self, home: Executor, step: Call) -> tuple[WholeCalls, Call]:
        """Take a Python tool's step to the call path of that step's own API."""
        api = self.of(step.tool)
        if api.executor is home:
            return home.whole, step
        if not api.catalog.permits(step.tool):
            raise CallError("PERMISSION_DENIED", f"The settings of its API now bar {step.tool.operations[0]}.")
        own = await api.executor.binding.identify(step.tool, step.caller)
        return api.executor.whole, structs.replace(step, credentials=own.credentials, owner=own.owner)

    def _read_description(self, options: LoadOptions, settings: Settings, origin: Origin) -> LoadedApi:
        loaded = self._read(options, settings, origin)
        loaded.credentials.limit_scopes(lambda: self._list_operations(loaded.catalog))
        return loaded

    def _list_operations(self, catalog: Catalog) -> Iterator[Operation]:
        """Those of one API that its own tools call, or the Python tools and saved scripts of another."""
        others = [each.catalog for each in self.wired if each.catalog.prefix != catalog.prefix]
        for tool in (*catalog.in_scope(None), *(tool for each in others for tool in _list_far_reaching(each))):
            yield from (each.operation for each in tool.walk() if each.operation and each.api == catalog.prefix)

    def _gather(self, apis: list[LoadedApi]) -> None:
        """Settle what depends on all the APIs: the toolset's settings, and whose each credential is."""
        self.settings = gather_settings(apis)
        self._router.await_apis(sum(each.outage is not None for each in apis))
        self._withheld = share_variables(apis)

    def _wire(self, loaded: LoadedApi, transports: Transports, apis: list[LoadedApi]) -> WiredApi:
        partners = _list_partners(loaded)
        loaded.credentials.list_partners = lambda: [self._with_prefix(each).loaded.credentials for each in partners]
        caller_keys = loaded.caller_keys.union(*(each.caller_keys for each in apis if each.catalog.prefix in partners))

        def build_executor() -> Executor:
            from toolcut.runtime.executor import Executor

            executor = Executor(
                loaded.api,
                loaded.settings,
                credentials=loaded.credentials,
                related=loaded.catalog.related,
                caller_keys=caller_keys,
                store=self.store,
                transports=transports,
                submit=self._submit,
            )
            if partners:
                executor.whole.route_step = partial(self._route_step, executor)
            return executor

        return WiredApi(loaded, build_executor, transports)


def _list_partners(loaded: LoadedApi) -> list[str]:
    """The prefixes of the other APIs that this one's Python tools and saved scripts call."""
    called = {member.api for tool in _list_far_reaching(loaded.catalog) for member in tool.walk()}
    return sorted(called - {loaded.catalog.prefix})


def _list_far_reaching(catalog: Catalog) -> list[Tool]:
    """The tools that may call another API."""
    return [*catalog.added, *catalog.builder.script_tools.values()]


def _check_together(apis: list[LoadedApi]) -> None:
    if any(each.settings.approvals.rules for each in apis):
        from toolcut.toolset.rule_checks import check_rules

        check_rules(apis)
    for index, loaded in enumerate(apis):
        catalog = loaded.catalog
        if loaded.settings.store not in (None, apis[0].settings.store):
            message = "APIs that are served together must name the same store"
            raise loaded.origin.located(SettingError(("store",), message))
        own, first = (structs.replace(each.settings.approvals, rules=[]) for each in (loaded, apis[0]))
        if own not in (ApprovalSettings(), first):
            message = "only the first API's file may set more than `rules` here"
            raise loaded.origin.located(SettingError(("approvals",), message))
        for earlier in apis[:index]:
            if (
                catalog.prefix and earlier.catalog.prefix == catalog.prefix
            ) or earlier.catalog.selected.keys() & catalog.selected:
                message = "its tools' names clash with another API's; give each its own `prefix`"
                raise ToolcutError(f"{loaded.api.title}: {message}")
        # A scope that is given as a keyword is for all the APIs, and `Toolset.scoped` checks it.
        scope, known = loaded.settings.scope, loaded.settings.scopes
        if scope and scope not in known and not loaded.options.overrides.get("scope"):
            raise loaded.origin.located(
                SettingError(("scope",), f"unknown scope '{scope}'.{did_you_mean(scope, known)}")
            )


def _open_transports(loaded: LoadedApi) -> Transports:
    options, given = loaded.options, loaded.options.transport
    # Offline, an unset base URL is dropped, and a call must not fall back to the description's real host.
    if given is None and options.offline and not options.overrides.get("base_url"):
        given = _Unplugged()
    transports = Transports(loaded.settings, given, options.observer, options.signer)
    if loaded.settings.tls != TlsSettings():
        transports.get(loaded.api.protocol)  # A wrong certificate file should stop loading, not a call.
    return transports


class _Unplugged:
    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        raise CallError("INTERNAL_ERROR", "This toolset was loaded offline, so it sends nothing.")

    async def close(self) -> None:
        pass
