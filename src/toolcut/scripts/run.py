"""One run of a script: its reads are real, its approved writes are sent, and any other write is only planned."""

import asyncio
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.printable import shorten
from toolcut.model.result import CallError
from toolcut.model.settings import Limits
from toolcut.model.tool import READ
from toolcut.runtime.call import Call, Caller
from toolcut.runtime.failures import as_call_error
from toolcut.scripts.answers import answer_with, answer_with_error, answer_with_refusal
from toolcut.scripts.hints import find_hint
from toolcut.scripts.missing_key import outline_holder
from toolcut.scripts.names import find_tools
from toolcut.scripts.parse import parse_script
from toolcut.scripts.planning import Planned, check_reference, plan_write
from toolcut.scripts.reach import Reach, Tools
from toolcut.scripts.records import Answer, Journal, Plan, count_writes
from toolcut.scripts.related import names_what_it_makes, reads_back
from toolcut.scripts.rewrite import Program, rewrite
from toolcut.scripts.sandbox import Finished, HostCall, NeedsValue, Raised, Sandbox, State, Waiting
from toolcut.scripts.stops import Paused, PlanEnds, Stopped, fail
from toolcut.scripts.values import Reference, References

_READS_AT_ONCE = 8
_LONGEST_ERROR = 700
# Data takes several times the size of its JSON, here and in the sandbox.
_BYTES_HELD_FOR_ONE_READ = 4
# As the prelude takes them: a value that only the real writes can give.
_UNKNOWN = ("pending", 0, None)


class Approved(Protocol):
    """The writes that a person has agreed to."""

    def expects(self, call: Call, name: str, arguments: dict[str, Any]) -> bool:
        """Whether this is exactly the next one."""
        ...

    async def send(self, call: Call, key: str, journal: Journal, *, is_late: bool) -> Answer:
        """Send the next one, and record it under `key`. Raises Stopped or Paused."""
        ...


class Outcome(Struct, frozen=True):
    """How a run ended: with an `error`, with writes that are `planned`, or else with its `value`."""

    journal: Journal
    printed: str = ""
    value: Any = None
    error: CallError | None = None
    planned: list[Planned] = []
    is_open_ended: bool = False
    """Whether the script goes on after the planned writes in a way that could not be foreseen."""


class _Wanted(NamedTuple):
    """One call that the script waits for."""

    id: int
    name: str
    arguments: dict[str, Any]
    key: str
    line: int | None


