"""Fitting a reply's view into one result, and storing what does not fit."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import encode
from toolcut.common.paths import FieldPath
from toolcut.model.result import Attachment, Result
from toolcut.model.tool import OPTIONS
from toolcut.runtime.call import Call
from toolcut.runtime.results.budget import changed_keys, few_names, fitting_items, fitting_text, shrunk, size, size_of
from toolcut.runtime.results.keys import is_own_id
from toolcut.runtime.results.lean import Trimmer, briefly
from toolcut.runtime.results.repeats import common_fields, singular_twins
from toolcut.runtime.results.shelf import TEXT, Cursor, Onward, Shelf, Stored, cursor_handle, result_handle

SMALL = 512
"""Up to this many bytes, naming what was trimmed would cost about as much as trimming saves."""
URI = "toolcut://results/"

_LEAST_TO_HOIST = 5
_LEAST_ITEM_BYTES = 2
_FIRST_WINDOW, _FASTEST_GROWTH = 10, 16
_TIGHT, _LONGEST_ID = 1000, 100
_OUR_KEYS = frozenset({"items", "common", "has_more", "next_cursor", "total_count"})
_NOT_STORED = "The store is not available, so there is no handle to the rest."


class Presenter:
    """Makes one call's result. `base` holds the keys that stand beside `data`, which count against the budget."""

    def __init__(
        self, call: Call, shelf: Shelf, base: Result, budget: int, *, whole: bool = False, acknowledges: bool = False
    ) -> None:
        self._call = call
        self._shelf = shelf
        self._base = base
        self._budget = budget
        self._acknowledges = acknowledges
        self._reading = call.tool.bindings.reply_plan
        self._asked_whole = (
            whole or bool(call.options.get("include_details")) or not call.executor.settings.results.lean
        )
        settings = call.tool.settings
        is_written_in_python = call.tool.operation is None and not settings.steps
        self._is_chosen = bool(self._reading.fields or settings.result or is_written_in_python)

    async def one(self, view: Any, handle: str | None = None) -> Result:
        """An object or a scalar. `handle` is given when it is a part of a stored reply."""
        content = encode(view)
        data, names = view, []
        if len(content) > SMALL and isinstance(view, dict) and not self._is_chosen and not self._is_whole:
            trimmer = self._trimmer(in_list=False)
            data = trimmer.acknowledge(view, self._sent_names()) if self._acknowledges else trimmer.trim(view)
            names = list(trimmer.omitted)
            if size(data) + size({"omitted": self._omitted(result_handle(), names)}) >= len(content):
                data, names = view, []
        if not names and len(content) + size_of(self._base) <= self._budget:
            return replace(self._base, data=view)
        records = {} if handle else {(handle := result_handle()): Stored(content)}

        def build(data: Any, names: list[str]) -> Result:
            return replace(self._base, data=data, omitted=self._omitted(handle, names))

        return await self._kept(self._squeezed(data, names, build), records)

    async def text(self, text: str, handle: str | None = None, skip: int = 0, select: str | None = None) -> Result:
        """Text that does not fit comes in pages, which joined give it back unchanged."""
        if not skip and len(text) < self._budget and size_of(whole := replace(self._base, data=text)) <= self._budget:
            return whole
        records: dict[str, Any] = {} if handle else {(handle := result_handle()): Stored(text.encode(), TEXT)}
        data = {"text": "", "has_more": True, "next_cursor": (cursor := cursor_handle())}
        result = replace(self._base, data=data, omitted={"result_id": handle})
        end = skip + max(fitting_text(text[skip : skip + self._budget], self._budget - size_of(result) + 2), 1)
        if end >= len(text):
            return replace(self._base, data={"text": text[skip:], "has_more": False})
        data["text"] = text[skip:end]
        return await self._kept(result, {**records, cursor: Cursor(handle, end, select)})

    async def file(self, content: bytes, media_type: str, handle: str | None = None) -> Result:
        media_type = media_type or "application/octet-stream"
        data: dict[str, Any] = {"media_type": media_type, "bytes": len(content)}
        if handle or await self._shelf.keep(
            self._call.owner, {(new := result_handle()): Stored(content, media_type, True)}
        ):
            data["uri"] = URI + (handle or new)
        return replace(self._base, data=data, attachments=(Attachment(media_type, content, data.get("uri", "")),))

    async def items(
        self, items: list[Any], others: dict[str, Any], place: Cursor, limit: int | None, path: FieldPath | None = None
    ) -> Result:
        """The items from `place.skip` on. They are stored already if `place` has a result id."""
        handle, cursor = result_handle(), cursor_handle()
        skip, onward = place.skip, place.onward
        window = items[skip : skip + min(limit or len(items), self._budget // _LEAST_ITEM_BYTES)]
        is_reread = bool(place.result_id and not place.tool)
        is_small = (
            len(window) * _LEAST_ITEM_BYTES < SMALL and size(window[:3]) <= SMALL and size([window, others]) <= SMALL
        )
        # Without a `cursor` of its own, the tool's cursor is for read_result, which asks for a result id.
        needs_id = "cursor" not in self._reading.options and not is_reread
        taken = _OUR_KEYS if "cursor" in self._reading.options else ("items", "common")

        def build(shown: list[Any], common: dict[str, Any], beside: dict[str, Any], names: list[str]) -> Result:
            is_cut = skip + len(shown) < len(items)
            data = {"items": shown, **({"common": common} if common else {})}
            data |= _paging_keys(onward, cursor, is_cut)
            for key, value in beside.items():
                if data.get(key, data) != value:
                    data[f"api_{key}" if key in taken or key in data else key] = value
            has_note = names or (needs_id and "next_cursor" in data)
            omitted = self._omitted(place.result_id if is_reread else handle, names) if has_note else None
            return replace(self._base, data=data, omitted=omitted)

        result = self._fitted(window, others, is_small, build)
        count = len(result.data["items"])
        is_cut, records = skip + count < len(items), dict[str, Any]()
        if not place.result_id and (result.omitted or is_cut):
            records[handle] = Stored(encode({"items": items, **_beside(others)}), items=path)
        elif result.omitted and not is_reread:  # So that an index into this result means the same in the stored one.
            records[handle] = Stored(encode({"items": window[:count], **_beside(others)}), items=path)
        if result.data.get("next_cursor") == cursor:
            rest = (place.result_id or handle, skip + count) if is_cut else (None, 0)
            records[cursor] = replace(place, result_id=rest[0], skip=rest[1])
        return await self._kept(result, records)

    def first_place(self, onward: Onward) -> Cursor:
        call = self._call
        own = call.tool.bindings.arguments
        arguments = {name: value for name, value in call.arguments.items() if own[name].target[0] != OPTIONS}
        # A write's arguments may hold secrets, and its list is never asked for again.
        return Cursor(
            tool=call.tool.name,
            arguments=arguments if "cursor" in self._reading.options else {},
            options=call.options,
            onward=onward,
        )

    def _fitted(
        self, window: list[Any], others: dict[str, Any], is_small: bool, build: Callable[..., Result]
    ) -> Result:
        beside, lost = others, list[str]()
        trims = not is_small and not self._is_whole
        if trims and others:
            trimmer = self._trimmer(in_list=False)
            beside, lost = trimmer.trim_beside(others), list(trimmer.omitted)
        if beside and size(beside) > self._budget // 3 and size([window, beside]) > self._budget - 200:
            cut = shrunk(beside, self._budget // 4)
            cut = cut if isinstance(cut, dict) else {}
            beside, lost = cut, [*lost, *changed_keys(beside, cut)]
        # Trimming a whole long list would be wasted on items that cannot fit, so the count is felt out from a few.
        trimmer, trimmed = self._trimmer(in_list=True), list[Any]()
        # What is the same in every item is trimmed once, and what only repeats another key not at all.
        steady = common_fields(window) if trims and _may_hoist(window) else {}
        twins = singular_twins(window) if trims and _may_hoist(window) and not self._is_chosen else []
        shared = trimmer.trim(window[0], window[0].keys() - steady | {*twins}) if steady else {}
        skipped, named_by = {*steady, *twins}, [len(trimmer.omitted)]
        most, count = len(window), min(len(window), _FIRST_WINDOW)
        while True:
            for item in window[len(trimmed) : count]:
                trimmed.append(trimmer.trim(item, skipped) if trims else item)
                named_by.append(len(trimmer.omitted))
            shown, common = self._hoisted(trimmed[:count], shared)
            names = list(dict.fromkeys([*list(trimmer.omitted)[: named_by[count]], *twins, *lost]))
            result = build(shown, common, beside, names)
            room = self._budget - size_of(result)
            if count == 0 or (room >= 0 and count == most):
                return result
            if room >= 0:
                count = min(count + room * count // size(shown) + 1, count * _FASTEST_GROWTH, most)
            elif count > 1:
                most = count = max(min(fitting_items(shown, size(shown) + room), count - 1), 1)
            else:
                return self._squeezed(shown[0], names, lambda item, names: build([item], {}, beside, names))

    def _hoisted(self, items: list[Any], shared: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The items, and the fields that they all have alike. The `shared` ones were taken out of them already."""
        if self._is_whole or not _may_hoist(items) or not any(items):
            return [item | shared for item in items] if shared else items, {}
        if common := common_fields(items):
            items = [{key: value for key, value in item.items() if key not in common} for item in items]
        return items, shared | common

    def _squeezed(self, value: Any, names: list[str], build: Callable[[Any, list[str]], Result]) -> Result:
        """The result of `value`, with its largest parts cut if that is what it takes."""
        result = build(value, names)
        room = size(value) - (size_of(result) - self._budget)
        ids = (
            {key: value[key] for key in value if is_own_id(key) and size(value[key]) <= _LONGEST_ID}
            if isinstance(value, dict) and self._budget < _TIGHT
            else {}
        )
        while (excess := size_of(result) - self._budget) > 0:
            part = shrunk(value, room)
            if ids and not (isinstance(part, dict) and ids.items() <= part.items()):
                if size_of(bare := build(ids, ["*"])) <= self._budget:
                    return bare
                ids = {}
            result = build(part, list(dict.fromkeys([*(changed_keys(value, part) or ["*"]), *names])))
            if room <= 0:
                break  # Only a mark is left of it, and the last step of the call path cuts the rest.
            room -= max(size_of(result) - self._budget, min(excess, 16))
        return result

    async def _kept(self, result: Result, records: dict[str, Any]) -> Result:
        if not records or await self._shelf.keep(self._call.owner, records):
            return result
        data = result.data
        if isinstance(data, dict) and str(data.get("next_cursor")) in records:
            data = {key: value for key, value in data.items() if key != "next_cursor"}
        omitted = {key: value for key, value in (result.omitted or {}).items() if key != "result_id"}
        result = replace(result, data=data, omitted=omitted)
        noted = replace(result, metadata={**(result.metadata or {}), "note": _NOT_STORED})
        return noted if size_of(noted) <= self._budget else result

    def _omitted(self, handle: str | None, names: list[str]) -> dict[str, Any]:
        return {"result_id": handle, **({"fields": few_names(briefly(names), self._budget)} if names else {})}

    @cached_property
    def _is_whole(self) -> bool:
        related = self._reading.related
        return self._asked_whole or bool(related and related.is_written_back(self._call.tool))

    def _trimmer(self, *, in_list: bool) -> Trimmer:
        tool, related = self._call.tool, self._reading.related
        servers = [each.operation.server for each in (tool, *tool.members.values()) if each.operation]
        roots = tuple(f"{url.rstrip('/')}/" for url in (self._call.executor.settings.base_url, *servers) if url)
        # A link without a host is the API's own if it starts as this operation's path does.
        roots += tuple(f"/{start}/" for route in tool.operations if (start := "".join(route.split("/")[1:2])))
        known: dict[str, bool] = {}

        def takes(name: str) -> bool:
            if name not in known:
                known[name] = bool(related and related.takes(tool, name))
            return known[name]

        return Trimmer(roots, takes, in_list=in_list, chosen=self._is_chosen)

    def _sent_names(self) -> set[str]:
        body = self._call.values.get("body")
        return {*self._call.arguments, *map(snake_case, body if isinstance(body, dict) else ())}


def _may_hoist(items: list[Any]) -> bool:
    return len(items) >= _LEAST_TO_HOIST and set(map(type, items)) == {dict}


def _paging_keys(onward: Onward, cursor: str, is_cut: bool) -> dict[str, Any]:
    keys: dict[str, Any] = {} if onward.has_more is None and not is_cut else {"has_more": is_cut or onward.has_more}
    if is_cut or onward.step:
        keys["next_cursor"] = cursor
    if onward.total is not None:
        keys["total_count"] = onward.total
    return keys


def _beside(others: dict[str, Any]) -> dict[str, Any]:
    return {"api_items" if key == "items" else key: value for key, value in others.items()}
