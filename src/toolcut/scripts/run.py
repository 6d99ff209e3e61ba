"""One pass of a script in the sandbox. The gate's Pass answers its calls."""

import asyncio
from functools import cache, partial
from importlib.resources import files
from typing import Any, NamedTuple

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.errors import did_you_mean
from toolcut.common.printable import shorten
from toolcut.model.message import Request
from toolcut.model.result import CallError
from toolcut.model.settings import Limits
from toolcut.model.tool import READ, Tool
from toolcut.runtime.call import Caller
from toolcut.runtime.plans.members import call_with_steps
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.permits import list_apis, meter_call, recall_permits
from toolcut.runtime.plans.records import Answer
from toolcut.runtime.plans.references import LEFT_OUT, UNKNOWN, Pending, Reference
from toolcut.runtime.plans.tool_driver import pin_saved_scripts
from toolcut.runtime.plans.wanted import Finish, Keys, Paused, PlanEnds, Stopped, Wanted
from toolcut.runtime.shaping.declared import declared_entity
from toolcut.runtime.steps import StepReply
from toolcut.scripts.answers import ScriptForm
from toolcut.scripts.hints import advise_on_failed_call, find_hint, outline_holder
from toolcut.scripts.names import find_tools, list_named_secrets
from toolcut.scripts.parse import parse_script
from toolcut.scripts.reach import Members, Reach, Tools
from toolcut.scripts.rewrite import Program, rewrite
from toolcut.scripts.sandbox import Finished, HostCall, NeedsValue, Raised, Sandbox, State, Waiting
from toolcut.scripts.signature import ARGUMENTS_OF_MAIN, add_call_of_main, parse_definitions
from toolcut.scripts.values import to_plain

_READS_AT_ONCE = 8
_LONGEST_ERROR = 700
_MEND_THE_FILE = "Check the arguments, or tell the user that this tool's script needs a fix."
# Data takes several times the size of its JSON, here and in the sandbox.
_BYTES_HELD_FOR_ONE_READ = 4


class _Asked(NamedTuple):
    """One call that the script waits for, before it is bound."""

    id: int
    name: str
    arguments: dict[str, Any]
    key: str
    line: int | None


async def run_saved_script(run: Pass, wanted: Wanted) -> StepReply:
    """Call the `main` of a saved script, within the pass of whatever called it. Raises CallError as a tool does."""
    call = wanted.call
    limits = run.apis.executor_of(call.tool).limits
    try:
        finish = await ScriptRun(Members(run.apis, call.tool.members), call.caller, limits, run, wanted).execute()
        value = await asyncio.to_thread(to_plain, finish.value, run.references)
    except ValueError as fault:
        raise CallError("SCRIPT_FAILED", f"{call.tool.name}: its answer {fault}.", _MEND_THE_FILE) from None
    except CallError as error:
        raise CallError(error.code, f"{call.tool.name}: {error.message}", _MEND_THE_FILE) from None
    printed = finish.printed.rstrip("\n")
    if value is None:
        return StepReply(printed or None)
    return StepReply(value, (f"It printed: {shorten(printed, _LONGEST_ERROR)}",) if printed else ())


