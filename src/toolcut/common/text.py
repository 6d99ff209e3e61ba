"""Bytes as text."""


def decode_text(content: bytes, stated_encoding: str | None = None) -> str:
    """By the stated encoding, a byte order mark or a declaration; else as UTF-8; else as it seems to be."""
    from bs4.dammit import UnicodeDammit

    stated = [stated_encoding] if stated_encoding else []
    return (UnicodeDammit(content, stated, user_encodings=["utf-8"]).unicode_markup or "") if content else ""
