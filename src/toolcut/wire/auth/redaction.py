"""Keeping configured credentials out of everything that comes back."""

import base64
import html
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.marks import MASK
from toolcut.conventions.credentials import is_key_as_user
from toolcut.conventions.notation import regex
from toolcut.model.message import Reply
from toolcut.model.result import CallError

_LONG_ENOUGH_TO_STAND_ALONE = 8
_TOO_SHORT_TO_BE_SECRET = 3
_PERCENT_ESCAPE = regex(r"%[0-9A-F]{2}")
_WORD = regex(r"([A-Za-z][a-z_]{0,12}|[A-Z_]{1,13})\d?")
_NAME = regex(r"[\w .$@-]+")
# Where any text names a field: in JSON, a query or a form.
_KEY_IN_TEXT = r'"[\w.-]++"\s*+:|(?<![\w.-])[\w.-]++='
# By a part of the media type. In other text, `<word>` or `word:` could be an echo.
_KEY_BY_FORMAT = {"xml": r"</?[\w.:-]++", "yaml": r"(?m:^)[ -]*+[\w.-]++:(?=\s)", "csv": r"\A.*\n"}


class Redactor:
    """Masks each secret in every spelling that we send or that a server is likely to echo.

    A password may be a plain word, even `password`. Where that word is in a field's name it is no echo, and it stays.
    """

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        ordered = sorted((each for each in spellings if len(each) > _TOO_SHORT_TO_BE_SECRET), key=len, reverse=True)
        self._pattern = "|".join(_pattern(each) for each in ordered if not _WORD.fullmatch(each))
        self._words = "|".join(_pattern(each) for each in ordered if _WORD.fullmatch(each))
        # No encoder escapes letters and digits, so a reply without these runs holds no secret.
        self._needles = {max(re.findall(r"[A-Za-z0-9]*", each), key=len).encode() for each in ordered}

    def text(self, text: str) -> str:
        return self._mask_words(self._mask_all_but_words(text), [])

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, int) and len(digits := str(value)) >= _LONG_ENOUGH_TO_STAND_ALONE:
            return MASK if self.text(digits) == MASK else value
        if isinstance(value, dict):
            return {self._mask_key(key): self.value(child) for key, child in value.items()}
        return [self.value(item) for item in value] if isinstance(value, list) else value

    def error(self, error: CallError) -> CallError:
        """A copy without secrets. Decoding a reply can bring out one that its bytes did not show."""
        return error.replace(message=self.text(error.message), details=self.value(error.details))

    def reply(self, reply: Reply) -> Reply:
        if not self._needles:
            return reply
        if self._suspects("\n".join(reply.headers.values()).encode(errors="replace") + reply.url.encode()):
            reply = replace(reply, headers=self.value(dict(reply.headers)), url=self.text(reply.url))
        if not self._suspects(reply.body):
            return reply
        try:
            data = jsontext.decode(reply.body)
        except (ValueError, RecursionError):
            return replace(reply, body=self._mask_body(reply))
        masked = self.value(data)
        return reply if masked == data else replace(reply, body=jsontext.encode(masked))

    def _mask_all_but_words(self, text: str) -> str:
        return re.sub(self._pattern, MASK, text) if self._pattern else text

    def _mask_key(self, key: str) -> str:
        return self._mask_all_but_words(key) if self._words and _NAME.fullmatch(key) else self.text(key)

    def _mask_words(self, text: str, more_keys: list[str]) -> str:
        if not self._words or not re.search(self._words, text):
            return text
        kept = "|".join([*more_keys, _KEY_IN_TEXT, re.escape(MASK)])
        return re.sub(f"({kept})|{self._words}", lambda found: found[1] or MASK, text)

    def _mask_body(self, reply: Reply) -> bytes:
        """A body that is not JSON."""
        media_type = reply.headers.get("content-type", "").lower()
        keys = [pattern for name, pattern in _KEY_BY_FORMAT.items() if name in media_type]
        text = self._mask_all_but_words(reply.body.decode(errors="surrogateescape"))
        return self._mask_words(text, keys).encode(errors="surrogateescape")

    def _suspects(self, content: bytes) -> bool:
        return any(needle in content for needle in self._needles)


def basic_credential(secret: str) -> str:
    """`user:password` as HTTP Basic sends it. A key alone is a user with no password."""
    return base64.b64encode((secret if ":" in secret else f"{secret}:").encode()).decode()


def secret_parts(credential: str) -> set[str]:
    """A credential, and what of it a server may echo alone: the token of `Bearer TOKEN`, a password, a cookie."""
    scheme, _, token = credential.rpartition(" ")
    pair = credential
    if scheme.lower() == "basic":
        with suppress(ValueError):
            pair = base64.b64decode(token).decode()
    user, _, password = pair.partition(":")
    key = user if is_key_as_user(user, password) else ""
    assigned = re.findall(rf'="?([^\s";,]{{{_LONG_ENOUGH_TO_STAND_ALONE},}})', credential)
    return {credential, token, basic_credential(credential), password, key, *assigned} - {""}


def _pattern(spelling: str) -> str:
    # A short secret could be part of any word or number, so it counts only when it stands alone.
    is_long = len(spelling) >= _LONG_ENOUGH_TO_STAND_ALONE
    return re.escape(spelling) if is_long else rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])"


def _spellings(secret: str) -> set[str]:
    in_json = jsontext.dumps(secret)[1:-1]
    encoded = quote(secret, safe="")
    return {
        *(secret, in_json, in_json.replace("/", "\\/"), html.escape(secret)),
        *(encoded, quote(secret), quote_plus(secret), quote(encoded, safe="")),
        _PERCENT_ESCAPE.sub(lambda escape: escape[0].lower(), encoded),
        base64.b64encode(secret.encode()).decode().rstrip("="),
    }
