"""A task and its checker.

A server's state is plain data, `{kind: {key: record}}`. A question computes its answer from the state, and a change
edits it. The whole state is compared afterwards, so a stray write fails a task as a missing one does.
"""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass


@dataclass
class Task:
    text: str
    answer: Callable | None = None
    change: Callable | None = None

    def compute_state(self, before):
        state = deepcopy(before)
        if self.change:
            self.change(state)
        return state

    def compute_answer(self, before):
        value = self.answer(before) if self.answer else "done"
        if isinstance(value, dict):
            value = [f"{key}={each}" for key, each in value.items()]
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    def find_faults(self, before, after, answer):
        faults = [
            f"{kind} {key}: expected {wanted}, found {found}"
            for kind, key, found, wanted in list_differences(after, self.compute_state(before))
        ]
        if self.answer and _split_words(answer) != _split_words(self.compute_answer(before)):
            faults.append(f"answer: expected {self.compute_answer(before)}, found {answer}")
        return faults


class Round(list):
    """Tasks in order. The methods decorate a task's function."""

    def question(self, text):
        return lambda function: self.append(Task(text, answer=function))

    def change(self, text):
        return lambda function: self.append(Task(f"{text} Then answer: done", change=function))


def list_differences(old, new):
    """(kind, key, old record, new record) for each record that differs. An absent record is None."""
    for kind, records in new.items():
        earlier = old.get(kind, {})
        for key in records | earlier:
            if earlier.get(key) != records.get(key):
                yield kind, key, earlier.get(key), records.get(key)


def select(records, **fields):
    """The records that have these values. A field that is a list has a value if it contains it."""

    def has(found, wanted):
        return wanted in found if isinstance(found, list) and not isinstance(wanted, list) else found == wanted

    return {key: each for key, each in records.items() if all(has(each[name], fields[name]) for name in fields)}


def index_records(pairs):
    """A dict that keeps every record of a repeated key, so that a duplicated write shows."""
    records = {}
    for key, record in pairs:
        while key in records:
            key += " (again)"
        records[key] = record
    return records


def _split_words(answer):
    joined = re.sub(r"\s*=\s*", "=", answer.lower())
    return sorted(word.rstrip(".") for word in re.findall(r"\w[\w./=-]*", joined))
