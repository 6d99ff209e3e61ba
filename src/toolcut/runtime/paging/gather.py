"""Joining several of the API's pages: up to a limit for one result, or all of them."""

from msgspec.structs import replace

from toolcut.model.result import CallError
from toolcut.runtime.paging.page import Page, describe_gap
from toolcut.runtime.paging.pager import Pager

_MOST_AUTO_REQUESTS = 20
_UNKNOWN_END = "Nothing shows that this list is complete: the API may have more than these {:,} items."


async def fill(pager: Pager, page: Page, wanted: int) -> Page:
    """`page` and those after it, up to `wanted` items. A page that fails is left to the cursor."""
    for _ in range(_MOST_AUTO_REQUESTS):
        if page.next_page.request is None or len(page.items) >= wanted:
            break
        try:
            page = page.joined(await pager.fetch(page.next_page.request, wanted - len(page.items)))
        except CallError:
            break
    return page


async def read_to_end(pager: Pager, page: Page, limit: int | None, most_items: int, most_requests: int) -> Page:
    """The whole list, or its first `limit` items, for work that would go wrong on a part. Raises CallError."""
    items, warnings, next_page = list(page.items), page.warnings, page.next_page
    size = page.size
    for _ in range(most_requests):
        if next_page.request is None or len(items) > most_items or (limit is not None and len(items) >= limit):
            break
        following = await pager.fetch(next_page.request, looks_ahead=False)
        items += following.items
        size += following.size
        warnings, next_page = warnings + following.warnings, following.next_page
    is_joined = len(items) > len(page.items)
    page = replace(page, items=items, warnings=warnings, next_page=next_page, is_joined=is_joined, size=size)
    if limit is not None and len(items) >= limit:
        return replace(page, items=items[:limit] if limit else items)
    if next_page.gap:
        raise CallError("UPSTREAM_ERROR", describe_gap(next_page.gap), "Narrow the request, or tell the user.")
    if next_page.has_more:
        message = f"A whole list is needed, and only its first {len(items):,} items could be read."
        raise CallError("RESPONSE_TOO_LARGE", message, "Narrow the request, or tell the user.")
    return page


def list_doubts(page: Page) -> tuple[str, ...]:
    """A warning for a list that was read as far as it could be, if its end is not known."""
    return (_UNKNOWN_END.format(len(page.items)),) if page.next_page.has_more is None else ()
