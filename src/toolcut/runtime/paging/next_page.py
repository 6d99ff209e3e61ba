"""Working out from one page whether another follows, and which request gives it."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import digest
from toolcut.common.paths import value_at
from toolcut.conventions.paging import MAY_TAKE_AN_ID
from toolcut.model.operation import Target
from toolcut.model.reply_plan import Paging
from toolcut.runtime.paging.hints import Hints
from toolcut.runtime.paging.page import number_sent, with_input
from toolcut.runtime.records import NextPage, PageRequest
from toolcut.wire.links import same_origin_url

_MOST_COMPARED = 10


def fingerprint(items: list[Any]) -> str:
    """A digest that tells one page from another. It goes by the ids at its ends, since other fields may change."""
    ids = [item.get("id") if isinstance(item, dict) else None for item in items[:1] + items[-1:]]
    ids_tell = None not in ids and (len(items) == 1 or ids[:1] != ids[1:])
    return digest(ids if ids_tell else items[:_MOST_COMPARED] + items[-1:])[:16]


class NextPageFinder:
    """The reasoning about one page. What the reply says goes before what counting suggests."""

    def __init__(self, paging: Paging, request: PageRequest, items: list[Any], hints: Hints) -> None:
        self._paging = paging
        self._request = request
        self._items = items
        self._hints = hints
        self._seen = request.seen + len(items)

    def find(self, own_url: Callable[[], str] | None, *, is_bare: bool) -> NextPage:
        """`own_url` gives this page's URL, and is None for a tool that must not send again.

        `is_bare` says that the reply is only a list, and so has no place for a token.
        """
        paging, hints = self._paging, self._hints
        if hints.has_more is False:
            return self._end()
        if hints.next_value is not None or hints.next_url:
            stated = self._stated_request(own_url) if own_url else None
            if stated and (stated.values, stated.url) == (self._request.values, self._request.url):
                return self._end()
            can_count = paging.page or paging.offset or paging.last_id
            if stated or hints.next_url or not can_count:
                return NextPage(True, stated, hints.total)
        elif not hints.has_more and (hints.is_next_empty or self._request.url or not self._items):
            return self._end()
        return self._find_by_counting(is_bare)

    def _end(self) -> NextPage:
        return NextPage(False, None, self._hints.total)

    def _find_by_counting(self, is_bare: bool) -> NextPage:
        hints = self._hints
        is_promised = bool(hints.has_more or (hints.total is not None and self._seen < hints.total))
        counted = self._counted_request(is_bare) if self._items else None
        if counted is None:
            if is_promised:
                return NextPage(True, None, hints.total)
            return NextPage(has_more=None) if self._may_go_on_unseen() else self._end()
        if not hints.has_more and self._is_complete(counted):
            return self._end()
        is_guess = not is_promised and hints.page_count is None
        return NextPage(True, replace(counted, is_guess=is_guess), hints.total)

    def _may_go_on_unseen(self) -> bool:
        """Whether a list that cannot be paged shows a sign of being longer."""
        paging, hints = self._paging, self._hints
        if paging.advances or hints.total is not None:
            return False
        is_full = paging.size is not None and len(self._items) >= (number_sent(self._request, paging.size) or 1)
        return is_full or bool(hints.unexplained)

    def _advance(self) -> PageRequest:
        """This page's request, with what this page showed. The position is still to be moved on."""
        request, items = self._request, self._items
        mark = fingerprint(items)
        first_page = request.first_page
        # Items without ids may well come again, so only a first page with ids is remembered.
        if not request.seen:
            first_page = mark if items and isinstance(items[0], dict) and "id" in items[0] else ""
        return PageRequest(request.values, None, self._seen, max(request.largest_page, len(items)), mark, first_page)

    def _stated_request(self, own_url: Callable[[], str]) -> PageRequest | None:
        """The next request, where the reply spells it out."""
        paging, hints = self._paging, self._hints
        target = self._input_for_next_value() if hints.next_value is not None else None
        # A token goes before a link, since the page size can then still be chosen.
        if target and (not hints.next_url or (target == paging.token and not self._request.url)):
            return with_input(self._advance(), target, hints.next_value)
        if hints.next_url is None:
            return None
        if url := same_origin_url(own_url(), hints.next_url):
            return replace(self._advance(), url=url)
        # A link to another origin is never followed, but the position in it can be asked of our own.
        query = dict(parse_qsl(hints.next_url.partition("?")[2]))
        for each in (paging.token, paging.last_id, paging.page, paging.offset):
            if each and each[0] == "query" and each[-1] in query:
                return with_input(self._advance(), each, query[each[-1]])
        return None

    def _input_for_next_value(self) -> Target | None:
        """The input that the reply's next value is meant for, going by its field's name and by its form."""
        paging, name = self._paging, self._hints.next_name
        named = None
        if name.endswith(("page", "number")):
            named = paging.page
        elif name.endswith(("offset", "start", "skip")):
            named = paging.offset
        anchor, counter = paging.token or paging.last_id, paging.offset or paging.page
        is_number = str(self._hints.next_value).isdecimal()
        # A number is more likely a position, and any other value a token.
        found = (named or anchor) if is_number else (anchor or named)
        if found is None and (paging.next or (is_number and name.endswith("next"))):
            return counter
        return found

    def _counted_request(self, is_bare: bool) -> PageRequest | None:
        """The next request, from what this one asked and got."""
        anchor, last_id = self._anchor_input(is_bare), _last_id(self._items)
        if anchor and last_id is not None:
            return with_input(self._advance(), anchor, last_id)
        paging, counter = self._paging, self._paging.offset or self._paging.page
        if counter is None:
            return None
        position = number_sent(self._request, counter)
        if position is None and self._has_sent_token(counter):
            return None
        if paging.offset:
            start = (paging.first or 0) if position is None else position
            return with_input(self._advance(), counter, start + len(self._items))
        if position is None:
            position = self._hints.page if self._hints.page in (0, 1) else paging.first
        if position is None:
            return replace(with_input(self._advance(), counter, 1), may_be_first=True)
        return with_input(self._advance(), counter, position + 1)

    def _anchor_input(self, is_bare: bool) -> Target | None:
        """The input that takes the last item's id."""
        paging = self._paging
        if paging.last_id or not paging.token or paging.offset or paging.page:
            return paging.last_id
        takes_id = is_bare and snake_case(paging.token[-1]) in MAY_TAKE_AN_ID
        return paging.token if takes_id or self._hints.has_more else None

    def _has_sent_token(self, counter: Target) -> bool:
        targets = filter(None, (self._paging.token, counter))
        return any(value_at(self._request.values, target) is not None for target in targets)

    def _is_complete(self, counted: PageRequest) -> bool:
        request, total, page_count = self._request, self._hints.total, self._hints.page_count
        if page_count is not None and counted.seen > counted.largest_page * (page_count - 1):
            return True
        if total is None:
            return self._paging.promises_link and not request.is_guess and page_count is None
        # A total that equals a full first page may only count that page.
        is_full_first_page = not request.seen and number_sent(request, self._paging.size) == len(self._items)
        return self._seen >= total and (bool(page_count) or not is_full_first_page)


def _last_id(items: list[Any]) -> Any:
    last = items[-1]
    if not isinstance(last, dict):
        return None
    # A Relay edge carries its own cursor.
    return last.get("cursor") if "node" in last else value_at(last, ("id",))
