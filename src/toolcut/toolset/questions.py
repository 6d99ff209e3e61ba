"""The question that a call would put to a person, for a host that asks before it calls. Nothing is staged."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct

from toolcut.common import jsontext
from toolcut.common.errors import StoreError
from toolcut.model.result import CallError, Result
from toolcut.model.staged import Staged
from toolcut.model.tool import CONFIRM_CALL, READ, RUN_SCRIPT, UNDO_CALL, Tool
from toolcut.runtime.call import Caller
from toolcut.runtime.plans.gate import open_job
from toolcut.runtime.plans.records import Draft, call_digest
from toolcut.runtime.plans.staging import Job, seal_draft, show_draft
from toolcut.store.runs import Run
from toolcut.toolset.builtins.runs import find_run
from toolcut.toolset.builtins.scripts import identify_script, open_script
from toolcut.toolset.builtins.undo import start_undo
from toolcut.toolset.view import View


class Question(Struct, frozen=True):
    """What a person is asked, and the sealed draft of the run that their answer is for."""

    staged: Staged
    draft: bytes | None = None


async def prepare_question(view: View, name: str, arguments: Any, caller: Caller, *, will_ask: bool) -> Question | None:
    """None if the call needs no approval, or would be refused anyway."""
    try:
        return await _prepare(view, name, arguments, caller, will_ask)
    except Exception:  # The call itself meets the same fault, and tells the model.
        return None


async def plan_script(view: View, code: str, caller: Caller) -> Staged | Result:
    try:
        view.require(RUN_SCRIPT)
        drafted = await open_script(view, await identify_script(view, caller), code).draft()
    except CallError as error:
        return error.to_result()
    if isinstance(drafted, Run):
        return drafted.shown
    return _show(view, view.built_ins[RUN_SCRIPT], drafted) if isinstance(drafted, Draft) else drafted


async def _prepare(view: View, name: str, arguments: Any, caller: Caller, will_ask: bool) -> Question | None:
    tool, given = view.resolve(name, arguments)
    if tool.level == READ and tool.highest_level == READ and not tool.joins_apis:
        return None
    binding = view.executor_of(tool).binding
    call = binding.bind(await binding.identify(tool, caller), given)
    if tool is view.built_ins[CONFIRM_CALL]:
        _, run = await find_run(view, caller, call.arguments["idempotency_key"])
        latest = await view.apis.store.ledger.find_latest(run)
        return Question(latest.shown) if latest.state == "pending" else None
    if tool.name == RUN_SCRIPT:
        script, code = await identify_script(view, caller), call.arguments["code"]
        same = jsontext.digest(script.seal_key, code)
        return await _prepare_script(view, same, partial(open_script, view, script, code), will_ask)
    if tool.runs_script:
        return await _prepare_script(view, call_digest(call), partial(open_job, view.apis, call), will_ask)
    if tool.name == UNDO_CALL:
        job = await start_undo(view, caller, call.arguments["run"])
        return await _ask_about(view, job, await job.draft())
    if not call.writes or tool.is_built_in:
        return None
    job = open_job(view.apis, call)
    return await _ask_about(view, job, await job.draft())


async def _prepare_script(view: View, same: str, open_at: Callable[..., Job], will_ask: bool) -> Question | None:
    """A framework may show a `preview` of the question that was prepared, which must have the same time and chance."""
    handles, key = view.apis.store.handles, f"o_{same}"
    origin = None
    with suppress(StoreError):
        origin = None if will_ask else await handles.get(key, key)
    job = open_at(origin=jsontext.decode(origin) if origin else None)
    drafted = await job.draft()
    question = await _ask_about(view, job, drafted)
    if question and will_ask and isinstance(drafted, Draft):
        with suppress(StoreError):
            await handles.take(key, key)
            content = jsontext.encode([drafted.plan.started_at, drafted.plan.nonce])
            await handles.put(key, key, content, view.apis.settings.longest_staging)
    return question


async def _ask_about(view: View, job: Job, drafted: Draft | Run | Result) -> Question | None:
    if isinstance(drafted, Draft):
        question = Question(_show(view, job.call.tool, drafted), seal_draft(job.call, drafted))
    elif isinstance(drafted, Run) and drafted.state == "pending":
        question = Question(drafted.shown)
    else:
        return None
    needs, count = question.staged.needs, len(question.staged.steps)
    is_delegated = not any(need.people for need in needs)
    return (
        None if is_delegated and (not needs or await view.apis.store.decisions.fit_budgets(needs, count)) else question
    )


def _show(view: View, tool: Tool, draft: Draft) -> Staged:
    return show_draft(draft, "", view.apis.store.clock.time() + view.executor_of(tool).settings.staged_for)
