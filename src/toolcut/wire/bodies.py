"""Request bodies as bytes."""

import hashlib
import re
from collections.abc import Iterator
from email.message import Message
from typing import Any
from urllib.parse import quote, unquote

from toolcut.common import jsontext
from toolcut.common.jsontext import as_list
from toolcut.conventions.notation import regex
from toolcut.model.operation import Body, Part
from toolcut.wire.styles import TRESPASS, form_pairs, text_of, trespass
from toolcut.wire.uploads import read_upload

_OCTETS = "application/octet-stream"
_DISPOSITION_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\\": "%5C", "\0": "%00"})
_ESCAPED_TEXT = regex(r"(?:%[89A-F][0-9A-F])+")
_DELIMITER = regex(r"^--([\w'()+,./:=?-]{1,70})\r?$", re.ASCII | re.MULTILINE)
_PART_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


class BadPart(ValueError):
    """A body property that cannot be written."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(reason)
        self.name = name


def encode_body(body: Body, value: Any, folder: str | None) -> tuple[bytes, str]:
    """The bytes and their Content-Type."""
    if body.kind == "binary":
        upload = read_upload(value, "file", folder)
        return upload.content, _media_type(body.media_type, upload.media_type)
    if body.kind == "json":
        return jsontext.encode(value), body.media_type
    if body.kind == "multipart":
        if not isinstance(value, dict):
            raise ValueError("must be an object")
        return _multipart(body, value, folder)
    if body.kind == "form" and isinstance(value, dict):
        form = encode_form(body, value)
        return _ESCAPED_TEXT.sub(lambda run: quote(_in_charset(unquote(run[0]), body)), form).encode(), body.media_type
    return _in_charset(text_of(value), body), _with_boundary(body.media_type, text_of(value))


def _in_charset(text: str, body: Body) -> bytes:
    header = Message()
    header["Content-Type"] = body.media_type
    charset = header.get_content_charset("utf-8")
    try:
        return text.encode(charset)
    except LookupError:
        raise ValueError(f"cannot be written: the description asks for the unknown charset '{charset}'") from None
    except UnicodeEncodeError as error:
        raise ValueError(f"holds {text[error.start]!r}, which the API's charset {charset} lacks") from None


def _with_boundary(media_type: str, text: str) -> str:
    """A multipart body that is given as text names its own boundary, in its first delimiter."""
    delimiter = _DELIMITER.search(text) if media_type.lower().startswith("multipart/") else None
    if delimiter is None or re.search(rf'boundary="?{re.escape(delimiter[1])}"?\s*(;|$)', media_type):
        return media_type
    return f'{media_type.partition(";")[0]}; boundary="{delimiter[1]}"'


def _media_type(declared: str | None, own: str | None) -> str:
    """A description names one kind of image, say, but a JPEG must not be sent as a PNG."""
    if not declared or {"*", ","} & set(declared):
        return own or _OCTETS
    family = declared.partition("/")[0]
    return own if own and family in ("image", "audio", "video") and own.startswith(family) else declared


def encode_form(body: Body, value: dict[str, Any]) -> str:
    pairs = []
    for name, child in value.items():
        part = body.parts.get(name, Part())
        as_json = part.style is None and "json" in (part.media_type or "")
        own = form_pairs(name, jsontext.dumps(child) if as_json else child, part.style, part.explode)
        if isinstance(child, dict) and part.style == "form" and (other := trespass(own, name, [*value, *body.parts])):
            raise BadPart(name, TRESPASS.format(other))
        pairs += own
    return "&".join(pairs)


def _multipart(body: Body, value: dict[str, Any], folder: str | None) -> tuple[bytes, str]:
    # Files go last, because servers that stream an upload need its other fields first.
    names = sorted(value, key=lambda name: name in body.files)
    parts = [part for name in names for part in _parts(body, name, value[name], folder)]
    # A digest of the content cannot occur in it, and gives the same call the same bytes, which the ledger compares.
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:40]
    line = f"--{boundary}".encode()
    content = b"".join(line + b"\r\n" + part + b"\r\n" for part in parts) + line + b"--\r\n"
    return content, f"{body.media_type}; boundary={boundary}"


def _parts(body: Body, name: str, value: Any, folder: str | None) -> Iterator[bytes]:
    part = body.parts.get(name, Part())
    declared = part.media_type if part.media_type and not {"*", ","} & set(part.media_type) else None
    if isinstance(value, list) and name not in body.files:
        if "json" in (declared or "") and not any(isinstance(item, dict) for item in value):
            value = jsontext.dumps(value)
        elif not part.explode:
            value = _PART_DELIMITERS.get(part.style or "", ",").join(map(text_of, value))
    for item in as_list(value):
        if name in body.files and item is not None:
            try:
                upload = read_upload(item, name, folder)
            except ValueError as error:
                raise BadPart(name, str(error)) from None
            yield _part(name, upload.content, _media_type(declared, upload.media_type), upload.filename)
        else:
            nested_type = "application/json" if isinstance(item, dict | list) else None
            yield _part(name, text_of(item).encode(), declared or nested_type)


def _part(name: str, content: bytes, media_type: str | None, filename: str | None = None) -> bytes:
    head = f'Content-Disposition: form-data; name="{name.translate(_DISPOSITION_ESCAPES)}"'
    if filename is not None:
        head += f'; filename="{filename.translate(_DISPOSITION_ESCAPES)}"'
    if media_type:
        head += f"\r\nContent-Type: {media_type}"
    return head.encode() + b"\r\n\r\n" + content
