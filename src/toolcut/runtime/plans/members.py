"""Calls of tools with steps. A saved script or a chain is planned as far as it can be, and a function not at all."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

from msgspec.structs import replace

from toolcut.common.expressions import parse, read_path, roots_in
from toolcut.model.message import Payload
from toolcut.model.result import CallError
from toolcut.model.tool import READ, RunFunction, SavedScript, Tool
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.applying import ApplyingPass
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.permits import ask_to_go_on, meter_call
from toolcut.runtime.plans.records import Answer
from toolcut.runtime.plans.references import LEFT_OUT, UNKNOWN, Pending, References
from toolcut.runtime.plans.sightings import Sightings
from toolcut.runtime.plans.wanted import Keys, Outer, Paused, PlanEnds, Stopped, Wanted
from toolcut.runtime.records import PageRequest
from toolcut.runtime.steps import Chain, StepReply, run_function, step_label
from toolcut.runtime.whole import NoteReply

# How long a retry's new write waits for the function's other tasks to come to the writes that are done.
_SECONDS_TO_CATCH_UP, _POLL_SECONDS = 1.0, 0.01


class RawForm:
    """The Form for a tool's own steps, whose author sees each reply as the API gave it."""

    async def read(self, executor: Executor, call: Call, note: NoteReply | None) -> Answer:
        return _as_answer(await executor.whole.read_step(call, note), call)

    async def finish(self, executor: Executor, call: Call, request: PageRequest, payload: Payload) -> Answer:
        return _as_answer(await executor.whole.finish_step(call, request, payload), call)

    async def conclude(self, executor: Executor, call: Call, reply: StepReply) -> Answer:
        return Answer(reply.data, warnings=list(map(str, reply.warnings)))

    def explain(self, executor: Executor, call: Call, error: CallError) -> Answer:
        failure = executor.explain(call, error).error or {}
        return Answer(error=f"{failure['code']}: {failure['message']}", failure=failure)


def _as_answer(reply: StepReply, step: Call) -> Answer:
    return Answer(reply.data, warnings=[f"{step_label(step.tool)}: {each}" for each in reply.warnings])


class _Unforeseen(Exception):
    """The chain can go on only with the real result of a planned write."""


async def call_with_steps(run: Pass, wanted: Wanted) -> Answer | Pending:
    """Make a call of a tool with steps that writes, or that runs a saved script."""
    call, executor = wanted.call, run.apis.executor_of(wanted.call.tool)
    only_reads = all(member.level == READ for member in call.tool.members.values())
    is_gated_for_its_reads = call.tool.runs_script and only_reads and call.writes
    if is_gated_for_its_reads and not await ask_to_go_on(run, replace(wanted, key=f"{wanted.key} start")):
        return UNKNOWN
    if call.tool.script:
        return await _run_script(run, wanted, call.tool.script)
    wanted = replace(wanted, outer=Outer(call, wanted.key))
    whole = replace(wanted, run_unplanned=partial(_run_unplanned, wanted, None, 0))
    may_go_whole = not call.tool.runs_script
    if may_go_whole and (isinstance(call.tool.action, RunFunction) or only_reads or run.expects(whole)):
        return await run.write(whole)
    steps = _PlannedSteps(run, wanted)
    try:
        outcome = await _run_chain(run, wanted, steps)
    except CallError as error:
        return wanted.form.explain(executor, call, steps.add_what_was_done(error))
    if not isinstance(outcome, StepReply):
        return outcome
    if may_go_whole and not steps.has_written and call.tool.settings.level:
        return await run.write(whole)  # Its author has gated it, and perhaps for what it reads.
    answer = await wanted.form.conclude(executor, call, outcome)
    if steps.has_written:
        run.note_result(answer)
    return answer


async def _run_script(run: Pass, wanted: Wanted, script: SavedScript) -> Answer | Pending:
    call, executor = wanted.call, run.apis.executor_of(wanted.call.tool)
    if wanted.needs:  # It may compute with its arguments, so no reference can stand in for one.
        if LEFT_OUT.step in wanted.needs:
            return LEFT_OUT
        raise PlanEnds
    try:
        reply: StepReply = await script.run(run, wanted)
    except CallError as error:
        return wanted.form.explain(executor, call, error)
    return UNKNOWN if run.references.find(reply.data) else await wanted.form.conclude(executor, call, reply)


