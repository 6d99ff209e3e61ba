"""The one call path, for the tools of one API."""

import logging
import traceback
from typing import Any
from weakref import WeakKeyDictionary

from toolcut.common.errors import BrokenOperation
from toolcut.model.message import Request
from toolcut.model.operation import Api, Operation, Values
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Settings
from toolcut.model.tool import READ, Tool
from toolcut.runtime.binding import Binder, as_arguments
from toolcut.runtime.call import Call, Caller
from toolcut.runtime.gate import Gate
from toolcut.runtime.results import Responder
from toolcut.runtime.results.budget import within
from toolcut.runtime.sender import Sender
from toolcut.runtime.tracing import is_tracing, traced
from toolcut.store import Store, StoreError
from toolcut.wire.auth.credentials import Credentials
from toolcut.wire.protocols import BadValue, Transport, codec_for

logger = logging.getLogger("toolcut")


class Executor:
    def __init__(
        self, api: Api, settings: Settings, credentials: Credentials, store: Store, transport: Transport | None = None
    ) -> None:
        self.settings = settings
        self.credentials = credentials
        self.sender = Sender(settings, transport)
        self.responder = Responder(settings, self.sender, store)
        self.gate = Gate(store)
        self.identity = (settings.name or api.title, settings.prefix, settings.base_url)
        self.identity_keys = {"user"} | settings.bound_context_keys
        """The context keys that say who is calling: `user`, and any that fills an input."""
        self._binders: WeakKeyDictionary[Tool, Binder] = WeakKeyDictionary()

    async def call(self, tool: Tool, arguments: Any, caller: Caller) -> Result:
        """Never raises for bad arguments or a failing API."""
        answer = self._answer(tool, arguments, caller)
        return await (traced(tool.name, tool.level, answer) if is_tracing() else answer)

    async def _answer(self, tool: Tool, arguments: Any, caller: Caller) -> Result:
        try:
            call = await self.begin(tool, caller)
        except CallError as error:
            return within(error.to_result(), self.settings.limits.result_bytes)
        try:
            self.prepare(call, as_arguments(arguments))
            result = await (self.perform(call) if tool.level == READ or tool.is_built_in else self.gate.submit(call))
        except CallError as error:
            result = error.to_result()
        except Exception as error:
            result = self.unexpected(call, error).to_result()
        logger.info("%s: %s", tool.name, result.error["code"] if result.error else result.status)
        return await self.responder.finish(call, result)

    async def begin(self, tool: Tool, caller: Caller) -> Call:
        try:
            return Call(self, tool, caller, await self.credentials.for_caller(caller.context))
        except CallError:
            raise
        except Exception as error:
            # Not its message, which may quote the credential.
            logger.error("the credentials callback raised %s", type(error).__name__)
            raise CallError("AUTH_FAILED", "The host could not supply this caller's credential.") from None

    async def perform(self, call: Call) -> Result:
        """Run a call that is checked and, if it writes, claimed."""
        return await (call.tool.handler(call) if call.tool.handler else self.responder.respond(call))

    async def run_step(self, parent: Call, tool: Tool, arguments: dict[str, Any]) -> Any:
        if tool.level > parent.tool.level:
            raise CallError(
                "PERMISSION_DENIED", f"{tool.operations[0]} is above the level at which this tool was gated."
            )

        async def run(position: int) -> Any:
            step = Call(self, tool, parent.caller, parent.keys, key=parent.key and f"{parent.key}:{position}")
            step.deadline = parent.deadline
            try:
                self.prepare(step, arguments)
                return await self.responder.fetch(step)
            except CallError as error:
                error.details["failed_step"] = f"{tool.name} ({tool.operations[0]})"
                if step.accepted and tool.level != READ:
                    error.code = "OUTCOME_UNKNOWN"
                raise

        return await (parent.journal.run(tool, run) if parent.journal else run(0))

    def encode(self, operation: Operation, values: Values) -> Request:
        """Raises BadValue."""
        server = self.settings.base_url or operation.server
        if server is None:
            remediation = "Ask the user to set base_url (--base-url). Do not retry."
            raise CallError("INTERNAL_ERROR", "The description names no usable server for this API.", remediation)
        return codec_for(operation.protocol).encode(operation, values, server, self.settings)

    def unexpected(self, call: Call, error: Exception, *, maybe_processed: bool = False) -> CallError:
        """Log a failure that no CallError foresaw, and give the model a version without its text."""
        if isinstance(error, StoreError):
            logger.error("%s: %s", call.tool.name, error)
            message = "The store is not available" + ("." if maybe_processed else ", so nothing was sent.")
            return CallError(
                "INTERNAL_ERROR", message, "Try again later.", retryable=True, maybe_processed=maybe_processed
            )
        logger.error("%s: %s", call.tool.name, call.keys.redactor.text("".join(traceback.format_exception(error))))
        cause = str(error) if isinstance(error, BrokenOperation) else type(error).__name__
        return CallError("INTERNAL_ERROR", f"The tool failed: {cause}.", maybe_processed=maybe_processed)

    def continue_from(self, earlier: "Executor") -> None:
        """Take over the connections and the running writes of the executor that a reload replaces."""
        self.gate = earlier.gate
        self.sender.transports = earlier.sender.transports

    async def close(self) -> None:
        await self.gate.drain()
        await self.sender.close()

    def prepare(self, call: Call, arguments: dict[str, Any]) -> None:
        """Validate and bind the arguments, and encode the request. Raises CallError."""
        tool = call.tool
        binder = self._binders.get(tool)
        if binder is None:
            binder = self._binders[tool] = Binder(tool.bindings)
        call.arguments, call.values = binder.bind(arguments, call.caller.context)
        if tool.operation:
            try:
                call.request = self.encode(tool.operation, call.values)
            except BadValue as error:
                raise CallError("INVALID_ARGUMENT", f"{binder.name_of(error.target)} {error}.") from None
