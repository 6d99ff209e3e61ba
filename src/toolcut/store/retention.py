"""How much the ledger keeps."""

from msgspec import Struct

_DAY = 86_400


class Retention(Struct, frozen=True):
    """The bounds on the ledger and its audit trail, in rows and seconds. A call that has not ended always stays."""

    waiting_per_owner: int = 1000
    calls: int = 100_000
    events: int = 1_000_000
    calls_for: float = 30 * _DAY
    events_for: float = 365 * _DAY
