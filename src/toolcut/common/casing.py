"""Splitting and respelling identifiers. Tools, arguments and result keys all use these."""

import re
import unicodedata
from functools import lru_cache

# Plural acronyms (IDs, URLs) and IPv4-like words stay whole; digits stay with the word before them.
_WORD = re.compile(
    r"[A-Z]{2,}s(?![a-z])|[A-Z]+v\d+|OAuth\d*|[A-Z]\d[a-z\d]*|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z][a-z\d]*|\d[a-z\d]*"
)
_LOWER_CASE_WORD = re.compile(r"[a-z\d]+")
_COMPARISONS = {"<=": "_lte_", ">=": "_gte_", "!=": "_ne_", "<": "_lt_", ">": "_gt_"}
_COMPARISON = re.compile("|".join(_COMPARISONS))
_SIGNED_NUMBER = re.compile(r"[+-]\d+")
_NOT_PLURAL = ("ss", "us", "is", "news", "series", "alias")


def split_words(name: str) -> list[str]:
    """The lower-case ASCII words of an identifier in any casing."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    if name.islower():
        return _LOWER_CASE_WORD.findall(name)
    return " ".join(_WORD.findall(name)).lower().split()


@lru_cache(maxsize=16384)
def snake_case(name: str) -> str:
    """`orderId` gives `order_id`, `page[size]` `page_size` and `StartTime<` `start_time_lt`. May be empty."""
    if _SIGNED_NUMBER.fullmatch(name):
        return ("plus_" if name[0] == "+" else "minus_") + name[1:]
    return "_".join(split_words(_COMPARISON.sub(lambda sign: _COMPARISONS[sign[0]], name)))


@lru_cache(maxsize=16384)
def singular(word: str) -> str:
    if len(word) < 3 or not word.endswith("s") or word.endswith(_NOT_PLURAL):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "tches", "nches", "shes", "tuses", "iases")) else word[:-1]


@lru_cache(maxsize=8192)
def letters(name: str) -> str:
    """A name without its casing and separators, so that `X-Api-Key` and `x_api_key` compare equal."""
    return re.sub(r"[^a-z0-9]", "", name.lower())
