"""One self-contained HTML page about a toolset."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from os import PathLike
from typing import Any

import msgspec

from toolcut.authoring.lint import lint
from toolcut.authoring.lint.sharing import without_absolute_paths
from toolcut.authoring.loading import open_toolset
from toolcut.authoring.report.facts import Facts, gather
from toolcut.authoring.report.page import page


@dataclass(frozen=True)
class Report:
    facts: Facts

    @cached_property
    def html(self) -> str:
        return page(self.facts)

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self.facts, builtin_types=(Decimal,))
        return plain


def report(source: Any, *, tasks: str | PathLike[str] | None = None, **settings: Any) -> Report:
    """Describe a Toolset, or anything that `load` takes. `tasks` is the path of an eval file. Nothing is sent."""
    with open_toolset(source, settings) as toolset:
        covered = None
        if tasks is not None:
            from toolcut.authoring.evals import coverage, load_tasks

            covered = coverage(toolset, load_tasks(tasks))
        return Report(gather(toolset, without_absolute_paths(lint(toolset)), covered))
