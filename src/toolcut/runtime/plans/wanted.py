"""What a driver and the gate say to each other. A driver is a script, a composite tool or a Python tool."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from toolcut.common import jsontext
from toolcut.common.paths import Terms
from toolcut.model.message import Payload
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.records import Answer
from toolcut.runtime.plans.references import Reference
from toolcut.runtime.records import PageRequest
from toolcut.runtime.steps import StepReply
from toolcut.runtime.whole import NoteReply


class Form(Protocol):
    """How a driver is given its answers: a script as a model would see them, and a tool's steps as the API has them."""

    async def read(self, executor: Executor, call: Call, note: NoteReply | None) -> Answer:
        """Raises CallError."""
        ...

    async def finish(self, executor: Executor, call: Call, request: PageRequest, payload: Payload) -> Answer:
        """For the reply to a write. Raises CallError."""
        ...

    async def conclude(self, executor: Executor, call: Call, reply: StepReply) -> Answer:
        """For the data of a composite or Python tool."""
        ...

    def explain(self, executor: Executor, call: Call, error: CallError) -> Answer: ...


class Outer(NamedTuple):
    """The call of the composite or Python tool that a step belongs to, and its key in the journal."""

    call: Call
    key: str


class Wanted(Struct, frozen=True, kw_only=True):
    """One call that a driver waits for."""

    name: str
    arguments: dict[str, Any]
    """With its references as text."""
    key: str
    site: str
    call: Call
    """Bound, with a text such as `<step 1.id>` in place of each reference."""
    form: Form
    rebind: Callable[[dict[str, Any]], Awaitable[Call]] | None = None
    references: list[Reference] = []
    follows: list[int] = []
    outer: Outer | None = None
    around: tuple[Call, ...] = ()
    """The calls of the saved scripts that it is made in, and of the composites around those. The innermost is first."""
    terms: Terms | None = None
    """Given if its result has the API's own keys."""
    run_unplanned: Callable[[Any, Call], Awaitable[Answer]] | None = None
    """For a call whose writes cannot be planned. It takes the pass that applies it."""
    undoes: str = ""
    """As `StepView.undoes`."""

    @property
    def holders(self) -> tuple[Call, ...]:
        """The calls of all the tools whose step it is."""
        return (self.outer.call, *self.around) if self.outer else self.around

    @property
    def holder(self) -> Tool | None:
        """The tool whose step it is."""
        return self.holders[0].tool if self.holders else None

    @property
    def needs(self) -> set[int]:
        return {*self.follows, *(reference.step for reference in self.references)}


class Planned(NamedTuple):
    """A write that a pass has not sent, with the number of the approved step that it equals, if any."""

    wanted: Wanted
    approved: int | None = None


class Keys:
    """The maker of journal keys, which tell a driver's calls apart however their order varies."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._made: Counter[str] = Counter()

    def make(self, name: str, arguments: dict[str, Any]) -> str:
        same = jsontext.digest(name, arguments)
        self._made[same] += 1
        return f"{self._prefix}{same[:24]}:{self._made[same]}"


class Finish(Struct, frozen=True):
    """How a pass ended: with an `error`, or unable to go on without real results, or else with its `value`."""

    value: Any = None
    printed: str = ""
    error: CallError | None = None
    is_open_ended: bool = False
    is_final: bool = False
    """Whether the same call, made again, must not go on from here."""
    notes: dict[str, Any] = {}
    """Further details for the question about its writes."""


# These end a pass, and its driver cannot catch them. They are no Exceptions, so that they pass the call path, which
# turns any of those into an error for the driver.


class Stopped(BaseException):
    """The run has failed."""

    def __init__(self, error: CallError, *, is_final: bool = False) -> None:
        self.error = error
        self.is_final = is_final


class Paused(BaseException):
    """The run cannot go on now, for this `error` or because its time is up. It keeps its approval."""

    def __init__(self, error: CallError | None = None) -> None:
        self.error = error


class PlanEnds(BaseException):
    """The driver can go on only with the real results of the writes so far."""
