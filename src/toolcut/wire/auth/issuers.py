"""Building the issuer that a scheme's settings ask for. Most APIs need none, so each kind is imported late."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from toolcut.common.clock import Clock
from toolcut.common.errors import SettingError
from toolcut.model.operation import Api, Scheme
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import AuthSettings
from toolcut.wire.auth.issuer import Issuer, Parts
from toolcut.wire.auth.routing import Secrets
from toolcut.wire.styles import HEADER_NAME

if TYPE_CHECKING:
    from toolcut.wire.auth.renewal import RenewableToken
    from toolcut.wire.auth.sign_in.login import Site
    from toolcut.wire.auth.sign_in.session import Session
    from toolcut.wire.auth.sigv4 import AwsKeys

    Issued = RenewableToken | Session | AwsKeys


def build_issuer(
    scheme: Scheme, api: Api, settings: Settings, clock: Clock, read_environment: Callable[[], Secrets]
) -> Issuer[Issued] | None:
    """None for a scheme whose credential is sent as it is given. Raises SettingError."""
    name, auth = scheme.name, settings.auth.get(scheme.name, AuthSettings())
    is_session = _is_session(scheme, auth)
    _check(name, auth, api, is_session)
    if auth.type == "aws_sigv4":
        from toolcut.wire.auth.sigv4 import AwsIssuer

        return AwsIssuer(name, auth)
    if auth.command:
        from toolcut.wire.auth.command import CommandIssuer

        return CommandIssuer(name, auth.command, clock)
    if auth.sign_in:
        from toolcut.wire.auth.sign_in.issuers import SignInIssuer

        return SignInIssuer(_find_site(name, api, settings), auth.sign_in, auth.csrf, clock, is_session=is_session)
    if auth.csrf:
        from toolcut.wire.auth.sign_in.issuers import CsrfIssuer

        return CsrfIssuer(_find_site(name, api, settings), auth.csrf, clock)
    if scheme.kind == "oauth2":
        from toolcut.wire.auth.oauth.grants import Grants
        from toolcut.wire.auth.oauth.issuer import OAuthIssuer
        from toolcut.wire.auth.oauth.provider import Provider

        return OAuthIssuer(Grants(Provider(scheme, api, settings, clock)), lambda: Parts(name, read_environment()))
    return None


def _is_session(scheme: Scheme, auth: AuthSettings) -> bool:
    """A cookie scheme is one too, when its sign-in names no token to put in the cookie."""
    if auth.sign_in and scheme.location == "cookie" and not (auth.sign_in.token or auth.sign_in.token_header):
        return True
    return auth.type == "session"


def _find_site(name: str, api: Api, settings: Settings) -> Site:
    """At the API's base URL. Before there is a description, at the endpoint that is asked for one."""
    from toolcut.wire.auth.sign_in.login import Site

    if settings.base_url or not api.operations:
        return Site(name, settings.base_url or api.location, settings)
    return Site(name, next((each.server for each in api.operations if each.server), ""), settings)


def _check(name: str, auth: AuthSettings, api: Api, is_session: bool) -> None:
    if auth.csrf and not is_session:
        message = "belongs to a session; add a scheme with `type: session` beside this one, and put it there"
        raise SettingError(("auth", name, "csrf"), message)
    if auth.csrf and not HEADER_NAME.fullmatch(auth.csrf.header):
        raise SettingError(("auth", name, "csrf", "header"), "not a valid header name")
    if api.protocol == "grpc" and (is_session or auth.type == "aws_sigv4"):
        raise SettingError(("auth", name, "type"), f"'{auth.type}' cannot be sent over grpc")
    if is_session and auth.sign_in and (auth.sign_in.token or auth.sign_in.token_header):
        raise SettingError(
            ("auth", name, "sign_in"), "a session has cookies and no token; for a token, use `type: bearer`"
        )
    for section, key in (("sign_in", "token"), ("sign_in", "expires_in"), ("csrf", "token")):
        if expression := getattr(getattr(auth, section), key, None):
            from toolcut.common.expressions import parse

            try:
                parse(expression)
            except ValueError as error:
                raise SettingError(("auth", name, section, key), str(error)) from None
