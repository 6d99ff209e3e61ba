"""The sign-in request of one account, and what its failures mean."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode, urljoin

from toolcut.common import jsontext
from toolcut.common.casing import letters
from toolcut.conventions.credentials import SAYS_FORGERY, is_secret_header, names_password, names_user
from toolcut.conventions.secrets import names_secret
from toolcut.model.message import Reply, Request
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import SignInSettings
from toolcut.wire.auth.exchange import Route, exchange, find_outage
from toolcut.wire.auth.issuer import Parts
from toolcut.wire.auth.redaction import basic_credential, secret_parts
from toolcut.wire.auth.renewal import PasswordRefused
from toolcut.wire.failures import failure
from toolcut.wire.styles import checked_header
from toolcut.wire.urls import escaped, for_display, is_url, same_origin

_PAGE_EXPIRED = 419  # Laravel's status for an old CSRF value.

Fields = tuple[tuple[str, str], ...]
"""Values by field name, which replace those of the settings."""


class Site:
    """The API as a sign-in sees it: where its URLs lead, and how they are asked."""

    def __init__(self, scheme: str, home: str, settings: Settings) -> None:
        self.scheme = scheme
        self.home = home
        self._settings = settings

    def resolve(self, url: str) -> str:
        """Raises CallError."""
        whole = urljoin(f"{self.home.partition('?')[0].rstrip('/')}/", url)
        if not is_url(whole):
            fix = "Set base_url in toolcut.yaml, or write the whole URL."
            raise CallError("AUTH_FAILED", f"A URL in auth.{self.scheme} leads to no HTTP server.", fix)
        return escaped(whole)

    async def send(self, request: Request, route: Route) -> Reply:
        if same_origin(request.url, self.home):
            authorized = await route.authorize(request)
            # The sign-in's own Basic header wins over another scheme's token.
            own = {name: value for name, value in request.headers.items() if name.lower() == "authorization"}
            request = authorized.with_headers(own)
        return await exchange(request, self._settings, route.transport)


class LoginForm:
    """The fields of a `sign_in`, at any depth, and which of them say who signs in."""

    def __init__(self, sign_in: SignInSettings) -> None:
        self.sign_in = sign_in
        basic = sign_in.basic and {"username": sign_in.basic.username, "password": sign_in.basic.password}
        self.sections = {"json": sign_in.json, "form": sign_in.form, "basic": basic, "headers": sign_in.headers}
        self.stated = dict(_list_texts(self.sections))
        self.secret_names = [
            name
            for name, value in self.stated.items()
            if names_password(name) or names_secret(name) or is_secret_header(name, value)
        ]
        users = [name for name in self.stated if names_user(name) and name not in self.secret_names]
        self.secret_names = self.secret_names or [name for name in self.stated if name not in users]
        passwords = [name for name in self.secret_names if names_password(name)]
        self.account_names = (*users[:1], *(passwords or self.secret_names))
        """What a caller has to give, so that nothing of the service's account stands in for theirs."""

    def fill(self, given: Parts, *, is_service: bool) -> Fields | None:
        """The values that `given` puts in, or None if they and the settings make no account."""
        own = {name: value for name in self.stated if (value := given.get(name))}
        if ":" in given.whole and len(self.account_names) == 2:
            own |= zip(self.account_names, given.whole.split(":", 1), strict=True)
        elif given.whole and len(self.account_names) == 1 and not is_service:
            own[self.account_names[0]] = given.whole
        known = {**self.stated, **own} if is_service else own
        is_complete = all(known.get(name) and not _is_unset_variable(known[name]) for name in self.account_names)
        return tuple(own.items()) if is_complete and (is_service or own) else None


