"""One caller's credentials, and which of them an operation gets."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import letters
from toolcut.conventions.credentials import is_secret_header
from toolcut.model.message import Request
from toolcut.model.operation import Operation, Scheme
from toolcut.model.result import CallError
from toolcut.wire.auth.authorizer import Authorizer
from toolcut.wire.auth.callers import identifying
from toolcut.wire.auth.exchange import Route
from toolcut.wire.auth.issuer import CALLERS_REMEMBERED
from toolcut.wire.auth.owners import find_owners, without_renewable
from toolcut.wire.auth.redaction import Redactor, basic_credential, secret_parts
from toolcut.wire.auth.remedies import NONE_DECLARED, explain_missing, explain_refused
from toolcut.wire.auth.routing import Secrets
from toolcut.wire.protocols import Signer, Transport
from toolcut.wire.styles import checked_header

if TYPE_CHECKING:
    from toolcut.wire.auth.issuers import Issued
    from toolcut.wire.auth.setup import Setup

_OPERATIONS_REMEMBERED = 64
_ORDER_OF_KINDS = "keys", "token", "session"


class CallerCredentials:
    """One caller's credentials."""

    def __init__(
        self,
        credentials: Setup,
        given: Secrets,
        secrets: Secrets,
        issued: dict[str, Issued],
        forwarded: dict[str, str],
        partners: dict[str, object],
    ) -> None:
        """`given` is all that the host has for this caller, which is masked. Only `secrets` are this API's to send."""
        self._given = given
        self._credentials = credentials
        self._secrets = secrets
        self._issued = issued
        stated = credentials.settings.headers
        self._headers = Request("", "", forwarded).with_headers(stated).headers
        identities = {name: each.identity for name, each in issued.items()}
        self._owners = find_owners(given, credentials.schemes) if credentials.source else {}
        lasting = without_renewable(given, self._owners, credentials.issuers)
        self._unchanging: dict[Operation, Authorizer] = {}
        """Where nothing is issued or signed, one attempt's authorizer does for the next."""
        self.fingerprint = jsontext.digest(lasting, stated, identifying(forwarded), identities, *partners.items())
        """Says whose credentials these are. Renewing a token does not change it. It is never stored or shown."""

    @property
    def redactor(self) -> Redactor:
        """Masks the configured credentials and what was lately issued for them."""
        return _redactor(self._list_secrets())

    def redactor_for(self, authorizer: Authorizer) -> Redactor:
        """As `redactor`, and also masks the signatures of one attempt."""
        return Redactor(self._list_secrets() | authorizer.signatures) if authorizer.signatures else self.redactor

    async def authorizer(
        self, operation: Operation, transport: Transport | None = None, signer: Signer | None = None
    ) -> Authorizer:
        """Renews credentials where needed, over `transport` if one is given. Raises CallError."""
        # A sign-in carries the credentials that are ready before it, as a CSRF fetch needs the account's.
        # It carries none of the caller's own headers, since others may share what it gives.
        if signer is None and (unchanging := self._unchanging.get(operation)):
            return unchanging
        authorizer = Authorizer(operation, self._credentials.settings.headers, signer)
        route = Route(transport, authorizer.sign)
        schemes = self._schemes_for(operation)
        ready: dict[str, str] = {}
        for scheme in sorted(schemes, key=self._rank):
            source = self._issued.get(scheme.name)
            if source is not None and source.kind == "keys":
                authorizer.aws_signers.append((source, await source.signer()))
            elif source is not None and source.kind == "session":
                await authorizer.join(source, route)
            else:
                secret = (await source.current(route)).access if source else self._secrets[letters(scheme.name)]
                if source:
                    authorizer.tokens.append((source, secret))
                ready[scheme.name] = self._presented(scheme, secret)
                authorizer.presented = [(each, ready[each.name]) for each in schemes if each.name in ready]
        authorizer = replace(authorizer, headers=self._headers)
        if signer is None and not self._issued and len(self._unchanging) < _OPERATIONS_REMEMBERED:
            self._unchanging[operation] = authorizer
        return authorizer

    def remediation(self, operation: Operation, error: CallError) -> str | None:
        """What to set or to check, after the API refused a request."""
        schemes, issuers = self._schemes_for(operation), self._credentials.issuers
        wanted = [scheme.name for scheme in operation.signature.credentials if not self._has(scheme)]
        if not schemes:
            unfilled = [
                name for name in self._credentials.always_sent if name in issuers and issuers[name].needed_parts
            ]
            wanted += unfilled[:1] or next(filter(None, self._alternatives(operation)), ())
        if wanted:
            return explain_missing(self._credentials, wanted)
        if not (self._credentials.schemes or schemes or self._headers) and error.code == "AUTH_FAILED":
            return NONE_DECLARED
        given = [each for each in schemes if each.name not in self._issued]
        issued = [each for each in schemes if each.name in self._issued]
        return explain_refused(self._credentials, given, issued, error)

    def _list_secrets(self) -> frozenset[str]:
        if not self._issued:
            return self._configured
        return self._configured.union(*(each.secrets for each in self._issued.values()))

    @cached_property
    def _configured(self) -> frozenset[str]:
        settings, issuers = self._credentials.settings, self._credentials.issuers
        named = (*self._headers.items(), *parse_qsl((settings.base_url or "").partition("?")[2]))
        public = tuple(letters(name + part) for name, issuer in issuers.items() for part in issuer.public_parts)
        credentials = (
            *(secret for name, secret in self._given.items() if not name.endswith(public) and name not in self._owners),
            *(value for name, value in named if is_secret_header(name, value)),
        )
        return frozenset(part for credential in credentials for part in secret_parts(credential))

    def _rank(self, scheme: Scheme) -> int:
        """The order in which credentials are made ready."""
        source = self._issued.get(scheme.name)
        return _ORDER_OF_KINDS.index(source.kind) if source else 0

    def _alternatives(self, operation: Operation) -> tuple[tuple[str, ...], ...]:
        if operation.security is None:
            return tuple((name,) for name in self._credentials.schemes)
        return operation.security

    def _schemes_for(self, operation: Operation) -> list[Scheme]:
        schemes = self._credentials.schemes
        usable = {name for name, scheme in schemes.items() if self._has(scheme)}
        names = next((names for names in self._alternatives(operation) if names and usable.issuperset(names)), ())
        added = [name for name in self._credentials.always_sent if name in usable and name not in names]
        chosen = [schemes[name] for name in (*added, *names) if schemes[name].kind != "certificate"]
        return [*(scheme for scheme in operation.signature.credentials if self._has(scheme)), *chosen]

    def _has(self, scheme: Scheme) -> bool:
        if scheme.name in self._issued or scheme.kind == "certificate":
            return True
        issuer = self._credentials.issuers.get(scheme.name)
        return letters(scheme.name) in self._secrets and (issuer is None or issuer.takes_ready_token)

    def _presented(self, scheme: Scheme, secret: str) -> str:
        prefix = self._credentials.schemes.get(scheme.name, scheme).prefix
        if not (prefix and secret.startswith(prefix)):
            secret = prefix + (basic_credential(secret) if scheme.kind == "basic" else secret)
        try:
            return checked_header(secret)
        except ValueError as error:
            raise CallError("AUTH_FAILED", f"The credential for {scheme.name} {error}.") from None


@lru_cache(CALLERS_REMEMBERED)
def _redactor(secrets: frozenset[str]) -> Redactor:
    return Redactor(secrets)
