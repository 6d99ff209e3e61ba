"""The figures and the transcript of a run, from its events."""

import json
from collections import Counter

from benchmarks.inputs import count_tokens

COLUMNS = ("arguments", "results", "tokens", "turns", "prompts", "cut turns")


def score(folder, tasks):
    start, *events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    definitions, before = count_tokens(start["definitions"]), start["state"]
    total, right = Counter(tokens=definitions), 0
    transcript = ["# Definitions", _fence(start["definitions"])]
    print(f"{'task':20}" + "".join(f"{name:>11}" for name in COLUMNS))
    _print_row("definitions", total)
    for position, task in enumerate(tasks):
        own = [each for each in events if each["task"] == position]
        verdict, faults = "open", []
        if own and own[-1]["kind"] == "answer":
            faults = _find_faults(task, before, own[-1])
            verdict, before = "WRONG" if faults else "right", own[-1]["state"]
        figures = _count(own)
        total.update(figures)
        right += verdict == "right"
        _print_row(f"{position + 1:2} {'write' if task.change else 'read':5} {verdict}", figures)
        for fault in faults[:3]:
            print(f"     {fault[:300]}")
        transcript += [f"# Task {position + 1}: {verdict}", task.text, *map(_describe, own), *faults]
    _print_row(f"total, {right}/{len(tasks)} right", total)
    (folder / "transcript.md").write_text("\n\n".join(transcript) + "\n")
    print(f"Transcript: {folder / 'transcript.md'}")


def _find_faults(task, before, answer):
    try:
        return task.find_faults(before, answer["state"], answer["text"])
    except (LookupError, TypeError) as error:
        return [f"An earlier task damaged what this one needs: {error!r}"]


def _count(events):
    figures = Counter(prompts=sum(each["kind"] == "prompt" for each in events))
    for turn in (each for each in events if each["kind"] == "turn"):
        arguments = sum(count_tokens(name) + count_tokens(given) for name, given in turn["calls"])
        results = count_tokens(turn["shown"])
        figures.update(arguments=arguments, results=results, tokens=arguments + results, turns=1)
        figures["cut turns"] += bool(turn["cut"])
    return figures


def _print_row(label, figures):
    print(f"{label:20}" + "".join(f"{figures[name]:11,}" for name in COLUMNS))


def _describe(event):
    if event["kind"] != "turn":
        return f"## {event['kind'].capitalize()}\n\n{_fence(event['text'])}"
    parts = [f"## Turn: {_count([event])['tokens']} tokens, {event['seconds']:.1f} s"]
    for name, arguments in event["calls"]:
        parts += [name, _fence("\n".join(f"{key}:\n{value}" for key, value in arguments.items()))]
    return "\n\n".join([*parts, "Result", _fence(event["shown"])])


def _fence(text):
    return f"````\n{text}\n````"
