"""A session: the cookies that a sign-in sets, and the CSRF value that goes with them."""

from collections import deque
from typing import Literal
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from msgspec.structs import replace

from toolcut.common.clock import Clock
from toolcut.conventions.credentials import SIGN_IN_PAGE, is_secret_cookie
from toolcut.model.message import Reply, Request
from toolcut.model.result import CallError
from toolcut.model.settings.auth import CsrfSettings
from toolcut.wire.auth.exchange import Route, find_outage, read_answer
from toolcut.wire.auth.renewal import PasswordRefused, Renewable
from toolcut.wire.auth.sign_in.cookies import read_cookies
from toolcut.wire.auth.sign_in.login import Login, Site, is_stopped_as_forgery
from toolcut.wire.auth.sign_in.token import pick
from toolcut.wire.pages import Page, is_sign_in_page
from toolcut.wire.urls import escaped, for_display, same_origin, spell_origin

# Django and SAP answer 403 to a session that has ended, Laravel 419, and IIS 440.
_ENDED_STATUSES = (401, 403, 419, 440)
_ASKS_FOR_TOKEN, _SAYS_TOKEN_IS_MISSING = "Fetch", "required"
_MOST_REDIRECTS = 10
_SECONDS_BETWEEN_DOUBTFUL_SIGN_INS = 900
_VALUES_MASKED = 64


class SessionState:
    """What one sign-in gave. It stays in memory, and goes to the API's own origin only."""

    def __init__(self, home: str, csrf: CsrfSettings | None, started_at: float) -> None:
        self.cookies: dict[str, str] = {}
        self.fetched_csrf = ""
        self.started_at = started_at
        self.was_accepted = False
        self.has_ended = False
        self.rotates_csrf = False
        """Whether replies of success bring new CSRF values too."""
        self._home = home
        self._csrf = csrf

    @property
    def csrf_token(self) -> str:
        if self._csrf and self._csrf.cookie:
            return unquote(self.cookies.get(self._csrf.cookie, "").strip('"'))
        return self.fetched_csrf

    def attach(self, request: Request) -> Request:
        if not same_origin(request.url, self._home):
            return request
        pairs = [f"{name}={value}" for name, value in self.cookies.items() if value]
        # A cookie that an argument fills must not take the place of the session's.
        others = request.headers.get("Cookie", "").split("; ")
        pairs += [pair for pair in others if pair and pair.partition("=")[0] not in self.cookies]
        headers = {"Cookie": "; ".join(pairs)} if pairs else {}
        if self._csrf and self.csrf_token:
            headers[self._csrf.header] = self.csrf_token
        # As a browser sends them. Without these, many sites refuse a write, and some ignore the session.
        stated = set(map(str.lower, request.headers))
        if "referer" not in stated:
            headers["Referer"] = f"{spell_origin(request.url)}/"
        if "origin" not in stated and request.method not in ("GET", "HEAD"):
            headers["Origin"] = spell_origin(request.url)
        return request.with_headers(headers)


