"""Which resource an operation is about, going by the nouns of its path or name."""

from functools import lru_cache

from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import PATH_NOISE, QUALIFIERS
from toolcut.conventions.ids import IDS
from toolcut.conventions.notation import any_of, words
from toolcut.conventions.verbs import FINDING_WORDS, PLAIN_VERBS, SAVING_VERBS
from toolcut.model.operation import Operation

HOLDS_ANY_ENTITY = words(
    "data payload document doc body value content manifest object entity record item spec resource input json config"
)
"""The names of an input that may take a whole entity of any kind."""

SINGLE_THINGS = words("settings preferences options details prefs")
"""Plurals that name one thing, and no collection."""

SAME_THINGS_UNDER = any_of("admin(istration)?|manage(ment)?|internal|by[-_]?id")
"""The segments of a path that lead to the same things as the path without them."""

_NO_NOUN = (
    PLAIN_VERBS | SAVING_VERBS | FINDING_WORDS | QUALIFIERS | words("query mutation full detail details") | set(IDS)
)


@lru_cache(maxsize=32768)
def resource_nouns(operation: Operation) -> frozenset[str]:
    """`/repos/{id}/hooks` is about a hook. `/hooks/{id}/config` is about a config and a hook, whose part that is."""
    if operation.protocol != "http":
        name = operation.route.split()[-1].rpartition("/")[2]
        return frozenset(map(singular, _nouns_in(name)))
    segments = BRACED.sub("", operation.path.partition("?")[0]).split("/")
    last_nouns = [nouns[-1] for nouns in map(_nouns_in, segments) if nouns]
    is_collection = bool(last_nouns) and singular(last_nouns[-1]) != last_nouns[-1]
    return frozenset(map(singular, last_nouns[-1:] if is_collection else last_nouns[-2:]))


def _nouns_in(name: str) -> list[str]:
    return [word for word in split_words(name) if word not in _NO_NOUN and not PATH_NOISE.fullmatch(word)]


def last_word(operation: Operation) -> str:
    """Of its path without placeholders, or of its name."""
    name = BRACED.sub("", operation.path.partition("?")[0]) if operation.protocol == "http" else operation.route
    return "".join(split_words(name.removesuffix(".json"))[-1:])
