"""One API of a toolset: what it was loaded from, and what was made of it."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.common import jsontext
from toolcut.common.casing import split_words
from toolcut.common.clock import Clock
from toolcut.common.errors import SettingError
from toolcut.model.operation import Api
from toolcut.model.settings import Settings
from toolcut.sources.reader import read_api
from toolcut.sources.recognition import is_app
from toolcut.sources.settings_file import Origin, read_settings
from toolcut.wire.auth.credentials import Credentials, CredentialSource
from toolcut.wire.auth.routing import CredentialRouter
from toolcut.wire.protocols import Observer, Signer, Transport

if TYPE_CHECKING:
    from toolcut.wire.asgi import AsgiTransport


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """All that `load` was given for one API, which is also what a reload needs."""

    source: Any
    overrides: Mapping[str, Any] = field(default_factory=dict)
    credentials: CredentialSource | None = None
    transport: Transport | None = None
    signer: Signer | None = None
    offline: bool = False
    observer: Observer | None = None
    caller_keys: frozenset[str] = frozenset()
    """Keys of the host's context that tell callers apart, beside `user` and those that fill an input."""
    app: "AsgiTransport | None" = None
    """The source, once it runs as an app. A reload asks that one again."""


@dataclass(frozen=True, eq=False)
class LoadedApi:
    """An API as the authoring tools look at it. It cannot make a call: only a Toolset does."""

    options: LoadOptions
    origin: Origin
    catalog: Catalog
    credentials: Credentials

    @property
    def settings(self) -> Settings:
        return self.catalog.settings

    @property
    def api(self) -> Api:
        return self.catalog.api

    @property
    def caller_keys(self) -> set[str]:
        """The keys of the host's context that say who is calling."""
        return {"user", *self.settings.bound_context_keys, *self.options.caller_keys}


def read_loaded_api(options: LoadOptions, clock: Clock, router: CredentialRouter, *, needs_prefix: bool) -> LoadedApi:
    """Read the settings and the description, and select the tools. Raises ToolcutError."""
    settings, origin = read_settings(options.source, options.overrides, offline=options.offline)
    read = partial(_read, origin=origin, clock=clock, router=router, needs_prefix=needs_prefix)
    # With another transport, or offline, no call goes to the app, so it need not keep running.
    if not is_app(settings.source) or options.transport or options.offline:
        return read(options, settings)
    from toolcut.sources.apps import start_app

    app = start_app(settings)
    try:
        return read(dataclasses.replace(options, transport=app, app=app), settings)
    except BaseException:
        app.stop()
        raise


def _read(
    options: LoadOptions, settings: Settings, origin: Origin, clock: Clock, router: CredentialRouter, needs_prefix: bool
) -> LoadedApi:
    try:
        api = read_api(settings, options.app)
        _check_digest(api, settings)
        if needs_prefix and not settings.prefix:
            settings = replace(settings, prefix="_".join(split_words(settings.name or api.title)[:1]) or "api")
        credentials = Credentials(api, settings, clock, options.credentials, router)
        return LoadedApi(options, origin, Catalog(api, settings), credentials)
    except SettingError as error:
        raise origin.located(error) from None


def _check_digest(api: Api, settings: Settings) -> None:
    # It is of the parsed document, so reformatting or reordering the description does not change it.
    if settings.digest and settings.digest != (found := jsontext.digest(api.document)):
        raise SettingError(("digest",), f"the description has changed; review it with `toolcut diff`, then pin {found}")
