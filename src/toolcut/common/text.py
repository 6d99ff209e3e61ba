"""Bytes as text."""

from pathlib import Path

from toolcut.common.errors import ToolcutError


def decode_text(content: bytes, stated_encoding: str | None = None) -> str:
    """By the stated encoding, a byte order mark or a declaration; else as UTF-8; else as it seems to be."""
    from bs4.dammit import UnicodeDammit

    stated = [stated_encoding] if stated_encoding else []
    return (UnicodeDammit(content, stated, user_encodings=["utf-8"]).unicode_markup or "") if content else ""


def read_script(path: str | Path) -> str:
    """The text of a script file. Raises ToolcutError."""
    try:
        return decode_script(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise ToolcutError(f"{path}: cannot be read: {error.strerror}") from None


def decode_script(content: bytes, name: str) -> str:
    """UTF-8 only, as for Python itself: a wrong guess would write other letters to the API. Raises ToolcutError."""
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ToolcutError(f"{name}:{line}: this is not UTF-8. Save the script as UTF-8.") from None
