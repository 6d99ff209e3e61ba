"""What a write may make beside its own record, as a post does the tags that it names. An undo leaves those."""

from collections.abc import Iterator
from typing import Any

from toolcut.common.casing import singular, snake_case
from toolcut.common.jsontext import as_list, dumps
from toolcut.conventions.records import find_entity
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.inverses.written import Written

_MOST_PAGES_SEARCHED = 3


async def list_by_products(written: Written, lookout: Lookout | None) -> list[str]:
    """The things that its inputs name, and that are not known to be in their own collection: `the tag "v1"`."""
    collections, found = _map_collections(written), []
    for key, value in (find_entity(written.call.values.get("body")) or {}).items():
        noun = singular(snake_case(key)).removesuffix("_name")
        names = list(_list_names(value)) if noun in collections else []
        taken: set[str] = set()
        if names and lookout:
            taken, _ = await lookout.list_taken(written, collections[noun], _MOST_PAGES_SEARCHED)
        found += [f"the {noun} {dumps(name)}" for name in names if name not in taken]
    return found


def _map_collections(written: Written) -> dict[str, str]:
    """By noun, the path of the nearest collection above the write, other than those on its own way."""
    segments = written.operation.path.rstrip("/").split("/")
    found = {}
    for length in range(1, len(segments)):
        for path in written.executor.related.list_collections_under("/".join(segments[:length])):
            word = path.rstrip("/").rpartition("/")[2]
            if word not in segments:
                found[singular(snake_case(word))] = path
    return found


def _list_names(value: Any) -> Iterator[str]:
    for each in as_list(value):
        name = each.get("name") if isinstance(each, dict) else each
        if isinstance(name, str) and name:
            yield name
