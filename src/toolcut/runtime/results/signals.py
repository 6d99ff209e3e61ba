"""What a reply says about the pages after it, in its headers and in the fields beside its list."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, locate
from toolcut.model.reply_plan import Paging

_LINK = re.compile(r"<([^>]*)>([^<]*)")
_RELATION = re.compile(r"""rel\s*=\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))""", re.IGNORECASE)
_KINDS = {
    "next": r"(odata_)?next(_(page|records|results))?(_(ur[li]|link|href|path|token|cursor|marker|key|id|offset|start"
    r"|number|continuation_token|batch|after))?|(end|after)_cursor|continuation(_token)?|continue|last_evaluated_key"
    r"|ms_continuation",
    "token": r"(page_|pagination_|paging_)?(cursor|token)|after|marker|bookmark|last_id",
    "more": r"has_?(more|next)(_(pages?|results|items|data))?|is_truncated"
    r"|more(_(results|items|available|records|items_in_collection))?",
    "last": r"is_last(_page)?|last(_page)?|done|no_more",
    "total": r"total_(count|items|results|elements|size|entries|records|hits|rows|item_count|record_count)|odata_count"
    r"|(num|nb)_(found|hits)",
    "count": r"total|count",
    "pages": r"(total|num|nb)_?pages|page_?count|pages|number_of_pages",
    "page": r"(current_)?page(_(number|num|no|index))?|current|number",
    "offset": r"offset|skip|start(_at|_index)?",
    "echo": r"(items_|results_)?per_?page|page_?(size|len)|limit|max_results|size|has_prev(ious)?(_page)?|start_cursor"
    r"|(prev|previous|first|last|self)(_page)?(_(ur[li]|link|href|token|cursor|id))?|before(_cursor)?",
}
_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _KINDS.items()]
_INSIDE_NEXT = frozenset({"href", "url", "uri", "link", "after", "cursor", "token", "offset", "page", "starting_after"})
_HINT = re.compile(r"next|cursor|token|marker|continu|resume|more|after|bookmark|scroll|offset|page")
_TOKEN_HINT = re.compile(r"next|cursor|token|marker|continu|resume|bookmark|scroll", re.IGNORECASE)
_HOLDERS = re.compile(
    r"(.+_)?(meta(data)?|info|pages?|paging|pagination|pageable|links?|cursors?|next|prev|previous|first|last|self)(_.+)?"
)
_BACKWARD = re.compile(r"prev|before|first|sync|start_cursor|request")
_EVERYDAY = frozenset({"size", "limit", "start", "offset", "first", "last", "before", "previous", "number", "current"})
_DEEPEST, _MOST_KEYS, _LARGEST_PAGE = 3, 30, 1000


@dataclass
class Signals:
    url: str | None = None
    following: Any = None
    """A token, a page number or an offset to send next."""
    following_name: str = ""
    ended: bool = False
    """Whether the place for a next link or token is there, and empty."""
    more: bool | None = None
    total: int | None = None
    pages: int | None = None
    page: int | None = None
    hints: list[tuple[FieldPath, Any]] = field(default_factory=list)
    """Fields that sound like paging, and were not understood."""
    read: list[FieldPath] = field(default_factory=list)
    """The fields that all this came from, and those that only echo the request."""


def read_signals(
    others: Any, place: FieldPath, headers: Mapping[str, str], paging: Paging, count: int, sent: Any
) -> Signals:
    """`others` is the reply without the `count` items at `place`, and `sent` the position that asked for it."""
    signals = Signals()
    stated = {"next": paging.next, "more": paging.has_more, "total": paging.total}
    for role, path in stated.items():
        if path:
            _note(signals, role, *locate(others, path), count)
    position = paging.token or paging.offset or paging.page
    own_name = snake_case(position[-1]) if position else None
    weak: list[tuple[FieldPath, Any]] = []
    # The surest name for a total goes first.
    facts = sorted(
        (*_facts(others, (), place), *_header_facts(headers)), key=lambda fact: (fact[1] == "count", fact[1] == "total")
    )
    for path, name, value in facts:
        kind = _kind(name)
        if name == "done" and not any(_kind(each[1]) in ("next", "total") for each in facts):
            continue  # Alone, it speaks of a task.
        is_own = name == own_name and (paging.token or not _is_whole(value)) and kind != "next"
        if is_own or (kind == "token" and (paging.token or paging.last_id or not paging.advances)):
            weak.append((path, value))
        elif kind == "count" and not _counts_all(name, value, count, paging, others):
            continue
        elif kind and not stated.get("total" if kind == "count" else kind):
            if len(path) != 1 or _may_echo(kind, name, value, sent):
                _note(signals, kind, path, value, count)
        elif not kind and value and path and _HINT.search(name) and not _BACKWARD.search(name):
            signals.hints.append((path, value))
    _read_link_header(signals, headers.get("link", ""))
    _guess_token(signals, weak, paging, sent)
    return signals


def gives_next(data: dict[str, Any]) -> bool:
    return any(value and _kind(snake_case(key)) == "next" for key, value in islice(data.items(), _MOST_KEYS))


def _may_echo(kind: str, name: str, value: Any, sent: Any) -> bool:
    """`size`, `start` or `last` beside a list may be plain data, which must not vanish as a paging field."""
    if name not in _EVERYDAY or not value or isinstance(value, bool):
        return True
    if not _is_whole(value):
        return isinstance(value, str) and value.startswith(("http", "/", "?"))
    return int(value) <= (_LARGEST_PAGE if kind in ("echo", "last") else 1 + int(sent if _is_whole(sent) else 0))


def _note(signals: Signals, kind: str, path: FieldPath, value: Any, count: int) -> None:
    if kind == "next" and isinstance(value, bool):
        kind = "more"
    if kind == "next":
        if isinstance(value, str) and value.startswith(("http://", "https://", "?", "/")) and _names_url(path, value):
            signals.url = signals.url or value
        elif value in (None, "", 0, -1, "-1", {}):
            signals.ended = True
        elif signals.following is None:
            signals.following, signals.following_name = value, "_".join(map(snake_case, path[-2:]))
    elif kind in ("more", "last") and (isinstance(value, bool) or value in ("true", "false")):
        signals.more = (value in (True, "true")) == (kind == "more")
    elif _is_whole(value) and kind in ("total", "count"):
        if int(value) < count or (signals.total is not None and kind == "count" and int(value) != signals.total):
            return
        signals.total = int(value)
    elif _is_whole(value) and (kind == "pages" or (kind == "last" and path[-1:] != ("last",))):
        signals.pages = int(value)
    elif _is_whole(value) and kind == "page":
        signals.page = int(value)
    elif kind not in ("echo", "last") and not (kind == "offset" and _is_whole(value)):
        return
    if path:
        signals.read.append(path)


def _guess_token(signals: Signals, weak: list[tuple[FieldPath, Any]], paging: Paging, sent: Any) -> None:
    """A field named `cursor` may hold the next one or echo this one, and a field of any name may hold a token."""
    if not paging.advances:
        signals.hints += [(path, value) for path, value in weak if value and path]
        return
    signals.read += [path for path, _ in weak if path]
    if signals.following is not None or signals.ended or paging.next:
        return
    hinted = [(path, value) for path, value in signals.hints if isinstance(value, str) and _TOKEN_HINT.search(path[-1])]
    for path, value in weak + (hinted if paging.token else []):
        if value and value != sent and not isinstance(value, bool):
            signals.following, signals.following_name = value, "_".join(map(snake_case, path[-1:]))
            signals.read += [path] if path else []
            return


def _read_link_header(signals: Signals, header: str) -> None:
    relations = {
        relation: url
        for url, parameters in _LINK.findall(header)
        if 'results="false"' not in parameters
        for spellings in _RELATION.findall(parameters)
        for relation in "".join(spellings).lower().split()
    }
    if "next" in relations:
        signals.url = relations["next"]
    elif not relations.keys().isdisjoint(("prev", "previous", "first", "last")) or 'results="false"' in header:
        signals.ended = True


def _facts(holder: Any, path: FieldPath, place: FieldPath) -> Iterator[tuple[FieldPath, str, Any]]:
    """Each value that could speak of paging, with its path and the name to judge it by."""
    if not isinstance(holder, dict) or len(holder) > _MOST_KEYS or (path and "id" in holder):
        return
    is_next = bool(path) and snake_case(path[-1]) in ("next", "next_page")
    for key, value in holder.items():
        name = snake_case(key)
        if isinstance(value, list):
            links = {each.get("rel") or each.get("relation"): each for each in value[:10] if _is_link(each)}
            if "next" in links or "prev" in links or "previous" in links:
                link = links.get("next", {})
                yield (*path, key), "next", link.get("href") or link.get("url")
        elif isinstance(value, dict) and name != "last_evaluated_key":
            if name in ("total", "count") and "value" in value:
                yield (*path, key), "total_count", value["value"]
            elif len(path) < _DEEPEST and (_HOLDERS.fullmatch(name) or place[: len(path) + 1] == (*path, key)):
                yield from _facts(value, (*path, key), place)
        elif is_next:
            yield (*path, key), "next" if name in _INSIDE_NEXT else "limit", value
        else:
            is_backward = bool(path) and _kind(snake_case(path[-1])) in ("echo", "last")
            yield (*path, key), "limit" if is_backward else name, value


def _is_link(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("rel") or value.get("relation"), str)


def _header_facts(headers: Mapping[str, str]) -> Iterator[tuple[FieldPath, str, Any]]:
    for name, value in headers.items():
        if name == "content-range" and not value.startswith("bytes"):
            yield (), "total_count", value.rpartition("/")[2]
        elif known := _header_name(name):
            yield (), known, value


@lru_cache(maxsize=1024)
def _header_name(header: str) -> str | None:
    name = re.sub(r"^(x_)?(pagination_|wp_|opc_)?", "", snake_case(header))
    name = "total_count" if name == "total" else name
    return name if _kind(name) in ("next", "more", "total", "pages", "page") or name == "cursor" else None


@lru_cache(maxsize=4096)
def _kind(name: str) -> str | None:
    return next((kind for kind, pattern in _PATTERNS if pattern.fullmatch(name)), None)


def _counts_all(name: str, value: Any, count: int, paging: Paging, others: Any) -> bool:
    """`total` may be a sum of money, and `count` the size of this page."""
    if not _is_whole(value) or (name == "total" and any(snake_case(key).startswith("currency") for key in others)):
        return False
    has_next = isinstance(others, dict) and "next" in others
    if name == "total":
        return int(value) == count or has_next or paging.advances or paging.size is not None
    return has_next or (int(value) > count and paging.advances)


def _names_url(path: FieldPath, value: str) -> bool:
    """A token in base64 may start with a slash."""
    return (
        not value.startswith("/") or not path or not snake_case(path[-1]).endswith(("token", "cursor", "marker", "key"))
    )


def _is_whole(value: Any) -> bool:
    return type(value) is int or (isinstance(value, str) and value.isascii() and value.isdecimal() and len(value) < 19)
