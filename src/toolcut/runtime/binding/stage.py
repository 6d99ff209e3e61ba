"""Making a Call: whose it is, and what it would send."""

import logging
from collections.abc import Collection
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from toolcut.common.jsontext import digest
from toolcut.model.operation import Api
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.tool import READ, Tool
from toolcut.runtime.binding.binder import Binder
from toolcut.runtime.binding.encoding import encode_request
from toolcut.runtime.binding.level import find_level
from toolcut.runtime.call import Call, Caller
from toolcut.wire.auth.credentials import Credentials
from toolcut.wire.protocols import BadValue

logger = logging.getLogger("toolcut")


class Binding:
    """The bind stage of one API. It stores nothing and sends nothing."""

    def __init__(self, api: Api, settings: Settings, credentials: Credentials, caller_keys: Collection[str]) -> None:
        """`caller_keys` are the keys of the host's context that say who is calling."""
        self._settings = settings
        self._credentials = credentials
        self._api_identity = (settings.name or api.title, settings.prefix, settings.base_url)
        self._caller_keys = caller_keys
        self._binders: WeakKeyDictionary[Tool, Binder] = WeakKeyDictionary()

    async def identify(self, tool: Tool, caller: Caller) -> Call:
        """A call with its credentials and its owner, and no arguments yet. Raises CallError."""
        try:
            credentials = await self._credentials.for_caller(caller.context)
        except CallError:
            raise
        except Exception as error:
            # Not its message, which may quote the credential.
            logger.error("the credentials callback raised %s", type(error).__name__)
            raise CallError("AUTH_FAILED", "The host could not supply this caller's credential.") from None
        identity = tuple([(key, str(caller.context.get(key) or "")) for key in self._caller_keys])
        owner = _name_owner(self._api_identity, caller.scope or self._settings.scope, identity, credentials.fingerprint)
        return Call(tool, caller, credentials, owner)

    def bind(self, call: Call, arguments: dict[str, Any], stand_ins: Collection[str] = ()) -> Call:
        """`call` with its arguments checked and placed, and its request encoded. Raises CallError."""
        binder = self._binders.get(call.tool)
        if binder is None:
            binder = self._binders[call.tool] = Binder(
                call.tool.bindings, self._settings.terms, is_read=not call.writes
            )
        arguments, values, options, ignored_nulls = binder.bind(arguments, call.caller.context, stand_ins)
        operation = call.tool.operation
        try:
            request = encode_request(operation, values, self._settings) if operation else None
        except BadValue as error:
            raise CallError("INVALID_ARGUMENT", f"{binder.name_of(error.target)} {error}.") from None
        own_level = find_level(call.tool, arguments, values, request.url if request else self._settings.base_url or "")
        if own_level and own_level[0] != READ and (call.caller.only_reads or self._settings.is_read_only):
            message = f"This call is level {own_level[0]}, since {own_level[1]}, and only reads may be made this way."
            raise CallError("PERMISSION_DENIED", message, "Use a tool that may write, or tell the user.")
        return replace(
            call,
            own_level=own_level,
            arguments=arguments,
            values=values,
            options=options,
            request=request,
            ignored_nulls=ignored_nulls,
            stand_ins=tuple(stand_ins),
        )


@lru_cache(maxsize=1024)
def _name_owner(
    api: tuple[str | None, ...], scope: str | None, identity: tuple[tuple[str, str], ...], fingerprint: str
) -> str:
    return digest(api, scope, dict(identity), fingerprint)
