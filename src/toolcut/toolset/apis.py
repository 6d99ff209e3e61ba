"""The APIs of one toolset, each wired to its call path. A reload replaces them here, so that scoped views follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from toolcut.catalog import Catalog
from toolcut.common.clock import Clock
from toolcut.common.collector import collector_paused
from toolcut.common.errors import SettingError, ToolcutError, did_you_mean
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.model.settings.auth import TlsSettings
from toolcut.model.tool import Tool
from toolcut.runtime.executor import Executor
from toolcut.runtime.sending.transports import Transports
from toolcut.runtime.writes.claims import InFlight
from toolcut.store import Store
from toolcut.toolset.api import LoadedApi, LoadOptions, read_loaded_api
from toolcut.toolset.settings import gather_settings
from toolcut.wire.auth.routing import CredentialRouter

if TYPE_CHECKING:
    from toolcut.catalog.search import Search


@dataclass(frozen=True, eq=False)
class WiredApi:
    """An API with its executor, and with what that executor's successor takes over after a reload."""

    loaded: LoadedApi
    executor: Executor
    transports: Transports
    in_flight: InFlight

    @property
    def catalog(self) -> Catalog:
        return self.loaded.catalog


class ApiSet:
    """Every API of a toolset, with the store and the settings that they share. Raises ToolcutError."""

    def __init__(self, options: Sequence[LoadOptions], clock: Clock) -> None:
        if not options:
            raise ToolcutError("no source was given")
        self._read = partial(read_loaded_api, clock=clock, router=CredentialRouter(), needs_prefix=len(options) > 1)
        loaded = list(map(self.read, options))
        _check_together(loaded)
        self.store = Store(loaded[0].settings.store, clock)
        self.wired = [self._wire(each, _open_transports(each), InFlight()) for each in loaded]
        self.settings = gather_settings(loaded)
        self.search_indexes: dict[str | None, Search] = {}
        """By scope, so that the views of one toolset share them."""

    @collector_paused()
    def read(self, options: LoadOptions) -> LoadedApi:
        loaded = self._read(options)
        loaded.credentials.limit_scopes(lambda: _list_operations(loaded.catalog.in_scope(None)))
        return loaded

    def replace(self, old: WiredApi, loaded: LoadedApi) -> None:
        """Put a reloaded API in place of `old`, with its connections and its running writes."""
        self.wired[self.wired.index(old)] = self._wire(loaded, old.transports, old.in_flight)
        self.settings = gather_settings([each.loaded for each in self.wired])
        self.search_indexes = {}

    def of(self, tool: Tool) -> WiredApi:
        """The API that a tool belongs to. A built-in runs on the first."""
        return next((each for each in self.wired if each.catalog.prefix == tool.api), self.wired[0])

    async def disconnect(self) -> None:
        for each in self.wired:
            await each.in_flight.drain()
            await each.transports.close()

    def _wire(self, loaded: LoadedApi, transports: Transports, in_flight: InFlight) -> WiredApi:
        executor = Executor(
            loaded.api,
            loaded.settings,
            credentials=loaded.credentials,
            related=loaded.catalog.related,
            caller_keys=loaded.caller_keys,
            store=self.store,
            transports=transports,
            in_flight=in_flight,
        )
        return WiredApi(loaded, executor, transports, in_flight)


def _list_operations(tools: Iterable[Tool]) -> Iterator[Operation]:
    for tool in tools:
        if tool.operation:
            yield tool.operation
        yield from _list_operations(tool.members.values())


def _check_together(apis: list[LoadedApi]) -> None:
    for index, loaded in enumerate(apis):
        catalog = loaded.catalog
        if loaded.settings.store not in (None, apis[0].settings.store):
            message = "APIs that are served together must name the same store"
            raise loaded.origin.located(SettingError(("store",), message))
        for earlier in apis[:index]:
            if earlier.catalog.prefix == catalog.prefix or earlier.catalog.selected.keys() & catalog.selected:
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
