"""Fitting as many items of a list as a result holds, with a cursor to the rest."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from toolcut.common.marks import cut_mark
from toolcut.common.offload import offload
from toolcut.common.paths import FieldPath
from toolcut.model.result import Result
from toolcut.runtime.handles import Records, new_handle
from toolcut.runtime.records import Cursor, StoredReply
from toolcut.runtime.shaping.budget import changed_keys, fitting_items, json_size, result_size, shrink
from toolcut.runtime.shaping.common_fields import common_fields, first_of_plural_keys
from toolcut.runtime.shaping.frame import SMALL, Frame
from toolcut.runtime.shaping.shorten import Shortener
from toolcut.runtime.shaping.stored_list import ALL_READ, Unread, as_stored_list

_LEAST_TO_HOIST = 5
_LEAST_ITEM_BYTES = 2
_FIRST_TRY = 10
_FEW_ITEMS = 10
_MARK_BYTES = 40
_FASTEST_GROWTH = 16
_OUR_KEYS = frozenset({"items", "common", "has_more", "next_cursor", "total_count"})


async def fit_list(
    frame: Frame,
    items: list[Any],
    others: dict[str, Any],
    place: Cursor,
    limit: int | None,
    path: FieldPath | None = None,
    unread: Unread = ALL_READ,
) -> Result:
    """The items from `place.skip` on, with the `others` beside them. `place` names them if they are stored."""
    shaped = await offload(frame.size, lambda: _shape_list(frame, items, others, place, limit, path, unread))
    return await frame.store(*shaped)


def _shape_list(
    frame: Frame,
    items: list[Any],
    others: dict[str, Any],
    place: Cursor,
    limit: int | None,
    path: FieldPath | None,
    unread: Unread,
) -> tuple[Result, Records]:
    if frame.is_replaced_whole:
        frame = replace(frame, budget=frame.budget - _MARK_BYTES)
    page = _ListResult(frame, items, place, unread)
    most = min(limit or len(items), frame.budget // _LEAST_ITEM_BYTES)
    window = page.take(most)
    trims = frame.may_trim and not _is_small(window, others)
    beside, lost = _fit_beside(frame, window, others, trims)
    shortener = (
        frame.new_shortener(path or (), in_list=True) if trims or (frame.may_trim and _may_hoist(window)) else None
    )
    result = _fill(frame, page, _Items(frame, window, shortener, trims=trims), beside, lost)
    if trims and result.omitted and len(window) <= _FEW_ITEMS:
        # Naming what a few items lost may cost more than it saves.
        whole = page.build(window, {}, others, [])
        if result_size(whole) <= result_size(result):
            result = whole
    records = page.records(result, others, path)
    if frame.is_replaced_whole and (left_out := page.count - len(result.data["items"])):
        marked = [*result.data["items"], cut_mark(left_out, "items")]
        result = replace(result, data={**result.data, "items": marked})
    return result, records


class _ListResult:
    """The result for one stretch of a list, and the records behind its handles."""

    def __init__(self, frame: Frame, items: list[Any], place: Cursor, unread: Unread) -> None:
        self.count = unread.before + len(items) + unread.after
        self._start = place.skip - unread.before
        self._frame = frame
        self._items = items
        self._place = place
        self._handle = new_handle(StoredReply)
        self._cursor = new_handle(Cursor)
        self._is_reread = bool(place.result_id and not place.tool)
        self._takes_cursor = "cursor" in frame.call.plan.options

    def take(self, count: int) -> list[Any]:
        return self._items[self._start : self._start + count]

    def build(self, shown: list[Any], common: dict[str, Any], beside: dict[str, Any], lost: list[str]) -> Result:
        data: dict[str, Any] = {"items": shown}
        if common:
            data["common"] = common
        data |= self._paging_keys(len(shown))
        reserved = _OUR_KEYS if self._takes_cursor else ("items", "common")
        for key, value in beside.items():
            if key not in data and key not in reserved:
                data[key] = value
            elif key not in data or data[key] != value:
                data[f"api_{key}"] = value
        # Without a `cursor` of its own, the tool's cursor is for read_result, which asks for a result id.
        needs_result_id = "next_cursor" in data and not self._takes_cursor and not self._is_reread
        omitted = None
        if lost or needs_result_id:
            handle = self._place.result_id if self._is_reread else self._handle
            omitted = self._frame.omitted(handle, lost, [*shown, common, beside])
        return replace(self._frame.envelope, data=data, omitted=omitted)

    def records(self, result: Result, others: dict[str, Any], path: FieldPath | None) -> Records:
        place, records = self._place, Records()
        end = place.skip + len(result.data["items"])
        is_cut = end < self.count
        if not place.result_id and (result.omitted or is_cut):
            records[self._handle] = as_stored_list(self._items, others, path, is_part=self._is_part())
        elif result.omitted and not self._is_reread:
            # Only this stretch, so that an index into this result means the same in the stored one.
            records[self._handle] = as_stored_list(self.take(end - place.skip), others, path, is_part=True)
        if result.data.get("next_cursor") == self._cursor:
            if is_cut:
                records[self._cursor] = replace(place, result_id=place.result_id or self._handle, skip=end)
            else:
                records[self._cursor] = replace(place, result_id=None, skip=0)
        return records

    def _is_part(self) -> bool:
        """Whether the list has items that are not among these."""
        return self._place.is_later_page or self._place.next_page.has_more is not False

    def _paging_keys(self, count: int) -> dict[str, Any]:
        next_page, keys = self._place.next_page, dict[str, Any]()
        is_cut = self._place.skip + count < self.count
        if is_cut or next_page.has_more is not None:
            keys["has_more"] = is_cut or next_page.has_more
        if is_cut or next_page.request:
            keys["next_cursor"] = self._cursor
        if next_page.total is not None:
            keys["total_count"] = next_page.total
        return keys


class _Items:
    """The items that a result could show. Each is trimmed on demand, since most of a long list cannot fit."""

    def __init__(self, frame: Frame, window: list[Any], shortener: Shortener | None, *, trims: bool) -> None:
        """With no `shortener` the items stay as they are. Without `trims`, what they share is still said once."""
        self.count = len(window)
        self._window = window
        self._shortener = shortener
        self._trims = trims
        self._trimmed: list[Any] = []
        self._repeats: list[str] = []
        self._shared: dict[str, Any] = {}
        self._skipped: set[str] = set()
        # What is the same in every item is trimmed once, and what only repeats another key not at all.
        if shortener and trims and _may_hoist(window):
            constant = self._movable(common_fields(window))
            if not frame.is_curated:
                self._repeats = self._movable(first_of_plural_keys(window))
            self._skipped = {*constant, *self._repeats}
            if constant:
                self._shared = shortener.shorten(window[0], {*(window[0].keys() - constant), *self._repeats})
        self._lost_by = [len(shortener.lost) if shortener else 0]
        """How many fields had lost something after each item."""

    def take(self, count: int) -> tuple[list[Any], dict[str, Any], list[str]]:
        """The first `count` items, the fields that they all have alike, and the names of those that lost anything."""
        shortener = self._shortener
        if shortener is None:
            return self._window[:count], {}, []
        for item in self._window[len(self._trimmed) : count]:
            self._trimmed.append(shortener.shorten(item, self._skipped) if self._trims else item)
            self._lost_by.append(len(shortener.lost))
        items = self._trimmed[:count]
        lost = [*list(shortener.lost)[: self._lost_by[count]], *self._repeats]
        if not _may_hoist(items) or not any(items):
            return [item | self._shared for item in items] if self._shared else items, {}, lost
        common = {key: items[0][key] for key in self._movable(common_fields(items))}
        if common:
            items = [{key: value for key, value in item.items() if key not in common} for item in items]
        return items, self._shared | common, lost

    def _movable(self, keys: Iterable[str]) -> list[str]:
        shortener = self._shortener
        return [key for key in keys if shortener and shortener.may_move(self._window[0], key)]


def _fill(frame: Frame, page: _ListResult, items: _Items, beside: dict[str, Any], lost_beside: list[str]) -> Result:
    """The result with the most items that fit. The count is estimated from a few, and then corrected."""
    most, count = items.count, min(items.count, _FIRST_TRY)
    while True:
        shown, common, lost = items.take(count)
        lost = list(dict.fromkeys([*lost, *lost_beside]))
        result = page.build(shown, common, beside, lost)
        room = frame.budget - result_size(result)
        if count == 0 or (room >= 0 and count == most):
            return result
        if room >= 0:
            count = min(count + room * count // json_size(shown) + 1, count * _FASTEST_GROWTH, most)
        elif count > 1:
            # From the end go the items that fit in the excess, and one more.
            most = count = max(count - fitting_items(shown[::-1], -room) - 1, 1)
        else:
            return frame.squeeze(shown[0], lost, lambda item, names: page.build([item], {}, beside, names))


def _fit_beside(
    frame: Frame, window: list[Any], others: dict[str, Any], trims: bool
) -> tuple[dict[str, Any], list[str]]:
    """What is shown beside the items, and the names of the fields that lost anything. It must not crowd them out."""
    beside, lost = others, list[str]()
    if trims and others:
        shortener = frame.new_shortener((), in_list=False)
        beside, lost = shortener.shorten_beside(others), list(shortener.lost)
    if beside and json_size(beside) > frame.budget // 3 and json_size([window, beside]) > frame.budget - 200:
        cut = shrink(beside, frame.budget // 4)
        cut = cut if isinstance(cut, dict) else {}
        beside, lost = cut, [*lost, *changed_keys(beside, cut)]
    return beside, lost


def _is_small(window: list[Any], others: dict[str, Any]) -> bool:
    # The first two tests spare a long list from being encoded.
    if len(window) * _LEAST_ITEM_BYTES >= SMALL or json_size(window[:3]) > SMALL:
        return False
    return json_size([window, others]) <= SMALL


def _may_hoist(items: list[Any]) -> bool:
    return len(items) >= _LEAST_TO_HOIST and set(map(type, items)) == {dict}
