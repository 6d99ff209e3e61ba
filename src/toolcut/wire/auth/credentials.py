"""Finding the credentials of one call."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from toolcut.common.casing import letters
from toolcut.common.clock import Clock
from toolcut.model.operation import Api
from toolcut.model.settings import Settings
from toolcut.wire.auth.caller_credentials import CallerCredentials
from toolcut.wire.auth.callers import forwarded_headers, identifying
from toolcut.wire.auth.issuer import CALLERS_REMEMBERED, Parts
from toolcut.wire.auth.routing import CredentialRouter
from toolcut.wire.auth.setup import CredentialSource, Setup, drop_blanks

__all__ = ["CallerCredentials", "CredentialSource", "Credentials"]


class Credentials(Setup):
    """All that is known about an API's credentials. `for_caller` gives those of one call."""

    def __init__(
        self,
        api: Api,
        settings: Settings,
        clock: Clock,
        source: CredentialSource | None = None,
        router: CredentialRouter | None = None,
    ) -> None:
        super().__init__(api, settings, clock, source, router)
        self.list_partners: Callable[[], Iterable[Credentials]] = tuple
        """The other APIs that this one's tools call. Who the caller is to them is part of who the caller is here."""
        self._remembered = lru_cache(CALLERS_REMEMBERED)(lambda *parts: CallerCredentials(self, *map(dict, parts)))

    async def for_caller(self, context: Mapping[str, Any]) -> CallerCredentials:
        partners = {}
        for each in self.list_partners():
            partners[each._prefix] = each.settings.base_url, (await each._identify(context, {})).fingerprint
        return await self._identify(context, partners)

    async def _identify(self, context: Mapping[str, Any], partners: dict[str, Any]) -> CallerCredentials:
        if self.source is None:
            given = self._from_environment()
        else:
            # The environment is not consulted: a caller with no credential must not act as the service.
            answer = self.source(context)
            by_name = await answer if inspect.isawaitable(answer) else answer
            given = drop_blanks({letters(name): secret for name, secret in (by_name or {}).items()})
        secrets = self._router.select(self._prefix, given) if self._router else given
        forwarded = forwarded_headers(self.settings.server, context)
        issued = {}
        for name, issuer in self.issuers.items():
            if found := issuer.find(Parts(name, secrets, identifying(forwarded)), is_service=self.source is None):
                issued[name] = found
        return self._remembered(*[tuple(part.items()) for part in (given, secrets, issued, forwarded, partners)])
