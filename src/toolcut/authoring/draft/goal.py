"""A goal in everyday words, as tasks and the steps that each takes."""

import re
from itertools import dropwhile, takewhile

from msgspec import Struct
from msgspec.structs import replace

from toolcut.authoring.draft.outline import is_verb
from toolcut.catalog.search.terms import generic_kind, is_meaningful, specific_kinds, words_of
from toolcut.common.casing import singular, split_words
from toolcut.conventions.english import BULK_WORDS, DETERMINERS, POSSESSIVES, PREPOSITIONS, PRONOUNS, STATE_WORDS
from toolcut.conventions.search_words import ALSO_NOUNS, ME
from toolcut.conventions.verbs import DELETING_VERBS, EVERYDAY_VERBS, LIGHT_VERBS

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
_LOOKING = re.compile(r"\b(?:(?:go|look|read) (?:through|over|into)|keep (?:track of|an eye on)|report on)\b")
_PHRASAL = re.compile(r"^(\w+) (back|down|up|off|on|out|in)\b")
_ENDS_THING = PREPOSITIONS | {"that", "which", "who", "when", "if"}


class Vocabulary(Struct, frozen=True):
    """The words of one API, which settle whether a word of a goal is a verb."""

    verbs: set[str]
    actions: set[str]
    """What the paths of its writes end in, and their ids start with: `boot`, `scale`."""
    words: set[str]
    """All those of its paths and summaries, in the singular."""
    compounds: set[tuple[str, str]]
    """The words that stand side by side in a path, or after a summary's verb."""

    def joined(self, phrase: re.Match[str]) -> str:
        """`shut down` as `shutdown`, if the API writes it so."""
        word = phrase[1] + phrase[2]
        return word if word in self.verbs or word in self.actions else phrase[0]


class Task(Struct, frozen=True):
    verb: str
    """Empty where the goal only names the thing."""
    thing: str
    context: tuple[str, ...] = ()
    """The other things that it names: the playlist of `add tracks to playlists`."""
    states: tuple[str, ...] = ()
    """Which of the things it is about: `failed`."""
    asks_for_bulk: bool = False
    text: str = ""
    """The part of the goal that it comes from."""
    exists: bool = False
    """Whether its thing is one that was named before, and so is not to be created."""
    other_things: tuple[str, ...] = ()
    """What else it may be about, since `them` can stand for anything that was named before."""

    @property
    def is_specific(self) -> bool:
        """Whether the verb itself is something that an API would offer."""
        return bool(self.verb) and self.verb not in _ACTIVITIES

    @property
    def steps(self) -> tuple[str, ...]:
        if not self.is_specific:
            return _ACTIVITIES.get(self.verb, _MANAGING)
        return _WATCHING if self.only_reads else _READING

    @property
    def only_reads(self) -> bool:
        return generic_kind(self.verb) in _READING or specific_kinds(self.verb) == ("get",)

    @property
    def is_watching(self) -> bool:
        return self.steps is _WATCHING

    @property
    def is_open_ended(self) -> bool:
        """Whether it calls for writes that it does not name."""
        return self.steps is _MANAGING


def read_goal(goal: str, vocabulary: Vocabulary) -> list[Task]:
    """Each verb with each object: `list and close issues, tickets` gives four tasks."""
    tasks: list[Task] = []
    verbs: list[str] = []
    is_waiting = False
    for part in _SEPARATOR.split(_LOOKING.sub("show", _LEAD_IN.sub("", goal.lower()))):
        words = [word for word in words_of(_PHRASAL.sub(vocabulary.joined, part)) if word not in (ME, "management")]
        words = list(dropwhile(lambda word: not is_meaningful(word) and word not in EVERYDAY_VERBS, words))
        if not words:
            continue
        if lead := _leading_verb(words, vocabulary, is_first=not tasks or is_waiting):
            verbs = [*verbs, lead] if is_waiting else [lead]
        rest = words[1:] if lead else words
        is_waiting = not any(is_meaningful(word) or word in PRONOUNS for word in rest)
        if not is_waiting:
            # After `list users, read their logs`, `them` is more likely the users.
            latest_first = tasks[::-1]
            earlier = list(dict.fromkeys(task.thing for task in sorted(latest_first, key=_is_owned)))
            found = [_task(verb, rest, earlier, " ".join(part.split())) for verb in verbs or [""]]
            tasks += [_without_unknown_words(task, vocabulary) for task in found]
    if is_waiting:
        tasks += [Task(verb, tasks[-1].thing, text=verb) if tasks else Task("", verb, text=verb) for verb in verbs]
    return tasks


