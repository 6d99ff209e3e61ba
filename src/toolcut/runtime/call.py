"""One call on its way along the call path."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from toolcut.common.jsontext import digest
from toolcut.model.message import Request
from toolcut.model.operation import Values
from toolcut.model.result import Result
from toolcut.model.staged import Approve
from toolcut.model.tool import OPTIONS, Tool
from toolcut.wire.auth.credentials import CallerCredentials

if TYPE_CHECKING:
    from toolcut.runtime.executor import Executor
    from toolcut.runtime.journal import Journal


class Caller(Struct, frozen=True):
    """The host's word on a call. The model can set none of it."""

    context: Mapping[str, Any] = {}
    scope: str | None = None
    approve: Approve | None = None
    channel: str = "approve="
    """How `approve` reaches a person, for the audit trail."""

    @property
    def user(self) -> str:
        return str(self.context.get("user") or "")


@dataclass(eq=False)
class Call:
    executor: Executor
    tool: Tool
    caller: Caller
    keys: CallerCredentials
    arguments: dict[str, Any] = field(default_factory=dict)
    """As the model named them, after repairs."""
    values: Values = field(default_factory=dict)
    request: Request | None = None
    key: str | None = None
    """Seeds the idempotency key that goes upstream. Set for a write, once it is claimed."""
    accepted: bool = False
    """Whether the API has answered this call's own request with success."""
    journal: Journal | None = None

    @property
    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = self.values.get(OPTIONS, {})
        return options

    @cached_property
    def owner(self) -> str:
        """What staged calls, cursors and stored replies are bound to: toolset, scope, caller and credential."""
        identity = {key: str(self.caller.context.get(key) or "") for key in self.executor.identity_keys}
        return digest(self.executor.identity, self.caller.scope, identity, self.keys.fingerprint)

    @cached_property
    def deadline(self) -> float:
        """On the event loop's clock. It starts at first use, so waiting for a person does not count."""
        return asyncio.get_running_loop().time() + self.executor.settings.limits.deadline

    async def invoke(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        return await self.executor.run_step(self, tool, arguments)

    async def present(self, data: Any) -> Result:
        return await self.executor.responder.present(self, data)
