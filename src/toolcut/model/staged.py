"""A call that waits for a decision, as a person is shown it."""

from bisect import bisect_right
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

from msgspec import Struct

from toolcut.common.jsontext import dumps
from toolcut.common.printable import printable
from toolcut.model.decisions import Decision, Need, describe_missing

LOCAL_USER = "local_user"
"""The context key that names the account which runs the command line. Unlike `user`, it binds nothing."""

LARGEST_QUESTION = 6000
"""In bytes."""

_LISTS_OF_LINES = (
    "changes",
    "plan",
    "changed_meanwhile",
    "unlike_the_rest",
    "records",
    "long_values",
    "each_step",
    "left_alone",
)
_ROOM_FOR_THE_END, _SHORTEST_CUT = 250, 120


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
    needs: list[Need] = []
    """Who has to approve. A run that needs nobody has none."""
    script: str = ""
    """The code that planned it, without secrets."""

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.details.get("arguments", {}))

    @property
    def is_whole(self) -> bool:
        """Whether its text shows all that will be sent."""
        return "not_shown" not in self.details and _count_bytes(self._list_lines()) <= LARGEST_QUESTION

    def __str__(self) -> str:
        lines = self._list_lines()
        if self.is_whole:
            return "\n".join(lines)
        command = f"`toolcut pending --key {self.key}`" if self.key else "its `steps`"
        where = f"This is not all. The review page and {command} show every step whole."
        return "\n".join([*_cut_to_fit(lines, LARGEST_QUESTION - _ROOM_FOR_THE_END), where])

    def _list_lines(self) -> list[str]:
        # Every value is JSON on a line of its own, so that no text can pose as another line of the prompt.
        lines = [f"{self.summary} (level {self.level})"]
        lines += [f"  {name} = {dumps(value)}" for name, value in self.arguments.items()]
        for name, value in self.details.items():
            heading = name.replace("_", " ").capitalize()
            if name in _LISTS_OF_LINES:
                lines += [f"{heading}:", *(f"  {line}" for line in value)]
            elif name != "arguments":
                lines.append(f"{heading}: {value if isinstance(value, str) else dumps(value)}")
        if any(need.by or need.people > 1 for need in self.needs):
            lines.insert(1, f"It needs {describe_missing(self.needs, [])}.")
        return list(map(printable, lines))


def _count_bytes(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _cut_to_fit(lines: list[str], room: int) -> list[str]:
    """The longest lines are cut first, and then the last ones go. Each cut says so."""

    def cut_at(length: int) -> list[str]:
        return [
            f"{line[:length]}… [{len(line) - length:,} more characters]" if len(line) > length + 30 else line
            for line in lines
        ]

    lengths = range(_SHORTEST_CUT, room + 1)
    cut = cut_at(lengths[max(bisect_right(lengths, room, key=lambda length: _count_bytes(cut_at(length))) - 1, 0)])
    kept = bisect_right(list(accumulate(len(line.encode()) + 1 for line in cut)), room)
    return cut if kept == len(cut) else [*cut[:kept], f"[{len(cut) - kept:,} more lines]"]


Approve = Callable[[Staged], bool | Decision | Awaitable[bool | Decision | None] | None]
"""Asks a person. True approves, False declines, None leaves the run waiting, and a Decision can say more."""


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