class Session(Renewable[SessionState]):
    """One account's session. With no `login`, other credentials open it when the CSRF value is fetched."""

    kind: Literal["session"] = "session"

    def __init__(self, site: Site, login: Login | None, csrf: CsrfSettings | None, clock: Clock) -> None:
        ended = SessionState(site.home, csrf, 0)
        ended.has_ended = True
        super().__init__(clock, login.identity if login else None, ended)
        self._site = site
        self._login = login
        self._csrf = csrf
        self._masked: deque[str] = deque(maxlen=_VALUES_MASKED)
        self._has_worked = False
        self._needs_its_page = False
        """Whether a sign-in was refused while its page was broken, and so must wait for that page."""

    @property
    def secrets(self) -> list[str]:
        current = [*self._list_secret_values(self._held.cookies), self._held.fetched_csrf]
        return [*(self._login.secrets if self._login else ()), *self._masked, *current]

    def observe(self, state: SessionState, request: Request, reply: Reply, asks_to_sign_in: bool) -> bool:
        """Follow the changes that a reply makes to the session. True if the request would now be sent otherwise."""
        if not same_origin(request.url, self._site.home):
            return False
        is_refusal = asks_to_sign_in or reply.status in _ENDED_STATUSES
        if not is_refusal:
            # Other cookies are not kept: they could carry one call's state into the next.
            self._take(state, reply, keeps_new_cookies=False)
            if self._has_new_csrf(state, request):
                if reply.status == 409 and not state.rotates_csrf:
                    return True
                state.rotates_csrf |= reply.status < 300
        # Flask answers 400 to an old CSRF value, and Rails 422.
        if not is_refusal and not (self._csrf and is_stopped_as_forgery(reply)):
            # A redirect within the site may yet lead to the sign-in page.
            target = _redirect_target(request.url, reply)
            if reply.status < 500 and not (target and same_origin(target, self._site.home)):
                state.was_accepted = self._has_worked = True
            return False
        age = self._clock.monotonic() - state.started_at
        if state.was_accepted or self._login is None or age > _SECONDS_BETWEEN_DOUBTFUL_SIGN_INS:
            state.has_ended = True
        elif self._has_worked and reply.status == 403:
            state.was_accepted = True  # A new session fared no better, so this is about permission.
        # Otherwise the sign-in may only have looked like a success, and repeating it could lock the account.
        return state.has_ended

    def explain_sign_out(self, request: Request, reply: Reply) -> CallError:
        """The error for a reply that asks for a sign-in."""
        message = "The API asks for a new sign-in."
        return CallError("AUTH_FAILED", message, maybe_processed=_may_have_run(request, reply))

    def asks_to_sign_in(self, request: Request, reply: Reply) -> bool:
        """Whether a reply is the sign-in page, or leads to it."""
        if self._login is None:
            return False
        if reply.status < 300:
            if "html" not in reply.media_type or _is_same_page(request.url, self._login.url):
                return False
            return is_sign_in_page(reply, urlsplit(self._login.url).path)
        if (target := _redirect_target(request.url, reply)) is None:
            return False
        is_sign_in = _is_same_page(target, self._login.url) or SIGN_IN_PAGE.search(urlsplit(target).path)
        return bool(is_sign_in) and not _is_same_page(request.url, target)

    def _has_new_csrf(self, state: SessionState, sent: Request) -> bool:
        if self._csrf is None or not state.csrf_token:
            return False
        return state.csrf_token != sent.headers.get(self._csrf.header)

    def _is_usable(self, held: SessionState) -> bool:
        return not held.has_ended

    async def _obtain(self, route: Route) -> SessionState:
        state = SessionState(self._site.home, self._csrf, self._clock.monotonic())
        landing = await self._sign_in(self._login, state, route) if self._login else None
        if self._csrf and (self._csrf.url or not state.csrf_token):
            await self._fetch_csrf(self._csrf, state, route, landing)
        return state

    async def _sign_in(self, login: Login, state: SessionState, route: Route) -> str | None:
        """Gives the page that a browser would go on to."""
        url, page = login.url, None
        if not same_origin(url, self._site.home):
            message = f"A session's cookies stay on one origin, and {for_display(url)} is not on the API's."
            raise CallError("AUTH_FAILED", message, login.ask_to_check("url"))
        # Sign-in pages are guarded against CSRF too.
        if login.settings.method != "GET" and (login.settings.form is not None or (self._csrf and self._csrf.cookie)):
            page = await self._prepare(url, state, route)
        hidden_fields = Page(page).hidden_fields if page else {}
        if self._csrf and self._csrf.cookie and self._csrf.url and not state.csrf_token:
            page = await self._prepare(self._site.resolve(self._csrf.url), state, route)
        try:
            return await self._send_password(login, hidden_fields, state, route)
        except PasswordRefused as error:
            if page is None or page.status != 500:
                raise
            self._needs_its_page = True
            raise CallError("UPSTREAM_ERROR", f"{error.message} Its page answered HTTP 500.", retryable=True) from None

    async def _prepare(self, url: str, state: SessionState, route: Route) -> Reply:
        """Get a page that a sign-in needs. While that is down, a right password would be refused. Raises CallError."""
        reply = await self._visit(url, state, route)
        outage = find_outage(reply, f"The sign-in page at {for_display(url)} answered HTTP {reply.status}.")
        # A route that only takes a POST may answer every GET with 500.
        if outage and (reply.status != 500 or self._needs_its_page):
            raise outage
        return reply

    async def _send_password(
        self, login: Login, hidden_fields: dict[str, str], state: SessionState, route: Route
    ) -> str | None:
        """Gives the page that the sign-in ends at, if it leads on."""
        url, plain = login.url, login.build_request(hidden_fields)
        request = state.attach(plain)
        if self._csrf and not state.csrf_token:
            request = request.with_headers({self._csrf.header: _ASKS_FOR_TOKEN})
        reply = await self._site.send(request, route)
        if reply.status == 409:
            self._take(state, reply, keeps_new_cookies=True)
            if self._has_new_csrf(state, request):
                reply = await self._site.send(state.attach(plain), route)
        login.check(reply)
        state.fetched_csrf = ""  # Servers change it at sign-in.
        self._take(state, reply, keeps_new_cookies=True)
        self._read_csrf(state, reply)
        landing = _redirect_target(url, reply)
        if sign := _find_sign_of_refusal(url, reply, landing):
            raise login.refused(sign)
        landing = await self._land(landing, state, route) if landing and same_origin(landing, url) else None
        if not any(state.cookies.values()):
            raise login.refused("it set no cookie")
        return landing

    async def _land(self, url: str, state: SessionState, route: Route) -> str:
        """Follow a sign-in's redirects, any of which may set the session's cookie. Gives their last URL."""
        try:
            reply = await self._visit(url, state, route)
            if outage := find_outage(reply, f"The page after the sign-in answered HTTP {reply.status}."):
                raise outage
        except CallError as error:
            if not any(state.cookies.values()):
                raise error.replace(retryable=False) from None  # Each retry would send the password again.
            # The cookies so far may do. If not, that is no sign of a wrong password.
            state.was_accepted = True
            return url
        return reply.url

    async def _fetch_csrf(self, csrf: CsrfSettings, state: SessionState, route: Route, landing: str | None) -> None:
        url = self._site.resolve(csrf.url) if csrf.url else landing or self._site.resolve("")
        state.fetched_csrf = ""
        reply = await self._visit(url, state, route)
        if state.csrf_token:
            return
        message = f"{for_display(url)} gave no CSRF value (HTTP {reply.status})."
        fix = f"Ask the user to check auth.{self._site.scheme}.csrf, and to set its `url` to a page that gives one."
        if self._login:
            # Signing in again for each call would not help, and the password may be what is wrong.
            raise find_outage(reply, message) or self._login.refused(message.rstrip("."), "csrf.url")
        if reply.status in (401, 403):
            fix = "Ask the user to check the credential that opens the session. Do not retry."
        raise find_outage(reply, message) or CallError("AUTH_FAILED", message, fix)

    async def _visit(self, url: str, state: SessionState, route: Route) -> Reply:
        """Get a page as a browser would, as far as its redirects stay on the API's origin."""
        headers = {"Accept": "application/json" if self._csrf and self._csrf.token else "text/html, */*;q=0.8"}
        if self._csrf and not self._csrf.cookie:
            headers[self._csrf.header] = _ASKS_FOR_TOKEN
        for _ in range(_MOST_REDIRECTS):
            reply = await self._site.send(state.attach(Request("GET", url, headers)), route)
            if same_origin(url, self._site.home):
                self._take(state, reply, keeps_new_cookies=True)
                self._read_csrf(state, reply)
            target = _redirect_target(url, reply)
            if target is None or not same_origin(target, self._site.home):
                break
            url = target
        return replace(reply, url=url)

    def _take(self, state: SessionState, reply: Reply, *, keeps_new_cookies: bool) -> None:
        """Keep a reply's cookies, and a CSRF value in its header."""
        if "set-cookie" in reply.headers:
            cookies = read_cookies(reply)
            kept = {name: value for name, value in cookies.items() if keeps_new_cookies or name in state.cookies}
            state.cookies = {**state.cookies, **kept}  # A new dict, since another thread may be reading the old.
            self._mask(*self._list_secret_values(kept))
        if self._csrf and not self._csrf.cookie:
            self._keep_csrf(state, reply.headers.get(self._csrf.header.lower()))

    def _read_csrf(self, state: SessionState, reply: Reply) -> None:
        """Keep a CSRF value in a reply's body."""
        if self._csrf and self._csrf.token:
            self._keep_csrf(state, pick(read_answer(reply), self._csrf.token))
        elif self._csrf and not state.csrf_token:
            self._keep_csrf(state, Page(reply).csrf_token)

    def _keep_csrf(self, state: SessionState, value: object) -> None:
        if not (isinstance(value, str) and value and value.isprintable()):
            return
        if value.lower() not in (_SAYS_TOKEN_IS_MISSING, _ASKS_FOR_TOKEN.lower()):
            state.fetched_csrf = value
            self._mask(value)

    def _mask(self, *values: str) -> None:
        self._masked.extend([value for value in values if value not in self._masked])

    def _list_secret_values(self, cookies: dict[str, str]) -> set[str]:
        values = [value.strip('"') for name, value in cookies.items() if is_secret_cookie(name, value)]
        # A cookie may only repeat the user's name.
        public = self._login.public_values if self._login else set()
        return {form for value in values if unquote(value) not in public for form in (value, unquote(value))}


