"""How often each of many parties may do something."""

import time

_MOST_PARTIES = 10_000


class Allowance:
    """Gives each party `rate` turns a second, after a `burst` of turns."""

    def __init__(self, rate: float, burst: float) -> None:
        self._interval = 1 / rate
        self._credit = burst * self._interval
        self._paid_until: dict[str, float] = {}

    def charge(self, party: str) -> float:
        """The seconds until this turn would be allowed, or at most 0 if it is. A refused one costs nothing."""
        now = time.monotonic()
        if len(self._paid_until) > _MOST_PARTIES:
            self._paid_until = {name: until for name, until in self._paid_until.items() if until > now}
        until = max(self._paid_until.get(party, now), now) + self._interval
        wait = until - now - self._credit
        if wait <= 0:
            self._paid_until[party] = until
        return wait
