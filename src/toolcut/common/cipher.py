"""Authenticated encryption under a key that is derived from a passphrase of high entropy."""

from __future__ import annotations

import hashlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


def encrypt(passphrase: str, label: str, content: bytes) -> bytes:
    """`label` is not hidden, and decrypting needs the same one."""
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _cipher(passphrase).encrypt(nonce, content, label.encode())


def decrypt(passphrase: str, label: str, encrypted: bytes) -> bytes:
    return _cipher(passphrase).decrypt(encrypted[:_NONCE_BYTES], encrypted[_NONCE_BYTES:], label.encode())


def _cipher(passphrase: str) -> AESGCM:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hashlib.sha256(passphrase.encode()).digest())
