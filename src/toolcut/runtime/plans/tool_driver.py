"""The driver for a call of a composite tool, a Python tool or a saved script."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from toolcut.common.expressions import keys_in, parse
from toolcut.model.result import CallError, Result
from toolcut.model.tool import READ, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.plans.drafting import list_steps_done
from toolcut.runtime.plans.driven import DrivenJob
from toolcut.runtime.plans.members import RawForm, call_with_steps
from toolcut.runtime.plans.passes import Pass
from toolcut.runtime.plans.records import (
    Journal,
    Plan,
    Step,
    call_digest,
    freeze_call,
    restore_call,
    step_digest,
    tool_digest,
)
from toolcut.runtime.plans.references import Pending
from toolcut.runtime.plans.results import list_warnings, with_metadata
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.staging import choose_slot
from toolcut.runtime.plans.traffic import Tally
from toolcut.runtime.plans.wanted import Finish, PlanEnds, Stopped, Wanted
from toolcut.runtime.steps import StepReply
from toolcut.store.runs import Kind, Run, new_id

_KEY = "call"


def open_tool_job(apis: Apis, call: Call, *, is_new: bool, origin: tuple[float, str] | None = None) -> DrivenJob:
    """`origin` is the clock and the seed for its scripts."""
    started_at, nonce = origin or (apis.store.clock.time(), new_id("ref"))
    code = call.tool.script.code if call.tool.script else ""
    plan = Plan(code=code, call=freeze_call(call), started_at=started_at, nonce=nonce) if is_new else None
    return DrivenJob(apis, call, ToolDriver(apis, call), plan)


def pin_saved_scripts(run: Pass, tools: Iterable[Tool]) -> None:
    """Keep a job to the saved scripts, among these tools and their members, that it began with. Raises Stopped."""
    for tool in [each for used in tools if used.runs_script for each in used.walk() if each.script]:
        if run.plan.saved_scripts.setdefault(tool.name, tool_digest(tool)) != tool_digest(tool):
            error = CallError("EXPIRED", f"{tool.name} has changed since this was staged, so it was not run.")
            raise Stopped(error, is_final=True)


def list_keys_read(tool: Tool) -> set[str]:
    """The fields that its saved scripts may choose their writes by."""
    return {key for each in tool.walk() if each.script for key in each.script.read_keys}


class ToolDriver:
    """The Driver that makes one call, of a tool with steps."""

    kind: Kind = "steps"

    def __init__(self, apis: Apis, call: Call) -> None:
        self.tool_digest = tool_digest(call.tool)
        self.tally = Tally()
        self._call = call
        self._executor = apis.executor_of(call.tool)

    def identify(self, plan: Plan) -> tuple[str, str]:
        digest = call_digest(self._restore(plan))
        return choose_slot(self._call, digest), digest

    def may_write(self, plan: Plan) -> bool:
        tool = self._call.tool
        return self._call.writes or tool.highest_level != READ or tool.joins_apis

    def list_names(self, plan: Plan) -> Collection[str]:
        conditions = [
            each for step in self._call.tool.settings.steps for each in (step.when, step.for_each, *step.expect)
        ]
        return {name for each in conditions if each for name in keys_in(parse(each))} | list_keys_read(self._call.tool)

    def complete(self, plan: Plan, run: Run) -> Plan:
        """An earlier release planned no steps: what it had approved is the whole call."""
        if plan.steps:
            return plan
        call = self._restore(plan)
        whole = Step(call.tool.name, call.arguments, step_digest(call, has_references=False), run.level)
        return replace(plan, steps=[whole], nonce=run.key)

    async def drive(self, run: Pass) -> Finish:
        call = self._restore(run.plan)
        wanted = Wanted(name=call.tool.name, arguments=call.arguments, key=_KEY, site="", call=call, form=RawForm())
        run.tally = self.tally
        try:
            pin_saved_scripts(run, [call.tool])
            answer = await call_with_steps(run, wanted)
        except PlanEnds:
            return Finish(is_open_ended=True)
        except Stopped as stop:
            return Finish(error=stop.error, is_final=stop.is_final)
        if isinstance(answer, Pending):
            return Finish()
        if answer.failure:
            return Finish(error=CallError.from_envelope(answer.failure))
        return Finish(StepReply(answer.data, tuple(answer.warnings)))

    async def present(self, finish: Finish, plan: Plan, journal: Journal, report: dict[str, Any]) -> Result:
        call = self._restore(plan)
        # The caller knows which tool it called, and `steps_done` says how far that came.
        metadata = {name: value for name, value in report.items() if name != "writes" or call.tool.runs_script}
        if call.tool.runs_script and (warnings := list_warnings(journal)):
            metadata["warnings"] = warnings
        if finish.error is None:
            call = replace(call, run=metadata.pop("run", None), approved_by=metadata.pop("approved_by", None))
            result = await self._executor.fit_steps(call, finish.value or StepReply(None))
            return await self._executor.fitter.finish(call, with_metadata(result, metadata))
        done = list_steps_done(journal)
        error = (
            finish.error.with_details(steps_done=done)
            if len(done) > len(finish.error.details.get("steps_done", ()))
            else finish.error
        )
        return self._executor.explain(call, error, metadata)

    def _restore(self, plan: Plan) -> Call:
        assert plan.call
        return restore_call(self._call, plan.call)
