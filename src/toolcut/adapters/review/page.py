"""The review page as an ASGI app."""

import logging
import secrets
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from toolcut.adapters.review.access import may_open
from toolcut.adapters.review.approvers import Approvers
from toolcut.adapters.review.desk import Desk
from toolcut.adapters.review.guards import Guard
from toolcut.adapters.review.lists import read_history, read_inbox
from toolcut.adapters.review.rendering import STATIC, render
from toolcut.adapters.review.sessions import Session
from toolcut.adapters.review.sign_in import SignIn
from toolcut.store import StoreError
from toolcut.store.decisions import Decider
from toolcut.toolset.reviews import StoredReviews

logger = logging.getLogger("toolcut")

_CHANNEL = "review page"
_STEPS_OF_A_PAGE = 50
_NO_SUCH_RUN = "There is no such run, or it is not yours to see."

Handler = Callable[[Request, Session], Awaitable[Response]]


class ReviewPage:
    """The inbox, the history and each run, for people who are signed in.

    It answers at loopback names, and at that of `public_url`.
    """

    def __init__(self, reviews: StoredReviews, approvers: Approvers, public_url: str | None = None) -> None:
        self._reviews = reviews
        self._desk = Desk(reviews, _STEPS_OF_A_PAGE, offers_undo=True)
        self.sign_in = SignIn(reviews.store, approvers, public_url)
        routes = [
            Route("/", self._require_session(self._show_inbox)),
            Route("/history", self._require_session(self._show_history)),
            Route("/runs/{key}", self._require_session(self._answer_run), methods=["GET", "POST"]),
            Route("/sign-out", self._require_session(self._sign_out), methods=["POST"]),
            Mount("/static", StaticFiles(directory=STATIC)),
            *self.sign_in.routes,
        ]
        self._router = Router(routes, redirect_slashes=False)
        self._app = Guard(self._route, public_url)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._router(scope, receive, send)
        except HTTPException as error:
            await PlainTextResponse(error.detail, error.status_code, error.headers)(scope, receive, send)
        except StoreError as error:
            logger.error("The review page: %s", error)
            await PlainTextResponse("The store is not available. Try again later.", 503)(scope, receive, send)

    def _require_session(self, handle: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            session = await self.sign_in.find_session(request)
            if session is None:
                key = request.path_params.get("key")
                query = f"?{urlencode({'next': f'runs/{key}'})}" if key else ""
                return RedirectResponse(f"{_find_root(request)}sign-in{query}", 303)
            if request.method == "POST":
                token = str((await request.form(max_files=0)).get("form_token", ""))
                if not secrets.compare_digest(token.encode(), session.form_token.encode()):
                    message = "This form is from another session, so nothing was done. Open the page again."
                    return _respond(request, session, "refusal.html", 403, refusal=message)
            return await handle(request, session)

        return endpoint

    async def _show_inbox(self, request: Request, session: Session) -> Response:
        inbox = await read_inbox(self._reviews.store, _as_decider(session))
        return _respond(request, session, "inbox.html", **inbox)

    async def _show_history(self, request: Request, session: Session) -> Response:
        history = await read_history(self._reviews.store, _as_decider(session), request.query_params)
        return _respond(request, session, "history.html", 400 if history["refusal"] else 200, **history)

    async def _answer_run(self, request: Request, session: Session) -> Response:
        person, key = _as_decider(session), request.path_params["key"]
        review = await self._reviews.get(key) if key.isprintable() else None
        if review is None or not may_open(review, person):
            return _respond(request, session, "refusal.html", 404, refusal=_NO_SUCH_RUN)
        # A link must not be able to fill in the form, so a query counts for nothing.
        form = await request.form(max_files=0) if request.method == "POST" else {}
        view = await self._desk.answer(review, person, {name: str(value) for name, value in form.items()})
        if view.run.key != key:
            return RedirectResponse(view.run.key, 303)
        return _respond(request, session, "run_page.html", 409 if view.refusal else 200, view=view)

    async def _sign_out(self, request: Request, session: Session) -> Response:
        return await self.sign_in.sign_out(request)


def _as_decider(session: Session) -> Decider:
    return Decider(session.name, _CHANNEL)


def _find_root(request: Request) -> str:
    """The inbox's URL, relative to this request's."""
    return "../" if "key" in request.path_params else "./"


def _respond(request: Request, session: Session, template: str, status: int = 200, **context: Any) -> Response:
    return HTMLResponse(render(template, root=_find_root(request), session=session, **context), status)
