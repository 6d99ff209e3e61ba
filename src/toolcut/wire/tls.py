"""The TLS context that the `tls` section asks for."""

import hashlib
import ssl

from toolcut.common.errors import ToolcutError
from toolcut.model.settings.auth import TlsSettings


def tls_context(tls: TlsSettings) -> ssl.SSLContext:
    """Raises ToolcutError."""
    context = ssl.create_default_context()
    try:
        if tls.ca:
            context.load_verify_locations(tls.ca)
        if tls.certificate:
            context.load_cert_chain(tls.certificate, tls.key)
    except OSError as error:
        files = ", ".join(filter(None, (tls.ca, tls.certificate, tls.key)))
        raise ToolcutError(f"tls: cannot use {files}: {error.strerror or error}") from None
    if digest := tls.pinned_digest:
        _pin(context, digest)
    return context


def _pin(context: ssl.SSLContext, digest: bytes) -> None:
    """Trust one certificate, whatever its issuer, names and dates. aiohttp's own pin allows no client certificate."""

    class PinnedConnection(ssl.SSLObject):
        def do_handshake(self) -> None:
            super().do_handshake()
            if hashlib.sha256(self.getpeercert(binary_form=True) or b"").digest() != digest:
                error = ssl.SSLCertVerificationError()
                error.verify_message = "its certificate is not the one that tls.fingerprint names"
                raise error

    context.sslobject_class = PinnedConnection
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
