"""What a composite call has done so far, so that a retry goes on from there."""

from collections.abc import Awaitable, Callable
from typing import Any

from toolcut.common import jsontext
from toolcut.model.result import CallError
from toolcut.model.tool import READ, Tool


class Journal:
    """The steps of one call, in order. A read is saved with the next write, so a replay takes the same branches."""

    def __init__(self, saved: bytes | None, save: Callable[[bytes], Awaitable[None]]) -> None:
        self._saved: dict[str, dict[str, Any]] = jsontext.decode(saved) if saved else {}
        self._steps = dict(self._saved)
        self._save = save
        self._position = 0

    @property
    def writes_done(self) -> list[str]:
        return [step["label"] for step in self._steps.values() if step["wrote"]]

    async def run(self, tool: Tool, run: Callable[[int], Awaitable[Any]]) -> Any:
        """The next step's reply: the saved one, or else what `run` gives for the step's position."""
        self._position += 1
        position, label = str(self._position), step_label(tool)
        if earlier := self._saved.get(position):
            if earlier["label"] != label:
                raise CallError("CONFLICT", "This retry takes other steps than the first try, so it was stopped.")
            return earlier["data"]
        data = await run(self._position)
        self._steps[position] = {"label": label, "wrote": tool.level != READ, "data": data}
        if tool.level != READ:
            await self._save(jsontext.encode(self._steps))
        return data


def step_label(tool: Tool) -> str:
    return f"{tool.name} ({tool.operations[0]})"
