"""Fetching the API's own pages, and working out which request gives the next one."""

from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from msgspec.structs import replace

from toolcut.model.jsontext import decode, digest
from toolcut.model.keys import Path, key_for, locate, value_at, without
from toolcut.model.lists import find_items
from toolcut.model.marks import holds_mark
from toolcut.model.message import Payload, Request
from toolcut.model.operation import Target, Values, put
from toolcut.model.reading import Paging
from toolcut.model.result import CallError
from toolcut.model.tool import OPTIONS
from toolcut.runtime.call import Call
from toolcut.runtime.results.shelf import Onward, Step
from toolcut.runtime.results.signals import Signals, read_signals
from toolcut.runtime.sender import Sender
from toolcut.wire.protocols import BadValue
from toolcut.wire.urls import escaped, same_origin

_UNPAGED = Paging()
_ROUND_PAGE = 5
_STUCK = "More items exist, but the API's way to them cannot be followed. Narrow the request instead."


class Page(NamedTuple):
    """One page as the API gave it. `others` is the rest of the reply, without the paging fields that were used."""

    items: list[Any]
    path: Path = ()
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
        self._is_paged = call.tool.bindings.reading.paging is not None
        self._paging = call.tool.bindings.reading.paging or _UNPAGED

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
        return replace(step, values=_with(step.values, paging.size, size))

    async def send(self, step: Step) -> Payload:
        payload = await self._sender.send(self._call, self._operation, self._request(step))
        return self._as_described(payload) if payload.kind == "text" else payload

    def _as_described(self, payload: Payload) -> Payload:
        """JSON that a server labels as text is still JSON, where the description or `fields` expects data."""
        output = self._operation.output
        is_data = "json" in (output.media_type or "") and (output.schema or {}).get("type") not in (None, "string")
        if is_data or "$ref" in (output.schema or ()) or self._call.tool.bindings.reading.fields:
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
                if not (await self.fetch(following, looks_ahead=False)).items:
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
        elif located[1] and _fingerprint(located[1]) == step.previous:
            if step.may_be_first and self._paging.page:
                second = replace(step, values=_with(step.values, self._paging.page, 2), may_be_first=False)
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

    def _located(self, data: Any) -> tuple[Path, list[Any]] | None:
        paging = self._paging
        if paging.items and isinstance(data, dict):
            path, holder = locate(data, paging.items)
            if isinstance(holder, list):
                return path, holder
            # Some encoders leave an empty list out.
            if holder is None and find_items(data, lists=True) is None and (paging.advances or not data):
                return paging.items, []
        found = find_items(data, lists=paging.advances or paging.size is not None, may_list=self._is_paged)
        if found is None and paging.advances and isinstance(data, dict):
            # The API's own paging inputs are hidden, so something here has to be the list.
            lengths = {key: len(value) for key, value in data.items() if isinstance(value, list) and value}
            found = (max(lengths, key=lengths.__getitem__),) if lengths else None
        return None if found is None else (found, value_at(data, found))

    def _page(self, step: Step, payload: Payload) -> Page | None:
        located = self._located(payload.data) if payload.kind == "json" else None
        if located is None:
            return None
        path, items = located
        others = without(payload.data, path) if path else {}
        if path[-1:] == ("nodes",):
            others = without(others, (*path[:-1], "edges"))
        paging = self._paging
        position = paging.token or paging.offset or paging.page
        sent = value_at(step.values, position) if position else None
        signals = read_signals(others, payload.reply.headers, paging, len(items), sent)
        onward = self._onward(step, items, signals, payload)
        warnings = payload.warnings
        if onward.has_more and not onward.step:
            warnings += (_STUCK,) if self._is_paged and (paging.advances or signals.url) else ()
        elif onward.has_more is not None:
            is_understood = paging.advances or signals.url or step.url or signals.more is not None
            for used in signals.read if is_understood or signals.total is not None else ():
                others = without(others, used)
        return Page(_nodes(items) if path[-1:] == ("edges",) else items, path, others, onward, warnings)

    def _onward(self, step: Step, items: list[Any], signals: Signals, payload: Payload) -> Onward:
        paging, seen, total = self._paging, step.seen + len(items), signals.total
        if payload.reply.cut_short:
            return Onward(True)
        if signals.more is False:
            return Onward(False, None, total)
        ahead = Step(step.values, None, seen, max(step.full, len(items)), _fingerprint(items))
        if signals.following is not None or signals.url:
            following = self._told(ahead, signals, step) if self._is_paged else None
            if following and (following.values, following.url) == (step.values, step.url):
                return Onward(False, None, total)
            if following or signals.url or not (paging.page or paging.offset or paging.last_id):
                return Onward(True, following, total)
        is_short_of_total = total is not None and seen < total
        if not signals.more and (signals.ended or step.url or not items):
            return Onward(False, None, total)
        if following := self._counted(ahead, items, signals):
            is_last_page = signals.pages is not None and _pages_read(following, paging) >= signals.pages
            asked = value_at(step.values, paging.size) if paging.size else None
            # A total that equals a full first page may only count that page.
            is_all = total is not None and seen >= total and (step.seen or asked != len(items) or signals.pages)
            is_over = is_all or is_last_page or (total is None and paging.promises_link and not step.is_guess)
            if not signals.more and is_over:
                return Onward(False, None, total)
            is_told = signals.more or is_short_of_total or signals.pages is not None
            return Onward(True, replace(following, is_guess=not is_told), total)
        if paging.advances and not signals.more:
            return Onward(False, None, total)
        if signals.more or is_short_of_total:
            return Onward(True, None, total)
        asked = value_at(step.values, paging.size) if paging.size else None
        is_unknown = total is None and (signals.hints or (paging.size and len(items) >= int(asked or 1)))
        return Onward(None if is_unknown else False, None, total)

    def _told(self, ahead: Step, signals: Signals, step: Step) -> Step | None:
        """The next request, where the reply spells it out."""
        paging, following = self._paging, signals.following
        if following is not None:
            is_number = str(following).isdecimal()
            counter = paging.page if "page" in signals.following_name else paging.offset or paging.page
            target = paging.token or paging.last_id or (counter if is_number else paging.offset or paging.page)
            if is_number and signals.following_name.endswith(("page", "offset", "start", "number")) and counter:
                target = counter
            if target and not (signals.url and (step.url or target != paging.token)):
                return replace(ahead, values=_with(ahead.values, target, following))
        if signals.url is None:
            return None
        home = self._request(step).url
        if url := own_url(home, signals.url):
            return replace(ahead, url=url)
        # A link to another origin is never followed, but the position in it can be asked of our own.
        query = dict(parse_qsl(signals.url.partition("?")[2]))
        for target in (paging.token, paging.last_id, paging.page, paging.offset):
            if target and target[0] == "query" and target[-1] in query:
                return replace(ahead, values=_with(ahead.values, target, query[target[-1]]))
        return None

    def _counted(self, ahead: Step, items: list[Any], signals: Signals) -> Step | None:
        """The next request, from what this one asked and got."""
        paging, values = self._paging, ahead.values
        last = items[-1] if items and isinstance(items[-1], dict) else {}
        anchor = paging.last_id or (paging.token if signals.more and not (paging.page or paging.offset) else None)
        # A Relay edge carries its own cursor.
        mark = last.get("cursor") if "node" in last else last.get(key_for(last, "id") or "")
        if anchor and mark is not None:
            return replace(ahead, values=_with(values, anchor, mark))
        counter = paging.offset or paging.page
        if counter and not str(value_at(values, counter) or 0).isdecimal():
            return None  # It has been carrying tokens, whatever its name.
        if paging.offset:
            start = _number(value_at(values, paging.offset), paging.first or 0)
            return replace(ahead, values=_with(values, paging.offset, start + len(items)))
        if paging.page is None:
            return None
        number = _number(value_at(values, paging.page), paging.first if signals.page not in (0, 1) else signals.page)
        if number is None:
            return replace(ahead, values=_with(values, paging.page, 1), may_be_first=True)
        return replace(ahead, values=_with(values, paging.page, number + 1))

    def _looks_short(self, step: Step, page: Page) -> bool:
        asked = value_at(step.values, self._paging.size) if self._paging.size else None
        count, usual = len(page.items), step.full or _number(asked, 0)
        return (
            count < usual or page.onward.total is not None if usual else count % _ROUND_PAGE > 0 or count == _ROUND_PAGE
        )


