"""The security schemes of an API: those of its description, with what `auth` adds and changes."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from toolcut.common.errors import BrokenOperation, SettingError, did_you_mean
from toolcut.model.operation import Api, Scheme
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import AuthSettings


def security_schemes(api: Api, settings: Settings) -> dict[str, Scheme]:
    """Every scheme by name. Raises SettingError."""
    return {**api.schemes, **{name: _configured_scheme(name, auth, api) for name, auth in settings.auth.items()}}


def _configured_scheme(name: str, auth: AuthSettings, api: Api) -> Scheme:
    scheme = api.schemes.get(name)
    if auth.type in ("bearer", "basic", "oauth2"):
        flows = scheme.flows if scheme else {}
        scheme = Scheme(name, auth.type, prefix="Basic " if auth.type == "basic" else "Bearer ", flows=flows)
    elif auth.type in ("session", "aws_sigv4"):
        scheme = Scheme(name, "key", "cookie" if auth.type == "session" else "header")
    elif auth.type:
        scheme = Scheme(name, "key", auth.type, auth.name or name)
    scheme = scheme or next((each for each in plain_parameters(api) if each.name == name), None)
    if scheme is None and (auth.sign_in or auth.command):
        scheme = Scheme(name, "key", "cookie") if auth.csrf else Scheme(name, "bearer", prefix="Bearer ")
    if scheme is None:
        known = f"It has: {', '.join(api.schemes)}." if api.schemes else "It has none."
        message = f"the description has no security scheme '{name}'.{did_you_mean(name, api.schemes) or ' ' + known}"
        raise SettingError(("auth", name), f"{message} To declare one, give its `type`.")
    return scheme if auth.prefix is None else replace(scheme, prefix=auth.prefix)


def plain_parameters(api: Api) -> Iterator[Scheme]:
    """The credentials that the description declares as ordinary parameters. This reads every operation's inputs."""
    for operation in api.operations:
        with suppress(BrokenOperation):
            yield from operation.signature.credentials
