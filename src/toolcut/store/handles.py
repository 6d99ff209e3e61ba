"""Short-lived values behind unguessable ids: stored replies, cursors and jobs."""

import time

from sqlalchemy import Connection, insert, select

from toolcut.store.database import Database
from toolcut.store.tables import handles


class Handles:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def put(self, handle: str, owner: str, content: bytes, seconds: float) -> None:
        row = {"id": handle, "owner": owner, "size": len(content), "expires_at": time.time() + seconds}

        def write(connection: Connection) -> None:
            connection.execute(insert(handles), {**row, "content": content})

        await self._database.run(write, durable=False)

    async def get(self, handle: str, owner: str) -> bytes | None:
        """None when the handle is unknown, has expired or is someone else's."""
        query = select(handles.c.content).where(
            handles.c.id == handle, handles.c.owner == owner, handles.c.expires_at > time.time()
        )
        content: bytes | None = await self._database.run(lambda connection: connection.scalar(query), durable=False)
        return content
