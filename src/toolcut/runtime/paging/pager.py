"""Fetching the pages that follow a call's first reply."""

from msgspec.structs import replace

from toolcut.model.message import Payload
from toolcut.model.reply_plan import Paging
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.runtime.call import Call
from toolcut.runtime.paging.next_page import fingerprint
from toolcut.runtime.paging.page import Page, auto_pages, encode_page, item_limit, number_sent, with_input, with_size
from toolcut.runtime.paging.reader import PageReader
from toolcut.runtime.records import PageRequest
from toolcut.runtime.sending.sender import Sender

_ROUND_PAGE = 5
_MOST_AUTO_REQUESTS = 20
_MOST_WHOLE_ITEMS = 5000
_MOST_WHOLE_REQUESTS = 200
_PAST_THE_END = (400, 404, 416, 422)


class Pager:
    """The page stage of one call. It sends only for a tool that is planned to list, which is always a read."""

    def __init__(self, call: Call, sender: Sender, settings: Settings) -> None:
        assert call.tool.operation
        self._call = call
        self._sender = sender
        self._settings = settings
        self._paging = call.plan.paging or Paging()
        self._reader = PageReader(call.tool.operation, call.plan.paging)

    async def read(self, request: PageRequest, payload: Payload, *, looks_ahead: bool = True) -> Page | None:
        """The page in a reply, or None. Where only counting can tell if more exists, this asks for one more page."""
        page = self._reader.read(request, payload, lambda: encode_page(self._call, request, self._settings).url)
        if page and looks_ahead and await self._turns_out_last(request, page):
            return replace(page, next_page=replace(page.next_page, has_more=False, request=None))
        return page

    async def fetch(self, request: PageRequest, limit: int | None = None, *, looks_ahead: bool = True) -> Page:
        """A page after the first, of about `limit` items."""
        request = with_size(request, self._paging, limit)
        try:
            payload = await self._sender.send(self._call, encode_page(self._call, request, self._settings))
        except CallError as error:
            # Some servers answer a page past the end with an error.
            if request.is_guess and error.http_status in _PAST_THE_END and not request.may_be_first:
                return Page([])
            raise
        located = self._reader.locate(payload.data)
        if located is None:
            if payload.data in (None, {}) or (isinstance(payload.data, dict) and request.is_guess):
                return Page([])
            if not isinstance(payload.data, dict):
                raise CallError("UPSTREAM_ERROR", "The API's next page is not a list.", retryable=True)
        elif located[1] and fingerprint(located[1]) in (request.previous_page, request.first_page):
            if request.may_be_first and self._paging.page:
                second = replace(with_input(request, self._paging.page, 2), may_be_first=False)
                return await self.fetch(second, looks_ahead=looks_ahead)
            if request.is_guess:
                return Page([])
            if isinstance(located[1][0], dict):
                return Page([], warnings=("The API gave the same page again.",))
        return await self.read(request, payload, looks_ahead=looks_ahead) or Page([])

    async def fill(self, page: Page) -> Page:
        """`page`, and with `auto_page` those after it, up to the limit. A page that fails is left to the cursor."""
        wanted = item_limit(self._call, self._settings)
        if not wanted or not auto_pages(self._call, self._settings):
            return page
        for _ in range(_MOST_AUTO_REQUESTS):
            if page.next_page.request is None or len(page.items) >= wanted:
                break
            try:
                page = page.joined(await self.fetch(page.next_page.request, wanted - len(page.items)))
            except CallError:
                break
        return page

    async def read_to_end(self, page: Page, limit: int | None) -> Page:
        """The whole list, or its first `limit` items, for work that would go wrong on a part. Raises CallError."""
        for _ in range(_MOST_WHOLE_REQUESTS):
            if limit and len(page.items) >= limit:
                return replace(page, items=page.items[:limit])
            if page.next_page.request is None or len(page.items) > _MOST_WHOLE_ITEMS:
                break
            page = page.joined(await self.fetch(page.next_page.request, looks_ahead=False))
        if page.next_page.has_more:
            message = f"A step needs a whole list, and only its first {len(page.items):,} items could be read."
            raise CallError("RESPONSE_TOO_LARGE", message, "Narrow the request, or tell the user.")
        if page.warnings:
            raise CallError("UPSTREAM_ERROR", "A step's list is incomplete.", details={"warnings": list(page.warnings)})
        return page

    async def _turns_out_last(self, request: PageRequest, page: Page) -> bool:
        following = page.next_page.request
        if following is None or not following.is_guess or not self._looks_short(request, page):
            return False
        if self._must_be_last(request, page):
            return True
        try:
            return not (await self.fetch(following, looks_ahead=False)).items
        except CallError:
            return False  # The page in hand is good, and the cursor will try again.

    def _looks_short(self, request: PageRequest, page: Page) -> bool:
        """A page that looks full is taken to have a successor, without the cost of asking."""
        count, size = len(page.items), number_sent(request, self._paging.size)
        if count == size:
            return page.next_page.total is not None
        if size or request.largest_page:
            return count != request.largest_page
        return count % _ROUND_PAGE > 0 or count == _ROUND_PAGE

    def _must_be_last(self, request: PageRequest, page: Page) -> bool:
        """Whether no cap on the size could explain a short page, because the server is known to give more."""
        known = request.largest_page or min(self._paging.usual_size or 0, _ROUND_PAGE)
        return len(page.items) < min(known, number_sent(request, self._paging.size) or known)
