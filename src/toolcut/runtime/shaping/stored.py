"""Reading a stored reply, or the part of it that an expression selects."""

import dataclasses
import re
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.paths import Terms
from toolcut.model.result import Attachment, CallError, Result
from toolcut.runtime.paging.page import Page
from toolcut.runtime.records import TEXT, Cursor, NextPage, StoredReply
from toolcut.runtime.shaping.fit_list import fit_list
from toolcut.runtime.shaping.fit_value import fit_file, fit_text, fit_value
from toolcut.runtime.shaping.frame import Frame

_MOST_KEYS_TOLD = 40
_ONE_ITEM = re.compile(r"\s*(data\.)?(items)?\[\d+\]")


def read_stored_page(stored: StoredReply, next_page: NextPage) -> Page:
    """A stored list as the page that it was."""
    others = jsontext.decode(stored.content)
    return Page(others.pop("items"), stored.items or (), others, next_page)


async def fit_stored(frame: Frame, stored: StoredReply, place: Cursor) -> Result:
    """A list and long text come in pages. Any other value is cut to fit, and a narrower `select` reads the rest."""
    if stored.is_file:
        return await fit_file(frame, Attachment(stored.media_type, stored.content), place.result_id)
    value: Any = stored.content.decode() if stored.media_type == TEXT else jsontext.decode(stored.content)
    others: dict[str, Any] = {}
    if stored.is_part and not _ONE_ITEM.match(place.select or ""):
        warning = f"This covers only the {len(value['items']):,} stored items, and not the whole list."
        frame = dataclasses.replace(frame, envelope=replace(frame.envelope, metadata={"warnings": [warning]}))
    if place.select:
        value = _select(value, stored, place.select, frame.settings.terms)
    elif stored.items is not None:
        value, others = value.pop("items"), value
    if isinstance(value, str):
        return await fit_text(frame, value, place.result_id, place.skip, place.select)
    if isinstance(value, list):
        counted = Cursor(
            place.result_id,
            place.skip,
            place.select,
            next_page=NextPage(None) if stored.is_part else NextPage(total=len(value)),
        )
        return await fit_list(frame, value, {} if place.skip else others, counted, None)
    return await fit_value(frame, value, place.result_id)


def _select(data: Any, stored: StoredReply, select: str, terms: Terms) -> Any:
    from toolcut.common.expressions import evaluate

    starts, failures = _starting_points(data, stored, select), []
    for start in starts:
        try:
            if (value := evaluate(select, start, terms)) is not None:
                return value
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