def own_url(home: str, link: str) -> str | None:
    """A link from a reply as a URL to request, or None when it leads to another origin than `home`."""
    try:
        url = urljoin(home, link)
        path, home_path = urlsplit(url).path, urlsplit(home).path
    except ValueError:
        return None
    start, _, query = url.partition("#")[0].partition("?")
    if not same_origin(home, url) or holds_mark(unquote(start)) or "@" in start.split("/")[2]:
        return None
    if link.startswith("/") and len(path) > 1 and home_path.endswith(path):
        start = home.partition("?")[0]  # The link is relative to the API's base, and not to its host.
    # A credential that the link echoed has been masked. It is attached again at sending.
    query = "&".join(pair for pair in query.split("&") if not holds_mark(unquote(pair)))
    return escaped(f"{start}?{query}" if query else start)


def _pages_read(following: Step, paging: Paging) -> float:
    if paging.page is None or paging.offset or following.may_be_first:
        return following.seen / max(following.full, 1)
    return max(_number(value_at(following.values, paging.page), 1) - 1, following.seen / max(following.full, 1))


def _with(values: Values, target: Target, value: Any) -> Values:
    changed = dict(values)
    put(changed, target, value)
    return changed


def _number(value: Any, default: Any) -> Any:
    return int(value) if str(value).isdecimal() else default


def _fingerprint(items: list[Any]) -> str:
    """Tells one page from another by the ids at its ends, since other fields may change between two requests."""
    ends = [item.get("id", item) if isinstance(item, dict) else item for item in items[:1] + items[-1:]]
    return digest(ends)[:16]


def _nodes(edges: list[Any]) -> list[Any]:
    """Each edge's node, with whatever else the edge says."""
    if not all(isinstance(edge, dict) and isinstance(edge.get("node"), dict) for edge in edges):
        return edges
    return [{**{k: v for k, v in edge.items() if k not in ("node", "cursor")}, **edge["node"]} for edge in edges]
