"""Masking the fields of a reply that are plainly secrets."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from toolcut.model.keys import Path
from toolcut.model.marks import MASK
from toolcut.model.reading import Fields
from toolcut.model.words import snake_case

_SECRET = re.compile(
    r"(.+_)?(pass(word|wd|phrase)(_hash|_digest|_plain)?|secret(_key|_value|_string|_access_key)?|private_?key(_data|_pem)?"
    r"|api_?key|(access|refresh|auth|api|bearer|session|private|oauth|bot)_?token|cvv2?|cvc2?|card_security_code)"
    r"|id_token|pwd"
)
_ABOUT_A_SECRET = re.compile(r"(has|is|use|requires?|needs?|allow|masked|redacted|partial|public|publishable)_.*")
_CARD = re.compile(r"(.+_)?(card_?(number|no|num)|cc_?number|pan|primary_account_number)|number")
_CARD_DIGITS = re.compile(r"[2-6](?:[ -]?\d){12,18}")
_ISSUED = re.compile(r"(.+_)?(token|key|pem|key_material)|value|plain_?text|raw|sha1")
_NOT_ISSUED = re.compile(r".*(public|page|next|idempotency).*")
_OPAQUE = re.compile(r"[\w.+/=~|-]{16,}")
_ISSUES_CREDENTIALS = re.compile(r"token|credential|(api|access|secret).?key", re.IGNORECASE)
_FEWEST_CARD_DIGITS = 13
_KEY_BLOCK = "PRIVATE KEY-----"
_SUSPECT = re.compile(r"pass|pwd|secret|token|private|api.?key|cv[vc]|card|cc.?n|pan$", re.IGNORECASE)
_MOST_FIELDS, _MOST_REMEMBERED = 1000, 50_000
_CONTAINERS = frozenset({dict, list})

_harmless_keys: set[str] = set()
"""Most objects have only keys that were seen before, and one set operation then clears them."""


def issues_credentials(route: str) -> bool:
    """Whether a write to this route makes a credential, which its reply may give under a name as plain as `value`."""
    return bool(_ISSUES_CREDENTIALS.search(re.sub(r"\{[^{}]*\}", "", route)))


class Masker:
    """Masks in place. `found` holds what was masked, by dotted path. A field that `fields` names is left alone."""

    def __init__(self, fields: Fields | None = None, *, is_issued: bool = False) -> None:
        self._named = {tuple(map(snake_case, path)) for path in fields.paths} if fields else set()
        self._words = fields.words if fields else frozenset()
        self._is_issued = is_issued
        self.found: list[tuple[str, Any]] = []

    def mask(self, data: Any) -> None:
        # All the values at one path go together, which on a long list is several times faster than one by one.
        pending: list[tuple[Path, list[Any]]] = [((), [data])]
        while pending:
            path, values = pending.pop()
            inner: defaultdict[str, list[Any]] = defaultdict(list)
            for value in values:
                if type(value) is dict and len(value) > _MOST_FIELDS:
                    # Judging each key of a large map by every rule would take seconds.
                    self._mask_own(value, path, list(filter(_SUSPECT.search, value)))
                    inner["*"] += value.values()
                elif type(value) is dict:
                    if not _harmless_keys.issuperset(value):
                        self._mask_own(value, path, [key for key in value if key not in _harmless_keys])
                    for key, child in value.items():
                        if type(child) in _CONTAINERS:
                            inner[key].append(child)
                elif type(value) is list:
                    values += value
            pending += [((*path, key), children) for key, children in inner.items()]

    def _mask_own(self, holder: dict[str, Any], path: Path, keys: list[str]) -> None:
        for key in keys:
            value = holder[key]
            if not _role(key):
                if len(_harmless_keys) < _MOST_REMEMBERED:
                    _harmless_keys.add(key)
            elif self._hides(holder, path, key):
                self.found.append((".".join((*path, key)), value))
                holder[key] = MASK

    def _hides(self, holder: dict[str, Any], path: Path, key: str) -> bool:
        value = holder[key]
        if type(value) not in (str, int) or not value or value == MASK:
            return False
        role, text = _role(key), str(value)
        if role == "card" and len(text) < _FEWEST_CARD_DIGITS:
            return False
        name = snake_case(key)
        if name in self._words or (*map(snake_case, path), name) in self._named:
            return False
        # A plain `value` is what its holder, or the name beside it, says.
        labels = (*path[-1:], holder.get("name"), holder.get("key")) if name == "value" else ()
        if role == "secret" or any(type(label) is str and _role(label[:100]) == "secret" for label in labels):
            return type(value) is str or name.endswith(("password", "cvv", "cvc"))
        if role == "card":
            is_of_card = name != "number" or any("card" in outer.lower() for outer in path)
            return is_of_card and _is_card_number(text)
        return _KEY_BLOCK in text or bool(
            self._is_issued and _OPAQUE.fullmatch(text) and not _NOT_ISSUED.fullmatch(name)
        )


@lru_cache(maxsize=8192)
def _role(key: str) -> str:
    name = snake_case(key)
    if _SECRET.fullmatch(name):
        return "" if _ABOUT_A_SECRET.fullmatch(name) else "secret"
    return "card" if _CARD.fullmatch(name) else "issued" if _ISSUED.fullmatch(name) else ""


def _is_card_number(text: str) -> bool:
    if not _CARD_DIGITS.fullmatch(text):
        return False
    digits = [int(char) for char in reversed(text) if char.isdigit()]
    return sum(digit if place % 2 == 0 else sum(divmod(digit * 2, 10)) for place, digit in enumerate(digits)) % 10 == 0
