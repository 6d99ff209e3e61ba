"""Reading a reply's bytes as JSON, text or binary, whatever its description promised."""

import codecs
import json
import re
from typing import Any

from toolcut.common import jsontext
from toolcut.common.collector import collector_paused
from toolcut.model.message import Payload, Reply
from toolcut.wire.streams import STREAMS, read_stream

_CHARSET = re.compile(r"charset=\"?([\w-]+)", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNFINISHED = "The stream had not ended. These are its first entries."
_NEVER_TEXT = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/gzip")


def read_content(reply: Reply, *, promises_json: bool = False) -> Payload:
    """`promises_json` is the description's word, for the many servers that label their JSON as text."""
    media_type = reply.media_type
    if media_type in STREAMS and reply.status < 300:
        entries = read_stream(reply.body.decode("utf-8-sig", "replace"), media_type, cut_short=reply.cut_short)
        return Payload("json", entries, reply, (_UNFINISHED,) if reply.cut_short else ())
    if not reply.body:
        return Payload("empty", None, reply)
    if "json" in media_type or not media_type or promises_json:
        try:
            return Payload("json", _json(reply), reply)
        except (ValueError, RecursionError):
            pass  # A reply that breaks its own media type is still the API's answer.
    text = None if media_type.startswith(_NEVER_TEXT) and "xml" not in media_type else _text(reply)
    return Payload("binary", reply.body, reply) if text is None else Payload("text", text, reply)


@collector_paused()
def _json(reply: Reply) -> Any:
    """Also JSON with NaN, half an emoji or another charset, which as text would escape masking and `fields`."""
    try:
        return jsontext.decode(reply.body.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        text = (_text(reply) or reply.body.decode(errors="replace")).removeprefix("\ufeff")
    data = json.loads(text, parse_float=jsontext.exact_number, parse_constant=str, strict=False)
    return _encodable(data)


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_encodable(key): _encodable(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value


def _text(reply: Reply) -> str | None:
    charset = _CHARSET.search(reply.headers.get("content-type", ""))
    try:
        text = reply.body.decode(charset[1] if charset else "utf-8")
    except (UnicodeError, LookupError):
        return None
    return None if "\0" in text else text
