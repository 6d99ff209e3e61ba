"""Sending each step of a Python tool through the call path of that step's own API."""

from collections.abc import Callable

from msgspec.structs import replace

from toolcut.catalog import Catalog
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.whole import WholeCalls

FindApi = Callable[[Tool], tuple[Catalog, Executor]]


def route_steps(home: Executor, find_api: FindApi) -> None:
    """Let the Python tools of `home` call the operations of other APIs."""

    async def route(step: Call) -> tuple[WholeCalls, Call]:
        catalog, executor = find_api(step.tool)
        if executor is home:
            return home.whole, step
        if not catalog.permits(step.tool):
            raise CallError("PERMISSION_DENIED", f"The settings of its API now bar {step.tool.operations[0]}.")
        own = await executor.binding.identify(step.tool, step.caller)
        return executor.whole, replace(step, credentials=own.credentials, owner=own.owner)

    home.whole.route_step = route