class ScriptRun:
    """A run from the first line. What the plan's journal holds is answered from there, so that it goes as before."""

    def __init__(
        self, tools: Tools, caller: Caller, limits: Limits, plan: Plan, approved: Approved | None = None
    ) -> None:
        self._reach = Reach(tools, caller, self._count_request)
        self._limits = limits
        self._plan = plan
        self._approved = approved
        self._references = References(plan.nonce)
        self._journal = dict(plan.journal)
        self._made: Counter[str] = Counter()
        self._planned: list[Planned] = []
        self._requests = 0
        self._bytes_read = 0
        self._deadline = asyncio.get_running_loop().time() + limits.script_seconds
        self._slots = asyncio.Semaphore(_READS_AT_ONCE)
        self._failed: dict[str, _Wanted] = {}
        """By the error that the script was given."""
        self._premature: set[str] = set()
        """The errors of reads that may only have come before the write that makes their subject."""

    async def run(self) -> Outcome:
        sandbox = Sandbox(self._limits, self._plan.started_at, self._plan.nonce)
        try:
            program, prelude = self._prepare()
            state = await sandbox.start(prelude, program.code)
            while isinstance(state, Waiting):
                state = await sandbox.resume(await self._answer_all(state.calls))
            return await self._conclude(state, program, sandbox)
        except PlanEnds:
            return Outcome(self._journal, planned=self._planned, is_open_ended=True)
        except Stopped as stop:
            return Outcome(self._journal, sandbox.printed, error=stop.error)
        except CallError as error:
            return Outcome(self._journal, error=error)
        finally:
            sandbox.close()

    def _prepare(self) -> tuple[Program, str]:
        """The script as the sandbox runs it, and what runs before it. Raises CallError."""
        tree, tools = parse_script(self._plan.code), self._reach.tools
        used = find_tools(tree, tools.find_for_script, tools.explain_misuse)
        writes = any(tool.highest_level != READ for tool in used.values())
        marks = f"_REFERENCE_START, _REFERENCE_END = {self._references.start!r}, {self._references.end!r}"
        functions = [f"{name} = _tool({tool.name!r})" for name, tool in used.items()]
        prelude = "\n".join([_read_prelude(), marks, *functions])
        return rewrite(tree, used, writes=writes), prelude

    async def _conclude(self, state: State, program: Program, sandbox: Sandbox) -> Outcome:
        if isinstance(state, Raised):
            if self._planned and ("_Pending" in state.message or state.message in self._premature):
                raise PlanEnds
            error = self._explain(state, program)
            if state.kind == "KeyError":
                hint = await outline_holder(state, self._plan.code, program.find_line(state.line), sandbox)
                error = error.replace(remediation=hint or error.remediation)
            raise Stopped(error)
        if isinstance(state, NeedsValue) and self._planned:
            raise PlanEnds
        if not isinstance(state, Finished):
            raise fail("The script used a name of the sandbox's own.")
        forgotten = await sandbox.evaluate("[name for name, count in _not_awaited.items() if count > 0]")
        if forgotten:
            raise fail(f"A call of {str(forgotten[0])[:100]} was never awaited.", "Await each call of a tool.")
        if self._planned:
            return Outcome(self._journal, planned=self._planned)
        try:
            return Outcome(
                self._journal, sandbox.printed, await asyncio.to_thread(self._references.to_plain, state.value)
            )
        except ValueError as error:
            raise fail(f"The script's answer {error}.", "Return less.") from None

    def _explain(self, raised: Raised, program: Program) -> CallError:
        wanted = self._failed.get(raised.message)
        line = (wanted and wanted.line) or program.find_line(raised.line)
        cause = f"{wanted.name if wanted else raised.kind}: {shorten(raised.message, _LONGEST_ERROR)}"
        details = None
        if (
            wanted
            and raised.message.startswith("INVALID_ARGUMENT")
            and (tool := self._reach.tools.find_selected(wanted.name))
        ):
            details = {"signatures": self._reach.tools.explain_misuse([tool], [])}
        hint = None if wanted else find_hint(raised, self._limits)
        return CallError("SCRIPT_FAILED", f"Line {line}: {cause}" if line else cause, hint, details=details)

    async def _answer_all(self, calls: list[HostCall]) -> dict[int, Any]:
        """In the order of the calls, so that a replay goes alike. Neighbouring reads run side by side."""
        if not calls:
            raise fail("The script waits for something that can never come.")
        answers: dict[int, Any] = {}
        reads: list[tuple[_Wanted, Call]] = []
        for wanted in map(self._read_call, calls):
            found = self._journal.get(wanted.key) or await self._bind(wanted)
            if isinstance(found, Answer):
                answers[wanted.id] = self._give(wanted, found)
            elif found is None:
                answers[wanted.id] = _UNKNOWN
            elif found.writes:
                answers |= await self._read_all(reads)
                reads = []
                answers[wanted.id] = await self._write(wanted, found)
            else:
                reads.append((wanted, found))
        return answers | await self._read_all(reads)

    def _read_call(self, call: HostCall) -> _Wanted:
        try:
            name, by_position, by_name = self._references.to_plain(call.arguments)
            line = by_name.pop("_line", None)
            arguments = self._reach.name_arguments(str(name), by_position, by_name)
        except CallError as error:
            raise fail(error.message) from None
        except (ValueError, TypeError, AttributeError):
            raise fail("The arguments of a call are too large, or nested too deeply.") from None
        same = jsontext.digest(name, arguments)
        self._made[same] += 1
        return _Wanted(call.id, name, arguments, f"{same[:24]}:{self._made[same]}", line if type(line) is int else None)

    async def _bind(self, wanted: _Wanted) -> Call | Answer | None:
        """The call; or its refusal; or None for a read whose answer depends on a planned write."""
        references = self._references.find(wanted.arguments)
        tool = self._reach.tools.find_selected(wanted.name)
        if references and self._planned and tool and tool.level == READ:
            return None
        try:
            self._check_references(references)
        except CallError as error:
            return answer_with_refusal(error)
        try:
            arguments = self._references.fill(wanted.arguments, str) if references else wanted.arguments
            call = await self._reach.bind(wanted.name, arguments, list(map(str, references)))
        except CallError as error:
            if references and self._planned and self._may_blame_references(wanted, error):
                raise PlanEnds from None
            return answer_with_refusal(error)
        is_unknown = references or any(reads_back(call, each.call) for each in self._planned)
        return None if is_unknown and not call.writes else call

    def _check_references(self, references: list[Reference]) -> None:
        """Raises PlanEnds for one that only a sent write can fill, and CallError for a field that no result has."""
        if all(each.path is not None and 0 < each.step <= len(self._planned) for each in references):
            for reference in references:
                check_reference(reference, self._planned)
        elif self._planned:
            raise PlanEnds

    def _may_blame_references(self, wanted: _Wanted, error: CallError) -> bool:
        """A stand-in passes every schema, but not a conversion such as that to a time, or to a gRPC number."""
        names = (name for name, value in wanted.arguments.items() if self._references.find(value))
        return error.message.startswith(tuple(f"{name}{sign}" for name in names for sign in ": "))

    async def _read_all(self, reads: list[tuple[_Wanted, Call]]) -> dict[int, Any]:
        if len(reads) <= 1:
            return {wanted.id: await self._read(wanted, call) for wanted, call in reads}
        tasks = [asyncio.create_task(self._read(wanted, call)) for wanted, call in reads]
        try:
            return {wanted.id: answer for (wanted, _), answer in zip(reads, await asyncio.gather(*tasks), strict=True)}
        finally:
            for task in tasks:
                task.cancel()

    async def _read(self, wanted: _Wanted, call: Call) -> Any:
        executor = self._reach.tools.executor_of(call.tool)
        async with self._slots:
            self._check_time()
            try:
                answer = answer_with(call, await executor.whole.read(call, self._deadline))
            except Exception as error:
                self._check_time()
                answer = answer_with_error(executor, call, as_call_error(call, error))
        self._bytes_read += len(jsontext.encode(answer))
        if self._bytes_read > self._limits.script_memory // _BYTES_HELD_FOR_ONE_READ:
            raise fail(
                "The script has read more than it may hold.", "Filter with the tools' arguments, or give a limit."
            )
        if not self._planned:
            self._journal[wanted.key] = answer  # A read after an unsent write is made again once that is sent.
        elif answer.error.startswith("NOT_FOUND") and any(
            names_what_it_makes(call, each.call) for each in self._planned
        ):
            self._premature.add(answer.error)
        return self._give(wanted, answer)

    async def _write(self, wanted: _Wanted, call: Call) -> Any:
        if not self._planned and self._approved and self._approved.expects(call, wanted.name, wanted.arguments):
            is_late = asyncio.get_running_loop().time() > self._deadline
            uncounted = replace(call, caller=replace(call.caller, on_request=None))  # No limit stops a write half-way.
            answer = await self._approved.send(uncounted, wanted.key, self._journal, is_late=is_late)
            self._journal[wanted.key] = answer
            return self._give(wanted, answer)
        most = self._limits.script_writes
        if len(self._planned) + sum(count_writes(self._journal).values()) >= most:
            raise fail(f"A script may make at most {most} writes.", "Split the work, and run it in parts.")
        has_references = bool(self._references.find(wanted.arguments))
        self._planned.append(plan_write(wanted.name, wanted.arguments, call, has_references, self._planned))
        return "pending", len(self._planned), None

    def _give(self, wanted: _Wanted, answer: Answer) -> tuple[str, Any, Any]:
        if answer.error:
            self._failed[answer.error] = wanted
            return "error", answer.error, None
        return "value", answer.data, answer.beside

    def _count_request(self) -> None:
        self._requests += 1
        if self._requests > self._limits.script_requests:
            message = f"A script may make at most {self._limits.script_requests:,} requests."
            raise fail(message, "Filter with the tools' arguments, or split the work.")

    def _check_time(self) -> None:
        if asyncio.get_running_loop().time() >= self._deadline:
            if self._approved and not self._planned and count_writes(self._journal) != count_writes(self._plan.journal):
                raise Paused
            raise fail(f"A script may run for {self._limits.script_seconds:g} s.", "Do less, or use asyncio.gather.")


@cache
def _read_prelude() -> str:
    return files(__package__).joinpath("prelude.py").read_text()
