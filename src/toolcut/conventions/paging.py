"""What the inputs that page a list are called, and the fields and headers that tell of the next page."""

import re
from functools import lru_cache
from typing import Literal

from toolcut.common.casing import snake_case
from toolcut.conventions import vendors
from toolcut.conventions.notation import any_of, regex, words

InputRole = Literal["token", "last_id", "page", "offset", "size"]

INPUTS: dict[InputRole, re.Pattern[str]] = {
    "token": any_of(
        "(page|pagination|paging|next|next_page|start|starting|continuation|after)_(token|cursor|key|marker)",
        "cursor|marker|bookmark|skip_?token|page_after",
        "(.+_)?continuation",
        vendors.KUBERNETES_TOKEN,
        vendors.DYNAMODB_START_KEY,
    ),
    "last_id": any_of("start(ing)?_after(_id)?", "after_id", "last_id"),
    "page": any_of("(current_)?page(_?(number|num|no|nr|index))?"),
    "offset": any_of("(page_|result_)?offset", "skip", "start_(at|index|position|row|record)", "first_result"),
    "size": any_of(
        "(page_)?limit",
        "(items_|results_|records_)?per_?page",
        "page_?(size|len|length)",
        "top",
        "max(imum)?_?(results?|items|records|page_size|entries|keys)",
    ),
}
"""The inputs that page a list wherever they stand."""

DOUBTFUL_INPUTS: dict[InputRole, frozenset[str]] = {
    "token": words("after next token start from"),
    "offset": words("start from"),
    "size": words("size count first take rows max num"),
}
"""These page only beside a surer sign, or where their description says so."""

INPUT_PAIRS = ({"first", "after"}, {"from", "size"}, {"start", "rows"})
"""Doubtful inputs that vouch for each other."""

BACKWARD_INPUT = any_of("ending_before", "page_before", "prev(ious)?_(page_)?(token|cursor)")
INPUT_HOLDERS = words("page paging pagination page_request pageable")
"""The objects that hold paging inputs: `page[size]`."""

MAY_TAKE_AN_ID = words("after marker")
"""Token inputs that take the last item's id where the reply is a bare list."""

GRAPHQL_PAGE_SIZES = words("first last limit take pageSize perPage")
"""As a GraphQL schema spells them."""

BOUNDING_WORDS = (DOUBTFUL_INPUTS["size"] - {"take", "rows"}) | words("limit cursor page offset top k n")
"""With one of these in the name of an argument, a tool from elsewhere is taken to bound its list."""

SAME_INPUTS = {
    **dict.fromkeys(("q", "searchquery", "searchterm", "searchtext"), "query"),
    **dict.fromkeys(("pagetoken", "nexttoken", "nextcursor", "continuationtoken"), "cursor"),
    **dict.fromkeys(("perpage", "pagesize", "maxresults"), "limit"),
}
"""Names for one input of a list, without separators, each with the usual one."""

Hint = Literal["next", "token", "more", "last", "total", "count", "pages", "page", "offset", "echo"]