class ScriptRun:
    """A script from its first line. `limits` are the toolset's, with the writes that all its APIs allow."""

    def __init__(self, tools: Tools, caller: Caller, limits: Limits, run: Pass, saved: Wanted | None = None) -> None:
        """`saved` is the call of a saved script. Without one, the script is that of the plan."""
        script = saved.call.tool.script if saved else None
        self._saved = saved
        self._code = script.code if script else run.plan.code
        self._around = (saved.call, *saved.around) if saved else ()
        self._reach = Reach(tools, caller, self._count_request)
        self._limits = limits
        self._pass = run
        self._references = run.references
        self._keys = Keys(f"{saved.key}/" if saved else "")
        self._printed = ""
        self._expects_writes = False
        self._joins_apis = False
        self._bytes_read = 0
        self._deadline = asyncio.get_running_loop().time() + limits.script_seconds
        self._form = ScriptForm(self._deadline)
        self._slots = asyncio.Semaphore(_READS_AT_ONCE)
        self._failed: dict[str, _Asked] = {}
        """By the error that the script was given."""
        self._premature: set[str] = set()
        """The errors of reads that may only have come before the write that makes their subject."""

    async def run(self) -> Finish:
        """Raises Paused."""
        try:
            return await self.execute()
        except PlanEnds:
            return Finish(is_open_ended=True)
        except Stopped as stop:
            return Finish(printed=self._printed, error=stop.error, is_final=stop.is_final)
        except CallError as error:
            return Finish(printed=self._printed, error=error)

    async def execute(self) -> Finish:
        """Raises CallError for the script's own failure, and whatever ends its pass."""
        plan = self._pass.plan
        # Two calls of one saved script must not draw the same numbers.
        sandbox = Sandbox(self._limits, plan.started_at, plan.nonce + (self._saved.key if self._saved else ""))
        try:
            program, prelude = self._prepare()
            state = await sandbox.start(prelude, program.code)
            while isinstance(state, Waiting):
                state = await sandbox.resume(await self._answer_all(state.calls))
            return await self._conclude(state, program, sandbox)
        finally:
            self._printed = sandbox.printed
            sandbox.close()

    def _prepare(self) -> tuple[Program, str]:
        """The script as the sandbox runs it, and what runs before it. Raises CallError."""
        run, saved, tools = self._pass, self._saved, self._reach.tools
        tree = parse_definitions(self._code) if saved else parse_script(self._code)
        used = find_tools(tree, tools.find_for_script, tools.explain_misuse)
        run.tally.has_run = True
        run.tally.secrets |= list_named_secrets(tree)
        pin_saved_scripts(run, used.values())
        recall_permits(run)
        # Within another script, a read may come after that one's planned writes.
        writes = self._expects_writes = run.has_unsent or any(tool.highest_level != READ for tool in used.values())
        self._joins_apis = saved is not None or len({each.api for tool in used.values() for each in tool.walk()}) > 1
        if not writes and not saved:
            run.sightings = None
        marks = f"_marks += [{self._references.start!r}, {self._references.end!r}]"
        functions = [f"{name} = _tool({name if saved else tool.name!r})" for name, tool in used.items()]
        if saved:
            add_call_of_main(tree)
            functions.append(f"{ARGUMENTS_OF_MAIN} = json.loads({jsontext.dumps(saved.call.values['body'])!r})")
        prelude = "\n".join([_read_prelude(), marks, *functions])
        return rewrite(tree, used, writes=writes), prelude

    async def _conclude(self, state: State, program: Program, sandbox: Sandbox) -> Finish:
        has_planned = self._pass.has_unsent
        if isinstance(state, Raised):
            if has_planned and ("_Pending" in state.message or state.message in self._premature):
                raise PlanEnds
            error = self._explain(state, program)
            if state.kind == "KeyError":
                hint = await outline_holder(state, self._code, program.find_line(state.line), sandbox)
                error = error.replace(remediation=hint or error.remediation)
            raise error
        if isinstance(state, NeedsValue) and has_planned:
            raise PlanEnds
        if not isinstance(state, Finished):
            raise _fail("The script used a name of the sandbox's own.")
        forgotten = await sandbox.evaluate("[name for name, count in _not_awaited.items() if count > 0]")
        if forgotten:
            raise _fail(
                f"A call of {str(forgotten[0])[:100]} was never awaited.", "Await each call of an async function."
            )
        return Finish(state.value, sandbox.printed)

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
        hint = advise_on_failed_call(raised.message) if wanted else find_hint(raised, self._limits)
        return CallError("SCRIPT_FAILED", f"Line {line}: {cause}" if line else cause, hint, details=details)

    async def _answer_all(self, calls: list[HostCall]) -> dict[int, Any]:
        """In the order of the calls, so that a replay goes alike. Neighbouring reads run side by side."""
        if not calls:
            raise _fail("The script waits for something that can never come.")
        answers: dict[int, Any] = {}
        reads: list[tuple[_Asked, Wanted]] = []
        for asked in map(self._read_call, calls):
            found = self._pass.recall(asked.key) or await self._bind(asked)
            if self._joins_apis:
                await self._meter(asked, found)
            if not isinstance(found, Wanted):
                answers[asked.id] = self._give(asked, found)
            elif found.call.writes or found.call.tool.runs_script:
                answers |= await self._read_all(reads)
                reads = []
                answers[asked.id] = self._give(asked, await self._write(found))
            else:
                reads.append((asked, found))
        return answers | await self._read_all(reads)

    async def _meter(self, asked: _Asked, found: Wanted | Answer | Pending) -> None:
        if isinstance(found, Wanted):
            await meter_call(self._pass, found)
        elif tool := self._reach.tools.find_selected(asked.name):  # An earlier pass has sent it, if any has.
            self._pass.outflow.sources |= list_apis(tool)

    def _read_call(self, call: HostCall) -> _Asked:
        try:
            name, by_position, by_name = to_plain(call.arguments, self._references)
            line = by_name.pop("_line", None)
            arguments = self._reach.name_arguments(str(name), by_position, by_name)
        except CallError as error:
            raise _fail(error.message) from None
        except (ValueError, TypeError, AttributeError):
            raise _fail("The arguments of a call are too large, or nested too deeply.") from None
        return _Asked(call.id, name, arguments, self._keys.make(name, arguments), line if type(line) is int else None)

    async def _bind(self, asked: _Asked) -> Wanted | Answer | Pending:
        """The call; or its refusal; or UNKNOWN for a read that refers to a planned write."""
        references, has_planned = self._references.find(asked.arguments), self._pass.has_unsent
        tool = self._reach.tools.find_selected(asked.name)
        if references and has_planned and tool and tool.level == READ:
            return LEFT_OUT if any(each.step == LEFT_OUT.step for each in references) else UNKNOWN
        try:
            self._check_references(references)
        except CallError as error:
            return Answer(error=f"{error.code}: {error.message}")
        try:
            arguments = self._references.fill(asked.arguments, str) if references else asked.arguments
            call = await self._reach.bind(asked.name, arguments, list(map(str, references)))
        except CallError as error:
            if references and has_planned and self._may_blame_references(asked, error):
                raise PlanEnds from None
            return Answer(error=f"{error.code}: {error.message}")
        self._pass.tally.note_secrets(call)
        return Wanted(
            name=asked.name,
            arguments=asked.arguments,
            key=asked.key,
            site=f"{self._saved.site} {self._saved.name} {asked.line}" if self._saved else str(asked.line),
            call=call,
            form=self._form,
            rebind=partial(self._reach.bind, asked.name),
            references=references,
            around=self._around,
        )

    def _check_references(self, references: list[Reference]) -> None:
        """Raises PlanEnds for one that only a sent write can fill, and CallError for a field that no result has."""
        planned = self._pass.planned
        if any(each.step == LEFT_OUT.step for each in references):
            return
        if all(each.path is not None and 0 < each.step <= len(planned) for each in references):
            for reference in references:
                _check_key(reference, planned[reference.step - 1].wanted)
        elif self._pass.has_unsent:
            raise PlanEnds

    def _may_blame_references(self, asked: _Asked, error: CallError) -> bool:
        """A stand-in passes every schema, but not a conversion such as that to a time, or to a gRPC number."""
        names = (name for name, value in asked.arguments.items() if self._references.find(value))
        return error.message.startswith(tuple(f"{name}{sign}" for name in names for sign in ": "))

    async def _read_all(self, reads: list[tuple[_Asked, Wanted]]) -> dict[int, Any]:
        if len(reads) <= 1:
            return {asked.id: await self._read(asked, wanted) for asked, wanted in reads}
        tasks = [asyncio.create_task(self._read(asked, wanted)) for asked, wanted in reads]
        try:
            return {asked.id: answer for (asked, _), answer in zip(reads, await asyncio.gather(*tasks), strict=True)}
        finally:
            for task in tasks:
                task.cancel()

    async def _read(self, asked: _Asked, wanted: Wanted) -> Any:
        async with self._slots:
            self._check_time()
            answer = await self._pass.read(wanted)
        if isinstance(answer, Pending):
            return self._give(asked, answer)
        if answer.failure:
            self._check_time()
            if answer.failure["code"] == "NOT_FOUND" and self._pass.planned_writes.name_what_is_read_by(wanted.call):
                self._premature.add(answer.error)
        self._bytes_read += len(jsontext.encode(answer))
        if self._bytes_read > self._limits.script_memory // _BYTES_HELD_FOR_ONE_READ:
            hint = "Filter with the tools' arguments, or give a limit."
            raise _fail("The script has read more than it may hold.", hint)
        return self._give(asked, answer)

    async def _write(self, wanted: Wanted) -> Answer | Pending:
        tool = wanted.call.tool
        if tool.runs_script:
            self._check_time()
        answer = await (call_with_steps(self._pass, wanted) if tool.has_steps else self._pass.write(wanted))
        if isinstance(answer, Pending) and not self._expects_writes:
            raise PlanEnds  # Only its arguments have made this a write, and the script is not prepared for a stand-in.
        if tool.has_steps and isinstance(answer, Answer) and wanted.key not in self._pass.journal:
            self._pass.note_extras(wanted.key, answer)
        return answer

    def _give(self, asked: _Asked, answer: Answer | Pending) -> tuple[str, Any, Any]:
        """As the prelude takes it."""
        if isinstance(answer, Pending):
            return "pending", answer.step, None
        if answer.error:
            self._failed[answer.error] = asked
            return "error", answer.error, None
        if self._joins_apis and (tool := self._reach.tools.find_selected(asked.name)) and tool.operation:
            self._pass.outflow.note_reply(tool.api, answer.data)
        return "value", answer.data, answer.beside

    def _count_request(self, tool: Tool, request: Request, is_check: bool) -> None:
        """A write may come with a read of its own, so that a job of many steps needs no higher limit."""
        if not is_check:
            self._pass.requests += 1
            if self._pass.requests > self._limits.script_requests + self._pass.write_count:
                message = f"A script may make at most {self._limits.script_requests:,} requests."
                raise _fail(message, "Filter with the tools' arguments, or split the work.")
        related = self._pass.apis.executor_of(tool).related
        # A step's own name is only an id within its composite.
        name = tool.name if tool.name in related.list_tool_names(tool) else related.name_step(tool)
        self._pass.tally.add(name, tool.api, request)

    def _check_time(self) -> None:
        if asyncio.get_running_loop().time() >= self._deadline:
            if self._pass.has_sent and not self._pass.planned:
                raise Paused
            raise _fail(f"A script may run for {self._limits.script_seconds:g} s.", "Do less, or use asyncio.gather.")


def _fail(message: str, hint: str | None = None) -> Stopped:
    return Stopped(CallError("SCRIPT_FAILED", message, hint))


def _check_key(reference: Reference, write: Wanted) -> None:
    """Raises CallError for a misspelt key of a result, which would otherwise show only after that write is sent."""
    tool, key = (write.outer.call if write.outer else write.call).tool, (reference.path or [0])[0]
    declared = declared_entity(tool, ())
    known = [*declared.keys(), *map(snake_case, declared.keys())]
    if isinstance(key, str) and key not in known and (hint := did_you_mean(key, known)):
        raise CallError("INVALID_ARGUMENT", f"The result of {tool.name} has no key {key}.{hint}")


@cache
def _read_prelude() -> str:
    return files(__package__).joinpath("prelude.py").read_text()
