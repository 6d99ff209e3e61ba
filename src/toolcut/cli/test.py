"""`toolcut test`"""

import sys
from collections import Counter
from typing import Any

import click

from toolcut.authoring.roundtrip import RoundTrip, round_trip
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.options import Source, context_option, json_option, pairs, source_argument, source_options
from toolcut.cli.output import print_json, say
from toolcut.cli.progress import progress_bar
from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten

_LONGEST_ARGUMENTS, _MOST_REASONS = 300, 5


@click.command("test")
@source_argument
@click.option("--live", is_flag=True, help="Use the real server and not the mock. --base-url implies it.")
@click.option("--writes", is_flag=True, help="Send writes to the real server too, approving each. For a sandbox.")
@click.option("--tool", "only", multiple=True, metavar="GLOB", help="Test only these tools.")
@click.option(
    "--value",
    "values",
    multiple=True,
    metavar="NAME=VALUE",
    callback=pairs("=", "NAME=VALUE"),
    help="Use this value for every argument of this name, such as owner=ada.",
)
@click.option("--seed", type=int, default=0, help="Another seed gives other arguments.")
@source_options
@context_option
@json_option
def command(source: Source, settings: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Send valid arguments to each tool, and report where tool and server disagree."""
    with progress_bar("Testing") as on_progress:
        found = round_trip(source, on_progress=on_progress, **options, **settings)
    if as_json:
        print_json(found.to_dict())
    else:
        _print(found)
    sys.exit(0 if found.ok else FAILED)


def _print(found: RoundTrip) -> None:
    for outcome in found.tools:
        if outcome.verdict == "failed":
            say(f"FAILED {outcome.tool} ({', '.join(outcome.operations)})")
            for each in outcome.disagreements:
                say(f"  {each.kind}: {each.message}")
            if all(each.case == "everything" for each in outcome.disagreements):
                say("  This is only with made-up optional arguments. --value NAME=VALUE gives a real one.")
            arguments = dumps(outcome.disagreements[0].arguments)
            say(f"  arguments: {shorten(arguments, _LONGEST_ARGUMENTS)}")
    reasons = Counter((each.verdict, each.reason[:120]) for each in found.tools if each.reason)
    for (verdict, reason), count in reasons.most_common(_MOST_REASONS):
        say(f"{count} {verdict}: {reason}")
    if len(reasons) > _MOST_REASONS:
        say(f"… and {len(reasons) - _MOST_REASONS} more reasons; --json lists each tool")
    counts = ", ".join(f"{count} {verdict}" for verdict, count in found.counts.items() if count or verdict == "passed")
    say(f"Against {'the real server' if found.live else 'the mock'}: {counts}.")
