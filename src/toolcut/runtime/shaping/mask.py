"""Masking the secrets among a reply's data. `conventions.secrets` says what is one.

The API's own credentials are not this module's job: `wire.auth.redaction` takes those out before a reply is decoded.
"""

import re
from functools import cached_property
from operator import itemgetter
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.marks import MASK
from toolcut.common.paths import FieldPath
from toolcut.common.turns import turns
from toolcut.conventions import vendors
from toolcut.conventions.ids import IDS
from toolcut.conventions.notation import regex
from toolcut.conventions.secret_forms import find_secrets, may_hold_secret
from toolcut.conventions.secret_tokens import is_bare_token, is_secret_token
from toolcut.conventions.secrets import (
    CAPTION_HOLDERS,
    LIVE_CREDENTIAL,
    NEVER_ISSUED,
    NUMERIC_SECRETS,
    PLAIN_SUSPECTS,
    PRIVATE_KEY_MARK,
    SECRET_SIGN,
    SECRET_SIGNS,
    WORDS_FOR_PASSWORD,
    Sensitivity,
    is_card_number,
    is_labelled_secret,
    sensitivity_of,
)
from toolcut.model.reply_plan import Fields

_OPAQUE = regex(r"[\w.+/=~|-]+")
_COMPLAINT = regex(r".*\w \w.*|required|invalid|missing|blank|too_\w+", re.IGNORECASE)
_SMALLEST_CARD_NUMBER = 10**12
_FOLDER = regex(r"/|[A-Z]:\\")
_CAPTION = regex(r"[^\W\d_a-z][^\W\d_]*([ ',-]+[^\W\d_]+)*[.:!?…]?")
_SHORTEST_TEXT = 9
_SHORTEST_CREDENTIAL = 16
_MOST_AT_ONCE = 500  # No other thread runs during one pass in C.
_MOST_KEYS_JUDGED = 1000
_CONTAINERS = frozenset({dict, list})


class Masker:
    """The masking rules for one call. It changes data in place, and leaves alone a field that `fields` names."""

    def __init__(
        self,
        fields: Fields | None = None,
        *,
        is_about_credentials: bool = False,
        writes: bool = False,
        refused: str = "",
    ) -> None:
        """`is_about_credentials` says that the call's route names one. A call that `writes` there makes one.

        `refused` is the text of a request that failed: in its error, `password` may say what is wrong with it.
        """
        self._named = {tuple(map(snake_case, path)) for path in fields.paths} if fields else set()
        self._named_keys = {path[-1] for path in self._named}
        self._words = fields.words if fields else frozenset()
        self._is_about_credentials = is_about_credentials
        self._is_issued = is_about_credentials and writes
        self._collects = writes
        self._refused = refused
        self.found: list[tuple[str, Any]] = []
        """What was masked in the reply to a write, by dotted path."""

    def mask(self, data: Any) -> None:
        # Many objects go together, so that each key is judged seldom and their texts are searched as one.
        places, pending = _Places(data), [data] if type(data) in _CONTAINERS else []
        while pending:
            containers = pending[-_MOST_AT_ONCE:]
            del pending[-_MOST_AT_ONCE:]
            holders = [each for each in containers if type(each) is dict]
            if suspects := _find_suspects(set().union(*holders)):
                for holder in holders:
                    for key in holder.keys() & suspects:
                        self._mask_field(holder, key, sensitivity_of(key), places)
            texts = _open_containers(containers, pending)
            if texts and may_hold_secret("\n".join(texts)):
                self._mask_texts(texts, containers, places)
            turns.make_way()
        if self.found:
            self.found.sort(key=itemgetter(0))

    def mask_text(self, text: str, place: str = "text") -> str:
        """`text` with a mark in place of each secret that its form gives away."""
        if not may_hold_secret(text):
            return text
        parts, done = [], 0
        for start, end in find_secrets(text):
            if start >= done:
                parts += [text[done:start], MASK]
                if self._collects:
                    self.found.append((place, text[start:end]))
            done = max(done, end)
        return "".join([*parts, text[done:]])

    def _mask_texts(self, texts: set[str], containers: list[Any], places: "_Places") -> None:
        suspects = {text for text in texts if may_hold_secret(text) and find_secrets(text)}
        if not suspects:
            return
        for container in containers:
            if type(container) is list:
                container[:] = [
                    self.mask_text(item) if type(item) is str and item in suspects else item for item in container
                ]
                continue
            for key, value in container.items():
                if type(value) is str and value in suspects and not self._is_named(container, key, places):
                    container[key] = self.mask_text(value, ".".join((*places.of(container), key)))

    def _mask_field(self, holder: dict[str, Any], key: str, kind: Sensitivity | None, places: "_Places") -> None:
        value = holder[key]
        if type(value) is dict:
            if kind is Sensitivity.SECRET or is_secret_token(key, value):  # `{"password": {"value": ...}}`
                for inner in value.keys() & {"value", "Value"}:
                    self._mask_field(value, inner, Sensitivity.SECRET, places)
            return
        if not value or value == MASK:
            return
        is_secret = _is_card(holder, key, places) if kind is Sensitivity.CARD else self._is_secret(holder, key, kind)
        if is_secret and not _is_caption(holder, key, places) and not self._is_named(holder, key, places):
            holder[key] = MASK
            if self._collects:
                self.found.append((".".join((*places.of(holder), key)), value))

    def _is_named(self, holder: dict[str, Any], key: str, places: "_Places") -> bool:
        name = snake_case(key)
        if name in self._words:
            return True
        return name in self._named_keys and (*map(snake_case, places.of(holder)), name) in self._named

    def _is_secret(self, holder: dict[str, Any], key: str, kind: Sensitivity | None) -> bool:
        value, name = holder[key], snake_case(key)
        if type(value) is list and type(value[0]) is str:
            value = value[0]
        if type(value) is not str:
            return kind is Sensitivity.SECRET and type(value) is int and name.endswith(NUMERIC_SECRETS)
        if PRIVATE_KEY_MARK in value:
            return True
        if kind is Sensitivity.SECRET or (name == "value" and is_labelled_secret(holder, value)):
            is_folder = name == "pwd" and _FOLDER.match(value)
            return not is_folder and not self._is_complaint(value)
        if kind is Sensitivity.TOKEN and self._is_access_token(holder, key):
            return not self._is_complaint(value)
        return self._looks_issued(value) and not NEVER_ISSUED.fullmatch(name)

    def _is_access_token(self, holder: dict[str, Any], key: str) -> bool:
        if not is_secret_token(key, holder[key]):
            return False
        if self._is_about_credentials or not is_bare_token(key):
            return True
        # A bare `token` may page a list or be a thing's id, but hardly beside an id or a time at which it ends.
        return any(name.lower() in IDS or name.lower().startswith("expir") for name in holder)

    def _is_complaint(self, text: str) -> bool:
        return bool(self._refused and _COMPLAINT.fullmatch(text[:200]) and text not in self._refused)

    def _looks_issued(self, text: str) -> bool:
        if len(text) < _SHORTEST_CREDENTIAL:
            return False
        if self._is_issued and _OPAQUE.fullmatch(text):
            return True
        return bool(LIVE_CREDENTIAL.match(text)) and not text.startswith(vendors.AWS_KEY_ID_PREFIX)


