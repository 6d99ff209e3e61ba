"""A goal in everyday words, as tasks and the steps that each takes."""

import re

from msgspec import Struct

from toolcut.authoring.draft.outline import is_verb
from toolcut.catalog.search.terms import generic_kind, is_meaningful, specific_kinds, words_of
from toolcut.common.casing import singular
from toolcut.conventions.search_words import ME

_READING = ("list", "get")
_MANAGING = (*_READING, "create", "update", "search")
_WATCHING = (*_READING, "search", "get status", "list logs")
_ANSWERING = (*_READING, "create comment", "send", "list comments", "update", "search")
_ACTIVITIES = {
    "triage": (*_READING, "update", "add labels", "create comment", "list comments", "search", "add assignees"),
    "review": (*_READING, "list files", "create review", "list reviews", "approve", "list comments"),
    "moderate": (*_READING, "update", "lock", "list comments", "search"),
    **dict.fromkeys(("answer", "respond", "support"), _ANSWERING),
    **dict.fromkeys(("manage", "handle", "administer", "maintain", "organize", "process", "work"), _MANAGING),
    **dict.fromkeys(("plan", "build", "control", "curate", "operate", "automate", "use"), _MANAGING),
    **dict.fromkeys(("monitor", "track", "audit", "analyze", "explore", "investigate", "debug"), _WATCHING),
    "summarize": _WATCHING,
}
"""What a broad verb takes in practice: each step is a verb, and maybe the part of the thing that it acts on."""

_SEPARATOR = re.compile(r"[,;.]\s|\s(?:and|then|or|&)\s")
_LEAD_IN = re.compile(r"^.*?\b(?:agent|assistant|bot|want|need|help\w*)(?: \w+)? (?:that|which|to|can|with) ")


class Task(Struct, frozen=True):
    verb: str
    """Empty where the goal only names the thing."""
    thing: str

    @property
    def is_specific(self) -> bool:
        """Whether the verb itself is something that an API would offer."""
        return bool(self.verb) and self.verb not in _ACTIVITIES

    @property
    def steps(self) -> tuple[str, ...]:
        if not self.is_specific:
            return _ACTIVITIES.get(self.verb, _MANAGING)
        only_reads = generic_kind(self.verb) in _READING or specific_kinds(self.verb) == ("get",)
        return _WATCHING if only_reads else _READING

    @property
    def is_open_ended(self) -> bool:
        """Whether it calls for writes that it does not name."""
        return self.steps is _MANAGING


def read_goal(goal: str) -> list[Task]:
    """Each verb with each object: `list and close issues, tickets` gives four tasks."""
    tasks: list[Task] = []
    verbs: list[str] = []
    is_waiting = False
    for part in _SEPARATOR.split(_LEAD_IN.sub("", goal.lower())):
        words = [word for word in words_of(part) if is_meaningful(word) and word not in (ME, "management")]
        # A lone plural after an object is one more object: `handle payments, refunds`.
        forms = _plain_forms(words[0]) if len(words) > 1 or (words and not tasks) else words
        lead = next((form for form in forms if form in _ACTIVITIES or is_verb(form)), None)
        if lead:
            verbs = [*verbs, lead] if is_waiting else [lead]
        thing = words[1:] if lead else words
        is_waiting = not thing
        if thing:
            tasks += [Task(verb, " ".join([*thing[:-1], singular(thing[-1])])) for verb in verbs or [""]]
    if is_waiting:
        tasks += [Task(verb, tasks[-1].thing) if tasks else Task("", verb) for verb in verbs]
    return tasks


def _plain_forms(word: str) -> list[str]:
    return [word, singular(word), word.removesuffix("ing"), word.removesuffix("ing") + "e"]
