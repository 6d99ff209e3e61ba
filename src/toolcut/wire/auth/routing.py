"""Which of several APIs each credential from the host's callback is meant for."""

from collections.abc import Callable
from functools import lru_cache

from toolcut.common.casing import letters

Secrets = dict[str, str]
"""By the `letters` of a scheme's name, or of that and an OAuth2 part such as `client_id`."""

_NAMES_REMEMBERED = 1024


class CredentialRouter:
    """The APIs that share one `credentials=` callback.

    They often name their schemes alike. So a credential goes to an API only if its name, with or without that API's
    prefix, fits that API and no other.
    """

    def __init__(self) -> None:
        self._takes: dict[str, Callable[[str], bool]] = {}
        self._awaited = 0
        self._recipient = lru_cache(_NAMES_REMEMBERED)(self._find_recipient)

    @property
    def is_shared(self) -> bool:
        return len(self._takes) + self._awaited > 1

    def add(self, prefix: str, takes: Callable[[str], bool]) -> None:
        """`takes(name)` says whether this API has such a scheme. A reload keeps the first, as it does the schemes."""
        self._takes.setdefault(prefix, takes)
        self._recipient.cache_clear()

    def await_apis(self, count: int) -> None:
        """So many APIs are down. Their schemes are not known, so a name without a prefix could be theirs."""
        self._awaited = count
        self._recipient.cache_clear()

    def select(self, prefix: str, given: Secrets) -> Secrets:
        """Those of `given` that are this API's, under its own names. A prefixed name wins over a bare one."""
        start = letters(prefix)
        if not self.is_shared:
            prefixed = {name.removeprefix(start): secret for name, secret in given.items() if name.startswith(start)}
            return {**given, **prefixed}
        own: Secrets = {}
        for name in sorted(given, key=len):
            recipient = self._recipient(name)
            if recipient and recipient[0] == prefix:
                own[recipient[1]] = given[name]
        return own

    def _find_recipient(self, name: str) -> tuple[str, str] | None:
        """The one API that `name` fits, and its own name for that credential."""
        readings = {
            (prefix, own_name)
            for prefix, takes in self._takes.items()
            for own_name in (name, name.removeprefix(letters(prefix)))
            if takes(own_name) and not (self._awaited and own_name == name)
        }
        return readings.pop() if len(readings) == 1 else None
