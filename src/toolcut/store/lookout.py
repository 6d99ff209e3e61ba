"""Telling whether a SQLite store has work for a server, without the time and memory that opening it takes."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from toolcut.common.state_folder import state_path

_ANY_DUE = """
    SELECT 1 FROM toolcut_runs WHERE state IN ('approved', 'running') AND expires_at > ? AND due_at IS NOT NULL LIMIT 1
"""


class Lookout:
    """Watches the file of the store with this URL. It reads the file only after that has changed."""

    def __init__(self, url: str | None) -> None:
        self._file = Path(url.removeprefix("sqlite:///")) if url else state_path() / "store.db"
        self._idle_since: list[tuple[int, int]] = []

    def finds_due_run(self) -> bool:
        version = self._read_version()
        if version == self._idle_since:
            return False
        # A file that is locked, or that an earlier release wrote, is tried again next time.
        with suppress(sqlite3.Error), closing(self._connect()) as connection:
            if connection.execute(_ANY_DUE, [time.time()]).fetchone():
                return True
            self._idle_since = version
        return False

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._file.absolute().as_uri()}?mode=rw", timeout=0.1, uri=True)

    def _read_version(self) -> list[tuple[int, int]]:
        version = []
        for path in (self._file, Path(f"{self._file}-wal")):
            with suppress(OSError):
                status = path.stat()
                version.append((status.st_mtime_ns, status.st_size))
        return version
