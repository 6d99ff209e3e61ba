"""Reading a stored reply, or the part of it that an expression selects."""

from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.offload import LARGE, offload
from toolcut.common.paths import Terms
from toolcut.conventions.notation import regex
from toolcut.model.result import Attachment, CallError, Result
from toolcut.runtime.paging.page import Page
from toolcut.runtime.records import TEXT, Cursor, NextPage, StoredReply
from toolcut.runtime.shaping.budget import json_size
from toolcut.runtime.shaping.fit_list import fit_list
from toolcut.runtime.shaping.fit_value import fit_file, fit_text, fit_value
from toolcut.runtime.shaping.frame import Frame
from toolcut.runtime.shaping.stored_list import ALL_READ, Unread, read_stored_page

_MOST_KEYS_TOLD = 40
_LONGEST_PLAIN_SELECT = 100
_ONE_ITEM = regex(r"\s*(data\.)?(items)?\[\d+\]")


async def fit_stored(frame: Frame, stored: StoredReply, place: Cursor) -> Result:
    """A list and long text come in pages. Any other value is cut to fit, and a narrower `select` reads the rest."""
    if stored.items is not None and not place.select:
        page, unread = await read_stored_page(frame.handles, stored, place.skip, NextPage(), frame.budget)
        count = unread.before + len(page.items) + unread.after
        frame = replace(_warn_of_part(frame, stored, place, count), size=page.size)
        return await _fit_items(frame, stored, place, page, unread)
    content = await frame.handles.read(stored)
    if stored.is_file:
        return await fit_file(frame, Attachment(stored.media_type, content), place.result_id)

    def read() -> tuple[Frame, Any]:
        value: Any = content.decode() if stored.media_type == TEXT else jsontext.decode(content)
        warned = _warn_of_part(frame, stored, place, len(value["items"])) if stored.is_part else frame
        if not place.select:
            return replace(warned, size=len(content)), value
        selected = _select(value, stored, place.select, frame.settings.terms)
        return replace(warned, size=json_size(selected)), selected

    frame, value = await offload(max(len(content), LARGE if _may_be_slow(place.select or "") else 0), read)
    if isinstance(value, str):
        return await fit_text(frame, value, place.result_id, place.skip, place.select)
    if isinstance(value, list):
        return await _fit_items(frame, stored, place, Page(value), ALL_READ)
    return await fit_value(frame, value, place.result_id)


async def _fit_items(frame: Frame, stored: StoredReply, place: Cursor, page: Page, unread: Unread) -> Result:
    next_page = NextPage(None) if stored.is_part else NextPage(total=unread.before + len(page.items) + unread.after)
    counted = Cursor(place.result_id, place.skip, place.select, next_page=next_page)
    return await fit_list(frame, page.items, {} if place.skip else page.others, counted, None, unread=unread)


def _warn_of_part(frame: Frame, stored: StoredReply, place: Cursor, count: int) -> Frame:
    if not stored.is_part or _ONE_ITEM.match(place.select or ""):
        return frame
    warning = f"This covers only the {count:,} stored items, and not the whole list."
    return replace(frame, envelope=replace(frame.envelope, metadata={"warnings": [warning]}))


def _may_be_slow(select: str) -> bool:
    """A long expression, or one that makes copies, can take seconds on little data."""
    return len(select) > _LONGEST_PLAIN_SELECT or any(sign in select for sign in ",`(")


def _select(data: Any, stored: StoredReply, select: str, terms: Terms) -> Any:
    from toolcut.common.expressions import TooCostly, evaluate

    starts, failures = _starting_points(data, stored, select), []
    for start in starts:
        try:
            if (value := evaluate(select, start, terms)) is not None:
                return value
        except TooCostly as error:
            raise CallError("INVALID_ARGUMENT", f"select: {error}.") from None
        except ValueError as error:
            failures.append(error)
    if len(failures) == len(starts):
        keys = {"keys": list(data)[:_MOST_KEYS_TOLD]} if isinstance(data, dict) else None
        raise CallError("INVALID_ARGUMENT", f"select: {failures[0]}.", details=keys)
    return None


def _starting_points(data: Any, stored: StoredReply, select: str) -> list[Any]:
    """A model may start at the data, at the envelope, at the list itself, or where the API had the list."""
    if isinstance(data, str):
        return [data, {"data": data}, {"text": data}]
    if stored.items is None:
        return [data, {"data": data}]
    if select.lstrip().startswith(("[", "length(@)")):
        return [data["items"], data]
    as_given = data["items"]
    for key in reversed(stored.items):
        as_given = {key: as_given}
    return [data, {"data": data}, as_given]
