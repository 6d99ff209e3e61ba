"""A write with what is known of its subject, and what every kind of inverse has in common."""

from typing import Any, NamedTuple, Protocol

from msgspec import UNSET, Struct

from toolcut.model.operation import Operation
from toolcut.model.plan import Undo
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.subjects import Subject, find_subject, read_subject

_MOST_NAMED = 8


class NoInverse(Exception):
    """A write cannot be taken back, or must not be. Its text says why."""


class Forecast(NamedTuple):
    undo: Undo
    note: str = ""

    @classmethod
    def losing(cls, losses: list[str]) -> "Forecast":
        return cls("partial", "; ".join(losses)) if losses else cls("exact")


class Written(Struct, frozen=True):
    """One write, planned or done. `before` and `after` are its subject as the API gives that."""

    executor: Executor
    call: Call
    within: Tool | None = None
    """The tool whose step it is. An inverse may use its other steps."""
    subject: Subject | None = None
    before: Any = UNSET
    after: Any = UNSET
    new_name: str = ""
    """What stands last in its subject's path afterwards, if it has moved that."""

    @property
    def was_accepted(self) -> bool:
        """Whether a write that is done was not seen to have had its effect, as when the API works later."""
        return self.subject is not None and self.subject.role != "removes" and self.after is UNSET

    @property
    def operation(self) -> Operation:
        assert self.call.tool.operation
        return self.call.tool.operation

    def find_writers(self, method: str, path: str) -> list[Tool]:
        return self.executor.related.find_writers(method, path, self.call.caller.scope, self.within)

    def require_subject(self, call: Call) -> Subject:
        """That of another call on the same API. Raises NoInverse."""
        subject = find_subject(self.executor, call, self.within)
        if subject is None:
            raise NoInverse("no selected tool reads it")
        return subject

    async def read_existing(self, subject: Subject) -> Any:
        """Raises NoInverse and CallError."""
        now = await read_subject(self.executor, subject)
        if now is UNSET:
            raise NoInverse("it is no longer there")
        return now


class Reversal(Struct, frozen=True):
    """The request that takes a write back, as things are `now`."""

    call: Call
    subject: Subject | None = None
    now: Any = UNSET
    children: list[tuple[str, set[str]]] = []
    """The things that would go with it: the address of each one's list, and the ids that it may have there."""


class Inverse(Protocol):
    """How to take back the writes on one record. Its methods raise CallError if that cannot be read."""

    async def plan(self) -> Reversal:
        """Raises NoInverse."""
        ...

    async def verify(self, reply: Any, found: Any) -> list[str]:
        """What is still not as it was, on a fresh read. `found` is the record just before the inverse, or UNSET.

        Raises NoInverse if no read can tell.
        """
        ...


def name_fields(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