HINTS: dict[Hint, re.Pattern[str]] = {
    # The next page's link, token, number or offset.
    "next": any_of(
        "next(_(page|records|results))?",
        "next(_(page|records|results))?_(ur[li]|link|href|path)",
        "next(_(page|records|results))?_(token|cursor|marker|key|id|continuation_token|after)",
        "next(_(page|records|results))?_(offset|start|number)",
        "(end|after)_cursor",
        "continuation(_token)?",
        vendors.AZURE_COSMOS_TOKEN_HEADER,
        vendors.DYNAMODB_NEXT_KEY,
        vendors.KUBERNETES_TOKEN,
        vendors.MATRIX_TOKEN,
        vendors.ODATA_NEXT_LINK,
    ),
    # Either the next page's token, or an echo of this page's.
    "token": any_of("(page_|pagination_|paging_)?(cursor|token)", "after", "marker", "bookmark", "last_id"),
    # True while pages follow.
    "more": any_of(
        "has_?(more|next)(_(pages?|results|items|data))?",
        "more(_(results|items|available|records))?",
        "is_truncated",
        vendors.PIPEDRIVE_HAS_MORE,
    ),
    # True on the last page; or the last page's number.
    "last": any_of("is_last(_page)?", "last(_page)?", "no_more", vendors.SALESFORCE_LAST_PAGE),
    # The size of the whole list.
    "total": any_of(
        "total_(count|items|results|elements|size|entries|records|hits|rows|item_count|record_count)",
        vendors.ALGOLIA_TOTAL,
        vendors.ODATA_TOTAL,
        vendors.SOLR_TOTAL,
    ),
    # Perhaps that; but perhaps the size of this page, or a sum of money.
    "count": any_of("total", "count"),
    "pages": any_of("(total|num)_?pages", "page_?count", "pages", "number_of_pages", vendors.ALGOLIA_PAGE_COUNT),
    "page": any_of("(current_)?page(_(number|num|no|index))?", "current", "number"),
    "offset": any_of("offset", "skip", "start(_at|_index)?"),
    # What repeats the request, or leads backward.
    "echo": any_of(
        "(items_|results_)?per_?page|page_?(size|len)|limit|max_results|size",
        "has_prev(ious)?(_page)?|start_cursor|before(_cursor)?",
        "(prev|previous|first|last|self)(_page)?(_(ur[li]|link|href|token|cursor|id))?",
    ),
}
"""What a field beside a list, or a header, says about the pages. The first pattern that fits decides."""

HINT_HOLDER = regex(
    r"(.+_)?(meta(data)?|info|pages?|paging|pagination|pageable|links?|cursors?|next|prev|previous|first|last|self)(_.+)?"
)
"""The objects that hold such fields."""

INSIDE_NEXT = words("href url uri link after cursor token offset page starting_after")
"""The keys of a `next` object that lead to that page."""

ALSO_PLAIN_DATA = words("size limit start offset first last before previous number current")
"""Hints that may as well be a field of the reply's own."""

SOUNDS_LIKE_A_TOKEN = regex(r"next|cursor|token|marker|continu|resume|bookmark|scroll", re.IGNORECASE)
SOUNDS_LIKE_PAGING = regex(rf"{SOUNDS_LIKE_A_TOKEN.pattern}|more|after|offset|page")
SOUNDS_LIKE_A_POSITION = regex(r"page|cursor|offset|skip|limit|batch|^(p|pg|n|since|(max|min|since|from)_id)$")
SOUNDS_BACKWARD = regex(r"prev|before|first|sync|start_cursor|request")
MAY_HOLD_A_TOKEN = regex(
    r"next|cursor|token|marker|continu|bookmark|more|after|pag(e|ing|ination)|link|last|meta|trunc"
)
"""These four are searched for inside a name. The last is for a schema, so it takes holders too."""

_HEADER_PREFIX = regex(rf"^(x_)?(pagination_|{vendors.WORDPRESS_HEADER_PREFIX}|{vendors.ORACLE_HEADER_PREFIX})?")


def input_role(name: str) -> InputRole | None:
    """What an input of this snake_case name does for paging."""
    return next((role for role, pattern in INPUTS.items() if pattern.fullmatch(name)), None)


@lru_cache(maxsize=4096)
def hint_of(name: str) -> Hint | None:
    """What a field of this snake_case name says about the pages."""
    return next((hint for hint, pattern in HINTS.items() if pattern.fullmatch(name)), None)


@lru_cache(maxsize=1024)
def header_as_field(header: str) -> str | None:
    """The field that a paging header stands for: `X-Next-Page` is `next_page`. None for any other header."""
    name = _HEADER_PREFIX.sub("", snake_case(header))
    if name == "total":
        return "total_count"
    if name == "cursor" or hint_of(name) in ("next", "more", "total", "pages", "page"):
        return name
    return None
