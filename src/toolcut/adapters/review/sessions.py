"""Who is signed in. Sessions are in the store, so that every replica knows them."""

import secrets
from typing import Literal

import msgspec
from msgspec import Struct

from toolcut.adapters.review.approvers import Approvers
from toolcut.common import jsontext
from toolcut.store import Store

Method = Literal["token", "oidc", "link"]

SESSION_SECONDS = 8 * 3600

_OWNER = "review session"


class Session(Struct, frozen=True):
    """A person who is signed in."""

    name: str
    method: Method
    form_token: str
    """What each of their forms carries, and no other site can know."""
    grounds: str
    """A digest of the settings that let them in. The session ends when those change."""


class Sessions:
    """Its methods raise StoreError. The store has only a digest of the secret that a browser holds."""

    def __init__(self, store: Store, approvers: Approvers) -> None:
        self._store = store
        self._approvers = approvers

    async def start(self, name: str, method: Method) -> str:
        """Gives the secret."""
        secret = secrets.token_urlsafe(32)
        session = Session(name, method, secrets.token_urlsafe(32), self._digest_grounds(secret, name, method))
        await self._store.handles.put(jsontext.digest(secret), _OWNER, jsontext.encode(session), SESSION_SECONDS)
        return secret

    async def find(self, secret: str) -> Session | None:
        content = await self._store.handles.get(jsontext.digest(secret), _OWNER) if secret else None
        if content is None:
            return None
        session = msgspec.json.decode(content, type=Session)
        return session if session.grounds == self._digest_grounds(secret, session.name, session.method) else None

    async def end(self, secret: str) -> None:
        await self._store.handles.take(jsontext.digest(secret), _OWNER)

    def _digest_grounds(self, secret: str, name: str, method: Method) -> str:
        oidc = self._approvers.oidc
        if method == "token":
            return jsontext.digest(secret, self._approvers.digest_token_of(name))
        if method == "oidc":
            provider = [oidc.issuer, oidc.client_id, oidc.group] if oidc else None
            return jsontext.digest(secret, provider, self._approvers.find_by_name(name))
        return ""  # Whoever could make the link could also write to the store.
