"""Encrypting what the ledger holds of a call, for the holder of that call's credential."""

from __future__ import annotations

import hashlib
import os
from typing import TYPE_CHECKING

from toolcut.runtime.call import Call

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


def seal(call: Call, digest: str, content: bytes) -> bytes:
    """Encrypt for the holder of this call's credential. Reading the store is then not enough to see or change it."""
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _cipher(call).encrypt(nonce, content, digest.encode())


def unseal(call: Call, digest: str, sealed: bytes) -> bytes:
    return _cipher(call).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], digest.encode())


def _cipher(call: Call) -> AESGCM:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hashlib.sha256(f"plan {call.credentials.fingerprint}".encode()).digest())
