"""What the adapters for agent frameworks share: who is calling, what to ask a person, and passing the answer on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from toolcut.model.result import Result
from toolcut.model.staged import Staged
from toolcut.toolset import Toolset

ContextSource = Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None
"""toolcut's context: fixed, or a function of the framework's run context. By default it is read from the latter."""


@dataclass(frozen=True)
class Link:
    """One toolset in one framework. `run_context` is the object that the host gave to the framework's run."""

    toolset: Toolset
    source: ContextSource
    channel: str

    def context(self, run_context: Any) -> Mapping[str, Any]:
        if self.source is not None:
            return self.source(run_context) if callable(self.source) else self.source
        if isinstance(run_context, Mapping):
            # An application's own `intent` seldom names one call, and would pass later writes off as repeats.
            return {key: value for key, value in run_context.items() if key != "intent"}
        keys = {"approver", *self.toolset.settings.caller_keys}
        return {key: getattr(run_context, key) for key in keys if hasattr(run_context, key)}

    async def question(self, name: str, arguments: Any, context: Mapping[str, Any]) -> Staged | None:
        return await self.toolset.preview(name, arguments, context=context)

    async def call(self, name: str, arguments: Any, context: Mapping[str, Any], *, approved: bool = False) -> Result:
        """`approved` says that the framework asked a person about this very call, and that they agreed."""
        if approved:
            return await self.toolset.call(name, arguments, context=context, approve=_agreed, channel=self.channel)
        return await self.toolset.call(name, arguments, context=context)


async def _agreed(staged: Staged) -> bool:
    return True
