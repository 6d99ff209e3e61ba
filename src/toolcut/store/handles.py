"""Short-lived values behind unguessable ids: stored replies, cursors, jobs and once-only secrets."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from cramjam import lz4
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from toolcut.common.clock import Clock
from toolcut.common.errors import StoreError
from toolcut.store.database import Database
from toolcut.store.runs import PERSON
from toolcut.store.statements import Row, execute, insert_rows
from toolcut.store.sweeping import Rows, choose_evicted, drop_expired_handles
from toolcut.store.tables import handles

_SWEEP_SECONDS = 60
_SWEEPS_TO_FILL = 16
# Everyone else waits for a transaction, so each adds or removes about this much at most.
_BATCH_BYTES, _BATCH_ROWS = 1_000_000, 500
_INSERT = insert(handles)
_GET = select(handles.c.content, handles.c.size).where(
    handles.c.id == bindparam("wanted"), handles.c.owner == bindparam("by"), handles.c.expires_at > bindparam("now")
)
_WORTH_COMPRESSING = 4000
# An earlier release takes content that starts so for a format that it does not know.
_COMPRESSED = b"\0"


class Handles:
    """The table of handles. Its contents are bytes, whose meaning is their writer's."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._database = database
        self._swept_at = 0.0
        self._added_since = 0

    async def put(self, handle: str, owner: str, content: bytes, seconds: float) -> None:
        await self._database.run(
            partial(_insert, {handle: content}, owner, self._clock.time() + seconds), durable=False
        )

    async def put_all(
        self, contents: Mapping[str, bytes | memoryview], owner: str, seconds: float, capacity: int
    ) -> None:
        """Store each content under its handle, in their order. Raises StoreError.

        Beyond `capacity` bytes in all, whoever holds the most loses their oldest.
        """
        now, size = self._clock.time(), sum(map(len, contents.values()))
        if size > capacity:
            raise StoreError(f"{size:,} bytes are more than the store may hold")
        # A sweep leaves room for what may be added before the next one, so that most writes need none.
        slack = capacity // _SWEEPS_TO_FILL
        self._added_since += size
        if self._added_since > slack or now > self._swept_at + _SWEEP_SECONDS:
            self._swept_at, self._added_since = now, 0
            await self._sweep(max(capacity - slack - size, (capacity - size) // 2), owner, size)
        for batch in _in_batches([(handle, len(content)) for handle, content in contents.items()]):
            part = {handle: contents[handle] for handle in batch}
            await self._database.run(partial(_insert, part, owner, now + seconds), durable=False)

    async def get(self, handle: str, owner: str) -> bytes | None:
        """None when the handle is unknown, has expired or is someone else's."""
        values = {"wanted": handle, "by": owner, "now": self._clock.time()}
        return await self._database.run(lambda connection: _read(execute(connection, _GET, values)), durable=False)

    async def change(self, handle: str, owner: str, content: bytes) -> None:
        query = update(handles).where(handles.c.id == handle, handles.c.owner == owner)
        await self._database.run(
            lambda connection: connection.execute(query.values(content=content, size=len(content))), durable=False
        )

    async def take(self, handle: str, owner: str) -> bytes | None:
        """As `get`, and the content is gone afterwards."""
        query = delete(handles).where(handles.c.id == handle, handles.c.owner == owner)

        def remove(connection: Connection) -> bytes | None:
            drop_expired_handles(connection, self._clock.time())
            return _read(connection.execute(query.returning(handles.c.content, handles.c.size)).all())

        content = await self._database.run(remove)
        if owner == PERSON:
            await self._database.erase_old_pages()
        return content

    async def _sweep(self, room: int, owner: str, incoming: int) -> None:
        now = self._clock.time()
        rows = select(handles.c.id.label("key"), handles.c.owner, handles.c.expires_at.label("at"), handles.c.size)

        def choose(connection: Connection) -> Rows:
            expired = [(row.key, row.size) for row in connection.execute(rows.where(handles.c.expires_at <= now))]
            # A reply can be asked for again, and a secret cannot.
            replaceable = rows.where(handles.c.expires_at > now, handles.c.owner != PERSON)
            return expired + choose_evicted(connection, replaceable, room, {owner: incoming})

        for batch in _in_batches(await self._database.run(choose, durable=False)):
            await self._database.run(partial(_delete, batch), durable=False)


def _insert(contents: Mapping[str, bytes | memoryview], owner: str, expires_at: float, connection: Connection) -> None:
    rows = [
        {"id": handle, "owner": owner, "size": len(content), "expires_at": expires_at, "content": _compress(content)}
        for handle, content in contents.items()
    ]
    insert_rows(connection, _INSERT, rows)


def _compress(content: bytes | memoryview) -> bytes:
    """JSON shrinks to a tenth in less time than writing the rest would take."""
    if len(content) >= _WORTH_COMPRESSING:
        compressed = _COMPRESSED + bytes(lz4.compress_block(content))
        if len(compressed) < len(content):
            return compressed
    return bytes(content)


def _read(rows: Sequence[Row]) -> bytes | None:
    """A content that is shorter than its size is compressed."""
    if not rows:
        return None
    content, size = rows[0]
    return bytes(lz4.decompress_block(content[len(_COMPRESSED) :]) if len(content) < size else content)


def _delete(ids: list[str], connection: Connection) -> None:
    connection.execute(delete(handles).where(handles.c.id.in_(ids)))


def _in_batches(rows: Rows) -> Iterator[list[str]]:
    batch, batch_size = list[str](), 0
    for handle, size in rows:
        batch.append(handle)
        batch_size += size
        if batch_size >= _BATCH_BYTES or len(batch) == _BATCH_ROWS:
            yield batch
            batch, batch_size = [], 0
    if batch:
        yield batch
