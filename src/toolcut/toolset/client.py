"""What a Python tool uses to call its API."""

import asyncio
from collections.abc import Mapping
from typing import Any

from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.model.tool import Invocation, Tool


class Client:
    """Give a tool's function a parameter of this type. It calls the operations that the tool declared, and no others.

    Steps are validated, retried and recorded like any call, under the one approval that the tool was given.
    """

    def __init__(self, invocation: Invocation, operations: Mapping[str, Tool]) -> None:
        self._invocation = invocation
        self._operations = operations
        self._loop = asyncio.get_running_loop()

    @property
    def context(self) -> Mapping[str, Any]:
        return self._invocation.context

    async def call(self, operation: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """The operation's whole reply; for a list, every item. A failure raises CallError, which ends the tool."""
        declared = self._operations
        if operation not in declared:
            raise ToolcutError(f"'{operation}' is not among the tool's operations.{did_you_mean(operation, declared)}")
        return await self._invocation.run_step(declared[operation], dict(arguments or {}))

    def call_sync(self, operation: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """As `call`, for a function that is not async."""
        return asyncio.run_coroutine_threadsafe(self.call(operation, arguments), self._loop).result()
