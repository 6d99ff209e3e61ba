"""The `auth` and `tls` sections."""

from typing import Literal

from toolcut.model.settings.base import Section


class AuthSettings(Section, frozen=True, kw_only=True):
    """Where one security scheme's credential comes from. `type` declares a scheme that the description lacks."""

    env: str | None = None
    prefix: str | None = None
    type: Literal["bearer", "basic", "header", "query", "cookie", "parameter", "oauth2"] | None = None
    name: str | None = None


class TlsSettings(Section, frozen=True, kw_only=True):
    """PEM files: a CA to trust beside the system's, and a client certificate with its key."""

    ca: str | None = None
    certificate: str | None = None
    key: str | None = None
