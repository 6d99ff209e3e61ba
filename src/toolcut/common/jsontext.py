"""JSON text that keeps big integers and long decimals exact."""

import hashlib
import re
from decimal import Decimal
from typing import Any

import msgspec

from toolcut.common.turns import turns

_DIGITS_A_FLOAT_HOLDS = 15
# Splitting costs a pass over the text. Other threads wait for a piece after each of their system calls.
_LONGEST_WHOLE, _PIECE_BYTES = 1_000_000, 10_000
_DEEPEST_SPLIT = 5
# Splitting a list of numbers would take more memory than the numbers do.
_WORTH_SPLITTING = re.compile(rb'\s*(\{|\[\s*[\[{"])')


def exact_number(text: str) -> float | Decimal:
    """A float where that loses nothing, so that ordinary data stays plain Python; else a Decimal."""
    number = float(text)
    if len(text) <= _DIGITS_A_FLOAT_HOLDS and "e" not in text and "E" not in text:
        return number
    if repr(number) == text:
        return number
    exact = Decimal(text)
    return number if Decimal(repr(number)) == exact else exact


_decode_whole = msgspec.json.Decoder(float_hook=exact_number).decode
_split = msgspec.json.Decoder(list[msgspec.Raw] | dict[str, msgspec.Raw]).decode
encode = msgspec.json.Encoder(decimal_format="number").encode
_encode_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


def decode(text: bytes | str) -> Any:
    """Raises ValueError. Long bytes are decoded in pieces, between which other threads can run."""
    if len(text) <= _LONGEST_WHOLE or isinstance(text, str):
        return _decode_whole(text)
    return _decode_in_pieces(text, _DEEPEST_SPLIT)


def _decode_in_pieces(text: bytes | msgspec.Raw, depth: int) -> Any:
    if len(text) <= _LONGEST_WHOLE or not depth or not _WORTH_SPLITTING.match(memoryview(text)):
        return _decode_whole(text)
    children = _split(text)
    if isinstance(children, dict):
        return {key: _decode_in_pieces(child, depth - 1) for key, child in children.items()}
    count = _PIECE_BYTES * len(children) // len(text)
    if count <= 1:
        return [_decode_in_pieces(child, depth - 1) for child in children]
    items = []
    for start in range(0, len(children), count):
        items += _decode_whole(encode(children[start : start + count]))
        turns.make_way()
    return items


def dumps(value: Any) -> str:
    return encode(value).decode()


def digest(*parts: Any) -> str:
    """A fingerprint that ignores the order of keys."""
    return hashlib.sha256(_encode_sorted(parts)).hexdigest()[:40]


def as_list(value: Any) -> list[Any]:
    """`value` if it is a list, and otherwise a list of it alone."""
    return value if isinstance(value, list) else [value]
