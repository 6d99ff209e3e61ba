"""Where credentials come from, and which of them an operation gets."""

import inspect
import os
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import parse_qsl

from toolcut.common import jsontext
from toolcut.common.casing import letters, snake_case
from toolcut.common.clock import Clock
from toolcut.common.errors import SettingError
from toolcut.conventions.credentials import is_secret_header, may_be_credential
from toolcut.model.message import Request
from toolcut.model.operation import Api, Operation, Scheme
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire.auth.authorizer import Authorizer
from toolcut.wire.auth.callers import caller_credentials, forwarded_headers, identifying
from toolcut.wire.auth.oauth.grants import Grant, Grants
from toolcut.wire.auth.oauth.provider import Client, Provider
from toolcut.wire.auth.redaction import Redactor, basic_credential, secret_parts
from toolcut.wire.auth.routing import CredentialRouter, Secrets
from toolcut.wire.auth.schemes import plain_parameters, security_schemes
from toolcut.wire.http import with_headers
from toolcut.wire.protocols import Transport
from toolcut.wire.styles import checked_header

CredentialSource = Callable[[Mapping[str, Any]], Mapping[str, str] | Awaitable[Mapping[str, str] | None] | None]
"""Takes a call's context, and gives that caller's credentials by scheme name."""


_OAUTH_PARTS = ("client_id", "client_secret", "refresh_token")
_CALLERS_REMEMBERED = 1024


class Credentials:
    """All that is known about an API's credentials. `for_caller` gives those of one call."""

    def __init__(
        self,
        api: Api,
        settings: Settings,
        clock: Clock,
        source: CredentialSource | None = None,
        router: CredentialRouter | None = None,
    ) -> None:
        """`router` is shared by the APIs that share `source`."""
        self.settings = settings
        self.schemes = security_schemes(api, settings)
        self._api = api
        self._prefix = snake_case(settings.prefix or "")
        self._router = router if source else None
        self.source = source or caller_credentials(settings.server)
        self.oauth = {
            name: Grants(Provider(scheme, api, settings, clock))
            for name, scheme in self.schemes.items()
            if scheme.kind == "oauth2"
        }
        # APIs that are served together often name their schemes alike, and must not get each other's keys.
        self._variable_prefix = f"TOOLCUT_AUTH_{self._prefix.upper()}".rstrip("_")
        self._variables = self._find_variables()
        self._remembered = lru_cache(_CALLERS_REMEMBERED)(lambda *parts: CallerCredentials(self, *map(dict, parts)))
        if self._router:
            self._router.add(self._prefix, self._takes)
        for name, value in settings.headers.items():
            try:
                checked_header(name + value)
            except ValueError as error:
                raise SettingError(("headers", name), f"a header {error}") from None

    def variable(self, scheme: str) -> str:
        """The environment variable that holds a scheme's credential."""
        return self._variables.get(letters(scheme)) or self._default_variable(scheme)

    def callback_name(self, scheme: str) -> str:
        """The name under which the host's callback gives a scheme's credential."""
        return f"{self._prefix}_{scheme}" if self._router and self._router.is_shared else scheme

    async def for_caller(self, context: Mapping[str, Any]) -> "CallerCredentials":
        if self.source is None:
            given = self._from_environment()
        else:
            # The environment is not consulted: a caller with no credential must not act as the service.
            answer = self.source(context)
            by_name = await answer if inspect.isawaitable(answer) else answer
            given = _filled({letters(name): secret for name, secret in (by_name or {}).items()})
        secrets = self._router.select(self._prefix, given) if self._router else given
        grants = {name: grant for name in self.oauth if (grant := self._grant(name, secrets))}
        forwarded = forwarded_headers(self.settings.server, context)
        return self._remembered(*(tuple(part.items()) for part in (given, secrets, grants, forwarded)))

    def client(self, scheme: str, secrets: Secrets | None = None) -> Client:
        """The OAuth2 application that `secrets` name, or else the settings and the environment."""
        secrets = secrets or self._from_environment()
        stated = self.oauth[scheme].provider.auth.client_id
        return Client(_part(secrets, scheme, "client_id") or stated or "", _part(secrets, scheme, "client_secret"))

    def _grant(self, scheme: str, secrets: Secrets) -> Grant | None:
        access, refresh = secrets.get(letters(scheme), ""), _part(secrets, scheme, "refresh_token")
        has_client = bool(_part(secrets, scheme, "client_secret"))
        grants = self.oauth[scheme]
        if refresh:
            # A caller's refresh token was issued to the service's application, unless the caller brings their own.
            return grants.by_refresh_token(self.client(scheme, secrets if has_client else None), refresh, access)
        if access:
            return None
        if self.source is None and (signed_in := grants.by_login(self.client(scheme, secrets))):
            return signed_in
        return grants.by_client(self.client(scheme, secrets)) if has_client else None

    def _from_environment(self) -> Secrets:
        return _filled({name: os.environ.get(variable) for name, variable in self._variables.items()})

    def _default_variable(self, name: str) -> str:
        return f"{self._variable_prefix}_{snake_case(name).upper()}"

    def _names(self) -> list[str]:
        return [*self.schemes, *(f"{scheme}_{part}" for scheme in self.oauth for part in _OAUTH_PARTS)]

    def _takes(self, name: str) -> bool:
        """Whether this API has a use for a credential whose name has these `letters`."""
        if name in map(letters, self._names()):
            return True
        return may_be_credential(name) and name in self._plain_parameters

    @cached_property
    def _plain_parameters(self) -> set[str]:
        return {letters(scheme.name) for scheme in plain_parameters(self._api)}

    def _find_variables(self) -> dict[str, str]:
        variables = {letters(name): self._default_variable(name) for name in self._names()}
        for variable in os.environ:
            name = variable.removeprefix(f"{self._variable_prefix}_")
            if name != variable and (letters(name) in variables or may_be_credential(name)):
                variables[letters(name)] = variable
        for name, auth in self.settings.auth.items():
            stated = {"": auth.env, "client_secret": auth.client_secret_env, "refresh_token": auth.refresh_token_env}
            variables |= {letters(name + part): variable for part, variable in stated.items() if variable}
        return variables


