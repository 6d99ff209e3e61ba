"""Reading a stored reply, or the part of it that an expression selects."""

from typing import Any

from toolcut.common import jsontext
from toolcut.common.paths import Terms
from toolcut.model.result import CallError, Result
from toolcut.runtime.results.presenter import Presenter
from toolcut.runtime.results.shelf import TEXT, Cursor, Onward, Stored

_MOST_KEYS_TOLD = 40


async def read_part(presenter: Presenter, stored: Stored, place: Cursor, terms: Terms) -> Result:
    """A list and long text come in pages. Any other value is cut to fit, and a narrower `select` reads the rest."""
    if stored.is_file:
        return await presenter.file(stored.content, stored.media_type, place.result_id)
    value: Any = stored.content.decode() if stored.media_type == TEXT else jsontext.decode(stored.content)
    if place.select:
        value = _selected(value, stored, place.select, terms)
    elif stored.items is not None:
        items = value.pop("items")
        return await presenter.items(items, {} if place.skip else value, _counted(place, items), None)
    if isinstance(value, str):
        return await presenter.text(value, place.result_id, place.skip, place.select)
    if isinstance(value, list):
        return await presenter.items(value, {}, _counted(place, value), None)
    return await presenter.one(value, place.result_id)


def _counted(place: Cursor, items: list[Any]) -> Cursor:
    return Cursor(place.result_id, place.skip, place.select, onward=Onward(total=len(items)))


def _selected(data: Any, stored: Stored, select: str, terms: Terms) -> Any:
    from toolcut.common.expressions import evaluate

    # A model may also start at the envelope, at the list itself, or where the API had the list.
    starts = [data, {"data": data}, *[{"text": data}] * isinstance(data, str)]
    if stored.items is not None:
        as_given = data["items"]
        for key in reversed(stored.items):
            as_given = {key: as_given}
        starts = [data["items"], data] if select.lstrip().startswith(("[", "length(@)")) else [*starts, as_given]
    failures = []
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
