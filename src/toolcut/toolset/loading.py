"""`load`: from sources and keywords to a Toolset."""

from collections.abc import Sequence
from typing import Any

from toolcut.common.clock import Clock
from toolcut.common.errors import ToolcutError
from toolcut.model.staged import Approve
from toolcut.toolset.api import LoadOptions
from toolcut.toolset.apis import ApiSet
from toolcut.toolset.toolset import Toolset
from toolcut.wire.auth.credentials import CredentialSource
from toolcut.wire.protocols import Signer, Transport

# Each of these would send one API's requests or credentials to all of them.
_FOR_ONE_API = ("base_url", "headers", "source_headers", "auth", "prefix")


def load(
    source: Any,
    *,
    approve: Approve | None = None,
    credentials: CredentialSource | None = None,
    transport: Transport | None = None,
    signer: Signer | None = None,
    clock: Clock | None = None,
    offline: bool = False,
    **settings: Any,
) -> Toolset:
    """Read a toolcut.yaml, or a description's path, URL or dict. A list of them is served together.

    Of several, one whose description cannot be reached is a Problem, and is tried again.
    `settings` are the keys of toolcut.yaml and override the file. `approve(staged)` asks a person.
    `credentials(context)` gives a caller's own credentials by scheme name, in place of the environment's.
    `signer(request)` gives the request with a signature, at each attempt.
    With `offline=True` the file's variables may be unset, and calls go only to a `base_url` that is given here.
    Raises ToolcutError, naming the file, the place and the cause.
    """
    options = list_options(
        source, credentials=credentials, transport=transport, signer=signer, offline=offline, **settings
    )
    # A check must not pass on a part of the tools.
    return load_apis(options, approve, clock, allows_outage=not offline)


def list_options(
    source: Any,
    *,
    credentials: CredentialSource | None = None,
    transport: Transport | None = None,
    signer: Signer | None = None,
    offline: bool = False,
    **settings: Any,
) -> list[LoadOptions]:
    """The options for each API that `load` would load."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if len(sources) > 1:
        refuse_shared(settings)
        if signer:
            raise ToolcutError("signer would sign for every API; load the API that needs it on its own")
    return [
        LoadOptions(
            source=each,
            overrides=settings,
            credentials=credentials,
            transport=transport,
            signer=signer,
            offline=offline,
        )
        for each in sources
    ]


def load_apis(
    options: Sequence[LoadOptions],
    approve: Approve | None = None,
    clock: Clock | None = None,
    *,
    allows_outage: bool = False,
) -> Toolset:
    """As `load`, with options of its own for each API."""
    toolset = Toolset(ApiSet(options, clock or Clock(), allows_outage=allows_outage), approve)
    # A file's `scope` limits that API alone. With one API, or as a keyword, it is the whole toolset's.
    scope = toolset.apis[0].settings.scope if len(options) == 1 else options[0].overrides.get("scope")
    return toolset.scoped(scope) if scope else toolset


def refuse_shared(settings: dict[str, Any]) -> None:
    """Raises ToolcutError for a setting, given for several APIs at once, that is meant for one."""
    shared = [key for key in _FOR_ONE_API if settings.get(key)]
    if isinstance(settings.get("server"), dict) and settings["server"].get("credentials"):
        shared.append("server.credentials")
    if shared:
        raise ToolcutError(f"{shared[0]} would apply to every API; set it in each API's own toolcut.yaml")
