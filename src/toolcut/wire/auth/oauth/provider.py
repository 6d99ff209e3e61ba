"""Where an API's tokens are issued, and asking there."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote_plus, urlencode, urljoin

from msgspec import Struct

from toolcut.common.clock import Clock
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Api, Operation, Scheme
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import AuthSettings
from toolcut.model.settings.server import is_loopback
from toolcut.wire.auth.exchange import exchange, find_outage, read_answer
from toolcut.wire.auth.oauth.scopes import list_needed_scopes
from toolcut.wire.auth.redaction import basic_credential
from toolcut.wire.auth.renewal import PasswordRefused
from toolcut.wire.protocols import Transport
from toolcut.wire.urls import escaped, for_display, is_url, origin, same_origin

Flow = Literal["clientCredentials", "authorizationCode", "deviceAuthorization", "password"]
Endpoint = Literal["token_url", "authorization_url", "device_url"]

_DESCRIBED_AS = {
    "token_url": "tokenUrl",
    "authorization_url": "authorizationUrl",
    "device_url": "deviceAuthorizationUrl",
}
_DISCOVERED_AS = {
    "token_url": "token_endpoint",
    "authorization_url": "authorization_endpoint",
    "device_url": "device_authorization_endpoint",
}
_SAYS_BUSY = ("temporarily_unavailable", "server_error")
_SIGN_IN_SCOPES = ("openid", "offline_access")
# The standard error codes, which are all that is ever told of a token endpoint's reply, with what to check for each.
_TO_CHECK = {
    "invalid_client": "the client's id and secret, and auth.{scheme}.client_auth",
    "unauthorized_client": "that the provider allows this client this grant",
    "unsupported_grant_type": "that the provider allows this client this grant",
    "invalid_grant": "that the password or the refresh token for {scheme} is still valid",
    "invalid_scope": "auth.{scheme}.scopes",
    "invalid_target": "`resource` in auth.{scheme}.parameters",
    "invalid_request": "auth.{scheme}.parameters, scopes and client_auth",
    "access_denied": "that this account may use the application",
    "expired_token": "the code, and to sign in again",
    "authorization_pending": "the code",
    "slow_down": "the code",
}


class Client(Struct, frozen=True):
    """An application that is registered with the provider. A public one has no secret."""

    id: str
    secret: str = ""

    @property
    def pair(self) -> str:
        """`id:secret` for HTTP Basic, each form-encoded first as RFC 6749 says."""
        return f"{quote_plus(self.id)}:{quote_plus(self.secret)}"


class Provider:
    """The authorization server of one security scheme. Its methods raise CallError."""

    def __init__(self, scheme: Scheme, api: Api, settings: Settings, clock: Clock) -> None:
        self.clock = clock
        self.name = scheme.name
        self.auth = settings.auth.get(scheme.name, AuthSettings())
        self._flows = {name: flow for name, flow in scheme.flows.items() if isinstance(flow, dict)}
        self._described_discovery: str | None = scheme.flows.get("discovery")
        self._discovered: dict[str, Any] = {}
        self._api = api
        self._settings = settings
        self.list_operations: Callable[[], Iterable[Operation]] = lambda: api.operations
        """Gives the operations that tokens are for."""

    @cached_property
    def audience(self) -> list[str]:
        """The servers that this scheme's tokens are sent to. A stored token is bound to them."""
        return [self._settings.base_url.rstrip("/")] if self._settings.base_url else sorted(self._described_servers)

    @property
    def serves_clients(self) -> bool:
        """Whether a client's own secret may get a token, with no person signing in."""
        if self.auth.authorization_url or self.auth.device_url:
            return False
        return "clientCredentials" in self._flows or not self._flows or bool(self.auth.token_url)

    @property
    def serves_people(self) -> bool:
        """Whether `toolcut login` has a flow to run."""
        if self.auth.authorization_url or self.auth.device_url or self.auth.discovery_url or self._described_discovery:
            return True
        return bool(self._flows.keys() & {"authorizationCode", "deviceAuthorization"})

    @property
    def prefers_password(self) -> bool:
        """Whether the password grant is the one to ask the user for."""
        is_only_way = "password" in self._flows and "clientCredentials" not in self._flows and not self.serves_people
        return is_only_way or bool(self.auth.username or self.auth.password_env)

    def scope(self, flow: Flow) -> dict[str, str]:
        """The `scope` field of a first request: the settings' scopes, or else those that the operations name."""
        scopes = self._choose_scopes(flow) if self.auth.scopes is None else self.auth.scopes
        return {"scope": " ".join(scopes)} if scopes else {}

    async def find(self, endpoint: Endpoint, flow: Flow, transport: Transport | None = None) -> str | None:
        """An endpoint's URL from the settings, the description or the provider's own metadata."""
        if stated := getattr(self.auth, endpoint):
            return escaped(stated)
        flows = () if self.auth.discovery_url else (self._flows.get(flow, {}), *self._flows.values())
        if described := next(filter(None, (each.get(_DESCRIBED_AS[endpoint]) for each in flows)), None):
            return self._placed(str(described), endpoint)
        discovered = (await self._discover(transport)).get(_DISCOVERED_AS[endpoint])
        return self._encrypted(discovered, endpoint) if isinstance(discovered, str) else None

    async def require(self, endpoint: Endpoint, flow: Flow, transport: Transport | None = None) -> str:
        if url := await self.find(endpoint, flow, transport):
            return url
        raise self._needs(endpoint, f"No {endpoint.replace('_url', ' URL')} is known for {self.name}.")

    async def refresh_url(self, flow: Flow, transport: Transport | None = None) -> str:
        described = self._flows.get(flow, {}).get("refreshUrl")
        if described and not (self.auth.token_url or self.auth.discovery_url):
            return self._placed(str(described), "token_url")
        return await self.require("token_url", flow, transport)

    async def ask(
        self, url: str, client: Client, fields: dict[str, str], transport: Transport | None = None
    ) -> dict[str, Any]:
        """Post a form as `client`. A refusal has the provider's code in `details["error"]`, if it is a standard one."""
        headers = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        # RFC 8707 wants the resource in every request for a token, and not only in the first.
        fields = {"resource": self.auth.parameters.get("resource", ""), **fields}
        if client.secret and await self._choose_client_auth(transport) == "basic":
            headers["Authorization"] = f"Basic {basic_credential(client.pair)}"
        else:
            fields = {**fields, "client_id": client.id, "client_secret": client.secret}
        body = urlencode({name: value for name, value in fields.items() if value}).encode()
        reply = await exchange(Request("POST", url, headers, body), self._settings, transport)
        answer = read_answer(reply)
        answer = answer if isinstance(answer, dict) else {}
        is_password = fields.get("grant_type") == "password"
        # GitHub refuses with HTTP 200.
        if reply.status < 300 and answer and not answer.get("error") and ("access_token" in answer or not is_password):
            return answer
        raise self._explain_refusal(url, reply, str(answer.get("error")), is_password)

    def _explain_refusal(self, url: str, reply: Reply, code: str, is_password: bool) -> CallError:
        is_standard = code in _TO_CHECK
        message = f"{for_display(url)} issued no token (HTTP {reply.status}{f', {code}' if is_standard else ''})."
        if not (is_password and reply.status == 500) and (outage := find_outage(reply, message)):
            return outage
        if code in _SAYS_BUSY:
            return CallError("UPSTREAM_ERROR", message, retryable=True)
        to_check = _TO_CHECK.get(code, "the credentials for {scheme}, and auth.{scheme}.token_url")
        fix = f"Ask the user to check {to_check.format(scheme=self.name)}."
        if is_password and reply.status < 500 and reply.status not in (404, 405):
            return PasswordRefused(message, fix)
        return CallError("AUTH_FAILED", message, f"{fix} Do not retry.", details={"error": code} if is_standard else {})

    def _choose_scopes(self, flow: Flow) -> list[str]:
        declared = {name: list(each.get("scopes") or ()) for name, each in self._flows.items()}
        offered = declared.get(flow, [])
        needed = list_needed_scopes(self._api, self.list_operations(), self.name)
        if needed is None:
            return offered
        # One scheme may have some scopes for people and others for clients.
        of_other_flows = {scope for scopes in declared.values() for scope in scopes}.difference(offered)
        scopes = [each for each in needed if not (offered and each in of_other_flows)]
        if flow != "clientCredentials":
            supported = offered if flow in declared else self._discovered.get("scopes_supported") or ()
            scopes += [each for each in _SIGN_IN_SCOPES if each in supported and each not in scopes]
        return scopes

    async def _choose_client_auth(self, transport: Transport | None) -> str:
        if self.auth.client_auth:
            return self.auth.client_auth
        methods = None
        if self.auth.discovery_url or not self.auth.token_url:
            with suppress(CallError):  # The endpoint is known already, so its metadata is not a must.
                methods = (await self._discover(transport)).get("token_endpoint_auth_methods_supported")
        if isinstance(methods, list) and "client_secret_post" in methods and "client_secret_basic" not in methods:
            return "body"
        return "basic"

    async def _discover(self, transport: Transport | None) -> dict[str, Any]:
        described = self._described_discovery
        if not self._discovered and (
            url := self.auth.discovery_url or (described and self._placed(described, "discovery_url"))
        ):
            request = Request("GET", escaped(url), {"Accept": "application/json"})
            reply = await exchange(request, self._settings, transport)
            found = read_answer(reply)
            if reply.status != 200 or not isinstance(found, dict):
                message = f"{for_display(url)} gave no provider metadata (HTTP {reply.status})."
                raise self._needs("discovery_url", message).replace(retryable=reply.status >= 500)
            self._discovered = found
        return self._discovered

    @cached_property
    def _described_servers(self) -> list[str]:
        return list(dict.fromkeys(each.server.rstrip("/") for each in self._api.operations if each.server))

    def _placed(self, url: str, setting: str) -> str:
        """A described URL, given `base_url`. One deployment's secret must not go to another's provider."""
        base, servers = self._settings.base_url, self._described_servers
        if not is_url(url):
            url = urljoin(f"{next(iter(self.audience), '')}/", url)
        elif base and servers and not any(same_origin(base, server) for server in (*servers, url)):
            if home := next((server for server in servers if same_origin(url, server)), None):
                is_inside = url.startswith(f"{home}/")
                url = base.rstrip("/") + url[len(home) :] if is_inside else urljoin(base, "/" + url.split("/", 3)[-1])
            elif _host(url) != _host(base):
                message = f"base_url moves the API, so {for_display(url)} may be another deployment's provider."
                raise self._needs(setting, message)
        return self._encrypted(url, setting)

    def _encrypted(self, url: str, setting: str) -> str:
        """Plain HTTP is used only where the user has chosen it already, or where it stays on this machine."""
        chosen = (*self.audience, self.auth.discovery_url or "")
        is_plain = url.startswith("http://")
        if url.startswith("https://") or (
            is_plain and (is_loopback(_host(url)) or any(same_origin(url, each) for each in chosen))
        ):
            return escaped(url)
        raise self._needs(setting, f"'{url.partition('?')[0]}' is not an https URL, so no secret is sent there.")

    def _needs(self, setting: str, message: str) -> CallError:
        return CallError("AUTH_FAILED", message, f"Set auth.{self.name}.{setting} in toolcut.yaml.")


def _host(url: str) -> str | None:
    try:
        return origin(url)[1]
    except ValueError:
        return None
