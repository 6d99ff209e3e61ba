"""Masking the fields of a reply that are plainly secrets."""

import re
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
_ISSUED = re.compile(r"(.+_)?token|key|value|plain_?text|raw|sha1")
_OPAQUE = re.compile(r"[\w.+/=~|-]{16,}")
_ISSUES_CREDENTIALS = re.compile(r"(access|api|auth|personal|registration)?.?(token|credential)s?\b|api.?keys?\b", re.I)
_KEY_BLOCK = "PRIVATE KEY-----"
# A body without any of these has no key that the patterns above match.
_NEEDLES = (b"passw", b"passph", b"secret", b"key", b"token", b"card", b"cv", b'pan"', b"t_number", b"tnumber", b"pwd")
_CARD_NEEDLES = (b"cc_n", b"ccn")


def may_hold_secrets(body: bytes) -> bool:
    lowered = body.lower()
    return any(needle in lowered for needle in (*_NEEDLES, *_CARD_NEEDLES))


def issues_credentials(path: str) -> bool:
    """Whether a write to this path makes a credential, which its reply may give under a name as plain as `value`."""
    return bool(_ISSUES_CREDENTIALS.search(path))


class Masker:
    """Masks in place. `found` holds what was masked, by dotted path. A field that `fields` names is left alone."""

    def __init__(self, fields: Fields | None = None, *, is_issued: bool = False) -> None:
        self._named = {tuple(map(snake_case, path)) for path in fields.paths} if fields else set()
        self._words = fields.words if fields else frozenset()
        self._is_issued = is_issued
        self.found: list[tuple[str, Any]] = []

    def mask(self, data: Any) -> None:
        pending: list[tuple[Any, Path]] = [(data, ())]
        while pending:
            holder, path = pending.pop()
            if type(holder) is list:
                pending += [(item, path) for item in holder if type(item) in (dict, list)]
            elif type(holder) is dict:
                for key, value in holder.items():
                    kind = type(value)
                    if kind is dict or kind is list:
                        pending.append((value, (*path, key)))
                    elif (_role(key) or (kind is str and _KEY_BLOCK in value)) and self._hides(path, key, value):
                        self.found.append((".".join((*path, key)), value))
                        holder[key] = MASK

    def _hides(self, path: Path, key: str, value: Any) -> bool:
        if type(value) not in (str, int) or not value or value == MASK:
            return False
        name, role, text = snake_case(key), _role(key), str(value)
        if name in self._words or (*map(snake_case, path), name) in self._named:
            return False
        if role == "secret":
            return type(value) is str or name.endswith(("password", "cvv", "cvc"))
        if role == "card":
            is_of_card = name != "number" or any("card" in outer.lower() for outer in path)
            return is_of_card and _is_card_number(text)
        return _KEY_BLOCK in text or (self._is_issued and bool(_OPAQUE.fullmatch(text)))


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
