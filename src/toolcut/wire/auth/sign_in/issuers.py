"""Giving each account its own token or session."""

from functools import lru_cache

from toolcut.common.clock import Clock
from toolcut.model.settings.auth import CsrfSettings, SignInSettings
from toolcut.wire.auth.issuer import CALLERS_REMEMBERED, Issuer, Parts
from toolcut.wire.auth.sign_in.login import Fields, Login, LoginForm, Site
from toolcut.wire.auth.sign_in.session import Session
from toolcut.wire.auth.sign_in.token import SignInToken


class SignInIssuer(Issuer[Session | SignInToken]):
    """A scheme with a `sign_in`. Its parts are the fields of that request."""

    def __init__(
        self, site: Site, sign_in: SignInSettings, csrf: CsrfSettings | None, clock: Clock, *, is_session: bool
    ) -> None:
        form = self._form = LoginForm(sign_in)
        self.parts = tuple(form.stated)
        self.public_parts = tuple(name for name in form.stated if name not in form.secret_names)
        self.takes_ready_token = not is_session

        def open_account(own: Fields) -> Session | SignInToken:
            login = Login(site, form, own)
            return Session(site, login, csrf, clock) if is_session else SignInToken(login, clock)

        self._accounts = lru_cache(CALLERS_REMEMBERED)(open_account)

    @property
    def needed_parts(self) -> tuple[str, ...]:
        return self._form.account_names

    def find(self, given: Parts, *, is_service: bool) -> Session | SignInToken | None:
        if self.takes_ready_token and given.whole and ":" not in given.whole:
            return None
        own = self._form.fill(given, is_service=is_service)
        return None if own is None else self._accounts(own)


class CsrfIssuer(Issuer[Session]):
    """A session with no sign-in of its own, as SAP has. It belongs to the caller's other credentials."""

    takes_ready_token = False

    def __init__(self, site: Site, csrf: CsrfSettings, clock: Clock) -> None:
        self._sessions = lru_cache(CALLERS_REMEMBERED)(lambda _: Session(site, None, csrf, clock))

    def find(self, given: Parts, *, is_service: bool) -> Session | None:
        if not (is_service or given.secrets or given.forwarded):
            return None
        return self._sessions(frozenset((*given.secrets.items(), *given.forwarded.items())))
