"""The `auth` and `tls` sections."""

import re
from typing import Any, Literal

from msgspec import field

from toolcut.model.settings.base import Section

_FINGERPRINT = re.compile(r"sha256:((?:[0-9a-f]{2}:?){32})", re.IGNORECASE)


class BasicSettings(Section, frozen=True, kw_only=True):
    """A user and a password that go as HTTP Basic."""

    username: str = ""
    password: str = ""


class SignInSettings(Section, frozen=True, kw_only=True):
    """The request that trades a password for a token or a session. `url` is resolved against the base URL."""

    url: str
    method: Literal["POST", "GET", "PUT"] = "POST"
    json: dict[str, Any] | None = None
    form: dict[str, str] | None = None
    basic: BasicSettings | None = None
    headers: dict[str, str] = field(default_factory=dict)
    token: str | None = None
    """JMESPath to the token in the reply."""
    token_header: str | None = None
    """The reply's header that holds the token."""
    expires_in: str | None = None
    """JMESPath to the token's lifetime in seconds."""

    def __post_init__(self) -> None:
        if self.json is not None and self.form is not None:
            raise ValueError("give one of `json` and `form`")
        if self.token and self.token_header:
            raise ValueError("give one of `token` and `token_header`")


class CsrfSettings(Section, frozen=True, kw_only=True):
    """The `header` that carries a session's CSRF value, and where that value comes from."""

    header: str
    cookie: str | None = None
    url: str | None = None
    """What is fetched for the value, after signing in."""
    token: str | None = None
    """JMESPath to the value, in a reply that is JSON."""

    def __post_init__(self) -> None:
        if self.cookie and self.token:
            raise ValueError("give one of `cookie` and `token`")


class AuthSettings(Section, frozen=True, kw_only=True):
    """Where one security scheme's credential comes from. `type` declares a scheme that the description lacks."""

    env: str | None = None
    prefix: str | None = None
    type: (
        Literal["bearer", "basic", "header", "query", "cookie", "parameter", "oauth2", "session", "aws_sigv4"] | None
    ) = None
    name: str | None = None
    sign_in: SignInSettings | None = None
    csrf: CsrfSettings | None = None
    command: list[str] | None = None
    """A program and its arguments. What it prints is the token."""

    # These are for AWS.
    service: str | None = None
    region: str | None = None

    # The rest is for OAuth2.
    client_id: str | None = None
    client_secret_env: str | None = None
    refresh_token_env: str | None = None
    username: str | None = None
    password_env: str | None = None
    client_auth: Literal["basic", "body"] | None = None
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
        if self.command is not None and not (self.command and self.command[0]):
            raise ValueError("`command` must name a program, as in [gcloud, auth, print-access-token]")
        if self.command and (self.sign_in or self.type == "session"):
            raise ValueError("`command` gives a token, so it goes with neither `sign_in` nor a session")
        if self.type == "session" and not (self.sign_in or self.csrf):
            raise ValueError("a session needs `sign_in`, `csrf` or both")
        if self.type == "aws_sigv4" and (not self.service or self.sign_in or self.command):
            raise ValueError("`aws_sigv4` needs a `service`, such as s3, and takes no `sign_in` or `command`")
        if self.type != "aws_sigv4" and (self.service or self.region):
            raise ValueError("`service` and `region` need `type: aws_sigv4`")


class TlsSettings(Section, frozen=True, kw_only=True):
    """PEM files: a CA to trust beside the system's, and a client certificate with its key."""

    ca: str | None = None
    certificate: str | None = None
    key: str | None = None
    fingerprint: str | None = None
    """The one certificate that the API may show, whoever signed it."""

    def __post_init__(self) -> None:
        if self.fingerprint is not None and not _FINGERPRINT.fullmatch(self.fingerprint):
            raise ValueError("write `fingerprint` as sha256: and 64 hex digits, with or without colons")

    @property
    def pinned_digest(self) -> bytes | None:
        return bytes.fromhex(self.fingerprint.partition(":")[2].replace(":", "")) if self.fingerprint else None
