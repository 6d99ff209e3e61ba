"""`toolcut lint`"""

import sys
from itertools import groupby
from typing import Any

import click
import yaml

from toolcut.authoring.lint import Finding, Verdict, lint
from toolcut.authoring.lint.overlay import overlay
from toolcut.authoring.lint.rules import RULES, SEVERITIES
from toolcut.authoring.lint.sarif import sarif
from toolcut.authoring.lint.verdict import counted
from toolcut.cli.arguments import read_standard_input
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.options import Source, json_option, source_argument, source_options
from toolcut.cli.output import print_json, print_table, say
from toolcut.cli.writing import STANDARD_OUTPUT, write_file
from toolcut.common import jsontext
from toolcut.sources.documents import Document, parse

_SHOWN_OF_A_RULE, _SHOWN_TOOLS = 3, 10


@click.command("lint")
@source_argument
@click.option("--min-score", type=click.IntRange(0, 100), help="The score that every tool and the whole must reach.")
@click.option("--disable", multiple=True, metavar="RULE=REASON", help="Switch a rule off.")
@click.option(
    "--rule",
    "rules",
    multiple=True,
    type=click.Choice(list(RULES)),
    metavar="RULE",
    help="Print only this rule's findings, all of them.",
)
@click.option("--all", "show_all", is_flag=True, help="Print every finding, not a few of each rule.")
@click.option("--sarif", "sarif_file", metavar="FILE", help="Write the findings as SARIF; - is standard output.")
@click.option("--overlay", "overlay_file", metavar="FILE", help="Write the fixes that need no judgement.")
@source_options
@json_option
def command(
    source: Source,
    min_score: int | None,
    disable: tuple[str, ...],
    rules: tuple[str, ...],
    show_all: bool,
    sarif_file: str | None,
    overlay_file: str | None,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Judge the description, each tool and the catalog. Exit 1 if they do not pass.

    SOURCE may also be a tool list in MCP, OpenAI or Anthropic JSON; - reads one from standard input.
    """
    given = parse(Document("standard input", read_standard_input().encode())) if source == "-" else source
    reasons = {rule: reason for rule, _, reason in (each.partition("=") for each in disable)}
    verdict = lint(given, min_score=min_score, disable=reasons, **settings)
    if sarif_file:
        write_file(sarif_file, jsontext.dumps(sarif(verdict)) + "\n")
    if overlay_file:
        _write_overlay(overlay(given, **settings), overlay_file)
    if STANDARD_OUTPUT not in (sarif_file, overlay_file):
        if as_json:
            print_json(verdict.to_dict())
        else:
            _print_verdict(verdict, rules, show_all or bool(rules))
    sys.exit(0 if verdict.passed else FAILED)


def _write_overlay(fixes: dict[str, Any], file: str) -> None:
    if not fixes["actions"]:  # An Overlay must have an action, and an earlier one's fixes may be why there is none.
        say("Nothing can be fixed without judgement, so no Overlay was written.", err=True)
        return
    write_file(file, yaml.safe_dump(fixes, sort_keys=False, width=120))
    say(f"Wrote {counted(len(fixes['actions']), 'action')}; name the file under `overlays` in toolcut.yaml.", err=True)


def _print_verdict(verdict: Verdict, rules: tuple[str, ...], show_all: bool) -> None:
    for rule, found in groupby(verdict.findings, lambda each: each.rule):
        if not rules or rule in rules:
            _print_rule(rule, list(found), show_all)
    worst = sorted(verdict.tools, key=lambda tool: tool.score)[: None if show_all else _SHOWN_TOOLS]
    if worst and not rules:
        rows = [
            (
                tool.name,
                tool.score,
                ", ".join(key for key, score in tool.principles.items() if score not in (None, 100)),
            )
            for tool in worst
        ]
        print_table(("TOOL" if len(worst) == len(verdict.tools) else "WORST TOOLS", "SCORE", "WEAK ON"), rows)
        say()
    counts = [f"{sum(each.severity == severity for each in verdict.findings):,} {severity}" for severity in SEVERITIES]
    if verdict.disabled:
        counts.append(f"{len(verdict.disabled):,} switched off")
    say(f"{counted(len(verdict.tools), 'tool')}, score {verdict.score} of 100. Findings: {', '.join(counts)}.")
    say("Passed." if verdict.passed else f"Failed: {'; '.join(verdict.failures)}.")


def _print_rule(rule: str, found: list[Finding], show_all: bool) -> None:
    say(f"{RULES[rule].severity} {rule} ({len(found):,}): {RULES[rule].summary}")
    shown = found if show_all else found[:_SHOWN_OF_A_RULE]
    for each in shown:
        say(f"  {each.tool + ': ' if each.tool else ''}{each.message}")
        say(f"    at {each.place}")
        say(f"    fix: {each.fix}")
    if len(shown) < len(found):
        say(f"  … and {len(found) - len(shown):,} more; --rule {rule} lists them")
    say()
