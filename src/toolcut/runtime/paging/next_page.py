"""Weighing the signs of whether a list goes on. Its end needs evidence, and any sign of more outweighs that."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from toolcut.model.reply_plan import Paging
from toolcut.runtime.paging.drift import is_by_position
from toolcut.runtime.paging.hints import Hints
from toolcut.runtime.paging.next_request import NextRequest
from toolcut.runtime.paging.page import ROUND_PAGE, is_round, looks_short, number_sent
from toolcut.runtime.records import NextPage, PageRequest

_NO_WAY = "more items exist, but the API's way to them cannot be followed"
_MORE_REMAIN = "the API says that more items remain, which this call did not cover"
_SERVER_GAVE_UP = "the API says that its own results are partial"
# A total of just this many, or of a multiple, is often only as far as a server counts.
_USUAL_CAP = 1000


class NextPageFinder:
    """The reasoning about the page of `items` that `request` gave."""

    def __init__(self, paging: Paging, request: PageRequest, items: list[Any], hints: Hints) -> None:
        self._paging = paging
        self._request = replace(request, gap=_SERVER_GAVE_UP) if hints.is_partial else request
        self._items = items
        self._hints = hints
        self._seen = request.seen + len(items)
        self._ways = NextRequest(paging, self._request, items, hints)

    def find(self, own_url: Callable[[], str] | None, *, is_bare: bool) -> NextPage:
        """`own_url` gives this page's URL, and is None for a tool that must not send again.

        `is_bare` says that the reply is only a list, and so has no place for a token.
        """
        hints = self._hints
        points_on = hints.has_more is not False and (hints.next_value is not None or hints.next_url is not None)
        may_follow = points_on and (self._paging.next or not self._paging.is_stated)
        if may_follow and own_url and (stated := self._ways.as_stated(own_url)):
            return self._follow(stated)
        if own_url is None and (points_on or hints.has_more):
            return self._stuck(_MORE_REMAIN)
        if points_on or hints.has_more or self._total_says_more() or self._has_pages_left():
            return self._go_on(is_bare)
        if self._says_end():
            return self._end()
        counted = self._ways.by_counting(is_bare=is_bare)
        if counted:
            return NextPage(True, replace(counted, is_guess=True), hints.total)
        return NextPage(None, None, hints.total) if self._may_go_on_unseen(is_bare) else self._end()

    def _follow(self, stated: PageRequest) -> NextPage:
        request, hints = self._request, self._hints
        if (stated.values, stated.url) != (request.values, request.url):
            return NextPage(True, stated, hints.total)
        # The same token again marks the end for some servers, and for others a scroll that moves by itself.
        is_promised = bool(hints.has_more) or self._total_says_more()
        if self._items:
            return NextPage(True, replace(stated, is_guess=not is_promised), hints.total)
        return self._stuck(_NO_WAY) if is_promised else self._end()

    def _go_on(self, is_bare: bool) -> NextPage:
        """Something says that more exists, and the reply gives no way to it."""
        hints = self._hints
        # After an empty page only a page number moves on, and a total alone could lead it on for ever.
        may_count = self._items or hints.has_more or self._has_pages_left()
        counted = self._ways.by_counting(is_bare=is_bare) if may_count else None
        if counted and (self._items or self._request.previous_page != counted.previous_page or self._has_pages_left()):
            return NextPage(True, counted, hints.total)
        if self._total_says_more() and not hints.has_more and not self._can_tell_total_from_position():
            return self._end()
        if self._total_says_more():
            return self._stuck(f"the API counts {hints.total:,} items, and gave no way past the first {self._seen:,}")
        return self._stuck(_NO_WAY)

    def _end(self) -> NextPage:
        return self._stuck(self._request.gap) if self._request.gap else NextPage(False, None, self._hints.total)

    def _stuck(self, gap: str) -> NextPage:
        return NextPage(True, None, self._hints.total, gap)

    def _total_says_more(self) -> bool:
        total = self._hints.total
        if total is None:
            return False
        # Rows that arrived at the top raise the total, and a token rightly passes them by.
        is_counted = self._request.trail is not None
        return self._seen < (total if is_counted else min(total, self._request.first_total or total))

    def _can_tell_total_from_position(self) -> bool:
        """Not where the caller chose to start in the middle, and the list then ran out."""
        paging, request = self._paging, self._request
        start = request.trail.start if request.trail else request.values
        position = number_sent(PageRequest(start), paging.counter)
        return position is None or position <= max(paging.first or 0, 1) or bool(self._items)

    def _has_pages_left(self) -> bool:
        count = self._hints.page_count
        if count is None or self._hints.has_more is False or self._hints.total == 0:
            return False
        return max(self._request.pages + 1, self._hints.page or 0) < count and bool(self._items or self._paging.page)

    def _has_run_out_of_tokens(self) -> bool:
        """Whether the lack of a next link or token shows the end."""
        paging, request = self._paging, self._request
        # A token that has never come may only mean that this server counts instead.
        has_used_token = paging.counter and request.pages and not is_by_position(request, paging)
        is_token_unused = paging.token and paging.counter and not has_used_token
        if request.url or (has_used_token and not paging.last_id):
            return True
        return bool(self._hints.is_next_empty and not is_token_unused and (paging.next or not paging.is_stated))

    def _says_end(self) -> bool:
        paging, request, hints = self._paging, self._request, self._hints
        if hints.has_more is False or not self._items:
            return True
        is_count_sure = not self._may_have_read_a_page_twice()
        if hints.page_count is not None and is_count_sure:
            return True
        if self._has_run_out_of_tokens():
            return True
        is_short = looks_short(request, paging, len(self._items))
        if hints.total == self._seen and is_count_sure:
            # A total that equals a full first page may only count that page.
            may_be_capped = not request.seen or hints.total % _USUAL_CAP == 0
            return is_short or not may_be_capped or not paging.counter
        return paging.promises_link and is_short and not request.is_guess

    def _may_have_read_a_page_twice(self) -> bool:
        """Page 1 was taken for the second because it differed from the first, as it also does when rows arrive."""
        paging, request = self._paging, self._request
        is_unannounced = paging.first is None and self._hints.page is None
        return is_unannounced and request.pages > 0 and number_sent(request, paging.page) == request.pages

    def _may_go_on_unseen(self, is_bare: bool) -> bool:
        """Whether a list that cannot be paged shows a sign of being longer."""
        paging, count = self._paging, len(self._items)
        size = number_sent(self._request, paging.size)
        if paging.advances:
            # Leaving the token out is how most servers end a list. One that was never found proves nothing.
            is_full = not looks_short(self._request, paging, count)
            return not self._request.seen and is_full and (is_bare or bool(self._hints.unexplained))
        if paging.size:
            may_be_default_size = size is None and count >= (paging.usual_size or ROUND_PAGE)
            return may_be_default_size or count == size or is_round(count)
        return bool(self._hints.unexplained) or (paging.has_other_ways and is_round(count))
