"""Whether a staged call still means what it meant, also if release 0.1 staged it and its digests are not today's."""

import re
from urllib.parse import urlsplit

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.placeholders import BRACED
from toolcut.model.decisions import Need
from toolcut.model.result import CallError
from toolcut.model.tool import SENSITIVE, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.records import open_staged_call, restore_call, tool_digest
from toolcut.store import Store
from toolcut.store.runs import WAITING, Ending, Run


def is_outdated(executor: Executor, call: Call, run: Run) -> bool:
    """Whether a waiting run was staged by a tool that has changed since. A script's steps are judged one by one."""
    if run.state not in WAITING or run.spans_apis or run.tool_digest == tool_digest(call.tool):
        return False
    if run.format > 1:
        return True
    # It still holds if its arguments lead to the same request today.
    staged = _restore(call, run)
    try:
        today = executor.binding.bind(staged, staged.arguments)
    except CallError:
        return True
    operations = run.heading.details.get("operations", list(call.tool.operations))
    is_same = today.values == staged.values and _route_of(today) == _route_of(staged)
    return not is_same or operations != list(call.tool.operations)


async def raise_level(store: Store, executor: Executor, call: Call, run: Run) -> Run:
    """A call of release 0.1 is decided at the level that it has today, if that is higher."""
    if run.state != "pending" or run.format > 1:
        return run
    staged = _restore(call, run)
    level = executor.binding.bind(staged, staged.arguments).level
    if level <= run.level:
        return run
    steps = jsontext.encode([replace(view, level=level) for view in run.views])
    question = replace(run.heading, level=level, needs=[Need(takes_models_word=level < SENSITIVE)])
    changes = {"level": level, "question": jsontext.encode(question), "steps": steps}
    raised = await store.ledger.move(run.key, ["pending"], Ending("pending", f"now level {level}", changes))
    return raised or await store.ledger.reread(run)


def find_renamed_tool(call: Call, run: Run, tools: list[Tool]) -> Tool | None:
    """For a name that is no longer generated, the tool whose route fits the staged request best.

    The gate still checks that it makes the same request.
    """
    request = _restore(call, run).request if run.format == 1 and run.plan else None
    if request is None:
        return None
    by_fixed_length: dict[int, list[Tool]] = {}
    for tool in tools:
        if tool.operation is None or tool.operation.method != request.method:
            continue
        fixed = BRACED.split(tool.operation.path)[::2]
        if re.search("[^/]+".join(map(re.escape, fixed)) + "$", urlsplit(request.url).path):
            by_fixed_length.setdefault(sum(map(len, fixed)), []).append(tool)
    best = by_fixed_length[max(by_fixed_length)] if by_fixed_length else []
    return best[0] if len(best) == 1 else None


def _restore(call: Call, run: Run) -> Call:
    return restore_call(call, open_staged_call(call, run.digest, run.plan or b""))


def _route_of(call: Call) -> tuple[str, str] | None:
    return (call.request.method, call.request.url) if call.request else None
