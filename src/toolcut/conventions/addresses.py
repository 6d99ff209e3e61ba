"""The arguments that give a read an address to fetch or call, by which data can leave for anywhere."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED
from toolcut.conventions.notation import regex, words
from toolcut.conventions.verbs import FINDING_WORDS
from toolcut.model.operation import Operation

AddressKind = Literal["plain", "possible"]
"""A `plain` one is named for an address. A `possible` one, such as `source`, is one only if it holds a whole URL."""

_URL_NAMES = words("url uri href")
_HOST_NAMES = words("host hostname proxy")
_HOST_NAMES_IF_CONTACTED = words("domain fqdn server ip address target site website endpoint")
_POSSIBLE_NAMES = _HOST_NAMES | words(
    """link callback webhook hook postback pingback endpoint server src source target destination remote upstream image
    img photo video audio file document pdf page feed rss sitemap schema spec wsdl redirect notify location address
    resource"""
)
_CONTACTS = words(
    """ping traceroute trace dns resolve nslookup probe scan connect connectivity fetch crawl scrape proxy
    screenshot render reachable reachability ssl tls handshake uptime"""
)
_AFTER_THE_NAME = words("to string list param value")
_ABOUT_ONE = words("no not include with without has exclude filter show is use")

_TELLS_OF_A_URL = regex(r"(?i)^\W*(?:\w+\W+){0,4}?(?:url|uri)s?\b")
_ONLY_FILTERS = regex(
    r"(?i)\bfilter|\b(?:limit|restrict|narrow)s? (?:\w+ ){1,3}to\b|\b(?:returns?|lists?|shows?|include) only\b"
    r"|\bonly (?:returns?|lists?|shows?|include)\b|\bto (?:match|search for)\b|^search (?:by|for)\b"
)
# Parsers differ on backslashes and on missing slashes, so any of those forms counts.
_URL = regex(r"(?i)[\x00-\x20]*(?:(?:https?|ftps?|wss?):|(?:[a-z][a-z\d+.:-]*:)?[/\\]{2})")
_HOST = regex(
    r"(?i)\s*(?:[^\s/?#]*[^\s./?#][.。．｡][^\s./?#]|\[?[\da-f]*:[\da-f]*:|[\w-]+:\d|localhost\b|(?:0x[\da-f]{8}|\d{8,10})(?:[/?:]|$))"
)
_QUOTED_ARGUMENT = regex(r'\b(\w+)\s*[:=]\s*\[?\s*"+((?:[^"\\]|\\.)*)"')


def may_be_address(text: str) -> bool:
    """A quick test that most arguments fail."""
    return bool(_URL.match(text) or _HOST.match(text) or ("%" in text and _URL.match(unquote(text))))


def is_outside(text: str, kind: AddressKind, own_url: str) -> bool:
    """Whether it is an address, and not plainly on the server of `own_url`."""
    scheme, _, rest = own_url.partition("://")
    authority = re.split("[/?]", rest)[0]
    if authority and (text == authority or f"{text}/".startswith(f"{scheme}://{authority}/")):
        return False
    return may_be_address(text) if kind == "plain" else bool(_URL.match(unquote(text)))


def judge_name(name: str, description: str, operation: Operation | None, *, is_in_path: bool) -> AddressKind | None:
    """Whether an input of a read takes an address that its server may contact, rather than one that it looks up."""
    said = _split_name(name)
    if not said or said[0] in _ABOUT_ONE or _ONLY_FILTERS.search(description):
        return None
    noun = said[-1]
    if noun in _URL_NAMES or noun in _HOST_NAMES or noun in _HOST_NAMES_IF_CONTACTED:
        told = _list_words(operation) if operation else set()
        if not told.isdisjoint(_CONTACTS):
            return "plain"
        if is_in_path and operation and _follows_a_collection(name, operation):
            return None  # As in `/datasets/{uri}`.
        if noun in _URL_NAMES or (noun in _HOST_NAMES and told.isdisjoint(FINDING_WORDS)):
            return "plain"
    return "possible" if noun in _POSSIBLE_NAMES or _TELLS_OF_A_URL.match(description) else None


def list_quoted_arguments(query: str) -> Iterator[tuple[str, str]]:
    """The names and texts that a GraphQL query has written into it."""
    for name, quoted in _QUOTED_ARGUMENT.findall(query):
        yield name, re.sub(r"\\u([\da-fA-F]{4})", lambda match: chr(int(match[1], 16)), quoted).replace("\\/", "/")


@lru_cache(maxsize=4096)
def _split_name(name: str) -> tuple[str, ...]:
    """Its words up to the one that says what it holds: `url` for `urlToFetch`, and `image url` for `image_url2`."""
    said = [singular(word.rstrip("0123456789")) for word in split_words(name)]
    end = next((index for index, word in enumerate(said) if index and word in _AFTER_THE_NAME), len(said))
    found = [word for word in said[:end] if word]
    # Some APIs run their words together, as in `imageurl`.
    return (*found[:-1], "url") if found and found[-1].endswith("url") and found[-1] != "curl" else tuple(found)


def _follows_a_collection(name: str, operation: Operation) -> bool:
    before = "".join(split_words(operation.path.partition(f"{{{name}}}")[0])[-1:])
    return singular(before) != before


def _list_words(operation: Operation) -> set[str]:
    path = BRACED.sub("", operation.path)
    said = split_words(f"{operation.id or ''} {path} {operation.summary}")
    return {*said, *map(singular, said)}
