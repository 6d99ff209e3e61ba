"""Where credentials come from, and which of them an operation gets."""

import base64
import inspect
import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from toolcut.model import jsontext
from toolcut.model.credential_names import letters, may_be_credential
from toolcut.model.errors import BrokenOperation, SettingError, did_you_mean
from toolcut.model.message import Request
from toolcut.model.operation import Api, Operation, Scheme
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.settings.auth import AuthSettings
from toolcut.model.words import snake_case
from toolcut.wire.http import with_headers
from toolcut.wire.protocols import codec_for
from toolcut.wire.redaction import Redactor
from toolcut.wire.styles import checked_header

CredentialSource = Callable[[Mapping[str, Any]], Mapping[str, str] | Awaitable[Mapping[str, str] | None] | None]
"""Takes a call's context, and gives that caller's credentials by scheme name."""


class Credentials:
    """All that is known about an API's credentials. `for_caller` gives those of one call."""

    def __init__(self, api: Api, settings: Settings, source: CredentialSource | None = None) -> None:
        self.settings = settings
        self.schemes = {**api.schemes, **{name: _scheme(name, auth, api) for name, auth in settings.auth.items()}}
        self._source = source
        # APIs that are served together often name their schemes alike, and must not get each other's keys.
        self._variable_prefix = f"TOOLCUT_AUTH_{snake_case(settings.prefix or '').upper()}".rstrip("_")
        self._variables = self._find_variables()
        self._keys_for = lru_cache(maxsize=1024)(lambda secrets: Keys(self, dict(secrets)))
        for name, value in settings.headers.items():
            try:
                checked_header(name + value)
            except ValueError as error:
                raise SettingError(("headers", name), f"a header {error}") from None

    def variable(self, scheme: str) -> str:
        """The environment variable that holds a scheme's credential."""
        return self._variables.get(letters(scheme)) or f"{self._variable_prefix}_{snake_case(scheme).upper()}"

    async def for_caller(self, context: Mapping[str, Any]) -> "Keys":
        if self._source is None:
            found = {name: os.environ.get(variable, "") for name, variable in self._variables.items()}
        else:
            # The environment is not consulted: a caller with no credential must not act as the service.
            answer = self._source(context)
            given = await answer if inspect.isawaitable(answer) else answer
            found = {letters(name): secret for name, secret in (given or {}).items()}
        return self._keys_for(tuple((name, secret.strip()) for name, secret in found.items() if secret.strip()))

    def _find_variables(self) -> dict[str, str]:
        variables = {letters(name): f"{self._variable_prefix}_{snake_case(name).upper()}" for name in self.schemes}
        for variable in os.environ:
            name = variable.removeprefix(f"{self._variable_prefix}_")
            if name != variable and (letters(name) in variables or may_be_credential(name)):
                variables[letters(name)] = variable
        return variables | {letters(name): auth.env for name, auth in self.settings.auth.items() if auth.env}


class Keys:
    """One caller's credentials."""

    def __init__(self, credentials: Credentials, secrets: dict[str, str]) -> None:
        self._credentials = credentials
        self._secrets = secrets
        headers = credentials.settings.headers
        self.fingerprint = jsontext.digest(secrets, headers)
        secret_headers = [value for name, value in headers.items() if may_be_credential(name)]
        self.redactor = Redactor(part for secret in (*secrets.values(), *secret_headers) for part in _parts(secret))

    async def authorizer(self, operation: Operation) -> Callable[[Request], Request]:
        """What attaches the settings' headers and this operation's credentials to a request."""
        headers = self._credentials.settings.headers
        presented = [(scheme, self._presented(scheme)) for scheme in self._chosen(operation)]

        def authorize(request: Request) -> Request:
            request = with_headers(request, headers) if headers else request
            for scheme, credential in presented:
                request = codec_for(operation.protocol).attach(operation, request, scheme, credential)
            return request

        return authorize

    async def renew(self, operation: Operation) -> bool:
        """Called when the API refused the credential. True when a fresh one is worth another try."""
        return False

    def remediation(self, operation: Operation) -> str | None:
        """What to set, when the operation went out without a credential that it may need."""
        wanted = [scheme.name for scheme in operation.signature.credentials if not self._has(scheme)]
        if not self._chosen(operation):
            wanted += next(filter(None, self._alternatives(operation)), ())
        variables = " and ".join(map(self._credentials.variable, wanted))
        return f"No credential was sent. Ask the user to set {variables}. Do not retry." if wanted else None

    def _alternatives(self, operation: Operation) -> tuple[tuple[str, ...], ...]:
        if operation.security is None:
            return tuple((name,) for name in self._credentials.schemes)
        return operation.security

    def _chosen(self, operation: Operation) -> list[Scheme]:
        schemes, declared = self._credentials.schemes, self._credentials.settings.auth
        usable = {name for name, scheme in schemes.items() if self._has(scheme)}
        names = next((names for names in self._alternatives(operation) if names and usable.issuperset(names)), ())
        added = [name for name, auth in declared.items() if auth.type and name in usable and name not in names]
        chosen = [schemes[name] for name in (*added, *names) if schemes[name].kind != "certificate"]
        return [*(scheme for scheme in operation.signature.credentials if self._has(scheme)), *chosen]

    def _has(self, scheme: Scheme) -> bool:
        return letters(scheme.name) in self._secrets or scheme.kind == "certificate"

    def _presented(self, scheme: Scheme) -> str:
        secret = self._secrets[letters(scheme.name)]
        if scheme.kind == "basic":
            secret = _basic(secret)
        prefix = self._credentials.schemes.get(scheme.name, scheme).prefix
        try:
            return checked_header(secret if secret.startswith(prefix) else prefix + secret)
        except ValueError as error:
            raise CallError("AUTH_FAILED", f"The credential for {scheme.name} {error}.") from None


def _basic(secret: str) -> str:
    return base64.b64encode((secret if ":" in secret else f"{secret}:").encode()).decode()


def _parts(secret: str) -> set[str]:
    """A secret, and what of it a server may echo alone: the token of `Bearer TOKEN`, or a password."""
    return {secret, _basic(secret), secret.rpartition(" ")[2], secret.partition(":")[2]} - {""}


def _scheme(name: str, auth: AuthSettings, api: Api) -> Scheme:
    scheme = api.schemes.get(name)
    if auth.type in ("bearer", "basic", "oauth2"):
        flows = scheme.flows if scheme else {}
        scheme = Scheme(name, auth.type, prefix="Basic " if auth.type == "basic" else "Bearer ", flows=flows)
    elif auth.type:
        scheme = Scheme(name, "key", auth.type, auth.name or name)
    scheme = scheme or _plain_parameter(name, api)
    if scheme is None:
        known = f"It has: {', '.join(api.schemes)}." if api.schemes else "It has none."
        message = f"the description has no security scheme '{name}'.{did_you_mean(name, api.schemes) or ' ' + known}"
        raise SettingError(("auth", name), f"{message} To declare one, give its `type`.")
    return scheme if auth.prefix is None else replace(scheme, prefix=auth.prefix)


def _plain_parameter(name: str, api: Api) -> Scheme | None:
    for operation in api.operations:
        with suppress(BrokenOperation):
            for scheme in operation.signature.credentials:
                if scheme.name == name:
                    return scheme
    return None
