"""Serving a list a page at a time, in whichever style the operation's parameters suggest.

Its names for paging are its own on purpose. Taken from `conventions.paging`, a mistake there would cancel out here.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any
from urllib.parse import quote, unquote_plus

from msgspec import Struct
from msgspec.structs import replace

from toolcut.authoring.mock.messages import Data, Exchange, Incoming
from toolcut.authoring.sample import Sampler
from toolcut.common.casing import split_words
from toolcut.conventions.ids import IDS
from toolcut.conventions.notation import words
from toolcut.model.operation import Operation, Schema
from toolcut.schema.resolve import allows_null, properties_of, types_of, variants

_SIZES = words("limit perpage pagesize pagelimit maxresults maxitems size count top first pagelen take max rows")
_PAGES = words("page pagenumber pagenum pageno pageindex")
_OFFSETS = words("offset skip start startat startindex pageoffset")
_TOKENS = words(
    "cursor pagecursor pagetoken nexttoken nextpagetoken nextcursor startcursor marker continuationtoken continue "
    "skiptoken paginationtoken pageafter"
)
_AFTER_IDS = words("startingafter after afterid")
_NEXTS = words(
    "next nextpage nextcursor nextpagetoken nexttoken nextmarker nextoffset nexturl nextlink nextpageuri nextpageurl "
    "odatanextlink continuationtoken continue endcursor cursor after paginationtoken"
)
_MORES = words("hasmore hasnext hasnextpage more istruncated moreresults")
_LASTS = words("islast islastpage last")
_TOTALS = words("total totalcount totalresults totalitems totalsize totalelements totalentries odatacount count")
_LISTS = ("data", "items", "results", "value", "values", "entries", "records")
_IDS = (*IDS, "number")
_USUAL_SIZE, _UNPAGED_ITEMS = 20, 3
_TOKEN_PREFIX = "mock-page-"
_ABSENT: Any = object()


class _Window(Struct, frozen=True):
    start: int
    size: int
    total: int
    page: int
    next: tuple[str, int | str] | None
    """The parameter and the value that ask for the next page."""
    url: str | None


class _Inputs:
    """An operation's inputs, with what one request gave for them."""

    def __init__(self, schemas: dict[str, Schema], given: Mapping[str, Any], sampler: Sampler) -> None:
        self._schemas = schemas
        self._given = given
        self._sampler = sampler
        self._by_letters = {_letters(name): name for name in schemas}

    def named(self, options: frozenset[str]) -> list[str]:
        return [name for letters, name in self._by_letters.items() if letters in options]

    def window(self, item: Callable[[int], Any], total: int) -> _Window:
        """The part of a list of `total` items that the request asks for. `item` gives one by its index."""
        size, name = self._size(), self._position_input(has_ids=lambda: bool(_id_of(item(0))))
        if name is None:
            return _Window(0, size, min(size, total), 1, None, None)
        value, first_page = str(self._given.get(name, "")), self._first_page(name)
        following: int | str
        if name in self._counters() and (value.isdecimal() or name not in self._tokens()):
            start = int(value) if value.isdecimal() else 0
            following = start + size
            if _letters(name) in _PAGES:
                start = max(start - first_page, 0) * size
                following = start // size + first_page + 1
        elif name in self._tokens():
            position = value.removeprefix(_TOKEN_PREFIX)
            start = int(position) if position.isdecimal() and position != value else 0
            following = f"{_TOKEN_PREFIX}{start + size}"
        else:
            start = next((index + 1 for index in range(total) if value and _id_of(item(index)) == value), 0)
            following = _id_of(item(min(start + size, total) - 1))
        has_more = start + size < total
        return _Window(start, size, total, start // size + first_page, (name, following) if has_more else None, None)

    def _size(self) -> int:
        stated = (self._given.get(name, self._rules(name).get("default")) for name in self.named(_SIZES))
        return next((int(each) for each in stated if str(each).isdecimal() and int(each)), _USUAL_SIZE)

    def _position_input(self, has_ids: Callable[[], bool]) -> str | None:
        """The input that the request pages by, or else the one that it should."""
        names = [*self._tokens(), *self._counters(), *(name for name in self.named(_AFTER_IDS) if has_ids())]
        return next((name for name in names if name in self._given), names[0] if names else None)

    def _counters(self) -> list[str]:
        # A `start` that is text is a time or a name, and not a position.
        return [
            name for name in self.named(_PAGES | _OFFSETS) if not (self._is_text(name) and "start" in _letters(name))
        ]

    def _tokens(self) -> list[str]:
        return self.named(_TOKENS) + list(filter(self._is_text, self._counters()))

    def _first_page(self, name: str) -> int:
        rules = self._rules(name)
        return 0 if 0 in (rules.get("minimum"), rules.get("default")) and rules.get("default") != 1 else 1

    def _is_text(self, name: str) -> bool:
        return any("string" in types_of(form) for form in variants(self._schemas[name], self._sampler.definitions))

    def _rules(self, name: str) -> Schema:
        return self._sampler.resolved(self._schemas[name])


class Pager:
    """The lists of one mock, whose items stay the same from one request to the next."""

    def __init__(self, sampler: Sampler, data: Data) -> None:
        self._sampler = sampler
        self._data = data
        self._items: dict[tuple[Operation, int], Any] = {}

    def paged(
        self, operation: Operation, whole: Exchange, given: Mapping[str, Any], request: Incoming
    ) -> Exchange | None:
        """One page in the shape of `whole`, or None when the operation does not list."""
        schema = operation.output.schema
        in_query = {each.name: each.schema for each in operation.signature.parameters if each.location == "query"}
        schemas, body = dict(in_query), operation.signature.body
        if body and isinstance(whole.values.get("body"), dict):
            schemas |= properties_of(body.schema, self._sampler.definitions)
            given = {**given, **whole.values["body"]}
        inputs = _Inputs(schemas, given, self._sampler)
        is_paged = bool(inputs.named(_PAGES | _OFFSETS | _TOKENS | _AFTER_IDS | _SIZES))
        if not schema or not (is_paged or operation.read_only):
            return None
        found = self._list_in(whole.data, schema, is_paged)
        if found is None:
            return None
        key, list_schema = found
        pattern = (whole.data[key] if key else whole.data)[:1]
        item = partial(self._item, operation, list_schema.get("items", {}), pattern)

        window = inputs.window(item, self._data.items if is_paged else _UNPAGED_ITEMS)
        if window.next and window.next[0] in in_query:
            window = replace(window, url=_with_pair(request, *window.next))
        items = _items_in(window, item, list_schema)
        if items is None:
            return None
        data = {**self._envelope(whole.data, schema, window, ()), key: items} if key else items
        return replace(whole, data=data, headers=_headers_for(window) if is_paged else {})

    def _list_in(self, data: Any, schema: Schema, is_paged: bool) -> tuple[str, Schema] | None:
        """The key of the reply's list, which is empty for a bare one, and the list's schema."""
        definitions = self._sampler.definitions
        holders = {"": schema} if isinstance(data, list) else {}
        if isinstance(data, dict):
            keys = [key for key, value in data.items() if isinstance(value, list)]
            usual = [key for key in keys if key.lower() in _LISTS]
            if "id" not in data or is_paged:
                known = properties_of(schema, definitions)
                candidates = keys if is_paged and not usual else usual
                holders = {key: known[key] for key in candidates if key in known}
        for key, holder in holders.items():
            lists = [form for form in variants(holder, definitions) if "array" in types_of(form)]
            if len(lists) == 1 and "prefixItems" not in lists[0]:
                return key, lists[0]
        return None

    def _item(self, operation: Operation, schema: Schema, pattern: list[Any], index: int) -> Any:
        """The first item is the reply's own, which may be the description's example."""
        if (operation, index) not in self._items:
            seed = self._data.seed, operation.route, index
            made = pattern[0] if pattern and not index else self._sampler.value(schema, seed=seed, examples=False)
            if isinstance(made, dict) and index:
                known = properties_of(schema, self._sampler.definitions)
                # Random numbers could collide, and a client may drop an item whose id it has seen.
                ids = {key: 100 + index for key in _IDS if type(made.get(key)) is int and key in known}
                made |= {key: value for key, value in ids.items() if self._fitting(known[key], [value]) == value}
            self._items[operation, index] = made
        return self._items[operation, index]

    def _envelope(self, data: dict[str, Any], schema: Schema, window: _Window, way: tuple[str, ...]) -> dict[str, Any]:
        """`data` with its counts and its pointers to the next page made true."""
        known = properties_of(schema, self._sampler.definitions)
        required = {name for form in variants(schema, self._sampler.definitions) for name in form.get("required", ())}
        changed = dict(data)
        for key, child in known.items():
            letters, value = _letters(key), data.get(key)
            is_next = letters in _NEXTS
            if is_next and not window.next:
                if allows_null(child, self._sampler.definitions):
                    changed[key] = None
                elif key not in required:
                    changed.pop(key, None)
                elif (blank := self._fitting(child, ["", 0])) is not _ABSENT:
                    changed[key] = blank
            elif isinstance(value, dict) and len(way) < 2:
                changed[key] = self._envelope(value, child, window, (*way, letters))
            elif (
                fitting := self._fitting(child, list(_truths(letters, window, not _NEXTS.isdisjoint(way))))
            ) is not _ABSENT:
                changed[key] = fitting
        return changed

    def _fitting(self, schema: Schema, options: list[Any]) -> Any:
        forms = variants(schema, self._sampler.definitions) if options else []
        return next((each for each in options if any(self._sampler.fits_scalar(f, each) for f in forms)), _ABSENT)


def _items_in(window: _Window, item: Callable[[int], Any], list_schema: Schema) -> list[Any] | None:
    """None when the list's own schema allows no such page."""
    items = [item(index) for index in range(window.start, min(window.start + window.size, window.total))]
    if list_schema.get("uniqueItems"):
        items = list({repr(each): each for each in items}.values())
    return items if list_schema.get("minItems", 0) <= len(items) <= list_schema.get("maxItems", len(items)) else None


def _headers_for(window: _Window) -> dict[str, str]:
    headers = {"X-Total-Count": str(window.total)}
    if window.url:
        headers["Link"] = f'<{window.url}>; rel="next"'
    return headers


def _truths(letters: str, window: _Window, is_inside_next: bool) -> Iterator[Any]:
    """What a field of this name should say, in each form that its schema may want."""
    is_link = letters.endswith(("url", "uri", "link", "href"))
    if window.next and (
        letters in _NEXTS or (is_inside_next and letters in ("href", "uri", "url", "link", "offset", "path"))
    ):
        value = window.next[1]
        wants_url = is_link or letters == "path" or (letters in ("next", "nextpage") and isinstance(value, int))
        if wants_url and window.url:
            yield window.url
        yield from (value, str(value))
    elif letters in _MORES | _LASTS:
        yield bool(window.next) == (letters in _MORES)
    elif letters in _TOTALS:
        yield window.total
    elif letters in ("totalpages", "pages", "pagecount", "lastpage"):
        yield -(-window.total // window.size)
    elif letters in _SIZES:
        yield window.size
    elif letters in _OFFSETS:
        yield window.start
    elif letters in _PAGES or letters == "currentpage":
        yield window.page


def _letters(name: str) -> str:
    return "".join(split_words(name))


def _id_of(item: Any) -> str:
    """Empty for an item that has none."""
    return str(next((item[key] for key in _IDS if key in item), "")) if isinstance(item, dict) else ""


def _with_pair(request: Incoming, name: str, value: object) -> str:
    kept = [pair for pair in request.query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    return f"{request.origin}{request.path}?{'&'.join([*kept, f'{quote(name)}={quote(str(value))}'])}"
