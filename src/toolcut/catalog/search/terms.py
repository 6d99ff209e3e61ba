"""Text as the words that search compares."""

import re
from functools import lru_cache

import snowballstemmer

from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import FILLERS
from toolcut.conventions.search_words import GENERIC_VERBS, PHRASES, SPECIFIC_VERBS, SYNONYMS, Kind

# The stemmer would merge these with `set`, `authorize`, `list`, `active` and the like.
_UNSTEMMED = frozenset({"setting", "author", "listing", "activity", "general", "terminal", "customer", "account"})
_PHRASES = [(re.compile(pattern), replacement) for pattern, replacement in PHRASES.items()]
_ANY_PHRASE = re.compile(rf" ({'|'.join(PHRASES)})(?![^ ])")
_TOKEN = re.compile(r"[^\W_]+")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_MARKUP = re.compile(r"\]\([^()]*\)|https?://\S+|</?\w[^<>]*>")


def words_of(text: str) -> list[str]:
    """The lower-case words of prose or identifiers, with set phrases read as their plain meaning."""
    if "/" in text or "<" in text or "](" in text:
        text = _MARKUP.sub(" ", text)
    words = "".join(map(_spaced_words, text.replace("_", " ").split()))
    return _ANY_PHRASE.sub(lambda phrase: _plain_meaning(phrase[1]), words).split()


@lru_cache(maxsize=32768)
def terms_of(text: str) -> tuple[str, ...]:
    """The words that carry meaning, in the singular, each once."""
    return tuple(dict.fromkeys(filter(None, map(_term, words_of(text)))))


def is_meaningful(word: str) -> bool:
    return word not in FILLERS and not word.isdigit()


@lru_cache(maxsize=65536)
def stem(term: str) -> str:
    # A stemmer has state, so threads must not share one.
    return term if term in _UNSTEMMED else str(snowballstemmer.stemmer("english").stemWord(term))


def synonyms(root: str) -> list[str]:
    """The stems that may stand for this one."""
    return [other for group in _SYNONYM_STEMS if root in group for other in group]


def generic_kind(word: str) -> Kind | None:
    """The kind that a verb such as `fetch` or `creates` stands for."""
    return _GENERIC_KINDS.get(word) or _GENERIC_KINDS.get(singular(word))


def specific_kinds(word: str) -> tuple[Kind, ...]:
    return tuple(kind for kind, verbs in SPECIFIC_VERBS.items() if word in verbs)


_SYNONYM_STEMS = [list(map(stem, group)) for group in SYNONYMS]
_GENERIC_KINDS = {verb: kind for kind, verbs in GENERIC_VERBS.items() for verb in verbs}


@lru_cache(maxsize=65536)
def _term(word: str) -> str:
    return singular(word) if is_meaningful(word) else ""


@lru_cache(maxsize=65536)
def _spaced_words(chunk: str) -> str:
    """Each word after a space, which lets the search for phrases skip from one word to the next."""
    return "".join(f" {word}" for token in _TOKEN.findall(chunk) for word in _split(token))


def _split(token: str) -> list[str]:
    if _UNSPACED_SCRIPT.search(token):
        return [token[start : start + 2] for start in range(max(len(token) - 1, 1))]
    return split_words(token) or [token.casefold()]


@lru_cache(maxsize=4096)
def _plain_meaning(phrase: str) -> str:
    return next(f" {match.expand(meaning)}" for pattern, meaning in _PHRASES if (match := pattern.fullmatch(phrase)))
