"""Where an example carries credentials, and keeping saved secrets out of its prose."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from toolcut.common.casing import letters, snake_case
from toolcut.conventions.credentials import is_secret_header, may_be_credential, names_credential
from toolcut.conventions.examples import CSRF_HEADER, SIGNING_QUERY, looks_like_id
from toolcut.conventions.ids import IDEMPOTENCY_HEADER
from toolcut.conventions.secret_forms import find_secrets
from toolcut.conventions.secrets import NEVER_ISSUED, is_secret_argument, is_secret_value
from toolcut.sources.examples.example import Credential, Example, Field

_HIDDEN = "(hidden)"
_PREFIX = re.compile(r"([A-Za-z][A-Za-z-]{1,14}) +\S")
_SHORTEST_SECRET, _SHORTEST_IN_PATH, _SHORTEST_KEY = 4, 8, 12
_SAYS_SECRET = re.compile(r"token|secret|passw|pwd|key|auth|jwt|session|cookie|credential|signature", re.IGNORECASE)
_WORD = re.compile(r"\w++(?:[.+~%-]++\w++)*+=*")
_SHOWN_CREDENTIAL = re.compile(r"(?:\bBasic |\bBearer |\s-u |--user )['\"]?(?P<secret>(?=\S{0,99}[\d:=])[^\s'\"`]{6,})")


def credential_in(location: str, field: Field) -> Credential | None:
    """The credential that a header or a query parameter is, if it is one."""
    name = field.name.lower()
    if location == "query":
        # A bare `key` or `token` is as often a plain input, and then its value is a word.
        is_opaque = not field.value or len(field.value) >= _SHORTEST_KEY or looks_like_id(field.value)
        is_secret = names_credential(name) or SIGNING_QUERY.fullmatch(letters(name))
        return Credential("query", field.name) if is_secret or (may_be_credential(name) and is_opaque) else None
    if name == "authorization":
        prefix = found[1] if (found := _PREFIX.match(field.value)) else ""
        is_standard = prefix.lower() in ("bearer", "basic")
        return Credential("header", "Authorization", prefix.capitalize() if is_standard else prefix)
    if IDEMPOTENCY_HEADER.fullmatch(letters(name)) or NEVER_ISSUED.fullmatch(name) or "continuation" in name:
        return None
    is_secret = is_secret_header(name, field.value or "-" * _SHORTEST_KEY) or CSRF_HEADER.search(name)
    return Credential("header", field.name) if is_secret else None


def credentials_of(example: Example) -> list[Credential]:
    """One for each place. A stated one wins over a header, as it does in Postman."""
    fields = [*(("header", each) for each in example.headers), *(("query", each) for each in example.query)]
    found = [credential_in(location, each) for location, each in fields if each.is_sent]
    by_place = {(each.location, each.name.lower()): each for each in (*found, *example.credentials) if each}
    return list(by_place.values())


def scheme_name(credential: Credential) -> str:
    """`bearer`, `basic`, `cookie` or `x_api_key`. It names the credential's variable."""
    return credential.scheme or snake_case(credential.prefix or credential.name) or "key"


def says_secret(name: str) -> bool:
    """Whether a saved value of this name may be a secret. It leans to yes, since that costs only a word of prose."""
    return is_secret_argument(name) or bool(_SAYS_SECRET.search(name))


class SavedSecrets:
    """The values in a file that are known to be secrets, which its names and descriptions may repeat."""

    def __init__(self, examples: Iterable[Example], stated: Iterable[str] = ()) -> None:
        values = {*stated, *(value for each in examples for value in _secret_values(each))}
        values |= {value.partition(" ")[2] for value in values if _PREFIX.match(value)}
        # A word that stands for a secret, such as "password", is none.
        kept = {each for each in values if len(each) >= _SHORTEST_SECRET and not _SAYS_SECRET.fullmatch(each)}
        self._words = set(filter(_WORD.fullmatch, kept))
        self._phrases = sorted(kept - self._words, key=len, reverse=True)
        self.in_paths = {each for each in kept if len(each) >= (_SHORTEST_KEY if each.isalpha() else _SHORTEST_IN_PATH)}
        """Those that no word of a path could equal by chance, as a password `admin` would."""

    def hide(self, text: str) -> str:
        if not text:
            return text
        for phrase in self._phrases:
            text = text.replace(phrase, _HIDDEN)
        text = _WORD.sub(lambda word: _HIDDEN if self._is_secret(word[0]) else word[0], text)
        spans = sorted([*find_secrets(text), *(match.span("secret") for match in _SHOWN_CREDENTIAL.finditer(text))])
        pieces, position = [], 0
        for start, end in spans:
            pieces += [text[position:start], _HIDDEN] if start >= position else []
            position = max(position, end)
        return "".join([*pieces, text[position:]])

    def _is_secret(self, word: str) -> bool:
        is_opaque = len(word) >= 2 * _SHORTEST_KEY and looks_like_id(word)
        return is_opaque or word in self._words or word.rstrip("=") in self._words


def _secret_values(example: Example) -> Iterator[str]:
    fields = (*example.headers, *example.query, *example.path_fields, *(example.body.fields if example.body else ()))
    yield from (each.value for each in fields if says_secret(each.name))
    contents = (example.body, *(content for _, content in example.replies))
    pending: list[Any] = [content.data for content in contents if content]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += value.values()
            yield from (child for key, child in value.items() if isinstance(child, str) and is_secret_value(key, child))
