"""The page as a part of a server that answers at an address of its own."""

from functools import cached_property
from urllib.parse import urljoin

from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from toolcut.adapters.listening import write_origin
from toolcut.adapters.review.approvers import Approvers
from toolcut.common.errors import SettingError
from toolcut.model.settings.server import is_loopback
from toolcut.toolset import Toolset, ToolsetSettings

PATH = "/review"


class PageMount:
    """The routes of `/review`. The page is built at its first request. Raises ToolcutError."""

    def __init__(self, toolset: Toolset) -> None:
        self._reviews = toolset.reviews
        self._approvers = read_approvers(toolset.settings)
        self._public_url = toolset.settings.approvals.url
        can_sign_in = self._approvers.have_tokens or self._approvers.oidc
        if not self._public_url and can_sign_in and (mcp_url := toolset.settings.server.url):
            self._public_url = urljoin(mcp_url.rstrip("/"), f".{PATH}")
        self._loopback_url: str | None = None
        self.routes = list_routes(self)

    async def locate(self) -> str | None:
        return self._public_url or self._loopback_url

    def note_address(self, scope: Scope) -> None:
        """Learn where the server listens from a request's socket. Its headers are the agent's to choose."""
        if self._loopback_url is None and scope.get("scheme") == "http":
            host, port = scope.get("server") or ("", None)
            if port and is_loopback(host):
                self._loopback_url = f"{write_origin(host, port)}{scope.get('root_path', '')}{PATH}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._page(scope, receive, send)

    @cached_property
    def _page(self) -> ASGIApp:
        from toolcut.adapters.review.page import ReviewPage

        return ReviewPage(self._reviews, self._approvers, self._public_url)


def list_routes(page: ASGIApp) -> list[BaseRoute]:
    """The page's links are relative, so that it works behind any proxy. That takes a slash at the end."""
    return [Route(PATH, RedirectResponse(f".{PATH}/"), methods=["GET"]), Mount(PATH, page)]


def read_approvers(settings: ToolsetSettings) -> Approvers:
    try:
        return Approvers(settings.approvals, settings.server)
    except SettingError as error:
        raise settings.origin.located(error) from None
