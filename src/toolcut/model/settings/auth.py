"""The `auth` and `tls` sections."""

from typing import Literal

from msgspec import field

from toolcut.model.settings.base import Section


class AuthSettings(Section, frozen=True, kw_only=True):
    """Where one security scheme's credential comes from. `type` declares a scheme that the description lacks."""

    env: str | None = None
    prefix: str | None = None
    type: Literal["bearer", "basic", "header", "query", "cookie", "parameter", "oauth2"] | None = None
    name: str | None = None

    # The rest is for OAuth2.
    client_id: str | None = None
    client_secret_env: str | None = None
    refresh_token_env: str | None = None
    client_auth: Literal["basic", "body"] = "basic"
    scopes: list[str] | None = None
    parameters: dict[str, str] = field(default_factory=dict)
    """Sent along when access is first asked for, such as an `audience`."""
    token_url: str | None = None
    authorization_url: str | None = None
    device_url: str | None = None
    discovery_url: str | None = None

    def __post_init__(self) -> None:
        for key in ("token_url", "authorization_url", "device_url", "discovery_url"):
            if not (getattr(self, key) or "https://").startswith(("https://", "http://")):
                raise ValueError(f"`{key}` must be a whole URL, such as https://login.example.com/token")


class TlsSettings(Section, frozen=True, kw_only=True):
    """PEM files: a CA to trust beside the system's, and a client certificate with its key."""

    ca: str | None = None
    certificate: str | None = None
    key: str | None = None