def _leading_verb(words: list[str], vocabulary: Vocabulary, is_first: bool) -> str | None:
    first, has_more = words[0], len(words) > 1
    # In `create users and file shares`, `file` starts a name if the API has such a thing.
    starts_name = has_more and is_meaningful(words[1]) and (singular(first), singular(words[1])) in vocabulary.compounds
    # A lone plural after an object is one more object: `handle payments, refunds`.
    forms = [first, singular(first), first.removesuffix("ing"), first.removesuffix("ing") + "e"]
    for form in forms if has_more or is_first else [first]:
        if form in _ACTIVITIES or is_verb(form):
            return None if starts_name and not is_first and form in ALSO_NOUNS - vocabulary.verbs else form
    return _guess_verb(words, vocabulary, is_first, starts_name)


def _guess_verb(words: list[str], vocabulary: Vocabulary, is_first: bool, starts_name: bool) -> str | None:
    """The first word, which is no known verb, if the API or its place in the goal makes it one."""
    first, has_more = words[0], len(words) > 1
    if singular(first) != first or _is_state(first):
        return None
    if first in vocabulary.verbs or first in LIGHT_VERBS | EVERYDAY_VERBS or (has_more and words[1] in DETERMINERS):
        return first
    if starts_name:
        return None
    return first if (has_more and is_first) or (first in vocabulary.actions and (has_more or is_first)) else None


def _is_pronoun(words: list[str]) -> bool:
    """Whether a verb's object stands for something named before. In `delete those drafts`, it only points."""
    if PRONOUNS.isdisjoint((*words[:1], *words[-1:])):
        return False
    return not (words[0] in ("those", "these") and words[1:] and singular(words[-1]) != words[-1])


def _task(verb: str, words: list[str], earlier: list[str], text: str) -> Task:
    """`words` follow the verb. `them` and `their` stand for one of the `earlier` things, the latest first."""
    # `restore from trash` leaves its object unsaid.
    other_things = earlier if words[0] in PREPOSITIONS else []
    words = list(dropwhile(lambda word: word in PREPOSITIONS, words))
    own = list(takewhile(lambda word: word not in _ENDS_THING, words))
    rest = words[len(own) :]
    is_pronoun = bool(earlier) and _is_pronoun(own)
    if is_pronoun:
        own, rest = earlier[0].split(), [*own, *rest]
        other_things = [] if verb in DELETING_VERBS else earlier[1:]
    elif earlier and not (POSSESSIVES | PRONOUNS).isdisjoint(words):
        rest = [*rest, *" ".join(earlier[:2]).split()]
    meaningful = list(filter(is_meaningful, own)) or list(filter(is_meaningful, rest))
    thing = [word for word in meaningful if not _is_state(word) and word not in BULK_WORDS] or meaningful or [verb]
    return Task(
        verb,
        " ".join([*thing[:-1], singular(thing[-1])]),
        context=tuple(singular(word) for word in rest if is_meaningful(word) and word not in PRONOUNS),
        states=tuple(word for word in meaningful if word not in thing),
        asks_for_bulk=not (BULK_WORDS - {"all"}).isdisjoint(split_words(text)),
        text=text,
        exists=is_pronoun and verb not in LIGHT_VERBS,
        other_things=tuple(other_things),
    )


def _without_unknown_words(task: Task, vocabulary: Vocabulary) -> Task:
    """In `abusive users`, a word that the API never uses only says which users."""
    *modifiers, head = task.thing.split()
    if head not in vocabulary.words or "".join([*modifiers, head]) in vocabulary.words:
        return task
    return replace(task, thing=" ".join([*(word for word in modifiers if singular(word) in vocabulary.words), head]))


def _is_owned(task: Task) -> bool:
    return not POSSESSIVES.isdisjoint(task.text.split())


def _is_state(word: str) -> bool:
    return word in STATE_WORDS or (word.endswith("ed") and not word.endswith("eed"))
