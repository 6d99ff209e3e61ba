"""Encrypting what the ledger holds of a call, for the holder of that call's credential."""

from toolcut.common.cipher import decrypt, encrypt
from toolcut.common.jsontext import digest
from toolcut.runtime.call import Call


def seal(call: Call, label: str, content: bytes) -> bytes:
    """Encrypt for the holder of this call's credential. Reading the store is then not enough to see or change it."""
    return encrypt(_passphrase(call), label, content)


def unseal(call: Call, label: str, sealed: bytes) -> bytes:
    return decrypt(_passphrase(call), label, sealed)


def _passphrase(call: Call) -> str:
    return f"plan {call.seal_key or call.credentials.fingerprint}"


def identify_reach(script: Call) -> str:
    """Tells whether a plan was staged by the same caller, with the same credentials, on every API."""
    return digest("reach", script.seal_key)
