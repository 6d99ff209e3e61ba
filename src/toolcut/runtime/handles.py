"""Stored replies, cursors and jobs, each behind a handle that only its owner can use."""

import logging
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.errors import StoreError
from toolcut.conventions.notation import regex
from toolcut.model.result import CallError
from toolcut.model.settings.results import ResultSettings
from toolcut.runtime.records import Cursor, Job, Segments, StoredReply
from toolcut.store import Store, secrets
from toolcut.store.runs import new_id

logger = logging.getLogger("toolcut")

Record = TypeVar("Record", StoredReply, Cursor, Job)
Records = dict[str, StoredReply | Cursor | Job]

_FORMAT = b"1"
# So that a replica of an earlier release does not take a reply in segments for an empty one.
_SEGMENTED_FORMAT = b"2"
_SEGMENT_BYTES = 500_000
_HANDLE = regex(r"[rcjs]_[a-z0-9]{6,40}")
_LETTERS = {StoredReply: "r", Cursor: "c", Job: "j"}


def new_handle(kind: type[Record]) -> str:
    return new_id(_LETTERS[kind])


def is_job_handle(handle: str) -> bool:
    return handle.startswith(f"{_LETTERS[Job]}_")


class HandleStore:
    """The records of one API, in the toolset's store."""

    def __init__(self, store: Store, settings: ResultSettings) -> None:
        self._store = store
        self._settings = settings

    async def keep(self, owner: str, records: Records) -> bool:
        """Store each record under its handle. False when that fails, which must not cost the caller its answer."""
        contents: dict[str, bytes | memoryview] = {}
        for handle, record in records.items():
            contents |= _as_rows(handle, owner, record)
        try:
            await self._store.handles.put_all(contents, owner, self._settings.keep_for, self._settings.store_bytes)
        except StoreError as error:
            logger.warning("a result could not be stored: %s", error)
            return False
        return True

    async def keep_secrets(self, found: secrets.Found) -> str | None:
        """The handle under which a person can fetch them once, or None when they could not be stored."""
        try:
            return await secrets.keep_secrets(self._store, found, self._settings.store_bytes)
        except StoreError as error:
            logger.warning("a result could not be stored: %s", error)
            return None

    async def find(self, handle: str, owner: str, kind: type[Record]) -> Record | None:
        record = await self._find_head(handle, owner, kind)
        if isinstance(record, StoredReply) and record.segments:
            try:
                return replace(record, content=await self.read(record), segments=None)
            except CallError:
                return None
        return record

    async def _find_head(self, handle: str, owner: str, kind: type[Record]) -> Record | None:
        if not _HANDLE.fullmatch(handle) or handle[0] != _LETTERS[kind]:
            return None
        content = await self._store.handles.get(handle, owner)
        if content is None or not content.startswith((_FORMAT, _SEGMENTED_FORMAT)):
            return None
        if kind is StoredReply:
            return msgspec.msgpack.decode(memoryview(content)[1:], type=kind)
        return msgspec.convert(jsontext.decode(content[1:]), kind)

    async def require(self, handle: str, owner: str, kind: type[Record]) -> Record:
        """As `find`, but raises CallError, and a long reply comes without its content, which `read` gives."""
        record = await self._find_head(handle, owner, kind)
        if record is None:
            raise unknown_handle(handle)
        return record

    async def read(self, stored: StoredReply, start: int = 0, end: int | None = None) -> bytes:
        """A stored reply's content, or a range of it. Raises CallError if that has gone meanwhile."""
        if stored.segments is None:
            return stored.content[start:end]
        handle, owner = stored.segments.handle, stored.segments.owner
        end = stored.segments.size if end is None else end
        pieces = []
        for offset in range(start - start % _SEGMENT_BYTES, end, _SEGMENT_BYTES):
            segment = await self._store.handles.get(f"{handle}.{offset}", owner)
            if segment is None:
                raise unknown_handle(handle)
            pieces.append(segment[max(start - offset, 0) : end - offset])
        return b"".join(pieces)

    async def update(self, handle: str, owner: str, job: Job) -> None:
        await self._store.handles.change(handle, owner, _pack(job))


def unknown_handle(handle: str) -> CallError:
    """The same answer for another caller's handle as for one that has expired, so that handles cannot be probed."""
    if not _HANDLE.fullmatch(handle):
        remediation = "Use a result_id, next_cursor or job_id exactly as a result gave it."
        return CallError("INVALID_ARGUMENT", f"'{handle[:40]}' is not a handle that a result gave.", remediation)
    remediation = "Read the data again from the start. Do not repeat a write for this."
    return CallError("EXPIRED", f"{handle} has expired, or is not this caller's.", remediation)


def _as_rows(handle: str, owner: str, record: StoredReply | Cursor | Job) -> dict[str, bytes | memoryview]:
    """One row; or for a long reply, its segments and then the row that names them."""
    if not isinstance(record, StoredReply) or len(record.content) <= 2 * _SEGMENT_BYTES:
        return {handle: _pack(record)}
    content = memoryview(record.content)
    head = replace(record, content=b"", segments=Segments(handle, owner, len(content)))
    segments = {f"{handle}.{at}": content[at : at + _SEGMENT_BYTES] for at in range(0, len(content), _SEGMENT_BYTES)}
    return {**segments, handle: _SEGMENTED_FORMAT + msgspec.msgpack.encode(head)}


def _pack(record: StoredReply | Cursor | Job) -> bytes:
    # JSON keeps a cursor's long numbers exact, and MessagePack holds a reply's bytes as they are.
    return _FORMAT + (msgspec.msgpack.encode(record) if isinstance(record, StoredReply) else jsontext.encode(record))