async def _run_chain(run: Pass, wanted: Wanted, steps: "_PlannedSteps") -> StepReply | Answer | Pending:
    call = wanted.call
    chain = _PlannedChain(call.tool, _with_references(wanted), run.apis.executor_of(call.tool), run.references)
    for index, link in enumerate(chain.links):
        rest = replace(wanted, name=f"{wanted.name}@{index}", key=f"{wanted.key}@{index}", follows=list(steps.pending))
        rest = replace(rest, run_unplanned=partial(_run_unplanned, rest, chain, index))
        if run.expects(rest):
            return await run.write(rest)
        try:
            calls = chain.list_calls(link)
            await steps.check_references(link.tool, calls or [])
        except _Unforeseen:
            if call.tool.runs_script:  # A script must not write where nobody has seen its plan.
                raise PlanEnds from None
            if any(each.tool.level != READ for each in chain.links[index:]):
                return await run.write(rest)
            return steps.result_to_come
        await chain.run_link(link, calls, steps)
    if steps.pending or steps.has_unknown_reads:
        return steps.result_to_come
    return StepReply(deepcopy(chain.compute_result()), tuple(steps.warnings))


async def _run_unplanned(wanted: Wanted, chain: Chain | None, start: int, run: ApplyingPass, call: Call) -> Answer:
    """Run a function, or a chain from its step `start`, under the claim of the step that stands for that."""
    executor, action = run.apis.executor_of(call.tool), call.tool.action
    steps = _AppendedSteps(run, replace(wanted, call=call))
    try:
        if isinstance(action, RunFunction):
            data = await run_function(call, action, steps)
        else:
            data = await (chain or Chain(call.tool, call.values["body"], executor.settings.terms)).run(steps, start)
    except CallError as error:
        raise steps.add_what_was_done(error) from None
    return await wanted.form.conclude(executor, call, StepReply(deepcopy(data), tuple(steps.warnings)))


def _with_references(wanted: Wanted) -> dict[str, Any]:
    """A composite call's arguments, with a script's references in place of the texts that stood in for them."""
    values, declared = dict(wanted.call.values["body"]), wanted.call.tool.bindings.arguments
    stand_ins = [str(each) for each in wanted.references]
    for name, given in wanted.arguments.items() if stand_ins else ():
        if name in declared and any(each in str(wanted.call.arguments.get(name)) for each in stand_ins):
            values[declared[name].target[-1]] = given
    return values


class _PlannedChain(Chain):
    """A chain some of whose replies are still to come. A plain path into one becomes a reference."""

    def __init__(self, tool: Tool, arguments: dict[str, Any], executor: Executor, references: References) -> None:
        super().__init__(tool, arguments, executor.settings.terms)
        self._references = references
        self._waits_for_script = bool(references.find(arguments))

    def compute_argument(self, expression: str, more_names: Mapping[str, Any]) -> Any:
        path = read_path(parse(expression))
        if path is None:
            return self.evaluate(expression, more_names)
        holder = self.names.get(str(path[0]))
        if isinstance(holder, Pending) and holder.step:
            return self._references.as_text(holder.step, path[1:])
        is_passed_on = path[0] == "args" and len(path) == 2
        return super().evaluate(expression, more_names) if is_passed_on else self.evaluate(expression, more_names)

    def meets(self, expectation: str) -> bool:
        with suppress(_Unforeseen):  # It is tested once the step has been sent.
            return self.holds(expectation)
        return True

    def evaluate(self, expression: str, more_names: Mapping[str, Any] | None = None) -> Any:
        for root in roots_in(parse(expression)):
            value = self.names.get(root)
            is_to_come = isinstance(value, Pending) or (type(value) is list and Pending in map(type, value))
            if is_to_come or (root == "args" and self._waits_for_script):
                raise _Unforeseen
        return super().evaluate(expression, more_names)


class _Steps:
    """The Invocation for the steps of one call."""

    def __init__(self, run: Pass, outer: Wanted) -> None:
        self._pass = run
        self._outer = outer
        self._executor = run.apis.executor_of(outer.call.tool)
        self._keys = Keys(f"{outer.key}/")
        self._done: list[str] = []
        self.warnings: dict[str, None] = {}

    @property
    def context(self) -> Mapping[str, Any]:
        return self._outer.call.caller.context

    def add_what_was_done(self, error: CallError) -> CallError:
        return error.with_details(steps_done=self._done) if self._done else error

    async def _bind(self, outer: Call, tool: Tool, arguments: dict[str, Any]) -> Call:
        references = self._pass.references
        stand_ins = list(map(str, references.find(arguments)))
        filled = references.fill(arguments, str) if stand_ins else arguments
        return (await self._executor.whole.bind_step(outer, tool, filled, stand_ins))[1]

    async def _want(self, outer: Call, tool: Tool, arguments: dict[str, Any]) -> Wanted:
        name = f"{outer.tool.name}.{tool.name}"
        return Wanted(
            name=name,
            arguments=arguments,
            key=self._keys.make(name, arguments),
            site=f"{self._outer.site} {tool.name}",
            call=await self._bind(outer, tool, arguments),
            form=RawForm(),
            rebind=partial(self._bind, outer, tool),
            references=self._pass.references.find(arguments),
            outer=None if tool.script else self._outer.outer,
            around=self._outer.holders if tool.script else self._outer.around,
            terms=self._executor.settings.terms,
        )

    def _take(self, tool: Tool, answer: Answer) -> Any:
        """The data of a step's answer. Raises its error."""
        if answer.wrote:
            self._done.append(step_label(tool))
        if answer.failure:
            raise CallError.from_envelope(answer.failure)
        self.warnings.update(dict.fromkeys(answer.warnings))
        return answer.data


