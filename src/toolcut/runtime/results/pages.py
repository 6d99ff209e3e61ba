"""Fetching the API's own pages."""

from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from toolcut.common.jsontext import decode
from toolcut.common.paths import FieldPath, locate, value_at, without
from toolcut.conventions.lists import find_items, holds_lists
from toolcut.model.message import Payload, Request
from toolcut.model.reply_plan import Paging
from toolcut.model.result import CallError
from toolcut.model.tool import OPTIONS, READ
from toolcut.runtime.call import Call
from toolcut.runtime.results.onward import Course, asked, asking, fingerprint
from toolcut.runtime.results.shelf import Onward, Step
from toolcut.runtime.results.signals import Signals, gives_next, read_signals
from toolcut.runtime.sender import Sender
from toolcut.wire.failures import hidden_failure
from toolcut.wire.protocols import BadValue

_UNPAGED = Paging()
_ROUND_PAGE = 5
_STUCK = "More items exist, but the API's way to them cannot be followed. Narrow the request instead."


class Page(NamedTuple):
    """One page as the API gave it. `others` is the rest of the reply, without the paging fields that were used."""

    items: list[Any]
    path: FieldPath = ()
    others: dict[str, Any] = {}  # noqa: RUF012
    onward: Onward = Onward()
    warnings: tuple[Any, ...] = ()


