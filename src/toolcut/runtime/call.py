"""One call, as the stages of the call path see it."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcut.model.message import Request
from toolcut.model.operation import Values
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.settings import Settings
from toolcut.model.staged import LOCAL_USER, Approve
from toolcut.model.tool import READ, Tool
from toolcut.wire.auth.credentials import CallerCredentials


class Caller(Struct, frozen=True):
    """What the host says about a call. The model can set none of it."""

    context: Mapping[str, Any] = {}
    scope: str | None = None
    approve: Approve | None = None
    channel: str = "approve="
    """How `approve` reaches a person, for the audit trail."""
    only_reads: bool = False
    """Whether the call came by a way that a host may allow without asking."""
    on_progress: Callable[[int, int], object] | None = None
    """Hears how many of a plan's writes are done, and of how many."""
    on_request: Callable[[Tool, Request, bool], None] | None = None
    """Hears of each request for an operation or a page, and whether it is only a check. It may raise CallError."""
    drafted: bytes | None = None
    """The run that a person was asked about before this call, which is staged in place of a new one."""
    is_absent: bool = False
    """Whether a serving process acts for them, so that they do not get the result."""

    @property
    def user(self) -> str:
        return str(self.context.get("user") or "")

    @property
    def name(self) -> str:
        """For the audit trail and for rules."""
        return self.user or str(self.context.get(LOCAL_USER) or "")

    @property
    def approver(self) -> str:
        return str(self.context.get("approver") or "")

    def without_limits(self) -> "Caller":
        """For a write and its checks, which no script's limit may stop halfway."""
        return replace(self, on_request=None) if self.on_request else self


class Call(Struct, frozen=True):
    """A tool, who calls it and with what. A stage that learns more about it gives back a new Call."""

    tool: Tool
    caller: Caller
    credentials: CallerCredentials
    owner: str
    """What staged calls, cursors and stored replies are bound to: a digest of API, scope, caller and credential."""

    # Binding adds these.
    arguments: dict[str, Any] = {}
    """As the model named them, after repairs."""
    values: Values = {}
    """The operation's inputs, by their place on the wire."""
    options: dict[str, Any] = {}
    """The arguments that toolcut answers itself: `cursor`, `limit` and `include_details`."""
    request: Request | None = None
    own_level: tuple[int, str] | None = None
    """The level and its reason, where the arguments make it another than the tool's."""
    ignored_nulls: tuple[str, ...] = ()
    """The arguments, or paths inside them, whose null is not sent."""
    stand_ins: tuple[str, ...] = ()
    """The texts among its arguments that are in place of values which are not known yet."""

    # These are set when it starts to run.
    deadline: float = math.inf
    """On the event loop's clock. Waiting for a person does not count toward it."""
    write_key: str | None = None
    """For a write that is claimed, the seed of the idempotency key that goes to the API."""
    keyed_at: float = 0
    """When `write_key` was made."""
    before_retry: Callable[[], Awaitable[object]] | None = None
    """Checks again, after a wait, that a write which has had no effect may still go."""
    run: str | None = None
    approved_by: str | None = None
    seal_key: str | None = None
    """What seals this call's records in place of its credential, for a script that reaches several APIs."""

    @property
    def level(self) -> int:
        return self.own_level[0] if self.own_level else self.tool.level

    @property
    def writes(self) -> bool:
        return (self.own_level[0] if self.own_level else self.tool.level) != READ

    @property
    def plan(self) -> ReplyPlan:
        plan = self.tool.bindings.reply_plan
        # A read that its arguments made a write must not be sent again for a further page.
        return replace(plan, paging=None, options={}) if self.own_level and plan.paging and self.writes else plan

    @property
    def input_arguments(self) -> dict[str, Any]:
        """`arguments` without the options."""
        declared = self.tool.bindings.arguments
        return {name: value for name, value in self.arguments.items() if not declared[name].is_option}


def start_deadline(settings: Settings, call: Call) -> Call:
    """`call`, with the time that it may take counted from now."""
    return replace(call, deadline=asyncio.get_running_loop().time() + settings.limits.deadline)