class _PlannedSteps(_Steps):
    """The steps of a chain, each of which is a step of the plan."""

    def __init__(self, run: Pass, outer: Wanted) -> None:
        super().__init__(run, outer)
        self.pending: list[int] = []
        self.has_written = False
        self.has_unknown_reads = False

    @property
    def result_to_come(self) -> Pending:
        return Pending(self.pending[-1]) if self.pending else UNKNOWN

    async def check_references(self, tool: Tool, calls: list[dict[str, Any]]) -> None:
        """A stand-in passes every schema, but not a conversion such as that to a time. Raises _Unforeseen."""
        for arguments in calls:
            try:
                if self._pass.references.find(arguments):
                    await self._bind(self._outer.call, tool, arguments)
            except CallError:
                raise _Unforeseen from None

    async def run_step(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        try:
            wanted = await self._want(start_deadline(self._executor.settings, self._outer.call), tool, arguments)
            await meter_call(self._pass, wanted)
            if tool.script:
                answer = await call_with_steps(self._pass, wanted)
            elif wanted.call.writes:
                self.has_written = True
                answer = await self._pass.write(wanted)
            else:
                answer = self._pass.recall(wanted.key) or await self._pass.read(wanted)
            if isinstance(answer, Answer):
                return self._take(tool, answer)
        except CallError as error:
            raise error.with_details(failed_step=step_label(tool)) from None
        self.pending += [answer.step] if answer.step else []
        self.has_unknown_reads = self.has_unknown_reads or not answer.step
        return answer


class _AppendedSteps(_Steps):
    """The steps that could not be planned. Each is checked against what was read here, and recorded as it comes."""

    def __init__(self, run: ApplyingPass, outer: Wanted) -> None:
        super().__init__(run, outer)
        self._applying = run
        self._sightings = Sightings()
        self._not_met = set(run.parts_done.get(outer.key, ()))
        self._position = 0

    async def run_step(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        self._position += 1
        try:
            if earlier := self._pass.plan.earlier_steps.get(str(self._position)):
                return self._take_earlier(tool, earlier)
            wanted = await self._want(self._outer.call, tool, arguments)
            return self._take(tool, await (self._write(wanted) if wanted.call.writes else self._read(wanted)))
        except CallError as error:
            raise error.with_details(failed_step=step_label(tool)) from None
        except (Stopped, Paused) as stop:  # They must not pass through a user's function, or a step that is claimed.
            raise stop.error or CallError("TIMEOUT", "The script ran out of time.", retryable=True) from None

    async def _read(self, wanted: Wanted) -> Answer:
        answer = self._pass.recall(wanted.key) or await self._pass.read_now(wanted)
        if not answer.error:
            self._sightings.note_data(wanted.call, answer.data, is_list=isinstance(answer.data, list))
        return replace(answer, data=deepcopy(answer.data))

    async def _write(self, wanted: Wanted) -> Answer:
        self._not_met.discard(wanted.key)
        if wanted.key not in self._pass.journal and wanted.key not in self._applying.tried:
            await self._wait_until_caught_up()
        answer = await self._applying.append(wanted, self._outer.key, self._sightings)
        return replace(answer, data=deepcopy(answer.data))

    async def _wait_until_caught_up(self) -> None:
        """A retry that has not made a write which is done may be about to make it again in another form."""
        give_up_at = asyncio.get_running_loop().time() + _SECONDS_TO_CATCH_UP
        while self._not_met:
            if asyncio.get_running_loop().time() > give_up_at:
                raise self._leave_track()
            await asyncio.sleep(_POLL_SECONDS)

    def _take_earlier(self, tool: Tool, earlier: dict[str, Any]) -> Any:
        if earlier["label"] != step_label(tool):
            raise self._leave_track()
        return self._take(tool, Answer(earlier["data"], wrote=tool.name if earlier["wrote"] else ""))

    def _leave_track(self) -> CallError:
        self._applying.is_off_track = True
        return CallError("CONFLICT", "This retry takes other steps than the first try, so it was stopped.")
