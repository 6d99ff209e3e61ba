"""A Postman collection's `auth`: where it puts a credential, and which of its saved values are secrets."""

import re
from collections.abc import Callable
from typing import Any

from toolcut.conventions.examples import looks_like_id
from toolcut.sources.examples.example import Credential
from toolcut.sources.examples.secrets import says_secret
from toolcut.sources.openapi.shapes import mapping, sequence, text

NO_AUTH = "noauth"

_PLACING_KEYS = ("in", "addTokenTo", "headerPrefix", "queryParamKey")
_PUBLIC_KEY = re.compile(r"(?i).*(url|uri)|scope|audience|resource|realm|domain|region|service|tokenName|grant_type")
_USUAL_KEY_HEADER = "X-API-Key"


class Auth:
    """The `auth` of a collection, a folder or a request. One with no `kind` inherits."""

    def __init__(self, holder: dict[str, Any]) -> None:
        auth = mapping(holder.get("auth"))
        self.kind = "" if auth.get("type") == "inherit" else text(auth.get("type"))
        saved = auth.get(self.kind)
        # v2.0 has a mapping here, and v2.1 a list of pairs.
        pairs = map(mapping, sequence(saved))
        self.values = mapping(saved) or {text(each.get("key")): each.get("value") for each in pairs}

    def list_placing_values(self) -> list[str]:
        """The saved values that say where the credential goes."""
        return [text(value) for key, value in self.values.items() if self._places(key)]

    def list_private_values(self) -> list[str]:
        """The saved values that say who signs in, or might."""
        return [
            repr(value) for key, value in self.values.items() if not (self._places(key) or _PUBLIC_KEY.fullmatch(key))
        ]

    def list_secrets(self) -> list[str]:
        keys = ("value",) if self.kind == "apikey" else filter(says_secret, self.values)
        return [
            text(self.values.get(key))
            for key in keys
            if not (self._places(key) or re.search("(?i)type|url|name|authentication", key))
        ]

    def find_credential(self, resolve: Callable[[str], str], report: Callable[[str], None]) -> Credential | None:
        """Where the credential goes. `resolve` fills in variables, and `report` is told what cannot be taken over."""

        def read_word(key: str, usual: str) -> str:
            saved = self.values.get(key)
            word = resolve(saved).strip() if isinstance(saved, str) else usual
            # People paste the secret itself into these fields too, and it must not be shown as a name.
            if re.fullmatch(r"[\w.-]*", word, re.ASCII) and not looks_like_id(word):
                return word
            report(f"the `{key}` of its '{self.kind}' sign-in is no name or an unknown variable, so '{usual}' is used")
            return usual

        if self.kind == "basic":
            return Credential("header", "Authorization", "Basic")
        if self.kind == "bearer":
            return Credential("header", "Authorization", "Bearer")
        if self.kind == "apikey":
            location = "query" if read_word("in", "header") == "query" else "header"
            return Credential(location, read_word("key", _USUAL_KEY_HEADER) or _USUAL_KEY_HEADER)
        if self.kind in ("oauth2", "jwt"):
            if not read_word("addTokenTo", "header").startswith("query"):
                return Credential("header", "Authorization", read_word("headerPrefix", "Bearer"), scheme="bearer")
            name = "access_token" if self.kind == "oauth2" else read_word("queryParamKey", "token") or "token"
            return Credential("query", name, scheme="bearer")
        if self.kind not in ("", NO_AUTH):
            report(f"its '{self.kind}' sign-in is not taken over; declare one under `auth`")
        return None

    def _places(self, key: str) -> bool:
        return key in _PLACING_KEYS or (self.kind, key) == ("apikey", "key")
