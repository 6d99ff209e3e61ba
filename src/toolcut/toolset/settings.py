"""The settings that hold for a toolset as a whole, however many APIs it has."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.casing import letters
from toolcut.common.errors import SettingError, ToolcutError, did_you_mean
from toolcut.model.settings import Settings
from toolcut.model.settings.approvals import ApprovalSettings
from toolcut.model.settings.lint import LintSettings
from toolcut.model.settings.server import ServerSettings
from toolcut.sources.settings_file import Origin
from toolcut.toolset.api import LoadedApi
from toolcut.wire.auth.callers import wanted_headers


class ToolsetSettings(Struct, frozen=True, kw_only=True):
    """What is the toolset's to decide, and no one API's. The first file states it, and the rest is gathered."""

    origin: Origin
    """The first file, for errors about these settings."""
    listing: str
    has_scripts: bool
    server: ServerSettings
    approvals: ApprovalSettings
    lint: LintSettings
    result_bytes: int
    """For a result that belongs to no API, such as that for an unknown tool."""

    names: tuple[str, ...]
    """Of the APIs, in order."""
    scopes: tuple[str, ...]
    caller_keys: frozenset[str]
    request_headers: frozenset[str]
    """The headers of a caller's own request that some API wants, in lower case."""
    longest_call: float
    longest_staging: float
    server_fault: ToolcutError | None
    """What is wrong with the `server` sections. Only serving raises it."""


def gather_settings(apis: Sequence[LoadedApi]) -> ToolsetSettings:
    first, every = apis[0].settings, [each.settings for each in apis]
    faults = (fault for each in apis for fault in _find_server_faults(each, is_first=each is apis[0]))
    return ToolsetSettings(
        origin=apis[0].origin,
        listing=first.listing,
        has_scripts=_allows_scripts(every),
        server=first.server,
        approvals=first.approvals,
        lint=first.lint,
        result_bytes=first.limits.result_bytes,
        names=tuple(each.settings.name or each.api.title for each in apis),
        scopes=tuple(scope for each in every for scope in each.scopes),
        caller_keys=frozenset(key for each in apis for key in each.caller_keys),
        request_headers=frozenset(name for each in every for name in wanted_headers(each.server)),
        longest_call=max(each.limits.deadline + each.limits.cancel_window for each in every),
        longest_staging=max(each.staged_for for each in every),
        server_fault=next(faults, None),
    )


def _allows_scripts(every: list[Settings]) -> bool:
    """A `tools` allow-list says that its author chose all that a model gets, so there they have to be asked for."""
    stated = {each.scripts for each in every}
    if False in stated:
        return False
    return True in stated or every[0].listing == "script" or all(each.tools is None or each.include for each in every)


def _find_server_faults(loaded: LoadedApi, *, is_first: bool) -> Iterator[ToolcutError]:
    server, schemes = loaded.settings.server, loaded.credentials.schemes
    for name in () if loaded.outage else server.credentials:
        if letters(name) not in map(letters, schemes):
            message = f"there is no security scheme '{name}'; declare it under `auth`.{did_you_mean(name, schemes)}"
            yield loaded.origin.located(SettingError(("server", "credentials", name), message))
    is_from_later_file = not is_first and "server" not in loaded.options.overrides
    if is_from_later_file and replace(server, credentials={}, forward_headers=[]) != ServerSettings():
        message = "only the first API's file may set more than `credentials` and `forward_headers` here"
        yield loaded.origin.located(SettingError(("server",), message))
