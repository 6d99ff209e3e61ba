"""`toolcut report`"""

import sys
from typing import Any

import click

from toolcut.authoring.lint.verdict import counted
from toolcut.authoring.report import report
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.options import Source, json_option, source_argument, source_options
from toolcut.cli.output import print_json, say
from toolcut.cli.writing import STANDARD_OUTPUT, write_file

_DEFAULT_FILE = "toolcut-report.html"


@click.command("report")
@source_argument
@click.option("-o", "--output", metavar="FILE", help=f"Where to write the page. Default: {_DEFAULT_FILE}.")
@click.option("--tasks", metavar="FILE", help="An eval file, to show which tools its tasks cover.")
@click.option("--check", is_flag=True, help="Exit 1 if lint fails. The page is written either way.")
@source_options
@json_option
def command(
    source: Source, output: str | None, tasks: str | None, check: bool, settings: dict[str, Any], as_json: bool
) -> None:
    """Write one self-contained HTML page: the tools, their levels, scores, findings, eval coverage and token cost.

    --json prints the same facts, and writes the page only if -o is given.
    """
    made = report(source, tasks=tasks, **settings)
    facts = made.facts
    if output or not as_json:
        write_file(output or _DEFAULT_FILE, made.html)
    if as_json:
        print_json(made.to_dict())
    elif output != STANDARD_OUTPUT:
        verdict = f"score {facts.score}, lint {'passed' if facts.passed else 'failed'}"
        say(f"Wrote {output or _DEFAULT_FILE}: {counted(len(facts.tools), 'tool')}, {verdict}.")
    sys.exit(FAILED if check and not facts.passed else 0)
