"""What a model sees, and the bindings that fill each input."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from msgspec import UNSET, Struct

from toolcut.model.operation import Definitions, Operation, Schema, Target
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.result import Result
from toolcut.model.settings import ToolSettings

READ, HARMLESS, CHANGE, SENSITIVE, IRREVERSIBLE = 1, 2, 3, 4, 5

OPTIONS = "options"
"""The location, in Values, of the arguments that toolcut answers itself. They are never sent."""

BUILT_IN_NAMES = frozenset(
    {"confirm_call", "cancel_call", "read_result", "check_job"}
    | {"search_tools", "describe_tool", "call_read_tool", "call_write_tool"}
)


class Argument(Struct, frozen=True):
    """One top-level argument and the input that it fills."""

    name: str
    target: Target
    schema: Schema
    """The full schema, which may hold `$ref`s."""
    description: str = ""
    required: bool = False
    nullable: bool = False
    """Whether null is a value to send. Otherwise it means omitted."""
    default: Any = UNSET
    """Sent when the argument is omitted."""
    narrowed: bool = False
    """Whether `schema` says more than the operation's own schema does."""
    spread: bool = False
    """Whether the value's keys are added to the target object, and do not replace it."""
    to_wire: Callable[[Any], Any] | None = None
    """Converts a value that `schema` accepts to the API's own form. Raises ValueError."""


class Fixed(Struct, frozen=True):
    """An input that the model neither sees nor sets: a constant, or a key of the host's context."""

    target: Target
    schema: Schema
    value: Any = UNSET
    context: str | None = None


class Bindings(Struct, frozen=True):
    arguments: Mapping[str, Argument]
    values_schema: Schema
    """The original schemas of all inputs, as one schema over Values."""
    definitions: Definitions = {}
    fixed: tuple[Fixed, ...] = ()
    empty_body: bool = False
    """Whether `{}` is sent when no argument fills the body."""
    reply_plan: ReplyPlan = ReplyPlan()
    note: str = ""
    """A rule that spans arguments, for the description."""


class Definition(Struct, frozen=True):
    description: str
    input_schema: Schema
    summarized: bool = False
    """Whether `input_schema` leaves out part of an argument's structure."""


class Invocation(Protocol):
    """What the runtime offers to a tool's handler."""

    values: dict[str, Any]
    """The checked arguments, under `body`."""

    async def invoke(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        """Run one step under the approval that this call already has, and give its whole reply. Raises CallError."""
        ...

    async def present(self, data: Any) -> Result:
        """Shape `data` as this tool's result."""
        ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Tool:
    """A tool sends one `operation`, runs a `handler`, or hands the call to another tool through `redirect`."""

    name: str
    level: int
    level_reason: str = field(default="", repr=False)
    operations: tuple[str, ...] = ()
    api: str = field(default="", repr=False)
    """Which of several APIs served together this belongs to."""
    settings: ToolSettings = field(default=ToolSettings(), repr=False)
    operation: Operation | None = field(default=None, repr=False)
    handler: Callable[[Any], Awaitable[Result]] | None = field(default=None, repr=False)
    """Takes the runtime's Call, which is an Invocation."""
    redirect: Callable[[dict[str, Any]], tuple[Tool, Any]] | None = field(default=None, repr=False)
    """Takes the arguments as given, and gives the tool to call with its arguments. Raises CallError."""
    members: Mapping[str, Tool] = field(default_factory=dict, repr=False)
    """The tools behind a group's actions or a composite's steps. They are not listed."""
    bind: Callable[[], Bindings] = field(repr=False)
    define: Callable[[Tool], Definition] = field(repr=False)

    @cached_property
    def bindings(self) -> Bindings:
        return self.bind()

    @cached_property
    def definition(self) -> Definition:
        return self.define(self)

    @property
    def description(self) -> str:
        return self.definition.description

    @property
    def input_schema(self) -> Schema:
        return self.definition.input_schema

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN_NAMES
