"""Running a composite tool or a Python tool: several operations under one approval."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from toolcut.common.errors import did_you_mean
from toolcut.common.jsontext import dumps
from toolcut.common.paths import Terms, key_shown_as
from toolcut.model.result import CallError
from toolcut.model.settings.tools import StepSettings
from toolcut.model.tool import RunFunction, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.journal import Journal, step_label


class StepReply(NamedTuple):
    """A whole reply with wire names, or for a list every item."""

    data: Any
    warnings: tuple[Any, ...] = ()


SendStep = Callable[[Call, dict[str, Any], int], Awaitable[StepReply]]
"""Binds a step's arguments and sends it, unless they put it above the level at which its tool was gated."""

_MOST_REPEATS = 100


class StepRunner:
    """The steps of one call. It is the Invocation that a Python tool gets."""

    def __init__(self, call: Call, send: SendStep, journal: Journal | None, terms: Terms) -> None:
        self._call = call
        self._send = send
        self._journal = journal
        self._terms = terms
        self._warnings: dict[Any, None] = {}

    @property
    def context(self) -> Mapping[str, Any]:
        return self._call.caller.context

    async def run(self) -> StepReply:
        """The tool's data, before projection. Raises CallError."""
        action, arguments = self._call.tool.action, self._call.values["body"]
        if isinstance(action, RunFunction):
            data = await self._run_function(action, arguments)
        else:
            data = await self._run_chain(_Scope(arguments, self._terms))
        return StepReply(data, tuple(self._warnings))

    async def run_step(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        parent = self._call

        async def send(position: int) -> Any:
            key = f"{parent.write_key}:{position}" if parent.write_key else None
            step = Call(
                tool,
                parent.caller,
                parent.credentials,
                parent.owner,
                deadline=parent.deadline,
                write_key=key,
                keyed_at=parent.keyed_at,
            )
            try:
                reply = await self._send(step, arguments, parent.level)
            except CallError as error:
                raise error.with_details(failed_step=step_label(tool)) from None
            self._warnings.update(dict.fromkeys(f"{step_label(tool)}: {each}" for each in reply.warnings))
            return reply.data

        return await (self._journal.run(tool, send) if self._journal else send(0))

    async def _run_function(self, action: RunFunction, arguments: dict[str, Any]) -> Any:
        call = self._call
        try:
            async with asyncio.timeout_at(call.deadline + 1):  # A step's own timeout says more, so it goes first.
                data = await action.run(arguments, self)
        except TimeoutError:
            raise CallError("OUTCOME_UNKNOWN" if call.writes else "TIMEOUT", "The tool ran out of time.") from None
        return call.credentials.redactor.value(data)

    async def _run_chain(self, scope: "_Scope") -> Any:
        settings, last = self._call.tool.settings, None
        for step, (name, tool) in zip(settings.steps, self._call.tool.members.items(), strict=True):
            if step.when and not scope.holds(step.when):
                scope.names[name] = None
                continue
            if step.for_each:
                items = scope.list_items(step.for_each)
                last = [await self.run_step(tool, scope.step_arguments(step, item=item)) for item in items]
            else:
                last = await self.run_step(tool, scope.step_arguments(step))
            scope.names[name] = last
            for condition, message in step.expect.items():
                if not scope.holds(condition):
                    raise CallError("CONFLICT", message, "Tell the user, or change the arguments.")
        return scope.evaluate(settings.result) if settings.result else last


class _Scope:
    """What the expressions of a chain can read: `args`, and the reply of each earlier step by its id."""

    def __init__(self, arguments: dict[str, Any], terms: Terms) -> None:
        self.names: dict[str, Any] = {"args": arguments}
        self._terms = terms

    def evaluate(self, expression: str, **more_names: Any) -> Any:
        from toolcut.common.expressions import LookupFailed, evaluate

        try:
            return evaluate(expression, {**self.names, **more_names}, find_key=self._find_key)
        except LookupFailed as failure:
            raise _explain_lookup(failure.key, failure.wanted, failure.matches, failure.known) from None
        except ValueError as error:
            message = f"The tool's expression {expression} cannot be read: {error}."
            raise CallError(
                "UPSTREAM_ERROR", message, "Tell the user that this tool's definition needs a fix."
            ) from None

    def holds(self, condition: str) -> bool:
        return bool(self.evaluate(f"!!({condition})"))

    def list_items(self, expression: str) -> list[Any]:
        items = self.evaluate(expression) or []
        if not isinstance(items, list) or len(items) > _MOST_REPEATS:
            message = f"A step repeats over {expression}, which must list at most {_MOST_REPEATS} items."
            raise CallError("INVALID_ARGUMENT", message)
        return items

    def step_arguments(self, step: StepSettings, **more_names: Any) -> dict[str, Any]:
        computed = {name: self.evaluate(expression, **more_names) for name, expression in step.arguments.items()}
        # JMESPath gives null for what is missing, which must not clear a field.
        return {**step.values, **{name: value for name, value in computed.items() if value is not None}}

    def _find_key(self, holder: dict[str, Any], name: str) -> str | None:
        """These values reach writes, so no near miss counts: an argument has one name, and a reply's key two."""
        return None if holder is self.names["args"] else key_shown_as(holder, name, self._terms)


def _explain_lookup(key: str, wanted: Any, matches: int, known: list[Any]) -> CallError:
    if matches:
        return CallError("CONFLICT", f"{matches} items have the {key} {dumps(wanted)}.", "Ask the user which.")
    values = list(map(str, known))
    message = f"Nothing has the {key} {dumps(wanted)}.{did_you_mean(str(wanted), values)}"
    return CallError("NOT_FOUND", message, "Use one of the known values.", details={"known": values[:50]})
