"""Secrets that a write's reply showed once, kept until a person fetches them."""

from typing import Any

from toolcut.common import jsontext
from toolcut.store.entry import PERSON, new_id
from toolcut.store.store import Store

KEPT_SECONDS = 900
_FORMAT = b"1"

Found = list[tuple[str, Any]]
"""Secrets, each with the dotted path of its field."""


async def keep_secrets(store: Store, secrets: Found, capacity: int) -> str:
    """Store them, and give the handle that fetches them. Raises StoreError."""
    handle = new_id("s", 16)
    await store.handles.put_all({handle: _FORMAT + jsontext.encode(secrets)}, PERSON, KEPT_SECONDS, capacity)
    return handle


async def take_secrets(store: Store, handle: str) -> Found | None:
    """The secrets behind a handle, which are gone afterwards."""
    content = await store.handles.take(handle, PERSON)
    return [(name, value) for name, value in jsontext.decode(content[1:])] if content else None
