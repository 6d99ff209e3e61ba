"""One page of a list, and the request for one."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.jsontext import digest
from toolcut.common.paths import FieldPath, value_at
from toolcut.model.message import Request
from toolcut.model.operation import Target, put
from toolcut.model.reply_plan import Paging
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.runtime.binding.encoding import encode_request
from toolcut.runtime.call import Call
from toolcut.runtime.records import Cursor, NextPage, PageRequest
from toolcut.wire.protocols import BadValue

MOST_AUTO_PAGED = 200
ROUND_PAGE = 5
_MOST_COMPARED = 10


class Page(Struct, frozen=True):
    """One page as the API gave it, or several joined."""

    items: list[Any]
    path: FieldPath = ()
    """Where the reply had its list."""
    others: dict[str, Any] = {}
    """The rest of the reply, without the paging fields that were understood."""
    next_page: NextPage = NextPage()
    warnings: tuple[Any, ...] = ()
    is_joined: bool = False
    size: int = 0
    """About how many bytes it came as."""
    totals: dict[FieldPath, int] = {}
    """The counts that were taken out of `others`, by where the reply had them."""

    def joined(self, following: "Page") -> "Page":
        items, warnings = self.items + following.items, self.warnings + following.warnings
        size = self.size + following.size
        return replace(self, items=items, next_page=following.next_page, warnings=warnings, is_joined=True, size=size)


def auto_pages(call: Call, settings: Settings) -> bool:
    """Whether one result of this tool gathers several of the API's pages."""
    own = call.tool.settings.auto_page
    is_wanted = settings.results.auto_page if own is None else own
    return is_wanted and "cursor" in call.plan.options


def item_limit(call: Call, settings: Settings) -> int | None:
    """The most items that this call's result may show."""
    limit: int | None = call.options.get("limit")
    if limit == 0 or not auto_pages(call, settings):
        return limit
    return min(limit or MOST_AUTO_PAGED, MOST_AUTO_PAGED)


def with_input(request: PageRequest, target: Target, value: Any) -> PageRequest:
    values = dict(request.values)
    put(values, target, value)
    return replace(request, values=values)


def number_sent(request: PageRequest, target: Target | None) -> int | None:
    """The whole number that `request` sends for `target`."""
    text = str(value_at(request.values, target)) if target else ""
    return int(text) if text.isdecimal() else None


def with_size(request: PageRequest, paging: Paging | None, limit: int | None) -> PageRequest:
    """`request`, asking for about `limit` items where it can."""
    if limit is None or paging is None or paging.size is None or request.url:
        return request
    if limit == 0:
        return with_input(request, paging.size, 0) if not request.pages else request
    if request.seen and paging.page and value_at(request.values, paging.page) is not None:
        return request  # Page numbers count pages of one size, so that size never changes.
    size = max(min(limit, paging.largest_size or limit), paging.smallest_size)
    return with_input(request, paging.size, size)


def encode_page(call: Call, page: PageRequest, settings: Settings) -> Request:
    """The request for a page of the call's list. Raises CallError."""
    if call.request and page.url is None and page.values is call.values:
        return call.request
    assert call.tool.operation
    try:
        request = encode_request(call.tool.operation, page.values, settings)
    except BadValue as error:
        raise CallError("UPSTREAM_ERROR", f"The API's value for the next page {error}.") from None
    return replace(request, url=page.url) if page.url else request


def continue_list(call: Call, cursor: Cursor) -> Call:
    """`call`, with the options of the call that gave `cursor`. Raises CallError if it asks for another list."""
    if cursor.tool != call.tool.name:
        raise CallError("INVALID_ARGUMENT", f"This cursor is from {cursor.tool}.", "Give it to that tool.")
    changed = [name for name, value in call.input_arguments.items() if cursor.arguments.get(name) != value]
    if changed:
        message = f"This cursor is from a call with another {', '.join(changed)}."
        raise CallError("INVALID_ARGUMENT", message, "Repeat that call's arguments, or start again without the cursor.")
    options = {**cursor.options, **call.options}
    if options.get("limit") == 0:  # That call asked for no items, and this one is for them.
        del options["limit"]
    return replace(call, options=options)


def fingerprint(items: list[Any]) -> str:
    """A digest that tells one page from another. It goes by the ids at its ends, since other fields may change."""
    ids = [item.get("id") if isinstance(item, dict) else None for item in items[:1] + items[-1:]]
    ids_tell = None not in ids and (len(items) == 1 or ids[:1] != ids[1:])
    return digest(ids if ids_tell else items[:_MOST_COMPARED] + items[-1:])[:16]


def looks_short(request: PageRequest, paging: Paging, count: int) -> bool:
    """Whether a page holds fewer items than the server would give. That suggests the end, and does not prove it."""
    size = number_sent(request, paging.size)
    if count == size:
        return False
    if request.largest_page:
        return count < request.largest_page
    return not is_round(count) and count != paging.usual_size


def is_round(count: int) -> bool:
    """Whether a server could well have chosen this as its page size, or its cap."""
    return count > ROUND_PAGE and (count % ROUND_PAGE == 0 or count in (16, 32, 64, 128, 256, 512, 1024))


def describe_gap(gap: str) -> str:
    return f"The list is incomplete: {gap}."
