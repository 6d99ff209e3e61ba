"""Where an API's credentials come from."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from toolcut.common.casing import letters, snake_case
from toolcut.common.clock import Clock
from toolcut.common.errors import SettingError
from toolcut.conventions.credentials import may_be_credential
from toolcut.model.operation import Api, Operation
from toolcut.model.settings import Settings
from toolcut.wire.auth.callers import caller_credentials
from toolcut.wire.auth.issuers import build_issuer
from toolcut.wire.auth.routing import CredentialRouter, Secrets
from toolcut.wire.auth.schemes import plain_parameters, security_schemes
from toolcut.wire.styles import checked_header

if TYPE_CHECKING:
    from toolcut.wire.auth.oauth.issuer import OAuthIssuer


CredentialSource = Callable[[Mapping[str, Any]], Mapping[str, str] | Awaitable[Mapping[str, str] | None] | None]
"""Takes a call's context, and gives that caller's credentials by scheme name."""


_VARIABLE_START = "TOOLCUT_AUTH"


class Setup:
    """An API's schemes, with the issuer, the variables or the callback that fills each."""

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
        self.issuers = {
            name: issuer
            for name, scheme in self.schemes.items()
            if (issuer := build_issuer(scheme, api, settings, clock, self._from_environment))
        }
        self.oauth = {name: cast("OAuthIssuer", issuer) for name, issuer in self.issuers.items() if issuer.is_oauth}
        self.always_sent = [
            name
            for name, auth in settings.auth.items()
            if auth.type or (name in self.issuers and name not in api.schemes)
        ]
        """The schemes that the settings declare. No operation names them, so they go with all."""
        # APIs that are served together often name their schemes alike, and must not get each other's keys.
        self._variable_prefix = f"{_VARIABLE_START}_{self._prefix.upper()}".rstrip("_")
        self._variables = self._find_variables(self._variable_prefix)
        self._fallbacks: dict[str, str] = {}
        if self._router:
            self._router.add(self._prefix, self._takes)
        for name, value in settings.headers.items():
            try:
                checked_header(name + value)
            except ValueError as error:
                raise SettingError(("headers", name), f"a header {error}") from None

    def variable(self, scheme: str) -> str:
        """The environment variable that holds a scheme's credential."""
        name = letters(scheme)
        own = self._variables.get(name) or _name_variable(self._variable_prefix, scheme)
        return own if os.environ.get(own) else self._fallbacks.get(name, own)

    @property
    def variables(self) -> set[str]:
        """Those that are this API's by its prefix or its settings."""
        return set(self._variables.values())

    def list_variables_alone(self) -> dict[str, str]:
        """By credential, the further variables that are set and that this API would use if it had no prefix."""
        return {
            name: variable
            for name, variable in self._find_variables(_VARIABLE_START).items()
            if os.environ.get(variable) and variable not in self.variables and self._takes(name)
        }

    def fall_back_on(self, variables: dict[str, str]) -> None:
        """Read these, by credential, where this API's own variable is not set."""
        self._fallbacks = variables

    def callback_name(self, scheme: str) -> str:
        """The name under which the host's callback gives a scheme's credential."""
        return f"{self._prefix}_{scheme}" if self._router and self._router.is_shared else scheme

    def limit_scopes(self, list_operations: Callable[[], Iterable[Operation]]) -> None:
        """Ask OAuth2 providers only for the scopes that these operations need."""
        for issuer in self.oauth.values():
            issuer.grants.provider.list_operations = list_operations

    def _from_environment(self) -> Secrets:
        return _read_variables(self._fallbacks) | _read_variables(self._variables)

    def _names(self) -> list[str]:
        return [*self.schemes, *(f"{name}_{part}" for name, issuer in self.issuers.items() for part in issuer.parts)]

    def _takes(self, name: str) -> bool:
        """Whether this API has a use for a credential whose name has these `letters`."""
        if name in map(letters, self._names()):
            return True
        return may_be_credential(name) and name in self._plain_parameters

    @cached_property
    def _plain_parameters(self) -> set[str]:
        return {letters(scheme.name) for scheme in plain_parameters(self._api)}

    def _find_variables(self, start: str) -> dict[str, str]:
        variables = {letters(name): _name_variable(start, name) for name in self._names()}
        for variable in os.environ:
            name = variable.removeprefix(f"{start}_")
            if name != variable and (letters(name) in variables or may_be_credential(name)):
                variables[letters(name)] = variable
        return variables | list_stated_variables(self.settings)


def list_stated_variables(settings: Settings) -> dict[str, str]:
    """The variables that `auth` names, by credential."""
    variables: dict[str, str] = {}
    for name, auth in settings.auth.items():
        stated = {
            "": auth.env,
            "client_secret": auth.client_secret_env,
            "refresh_token": auth.refresh_token_env,
            "password": auth.password_env,
        }
        variables |= {letters(name + part): variable for part, variable in stated.items() if variable}
    return variables


def _name_variable(start: str, name: str) -> str:
    return f"{start}_{snake_case(name).upper()}"


def _read_variables(variables: dict[str, str]) -> Secrets:
    return drop_blanks({name: os.environ.get(variable) for name, variable in variables.items()}) if variables else {}


def drop_blanks(secrets: Mapping[str, str | None]) -> Secrets:
    return {name: secret.strip() for name, secret in secrets.items() if secret and secret.strip()}