def _may_have_run(request: Request, reply: Reply) -> bool:
    """Whether a request that was sent on to the sign-in page may have had an effect, as a change of password has.

    A server that stopped it on the way says where to come back to, as in `/login?next=/orders`.
    """
    if request.method in ("GET", "HEAD") or reply.status in (301, 307, 308):
        return False
    ways_back = (value for _, value in parse_qsl(reply.headers.get("location", "").partition("?")[2]))
    own_path = unquote(urlsplit(request.url).path)
    return not any(unquote(each).partition("?")[0].endswith(own_path) for each in ways_back)


def _find_sign_of_refusal(url: str, reply: Reply, landing: str | None) -> str | None:
    """Why a sign-in with a status of success has failed, if it has."""
    if landing and _is_same_page(landing, url):
        return "it leads back to the sign-in page"
    if not landing and Page(reply).asks_for_password:
        return "it asks for the password again"
    answer = read_answer(reply)
    if isinstance(answer, dict) and (answer.get("error") or answer.get("success", answer.get("ok")) is False):
        return "its reply reports a failure"
    return None


def _redirect_target(url: str, reply: Reply) -> str | None:
    if not 300 <= reply.status < 400 or "location" not in reply.headers:
        return None
    try:
        return escaped(urljoin(url, reply.headers["location"]))
    except ValueError:
        return None


def _is_same_page(first: str, second: str) -> bool:
    """By path alone, since a server behind a proxy often redirects to another name of itself."""
    return urlsplit(first).path.rstrip("/") == urlsplit(second).path.rstrip("/")
