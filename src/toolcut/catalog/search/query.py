"""A request in everyday words, as the things that it asks for."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from itertools import dropwhile

from msgspec import Struct

from toolcut.catalog.search.terms import generic_kind, is_meaningful, specific_kinds, words_of
from toolcut.common.casing import singular
from toolcut.conventions.english import ORDER_WORDS, PREPOSITIONS, QUESTION_WORDS
from toolcut.conventions.search_words import ALSO_NOUNS, ATTRIBUTES, GENERIC_VERBS, IMPLIED, ME, SPECIFIC_VERBS, Kind

LONGEST_QUERY = 2000
_MOST_CLAUSES, _MOST_TERMS = 8, 40
# What a term counts for, beside 1 for the verb and its object.
_CONTEXT, _CALLER, _UNSAID, _SAYS_LITTLE = 0.9, 0.6, 0.4, 0.3

_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)(?!\w)""")
_PROPER_NAME = re.compile(r"(?<=[\w,] )(?<![.?!] )[A-Z][a-z]+\b")
_ADDRESS = re.compile(r"https?://\S+|[\w.+-]+@[\w.-]+")
_IDENTIFIER = re.compile(r"(?i)\b(?:g|uu)?id\b|#\d|\d{3}|<\w+>")
_BACK_REFERENCES = frozenset({"it", "them", "her", "him", "this", "that"})
_VERBS = sorted(frozenset().union(*GENERIC_VERBS.values(), *SPECIFIC_VERBS.values()))
_BOUNDARY = re.compile(r"([.;?!]\s+|,\s*(?:and\s+)?|\s+(?:and|then|but)\s+)")


class Clause(Struct, frozen=True):
    """One thing asked for."""

    weights: dict[str, float]
    """For each term, in the request's order."""
    kinds: tuple[Kind, ...]
    """The kinds of tool that would do it. Empty when the words do not tell."""
    verb: str
    focus: frozenset[str]
    """The terms that may name what is acted on, as opposed to where it is."""
    may_be_a_name: bool
    """Whether the verb may as well be a noun, as in `review request`."""
    is_about_one: bool
    """Whether it has no plural."""


class Query(Struct, frozen=True):
    """A whole request."""

    clauses: list[Clause]
    gives_ids: bool
    gives_names: bool
    """Whether it names something by a title or a proper name, which a lookup must turn into an id."""


def read_query(query: str, is_known: Callable[[str], bool]) -> Query:
    """`is_known` tells whether the API uses a word."""
    query = _ADDRESS.sub(" ", " ".join(query[:LONGEST_QUERY].split()))
    if query.istitle() and not _QUOTED.search(query):  # In "List Pull Requests", a capital marks no name.
        query = query.lower()
    names = " ".join([*_QUOTED.findall(query), *_PROPER_NAME.findall(query)])
    values = set(words_of(names)) - set(words_of(_PROPER_NAME.sub(" ", _QUOTED.sub(" ", query))))
    parts: list[list[str]] = []
    texts = _BOUNDARY.split(_QUOTED.sub(lambda quote: _BOUNDARY.sub(" ", quote[0]), query))[::2]
    for text in texts:
        words = list(dropwhile(ORDER_WORDS.__contains__, words_of(text)))
        if not words:
            continue
        words[0] = _correct_verb(words[0], is_known)
        if not parts or (len(parts) < _MOST_CLAUSES and _opens_clause(words) and words[0] not in values):
            parts.append(words)
        else:
            parts[-1] += words
    # "That job is stuck, cancel it" asks for one thing. The remark only says what "it" is.
    has_remark = len(parts) > 1 and not _kinds(parts[0]) and not _BACK_REFERENCES.isdisjoint(parts[1])
    asked = parts[1:] if has_remark else parts
    clauses = [_clause(words, values, parts) for words in asked]
    return Query([each for each in clauses if each.weights], bool(_IDENTIFIER.search(query)), bool(values))


def _opens_clause(words: list[str]) -> bool:
    return singular(words[0]) == words[0] and bool(_kinds(words) or specific_kinds(words[0]))


def _kinds(words: list[str]) -> tuple[Kind, ...]:
    verb = words[0]
    if _may_be_a_name(words):
        has_object = len(words) > 1 and singular(words[1]) == words[1] and words[1] not in ATTRIBUTES
        return (specific_kinds(verb) or ("create",)) if has_object else ()
    if verb in QUESTION_WORDS or generic_kind(verb) == "get":
        return ("list",) if _wants_many(words) else ("get",)
    if kind := generic_kind(verb):
        return (kind, "update") if verb == "make" else (kind,)
    if verb.startswith("un") and specific_kinds(verb[2:]):
        return "delete", "act"
    if kinds := specific_kinds(verb):
        return kinds
    # Whatever stands before an article is a verb, and the reading ones are all known.
    return ("act",) if is_meaningful(verb) and words[1:2] in (["a"], ["an"], ["the"], [ME], ["this"]) else ()


def _may_be_a_name(words: list[str]) -> bool:
    return words[0] in ALSO_NOUNS and all(is_meaningful(word) and word != ME for word in words[1:2])


def _wants_many(words: list[str]) -> bool:
    has_plural = any(singular(word) != word for word in words[1:] if is_meaningful(word))
    return has_plural or words[0] in ("who", "which", "any")


def _clause(words: list[str], values: set[str], all_parts: list[list[str]]) -> Clause:
    verb, kinds = words[0], _kinds(words)
    weights: dict[str, float] = {}
    focus: set[str] = set()
    is_context = False
    for position, word in enumerate(words):
        is_context |= word in PREPOSITIONS and bool(focus)
        if not is_meaningful(word):
            continue
        term = singular(word)
        if word in values and position:
            weight = _SAYS_LITTLE
        elif word == ME:
            weight = _CALLER
        elif generic_kind(word) and (not position or word == "new"):
            weight = _SAYS_LITTLE
        else:
            weight = _CONTEXT if is_context else 1.0
            if not is_context:
                focus.add(term)
        weights.setdefault(term, weight)
    implied = _implied_terms(words, values, kinds)
    if len(weights) < 2 or {"it", "them"} & set(words):
        # "… and close it" leaves its object to the other clauses.
        implied += [singular(w) for part in all_parts for w in part[1:] if is_meaningful(w) and w not in values]
    for term in implied:
        weights.setdefault(term, _UNSAID)
    weights = dict(list(weights.items())[:_MOST_TERMS])
    return Clause(weights, kinds, verb, frozenset(focus), _may_be_a_name(words), not _wants_many(words))


def _implied_terms(words: list[str], values: set[str], kinds: tuple[Kind, ...]) -> list[str]:
    verb = words[0]
    implied = list(IMPLIED.get(verb, ()))
    if verb.startswith("un") and kinds:
        implied.append(verb[2:])
    if words[1:2] and words[1] in values and {"from", "to"} & set(words[2:4]):
        implied += ["user", "member"]  # "Remove Alice from …"
    return implied


def _correct_verb(word: str, is_known: Callable[[str], bool]) -> str:
    """The verb that a leading word misspells, unless the API has that word."""
    if len(word) < 4 or word in _VERBS or not is_meaningful(word) or is_known(word):
        return word
    alike = [verb for verb in _VERBS if verb[0] == word[0] and abs(len(verb) - len(word)) < 2]
    shuffled = [verb for verb in alike if sorted(verb) == sorted(word)]
    return next(iter(shuffled or get_close_matches(word, alike, 1, 0.85)), word)
