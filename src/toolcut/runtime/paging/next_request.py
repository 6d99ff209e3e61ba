"""The request for the page after this one: as the reply spells it out, or by counting."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.paths import value_at, without
from toolcut.conventions.paging import MAY_TAKE_AN_ID
from toolcut.model.operation import Target
from toolcut.model.reply_plan import Paging
from toolcut.runtime.paging.hints import Hints
from toolcut.runtime.paging.page import fingerprint, looks_short, number_sent, with_input
from toolcut.runtime.records import PageRequest
from toolcut.wire.links import same_origin_url


class NextRequest:
    """The ways on from the page of `items` that `request` gave."""

    def __init__(self, paging: Paging, request: PageRequest, items: list[Any], hints: Hints) -> None:
        self._paging = paging
        self._request = request
        self._items = items
        self._hints = hints

    def as_stated(self, own_url: Callable[[], str]) -> PageRequest | None:
        """By the reply's link or token. `own_url` gives this page's URL."""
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
        query = _query_of(hints.next_url)
        for each in (paging.token, paging.last_id, paging.page, paging.offset):
            if each and each[0] == "query" and each[-1] in query:
                return with_input(self._advance(), each, query[each[-1]])
        return None

    def by_counting(self, *, is_bare: bool) -> PageRequest | None:
        """From what this request asked and got. `is_bare` says that the reply has no place for a token."""
        paging, items = self._paging, self._items
        anchor, last_id = self._anchor_input(is_bare), _last_id(items[-1]) if items else None
        if anchor and last_id is not None:
            return with_input(self._advance(), anchor, last_id)
        following = self._advance()
        if paging.token:  # Counting takes over from it.
            following = replace(following, values=without(following.values, paging.token))
        has_fallen_back = number_sent(self._request, paging.page) and not number_sent(self._request, paging.offset)
        if paging.offset and not (has_fallen_back and self._request.pages):
            return with_input(following, paging.offset, self._offset(paging.offset) + len(items)) if items else None
        if paging.page is None:
            return None
        number = self._page_number(paging.page)
        if number is None:
            return replace(with_input(following, paging.page, following.pages), may_be_first=following.pages == 1)
        return with_input(following, paging.page, number + 1)

    def _advance(self) -> PageRequest:
        """This page's request, with what this page showed. The position is still to be moved on."""
        request, items = self._request, self._items
        mark = fingerprint(items)
        is_first = not request.seen
        return replace(
            request,
            url=None,
            seen=request.seen + len(items),
            pages=request.pages + 1,
            largest_page=max(request.largest_page, len(items)),
            previous_page=mark,
            first_page=mark if is_first else request.first_page,
            first_total=self._hints.total if is_first else request.first_total,
            follows_short_page=looks_short(request, self._paging, len(items)),
            is_guess=False,
            may_be_first=False,
        )

    def _offset(self, offset: Target) -> int:
        """Where this page started, however it was asked for."""
        position = self._position(offset)
        return (self._paging.first or 0) + self._request.seen if position is None else position

    def _page_number(self, page: Target) -> int | None:
        """None when nothing says whether pages count from 0 or 1."""
        position, pages = self._position(page), self._request.pages
        if position is not None:
            return position
        if self._hints.page in (pages, pages + 1):
            return self._hints.page
        first = None if self._paging.offset else self._paging.first
        return None if first is None else first + pages

    def _position(self, counter: Target) -> int | None:
        request, token = self._request, self._paging.token
        if request.url:
            text = _query_of(request.url).get(counter[-1], "")
            return int(text) if text.isdecimal() else None
        has_sent_token = token is not None and value_at(request.values, token) is not None
        return None if has_sent_token else number_sent(request, counter)

    def _input_for_next_value(self) -> Target | None:
        """The input that the reply's next value is meant for, going by its field's name and by its form."""
        paging, name = self._paging, self._hints.next_name
        named = None
        if name.endswith(("page", "number")):
            named = paging.page
        elif name.endswith(("offset", "start", "skip")):
            named = paging.offset
        anchor, counter = paging.token or paging.last_id, paging.counter
        is_number = str(self._hints.next_value).isdecimal()
        # A number is more likely a position, and any other value a token.
        found = (named or anchor) if is_number else (anchor or named)
        if found is None and (paging.next or (is_number and name.endswith("next"))):
            return counter
        return found

    def _anchor_input(self, is_bare: bool) -> Target | None:
        """The input that takes the last item's id."""
        paging = self._paging
        if paging.last_id or not paging.token or paging.offset or paging.page:
            return paging.last_id
        takes_id = is_bare and snake_case(paging.token[-1]) in MAY_TAKE_AN_ID
        return paging.token if takes_id or self._hints.has_more else None


def _query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("?")[2]))


def _last_id(last: Any) -> Any:
    if not isinstance(last, dict):
        return None
    # A Relay edge carries its own cursor.
    return last.get("cursor") if "node" in last else value_at(last, ("id",))
