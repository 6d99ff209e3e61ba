"""verb_object names, which say no more than it takes to tell the drafted tools apart."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from toolcut.authoring.draft.outline import Outline
from toolcut.catalog.name_candidates import AIMED_LENGTH
from toolcut.catalog.names import LONGEST_NAME
from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import ARTICLES, BULK_WORDS
from toolcut.conventions.verbs import METHOD_VERBS
from toolcut.model.tool import BUILT_IN_NAMES

_NOISE = ARTICLES | (METHOD_VERBS - {"patch", "delete"}) | {"id"}


def name_tools(outlines: Sequence[Outline], taken: Collection[str] = (), kin: Sequence[Outline] = ()) -> list[str]:
    """A name for each. `kin` are the tools that the file already has."""
    things = {
        each.collection: each.thing
        for each in (*outlines, *kin)
        if each.route.endswith("/{}") and not each.collection.endswith("}")
    }
    waiting = {outline: _candidates(outline, things) for outline in outlines}
    names: dict[Outline, str] = {}
    while waiting:
        wishes = {outline: next(candidates) for outline, candidates in waiting.items()}
        demand = Counter(wishes.values())
        for outline, name in wishes.items():
            is_free = name not in (*taken, *BUILT_IN_NAMES, *names.values())
            if is_free and (demand[name] == 1 or name[-1].isdigit()):
                names[outline] = name
                del waiting[outline]
    return [names[outline] for outline in outlines]


def _candidates(outline: Outline, things: Mapping[str, list[str]]) -> Iterator[str]:
    generated = outline.tool.name.removeprefix(outline.tool.api)
    own = split_words(outline.operation.id or "")
    verb = (
        f"bulk_{outline.verb}"
        if outline.is_bulk and not outline.reads and BULK_WORDS.isdisjoint(outline.thing)
        else outline.verb
    )
    is_wide = outline.is_bulk or outline.has_several_verbs
    if (
        not is_wide
        and 1 < len(own) == len(set(map(singular, own))) <= 3
        and own[0] == outline.verb
        and _NOISE.isdisjoint(own[1:])
    ):
        yield "_".join(own)
    owner = list(map(singular, things.get(outline.parent) or split_words(outline.parent.rpartition("/")[2])))
    short = "_".join([verb, *outline.thing])
    long = "_".join(
        [
            verb,
            *(word for word in owner if word not in (outline.verb, *map(singular, outline.thing))),
            *outline.thing,
        ]
    )
    # `add_labels` would not say to what, where the file has tools for that thing.
    is_part = outline.parent in things and outline.collection not in things
    preferred = [long] if is_part else [short, long]
    yield from (name for name in preferred if len(name) <= AIMED_LENGTH)
    yield from (name for name in (short, generated) if len(name) <= LONGEST_NAME)
    yield from (f"{generated[:AIMED_LENGTH].rstrip('_')}_{number}" for number in count(2))
