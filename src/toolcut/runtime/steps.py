"""The steps of a composite tool or a Python tool. Whoever runs one says how each step is sent."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple

from toolcut.common.errors import did_you_mean
from toolcut.common.jsontext import dumps
from toolcut.common.paths import Terms, key_shown_as
from toolcut.model.result import CallError
from toolcut.model.settings.tools import StepSettings
from toolcut.model.tool import READ, Invocation, RunFunction, Tool
from toolcut.runtime.call import Call

_MOST_REPEATS = 100


class StepReply(NamedTuple):
    """A whole reply with wire names, or for a list every item."""

    data: Any
    warnings: tuple[Any, ...] = ()


class Link(NamedTuple):
    """One entry of a composite tool's `steps`."""

    name: str
    settings: StepSettings
    tool: Tool


def step_label(tool: Tool) -> str:
    return f"{tool.name} ({tool.operations[0]})" if tool.operation else tool.name


def is_empty(value: Any) -> bool:
    """Whether a value that one write gives another would leave an input out, or match anything."""
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


async def run_function(call: Call, action: RunFunction, invocation: Invocation) -> Any:
    """A Python tool's data, before projection. Raises CallError."""
    try:
        async with asyncio.timeout_at(call.deadline + 1):  # A step's own timeout says more, so it goes first.
            data = await action.run(call.values["body"], invocation)
    except TimeoutError:
        raise CallError("OUTCOME_UNKNOWN" if call.writes else "TIMEOUT", "The tool ran out of time.") from None
    return call.credentials.redactor.value(data)


class Chain:
    """One call of a composite tool. Its methods raise CallError."""

    def __init__(self, tool: Tool, arguments: dict[str, Any], terms: Terms) -> None:
        steps = zip(tool.settings.steps, tool.members.items(), strict=True)
        self.links = [Link(name, settings, member) for settings, (name, member) in steps]
        self.names: dict[str, Any] = {"args": arguments}
        """What its expressions can read: `args`, and the reply of each earlier step by its id."""
        self._result = tool.settings.result
        self._terms = terms
        self._last: Any = None
        self._written: set[str] = set()

    async def run(self, invocation: Invocation, start: int = 0) -> Any:
        """The tool's data, before projection."""
        for link in self.links[start:]:
            await self.run_link(link, self.list_calls(link), invocation)
        return self.compute_result()

    def list_calls(self, link: Link) -> list[dict[str, Any]] | None:
        """The arguments for each call of a step. None if the step is skipped."""
        step = link.settings
        if step.when and not self.holds(step.when):
            return None
        if not step.for_each:
            return [self._compute_arguments(link, {})]
        items = self.evaluate(step.for_each) or []
        if not isinstance(items, list) or len(items) > _MOST_REPEATS:
            message = f"A step repeats over {step.for_each}, which must list at most {_MOST_REPEATS} items."
            raise CallError("INVALID_ARGUMENT", message)
        return [self._compute_arguments(link, {"item": item}) for item in items]

    async def run_link(self, link: Link, calls: list[dict[str, Any]] | None, invocation: Invocation) -> None:
        if calls is None:
            self.names[link.name] = None
            return
        replies = [await invocation.run_step(link.tool, arguments) for arguments in calls]
        self.names[link.name] = self._last = replies if link.settings.for_each else replies[0]
        if link.tool.level != READ:
            self._written.add(link.name)
        for condition, message in link.settings.expect.items():
            if not self.meets(condition):
                raise CallError("CONFLICT", message, "Tell the user, or change the arguments.")

    def compute_result(self) -> Any:
        return self.evaluate(self._result) if self._result else self._last

    def meets(self, expectation: str) -> bool:
        return self.holds(expectation)

    def holds(self, condition: str) -> bool:
        return bool(self.evaluate(f"!!({condition})"))

    def compute_argument(self, expression: str, more_names: Mapping[str, Any]) -> Any:
        return self.evaluate(expression, more_names)

    def evaluate(self, expression: str, more_names: Mapping[str, Any] | None = None) -> Any:
        from toolcut.common.expressions import LookupFailed, evaluate

        try:
            return evaluate(expression, {**self.names, **(more_names or {})}, find_key=self._find_key)
        except LookupFailed as failure:
            raise _explain_lookup(failure.key, failure.wanted, failure.matches, failure.known) from None
        except ValueError as error:
            message = f"The tool's expression {expression} cannot be read: {error}."
            raise CallError(
                "UPSTREAM_ERROR", message, "Tell the user that this tool's definition needs a fix."
            ) from None

    def _compute_arguments(self, link: Link, more_names: Mapping[str, Any]) -> dict[str, Any]:
        arguments = dict(link.settings.values)
        for name, expression in link.settings.arguments.items():
            value = self.compute_argument(expression, more_names)
            if link.tool.level != READ and is_empty(value) and self._comes_from_write(expression, link):
                message = f"{step_label(link.tool)} was not sent: {expression}, which is its {name}, is empty."
                raise CallError("CONFLICT", message, "Read the current state, and tell the user.")
            if value is not None:  # JMESPath gives null for what is missing, which must not clear a field.
                arguments[name] = value
        return arguments

    def _comes_from_write(self, expression: str, link: Link) -> bool:
        from toolcut.common.expressions import parse, roots_in

        roots = roots_in(parse(expression))
        if "item" in roots and link.settings.for_each:
            roots += roots_in(parse(link.settings.for_each))
        return not self._written.isdisjoint(roots)

    def _find_key(self, holder: dict[str, Any], name: str) -> str | None:
        """These values reach writes, so no near miss counts: an argument has one name, and a reply's key two."""
        return None if holder is self.names["args"] else key_shown_as(holder, name, self._terms)


def _explain_lookup(key: str, wanted: Any, matches: int, known: list[Any]) -> CallError:
    if matches:
        return CallError("CONFLICT", f"{matches} items have the {key} {dumps(wanted)}.", "Ask the user which.")
    values = list(map(str, known))
    message = f"Nothing has the {key} {dumps(wanted)}.{did_you_mean(str(wanted), values)}"
    return CallError("NOT_FOUND", message, "Use one of the known values.", details={"known": values[:50]})
