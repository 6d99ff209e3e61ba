"""The fields beside a list, and the headers, that could speak of paging."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath
from toolcut.conventions import vendors
from toolcut.conventions.paging import HINT_HOLDER, INSIDE_NEXT, header_as_field, hint_of

_DEEPEST = 3
_MOST_KEYS = 30
_MOST_LINKS = 10


class Fact(NamedTuple):
    """One value, with the snake_case name to judge it by. A header has no `path`."""

    path: FieldPath
    name: str
    value: Any


def list_facts(others: Any, items_path: FieldPath, count: int, headers: Mapping[str, str]) -> list[Fact]:
    """`others` is the reply without its list of `count` items. The surest name for a total comes first."""
    facts = [*_field_facts(others, (), items_path), *_header_facts(headers)]
    facts = _prefer_count_of_matches(facts, items_path, count)
    return sorted(facts, key=lambda fact: (fact.name == "count", fact.name == "total"))


def gives_next(data: dict[str, Any]) -> bool:
    """Whether a reply has a link or a token for a next page at its top level."""
    return any(value and hint_of(snake_case(key)) == "next" for key, value in islice(data.items(), _MOST_KEYS))


def _prefer_count_of_matches(facts: list[Fact], items_path: FieldPath, count: int) -> list[Fact]:
    """Beside a smaller number that is named after the list, as `messages_count` is, `total` counts more than it."""
    numbers = {fact.name: fact.value for fact in facts if type(fact.value) is int}
    name = f"{snake_case(items_path[-1])}_count" if items_path else ""
    if name not in numbers or not count <= numbers[name] < numbers.get("total", 0):
        return facts
    # It may count only this page, unless it is larger or another field does that.
    if numbers[name] == count and numbers.get("count") != count:
        return facts
    return [fact._replace(name="total_count") if fact.name == name else fact for fact in facts]


def _field_facts(holder: Any, path: FieldPath, items_path: FieldPath) -> Iterator[Fact]:
    if not isinstance(holder, dict) or len(holder) > _MOST_KEYS or (path and "id" in holder):
        return
    for key, value in holder.items():
        name, place = snake_case(key), (*path, key)
        if isinstance(value, list):
            yield from _link_facts(value, place)
        elif not isinstance(value, dict) or name == vendors.DYNAMODB_NEXT_KEY:
            yield Fact(place, _name_inside(path, name), value)
        elif name in ("total", "count") and vendors.ELASTICSEARCH_TOTAL_KEY in value:
            yield Fact(place, "total_count", value[vendors.ELASTICSEARCH_TOTAL_KEY])
        elif len(path) < _DEEPEST and (HINT_HOLDER.fullmatch(name) or items_path[: len(place)] == place):
            yield from _field_facts(value, place, items_path)


def _name_inside(holder_path: FieldPath, name: str) -> str:
    """What a field stands for in its holder: `next.href` is the next page, and `prev.href` only an echo."""
    if not holder_path:
        return name
    holder = snake_case(holder_path[-1])
    if holder in ("next", "next_page"):
        return "next" if name in INSIDE_NEXT else "limit"
    return "limit" if hint_of(holder) in ("echo", "last") else name


def _link_facts(values: list[Any], path: FieldPath) -> Iterator[Fact]:
    """From `[{"rel": "next", "href": ...}]`. A list with only a link backward says that nothing follows."""
    links = {_relation_of(each): each for each in values[:_MOST_LINKS]}
    if links.keys() & {"next", "prev", "previous"}:
        link = links.get("next", {})
        yield Fact(path, "next", link.get("href") or link.get("url"))


def _relation_of(link: Any) -> str | None:
    relation = link.get("rel") or link.get("relation") if isinstance(link, dict) else None
    return relation if isinstance(relation, str) else None


def _header_facts(headers: Mapping[str, str]) -> Iterator[Fact]:
    for header, value in headers.items():
        if header == "content-range" and not value.startswith("bytes"):
            yield Fact((), "total_count", value.rpartition("/")[2])
        elif name := header_as_field(header):
            yield Fact((), name, value)
