"""Secrets that a write's reply showed once, kept until a person fetches them.

Each is encrypted under its handle, of which the store holds only a digest.
"""

from typing import Any

from toolcut.common import jsontext
from toolcut.common.cipher import decrypt, encrypt
from toolcut.store.runs import PERSON, new_id
from toolcut.store.store import Store

KEPT_SECONDS = 900
_FORMAT = b"2"

Found = list[tuple[str, Any]]
"""Secrets, each with the dotted path of its field."""


async def keep_secrets(store: Store, secrets: Found, capacity: int) -> str:
    """Store them, and give the handle that fetches them. Raises StoreError."""
    handle = new_id("s", 26)
    content = _FORMAT + encrypt(handle, "secret", jsontext.encode(secrets))
    await store.handles.put_all({_row_id(handle): content}, PERSON, KEPT_SECONDS, capacity)
    return handle


async def take_secrets(store: Store, handle: str) -> Found | None:
    """The secrets behind a handle, which are gone afterwards."""
    # Format 1 kept them in clear, under the handle itself.
    content = await store.handles.take(_row_id(handle), PERSON) or await store.handles.take(handle, PERSON)
    if content is None:
        return None
    text = decrypt(handle, "secret", content[1:]) if content.startswith(_FORMAT) else content[1:]
    return [(name, value) for name, value in jsontext.decode(text)]


def _row_id(handle: str) -> str:
    return f"s_{jsontext.digest(handle)}"
