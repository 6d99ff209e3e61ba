"""From an MCP request to the tools that its caller may use, and the context of their calls."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mcp.server import ServerRequestContext
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken

from toolcut.common import jsontext
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.settings.server import CallerSettings, ServerSettings
from toolcut.model.staged import LOCAL_USER
from toolcut.toolset import Toolset, ToolsetSettings
from toolcut.wire.auth.callers import REQUEST_HEADERS

Request = ServerRequestContext[Any]

_UNLISTED = CallerSettings()


class Caller(NamedTuple):
    toolset: Toolset
    context: Mapping[str, Any]

    @property
    def name(self) -> str:
        return str(self.context.get("user") or self.context.get(LOCAL_USER) or "")

    def digest(self, *parts: Any) -> str:
        """A fingerprint of who calls and of `parts`, to which something stored can be bound."""
        identity = {key: str(value) for key, value in self.context.items() if key != REQUEST_HEADERS}
        return jsontext.digest(self.toolset.scope, identity, *parts)


class Callers:
    def __init__(self, toolset: Toolset, context: Mapping[str, Any] | None) -> None:
        if toolset.settings.server_fault:
            raise toolset.settings.server_fault
        self.settings = toolset.settings.server
        self._anonymous = Caller(toolset, context or {})
        self._headers = toolset.settings.request_headers
        self._views = {scope: _view(toolset, scope, path) for path, scope in _named_scopes(self.settings).items()}

    def of(self, request: Request) -> Caller:
        if request.request is None:
            return self._anonymous
        user = request.request.scope.get("user")
        toolset, context = self._verified(user.access_token) if isinstance(user, AuthenticatedUser) else self._anonymous
        if self._headers:
            sent = request.request.headers
            context = {**context, REQUEST_HEADERS: {name: sent[name] for name in self._headers if name in sent}}
        return Caller(toolset, context)

    def _verified(self, token: AccessToken) -> Caller:
        user, jwt, claims = _name_user(token), self.settings.jwt, token.claims
        listed = self.settings.callers.get(user, _UNLISTED)
        scope, context = listed.scope, dict(self._anonymous.context)
        if jwt and claims:
            # A missing claim gives None, which refuses a call that binds it, and not the server's own value.
            context |= {key: claims.get(claim) for key, claim in jwt.context.items()}
            scope = scope or next((ours for theirs, ours in jwt.scopes.items() if theirs in token.scopes), None)
        toolset = self._views[scope] if scope else self._anonymous.toolset
        return Caller(toolset, {**context, **listed.context, "user": user})


def name_caller(connection: Mapping[str, Any]) -> str:
    """The verified name behind an ASGI scope. Without authentication, everyone has the empty name."""
    user = connection.get("user")
    return _name_user(user.access_token) if isinstance(user, AuthenticatedUser) else ""


def _name_user(token: AccessToken) -> str:
    return token.subject or token.client_id


def _named_scopes(settings: ServerSettings) -> dict[tuple[str, ...], str]:
    named = {("callers", name, "scope"): each.scope for name, each in settings.callers.items()}
    named |= {("jwt", "scopes", theirs): ours for theirs, ours in (settings.jwt.scopes if settings.jwt else {}).items()}
    return {path: scope for path, scope in named.items() if scope}


def _view(toolset: Toolset, scope: str, path: tuple[str, ...]) -> Toolset:
    try:
        return toolset.scoped(scope)
    except ToolcutError as error:
        raise located(toolset.settings, path, str(error)) from None


def located(settings: ToolsetSettings, path: tuple[str, ...], message: str) -> ToolcutError:
    """An error at a key of the `server` section."""
    return settings.origin.located(SettingError(("server", *path), message))
