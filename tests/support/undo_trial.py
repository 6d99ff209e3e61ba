"""One write and its undo on a real server, judged by snapshots that do not pass through toolcut."""

from typing import NamedTuple

from tests.scripts.tracker import Person


class Trial(NamedTuple):
    question: object
    changed: dict
    """By path, each value before and after the write."""
    outcomes: list
    remaining: dict
    """By path, each value before the write and after its undo."""

    @property
    def forecast(self):
        return self.question.steps[0]["undo"]

    @property
    def is_called_restored(self):
        return all(step["outcome"] == "restored" for step in self.outcomes)


def try_write(tools, take_snapshot, name, arguments):
    """`take_snapshot` gives the server's state, without the values that move by themselves."""
    person, before = Person(), take_snapshot()
    written = tools.call_sync(name, arguments, approve=person)
    assert written.status == "ok", written.error
    changed = compare(before, take_snapshot())
    undone = tools.call_sync("undo_call", {"run": written.metadata["run"]}, approve=Person())
    assert undone.status == "ok", undone.error
    return Trial(person.asked[0], changed, undone.data["steps"], compare(before, take_snapshot()))


def compare(before, after, path=""):
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return {} if before == after else {path: (before, after)}
    found = {}
    for key in before | after:
        found |= compare(before.get(key), after.get(key), f"{path}.{key}" if path else str(key))
    return found


def drop_keys(data, keys):
    if isinstance(data, dict):
        return {key: drop_keys(value, keys) for key, value in data.items() if key not in keys}
    return [drop_keys(each, keys) for each in data] if isinstance(data, list) else data
