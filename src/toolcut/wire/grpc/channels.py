"""Opening gRPC channels, and what goes into a call's metadata."""

import base64
import re
import ssl
from collections.abc import Mapping
from pathlib import Path

import grpc

from toolcut.common.errors import ToolcutError
from toolcut.common.version import VERSION
from toolcut.model.result import CallError
from toolcut.model.settings.auth import TlsSettings
from toolcut.wire.tls import tls_context
from toolcut.wire.urls import origin

_METADATA_KEY = re.compile(r"[0-9a-z_.-]+")
_LARGEST_MESSAGE = 2**31 - 1


def target_of(url: str) -> tuple[str, bool]:
    """`host:port`, and whether it speaks TLS. `http` and `https` mean the same as `grpc` and `grpcs`."""
    scheme, host, port = origin(url)
    is_secure = scheme in ("grpcs", "https")
    return f"{f'[{host}]' if ':' in host else host}:{port or (443 if is_secure else 80)}", is_secure


def metadata_of(headers: Mapping[str, str]) -> tuple[tuple[str, str | bytes], ...]:
    """The value of a `-bin` key is given in base64."""
    metadata: list[tuple[str, str | bytes]] = []
    for name, value in headers.items():
        key = name.lower()
        try:
            if not _METADATA_KEY.fullmatch(key) or not (value.isascii() and value.isprintable()):
                raise ValueError
            metadata.append((key, base64.b64decode(f"{value}==") if key.endswith("-bin") else value))
        except ValueError:
            message = f"The header '{name}' cannot be sent as gRPC metadata, which is printable ASCII."
            raise CallError("INTERNAL_ERROR", message, "Tell the user to correct the settings.") from None
    return tuple(metadata)


class Channels:
    def __init__(self, tls: TlsSettings, largest_reply: int) -> None:
        self._credentials = _credentials(tls)
        self._options = [
            ("grpc.primary_user_agent", f"toolcut/{VERSION}"),
            ("grpc.max_receive_message_length", min(largest_reply, _LARGEST_MESSAGE)),
            # Whether a call is sent again is the sender's decision, and never a service config's.
            ("grpc.enable_retries", 0),
            # A channel that shares its connections would inherit another's wait after a failed connect.
            ("grpc.use_local_subchannel_pool", 1),
        ]

    def open(self, url: str) -> grpc.aio.Channel:
        target, is_secure = target_of(url)
        if is_secure:
            return grpc.aio.secure_channel(f"dns:///{target}", self._credentials, self._options)
        return grpc.aio.insecure_channel(f"dns:///{target}", self._options)

    def blocking(self, url: str) -> grpc.Channel:
        target, is_secure = target_of(url)
        if is_secure:
            return grpc.secure_channel(f"dns:///{target}", self._credentials, self._options)
        return grpc.insecure_channel(f"dns:///{target}", self._options)


def _credentials(tls: TlsSettings) -> grpc.ChannelCredentials:
    if tls.fingerprint:
        raise ToolcutError("tls.fingerprint cannot be checked over gRPC; give the server's certificate as tls.ca")
    if tls == TlsSettings():
        return grpc.ssl_channel_credentials()
    system = "".join(map(ssl.DER_cert_to_PEM_cert, tls_context(tls).get_ca_certs(binary_form=True)))
    roots = f"{system}\n".encode() + Path(tls.ca).read_bytes() if tls.ca else None
    if not tls.certificate:
        return grpc.ssl_channel_credentials(roots)
    return grpc.ssl_channel_credentials(
        roots, Path(tls.key or tls.certificate).read_bytes(), Path(tls.certificate).read_bytes()
    )
