"""Encrypting what the ledger holds of a call, for the holder of that call's credential."""

from toolcut.common.cipher import decrypt, encrypt
from toolcut.runtime.call import Call


def seal(call: Call, digest: str, content: bytes) -> bytes:
    """Encrypt for the holder of this call's credential. Reading the store is then not enough to see or change it."""
    return encrypt(_passphrase(call), digest, content)


def unseal(call: Call, digest: str, sealed: bytes) -> bytes:
    return decrypt(_passphrase(call), digest, sealed)


def _passphrase(call: Call) -> str:
    return f"plan {call.credentials.fingerprint}"
