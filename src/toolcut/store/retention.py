"""How much the ledger keeps."""

from msgspec import Struct

_DAY = 86_400


class Retention(Struct, frozen=True):
    """The bounds on the ledger and its audit trail, in rows, bytes and seconds. A call that has not ended stays."""

    waiting_per_owner: int = 1000
    waiting_bytes_per_owner: int = 256_000_000
    calls: int = 100_000
    ended_bytes: int = 1_000_000_000
    """It leaves out the calls that guard against a repeat: those under an `intent`, or with an unknown outcome."""
    events: int = 1_000_000
    code_bytes: int = 256_000_000
    """For the text of scripts. The oldest events lose theirs."""
    calls_for: float = 30 * _DAY
    events_for: float = 365 * _DAY
