"""What a reply says about the pages after it. `conventions.paging` has the names that this goes by."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, locate, value_at
from toolcut.conventions import vendors
from toolcut.conventions.notation import regex
from toolcut.conventions.outcomes import PARTIAL_FLAGS
from toolcut.conventions.paging import (
    ALSO_PLAIN_DATA,
    SOUNDS_BACKWARD,
    SOUNDS_LIKE_A_TOKEN,
    SOUNDS_LIKE_PAGING,
    Hint,
    hint_of,
)
from toolcut.model.reply_plan import Paging
from toolcut.runtime.paging.facts import Fact, list_facts
from toolcut.runtime.records import PageRequest

_LINK = regex(r"<([^>]*)>([^<]*)")
_RELATION = regex(r"""rel\s*=\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))""", re.IGNORECASE)
_RELATIVE_LINK = regex(r"[^\s?{}\"]*\?[\w$%@\[\].-]+=")
_NO_NEXT: tuple[Any, ...] = (None, "", 0, -1, "-1", {})
_LARGEST_PAGE = 1000
_MOST_DIGITS = 18


class Hints(Struct):
    """All that one reply says about paging."""

    next_url: str | None = None
    next_value: Any = None
    """A token, a page number or an offset to send next."""
    next_name: str = ""
    """The name of the field that held it, which tells which of those it is."""
    is_next_empty: bool = False
    """Whether the place for a next link or token is there, and empty."""
    has_more: bool | None = None
    is_partial: bool = False
    """Whether the server says that it could not find every item."""
    total: int | None = None
    page_count: int | None = None
    page: int | None = None
    unexplained: list[Fact] = []
    """Fields that sound like paging, and were not understood."""
    used: list[FieldPath] = []
    """The fields that all this came from, and those that only echo the request."""


def read_hints(
    others: Any, items_path: FieldPath, count: int, headers: Mapping[str, str], paging: Paging, request: PageRequest
) -> Hints:
    """`others` is the reply to `request` without its `count` items, which stood at `items_path`."""
    return _Reader(others, count, paging, request).read(list_facts(others, items_path, count, headers), headers)


class _Reader:
    def __init__(self, others: Any, count: int, paging: Paging, request: PageRequest) -> None:
        self._others = others
        self._count = count
        self._paging = paging
        self._stated: dict[Hint, FieldPath | None] = {
            "next": paging.next,
            "more": paging.has_more,
            "total": paging.total,
        }
        position = paging.token or paging.offset or paging.page
        self._position_name = snake_case(position[-1]) if position else None
        self._position_sent: Any = value_at(request.values, position) if position else None
        self._hints = Hints()
        self._possible_tokens: list[Fact] = []

    def read(self, facts: list[Fact], headers: Mapping[str, str]) -> Hints:
        for hint, path in self._stated.items():
            if path:
                self._note(hint, *locate(self._others, path))
        is_page = any(hint_of(fact.name) in ("next", "total") for fact in facts)
        for fact in facts:
            # Alone, `done` speaks of a task.
            if is_page or fact.name != vendors.SALESFORCE_LAST_PAGE:
                self._read_fact(fact)
        self._read_link_header(headers.get("link", ""))
        self._choose_token()
        return self._hints

    def _read_fact(self, fact: Fact) -> None:
        hint = hint_of(fact.name)
        if fact.name in PARTIAL_FLAGS:
            self._hints.is_partial |= fact.value is True
        elif self._may_be_token(fact, hint):
            self._possible_tokens.append(fact)
        elif hint is None:
            sounds_onward = SOUNDS_LIKE_PAGING.search(fact.name) and not SOUNDS_BACKWARD.search(fact.name)
            if sounds_onward and fact.value and fact.path:
                self._hints.unexplained.append(fact)
        elif hint == "count":
            if not self._stated["total"] and self._counts_whole_list(fact):
                self._note(hint, fact.path, fact.value)
            elif fact.path and _is_whole(fact.value) and int(fact.value) > self._count and not self._has_currency():
                self._hints.unexplained.append(fact)
        elif not self._stated.get(hint) and not self._is_plain_data(fact, hint):
            self._note(hint, fact.path, fact.value)

    def _may_be_token(self, fact: Fact, hint: Hint | None) -> bool:
        """A field named `cursor`, or like the input that pages, may hold the next token or echo this one."""
        paging = self._paging
        if hint != "next" and fact.name == self._position_name and (paging.token or not _is_whole(fact.value)):
            return True
        return hint == "token" and bool(paging.token or paging.last_id or not paging.advances)

    def _counts_whole_list(self, fact: Fact) -> bool:
        """`total` may be a sum of money, and `count` the size of this page."""
        if not _is_whole(fact.value):
            return False
        number, paging, has_next = int(fact.value), self._paging, "next" in self._others
        if fact.name == "count":
            return has_next or (number > self._count and paging.advances)
        if self._has_currency():
            return False
        return number == self._count or has_next or paging.advances or paging.size is not None

    def _has_currency(self) -> bool:
        return any(snake_case(key).startswith("currency") for key in self._others)

    def _is_plain_data(self, fact: Fact, hint: Hint) -> bool:
        """`size`, `start` or `last` beside a list may be the reply's own, and must not vanish as a paging field."""
        value = fact.value
        if len(fact.path) != 1 or fact.name not in ALSO_PLAIN_DATA or not value or isinstance(value, bool):
            return False
        if not _is_whole(value):
            return not (isinstance(value, str) and value.startswith(("http", "/", "?")))
        if hint in ("echo", "last"):
            return int(value) > _LARGEST_PAGE
        position = int(self._position_sent) if _is_whole(self._position_sent) else 0
        return int(value) > position + 1

    def _note(self, hint: Hint, path: FieldPath, value: Any) -> None:
        is_understood = True
        if hint == "next" and not isinstance(value, bool):
            self._note_next(path, value)
        elif hint in ("next", "more", "last") and (isinstance(value, bool) or value in ("true", "false")):
            is_true = value in (True, "true")
            self._hints.has_more = not is_true if hint == "last" else is_true
        elif _is_whole(value):
            is_understood = self._note_number(hint, path, int(value))
        else:
            is_understood = hint in ("echo", "last")
        if is_understood and path:
            self._hints.used.append(path)

    def _note_next(self, path: FieldPath, value: Any) -> None:
        hints = self._hints
        if _is_url(path, value):
            hints.next_url = hints.next_url or value
        elif value in _NO_NEXT:
            hints.is_next_empty = True
        elif hints.next_value is None:
            hints.next_value, hints.next_name = value, "_".join(map(snake_case, path[-2:]))

    def _note_number(self, hint: Hint, path: FieldPath, number: int) -> bool:
        """False for a number that cannot mean what its name says."""
        hints = self._hints
        if hint in ("total", "count"):
            contradicts_total = hint == "count" and hints.total not in (None, number)
            if number < self._count or contradicts_total:
                return False
            hints.total = number
        elif hint == "pages" or (hint == "last" and path[-1:] != ("last",)):
            hints.page_count = number
        elif hint == "page":
            hints.page = number
        return hint not in ("more", "token")

    def _read_link_header(self, header: str) -> None:
        relations = {
            relation: url
            for url, parameters in _LINK.findall(header)
            if vendors.SENTRY_EMPTY_PAGE not in parameters
            for spellings in _RELATION.findall(parameters)
            for relation in "".join(spellings).lower().split()
        }
        if "next" in relations:
            self._hints.next_url = relations["next"]
        elif relations.keys() & {"prev", "previous", "first", "last"} or vendors.SENTRY_EMPTY_PAGE in header:
            self._hints.is_next_empty = True

    def _choose_token(self) -> None:
        """Where no field plainly holds the next token, take one that differs from the token that was sent."""
        hints, paging, candidates = self._hints, self._paging, self._possible_tokens
        if not paging.advances:
            hints.unexplained += [fact for fact in candidates if fact.value and fact.path]
            return
        hints.used += [fact.path for fact in candidates if fact.path]
        if hints.next_value is not None or hints.is_next_empty or paging.next:
            return
        if paging.token:
            candidates = candidates + list(filter(_sounds_like_token, hints.unexplained))
        for path, _, value in candidates:
            if value and value != self._position_sent and not isinstance(value, bool):
                hints.next_value = value
                if path:
                    hints.next_name = snake_case(path[-1])
                    hints.used.append(path)
                return


def _sounds_like_token(fact: Fact) -> bool:
    return isinstance(fact.value, str) and bool(SOUNDS_LIKE_A_TOKEN.search(fact.path[-1]))


def _is_url(path: FieldPath, value: Any) -> bool:
    if not isinstance(value, str):
        return False
    if value.startswith("/"):
        # A token in base64 may start with a slash too.
        return not path or not snake_case(path[-1]).endswith(("token", "cursor", "marker", "key"))
    if value.startswith(("http://", "https://", "?")) or _RELATIVE_LINK.match(value):
        return True
    return bool(path) and snake_case(path[-1]).endswith(("link", "url", "uri", "href")) and "/" in value


def _is_whole(value: Any) -> bool:
    """Whether `value` is a whole number, which a header gives as text."""
    if isinstance(value, str):
        return value.isascii() and value.isdecimal() and len(value) <= _MOST_DIGITS
    return type(value) is int
