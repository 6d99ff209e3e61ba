"""The `server` section."""

import re
from functools import lru_cache
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, field

from toolcut.model.settings.base import Count, Section

SHARED_TOKEN_VARIABLE = "TOOLCUT_SERVER_TOKEN"
SHORTEST_TOKEN = 16

_HEADER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
# These carry the caller's MCP token or session, or describe the hop to this server.
_NEVER_PASSED_ON = re.compile(
    r"authorization|cookie|host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect"
    r"|(content|proxy|mcp)-.*",
    re.IGNORECASE,
)


class CallerSettings(Section, frozen=True, kw_only=True):
    """One caller. `token_env` names the variable that holds their bearer token; a JWT's user needs none."""

    token_env: str | None = None
    scope: str | None = None
    context: dict[str, str | int] = field(default_factory=dict)


class JwtSettings(Section, frozen=True, kw_only=True):
    """Access tokens from an OAuth provider, checked against `jwks_url` or the key in the variable `key_env`."""

    issuer: str
    audience: str | None = None
    jwks_url: str | None = None
    key_env: str | None = None
    user_claim: str = "sub"
    required_scopes: list[str] = field(default_factory=list)
    scopes: dict[str, str] = field(default_factory=dict)
    """From an OAuth scope to one of the toolset's. The first that a token has decides."""
    context: dict[str, str] = field(default_factory=dict)
    """From a context key to the claim that fills it."""

    def __post_init__(self) -> None:
        if (self.jwks_url is None) == (self.key_env is None):
            raise ValueError("give one of `jwks_url` and `key_env`")
        check_url("issuer", self.issuer)
        if self.jwks_url:
            check_url("jwks_url", self.jwks_url)


class CallerCredential(Section, frozen=True, kw_only=True):
    """Where callers' own credentials for one security scheme are: a variable for each user, or a request header."""

    variables: dict[str, str] = field(default_factory=dict)
    header: str | None = None

    def __post_init__(self) -> None:
        if self.header is not None:
            _check_header(self.header)


class ServerSettings(Section, frozen=True, kw_only=True):
    """How `toolcut serve` offers the toolset."""

    elicit: bool = True
    structured: bool | None = None
    """Whether results have `structuredContent`. By default, those do that no client would misread for it."""
    resource_templates: bool = False
    reload: bool = True
    url: str | None = None
    origins: list[str] = field(default_factory=list)
    callers: dict[str, CallerSettings] = field(default_factory=dict)
    jwt: JwtSettings | None = None
    credentials: dict[str, CallerCredential] = field(default_factory=dict)
    forward_headers: list[str] = field(default_factory=list)
    body_bytes: Count = 4 * 1024 * 1024
    rate: Annotated[float, Meta(gt=0)] | None = None
    sessions: bool | None = None
    sessions_per_caller: Count = 200

    def __post_init__(self) -> None:
        if self.url:
            check_url("url", self.url)
        elif self.jwt:
            raise ValueError("`jwt` needs `url`, the address at which clients reach this server")
        for name in self.forward_headers:
            _check_header(name)
        for origin in self.origins:
            if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/*\s]+", origin):
                raise ValueError(f"write the origin '{origin}' as SCHEME://HOST[:PORT], with no path and no wildcard")


@lru_cache(maxsize=256)
def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address((host or "").removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def check_url(key: str, url: str) -> None:
    parts = urlsplit(url)
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname)))):
        raise ValueError(f"`{key}` must be an https URL, or an http URL on loopback")


def _check_header(name: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError(f"'{name}' is not a header's name")
    if _NEVER_PASSED_ON.fullmatch(name.replace("_", "-")):
        raise ValueError(f"the header {name} belongs to the caller's MCP request, and is never passed to the API")
