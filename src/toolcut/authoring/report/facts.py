"""What a report says, as data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from msgspec import Struct

from toolcut.authoring.lint import Finding, Verdict
from toolcut.authoring.tokens import estimate_tokens
from toolcut.catalog import Catalog
from toolcut.catalog.highest_level import list_rises
from toolcut.model.operation import Schema
from toolcut.model.settings import Settings
from toolcut.model.tool import Tool
from toolcut.toolset import Toolset

_MOST_MEASURED = 2000


class Cost(Struct, frozen=True):
    tools: int
    tokens: int


class Rise(Struct, frozen=True):
    level: int
    causes: list[str]


class ToolFacts(Struct, frozen=True):
    """`tasks` is how many eval tasks expect the tool, or None when no tasks were given.

    `rises` has each higher level that a call can reach, with the arguments that lead there.
    """

    name: str
    level: int
    highest_level: int
    level_reason: str
    operations: tuple[str, ...]
    description: str
    input_schema: Schema
    tokens: int
    score: int | None
    principles: dict[str, int | None]
    findings: list[Finding]
    tasks: int | None
    rises: list[Rise] = []


class Facts(Struct, frozen=True):
    """`costs` has `before` (every operation as a tool), `selected`, and `shown` (what a model is given).

    `search_stands_in` says that a model is given only `built_ins`, and finds `tools` by search.
    """

    title: str
    passed: bool
    score: int
    min_score: int
    failures: list[str]
    costs: dict[str, Cost]
    tools: list[ToolFacts]
    built_ins: list[ToolFacts]
    catalog_findings: list[Finding]
    disabled: list[Finding]
    search_stands_in: bool


def gather(toolset: Toolset, verdict: Verdict, coverage: Mapping[str, int] | None) -> Facts:
    scores = {each.name: each for each in verdict.tools}
    found: dict[str | None, list[Finding]] = {}
    for each in verdict.findings:
        found.setdefault(each.tool, []).append(each)

    def facts_of(tool: Tool) -> ToolFacts:
        scored = scores.get(tool.name)
        return ToolFacts(
            tool.name,
            tool.level,
            tool.highest_level,
            tool.level_reason,
            tool.operations,
            tool.description,
            tool.input_schema,
            _tokens([tool]),
            scored.score if scored else None,
            scored.principles if scored else {},
            found.get(tool.name, []),
            coverage.get(tool.name, 0) if coverage is not None and scored else None,
            [Rise(*each) for each in list_rises(tool).items()],
        )

    tools, listed = list(map(facts_of, toolset.tools)), toolset.listed
    costs = {
        "before": _uncurated_cost(toolset),
        "selected": Cost(len(tools), sum(each.tokens for each in tools)),
        "shown": Cost(len(listed), _tokens(listed)),
    }
    return Facts(
        " + ".join(toolset.settings.names),
        verdict.passed,
        verdict.score,
        verdict.min_score,
        verdict.failures,
        costs,
        tools,
        [facts_of(tool) for tool in listed if tool.is_built_in],
        found.get(None, []),
        verdict.disabled,
        search_stands_in=bool(tools) and all(tool.is_built_in for tool in listed),
    )


def _tokens(tools: Sequence[Tool]) -> int:
    return sum(estimate_tokens([tool.name, tool.description, tool.input_schema]) for tool in tools)


def _uncurated_cost(toolset: Toolset) -> Cost:
    """On the largest APIs it is scaled up from an even sample, since building every schema takes minutes."""
    tools = tokens = 0
    for loaded in toolset.apis:
        catalog = Catalog(loaded.api, Settings())
        every = catalog.in_scope(None)
        sample = catalog.defined(every[:: len(every) // _MOST_MEASURED + 1])
        tools += len(every)
        tokens += _tokens(sample) * len(every) // max(len(sample), 1)
    return Cost(tools, tokens)
