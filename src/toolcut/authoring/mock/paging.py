"""Serving a list a page at a time, in whichever style the operation's parameters suggest.

Its names for paging are its own on purpose. Taken from `conventions.paging`, a mistake there would cancel out here.
"""

from collections.abc import Iterator, Mapping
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


class Pager:
    def __init__(self, sampler: Sampler, data: Data) -> None:
        self._sampler = sampler
        self._data = data
        self._items: dict[tuple[Operation, int], Any] = {}

    def paged(
        self, operation: Operation, whole: Exchange, given: Mapping[str, Any], request: Incoming
    ) -> Exchange | None:
        """One page in the shape of `whole`, or None when the operation does not list."""
        schema = operation.output.schema
        inputs = {each.name: each.schema for each in operation.signature.parameters if each.location == "query"}
        in_query = dict(inputs)
        if (body := operation.signature.body) and isinstance(whole.values.get("body"), dict):
            inputs |= properties_of(body.schema, self._sampler.definitions)
            given = {**given, **whole.values["body"]}
        roles = {_letters(name): name for name in inputs}
        is_paged = not roles.keys().isdisjoint(_PAGES | _OFFSETS | _TOKENS | _AFTER_IDS | _SIZES)
        found = self._list_in(whole.data, schema, is_paged) if schema and (is_paged or operation.read_only) else None
        if schema is None or found is None:
            return None
        key, list_schema = found
        pattern = (whole.data[key] if key else whole.data)[:1]

        def item(index: int) -> Any:
            return self._item(operation, list_schema.get("items", {}), pattern, index)

        window = self._window(inputs, roles, given, item, self._data.items if is_paged else _UNPAGED_ITEMS)
        if window.next and window.next[0] in in_query:
            window = replace(window, url=_with_pair(request, *window.next))
        items = [item(index) for index in range(window.start, min(window.start + window.size, window.total))]
        if list_schema.get("uniqueItems"):
            items = list({repr(each): each for each in items}.values())
        if not list_schema.get("minItems", 0) <= len(items) <= list_schema.get("maxItems", len(items)):
            return None
        headers = {"X-Total-Count": str(window.total)} | ({"Link": f'<{window.url}>; rel="next"'} if window.url else {})
        data = {**self._envelope(whole.data, schema, window, ()), key: items} if key else items
        return replace(whole, data=data, headers=headers if is_paged else {})

    def _list_in(self, data: Any, schema: Schema, is_paged: bool) -> tuple[str, Schema] | None:
        """The key of the reply's list, which is empty for a bare one, and the list's schema."""
        definitions = self._sampler.definitions
        holders = {"": schema} if isinstance(data, list) else {}
        if isinstance(data, dict):
            keys = [key for key, value in data.items() if isinstance(value, list)]
            usual = [key for key in keys if key.lower() in _LISTS]
            if "id" not in data or is_paged:
                known = properties_of(schema, definitions)
                holders = {key: known[key] for key in (usual or keys * is_paged) if key in known}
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

    def _window(
        self, inputs: dict[str, Schema], roles: dict[str, str], given: Mapping[str, Any], item: Any, total: int
    ) -> _Window:
        def named(options: frozenset[str]) -> list[str]:
            return [name for letters, name in roles.items() if letters in options]

        def is_text(name: str) -> bool:
            return "string" in [t for form in variants(inputs[name], self._sampler.definitions) for t in types_of(form)]

        stated = (given.get(name, self._sampler.resolved(inputs[name]).get("default")) for name in named(_SIZES))
        size = next((int(each) for each in stated if str(each).isdecimal() and int(each)), _USUAL_SIZE)
        # A `start` that is text is a time or a name, and not a position.
        counted = [name for name in named(_PAGES | _OFFSETS) if not (is_text(name) and "start" in _letters(name))]
        tokens = named(_TOKENS) + [name for name in counted if is_text(name)]
        movers = [*tokens, *counted, *(name for name in named(_AFTER_IDS) if _id_of(item(0)))]
        name = next((each for each in movers if each in given), next(iter(movers), None))
        if name is None:
            return _Window(0, size, min(size, total), 1, None, None)
        value, rules = given.get(name), self._sampler.resolved(inputs[name])
        first_page = 0 if 0 in (rules.get("minimum"), rules.get("default")) and rules.get("default") != 1 else 1
        following: int | str
        if name in counted and (name not in tokens or str(value).isdecimal()):
            number = int(value) if str(value).isdecimal() and value is not None else 0
            is_page = _letters(name) in _PAGES
            start = max(number - first_page, 0) * size if is_page else number
            following = start // size + first_page + 1 if is_page else start + size
        elif name in tokens:
            position = str(value).removeprefix(_TOKEN_PREFIX)
            start = int(position) if position.isdecimal() and position != value else 0
            following = f"{_TOKEN_PREFIX}{start + size}"
        else:
            start = next((index + 1 for index in range(total) if value and _id_of(item(index)) == str(value)), 0)
            following = _id_of(item(min(start + size, total) - 1))
        has_more = start + size < total
        return _Window(start, size, total, start // size + first_page, (name, following) if has_more else None, None)

    def _envelope(self, data: dict[str, Any], schema: Schema, window: _Window, way: tuple[str, ...]) -> dict[str, Any]:
        """`data` with its counts and its pointers to the next page made true."""
        known = properties_of(schema, self._sampler.definitions)
        required = {name for form in variants(schema, self._sampler.definitions) for name in form.get("required", ())}
        changed = dict(data)
        for key, child in known.items():
            letters, value = _letters(key), data.get(key)
            is_next = letters in _NEXTS
            if is_next and not window.next:
                is_nullable = allows_null(child, self._sampler.definitions)
                ending = None if is_nullable else _ABSENT if key not in required else self._fitting(child, ["", 0])
                if ending is _ABSENT and key not in required:
                    changed.pop(key, None)
                elif ending is not _ABSENT:
                    changed[key] = ending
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


def _truths(letters: str, window: _Window, is_inside_next: bool) -> Iterator[Any]:
    """What a field of this name should say, in each form that its schema may want."""
    is_link = letters.endswith(("url", "uri", "link", "href"))
    if window.next and (
        letters in _NEXTS or (is_inside_next and letters in ("href", "uri", "url", "link", "offset", "path"))
    ):
        value = window.next[1]
        wants_url = is_link or letters == "path" or (letters in ("next", "nextpage") and isinstance(value, int))
        yield from [window.url] if wants_url and window.url else []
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