class Pager:
    """Pages through the list of one call."""

    def __init__(self, call: Call, sender: Sender) -> None:
        assert call.tool.operation
        self._call = call
        self._operation = call.tool.operation
        self._sender = sender
        self._is_paged = call.tool.bindings.reply_plan.paging is not None
        self._paging = call.tool.bindings.reply_plan.paging or _UNPAGED

    def first_step(self, limit: int | None) -> Step:
        values = {location: each for location, each in self._call.values.items() if location != OPTIONS}
        return self.sized(Step(values), limit)

    def sized(self, step: Step, limit: int | None) -> Step:
        """`step` asking for about `limit` items. Page numbers count pages of one size, so that size never changes."""
        paging = self._paging
        counts_pages = step.seen and paging.page and value_at(step.values, paging.page) is not None
        if limit is None or paging.size is None or step.url or counts_pages:
            return step
        size = max(min(limit, paging.largest_size or limit), paging.smallest_size)
        return asking(step, paging.size, size)

    async def send(self, step: Step) -> Payload:
        payload = await self._sender.send(self._call, self._operation, self._request(step))
        payload = self._as_described(payload) if payload.kind == "text" else payload
        # Such a failure would pass for the end of a list, and `fields` would hide it.
        if (self._is_paged or self._call.tool.bindings.reply_plan.fields) and (error := hidden_failure(payload)):
            if self._call.tool.level == READ:
                raise self._call.keys.redactor.error(error)
            return replace(payload, warnings=(*payload.warnings, f"The API reports a failure: {error.message}"))
        return payload

    def _as_described(self, payload: Payload) -> Payload:
        """JSON that a server labels as text is still JSON, where the description or `fields` expects data."""
        output = self._operation.output
        is_data = "json" in (output.media_type or "") and (output.schema or {}).get("type") not in (None, "string")
        if is_data or "$ref" in (output.schema or ()) or self._call.tool.bindings.reply_plan.fields:
            with suppress(ValueError, RecursionError):
                if isinstance(data := decode(payload.data), dict | list):
                    return replace(payload, kind="json", data=data)
        return payload

    async def read(self, step: Step, payload: Payload, *, looks_ahead: bool = True) -> Page | None:
        """None when the reply is no list. Where only counting can tell if more exists, this asks for one more page."""
        page = self._page(step, payload)
        following = page and page.onward.step
        if page and following and following.is_guess and looks_ahead and self._looks_short(step, page):
            try:
                if self._must_be_last(step, page) or not (await self.fetch(following, looks_ahead=False)).items:
                    return page._replace(onward=replace(page.onward, has_more=False, step=None))
            except CallError:
                pass  # The page in hand is good, and the cursor will try again.
        return page

    async def fetch(self, step: Step, *, looks_ahead: bool = True) -> Page:
        """A page after the first."""
        try:
            payload = await self.send(step)
        except CallError as error:
            # Some servers answer a page past the end with an error.
            if step.is_guess and error.details.get("http_status") in (400, 404, 416, 422) and not step.may_be_first:
                return Page([])
            raise
        located = self._located(payload.data)
        if located is None:
            if payload.data in (None, {}) or (isinstance(payload.data, dict) and step.is_guess):
                return Page([])
            if not isinstance(payload.data, dict):
                raise CallError("UPSTREAM_ERROR", "The API's next page is not a list.", retryable=True)
        elif located[1] and fingerprint(located[1]) in (step.previous, step.opening):
            if step.may_be_first and self._paging.page:
                second = replace(asking(step, self._paging.page, 2), may_be_first=False)
                return await self.fetch(second, looks_ahead=looks_ahead)
            if step.is_guess or isinstance(located[1][0], dict):
                return Page([], warnings=() if step.is_guess else ("The API gave the same page again.",))
        return await self.read(step, payload, looks_ahead=looks_ahead) or Page([])

    def _request(self, step: Step) -> Request:
        call = self._call
        if call.request and step.url is None and all(each is call.values.get(at) for at, each in step.values.items()):
            return call.request
        try:
            request = call.executor.encode(self._operation, step.values)
        except BadValue as error:
            raise CallError("UPSTREAM_ERROR", f"The API's value for the next page {error}.") from None
        return replace(request, url=step.url) if step.url else request

    def _located(self, data: Any) -> tuple[FieldPath, list[Any]] | None:
        paging = self._paging
        if paging.items and isinstance(data, dict):
            path, holder = locate(data, paging.items)
            if isinstance(holder, list):
                return path, holder
            # Some encoders leave an empty list out.
            if holder is None and find_items(data, lists=True) is None and (paging.advances or not data):
                return paging.items, []
        found = find_items(data, lists=paging.advances or paging.size is not None, may_list=self._is_paged)
        is_undescribed = self._operation.output.schema is None and isinstance(data, dict)
        if found is None and paging.advances and (is_undescribed or holds_lists(data)):
            # The API's own paging inputs are hidden, so something here has to be the list.
            lengths = {key: len(value) for key, value in data.items() if isinstance(value, list) and value}
            found = (max(lengths, key=lengths.__getitem__),) if lengths else None
            if found is None and gives_next(data):
                return ("items",), []  # An empty list was left out, and the token must not be lost with it.
        return None if found is None else (found, value_at(data, found))

    def _page(self, step: Step, payload: Payload) -> Page | None:
        paging = self._paging
        is_list = self._is_paged and (paging.advances or paging.size or self._operation.output.schema)
        # Some servers give `null`, or no body, for an empty list.
        is_empty = is_list and payload.data is None and payload.reply.status in (200, 204)
        located = ((), []) if is_empty else self._located(payload.data) if payload.kind == "json" else None
        if located is None:
            return None
        path, items = located
        others = without(payload.data, path) if path else {}
        if path[-1:] == ("nodes",):
            others = without(others, (*path[:-1], "edges"))
        if paging.spare:
            paging = replace(paging, token=paging.spare)
            if not step.seen and self._signals(paging, step, payload, path, others, items).following is None:
                paging = self._paging
        signals = self._signals(paging, step, payload, path, others, items)
        address = (lambda: self._request(step).url) if self._is_paged else None
        course = Course(paging, step, items, signals)
        onward = Onward(True) if payload.reply.cut_short else course.onward(address, is_bare=not path)
        warnings = payload.warnings
        if onward.has_more and not onward.step:
            warnings += (_STUCK,) if self._is_paged and (paging.advances or signals.url) else ()
        elif onward.has_more is not None:
            is_understood = paging.advances or signals.url or step.url or signals.more is not None
            for used in signals.read if is_understood or signals.total is not None else ():
                others = without(others, used)
        return Page(_nodes(items) if path[-1:] == ("edges",) else items, path, others, onward, warnings)

    @staticmethod
    def _signals(
        paging: Paging, step: Step, payload: Payload, path: FieldPath, others: Any, items: list[Any]
    ) -> Signals:
        position = paging.token or paging.offset or paging.page
        sent = value_at(step.values, position) if position else None
        return read_signals(others, path, payload.reply.headers, paging, len(items), sent)

    def _looks_short(self, step: Step, page: Page) -> bool:
        """A page that looks full is taken to have a successor, without the cost of asking."""
        count, size = len(page.items), asked(step, self._paging.size)
        if count == size:
            return page.onward.total is not None
        if size or step.full:
            return count != step.full
        return count % _ROUND_PAGE > 0 or count == _ROUND_PAGE

    def _must_be_last(self, step: Step, page: Page) -> bool:
        """Whether no cap on the size could explain a short page, because the server is known to give more."""
        known = step.full or min(self._paging.usual_size or 0, _ROUND_PAGE)
        return len(page.items) < min(known, asked(step, self._paging.size) or known)


def _nodes(edges: list[Any]) -> list[Any]:
    """Each edge's node, with whatever else the edge says."""
    if not all(isinstance(edge, dict) and isinstance(edge.get("node"), dict) for edge in edges):
        return edges
    return [{**{k: v for k, v in edge.items() if k not in ("node", "cursor")}, **edge["node"]} for edge in edges]
