"""What every request to the page must pass, and the headers of every reply."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolcut.model.settings.server import is_loopback

_LARGEST_FORM = 1_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    # With `no-referrer`, browsers would also hide the origin of the page's own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses a request for a name that is not the page's, and a form from another site."""

    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self._app = app
        self._public = urlsplit(public_url) if public_url else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refuse(scope.get("method", "GET"), Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refuse(self, method: str, headers: Headers) -> Response | None:
        if not self._is_own_host(headers.get("host", "")):
            return PlainTextResponse("The review page does not answer at this name. Set `approvals.url`.", 421)
        if method in ("GET", "HEAD"):
            return None
        if not self._is_from_page(headers):
            return PlainTextResponse("This form did not come from the review page.", 403)
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > _LARGEST_FORM:
            return PlainTextResponse("This form is too large, or does not state its length.", 413)
        return None

    def _is_own_host(self, host: str) -> bool:
        """A site that points its own name at this address still sends that name."""
        try:
            name = urlsplit(f"//{host}").hostname
        except ValueError:
            return False
        return is_loopback(name) or (self._public is not None and name == self._public.hostname)

    def _is_from_page(self, headers: Headers) -> bool:
        if site := headers.get("sec-fetch-site"):
            return site == "same-origin"
        origin = headers.get("origin")
        own_hosts = [headers["host"], *([self._public.netloc] if self._public else ())]
        # What sends neither header is no browser, and so has nobody's cookie but its own.
        return origin is None or origin.partition("://")[2] in own_hosts
