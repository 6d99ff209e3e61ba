"""File arguments: a name and content, given inline or as a path under the one allowed folder."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

from msgspec import Struct

from toolcut.wire.styles import checked_header

LARGEST_UPLOAD = 100_000_000
_CONTENT_KEYS = ("content", "content_base64", "path")


class Upload(Struct, frozen=True):
    filename: str
    content: bytes
    media_type: str | None


def read_upload(value: dict[str, Any] | str, fallback_name: str, folder: str | None) -> Upload:
    """Raises ValueError with a reason that the model can act on."""
    if isinstance(value, str):
        value = {"content": value}
    if sum(key in value for key in _CONTENT_KEYS) != 1:
        raise ValueError(f"needs exactly one of {', '.join(_CONTENT_KEYS if folder else _CONTENT_KEYS[:2])}")
    if "path" in value:
        content, fallback_name = _read_under(folder, value["path"]), Path(value["path"]).name
    elif "content_base64" in value:
        try:
            content = base64.b64decode("".join(value["content_base64"].split()), validate=True)
        except ValueError:
            raise ValueError("has a content_base64 that is not base64") from None
    else:
        content = value["content"].encode()
    filename = value.get("filename") or fallback_name
    media_type = value.get("media_type") or mimetypes.guess_type(filename)[0]
    return Upload(filename, content, media_type and checked_header(media_type))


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
