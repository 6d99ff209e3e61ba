"""The ledger, the audit trail and handles, in SQLite or PostgreSQL."""

from toolcut.common.errors import StoreError
from toolcut.store.store import Store

__all__ = ["Store", "StoreError"]
