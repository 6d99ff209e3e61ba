"""Reading a reply's bytes as JSON, text or binary."""

import codecs
import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.text import decode_text
from toolcut.conventions.notation import regex
from toolcut.model.message import Payload, Reply, media_type_of
from toolcut.wire.streams import STREAMS, read_stream

_CHARSET = regex(r"charset=\"?([\w-]+)", re.IGNORECASE)
_SURROGATE = regex("[\ud800-\udfff]")
_UNFINISHED = "The stream had not ended. These are its first entries."
_NEVER_TEXT = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/gzip")
_TEXT_TYPE = regex(r"^text/|json|xml$|yaml|csv|javascript")


def with_utf8_text(reply: Reply) -> Reply:
    """A reply that is labelled as text, in UTF-8. It comes before redaction, which looks for UTF-8."""
    media_type, charset = _read_content_type(reply.headers.get("content-type", ""))
    is_plain_json = media_type.endswith("json") and b"\0" not in reply.body[:4]
    if (is_plain_json and charset in (None, "utf-8")) or not _TEXT_TYPE.search(media_type):
        return reply
    return replace(reply, body=decode_text(reply.body, charset).encode(errors="replace"))


@lru_cache(maxsize=256)
def _read_content_type(header: str) -> tuple[str, str | None]:
    """Its media type and its charset."""
    charset = _CHARSET.search(header)
    return media_type_of(header), charset[1].lower() if charset else None


def read_content(reply: Reply, *, promises_json: bool = False) -> Payload:
    """`promises_json` is the description's word, for the many servers that label their JSON as text."""
    media_type = reply.media_type
    if media_type in STREAMS and reply.status < 300:
        entries = read_stream(reply.body.decode("utf-8-sig", "replace"), media_type, cut_short=reply.cut_short)
        return Payload("json", entries, reply, (_UNFINISHED,) if reply.cut_short else ())
    if not reply.body:
        return Payload("empty", None, reply)
    if "json" in media_type or not media_type or promises_json:
        with suppress(ValueError, RecursionError):
            return Payload("json", _decode_leniently(reply.body), reply)
    if b"\0" not in reply.body and ("xml" in media_type or not media_type.startswith(_NEVER_TEXT)):
        with suppress(UnicodeError):
            return Payload("text", reply.body.decode(), reply)
    return Payload("binary", reply.body, reply)


def _decode_leniently(body: bytes) -> Any:
    """Also JSON with NaN or half an emoji, which as text would escape masking and `fields`."""
    try:
        return jsontext.decode(body.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        text = body.decode("utf-8-sig", "replace")
    data = json.loads(text, parse_float=jsontext.exact_number, parse_constant=str, strict=False)
    return _encodable(data)


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_encodable(key): _encodable(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value
