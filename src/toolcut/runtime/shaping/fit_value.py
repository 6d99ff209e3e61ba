"""Fitting one object, a text or a file into a result. A `handle` is given for what is stored already."""

from typing import Any

from msgspec.structs import replace

from toolcut.common.jsontext import encode
from toolcut.common.offload import offload
from toolcut.common.paths import FieldPath
from toolcut.model.result import RESULT_URI, Attachment, Result
from toolcut.runtime.handles import Records, new_handle
from toolcut.runtime.records import TEXT, Cursor, StoredReply
from toolcut.runtime.shaping.acknowledge import acknowledge
from toolcut.runtime.shaping.budget import fitting_text, json_size, result_size
from toolcut.runtime.shaping.frame import SMALL, Frame
from toolcut.runtime.shaping.round_trip import open_round_trip


async def fit_value(frame: Frame, value: Any, handle: str | None = None, path: FieldPath = ()) -> Result:
    """An object or a scalar from `path` of its reply: trimmed where that saves something, and cut where it must be."""
    return await frame.store(*await offload(frame.size, lambda: _shape_value(frame, value, handle, path)))


def _shape_value(frame: Frame, value: Any, handle: str | None, path: FieldPath) -> tuple[Result, Records]:
    content = encode(value)
    data, names = value, list[str]()
    if len(content) > SMALL and isinstance(value, dict) and not frame.is_curated and frame.may_trim:
        trimmed, lost = _trim(frame, value, path)
        note = {"omitted": frame.omitted(new_handle(StoredReply), lost, [trimmed])}
        if json_size(trimmed) + json_size(note) < len(content):
            data, names = trimmed, lost
    if not names and len(content) + result_size(frame.envelope) <= frame.budget:
        return replace(frame.envelope, data=value), {}

    records: Records = {}
    if handle is None:
        handle = new_handle(StoredReply)
        records[handle] = StoredReply(content)

    def build(data: Any, names: list[str]) -> Result:
        return replace(frame.envelope, data=data, omitted=frame.omitted(handle, names, [data]))

    return frame.squeeze(data, names, build), records


async def fit_text(
    frame: Frame, text: str, handle: str | None = None, skip: int = 0, select: str | None = None
) -> Result:
    """Text that does not fit comes in pages, which joined give it back unchanged."""
    whole = replace(frame.envelope, data=text)
    if not skip and len(text) < frame.budget and result_size(whole) <= frame.budget:
        return whole
    records: Records = {}
    if handle is None:
        handle = new_handle(StoredReply)
        records[handle] = StoredReply(text.encode(), TEXT)
    cursor = new_handle(Cursor)
    data = {"text": "", "has_more": True, "next_cursor": cursor}
    result = replace(frame.envelope, data=data, omitted={"result_id": handle})
    room = frame.budget - result_size(result) + len('""')
    end = skip + max(fitting_text(text[skip : skip + frame.budget], room), 1)
    if end >= len(text):
        return replace(frame.envelope, data={"text": text[skip:], "has_more": False})
    data["text"] = text[skip:end]
    return await frame.store(result, {**records, cursor: Cursor(handle, end, select)})


async def fit_file(frame: Frame, file: Attachment, handle: str | None = None) -> Result:
    """A file travels beside the envelope, which only describes it."""
    media_type = file.media_type or "application/octet-stream"
    if handle is None:
        new = new_handle(StoredReply)
        if await frame.keep({new: StoredReply(file.content, media_type, is_file=True)}):
            handle = new
    data: dict[str, Any] = {"media_type": media_type, "bytes": len(file.content)}
    if handle:
        data["uri"] = RESULT_URI + handle
    return replace(frame.envelope, data=data, attachments=(Attachment(media_type, file.content, data.get("uri", "")),))


def _trim(frame: Frame, entity: dict[str, Any], path: FieldPath) -> tuple[dict[str, Any], list[str]]:
    """The trimmed entity, and the names of the fields that lost anything."""
    shortener = frame.new_shortener(path, in_list=False)
    trimmed = shortener.shorten(entity)
    if not frame.acknowledges:
        return trimmed, list(shortener.lost)
    short, lost = acknowledge(trimmed, frame.call.values.get("body"), frame.call.arguments)
    if guard := open_round_trip(frame.call.tool, frame.related, path):
        short = guard.mark(trimmed, short)
    return short, list(dict.fromkeys([*shortener.lost, *lost]))
