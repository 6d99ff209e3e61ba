"""Finding the marks for masked or shortened text where an argument holds them in an encoding."""

import base64
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from toolcut.common.marks import MARK_START
from toolcut.conventions.notation import Scanner, regex


class _Encoding(NamedTuple):
    encode: Callable[[bytes], bytes]
    block: int
    """How many bytes it encodes together."""


_BASE64 = [_Encoding(base64.b64encode, 3), _Encoding(base64.urlsafe_b64encode, 3)]
_ENCODINGS = [
    *_BASE64,
    _Encoding(base64.b32encode, 5),
    _Encoding(base64.b16encode, 1),
    _Encoding(lambda content: content.hex().encode(), 1),
]
_BASE85 = [_Encoding(base64.a85encode, 4), _Encoding(base64.b85encode, 4)]
# A URL, HTML, JSON or a mail may escape the mark's signs, and leaves its words.
_ESCAPED = r"(?:toolcut|TOOLCUT)(?:%(?:25)*3[Aa]|&#0*58;|&#[Xx]0*3[Aa];|&colon;|\\u003[Aa]|\\x3[Aa]|=3A|\\?:)"
_WORDS = "(?:masked|MASKED|cut|CUT)"
# Encoded text is often wrapped, and may then be put into JSON or a URL.
_LINE_END = regex(r"(?:[\r\n]|\\[rn]|%0[AD])[ \t]*")
_MARKS = (f"{MARK_START}masked]", f"{MARK_START}cut ")
_SHORTEST = 12


def holds_encoded_mark(text: str) -> bool:
    """In base64, base32, base85, hex or escapes, and in base64 of those. Compressed text cannot be told."""
    return len(text) >= _SHORTEST and _compile_spellings().finds(_LINE_END.sub("", text))


@cache
def _compile_spellings() -> Scanner:
    """What a mark becomes is looked for, so that a large upload need not be decoded."""
    marks = [mark.encode() for mark in _MARKS]
    once = _encode_all(marks, _ENCODINGS)
    escaped = [mark.replace(b":", b"%3A")[1:-1] for mark in marks]
    wide = [mark.encode("utf-16-le")[:-1] for mark in _MARKS]
    spellings = once | _encode_all(marks, _BASE85) | _encode_all([*once, *escaped, *wide], _BASE64)
    return Scanner(_ESCAPED + _WORDS, *sorted(map(_write_pattern, spellings)))


def _encode_all(texts: Iterable[bytes], encodings: list[_Encoding]) -> set[bytes]:
    """For each place that a text may have in a block, the encoding of the blocks that it fills."""
    spellings = set()
    for text in texts:
        for encode, block in encodings:
            for start in range(block):
                end = len(text) - (len(text) - start) % block
                spellings.add(encode(text[start:end]))
    return spellings


def _write_pattern(spelling: bytes) -> str:
    """A sign may be escaped for a URL."""
    return "".join(each if each.isalnum() else f"(?:\\x{ord(each):02x}|%{ord(each):02X})" for each in spelling.decode())