class _Places:
    """The path of each object in some data. It costs a second walk, so that is made only if a rule asks."""

    def __init__(self, data: Any) -> None:
        self._data = data

    def of(self, holder: dict[str, Any]) -> FieldPath:
        return self._by_identity[id(holder)]

    @cached_property
    def _by_identity(self) -> dict[int, FieldPath]:
        paths: dict[int, FieldPath] = {}
        pending: list[tuple[FieldPath, Any]] = [((), self._data)]
        for path, value in pending:
            if type(value) is dict:
                paths[id(value)] = path
                pending += [((*path, key), child) for key, child in value.items() if type(child) in _CONTAINERS]
            elif type(value) is list:
                pending += [(path, child) for child in value if type(child) in _CONTAINERS]
        return paths


def _open_containers(containers: list[Any], pending: list[Any]) -> set[str]:
    """The texts in them that are long enough for a secret. The containers in them are added to `pending`."""
    texts = set()
    for container in containers:
        for child in container.values() if type(container) is dict else container:
            if child:
                kind = type(child)
                if kind is str:
                    if len(child) >= _SHORTEST_TEXT:
                        texts.add(child)
                elif kind is dict or kind is list:
                    pending.append(child)
    return texts


def _find_suspects(keys: set[str]) -> set[str]:
    if len(keys) > _MOST_KEYS_JUDGED:  # Judging each key of a large map by every rule would take seconds.
        text = " ".join(keys).lower()
        has_sign = any(sign in text for sign in SECRET_SIGNS)
        signed = [key for key in keys if SECRET_SIGN.search(key.lower())] if has_sign else []
        keys = {*signed, *PLAIN_SUSPECTS}
    return set(filter(sensitivity_of, keys))


def _is_card(holder: dict[str, Any], key: str, places: _Places) -> bool:
    value = holder[key]
    if type(value) not in (str, int) or (type(value) is int and value < _SMALLEST_CARD_NUMBER):
        return False
    if not is_card_number(str(value)):
        return False
    return snake_case(key) != "number" or "card" in str(places.of(holder)).lower()


def _is_caption(holder: dict[str, Any], key: str, places: _Places) -> bool:
    """Whether the value is words for a person, such as the translation of "Password"."""
    value = holder[key]
    if type(value) is not str or len(value) > 200 or not _CAPTION.fullmatch(value):
        return False
    around = " ".join([*places.of(holder), *(name for name in holder if name.startswith(("lang", "locale")))])
    is_translated_key = key == "value" and value.lower() in WORDS_FOR_PASSWORD and "." in str(holder.get("key"))
    return is_translated_key or bool(CAPTION_HOLDERS.search(around.lower()))
