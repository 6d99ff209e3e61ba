"""The ledger, the audit trail and handles, in SQLite or PostgreSQL."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from toolcut.common.clock import Clock
from toolcut.store.retention import Retention

if TYPE_CHECKING:
    from toolcut.store.database import Database
    from toolcut.store.decisions import Decisions
    from toolcut.store.handles import Handles
    from toolcut.store.ledger import Ledger


class Store:
    """A toolset's database. It opens on first use, so that small reads alone never import SQLAlchemy."""

    def __init__(self, url: str | None = None, clock: Clock | None = None) -> None:
        self.url = url
        self.clock = clock or Clock()
        self.retention = Retention()
        """It is read when the ledger opens."""

    @property
    def is_shared(self) -> bool:
        """Whether it is a database server, which replicas on other machines can use too."""
        return self.url is not None and not self.url.startswith("sqlite")

    @property
    def may_have_runs(self) -> bool:
        """False while it has not been used, unless other machines share it."""
        return "database" in vars(self) or self.is_shared

    @cached_property
    def database(self) -> Database:
        from toolcut.store.database import Database

        return Database(self.url, self.is_shared)

    @cached_property
    def ledger(self) -> Ledger:
        from toolcut.store.ledger import Ledger

        return Ledger(self.database, self.clock, self.retention)

    @cached_property
    def decisions(self) -> Decisions:
        from toolcut.store.decisions import Decisions

        return Decisions(self.database, self.clock)

    @cached_property
    def handles(self) -> Handles:
        from toolcut.store.handles import Handles

        return Handles(self.database, self.clock)

    def close(self) -> None:
        """Release the connections. The store opens again if it is used again."""
        for part in ("ledger", "decisions", "handles"):
            self.__dict__.pop(part, None)
        if database := self.__dict__.pop("database", None):
            database.close()
