"""Rows that move while a list is read by position. An arrival repeats rows, and a removal skips some."""

import hashlib
from itertools import takewhile
from typing import Any
from urllib.parse import parse_qsl

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.jsontext import encode
from toolcut.common.paths import value_at
from toolcut.conventions.fields import LABELS, is_id, is_volatile
from toolcut.conventions.ids import IDS
from toolcut.conventions.paging import input_role
from toolcut.model.reply_plan import Paging
from toolcut.runtime.paging.page import Page, fingerprint, number_sent, with_input
from toolcut.runtime.records import PageRequest, Trail

LIST_CHANGED = "it changed while it was being read, so items may have been skipped"
_MOST_ROWS = 1000
_ROW_IDS = frozenset(
    spelling for name in (*IDS, "sha", "arn") for spelling in (name, name.title(), name.upper(), f"_{name}")
)


def is_by_position(request: PageRequest, paging: Paging) -> bool:
    """Whether a page number or an offset asks for this page. A token holds its place when rows move."""
    if request.url:
        names = (name for name, value in parse_qsl(request.url.partition("?")[2]) if value.isdecimal())
        return any(input_role(snake_case(name)) in ("page", "offset") for name in names)
    has_token = any(value_at(request.values, each) is not None for each in (paging.token, paging.last_id) if each)
    return not has_token and any(number_sent(request, each) is not None for each in (paging.offset, paging.page))


def with_trail(page: Page, request: PageRequest, paging: Paging, now: float) -> Page:
    """`page`, whose next request remembers it."""
    following = page.next_page.request
    if following is None or not is_by_position(following, paging):
        return page
    earlier = request.trail or Trail(request.values, {}, None, now, (), can_restart=not request.seen)
    own = list(map(_digest_row, page.items[-_MOST_ROWS:]))
    rows = tuple(dict.fromkeys((*earlier.rows, *own)))
    are_told_apart = have_ids(page.items) and len(set(own)) == len(page.items)
    total, keys = page.next_page.total, _find_row_keys(page.items)
    trail = replace(
        earlier,
        before=request.values,
        before_url=request.url,
        read_at=now,
        rows=rows[-_MOST_ROWS:],
        row_keys=keys,
        last_row=_identify_row(page.items[-1], keys) if page.items else "",
        can_restart=earlier.can_restart and are_told_apart and len(rows) <= _MOST_ROWS,
        # A total that equals the page may only count that page.
        total=total if total and total > len(page.items) else None,
    )
    return replace(page, next_page=replace(page.next_page, request=replace(following, trail=trail)))


def without_repeats(page: Page, trail: Trail | None) -> Page:
    """`page` without the rows that were shown before. Rows with no id stay, since they may only look alike."""
    if trail is None or not have_ids(page.items):
        return page
    seen = set(trail.rows)
    if trail.is_restarted:
        return replace(page, items=[row for row in page.items if _digest_row(row) not in seen])
    # Where rows may look alike, an unchanged total suggests that these only do.
    if not trail.row_keys and trail.total is not None and trail.total == page.next_page.total:
        return page
    repeats = sum(1 for _ in takewhile(seen.__contains__, map(_digest_row, page.items)))
    return replace(page, items=page.items[repeats:]) if repeats else page


def has_shrunk(page: Page, trail: Trail | None) -> bool:
    total = page.next_page.total
    return trail is not None and trail.total is not None and total is not None and total < trail.total


def ask_for_last_row(request: PageRequest, paging: Paging) -> PageRequest | None:
    """The request for the one row before the page that `request` is for. It costs the server less than a page."""
    assert request.trail
    counter, start = paging.counter, PageRequest(request.trail.start)
    if counter is None or paging.size is None or paging.smallest_size > 1:
        return None
    first = paging.first
    if counter == paging.offset:
        first = number_sent(start, counter) or first or 0
    return with_input(with_input(start, counter, (1 if first is None else first) + request.seen - 1), paging.size, 1)


def ends_with_last_row(items: list[Any], trail: Trail) -> bool:
    return bool(items) and _identify_row(items[-1], trail.row_keys) == trail.last_row


def has_moved_down(items: list[Any], trail: Trail) -> bool:
    """Whether a later page starts with rows that were shown, up to the last. Then none was passed over."""
    if not items or not trail.row_keys or _digest_row(items[0]) not in trail.rows:
        return False
    return any(_identify_row(row, trail.row_keys) == trail.last_row for row in items)


def has_moved_up(items: list[Any], request: PageRequest) -> bool:
    """Whether the page before `request`, read again as `items`, now holds rows that were never shown."""
    assert request.trail
    if fingerprint(items) == request.previous_page or ends_with_last_row(items, request.trail):
        return False
    return not items or _digest_row(items[-1]) not in request.trail.rows


def restart(request: PageRequest) -> PageRequest | None:
    """The first page's request, set to pass over what was shown. None when that cannot be told."""
    trail = request.trail
    if trail is None or not trail.can_restart:
        return None
    return PageRequest(trail.start, trail=replace(trail, total=None, is_restarted=True), gap=request.gap)


def have_ids(rows: list[Any]) -> bool:
    return all(type(row) is dict and not _ROW_IDS.isdisjoint(row) for row in rows)


def _find_row_keys(rows: list[Any]) -> tuple[str, ...]:
    """The ids that differ in each of these rows, or else such names."""
    if not rows or any(type(row) is not dict for row in rows):
        return ()
    sample = rows[-_MOST_ROWS:]
    for kind in (_ROW_IDS.__contains__, is_id, LABELS.__contains__):
        keys = [key for key in rows[-1] if kind(key) and len({str(row.get(key)) for row in sample}) == len(sample)]
        # A single row cannot show whether `owner_id` is its own.
        if keys and (len(rows) > 1 or _ROW_IDS.issuperset(keys)):
            return tuple(keys)
    return ()


def _identify_row(row: Any, keys: tuple[str, ...]) -> str:
    """A digest of a row's `keys`, or without any, of its fields that do not change by themselves."""
    if type(row) is not dict:
        return _digest_row(row)
    if keys:
        return _digest_row([row.get(key) for key in keys])
    return _digest_row({key: value for key, value in row.items() if not is_volatile(key)} or row)


def _digest_row(row: Any) -> str:
    return hashlib.blake2b(encode(row), digest_size=6).hexdigest()
