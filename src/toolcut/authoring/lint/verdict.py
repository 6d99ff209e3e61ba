"""Findings, and the scores and the verdict that follow from them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from toolcut.authoring.lint.rules import GUARANTEED, PRINCIPLES, RULES, SEVERITIES, Severity

# One fault that repeats in many arguments must not weigh like many faults.
_MOST_COUNTED_REPEATS = 4


class Finding(Struct, frozen=True, omit_defaults=True):
    """`place` is `file:line` or `file#/json/pointer`. `reason` is set on a finding that was switched off."""

    rule: str
    severity: Severity
    place: str
    message: str
    fix: str
    tool: str | None = None
    reason: str | None = None


class ToolScore(Struct, frozen=True):
    """Scores are out of 100. A principle is None where the runtime keeps it, or where a tool list cannot show it."""

    name: str
    score: int
    passed: bool
    principles: dict[str, int | None]


class Verdict(Struct, frozen=True):
    """What `lint` found. `failures` says why it did not pass."""

    passed: bool
    score: int
    min_score: int
    failures: list[str]
    tools: list[ToolScore]
    findings: list[Finding]
    disabled: list[Finding]

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain


def finding(rule: str, place: str, message: str, fix: str, tool: str | None = None) -> Finding:
    return Finding(rule, RULES[rule].severity, place, message, fix, tool)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def judge(names: Sequence[str], findings: list[Finding], disabled: list[Finding], min_score: int) -> Verdict:
    by_tool: dict[str | None, Counter[str]] = {name: Counter() for name in (None, *names)}
    for each in findings:
        by_tool[each.tool][each.rule] += 1
    tools = [_tool_score(name, by_tool[name], min_score) for name in dict.fromkeys(names)]
    mean = sum(tool.score for tool in tools) // max(len(tools), 1)
    score = max(mean - sum(RULES[rule].cost for rule in by_tool[None]), 0)
    failures = []
    if critical := sum(each.severity == "critical" for each in findings):
        failures.append(counted(critical, "critical finding"))
    if poor := sum(tool.score < min_score for tool in tools):
        failures.append(f"{counted(poor, 'tool')} below {min_score}")
    if score < min_score:
        failures.append(f"the score is below {min_score}")
    order = {rule: (SEVERITIES.index(RULES[rule].severity), index) for index, rule in enumerate(RULES)}
    ordered = sorted(findings, key=lambda each: order[each.rule])
    return Verdict(not failures, score, min_score, failures, tools, ordered, disabled)


def count_lost_points(counts: Counter[str]) -> dict[str, int]:
    """For each principle. `counts` has how many findings of each rule one tool has."""
    lost = dict.fromkeys(PRINCIPLES, 0)
    for rule_id, count in counts.items():
        rule = RULES[rule_id]
        if rule.principle:
            cost = rule.cost * min(count, _MOST_COUNTED_REPEATS)
            lost[rule.principle] = min(lost[rule.principle] + cost, PRINCIPLES[rule.principle])
    return lost


def _tool_score(name: str, counts: Counter[str], min_score: int) -> ToolScore:
    lost = count_lost_points(counts)
    principles = {
        key: None if key in GUARANTEED and not lost[key] else 100 - 100 * lost[key] // most
        for key, most in PRINCIPLES.items()
    }
    score = max(100 - sum(lost.values()), 0)
    has_critical = any(RULES[rule].severity == "critical" for rule in counts)
    return ToolScore(name, score, score >= min_score and not has_critical, principles)
