"""`toolcut eval`"""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from toolcut.authoring.evals import Evaluation, Model, draft_tasks, evaluate, junit_xml
from toolcut.cli.arguments import split_tasks
from toolcut.cli.exit_codes import FAILED
from toolcut.cli.model_options import model_options
from toolcut.cli.options import Source, context_option, json_option, source_options
from toolcut.cli.output import print_json, print_table, say
from toolcut.cli.progress import progress_bar
from toolcut.cli.writing import write_file
from toolcut.common.errors import ToolcutError
from toolcut.common.jsontext import dumps
from toolcut.toolset import load

_FILE = click.Path(dir_okay=False, path_type=Path)
_COUNT, _SHARE = click.IntRange(1), click.FloatRange(0, 1)
_MOST_ROWS = 30


@click.command("eval")
@click.argument("words", metavar="SOURCE... [TASKS]", nargs=-1, required=True)
@click.option("--init", is_flag=True, help="Write a first TASKS file, with three tasks for each tool.")
@model_options
@click.option("--repeats", type=_COUNT, default=3, show_default=True, help="Runs of each task.")
@click.option("--concurrency", type=_COUNT, default=4, show_default=True, help="Runs at a time.")
@click.option("--task", "only", multiple=True, metavar="GLOB", help="Run only the tasks with these ids.")
@click.option(
    "--top", type=_COUNT, help="With no model: the hits that count. Default: a fifth of the tools, 5 at most."
)
@click.option("--min-accuracy", type=_SHARE, help="Fail under this share. Default: 1, or 0 with --baseline.")
@click.option("--baseline", type=_FILE, help="Compare with a result that --save wrote.")
@click.option("--max-drop", type=_SHARE, default=0, help="Allow this fall from the baseline, such as 0.05.")
@click.option("--save", type=_FILE, help="Write the result as JSON.")
@click.option("--junit", type=_FILE, help="Write the result as JUnit XML.")
@source_options
@context_option
@json_option
def command(
    words: tuple[str, ...],
    init: bool,
    model: Model | None,
    save: Path | None,
    junit: Path | None,
    settings: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Run the tasks in TASKS (default: evals.yaml) against a model, with a mock behind the tools.

    With no --model, it scores search alone.
    """
    source, tasks = split_tasks(words)
    if init:
        _draft(source, tasks, settings, as_json)
        return
    if not tasks.is_file():
        raise ToolcutError(f"{tasks}: no such file; `toolcut eval SOURCE --init` drafts one")
    for path in filter(None, (save, junit)):
        if not path.parent.is_dir():  # Found out now, and not after the model has been paid.
            raise ToolcutError(f"{path}: its folder does not exist")
    with progress_bar("Evaluating") as on_progress:
        evaluation = evaluate(source, tasks, model, on_progress=on_progress, **options, **settings)
    if as_json:
        print_json(evaluation.to_dict())
    else:
        _print(evaluation)
    if save:
        write_file(save, msgspec.json.format(dumps(evaluation.to_dict())) + "\n")
    if junit:
        write_file(junit, junit_xml(evaluation))
    sys.exit(0 if evaluation.ok else FAILED)


def _draft(source: Source, path: Path, settings: dict[str, Any], as_json: bool) -> None:
    if path.exists():
        raise ToolcutError(f"{path} exists; name another file")
    with load(source, offline=True, **settings) as toolset:
        if not (count := len(toolset.tools)):
            raise ToolcutError("no tool is selected, so there is nothing to draft")
        write_file(path, draft_tasks(toolset))
    if as_json:
        print_json({"file": str(path), "tools": count})
    else:
        say(f"Wrote {path}: a happy path, an edge case and a failure for each of {count} tools.")


def _print(evaluation: Evaluation) -> None:
    if evaluation.mode == "search":
        say(f"No model was given, so this scores search alone: is the expected tool in the top {evaluation.top}?")
    for task in evaluation.scored:
        if missed := [run for run in task.runs if not run.passed]:
            say(f"MISSED {task.id} ({len(missed)} of {len(task.runs)}): {missed[0].reason}")
    if evaluation.confused:
        say()
        chosen = "CALLED" if evaluation.mode == "model" else "FIRST HIT"
        print_table(("EXPECTED", chosen, "TIMES"), evaluation.confused[:_MOST_ROWS])
    _print_coverage(evaluation)
    low, high = evaluation.interval
    runs = f"{len(evaluation.scored)} tasks and {len(evaluation.runs)} runs"
    say(f"Accuracy {evaluation.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) over {runs}.")
    if skipped := len(evaluation.tasks) - len(evaluation.scored):
        say(f"Skipped, since they need a model: {skipped}.")
    if evaluation.mode == "model":
        invalid = sum(run.invalid_calls for run in evaluation.runs)
        say("Tokens: {:,} in, {:,} out. Calls with invalid arguments: {}.".format(*evaluation.tokens, invalid))
    if change := evaluation.change:
        shared = f"{change.shared_tasks} shared tasks (p = {change.p_value:.2f})"
        say(f"From the baseline: {change.before:.1%} to {change.after:.1%} on {shared}.")
        for label, ids in (("Regressed", change.regressed), ("Improved", change.improved)):
            if ids:
                say(f"{label}: {_listed(ids)}")
    for failure in evaluation.failures:
        say(f"FAILED: {failure}.")


def _print_coverage(evaluation: Evaluation) -> None:
    worst_first = sorted(evaluation.tool_accuracy.items(), key=lambda entry: entry[1])
    say()
    rows = [(name, evaluation.coverage[name], f"{accuracy:.0%}") for name, accuracy in worst_first[:_MOST_ROWS]]
    print_table(("TOOL", "TASKS", "ACCURACY"), rows)
    if len(worst_first) > _MOST_ROWS:
        say(f"… and {len(worst_first) - _MOST_ROWS} more that did no worse")
    if uncovered := [name for name, count in evaluation.coverage.items() if not count]:
        say(f"No task expects: {_listed(uncovered)}")
    say()


def _listed(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
