"""Short-lived values behind unguessable ids: stored replies, cursors, jobs and once-only secrets."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, func, insert, select, update

from toolcut.common.clock import Clock
from toolcut.store.database import Database
from toolcut.store.entry import PERSON
from toolcut.store.errors import StoreError
from toolcut.store.tables import handles

_SWEEP_SECONDS = 60
_SWEEPS_TO_FILL = 16
_INSERT = insert(handles)


class Handles:
    """The table of handles. Its contents are bytes, whose meaning is their writer's."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._database = database
        self._swept_at = 0.0
        self._added_since = 0

    async def put(self, handle: str, owner: str, content: bytes, seconds: float) -> None:
        row = _row(handle, owner, content, self._clock.time() + seconds)
        await self._database.run(lambda connection: connection.execute(_INSERT, row), durable=False)

    async def put_all(self, contents: Mapping[str, bytes], owner: str, seconds: float, capacity: int) -> None:
        """Store each content under its handle. Beyond `capacity` bytes in all, the oldest go. Raises StoreError."""
        now, size = self._clock.time(), sum(map(len, contents.values()))
        if size > capacity:
            raise StoreError(f"{size:,} bytes are more than the store may hold")
        rows = [_row(handle, owner, content, now + seconds) for handle, content in contents.items()]
        # A sweep leaves room for what may be added before the next one, so that most writes need none.
        slack = capacity // _SWEEPS_TO_FILL
        self._added_since += size
        must_sweep = self._added_since > slack or now > self._swept_at + _SWEEP_SECONDS
        if must_sweep:
            self._swept_at, self._added_since = now, 0

        def write(connection: Connection) -> None:
            if must_sweep:
                drop_expired_handles(connection, now)
                _make_room(connection, capacity - slack - size)
            connection.execute(_INSERT, rows)

        await self._database.run(write, durable=False)

    async def get(self, handle: str, owner: str) -> bytes | None:
        """None when the handle is unknown, has expired or is someone else's."""
        query = select(handles.c.content).where(
            handles.c.id == handle, handles.c.owner == owner, handles.c.expires_at > self._clock.time()
        )
        content: bytes | None = await self._database.run(lambda connection: connection.scalar(query), durable=False)
        return content

    async def change(self, handle: str, owner: str, content: bytes) -> None:
        query = update(handles).where(handles.c.id == handle, handles.c.owner == owner)
        await self._database.run(
            lambda connection: connection.execute(query.values(content=content, size=len(content))), durable=False
        )

    async def take(self, handle: str, owner: str) -> bytes | None:
        """As `get`, and the content is gone afterwards."""
        query = delete(handles).where(handles.c.id == handle, handles.c.owner == owner).returning(handles.c.content)

        def remove(connection: Connection) -> bytes | None:
            drop_expired_handles(connection, self._clock.time())
            content: bytes | None = connection.scalar(query)
            return content

        content = await self._database.run(remove)
        if owner == PERSON:
            await self._database.erase_old_pages()
        return content


def _row(handle: str, owner: str, content: bytes, expires_at: float) -> dict[str, object]:
    return {"id": handle, "owner": owner, "size": len(content), "expires_at": expires_at, "content": content}


def drop_expired_handles(connection: Connection, now: float) -> None:
    connection.execute(delete(handles).where(handles.c.expires_at <= now))


def _make_room(connection: Connection, room: int) -> None:
    # A reply can be asked for again, and a secret cannot.
    replaceable = handles.c.owner != PERSON
    held = func.sum(handles.c.size).over(order_by=handles.c.expires_at.desc()).label("held")
    newest_first = select(handles.c.expires_at, held).where(replaceable).subquery()
    last_to_go = select(func.max(newest_first.c.expires_at)).where(newest_first.c.held > room).scalar_subquery()
    connection.execute(delete(handles).where(replaceable, handles.c.expires_at <= last_to_go))
