"""Reading a reply's bytes as JSON, text or binary, whatever its description promised."""

import codecs
import re

from toolcut.model import jsontext
from toolcut.model.message import Payload, Reply
from toolcut.wire.streams import STREAMS, read_stream

_CHARSET = re.compile(r"charset=\"?([\w-]+)", re.IGNORECASE)
_UNFINISHED = "The stream had not ended. These are its first entries."
_NEVER_TEXT = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/gzip")


def read_content(reply: Reply) -> Payload:
    media_type = reply.media_type
    if media_type in STREAMS and reply.status < 300:
        entries = read_stream(reply.body.decode("utf-8-sig", "replace"), media_type, cut_short=reply.cut_short)
        return Payload("json", entries, reply, (_UNFINISHED,) * reply.cut_short)
    if not reply.body:
        return Payload("empty", None, reply)
    if "json" in media_type or not media_type:
        try:
            return Payload("json", jsontext.decode(reply.body.removeprefix(codecs.BOM_UTF8)), reply)
        except (ValueError, RecursionError):
            pass  # A reply that breaks its own media type is still the API's answer.
    text = None if media_type.startswith(_NEVER_TEXT) and "xml" not in media_type else _text(reply)
    return Payload("binary", reply.body, reply) if text is None else Payload("text", text, reply)


def _text(reply: Reply) -> str | None:
    charset = _CHARSET.search(reply.headers.get("content-type", ""))
    try:
        text = reply.body.decode(charset[1] if charset else "utf-8")
    except (UnicodeError, LookupError):
        return None
    return None if "\0" in text else text