class CallerCredentials:
    """One caller's credentials."""

    def __init__(
        self,
        credentials: Credentials,
        given: Secrets,
        secrets: Secrets,
        grants: dict[str, Grant],
        forwarded: dict[str, str],
    ) -> None:
        """`given` is all that the host has for this caller, which is masked. Only `secrets` are this API's to send."""
        self._given = given
        self._credentials = credentials
        self._secrets = secrets
        self._grants = grants
        stated = credentials.settings.headers
        self._headers = with_headers(Request("", "", forwarded), stated).headers
        identities = {name: grant.identity for name, grant in grants.items()}
        self.fingerprint = jsontext.digest(given, stated, identifying(forwarded), identities)
        """Says whose credentials these are. Renewing a token does not change it. It is never stored or shown."""

    @property
    def redactor(self) -> Redactor:
        """Masks the configured credentials and the tokens that were lately issued for them."""
        return _redactor(self._configured.union(*(grant.secrets for grant in self._grants.values())))

    async def authorizer(self, operation: Operation, transport: Transport | None = None) -> Authorizer:
        """Renews tokens where needed, over `transport` if one is given. Raises CallError."""
        presented, tokens = [], []
        for scheme in self._schemes_for(operation):
            if grant := self._grants.get(scheme.name):
                secret = await grant.access_token(transport)
                tokens.append((grant, secret))
            else:
                secret = self._secrets[letters(scheme.name)]
            presented.append((scheme, self._presented(scheme, secret)))
        return Authorizer(operation, self._headers, presented, tokens)

    def remediation(self, operation: Operation) -> str | None:
        """Which variable to set or to check, after the API refused a request."""
        wanted = [scheme.name for scheme in operation.signature.credentials if not self._has(scheme)]
        if not self._schemes_for(operation):
            wanted += next(filter(None, self._alternatives(operation)), ())
        if not wanted:
            sent = [each.name for each in self._schemes_for(operation) if each.name not in self._grants]
            if self._credentials.source or not sent:
                return None
            variables = " and ".join(map(self._credentials.variable, sent))
            return f"The API refused the credential in {variables} for this. Tell the user, and do not retry."
        if self._credentials.source:
            name = self._credentials.callback_name(wanted[0])
            return f"No credential was sent. Tell the user that the host has none of theirs for {name}."
        return f"No credential was sent. Ask the user to {' and '.join(map(self._way_to_give, wanted))}. Do not retry."

    @cached_property
    def _configured(self) -> frozenset[str]:
        settings = self._credentials.settings
        named = (*self._headers.items(), *parse_qsl((settings.base_url or "").partition("?")[2]))
        public = tuple(letters(f"{scheme}_client_id") for scheme in self._credentials.oauth)
        return frozenset(
            (
                *(secret for name, secret in self._given.items() if not name.endswith(public)),
                *(value for name, value in named if is_secret_header(name, value)),
            )
        )

    def _way_to_give(self, scheme: str) -> str:
        variable, grants = self._credentials.variable, self._credentials.oauth.get(scheme)
        if grants is None:
            return f"set {variable(scheme)}"
        client = f"set {variable(f'{scheme}_client_id')} and {variable(f'{scheme}_client_secret')}"
        return f"set {variable(scheme)}, or {client if grants.provider.serves_clients else 'run `toolcut login`'}"

    def _alternatives(self, operation: Operation) -> tuple[tuple[str, ...], ...]:
        if operation.security is None:
            return tuple((name,) for name in self._credentials.schemes)
        return operation.security

    def _schemes_for(self, operation: Operation) -> list[Scheme]:
        schemes, declared = self._credentials.schemes, self._credentials.settings.auth
        usable = {name for name, scheme in schemes.items() if self._has(scheme)}
        names = next((names for names in self._alternatives(operation) if names and usable.issuperset(names)), ())
        added = [name for name, auth in declared.items() if auth.type and name in usable and name not in names]
        chosen = [schemes[name] for name in (*added, *names) if schemes[name].kind != "certificate"]
        return [*(scheme for scheme in operation.signature.credentials if self._has(scheme)), *chosen]

    def _has(self, scheme: Scheme) -> bool:
        return letters(scheme.name) in self._secrets or scheme.name in self._grants or scheme.kind == "certificate"

    def _presented(self, scheme: Scheme, secret: str) -> str:
        prefix = self._credentials.schemes.get(scheme.name, scheme).prefix
        if not (prefix and secret.startswith(prefix)):
            secret = prefix + (basic_credential(secret) if scheme.kind == "basic" else secret)
        try:
            return checked_header(secret)
        except ValueError as error:
            raise CallError("AUTH_FAILED", f"The credential for {scheme.name} {error}.") from None


@lru_cache(_CALLERS_REMEMBERED)
def _redactor(credentials: frozenset[str]) -> Redactor:
    return Redactor(part for credential in credentials for part in secret_parts(credential))


def _filled(secrets: Mapping[str, str | None]) -> Secrets:
    return {name: secret.strip() for name, secret in secrets.items() if secret and secret.strip()}


def _part(secrets: Secrets, scheme: str, part: str) -> str:
    return secrets.get(letters(scheme + part), "")
