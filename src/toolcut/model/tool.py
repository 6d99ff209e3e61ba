"""What a model sees, and the bindings that fill each input."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any, Protocol

from msgspec import UNSET, Struct

from toolcut.model.operation import Definitions, Operation, Schema, Target
from toolcut.model.reply_plan import ReplyPlan
from toolcut.model.result import Result
from toolcut.model.settings import ToolSettings

READ, HARMLESS, CHANGE, SENSITIVE, IRREVERSIBLE = 1, 2, 3, 4, 5
LEVEL_OF_DANGER = {"needs_a_person": SENSITIVE, "destroys": IRREVERSIBLE}

RUN_SCRIPT, CONFIRM_CALL, UNDO_CALL = "run_script", "confirm_call", "undo_call"
SEND_BY_READS = "send_by_reads"
"""The step by which a person lets a script's reads send an API more than its file allows."""

BUILT_IN_NAMES = frozenset(
    {RUN_SCRIPT, CONFIRM_CALL, UNDO_CALL, SEND_BY_READS, "cancel_call", "read_result", "check_job"}
    | {"search_tools", "describe_tool", "call_read_tool", "call_write_tool"}
)
"""No other tool may have one of these names."""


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
    is_option: bool = False
    """Whether toolcut answers it itself, as it does `cursor`. It is never sent, and `target` is only its name."""
    same_as: Target | None = None
    """The input whose value is sent here too, when the argument is omitted."""


class Fixed(Struct, frozen=True):
    """An input that the model neither sees nor sets: a constant, or a key of the host's context."""

    target: Target
    schema: Schema
    value: Any = UNSET
    context: str | None = None
    is_option: bool = False


class Bindings(Struct, frozen=True):
    arguments: Mapping[str, Argument]
    values_schema: Schema
    """The original schemas of all inputs, as one schema over Values."""
    definitions: Definitions = {}
    fixed: tuple[Fixed, ...] = ()
    empty_body: bool = False
    """Whether `{}` is sent when no argument fills the body."""
    has_json_body: bool = False
    is_merge_patch: bool = False
    replaces: frozenset[str] = frozenset()
    """The kinds of nested value, `lists` and `objects`, that the API stores whole. A null in one of them is data."""
    reply_plan: ReplyPlan = ReplyPlan()
    note: str = ""
    """A rule that spans arguments, for the description."""


class Definition(Struct, frozen=True):
    description: str
    input_schema: Schema
    summarized: bool = False
    """Whether `input_schema` leaves out part of an argument's structure."""


class SendOperation(Struct, frozen=True):
    """Sends one operation of the API."""

    operation: Operation


class RunSteps(Struct, frozen=True):
    """A composite tool: runs the `steps` of its settings under one approval."""

    members: Mapping[str, Tool]
    """Each step's own tool, by the step's id."""


class PickAction(Struct, frozen=True):
    """A group: hands the call to the member that its argument `action` names, which is gated at its own level."""

    members: Mapping[str, Tool]


