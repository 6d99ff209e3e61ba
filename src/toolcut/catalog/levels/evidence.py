"""The phrases of one operation that its level is inferred from."""

from collections import defaultdict
from collections.abc import Iterable, Set
from typing import NamedTuple

from toolcut.catalog.levels.phrases import Phrase, name_phrase, path_phrase, text_phrase
from toolcut.conventions.effects import VERBS
from toolcut.conventions.verbs import READ_VERBS
from toolcut.model.operation import Operation


class Evidence(NamedTuple):
    name: Phrase
    path: Phrase
    summary: Phrase
    """The summary if it leads with a verb, or else the description if that does."""
    title: Phrase
    """The summary, where the description took its place."""

    @property
    def verbs(self) -> frozenset[str]:
        return self.name.verbs | self.path.verbs | self.summary.verbs | self.title.verbs

    @property
    def subject(self) -> set[str]:
        return {*self.name.subject, *self.path.subject, *self.summary.subject, *self.title.subject}

    @property
    def heads(self) -> set[str]:
        return {each.head for each in self if each.head}


def gather_evidence(operation: Operation, shared: Set[str]) -> Evidence:
    return Evidence(name_phrase(operation), path_phrase(operation), *summary_phrases(operation, shared))


def summary_phrases(operation: Operation, shared: Set[str]) -> tuple[Phrase, Phrase]:
    """The `summary` and the `title` of its Evidence."""
    summary = text_phrase("" if operation.summary in shared else operation.summary)
    if summary.lead in VERBS or operation.description in shared:
        return summary, Phrase()
    description = text_phrase(operation.description)
    if description.lead in VERBS or not summary.words:
        return description, summary
    return summary, Phrase()


def shared_summaries(operations: Iterable[Operation]) -> frozenset[str]:
    """The summaries and descriptions that speak for several HTTP methods at once, and so for none of them."""
    methods = defaultdict(set)
    for operation in operations:
        if operation.protocol == "http":
            methods[operation.summary].add(operation.method)
            methods[operation.description].add(operation.method)
    return frozenset(text for text, used in methods.items() if len(used) > 1 and _speaks_for_all(text, used))


def _speaks_for_all(text: str, methods: Set[str]) -> bool:
    verbs = text_phrase(text).verbs
    # "Send an SMS" on both a GET and a POST is true of each. "List or create users" is not.
    if methods == {"GET", "POST"}:
        return len(verbs) > 1 and not verbs.isdisjoint(READ_VERBS)
    return len(verbs) > 1 or (not verbs and len(methods) > 2)
