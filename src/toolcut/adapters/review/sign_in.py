"""The page's routes for signing in and out: by a token, at a provider, or by a one-time link."""

from __future__ import annotations

import math
import re
import secrets
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from toolcut.adapters.review.approvers import Approvers
from toolcut.adapters.review.rendering import render
from toolcut.adapters.review.sessions import SESSION_SECONDS, Method, Session, Sessions
from toolcut.common import jsontext
from toolcut.common.allowance import Allowance
from toolcut.model.settings.server import is_loopback
from toolcut.store import Store

if TYPE_CHECKING:
    from toolcut.adapters.review.oidc import Provider

_SESSION_COOKIE, _ATTEMPT_COOKIE = "toolcut_review", "toolcut_review_attempt"
_SECONDS_TO_SIGN_IN = 600
_PLACE = re.compile(r"runs/\w{1,64}|history", re.ASCII)


class SignIn:
    """The ways in. All their routes are directly under the page's own, which is thus the path of their cookies."""

    def __init__(self, store: Store, approvers: Approvers, public_url: str | None) -> None:
        self._clock = store.clock
        self._approvers = approvers
        self._public_url = public_url
        self._sessions = Sessions(store, approvers)
        self._links: dict[str, tuple[str, float]] = {}
        """By the digest of its code, whom each signs in and until when."""
        self._tries_by_address = Allowance(rate=0.2, burst=10)
        self._tries_in_all = Allowance(rate=5, burst=100)
        self.routes = [
            Route("/sign-in", self._show, methods=["GET"]),
            Route("/sign-in", self._check_token, methods=["POST"]),
            Route("/enter", self._follow_link),
        ]
        if approvers.oidc:
            self.routes += [Route("/provider", self._go_to_provider), Route("/callback", self._return_from_provider)]

    def make_link(self, name: str, place: str = "") -> str:
        """A link, relative to the page, that signs one browser in. It is for a person, and never for a model."""
        code = secrets.token_urlsafe(32)
        self._links[jsontext.digest(code)] = name, self._clock.time() + _SECONDS_TO_SIGN_IN
        return f"enter?code={code}" + (f"&next={place}" if place else "")

    async def find_session(self, request: Request) -> Session | None:
        return await self._sessions.find(request.cookies.get(_SESSION_COOKIE, ""))

    async def sign_out(self, request: Request) -> Response:
        await self._sessions.end(request.cookies[_SESSION_COOKIE])
        return self._set_cookie(RedirectResponse("sign-in", 303), _SESSION_COOKIE, "", 0)

    async def _show(self, request: Request) -> Response:
        return self._render(request)

    async def _check_token(self, request: Request) -> Response:
        if refusal := self._limit_tries(request):
            return refusal
        token = (await request.form(max_files=0)).get("token", "")
        name = self._approvers.find_by_token(str(token))
        if name is None:
            return self._render(request, "This is no approver's token.", 403)
        return await self._admit(name, "token", _read_place(request))

    async def _follow_link(self, request: Request) -> Response:
        name, until = self._links.pop(jsontext.digest(request.query_params.get("code")), ("", 0))
        if until < self._clock.time():
            return self._render(request, "This link has been used, or has expired.", 403)
        return await self._admit(name, "link", _read_place(request))

    async def _go_to_provider(self, request: Request) -> Response:
        from toolcut.adapters.review.oidc import NotSignedIn

        try:
            url, attempt = await self._provider.begin(self._locate_callback(request))
        except NotSignedIn as error:
            return self._render(request, str(error), 502)
        kept = "|".join([attempt.state, attempt.nonce, attempt.code_verifier, _read_place(request)])
        return self._set_cookie(RedirectResponse(url, 303), _ATTEMPT_COOKIE, kept, _SECONDS_TO_SIGN_IN)

    async def _return_from_provider(self, request: Request) -> Response:
        from toolcut.adapters.review.oidc import Attempt, NotSignedIn

        if refusal := self._limit_tries(request):
            return refusal
        kept, query = request.cookies.get(_ATTEMPT_COOKIE, "").split("|"), request.query_params
        if len(kept) != 4 or not all(kept[:3]) or kept[0] != query.get("state"):
            return self._render(request, "This sign-in was not begun in this browser, or took too long.", 403)
        if "code" not in query:
            return self._render(request, "The provider did not sign you in.", 403)
        try:
            name = await self._provider.finish(Attempt(*kept[:3]), query["code"], self._locate_callback(request))
        except NotSignedIn as error:
            return self._render(request, str(error), 403)
        return self._set_cookie(await self._admit(name, "oidc", _check_place(kept[3])), _ATTEMPT_COOKIE, "", 0)

    @cached_property
    def _provider(self) -> Provider:
        from toolcut.adapters.review.oidc import Provider

        assert self._approvers.oidc
        return Provider(self._approvers.oidc, self._approvers)

    def _locate_callback(self, request: Request) -> str:
        return f"{self._public_url.rstrip('/')}/callback" if self._public_url else urljoin(str(request.url), "callback")

    def _limit_tries(self, request: Request) -> Response | None:
        wait = self._tries_by_address.charge(request.client.host if request.client else "")
        if wait <= 0:
            wait = self._tries_in_all.charge("")
        if wait <= 0:
            return None
        refusal = self._render(request, f"Too many tries. Wait {math.ceil(wait)} seconds.", 429)
        refusal.headers["Retry-After"] = str(math.ceil(wait))
        return refusal

    async def _admit(self, name: str, method: Method, place: str) -> Response:
        secret = await self._sessions.start(name, method)
        return self._set_cookie(RedirectResponse(f"./{place}", 303), _SESSION_COOKIE, secret, SESSION_SECONDS)

    def _set_cookie(self, response: Response, name: str, value: str, seconds: int) -> Response:
        is_secure = (self._public_url or "").startswith("https:")
        # Lax, so that a link in a notice opens signed in. No GET decides anything.
        response.set_cookie(name, value, seconds, path=None, secure=is_secure, httponly=True, samesite="lax")
        return response

    def _render(self, request: Request, refusal: str = "", status: int = 200) -> Response:
        oidc = self._approvers.oidc
        html = render(
            "sign_in.html",
            root="./",
            session=None,
            refusal=refusal,
            place=_read_place(request),
            has_tokens=self._approvers.have_tokens,
            provider=urlsplit(oidc.issuer).hostname if oidc else "",
            is_local=is_loopback(request.url.hostname),
        )
        return HTMLResponse(html, status)


def _read_place(request: Request) -> str:
    return _check_place(request.query_params.get("next", ""))


def _check_place(place: str) -> str:
    """Where to go after signing in. Only a place on the page itself will do."""
    return place if _PLACE.fullmatch(place) else ""