class Invocation(Protocol):
    """What the runtime offers to a Python tool while it runs."""

    @property
    def context(self) -> Mapping[str, Any]: ...

    async def run_step(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        """Run one operation under the approval that this call already has. Gives its whole reply, or raises."""
        ...


class RunFunction(Struct, frozen=True):
    """A Python tool: runs a function, which may call the operations in `members`."""

    run: Callable[[dict[str, Any], Invocation], Awaitable[Any]]
    """Takes the checked arguments, and gives JSON data."""
    members: Mapping[str, Tool]


class SavedScript(Struct, frozen=True):
    """A script file, as reading it shows."""

    file: str
    code: str
    description: str
    arguments: list[Argument]
    mentions: Mapping[str, frozenset[str] | None]
    """The names that it does not define, each with the arguments that it gives; or None if those are not all seen."""
    read_keys: frozenset[str]
    """The fields that it reads, in snake_case."""
    run: Callable[[Any, Any], Awaitable[Any]]
    """Takes the runtime's Pass, and the call that is Wanted."""


class RunScript(Struct, frozen=True):
    """A saved script: runs its `main` in the sandbox, where it can call only its `members`."""

    script: SavedScript
    members: Mapping[str, Tool]
    """By the names that the script gives them."""

    @property
    def unknown_names(self) -> list[str]:
        return [name for name in self.script.mentions if name not in self.members]


class RunBuiltIn(Struct, frozen=True):
    """One of toolcut's own tools. It is not gated, so its level only tells hosts how far it can lead."""

    run: Callable[[Any], Awaitable[Result]]
    """Takes the runtime's Call."""
    is_local: bool = False
    """Whether it never reaches the API."""
    is_idempotent: bool = False
    stands_in: bool = False
    """Whether it stands in for a catalog that is too large to list."""


class Forward(Struct, frozen=True):
    """A built-in that hands the call to the tool which its argument `name` names."""

    reads_only: bool


Action = SendOperation | RunSteps | PickAction | RunFunction | RunScript | RunBuiltIn | Forward
"""What a tool does when it is called. Its type is the tool's kind."""


class Rating(Struct, frozen=True):
    """A tool's level, and why it has it."""

    level: int
    reason: str
    may_dispatch: bool = False
    """Whether this is a read that an argument such as `action` could turn into a write."""
    is_stated: bool = False
    """Whether the settings give it. Otherwise it is a guess."""
    may_fetch: bool = False
    """Whether this is a read that an outside address among its arguments would gate."""


class Tool(Struct, frozen=True, eq=False, kw_only=True, dict=True, weakref=True):
    """Something that a model can call. Its level, its bindings and its definition are worked out on first use."""

    name: str
    rate: Callable[[], Rating]
    operations: tuple[str, ...] = ()
    api: str = ""
    """Which of several APIs served together this belongs to."""
    settings: ToolSettings = ToolSettings()
    action: Action
    bind: Callable[[Tool], Bindings]
    define: Callable[[Tool], Definition]
    find_highest_level: Callable[[Tool], int] = attrgetter("level")

    def __repr__(self) -> str:
        return f"Tool(name={self.name!r}, operations={self.operations!r})"

    @cached_property
    def rating(self) -> Rating:
        return self.rate()

    @cached_property
    def level(self) -> int:
        return self.rating.level

    @property
    def level_reason(self) -> str:
        return self.rating.reason

    @cached_property
    def bindings(self) -> Bindings:
        return self.bind(self)

    @cached_property
    def definition(self) -> Definition:
        return self.define(self)

    @cached_property
    def highest_level(self) -> int:
        """The level that its arguments can raise a call to, as far as its schema shows."""
        return self.find_highest_level(self)

    @property
    def level_range(self) -> str:
        """`3`, or `3-5` if its arguments can raise it."""
        return f"{self.level}-{self.highest_level}" if self.highest_level > self.level else str(self.level)

    @property
    def description(self) -> str:
        return self.definition.description

    @property
    def input_schema(self) -> Schema:
        return self.definition.input_schema

    @cached_property
    def operation(self) -> Operation | None:
        """The one operation that it sends, if it is of that kind."""
        return self.action.operation if type(self.action) is SendOperation else None

    @property
    def members(self) -> Mapping[str, Tool]:
        """The tools behind its actions, its steps, its function or its script. They are not listed."""
        return self.action.members if isinstance(self.action, _WITH_MEMBERS) else {}

    @property
    def is_group(self) -> bool:
        return isinstance(self.action, PickAction)

    @property
    def has_steps(self) -> bool:
        """Whether it runs its members under its own approval: a composite tool, a Python tool or a saved script."""
        return isinstance(self.action, RunSteps | RunFunction | RunScript)

    @property
    def script(self) -> SavedScript | None:
        return self.action.script if type(self.action) is RunScript else None

    @cached_property
    def runs_script(self) -> bool:
        """Whether it is a saved script, or has one among its members."""
        return any(each.script for each in self.walk())

    @property
    def senders(self) -> list[Tool]:
        """The tools that send an operation: this one, or its members at any depth."""
        return [each for each in self.walk() if each.operation]

    @property
    def joins_apis(self) -> bool:
        """Whether it runs a script over several APIs, which may need a person even if it only reads."""
        return self.runs_script and len({each.api for each in self.senders}) > 1

    @property
    def unknown_names(self) -> list[str]:
        """What its saved scripts call that has not been found."""
        return [name for each in self.walk() if type(each.action) is RunScript for name in each.action.unknown_names]

    def walk(self) -> Iterator[Tool]:
        """This tool, and its members at any depth."""
        yield self
        for member in self.members.values():
            yield from member.walk()

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.action, RunBuiltIn | Forward)


_WITH_MEMBERS = (RunSteps, PickAction, RunFunction, RunScript)
