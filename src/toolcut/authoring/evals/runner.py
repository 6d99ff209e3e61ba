"""Measuring how well a model uses a toolset."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from typing import Any

from msgspec.structs import replace

from toolcut.authoring.evals.conversation import RUN_KEY, Conversations
from toolcut.authoring.evals.scores import Evaluation, Mode, Run, TaskScore, change_from, read_baseline
from toolcut.authoring.evals.tasks import Task, Tasks, alternatives, coverage, load_tasks
from toolcut.authoring.llm import Llm, Model
from toolcut.authoring.mock import mocked
from toolcut.common.errors import ToolcutError, did_you_mean
from toolcut.model.tool import BUILT_IN_NAMES
from toolcut.toolset import Toolset, load

Progress = Callable[[int, int], object]


def evaluate(
    source: Any,
    tasks: Tasks | str | os.PathLike[str],
    model: Model | None = None,
    *,
    repeats: int = 3,
    concurrency: int = 4,
    only: Sequence[str] = (),
    top: int | None = None,
    baseline: str | os.PathLike[str] | None = None,
    min_accuracy: float | None = None,
    max_drop: float = 0,
    context: Mapping[str, Any] | None = None,
    on_progress: Progress | None = None,
    **settings: Any,
) -> Evaluation:
    """Run the tasks whose ids fit a glob in `only`, or all, with a mock behind the tools. `settings` are `load`'s.

    With no `model`, a task passes when search finds its first expected tool among the `top` hits.
    `min_accuracy` defaults to the file's; else to 1, or to 0 where a `baseline` is the measure.
    """
    if min(repeats, concurrency, 1 if top is None else top) < 1:
        raise ToolcutError("repeats, concurrency and top must be at least 1")
    tasks = tasks if isinstance(tasks, Tasks) else load_tasks(tasks)
    tasks = replace(tasks, context={**tasks.context, **(context or {})})
    chosen = _chosen(tasks, only)
    mode: Mode = "model" if model else "search"
    ids = [task.id for task in chosen if model or _searched_for(task)]
    if not ids:
        raise ToolcutError("no task expects a tool at its start, so search alone cannot be scored; give a model")
    earlier = read_baseline(baseline, mode, ids) if baseline else None
    settings |= {"store": None, "limits": {"cancel_window": 0, "rate": None, **settings.get("limits", {})}}
    with _open_toolset(source, settings, is_called=model is not None) as toolset:
        tasks.check(toolset)
        if model:
            runs = toolset.run_sync(_ask(toolset, tasks, chosen * repeats, model, concurrency, on_progress))
            by_task = [runs[index :: len(chosen)] for index in range(len(chosen))]
        else:
            # Among five tools, five hits could hardly miss.
            top = top or max(1, min(5, len(toolset.tools) // 5))
            by_task = [_search(toolset, task, top) for task in chosen]
        counts = coverage(toolset, replace(tasks, tasks=chosen))
    scores = [TaskScore(task.id, task.expected_tools, own) for task, own in zip(chosen, by_task, strict=True)]
    return Evaluation(
        mode=mode,
        model=model.name if model else None,
        top=None if model else top,
        tasks=scores,
        coverage=counts,
        min_accuracy=_required_accuracy(min_accuracy, tasks, has_baseline=earlier is not None),
        max_drop=max_drop,
        change=change_from(earlier, scores) if earlier else None,
    )


def _required_accuracy(given: float | None, tasks: Tasks, *, has_baseline: bool) -> float:
    if given is not None:
        return given
    if tasks.min_accuracy is not None:
        return tasks.min_accuracy
    return 0 if has_baseline else 1


def _open_toolset(source: Any, settings: dict[str, Any], *, is_called: bool) -> AbstractContextManager[Toolset]:
    if is_called:
        return mocked(source, caller_keys=frozenset({RUN_KEY}), **settings)
    return load(source, offline=True, **settings)


def _chosen(tasks: Tasks, only: Sequence[str]) -> list[Task]:
    ids = [task.id for task in tasks.tasks]
    for pattern in only:
        if not any(fnmatchcase(each, pattern) for each in ids):
            raise ToolcutError(f"no task has the id '{pattern}'.{did_you_mean(pattern, ids)}")
    return [task for task in tasks.tasks if not only or any(fnmatchcase(task.id, pattern) for pattern in only)]


async def _ask(
    toolset: Toolset, tasks: Tasks, queue: list[Task], model: Model, concurrency: int, on_progress: Progress | None
) -> list[Run]:
    runs: dict[int, Run] = {}
    waiting = enumerate(queue)

    async def work() -> None:
        for index, task in waiting:
            runs[index] = await conversations.run(task)
            if on_progress:
                on_progress(len(runs), len(queue))

    async with Llm(model) as llm:
        conversations = Conversations(toolset, tasks, llm)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(concurrency, len(queue))):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
    return [runs[index] for index in range(len(queue))]


def _searched_for(task: Task) -> str | None:
    """The first tool that a task expects, which is the one that its opening words must find."""
    expected = task.conversation[0].expect or ()
    return next((entry for entry in expected if not BUILT_IN_NAMES.issuperset(alternatives(entry))), None)


def _search(toolset: Toolset, task: Task, top: int) -> list[Run]:
    if (entry := _searched_for(task)) is None:
        return []
    hits = [tool.name for tool in toolset.search(task.conversation[0].user, top)]
    wanted = {name.partition(".")[0] for name in alternatives(entry)}
    confused = (entry, hits[0]) if hits and hits[0] not in wanted else None
    reason = "" if wanted.intersection(hits) else f"expected {entry}, found {', '.join(hits) or 'nothing'}"
    return [Run(passed=not reason, called=hits, reason=reason, confused=confused)]
