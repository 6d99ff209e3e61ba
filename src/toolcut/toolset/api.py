"""One API of a toolset: what it was loaded from, and what was made of it."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.common import jsontext
from toolcut.common.casing import split_words
from toolcut.common.clock import Clock
from toolcut.common.errors import SettingError
from toolcut.model.operation import Api
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.reader import read_api
from toolcut.sources.recognition import is_app
from toolcut.sources.settings_file import Origin
from toolcut.wire.auth.credentials import Credentials, CredentialSource
from toolcut.wire.auth.routing import CredentialRouter
from toolcut.wire.protocols import Observer, Signer, Transport

if TYPE_CHECKING:
    from toolcut.wire.asgi import AsgiTransport


class LoadOptions(Struct, frozen=True, kw_only=True):
    """All that `load` was given for one API, which is also what a reload needs."""

    source: Any
    overrides: Mapping[str, Any] = {}
    credentials: CredentialSource | None = None
    transport: Transport | None = None
    signer: Signer | None = None
    offline: bool = False
    observer: Observer | None = None
    caller_keys: frozenset[str] = frozenset()
    """Keys of the host's context that tell callers apart, beside `user` and those that fill an input."""
    app: "AsgiTransport | None" = None
    """The source, once it runs as an app. A reload asks that one again."""


class Outage(Struct, frozen=True):
    """Why an API has no description yet, and the settings that wait for one."""

    settings: Settings
    cause: str


class LoadedApi(Struct, frozen=True, eq=False):
    """An API as the authoring tools look at it. It cannot make a call: only a Toolset does."""

    options: LoadOptions
    origin: Origin
    catalog: Catalog
    credentials: Credentials
    has_own_prefix: bool = True
    """False if its prefix is only there because it is one of several."""
    outage: Outage | None = None
    """While there is one, the API has no operations and no credentials."""

    @property
    def settings(self) -> Settings:
        return self.outage.settings if self.outage else self.catalog.settings

    @property
    def api(self) -> Api:
        return self.catalog.api

    @property
    def caller_keys(self) -> set[str]:
        """The keys of the host's context that say who is calling."""
        return {"user", *self.settings.bound_context_keys, *self.options.caller_keys}


def stand_in_for(options: LoadOptions, outage: Outage, origin: Origin, clock: Clock) -> LoadedApi:
    """An API that is down. It keeps its place among the others, since the first file speaks for all."""
    settings = outage.settings
    message = f"its tools are left out until a later try succeeds: {outage.cause}"
    place = origin.place(("source",)) if origin.file else settings.name or settings.prefix or "source"
    api = Api(
        title=settings.name or settings.prefix or "another API",
        protocol="http",
        location="",
        operations=(),
        problems=[Problem("unreachable", place, message, "error")],
    )
    bare = Settings(prefix=settings.prefix or _derive_prefix(settings.name or ""))
    has_own_prefix = bool(settings.prefix)
    return LoadedApi(options, origin, Catalog(api, bare), Credentials(api, bare, clock), has_own_prefix, outage)


def read_loaded_api(
    options: LoadOptions, settings: Settings, origin: Origin, clock: Clock, router: CredentialRouter, needs_prefix: bool
) -> LoadedApi:
    """Read the description, and select the tools. Raises ToolcutError."""
    read = partial(_read, origin=origin, clock=clock, router=router, needs_prefix=needs_prefix)
    # With another transport, or offline, no call goes to the app, so it need not keep running.
    if not is_app(settings.source) or options.transport or options.offline:
        return read(options, settings)
    from toolcut.sources.apps import start_app

    app = start_app(settings)
    try:
        return read(replace(options, transport=app, app=app), settings)
    except BaseException:
        app.stop()
        raise


def _read(
    options: LoadOptions, settings: Settings, origin: Origin, clock: Clock, router: CredentialRouter, needs_prefix: bool
) -> LoadedApi:
    try:
        api = read_api(settings, options.app)
        _check_digest(api, settings)
        has_own_prefix = bool(settings.prefix) or not needs_prefix
        if not has_own_prefix:
            settings = replace(settings, prefix=_derive_prefix(settings.name or api.title) or "api")
        credentials = Credentials(api, settings, clock, options.credentials, router)
        return LoadedApi(options, origin, build_catalog(api, settings), credentials, has_own_prefix)
    except SettingError as error:
        raise origin.located(error) from None


def build_catalog(api: Api, settings: Settings) -> Catalog:
    """One API's tools. A saved script has none of another API's yet. Raises SettingError."""
    if not any(entry.script for entry in (settings.tools or {}).values()):
        return Catalog(api, settings)
    from toolcut.scripts.saved import read_saved_scripts

    return Catalog(api, settings, read_saved_scripts(settings))


def _derive_prefix(title: str) -> str:
    return "".join(split_words(title)[:1])


def _check_digest(api: Api, settings: Settings) -> None:
    # It is of the parsed document, so reformatting or reordering the description does not change it.
    if settings.digest and settings.digest != (found := jsontext.digest(api.document)):
        raise SettingError(("digest",), f"the description has changed; review it with `toolcut diff`, then pin {found}")
