"""Reading one API with its settings, and wiring its catalog to an executor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.common import jsontext
from toolcut.common.casing import split_words
from toolcut.common.collector import collector_paused
from toolcut.common.errors import SettingError
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Api, Operation
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import TlsSettings
from toolcut.runtime.executor import Executor
from toolcut.sources import read_api
from toolcut.sources.settings_file import Origin, read_settings
from toolcut.store import Store
from toolcut.wire.auth.credentials import Credentials, CredentialSource
from toolcut.wire.protocols import Transport


@dataclass(frozen=True)
class Recipe:
    """All that `load` was given for one API, which is also what a reload needs."""

    source: Any
    overrides: Mapping[str, Any]
    credentials: CredentialSource | None = None
    transport: Transport | None = None
    is_one_of_several: bool = False
    offline: bool = False


@dataclass(frozen=True, eq=False)
class Part:
    """One API of a toolset."""

    recipe: Recipe
    origin: Origin
    catalog: Catalog
    executor: Executor

    @property
    def settings(self) -> Settings:
        return self.catalog.settings

    @property
    def api(self) -> Api:
        return self.catalog.api


class _Unplugged:
    async def send(self, operation: Operation | None, request: Request, deadline: float) -> Reply:
        raise CallError("INTERNAL_ERROR", "This toolset was loaded offline, so it sends nothing.")

    async def close(self) -> None:
        pass


@collector_paused()
def load_part(recipe: Recipe, store: Store | None = None) -> tuple[Part, Store]:
    """The part, and the store that it uses: `store`, or else the one that its settings name."""
    settings, origin = read_settings(recipe.source, recipe.overrides, offline=recipe.offline)
    try:
        api = read_api(settings)
        if settings.digest and settings.digest != (found := description_digest(api)):
            raise SettingError(
                ("digest",), f"the description has changed; review it with `toolcut diff`, then pin {found}"
            )
        if recipe.is_one_of_several and not settings.prefix:
            settings = replace(settings, prefix="_".join(split_words(settings.name or api.title)[:1]) or "api")
        if store and settings.store not in (None, store.url):
            raise SettingError(("store",), "APIs that are served together must name the same store")
        store = store or Store(settings.store)
        # Offline, an unset base URL is dropped, and a call must not fall back to the description's real host.
        transport = recipe.transport or (
            _Unplugged() if recipe.offline and not recipe.overrides.get("base_url") else None
        )
        executor = Executor(api, settings, Credentials(api, settings, recipe.credentials), store, transport)
        if settings.tls != TlsSettings():
            executor.sender.transport(api.protocol)  # A wrong certificate file should stop loading, not a call.
        return Part(recipe, origin, Catalog(api, settings), executor), store
    except SettingError as error:
        raise origin.located(error) from None


def description_digest(api: Api) -> str:
    """The value for the `digest` setting. Reformatting or reordering the description does not change it."""
    return jsontext.digest(api.document)
