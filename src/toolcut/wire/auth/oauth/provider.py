"""Where an API's tokens are issued, and asking there."""

import asyncio
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote_plus, urlencode, urljoin

from msgspec import Struct

from toolcut.common.clock import Clock
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Api, Scheme
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import AuthSettings
from toolcut.model.settings.server import is_loopback
from toolcut.wire.auth.redaction import Redactor, basic_credential
from toolcut.wire.content import read_content
from toolcut.wire.failures import failure
from toolcut.wire.protocols import Transport, codec_for
from toolcut.wire.urls import escaped, for_display, is_url, origin, same_origin

Flow = Literal["clientCredentials", "authorizationCode", "deviceAuthorization"]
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
_SECRET_FIELDS = ("client_secret", "refresh_token", "code", "code_verifier", "device_code")
_SECONDS = 20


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

    def scope(self, flow: Flow) -> dict[str, str]:
        """The `scope` field of a first request: the settings' scopes, or else all that the flow declares."""
        scopes = self.auth.scopes
        if scopes is None and flow in self._flows:
            scopes = list(self._flows[flow].get("scopes") or ())
        elif scopes is None and flow != "clientCredentials":
            scopes = [
                each for each in ("openid", "offline_access") if each in self._discovered.get("scopes_supported", ())
            ]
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
        """Post a form as `client`. A refusal has the provider's own code in `details["error"]`."""
        headers = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        if client.secret and self.auth.client_auth == "basic":
            headers["Authorization"] = f"Basic {basic_credential(client.pair)}"
        else:
            fields = {**fields, "client_id": client.id, "client_secret": client.secret}
        body = urlencode({name: value for name, value in fields.items() if value}).encode()
        reply = await self._exchange(Request("POST", url, headers, body), transport)
        answer = read_content(reply).data
        # GitHub refuses with HTTP 200.
        if reply.status < 300 and isinstance(answer, dict) and "error" not in answer:
            return answer
        redactor = Redactor([client.secret, client.pair, *(fields.get(name, "") for name in _SECRET_FIELDS)])
        cause = redactor.error(failure(redactor.reply(reply)))
        message = f"{for_display(url)} issued no token: {cause.message}"
        if cause.retryable:
            raise CallError(cause.code, message, retryable=True, retry_after=cause.retry_after)
        code = answer.get("error") if isinstance(answer, dict) else None
        raise CallError("AUTH_FAILED", message, details={"error": redactor.text(str(code))} if code else {})

    async def _discover(self, transport: Transport | None) -> dict[str, Any]:
        described = self._described_discovery
        if not self._discovered and (
            url := self.auth.discovery_url or (described and self._placed(described, "discovery_url"))
        ):
            reply = await self._exchange(Request("GET", escaped(url), {"Accept": "application/json"}), transport)
            found = read_content(reply).data
            if reply.status != 200 or not isinstance(found, dict):
                message = f"{for_display(url)} gave no provider metadata (HTTP {reply.status})."
                raise CallError("AUTH_FAILED", message, retryable=reply.status >= 500)
            self._discovered = found
        return self._discovered

    async def _exchange(self, request: Request, given: Transport | None) -> Reply:
        """One request. No redirect is followed, since it would take the client's secret along."""
        transport = given or codec_for("http").transport(self._settings)
        try:
            async with asyncio.timeout(_SECONDS) as limit:
                return await transport.send(None, request, limit.when() or 0)
        except TimeoutError:
            raise CallError("TIMEOUT", f"{for_display(request.url)} did not answer.", retryable=True) from None
        finally:
            if given is None:
                await transport.close()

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
