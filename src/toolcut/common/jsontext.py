"""JSON text that keeps big integers and long decimals exact."""

import hashlib
from decimal import Decimal
from typing import Any

import msgspec

_DIGITS_A_FLOAT_HOLDS = 15


def exact_number(text: str) -> float | Decimal:
    """A float where that loses nothing, so that ordinary data stays plain Python; else a Decimal."""
    number = float(text)
    if len(text) <= _DIGITS_A_FLOAT_HOLDS and "e" not in text and "E" not in text:
        return number
    if repr(number) == text:
        return number
    exact = Decimal(text)
    return number if Decimal(repr(number)) == exact else exact


decode = msgspec.json.Decoder(float_hook=exact_number).decode
encode = msgspec.json.Encoder(decimal_format="number").encode
_encode_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


def dumps(value: Any) -> str:
    return encode(value).decode()


def digest(*parts: Any) -> str:
    """A fingerprint that ignores the order of keys."""
    return hashlib.sha256(_encode_sorted(parts)).hexdigest()[:40]


def as_list(value: Any) -> list[Any]:
    """`value` if it is a list, and otherwise a list of it alone."""
    return value if isinstance(value, list) else [value]
