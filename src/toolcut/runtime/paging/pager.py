"""Fetching the pages that follow a call's first reply."""

import math
from functools import partial
from typing import Any

from msgspec.structs import replace

from toolcut.common.clock import Clock
from toolcut.common.offload import offload
from toolcut.common.paths import without
from toolcut.model.message import Payload
from toolcut.model.operation import put
from toolcut.model.reply_plan import Paging
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.runtime.call import Call
from toolcut.runtime.paging import drift
from toolcut.runtime.paging.page import Page, encode_page, fingerprint, looks_short, number_sent, with_input, with_size
from toolcut.runtime.paging.reader import PageReader
from toolcut.runtime.records import NextPage, PageRequest
from toolcut.runtime.sending.sender import Sender

_NO_SUCH_PAGE = (404, 416)
_REFUSED = (400, 403, 422)
_SAME_AGAIN = "the API gave the same page again"
_FAR = 100_000
_MOST_RESTARTS = 2
_USUAL_SIZES = (10, 15, 20, 25, 30, 50)
# Within this many seconds, a short page that nothing follows is taken to have been the last.
_SAME_MOMENT = 2.0


class Pager:
    """The page stage of one call. It sends only for a tool that is planned to list, which is always a read."""

    def __init__(self, call: Call, sender: Sender, settings: Settings, clock: Clock) -> None:
        assert call.tool.operation
        self._call = call
        self._sender = sender
        self._settings = settings
        self._clock = clock
        self._paging = call.plan.paging or Paging()
        self._reader = PageReader(call.tool.operation, call.plan.paging, claims_nothing=not call.tool.settings.paging)
        self._restarts_left = _MOST_RESTARTS
        self._gives_one_row = True
        """False once the server has answered the request for a single row with another."""

    async def read_first(self, request: PageRequest, payload: Payload, *, looks_ahead: bool = True) -> Page | None:
        """The page in a call's first reply, or None. With `looks_ahead`, a page that looks last is put to the test."""
        page = await self._read(request, payload)
        if page is None:
            return None
        if self._paging.size and number_sent(request, self._paging.size) == 0 and not page.items:
            return self._before_first_item(request, page)
        if self._paging.may_skip_zero and (zero := await self._find_page_zero(request, page)):
            request, page = zero
        return await self._look_ahead(request, page) if looks_ahead else page

    async def fetch(self, request: PageRequest, limit: int | None = None, *, looks_ahead: bool = True) -> Page:
        """A page after the first, of about `limit` items. Raises CallError."""
        request, page, fresh = await self._fetch_unseen(request, limit, is_trial=False)
        return await self._look_ahead(request, page, fresh) if looks_ahead else fresh

    async def _fetch_unseen(
        self, request: PageRequest, limit: int | None, *, is_trial: bool
    ) -> tuple[PageRequest, Page, Page]:
        """The next page that has new rows: its request, all its rows, and the new ones. A trial is never shown."""
        # However the rows have moved, only so many pages can hold nothing but rows that were shown.
        size = min(limit or math.inf, request.largest_page) or 1
        most_pages = (int(request.seen // size) + 2) * (_MOST_RESTARTS + 1)
        for _ in range(most_pages):
            request = with_size(request, self._paging, limit)
            page = await self._fetch_one(request)
            if drift.has_shrunk(page, request.trail) or (not is_trial and await self._has_list_moved(request, page)):
                request = self._recover(request)
                continue
            fresh = await offload(page.size, partial(drift.without_repeats, page, request.trail))
            if fresh.items or not page.items or page.next_page.request is None:
                return request, page, fresh
            request = page.next_page.request
        stop = _stop(request, "the API keeps giving items that it gave before", is_end=False)
        return request, stop, stop

    async def _read(self, request: PageRequest, payload: Payload) -> Page | None:
        size = len(payload.reply.body)

        def read() -> Page | None:
            page = self._reader.read(request, payload, lambda: encode_page(self._call, request, self._settings).url)
            return page and drift.with_trail(replace(page, size=size), request, self._paging, self._clock.time())

        return await offload(size, read)

    async def _send(self, request: PageRequest) -> Payload:
        return await send_page(self._call, request, self._sender, self._settings)

    async def _fetch_one(self, request: PageRequest) -> Page:
        try:
            payload = await self._send(request)
        except CallError as error:
            return self._read_refusal(request, error)
        page = await self._read(request, payload)
        if page is None:
            if not payload.data:
                return _stop(request, "the API's next page is empty", is_end=request.is_guess)
            raise CallError("UPSTREAM_ERROR", "The API's next page is not a list.", retryable=True)
        if page.items and fingerprint(self._rows_in(payload)) in (request.previous_page, request.first_page):
            return await self._read_repeat(request, payload, page)
        return page

    def _rows_in(self, payload: Payload) -> list[Any]:
        located = self._reader.locate(payload.data)
        return located[1] if located else []

    def _read_refusal(self, request: PageRequest, error: CallError) -> Page:
        """Some servers answer a page past the end with an error, and some a page that is too deep. Raises CallError."""
        if error.code == "RATE_LIMITED" or error.http_status not in (*_NO_SUCH_PAGE, *_REFUSED):
            raise error
        # A refused token may have expired, which an error says better.
        if not request.seen or not (request.is_guess or drift.is_by_position(request, self._paging)):
            raise error
        # An input that refuses even the first count takes a token, and the first page gave none.
        wants_token = self._paging.counts_in_text and request.pages == 1
        is_end = request.is_guess and (request.follows_short_page or wants_token or error.http_status in _NO_SUCH_PAGE)
        return _stop(request, f"the API refused to go past {request.seen:,} items ({error.message})", is_end=is_end)

    async def _read_repeat(self, request: PageRequest, payload: Payload, page: Page) -> Page:
        """A page that looks like an earlier one: either its rows do, or the server has not moved on."""
        paging = self._paging
        if request.may_be_first and paging.page:
            return await self._fetch_one(replace(with_input(request, paging.page, 2), may_be_first=False))
        if drift.is_by_position(request, paging) and paging.counter:
            if await self._heeds_position(request, payload):
                return page
            has_started_over = request.pages > 1 and fingerprint(self._rows_in(payload)) != request.previous_page
            if has_started_over:
                return _stop(request, _SAME_AGAIN, is_end=request.is_guess)
            if paging.offset and paging.page and request.pages == 1 and number_sent(request, paging.offset):
                return await self._fetch_by_page_number(request)
        elif not request.is_guess and not drift.have_ids(page.items) and _moves_on(request, page):
            return page
        is_end = request.is_guess and request.follows_short_page
        if request.is_guess and not (is_end or request.gap) and _may_be_unpaged(request, paging, len(page.items)):
            return Page([], next_page=NextPage(has_more=None))
        return _stop(request, _SAME_AGAIN, is_end=is_end)

    async def _heeds_position(self, request: PageRequest, payload: Payload) -> bool:
        """A server that ignores the position, or answers past the end with a page, gives this one from far off too."""
        assert self._paging.counter
        far = with_input(replace(request, url=None), self._paging.counter, request.seen + _FAR)
        try:
            return fingerprint(self._rows_in(await self._send(far))) != fingerprint(self._rows_in(payload))
        except CallError as error:
            if error.http_status not in (*_NO_SUCH_PAGE, *_REFUSED):
                raise
            return True

    async def _fetch_by_page_number(self, request: PageRequest) -> Page:
        """The other route, for a server that is described with an offset and ignores it."""
        assert self._paging.offset and self._paging.page
        values = without(request.values, self._paging.offset)
        second = with_input(replace(request, values=values, may_be_first=True), self._paging.page, 1)
        return await self._fetch_one(second)

    async def _has_list_moved(self, request: PageRequest, page: Page) -> bool:
        """Whether rows have moved up past the start of `page`. A total cannot tell, since another row may have come."""
        trail = request.trail
        if trail is None or not request.seen or request.gap or page.next_page.gap:
            return False
        if not page.items and page.next_page.total == request.first_total == request.seen:
            return False  # Every row that the first page counted has come.
        is_quiet = self._clock.time() - trail.read_at < _SAME_MOMENT and self._sender.last_write_at < trail.read_at
        # That only confirms the end of a list, and most lists are short.
        if is_quiet and request.follows_short_page and not page.items:
            return False
        if await offload(page.size, partial(drift.has_moved_down, page.items, trail)):
            return False
        last_row = drift.ask_for_last_row(request, self._paging) if self._gives_one_row else None
        if last_row and drift.ends_with_last_row(await self._read_again(last_row), trail):
            return False
        has_moved = drift.has_moved_up(await self._read_again(PageRequest(trail.before, trail.before_url)), request)
        self._gives_one_row &= has_moved
        return has_moved

    async def _read_again(self, request: PageRequest) -> list[Any]:
        """The rows of a page that was there before. This check does not count against a script's limit."""
        try:
            return self._rows_in(await send_page(self._call, request, self._sender, self._settings, is_check=True))
        except CallError as error:
            if error.http_status not in (*_NO_SUCH_PAGE, *_REFUSED):
                raise
            return []

    def _recover(self, request: PageRequest) -> PageRequest:
        """The request to go on with after rows have moved up: the first again, or else this one with a known gap."""
        assert request.trail
        self._restarts_left -= 1
        first = drift.restart(request) if self._restarts_left >= 0 else None
        return first or replace(request, trail=replace(request.trail, total=None), gap=drift.LIST_CHANGED)

    async def _look_ahead(self, request: PageRequest, page: Page, shown: Page | None = None) -> Page:
        """`shown`, once it is known whether `page` is the last. One that looks full is taken to have a successor."""
        shown, following = shown or page, page.next_page.request
        is_doubted = looks_short(request, self._paging, len(page.items)) or page.next_page.total is not None
        if following is None or not following.is_guess or not is_doubted:
            return shown
        try:
            _, _, ahead = await self._fetch_unseen(following, None, is_trial=True)
        except CallError:
            return shown  # The page in hand is good, and the cursor will try again.
        if ahead.items or ahead.next_page.request:
            return shown
        return replace(shown, next_page=replace(ahead.next_page, total=page.next_page.total))

    def _before_first_item(self, request: PageRequest, page: Page) -> Page:
        """A page of no items says nothing of the list's end. What follows it is the real first page."""
        assert self._paging.size
        if page.next_page.total == 0:
            return page
        values = without(request.values, self._paging.size)
        if self._paging.size in self._paging.start:
            put(values, self._paging.size, self._paging.start[self._paging.size])
        return replace(page, next_page=NextPage(True, PageRequest(values), page.next_page.total))

    async def _find_page_zero(self, request: PageRequest, page: Page) -> tuple[PageRequest, Page] | None:
        """Page 0 and its request, if the API has one that is not page 1."""
        assert self._paging.page
        if number_sent(request, self._paging.page) != 1:
            return None
        zero = with_input(request, self._paging.page, 0)
        try:
            found = await self._read(zero, await self._send(zero))
        except CallError as error:
            if error.http_status is None or error.code == "RATE_LIMITED":
                raise
            return None
        is_other = found is not None and found.items and fingerprint(found.items) != fingerprint(page.items)
        return (zero, found) if found and is_other else None


async def send_page(
    call: Call, request: PageRequest, sender: Sender, settings: Settings, *, is_check: bool = False
) -> Payload:
    """Send the call's own request, or that for one of its pages. Raises CallError."""
    encoded = encode_page(call, request, settings)
    if call.caller.on_request:
        call.caller.on_request(call.tool, encoded, is_check)
    return await sender.send(call, encoded)


def _stop(request: PageRequest, gap: str, *, is_end: bool) -> Page:
    """No further page: the end of the list, or else a gap for this reason."""
    gap = request.gap if is_end else gap
    return Page([], next_page=NextPage(has_more=bool(gap), gap=gap))


def _may_be_unpaged(request: PageRequest, paging: Paging, count: int) -> bool:
    """Whether a server that ignores the position seems to ignore the size too, and so gives all that it has."""
    size = number_sent(request, paging.size) or paging.usual_size
    if size is not None and count >= size:
        return count > size
    return count not in _USUAL_SIZES and count % _USUAL_SIZES[-1] != 0


def _moves_on(request: PageRequest, page: Page) -> bool:
    following = page.next_page.request
    return following is None or (following.values, following.url) != (request.values, request.url)
