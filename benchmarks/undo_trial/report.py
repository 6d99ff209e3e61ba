"""The trial's figures, and the transcript of each case."""

import json
from collections import Counter

from benchmarks.undo_trial.site import KINDS, ORDINARY_KINDS


def print_case(attempt):
    if not attempt.changed:
        state = "the write changed nothing"
    elif attempt.came_back:
        state = "came back"
    else:
        state = "did not come back"
    columns = attempt.name, attempt.case.kind, attempt.forecast, state, attempt.report, attempt.case.request
    print(" | ".join(columns), flush=True)


def print_totals(attempts):
    """A write that changed nothing tests no undo, so it is in no share of what came back."""
    effective = [each for each in attempts if each.changed]
    exact = [each for each in effective if each.forecast == "exact"]
    forecasts = Counter(each.forecast for each in attempts)
    print(f"\n{len(attempts)} writes, forecast", ", ".join(f"{count} {name}" for name, count in forecasts.items()))
    _print_names("Changed nothing", [each.name for each in attempts if not each.changed])

    ordinary = [each for each in effective if each.case.kind in ORDINARY_KINDS]
    _print_share("Ordinary writes that came back exactly", [each.came_back for each in ordinary])
    _print_share("All writes that came back exactly", [each.came_back for each in effective])
    for kind in KINDS:
        _print_share(f"  {kind}", [each.came_back for each in effective if each.case.kind == kind])

    _print_share("Forecast exact, and did not come back", [not each.came_back for each in exact])
    for each in exact:
        if not each.came_back:
            verdict = "did not say so" if each.is_called_restored else "said so"
            print(f"  {each.name}: the report {verdict} ({each.report})")
    idle = [each.name for each in effective if each.forecast == "partial" and not each.reverted]
    _print_names("Forecast partial, and the undo changed nothing", idle)
    wrongly_restored = [each.name for each in attempts if each.is_called_restored and each.remaining]
    _print_names("Called restored, and was not", wrongly_restored)
    _print_names(
        "Destroyed by the undo", [f"{each.name}: {path}" for each in attempts for path in each.find_destroyed()]
    )
    moved_rights = [f"{each.name}: {path}" for each in attempts for path in each.find_moved_rights()]
    _print_names("Rights that the undo left unlike the seed's", moved_rights)

    _print_share("Questions that showed a before", [each.shows_before for each in attempts])
    overwriting = [each for each in attempts if each.case.kind in ("update", "deletion")]
    _print_share("  of updates and deletions", [each.shows_before for each in overwriting])


def write_transcript(attempt, folder):
    sections = {
        "Request": f"{attempt.case.request} ({attempt.case.kind}, forecast {attempt.forecast})",
        "Question": "\n".join(map(str, attempt.questions)),
        "What the write changed": _format_difference(attempt.changed),
        "The write's result": attempt.written.text,
        "The undo's question": "\n".join(map(str, attempt.undo_questions)),
        "The undo's result": attempt.undone.text,
        "What the undo changed": _format_difference(attempt.reverted),
        "What still differs from the seed": _format_difference(attempt.remaining),
    }
    text = "\n".join(f"## {title}\n{body or '(nothing)'}\n" for title, body in sections.items())
    (folder / f"{attempt.name}.txt").write_text(text)


def _format_difference(difference):
    lines = [f"{path}: {json.dumps(old)} -> {json.dumps(new)}" for path, (old, new) in difference.items()]
    return "\n".join(lines)


def _print_share(title, answers):
    if answers:
        print(f"{title}: {sum(answers)} of {len(answers)} ({sum(answers) / len(answers):.0%})")


def _print_names(title, names):
    print(f"{title}: {len(names)}", *names, sep="\n  ")
