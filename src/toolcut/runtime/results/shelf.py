"""The stored form of replies, cursors, jobs and secrets, each behind a handle that only its owner can use."""

import logging
import re
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from toolcut.common import jsontext
from toolcut.common.paths import FieldPath
from toolcut.model.operation import Values
from toolcut.model.result import CallError
from toolcut.model.settings.results import ResultSettings
from toolcut.store import Store, StoreError
from toolcut.store.entry import new_id

logger = logging.getLogger("toolcut")

JSON, TEXT = "application/json", "text/plain"
SECRET_SECONDS = 900
_FORMAT = b"1"
_HANDLE = re.compile(r"[rcjs]_[a-z0-9]{6,40}")


class Stored(Struct, frozen=True):
    """A reply in full. `items` is where the API had its list."""

    content: bytes
    media_type: str = JSON
    is_file: bool = False
    items: FieldPath | None = None


class Step(Struct, frozen=True):
    """A request for one page of the API's own."""

    values: Values
    url: str | None = None
    seen: int = 0
    full: int = 0
    """The most items that an earlier page held."""
    previous: str = ""
    """A fingerprint of the page before, to notice a server that gives it again."""
    opening: str = ""
    """That of the first page, for a server that starts over past the end."""
    is_guess: bool = False
    """Whether nothing but counting says that this page exists."""
    may_be_first: bool = False
    """Whether this is page 1 of an API that does not say if it counts from 0."""


class Onward(Struct, frozen=True):
    """What lies beyond one page of the API's own. `has_more` is None when that cannot be told."""

    has_more: bool | None = False
    step: Step | None = None
    total: int | None = None


class Cursor(Struct, frozen=True):
    """Where to go on: at `skip` in a stored reply, and after that at `onward`. A `tool` means that it lists."""

    result_id: str | None = None
    skip: int = 0
    select: str | None = None
    tool: str = ""
    arguments: dict[str, Any] = {}
    options: dict[str, Any] = {}
    onward: Onward = Onward()


class Job(Struct, frozen=True):
    tool: str
    url: str
    result_url: str | None = None
    checks: int = 0


Record = TypeVar("Record", Stored, Cursor, Job)


def result_handle() -> str:
    return new_id("r")


def cursor_handle() -> str:
    return new_id("c")


class Shelf:
    def __init__(self, store: Store, settings: ResultSettings) -> None:
        self._store = store
        self._settings = settings

    async def keep(self, owner: str, records: dict[str, Any]) -> bool:
        """False when the store cannot take them, which must not cost the caller its answer."""
        contents = {handle: _packed(record) for handle, record in records.items()}
        return not records or await self._put(contents, owner, self._settings.keep_for)

    async def load(self, handle: str, owner: str, kind: type[Record]) -> Record | None:
        content = await self._store.handles.get(handle, owner) if _HANDLE.fullmatch(handle) else None
        if content is None or content[:1] != _FORMAT or handle[0] != {Stored: "r", Cursor: "c", Job: "j"}[kind]:
            return None
        if kind is Stored:
            return msgspec.msgpack.decode(memoryview(content)[1:], type=kind)
        return msgspec.convert(jsontext.decode(content[1:]), kind)

    async def need(self, handle: str, owner: str, kind: type[Record]) -> Record:
        record = await self.load(handle, owner, kind)
        if record is None:
            raise unknown_handle(handle)
        return record

    async def change(self, handle: str, owner: str, job: Job) -> None:
        await self._store.handles.change(handle, owner, _packed(job))

    async def keep_secrets(self, secrets: list[tuple[str, Any]]) -> str | None:
        """The handle under which a person can fetch them, once."""
        from toolcut.store.handles import PERSON

        handle = new_id("s", 16)
        is_kept = await self._put({handle: _FORMAT + jsontext.encode(secrets)}, PERSON, SECRET_SECONDS)
        return handle if is_kept else None

    async def take_secrets(self, handle: str) -> list[tuple[str, Any]] | None:
        from toolcut.store.handles import PERSON

        content = await self._store.handles.take(handle, PERSON)
        return [(name, value) for name, value in jsontext.decode(content[1:])] if content else None

    async def _put(self, contents: dict[str, bytes], owner: str, seconds: float) -> bool:
        try:
            await self._store.handles.put_all(contents, owner, seconds, self._settings.store_bytes)
        except StoreError as error:
            logger.warning("a result could not be stored: %s", error)
            return False
        return True


def unknown_handle(handle: str) -> CallError:
    """The same answer for another caller's handle as for one that has expired, so that handles cannot be probed."""
    if not _HANDLE.fullmatch(handle):
        remediation = "Use a result_id, next_cursor or job_id exactly as a result gave it."
        return CallError("INVALID_ARGUMENT", f"'{handle[:40]}' is not a handle that a result gave.", remediation)
    remediation = "Read the data again from the start. Do not repeat a write for this."
    return CallError("EXPIRED", f"{handle} has expired, or is not this caller's.", remediation)


def _packed(record: Stored | Cursor | Job) -> bytes:
    return _FORMAT + (msgspec.msgpack.encode(record) if isinstance(record, Stored) else jsontext.encode(record))
