"""A call that waits for a decision, as a person is shown it."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from toolcut.common.jsontext import dumps
from toolcut.common.printable import printable

_LISTS_OF_LINES = ("changes", "plan", "changed_meanwhile")


class Staged(Struct, frozen=True):
    """What `approve=` receives. Printing it gives the question to put to a person."""

    key: str
    tool: str
    level: int
    summary: str
    details: dict[str, Any]
    key_detail: str
    """What a person restates to approve a level 5 call."""
    expires_at: str
    caller: str = ""
    steps: list[dict[str, Any]] = []
    """Each write in order, with the fields of a `StepView`."""
    hidden_from_model: tuple[str, ...] = ()
    """The keys of `details` that only a person may see."""

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.details.get("arguments", {}))

    def __str__(self) -> str:
        # Every value is JSON on a line of its own, so that no text can pose as another line of the prompt.
        lines = [f"{self.summary} (level {self.level})"]
        lines += [f"  {name} = {dumps(value)}" for name, value in self.arguments.items()]
        for name, value in self.details.items():
            heading = name.replace("_", " ").capitalize()
            if name in _LISTS_OF_LINES:
                lines += [f"{heading}:", *(f"  {line}" for line in value)]
            elif name != "arguments":
                lines.append(f"{heading}: {value if isinstance(value, str) else dumps(value)}")
        return "\n".join(map(printable, lines))


Approve = Callable[[Staged], bool | Awaitable[bool | None] | None]
"""Asks a person. True runs the call, False declines it, and None leaves it staged."""


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
