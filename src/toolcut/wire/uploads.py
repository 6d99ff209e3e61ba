"""File arguments: a name and content, given inline or as a path under the one allowed folder."""

import base64
import mimetypes
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from toolcut.common import jsontext
from toolcut.conventions.notation import regex
from toolcut.model.files import CONTENT_KEYS, FILE_ALIASES
from toolcut.wire.styles import checked_header

LARGEST_UPLOAD = 100_000_000
_URL_SAFE = str.maketrans("-_", "+/")
_LOCAL_PATH = regex(r"(file://|[A-Za-z]:\\|(~|\.\.?)?/)[^\n*]{1,300}\.\w{1,5}")
_DATA_URL = regex(r"data:([\w.+/-]*)(?:;[\w=-]+)*?;base64,")


class Upload(Struct, frozen=True):
    filename: str
    content: bytes
    media_type: str | None


def read_upload(value: dict[str, Any] | str, fallback_name: str, folder: str | None) -> Upload:
    """Raises ValueError with a reason that the model can act on."""
    value = _plain_keys(_from_text(value) if isinstance(value, str) else value)
    if sum(key in value for key in CONTENT_KEYS) != 1:
        raise ValueError(f"needs exactly one of {', '.join(CONTENT_KEYS if folder else CONTENT_KEYS[:2])}")
    if "path" in value:
        content, fallback_name = _read_under(folder, value["path"]), Path(value["path"]).name
    elif "content_base64" in value:
        try:
            digits = "".join(value["content_base64"].split()).rstrip("=")
            content = base64.b64decode(digits.translate(_URL_SAFE) + "=" * (-len(digits) % 4), validate=True)
        except ValueError:
            raise ValueError("has a content_base64 that is not base64") from None
    else:
        content = value["content"].encode()
    filename = value.get("filename") or fallback_name
    media_type = value.get("media_type") or mimetypes.guess_type(filename)[0]
    return Upload(filename, content, media_type and checked_header(media_type))


def _from_text(text: str) -> dict[str, str]:
    """Bare text is the content, unless it is the file argument as JSON text, a data URL or a mistaken path."""
    with suppress(ValueError, RecursionError):
        parsed = jsontext.decode(text)
        known = {*CONTENT_KEYS, *FILE_ALIASES, *FILE_ALIASES.values(), "encoding"}
        is_file = isinstance(parsed, dict) and parsed.keys() <= known and parsed.keys() & CONTENT_KEYS
        if is_file and all(isinstance(each, str) for each in parsed.values()):
            return dict(parsed)
    if _LOCAL_PATH.fullmatch(text):
        raise ValueError("looks like a path; give an object with the file's name and content")
    return {"content_base64" if _DATA_URL.match(text) else "content": text}


def _plain_keys(given: dict[str, str]) -> dict[str, str]:
    value = {FILE_ALIASES.get(key, key): text for key, text in given.items()}
    if any(map(value.get, CONTENT_KEYS)):
        # A model that fills every key leaves the others empty.
        value = {key: text for key, text in value.items() if text}
    if value.get("encoding") == "base64" and "content" in value:
        value.setdefault("content_base64", value.pop("content"))
    if start := _DATA_URL.match(value.get("content_base64", "")):
        value = {"media_type": start[1], **value, "content_base64": value["content_base64"][start.end() :]}
    return value


def _read_under(folder: str | None, relative: str) -> bytes:
    if folder is None:
        raise ValueError("gives a path, but the settings name no `files` folder; give the content instead")
    root = Path(folder).resolve()
    try:
        path = (root / relative).resolve()
        if not path.is_relative_to(root) or not path.is_file():
            raise ValueError("gives a path that is not a file in the allowed folder")
        if path.stat().st_size > LARGEST_UPLOAD:
            raise ValueError(f"names a file over {LARGEST_UPLOAD:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"names a file that cannot be read ({error.strerror})") from None
