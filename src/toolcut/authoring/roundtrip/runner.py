"""Sending each tool's cases, and judging what happens."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from toolcut.authoring.mock import scenario
from toolcut.authoring.roundtrip.arguments import EVERYTHING, REQUIRED_ONLY, build_arguments, build_context
from toolcut.authoring.roundtrip.comparing import ReplyChecker, changed_on_the_way
from toolcut.authoring.roundtrip.ids import Known, names_an_entity
from toolcut.authoring.roundtrip.outcome import Disagreement, Kind, ToolOutcome
from toolcut.authoring.sample import Sampler
from toolcut.catalog.groups import ACTION
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import Result
from toolcut.model.tool import READ, Tool
from toolcut.toolset import LoadedApi, Toolset
from toolcut.wire.protocols import codec_for

Sent = tuple[Operation, Request, Reply]
# These say something about the data or the credential, and nothing about the tool.
_INCONCLUSIVE = frozenset({"NOT_FOUND", "AUTH_FAILED", "PERMISSION_DENIED", "CONFLICT", "RATE_LIMITED"})
_SAYS_MISSING = re.compile(r"not (exist|found)|n't exist|no such", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    live: bool
    writes: bool
    seed: int
    values: Mapping[str, Any]
    context: Mapping[str, Any]
    on_request: Callable[[Operation, Request], object] | None
    sent: list[Sent] = field(default_factory=list)
    """What the running case has sent, with the replies."""

    def observe(self, operation: Operation, request: Request, reply: Reply) -> None:
        self.sent.append((operation, request, reply))


def units(tool: Tool) -> list[Tool]:
    """What is tested on its own: the tool, or each action of a group."""
    return list(tool.members.values()) if tool.is_group else [tool]


class Runner:
    """Tests the tools of one API, one at a time."""

    def __init__(self, toolset: Toolset, loaded: LoadedApi, tools: list[Tool], plan: Plan) -> None:
        self._toolset = toolset
        self._plan = plan
        self._sampler = Sampler(loaded.api.operations[0].definitions if loaded.api.operations else {})
        self._reads = loaded.catalog.with_settings(replace(loaded.settings, read_only=True)) if plan.live else None
        members = [member for tool in tools for member in tool.walk()]
        self._replies = ReplyChecker(loaded.api, [each.operation for each in members if each.operation])
        self._found, self._created = Known(is_for_writes=False), Known(is_for_writes=True)

    def is_write(self, tool: Tool) -> bool:
        """On a live server, that is all but what the protocol or the file calls a read."""
        return not self._reads.permits(tool) if self._reads else tool.level != READ

    async def test(self, tool: Tool) -> ToolOutcome:
        try:
            cases, context = list(self._cases(tool)), self._context(tool)
        except _Skip as reason:
            return ToolOutcome(tool.name, tool.operations, "skipped", str(reason))
        found: dict[tuple[str, str], Disagreement] = {}
        doubts, has_passed = [], False
        for case, arguments in cases:
            result, faults = await self._send(tool, arguments, context)
            for kind, message in faults:
                found.setdefault((kind, message), Disagreement(kind, case, message, arguments))
            has_passed |= not result.is_error
            if result.error:
                doubts.append(f"{result.error['code']}: {result.error['message']}")
            cursor = result.data.get("next_cursor") if isinstance(result.data, dict) else None
            if case == "required" and cursor and _takes_cursor(tool):
                cases.append(("next page", {**arguments, "cursor": cursor}))
        if found:
            return ToolOutcome(tool.name, tool.operations, "failed", disagreements=tuple(found.values()))
        if has_passed:
            return ToolOutcome(tool.name, tool.operations, "passed")
        return ToolOutcome(tool.name, tool.operations, "inconclusive", doubts[0])

    def _cases(self, tool: Tool) -> Iterator[tuple[str, dict[str, Any]]]:
        is_live_write = self._plan.live and self.is_write(tool)
        if is_live_write and not self._plan.writes:
            raise _Skip("it may write")
        if is_live_write and tool.runs_script:
            raise _Skip("a script chooses what it writes to, which may be what was there before")
        real = self._real_values(tool, is_live_write)
        # An example may name something that exists, and "creating" that again would pass it off as this run's own.
        least = build_arguments(tool, self._sampler, REQUIRED_ONLY, self._plan.seed, examples=not is_live_write) | real
        yield "required", least
        if is_live_write:
            return  # Made-up optional values could name real people and places, and each case leaves something behind.
        if (most := build_arguments(tool, self._sampler, EVERYTHING, self._plan.seed) | real) != least:
            yield "everything", most
        for number, example in enumerate(tool.settings.examples, 1):
            yield f"example {number}", example

    def _real_values(self, tool: Tool, is_live_write: bool) -> dict[str, Any]:
        real = {}
        for name, argument in tool.bindings.arguments.items():
            if name in self._plan.values:
                real[name] = self._plan.values[name]
            elif self._plan.live and names_an_entity(argument, self._sampler):
                # A write never goes to something that was there before this run.
                known = self._created if is_live_write else self._found
                if (value := known.value(tool, argument, self._sampler)) is not None:
                    real[name] = value
                elif is_live_write:
                    raise _Skip(f"this run created nothing for {name}, and no value was given")
        return real

    def _context(self, tool: Tool) -> dict[str, Any]:
        made_up = build_context(tool, self._sampler, self._plan.seed)
        if self._plan.live and (missing := made_up.keys() - self._plan.context.keys()):
            raise _Skip(f"it needs the context key '{min(missing)}'")
        return {**made_up, **self._plan.context}

    async def _send(
        self, tool: Tool, arguments: dict[str, Any], context: dict[str, Any]
    ) -> tuple[Result, list[tuple[Kind, str]]]:
        name, _, action = tool.name.partition(".")
        sent = self._plan.sent
        sent.clear()
        with scenario() as mock:
            given = {ACTION: action, **arguments} if action else arguments
            result = await self._toolset.call(name, given, context=context, approve=_yes, channel="toolcut test")
        faults: list[tuple[Kind, str]] = []
        for operation, request, reply in sent:
            faults += [("reply", fault) for fault in self._replies.faults(operation, reply)]
            if self._plan.on_request:
                self._plan.on_request(operation, request)
        if result.error:
            return result, [*faults, *self._failure(result.error, sent)]
        if tool.operation and mock.exchanges and mock.exchanges[0].values:
            first = mock.exchanges[0]
            if first.route != tool.operation.route:
                faults.append(("changed", f"the server took the request for {first.route}"))
            else:
                faults += [("changed", fault) for fault in changed_on_the_way(tool, arguments, first.values)]
        if self._plan.live and tool.operation and sent:
            self._learn(tool, sent[0])
        return result, faults

    def _failure(self, error: dict[str, Any], sent: list[Sent]) -> Iterator[tuple[Kind, str]]:
        code, status = error["code"], sent[-1][2].status if sent else None
        if code in _INCONCLUSIVE and (self._plan.live or (status and status < 300)):
            return
        if code == "SCRIPT_FAILED" and (status or 200) < 300 and "INVALID_ARGUMENT" not in error["message"]:
            return  # A script may rightly fail on made-up arguments and data.
        if self._plan.live and sent and _SAYS_MISSING.search(error["message"]):
            return  # Some servers answer a made-up name with 400 or 500.
        kind: Kind = "error"
        if code == "INVALID_ARGUMENT" or (status and 400 <= status < 500):
            kind = "refused" if sent else "unsendable"
        yield kind, f"HTTP {status}: {error['message']}" if status and status >= 300 else error["message"]

    def _learn(self, tool: Tool, sent: Sent) -> None:
        operation, _, reply = sent
        if reply.status < 300:
            data = codec_for(operation.protocol).decode(operation, reply).data
            is_new = self.is_write(tool) and (reply.status == 201 or "create" in tool.name.split("_"))
            self._found.learn(operation, data)
            if is_new and tool.level != READ:
                self._created.learn(operation, data)


class _Skip(Exception):
    """The reason why a tool is not sent."""


def _takes_cursor(tool: Tool) -> bool:
    return any(argument.is_option and argument.target == ("cursor",) for argument in tool.bindings.arguments.values())


async def _yes(_: object) -> bool:
    return True
