"""Masking the fields of a reply that are plainly secrets."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import chain
from operator import itemgetter
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.marks import MASK
from toolcut.common.paths import FieldPath
from toolcut.conventions.secrets import LIVE_CREDENTIAL, names_secret
from toolcut.model.reply_plan import Fields

_CARD = re.compile(r"(.+_)?(card_?(number|no|num)|cc_?number|pan|primary_account_number)|number")
_CARD_DIGITS = re.compile(r"[2-6](?:[ -]?\d){12,18}")
_ISSUED = re.compile(r"(.+_)?(tokens?|keys?|pem|key_material)|authorization|value|plain_?text|raw|sha1")
_NOT_ISSUED = re.compile(r".*(public|page|next|idempotency).*")
_OPAQUE = re.compile(r"[\w.+/=~|-]+")
_ISSUES_CREDENTIALS = re.compile(r"token|credential|(api|access|secret).?key", re.IGNORECASE)
_COMPLAINT = re.compile(r".*\w \w.*|required|invalid|missing|blank|too_\w+", re.IGNORECASE)
_SMALLEST_CARD_NUMBER = 10**12
_SHORTEST_CREDENTIAL = 16
_KEY_BLOCK = "PRIVATE KEY-----"
_SIGNS = ("pass", "pwd", "secret", "token", "private", "apikey", "api_key", "api-key", "cvv", "cvc", "card", "cc_n")
_SUSPECT = re.compile("|".join(_SIGNS))
_PLAIN_SUSPECTS = frozenset({"key", "value", "number", "pan", "authorization"})
_MOST_KEYS_JUDGED = 1000
_CONTAINERS = frozenset({dict, list})

Paths = Callable[[], dict[int, FieldPath]]
"""Gives the path of each object by its identity. It costs a second walk, so only a few rules ask."""


def issues_credentials(route: str) -> bool:
    """Whether a write to this route makes a credential, which its reply may give under a name as plain as `value`."""
    return bool(_ISSUES_CREDENTIALS.search(re.sub(r"\{[^{}]*\}", "", route)))


class Masker:
    """Masks in place. A field that `fields` names is left alone.

    With `collects`, `found` holds what was masked, by dotted path. `refused` is the text of a request that failed:
    in its error, `password` may hold what is wrong with the password.
    """

    def __init__(
        self, fields: Fields | None = None, *, is_issued: bool = False, collects: bool = False, refused: str = ""
    ) -> None:
        self._named = {tuple(map(snake_case, path)) for path in fields.paths} if fields else set()
        self._named_keys = {path[-1] for path in self._named}
        self._words = fields.words if fields else frozenset()
        self._is_issued = is_issued
        self._collects = collects
        self._refused = refused
        self.found: list[tuple[str, Any]] = []

    def mask(self, data: Any) -> None:
        # A whole level goes together, so that each key is judged once and most of the work stays in C.
        paths, level = cache(partial(_paths, data)), [data]
        while level:
            holders = [each for each in level if type(each) is dict]
            if suspects := _suspects(set().union(*holders)):
                for holder in holders:
                    for key in holder.keys() & suspects:
                        self._judge(holder, key, _role(key), paths)
            lists = [each for each in level if type(each) is list]
            children = chain.from_iterable(chain(map(dict.values, holders), lists))
            level = [child for child in children if type(child) in _CONTAINERS and child]
        self.found.sort(key=itemgetter(0))

    def _judge(self, holder: dict[str, Any], key: str, role: str, paths: Paths) -> None:
        value = holder[key]
        if type(value) is dict:
            # A plain `value` is what its holder says.
            for inner in value.keys() & {"value", "Value"} if role == "secret" else ():
                self._judge(value, inner, role, paths)
        elif value and value != MASK and self._hides(holder, key, role, paths):
            name = snake_case(key)
            is_named = name in self._named_keys and (*map(snake_case, paths()[id(holder)]), name) in self._named
            if not is_named and name not in self._words:
                holder[key] = MASK
                if self._collects:
                    self.found.append((".".join((*paths()[id(holder)], key)), value))

    def _hides(self, holder: dict[str, Any], key: str, role: str, paths: Paths) -> bool:
        value, name = holder[key], snake_case(key)
        if role == "card":
            if type(value) not in (str, int) or (type(value) is int and value < _SMALLEST_CARD_NUMBER):
                return False
            return _is_card_number(str(value)) and (name != "number" or "card" in str(paths()[id(holder)]).lower())
        if type(value) is list and type(value[0]) is str:
            value = value[0]
        if type(value) is not str:
            return role == "secret" and type(value) is int and name.endswith(("password", "passcode", "cvv", "cvc"))
        if _KEY_BLOCK in value:
            return True
        if role == "secret" or (name == "value" and _is_labelled_secret(holder)):
            is_complaint = self._refused and _COMPLAINT.fullmatch(value[:200]) and value not in self._refused
            return not is_complaint and not (name == "pwd" and value.startswith("/"))
        if len(value) < _SHORTEST_CREDENTIAL:
            return False
        is_credential = (self._is_issued and _OPAQUE.fullmatch(value)) or (
            LIVE_CREDENTIAL.match(value) and not value.startswith("AKIA")  # That one only names a key.
        )
        return bool(is_credential) and not _NOT_ISSUED.fullmatch(name)


def _suspects(keys: set[str]) -> set[str]:
    if len(keys) > _MOST_KEYS_JUDGED:  # Judging each key of a large map by every rule would take seconds.
        text = " ".join(keys).lower()
        signed = [key for key in keys if _SUSPECT.search(key.lower())] if any(s in text for s in _SIGNS) else []
        keys = {*signed, *_PLAIN_SUSPECTS}
    return set(filter(_role, keys))


@lru_cache(maxsize=8192)
def _role(key: str) -> str:
    name = snake_case(key)
    return (
        "secret" if names_secret(key) else "card" if _CARD.fullmatch(name) else "issued" * bool(_ISSUED.fullmatch(name))
    )


def _is_labelled_secret(holder: dict[str, Any]) -> bool:
    """Whether this is a pair such as `{name: DB_PASSWORD, value: …}`."""
    for key in ("name", "key", "Name", "Key"):
        if type(label := holder.get(key)) is str and _SUSPECT.search(label.lower()) and names_secret(label[:100]):
            return True
    return False


def _paths(data: Any) -> dict[int, FieldPath]:
    paths: dict[int, FieldPath] = {}
    pending: list[tuple[FieldPath, Any]] = [((), data)]
    for path, value in pending:
        if type(value) is dict:
            paths[id(value)] = path
            pending += [((*path, key), child) for key, child in value.items() if type(child) in _CONTAINERS]
        elif type(value) is list:
            pending += [(path, child) for child in value if type(child) in _CONTAINERS]
    return paths


def _is_card_number(text: str) -> bool:
    if not _CARD_DIGITS.fullmatch(text):
        return False
    digits = [int(char) for char in reversed(text) if char.isdigit()]
    return sum(digit if place % 2 == 0 else sum(divmod(digit * 2, 10)) for place, digit in enumerate(digits)) % 10 == 0