class Login:
    """One account's way in."""

    def __init__(self, site: Site, form: LoginForm, own: Fields) -> None:
        self.site = site
        self.settings = form.sign_in
        self.identity = [form.sign_in.url, form.sections]
        """A caller's own values are left out, because the fingerprint has them, or their owner, already."""
        self._sections = _with_values(form.sections, dict(own))
        self._is_callers = bool(own)
        texts = list(_list_texts(self._sections))
        self.secrets = [value for name, value in texts if name in form.secret_names]
        self.public_values = {value for name, value in texts if name not in form.secret_names}
        for name, value in self._build_headers().items():
            if is_secret_header(name, value):
                self.secrets += secret_parts(value)

    @property
    def url(self) -> str:
        return self.site.resolve(self.settings.url)

    def build_request(self, hidden_fields: dict[str, str]) -> Request:
        """`hidden_fields` are those of the sign-in page's own form. Raises CallError."""
        headers, body, url = {"Accept": "application/json, */*;q=0.8"}, None, self.url
        if self._sections["json"] is not None:
            headers["Content-Type"], body = "application/json", jsontext.encode(self._sections["json"])
        elif self._sections["form"] is not None:
            encoded = urlencode({**hidden_fields, **self._sections["form"]})
            if self.settings.method == "GET":
                url += ("&" if "?" in url else "?") + encoded
            else:
                headers["Content-Type"], body = "application/x-www-form-urlencoded", encoded.encode()
        try:
            own = {checked_header(name): checked_header(value) for name, value in self._build_headers().items()}
        except ValueError as error:
            raise CallError("AUTH_FAILED", f"A header of the sign-in {error}.", self.ask_to_check("headers")) from None
        return Request(self.settings.method, url, headers, body).with_headers(own)

    def check(self, reply: Reply) -> None:
        """Raises CallError if the status says that the sign-in failed."""
        message = f"The sign-in at {for_display(self.url)} answered HTTP {reply.status}."
        if reply.status in (301, 307, 308):
            raise CallError("AUTH_FAILED", f"{message} A password follows no redirect.", self.ask_to_check("url"))
        if reply.status < 400:
            return
        if reply.status in (404, 405):
            raise CallError("AUTH_FAILED", message, self.ask_to_check("url") + " A leading / starts at the host.")
        if reply.status == 500:  # Some servers answer a wrong password so, and each retry would count against it.
            raise CallError("AUTH_FAILED", message, "Tell the user to check the server and the password. Do not retry.")
        if outage := find_outage(reply, message):
            raise outage
        if reply.status > 500:
            raise CallError("AUTH_FAILED", message, "Tell the user to check the server.")
        if is_stopped_as_forgery(reply):
            fix = f"Ask the user to check auth.{self.site.scheme}.csrf, and that base_url is the site's own address."
            raise CallError("AUTH_FAILED", f"{message} Its check against forged requests failed.", fix)
        raise self.refused(f"HTTP {reply.status}")

    def refused(self, sign: str, other_key: str = "") -> PasswordRefused:
        """`other_key` is a setting that would give the same sign if it were wrong."""
        place = "that were given for" if self._is_callers else "in `sign_in` of"
        fix = f"Ask the user to check the name and the password {place} auth.{self.site.scheme}"
        fix += f", and `{other_key}`." if other_key else "."
        return PasswordRefused(f"The sign-in at {for_display(self.url)} was refused ({sign}).", fix)

    def ask_to_check(self, key: str) -> str:
        return f"Ask the user to check auth.{self.site.scheme}.sign_in.{key} in toolcut.yaml."

    def _build_headers(self) -> dict[str, str]:
        headers = dict(self._sections["headers"])
        if basic := self._sections["basic"]:
            headers["Authorization"] = "Basic " + basic_credential(f"{basic['username']}:{basic['password']}")
        return headers


def is_stopped_as_forgery(reply: Reply) -> bool:
    """Whether a guard against forged requests stopped the request, so that no password was judged."""
    if reply.status == _PAGE_EXPIRED:
        return True
    if not 400 <= reply.status < 500:
        return False
    said = failure(reply).message
    return bool(SAYS_FORGERY.search(said)) and "password" not in said.lower()


def _list_texts(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _list_texts(child, key)
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                yield from _list_texts(item)
    elif type(value) in (str, int) and letters(name):
        yield name, str(value)


def _with_values(value: Any, own: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_with_values(item, own) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: own[key] if key in own and type(child) in (str, int) else _with_values(child, own)
        for key, child in value.items()
    }


def _is_unset_variable(value: str) -> bool:
    """Loading offline leaves `${NAME}` in place, and that must not be tried as a password."""
    return value.startswith("${") and value.endswith("}")
