"""Sending each step of a Python tool through the call path of that step's own API."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.steps import StepReply
from toolcut.runtime.whole import WholeCalls

FindApi = Callable[[Tool], tuple[Catalog, Executor]]


class RoutingExecutor(Executor):
    """The executor of an API that has a Python tool with operations of other APIs."""

    def route_steps(self, find_api: FindApi) -> None:
        self.whole = _RoutedCalls(self._settings, self._related, self.binding, self._sender, self._jobs, self._clock)
        self.whole.find_api = find_api


class _RoutedCalls(WholeCalls):
    find_api: FindApi

    async def _send_step(self, step: Call, arguments: dict[str, Any], gated_at: int) -> StepReply:
        catalog, executor = self.find_api(step.tool)
        if executor.binding is not self._binding:
            if not catalog.permits(step.tool):
                raise CallError("PERMISSION_DENIED", f"The settings of its API now bar {step.tool.operations[0]}.")
            own = await executor.binding.identify(step.tool, step.caller)
            step = replace(step, credentials=own.credentials, owner=own.owner)
        return await WholeCalls._send_step(executor.whole, step, arguments, gated_at)
