"""Reading one reply as a page of a list. Nothing here sends."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, locate, value_at, without
from toolcut.conventions.lists import find_columns, find_items, holds_lists, list_candidates
from toolcut.conventions.paging import hint_of
from toolcut.model.message import Payload
from toolcut.model.operation import Operation
from toolcut.model.reply_plan import Paging
from toolcut.runtime.paging.facts import gives_next
from toolcut.runtime.paging.hints import Hints, read_hints
from toolcut.runtime.paging.next_page import NextPageFinder
from toolcut.runtime.paging.page import Page
from toolcut.runtime.records import NextPage, PageRequest

_UNPAGED = Paging()
_ROWS = ("items",)
"""Stands for the path of a list that its reply does not have as such."""

Located = tuple[FieldPath, list[Any]]
"""A list, and where its reply has it."""


class PageReader:
    """The reader of one tool's replies. `paging` is None for a tool that is not planned to list, such as a write."""

    def __init__(self, operation: Operation, paging: Paging | None, *, claims_nothing: bool) -> None:
        """`claims_nothing` is for `paging: false`, under which the reply's own fields are left to speak."""
        self._claims_nothing = claims_nothing
        self._has_schema = operation.output.schema is not None
        self._is_described = bool(operation.output.schema)
        self._lists = paging is not None
        self._paging = paging or _UNPAGED

    def read(self, request: PageRequest, payload: Payload, own_url: Callable[[], str]) -> Page | None:
        """The page in the reply to `request`, or None when that is no list. `own_url` gives the request's URL."""
        located = self._locate_in(payload)
        if located is None:
            return None
        path, items = located
        others = without(payload.data, path) if path else {}
        if path == _ROWS and "items" not in payload.data and (columns := find_columns(payload.data)):
            others = {key: value for key, value in others.items() if key not in columns}
        if path[-1:] == ("nodes",):
            others = without(others, (*path[:-1], "edges"))

        if self._claims_nothing:
            return Page(items, path, others, NextPage(has_more=None), payload.warnings)
        paging, hints = self._read_hints(request, payload, located, others)
        if payload.reply.cut_short:
            next_page = NextPage(has_more=True)
        else:
            finder = NextPageFinder(paging, request, items, hints)
            next_page = finder.find(own_url if self._lists else None, is_bare=not path)

        totals = {place: hints.total for place in hints.used if hints.total is not None and _is_total(place, paging)}
        if next_page.has_more is not None and not next_page.gap and _is_understood(paging, request, hints):
            for used in hints.used:
                others = without(others, used)
        items = _nodes_of(items) if path[-1:] == ("edges",) else items
        return Page(items, path, others, next_page, payload.warnings, totals=totals)

    def locate(self, data: Any) -> Located | None:
        """The list in a reply's data: where the plan expects it, or else wherever it seems to be."""
        paging = self._paging
        if paging.items and isinstance(data, dict):
            path, holder = locate(data, paging.items)
            if isinstance(holder, list):
                return path, holder
            # Some encoders leave an empty list out.
            if holder is None and find_items(data, lists=True) is None and (paging.advances or not data):
                return paging.items, []
        found = find_items(data, lists=paging.advances or paging.size is not None, may_list=self._lists)
        if found is not None:
            return found, value_at(data, found)
        return self._locate_longest(data) if paging.advances and isinstance(data, dict) else None

    def _locate_longest(self, data: dict[str, Any]) -> Located | None:
        """The API's own paging inputs are hidden from the model, so something here has to be the list."""
        if self._has_schema and not holds_lists(data):
            return None
        # Only rows can be counted, cut and joined.
        if columns := find_columns(data):
            rows = zip(*(data[key] for key in columns), strict=True)
            return _ROWS, [dict(zip(columns, row, strict=True)) for row in rows]
        if candidates := list_candidates(data):
            key = max(candidates, key=lambda each: len(data[each]))
            if data[key] or holds_lists(data):
                return (key,), data[key]
        # An empty list was left out, and the token must not be lost with it.
        return (_ROWS, []) if gives_next(data) else None

    def _locate_in(self, payload: Payload) -> Located | None:
        is_list = self._lists and (self._paging.advances or self._paging.size or self._is_described)
        # Some servers give `null`, or no body, for an empty list.
        if is_list and payload.data is None and payload.reply.status in (200, 204):
            return (), []
        return self.locate(payload.data) if payload.kind == "json" else None

    def _read_hints(
        self, request: PageRequest, payload: Payload, located: Located, others: Any
    ) -> tuple[Paging, Hints]:
        """The hints, and the paging that they were read by: a spare input is the token once a reply gives one."""
        paging, (path, items) = self._paging, located
        if paging.spare:
            by_token = replace(paging, token=paging.spare)
            hints = read_hints(others, path, len(items), payload.reply.headers, by_token, request)
            if request.seen or hints.next_value is not None:
                return by_token, hints
        return paging, read_hints(others, path, len(items), payload.reply.headers, paging, request)


def _is_understood(paging: Paging, request: PageRequest, hints: Hints) -> bool:
    """Whether the result's own paging keys say all that the reply's did, so that those can go."""
    if paging.advances or hints.next_url or request.url:
        return True
    return hints.has_more is not None or hints.total is not None


def _is_total(place: FieldPath, paging: Paging) -> bool:
    return bool(place) and (place == paging.total or hint_of(snake_case(place[-1])) in ("total", "count"))


def _nodes_of(edges: list[Any]) -> list[Any]:
    """Each edge's node, with whatever else the edge says."""
    if not all(isinstance(edge, dict) and isinstance(edge.get("node"), dict) for edge in edges):
        return edges
    return [{**{k: v for k, v in edge.items() if k not in ("node", "cursor")}, **edge["node"]} for edge in edges]
