"""The figures of an evaluation. Saved as JSON, they are the baseline of a later one."""

import math
import os
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import msgspec
from msgspec import Struct

from toolcut.common.errors import ToolcutError
from toolcut.sources.documents import read_file

RESULTS_VERSION = 1
_Z = 1.96
_ROUNDING = 1e-9
Mode = Literal["model", "search"]


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True):
    passed: bool
    called: list[str]
    """For search alone, the hits."""
    reason: str = ""
    confused: tuple[str, str] | None = None
    is_error: bool = False
    """Whether the model's endpoint failed, which counts as a miss."""
    invalid_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class TaskScore(Struct, frozen=True):
    """A task with no runs was skipped."""

    id: str
    tools: list[str]
    runs: list[Run]

    @property
    def accuracy(self) -> float:
        return fmean(run.passed for run in self.runs)


class Baseline(Struct, frozen=True):
    """The part of a saved evaluation that a later one reads."""

    version: int
    mode: Mode
    tasks: list[TaskScore]
    model: str | None = None


class Change(Struct, frozen=True):
    """Over the tasks that both evaluations have. `p_value` is the sign test's, on those that moved."""

    shared_tasks: int
    before: float
    after: float
    regressed: list[str]
    improved: list[str]
    p_value: float


class Evaluation(Struct, frozen=True, kw_only=True):
    mode: Mode
    model: str | None
    top: int | None
    """For search alone, how many hits counted."""
    tasks: list[TaskScore]
    coverage: dict[str, int]
    min_accuracy: float
    max_drop: float = 0
    change: Change | None = None

    @property
    def scored(self) -> list[TaskScore]:
        return [task for task in self.tasks if task.runs]

    @property
    def runs(self) -> list[Run]:
        return [run for task in self.tasks for run in task.runs]

    @property
    def accuracy(self) -> float:
        return fmean(task.accuracy for task in self.scored)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95%. It counts tasks and not runs, because the repeats of a task are not independent."""
        count, share = len(self.scored), self.accuracy
        spread = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
        centre, scale = share + _Z**2 / (2 * count), 1 + _Z**2 / count
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)

    @property
    def confused(self) -> list[tuple[str, str, int]]:
        """The expected tool, the one called in its place, and how often."""
        return [(*pair, count) for pair, count in Counter(r.confused for r in self.runs if r.confused).most_common()]

    @property
    def tokens(self) -> tuple[int, int]:
        return sum(run.input_tokens for run in self.runs), sum(run.output_tokens for run in self.runs)

    @property
    def tool_accuracy(self) -> dict[str, float]:
        shares: dict[str, list[float]] = {}
        for task in self.scored:
            for name in task.tools:
                shares.setdefault(name, []).append(task.accuracy)
        return {name: fmean(shares[name]) for name in self.coverage if name in shares}

    @property
    def failures(self) -> list[str]:
        """Why this evaluation should fail a build."""
        found = []
        if self.accuracy < self.min_accuracy - _ROUNDING:
            found.append(f"accuracy is {self.accuracy:.1%}, under the {self.min_accuracy:.1%} that is needed")
        if self.change and (drop := self.change.before - self.change.after) > self.max_drop + _ROUNDING:
            found.append(f"accuracy is {100 * drop:.1f} points under the baseline's")
        if errors := sum(run.is_error for run in self.runs):
            found.append(f"the model's endpoint failed in {errors} of {len(self.runs)} runs")
        return found

    @property
    def ok(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        by_tool = self.tool_accuracy
        return {
            "version": RESULTS_VERSION,
            "ok": self.ok,
            "failures": self.failures,
            "mode": self.mode,
            "model": self.model,
            "top": self.top,
            "accuracy": self.accuracy,
            "interval": list(self.interval),
            "confused": [dict(zip(("expected", "called", "count"), each, strict=True)) for each in self.confused],
            "tokens": dict(zip(("input", "output"), self.tokens, strict=True)),
            "coverage": {name: {"tasks": n, "accuracy": by_tool.get(name)} for name, n in self.coverage.items()},
            "change": msgspec.to_builtins(self.change),
            "tasks": msgspec.to_builtins(self.tasks),
        }


def read_baseline(path: str | os.PathLike[str], mode: Mode, ids: list[str]) -> Baseline:
    """Raises ToolcutError for a file that the tasks `ids` cannot be compared with."""
    try:
        raw = msgspec.json.decode(read_file(str(Path(path).resolve())))
        if isinstance(raw, dict) and isinstance(version := raw.get("version"), int) and version > RESULTS_VERSION:
            raise ToolcutError(f"{path}: format {version} needs a newer toolcut; this one reads {RESULTS_VERSION}")
        baseline = msgspec.convert(raw, Baseline)
    except msgspec.DecodeError as error:
        raise ToolcutError(f"{path}: not a result of `toolcut eval --save`: {error}") from None
    if baseline.mode != mode:
        scored = {"model": "a model", "search": "search alone"}
        raise ToolcutError(f"{path}: the baseline scored {scored[baseline.mode]}, and this run scores {scored[mode]}")
    if not any(task.runs and task.id in ids for task in baseline.tasks):
        raise ToolcutError(f"{path}: the baseline has none of these tasks")
    return baseline


def change_from(baseline: Baseline, tasks: list[TaskScore]) -> Change:
    earlier = {task.id: task.accuracy for task in baseline.tasks if task.runs}
    now = {task.id: task.accuracy for task in tasks if task.runs and task.id in earlier}
    regressed, improved = [k for k in now if now[k] < earlier[k]], [k for k in now if now[k] > earlier[k]]
    moved = len(regressed) + len(improved)
    tail = sum(math.comb(moved, count) for count in range(min(len(regressed), len(improved)) + 1))
    before = fmean(earlier[key] for key in now)
    return Change(len(now), before, fmean(now.values()), regressed, improved, min(1.0, 2 * tail / 2**moved))
