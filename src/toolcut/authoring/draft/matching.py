"""Finding the operation that does what one task of a goal says."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from toolcut.authoring.draft.goal import Task, Vocabulary
from toolcut.authoring.draft.outline import Outline
from toolcut.catalog.search.entries import headline
from toolcut.catalog.search.terms import generic_kind, is_meaningful, specific_kinds, stem, synonyms, words_of
from toolcut.common.casing import singular, split_words
from toolcut.common.errors import BrokenOperation
from toolcut.conventions.english import PATH_NOISE, PREPOSITIONS, STATE_WORDS
from toolcut.conventions.search_words import IMPLIED, ME
from toolcut.conventions.verbs import (
    API_WORDS,
    DELETING_VERBS,
    ENDED_BY_DELETING,
    ENDING_VERBS,
    LIGHT_VERBS,
    PLAIN_VERBS,
    SEARCH_VERBS,
)
from toolcut.schema.resolve import properties_of, resolve

# How well an operation's verb fits a task's, from its very word down to a write that might do it.
_SAME_VERB, _SAME_KIND, _SYNONYM, _BY_AN_INPUT, _LIKELY_KIND, _ANY_WRITE = 3.0, 2.7, 2.3, 2.2, 1.8, 0.5
_FOR_A_PATCH = 0.05
# How well it fits one word for a thing, by where it has that word.
_NAMED, _NAMED_OTHERWISE, _IN_PROSE = 1.0, 0.65, 0.3
_FOR_THE_THING, _FOR_THE_SUBJECT, _FOR_CONTEXT, _FOR_THE_GOAL = 3.0, 1.2, 1.2, 0.3
_FOR_ITS_OWN_PATH, _FOR_A_STATE = 0.5, 1.0
_PER_OTHER_SUBJECT, _PER_OTHER_WORD, _PER_OTHER_OWNER, _FOR_MANY = 0.9, 0.3, 0.3, 0.6
_LEAST_SCORE, _CLOSE_SECOND = 3.6, 0.45
_LONGEST_PROSE, _MOST_CHOICES = 300, 30
_DEEPEST_WRAPPER, _MOST_IN_A_WRAPPER = 2, 3
_VERBS_AS_THINGS = frozenset(
    {"posts", "lists", "checks", "views", "queries", "filters", "query", "access", "changes", "return"}
)
_STATE_FIELDS = frozenset({"status", "state"})
"""What a verb such as `deactivate` changes."""
_SAYS_NOTHING = STATE_WORDS | {"detail", "info", "information", "multiple", "id", "entry", "object", ME}


class Profile:
    """The stems that an operation is described with."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        title, operation = words_of(headline(outline.tool)), outline.operation
        segments = [words for segment in outline.route.split("/") if (words := _nouns(split_words(segment)))]
        own_name = split_words(operation.id or "") if outline.has_path else split_words(operation.route)
        # Without a path, the thing is in the method's name: `transaction` in `eth_getTransactionByHash`.
        if not outline.has_path:
            thing = list(takewhile(lambda word: word != "by", outline.thing))
            segments = [_nouns(outline.thing[len(thing) :]), _nouns(thing)]
        last = segments[-1] if segments else _nouns(own_name)
        self.verb = _root(outline.verb)
        self.last = _without(last, self.verb)
        """The last words of its path that name something."""
        self.said = {self.verb, *map(_root, (*title[:3], *own_name, *split_words(outline.route.rpartition("/")[2])))}
        """Where a verb may stand."""
        self.lead = "".join(map(_root, title[:1]))
        """The first word of its summary, which may be a verb that is not known as one."""
        start = 1 if title and generic_kind(title[0]) and (len(title) > 1) else 0
        self.objects = _nouns(takewhile(lambda word: word not in PREPOSITIONS, title[start:8]))
        if not outline.has_path:
            self.objects = last  # Such a name says more than the text, which is often about the result.
        self.subjects = {*(_without(self.objects, self.verb)[-1:]), *self.last[-1:]}
        self.subjects = self.subjects or set(map(_root, outline.thing[-1:]))
        """What it acts on, going by its summary and by its path."""
        self.picked = "".join(_nouns(split_words(outline.route.rpartition("/{}")[0]))[-1:])
        """The kind of thing that the last placeholder of its path picks."""
        self.near = {*self.objects, *last}
        self.owners = {word for words in segments[:-1] for word in words} - self.near
        self.named = {*self.near, *self.owners, *_nouns([*title[:12], *own_name])}

    @cached_property
    def prose(self) -> set[str]:
        operation = self.outline.operation
        return set(_nouns(words_of(" ".join([*operation.tags, operation.description[:_LONGEST_PROSE]]))))

    @cached_property
    def fields(self) -> set[str]:
        """The names and choices of what it takes, and for a read of what it gives, also inside a wrapper."""
        operation, definitions = self.outline.operation, self.outline.operation.definitions
        try:
            signature = operation.signature
        except BrokenOperation:
            return set()
        schema = operation.output.schema if self.outline.reads else signature.body and signature.body.schema
        fields = properties_of(resolve(schema or {}, definitions).get("items", schema or {}), definitions)
        for _ in range(_DEEPEST_WRAPPER):
            if len(fields) <= _MOST_IN_A_WRAPPER:
                inner = [resolve(each, definitions).get("items", each) for each in fields.values()]
                fields = fields | {
                    name: child for each in inner for name, child in properties_of(each, definitions).items()
                }
        fields = fields | {each.name: each.schema for each in signature.parameters if each.location == "query"}
        forms = [resolve(each.get("items", each), definitions) for each in fields.values()]
        choices = [str(value) for form in forms for value in form.get("enum", ())[:_MOST_CHOICES]]
        return set(map(_root, split_words(" ".join([*fields, *choices]))))

    @cached_property
    def is_search(self) -> bool:
        words = [self.outline.verb, *split_words(self.outline.route.rpartition("/")[2])]
        return self.outline.reads and not SEARCH_VERBS.isdisjoint(words)

    @property
    def is_plain_update(self) -> bool:
        """Whatever its summary calls it, a PATCH of an item updates that item."""
        return self.outline.operation.method == "PATCH" and self.outline.route.endswith("/{}")

    def mentions(self, root: str) -> bool:
        return root in self.prose or root in self.fields


class Matcher:
    def __init__(self, outlines: Iterable[Outline]) -> None:
        self._profiles = {outline: Profile(outline) for outline in outlines}
        self.vocabulary = _vocabulary(list(self._profiles))

    def best(self, task: Task, goal: Sequence[Task], *, allows_bulk: bool = False) -> list[Outline]:
        """The operation for `task`, and a second where the choice is close. `goal` are all the tasks."""
        scored = self._scored(task, goal, self._profiles.values(), allows_bulk or task.asks_for_bulk)
        close = [each for score, each in scored[1:2] if scored[0][0] - score < _CLOSE_SECOND]
        seconds = [each for each in close if each.reads or _is_harmless_rival(each, scored[0][1])]
        return [*(outline for _, outline in scored[:1]), *seconds]

    def best_search(self, task: Task, goal: Sequence[Task]) -> list[Outline]:
        """The search for the task's thing, if there is one."""
        searches = (each for each in self._profiles.values() if each.is_search)
        return [outline for _, outline in self._scored(task, goal, searches, False)[:1]]

    def named_for(self, task: Task, goal: Sequence[Task]) -> list[Outline]:
        """The read that has a broad verb for its thing, as `GET /tracking` has for `track parcels`."""
        named = (each for each in self._profiles.values() if each.last == [_root(task.verb)])
        as_thing = Task("get", task.verb, tuple(task.thing.split()))
        return [outline for _, outline in self._scored(as_thing, goal, named, False)[:1]]

    def is_guess(self, task: Task, outline: Outline) -> bool:
        """Whether nothing about the operation says that it does what the task's verb asks."""
        return _verb_fit(task, self._profiles[outline]) <= _ANY_WRITE

    def _scored(
        self, task: Task, goal: Sequence[Task], profiles: Iterable[Profile], allows_bulk: bool
    ) -> list[tuple[float, Outline]]:
        """Those that fit well enough, the best first."""
        around = {_root(word) for each in goal for word in (*each.thing.split(), *each.context)}
        scored = []
        for profile in profiles:
            outline = profile.outline
            if (score := _thing_fit(task, profile, around)) is None or not (verb_fit := _verb_fit(task, profile)):
                continue
            # To cancel all the builds of one pipeline is to cancel that pipeline.
            is_on_one = not outline.deletes and _root(task.thing.rpartition(" ")[2]) == profile.picked
            if outline.is_bulk and not allows_bulk and not is_on_one:
                continue
            if (outline.is_bulk or outline.changes_a_collection) and not is_on_one:
                score += _FOR_MANY if task.asks_for_bulk else -_FOR_MANY
            scored.append((score + verb_fit - len(outline.route) / 1000, outline))
        return sorted((each for each in scored if each[0] >= _LEAST_SCORE), key=lambda each: -each[0])


def _vocabulary(outlines: list[Outline]) -> Vocabulary:
    writes = [each for each in outlines if not each.reads]
    names = [split_words(each.route)[-1:] + split_words(each.operation.id or "")[:1] for each in writes]
    phrases = [words for each in outlines for words in (split_words(each.route), split_words(headline(each.tool))[1:])]
    pairs = {pair for words in phrases for pair in pairwise(map(singular, words))}
    return Vocabulary(
        verbs={each.verb for each in writes},
        actions={word for words in names for word in words},
        words={singular(word) for each in outlines for word in split_words(f"{each.route} {headline(each.tool)}")},
        compounds=pairs,
    )


def _is_harmless_rival(second: Outline, first: Outline) -> bool:
    """A second write is worth a place only as another way to do the same, such as for a user and for a team."""
    is_wide = second.deletes or second.is_bulk or second.changes_a_collection
    verbs = {generic_kind(each.verb) or each.verb for each in (first, second)}
    things = {singular(each.thing[-1]) for each in (first, second)}
    return not is_wide and second.route != first.route and len(verbs) == len(things) == 1


def _verb_fit(task: Task, profile: Profile) -> float:
    """0 where the operation cannot be what the verb asks for."""
    outline, verb = profile.outline, task.verb
    root, kind = _root(verb), generic_kind(verb)
    # `post` or `clear` in an id may be an HTTP method or a figure of speech. In a path it is the operation's own word.
    is_in_path = verb in split_words(outline.route.rpartition("/")[2])
    is_said = root == profile.verb or (verb not in LIGHT_VERBS and (is_in_path if kind else root in profile.said))
    if task.only_reads or outline.reads:
        return _read_fit(task, profile, is_said)
    if outline.deletes:
        is_asked = verb in DELETING_VERBS or (verb.startswith("un") and _root(verb[2:]) in profile.named)
        if root == profile.verb or is_asked:
            return _SAME_VERB if root == profile.verb else _SAME_KIND
        if _is_told(root, profile):
            return _SYNONYM
        return _LIKELY_KIND if verb in ENDING_VERBS and task.thing.rpartition(" ")[2] in ENDED_BY_DELETING else 0
    # `DELETE /stars` undoes what `star` does, and so does `unstar`.
    if outline.verb == f"un{verb}" or verb in DELETING_VERBS - {outline.verb}:
        return 0
    # Beside a PUT that is called an update, the PATCH is the one that erases nothing.
    if profile.is_plain_update and generic_kind(verb) == generic_kind(outline.verb) == "update":
        return _SAME_VERB + _FOR_A_PATCH
    if is_said:
        return _SAME_VERB
    return _other_write_fit(task, profile)


def _is_told(root: str, profile: Profile) -> bool:
    """Whether a deletion's own text calls it by this verb: `Cancels a subscription`."""
    operation = profile.outline.operation
    starts = (split_words(text[:60])[:1] for text in (operation.summary, operation.description, operation.id or ""))
    return any(_root(word) == root for words in starts for word in words)


def _read_fit(task: Task, profile: Profile, is_said: bool) -> float:
    outline, kind = profile.outline, generic_kind(task.verb)
    if is_said and (task.only_reads or _root(task.verb) == profile.verb) and not kind:
        # Any read fits a verb such as `verify` or `export` fairly well, so the one that has it needs a lead.
        lead = _FOR_THE_SUBJECT if task.only_reads else 0
        return 0 if outline.deletes else _SAME_VERB + lead
    # A POST may say that it only looks something up.
    if task.only_reads and not outline.reads and not outline.deletes and profile.lead in SEARCH_VERBS:
        return _SYNONYM
    if not (task.only_reads and outline.reads):
        # A verb that is not known to write, such as `receive`, may be what a read is named with.
        return _LIKELY_KIND if is_said and outline.reads and _is_unknown_verb(task.verb) else 0
    if profile.is_search:
        return _SAME_VERB if task.verb in SEARCH_VERBS else _LIKELY_KIND
    return _SAME_KIND if outline.kind == (kind or "get") else _SYNONYM


def _is_unknown_verb(verb: str) -> bool:
    return not generic_kind(verb) and not specific_kinds(verb) and verb not in PLAIN_VERBS


def _other_write_fit(task: Task, profile: Profile) -> float:
    """For a write that is not named with the task's verb."""
    outline, root = profile.outline, _root(task.verb)
    is_plain = generic_kind(outline.verb) is not None or profile.is_plain_update
    thing = _root(task.thing.rpartition(" ")[2])
    if kind := generic_kind(task.verb):
        return _rate_for_kind(kind, outline, is_plain)
    if task.exists and outline.kind == "create" and profile.last[-1:] == [thing]:
        # To attach files to a task may be to create its files.
        return _LIKELY_KIND if any(_root(word) in profile.owners for word in task.context) else 0
    if {profile.verb, profile.lead} & {*synonyms(root), _root(API_WORDS.get(task.verb, task.verb))}:
        return _SYNONYM
    if outline.kind == "create" and not profile.subjects.isdisjoint(synonyms(root)):
        return _SYNONYM
    return _rate_by_effect(task, profile, thing, is_plain)


def _rate_for_kind(kind: str, outline: Outline, is_plain: bool) -> float:
    """For a task whose verb is only a kind of write: create, update or delete."""
    if kind == (generic_kind(outline.verb) or outline.kind):
        return _SAME_KIND if is_plain else _LIKELY_KIND
    if kind in specific_kinds(outline.verb):
        return _LIKELY_KIND
    # `PUT /members/{id}` adds one as often as it changes one.
    is_put = outline.operation.method == "PUT" and outline.kind in ("update", "act") and kind != "delete"
    return _ANY_WRITE if is_put or (outline.kind == "act" and not is_plain and kind == "create") else 0


def _rate_by_effect(task: Task, profile: Profile, thing: str, is_plain: bool) -> float:
    """For a write that shares no word with the task's verb, but may do what that means."""
    outline = profile.outline
    means_create = task.verb in LIGHT_VERBS or specific_kinds(task.verb) == ("create",)
    if outline.kind == "create" and means_create:
        return _SYNONYM if is_plain else _LIKELY_KIND
    if outline.kind == "update" and is_plain and _is_done_by_an_input(task, profile):
        return _LIKELY_KIND if means_create else _BY_AN_INPUT
    if outline.kind in specific_kinds(task.verb) and outline.kind != "act" and (is_plain or outline.kind == "create"):
        return _LIKELY_KIND
    # Of a verb that nobody knows, the text may still speak: `Pull or import an image`.
    if _root(task.verb) in profile.prose and is_plain:
        return _LIKELY_KIND
    likely_kind = "update" if specific_kinds(task.verb) else "create"
    return _ANY_WRITE if is_plain and thing in profile.subjects and outline.kind == likely_kind else 0


def _is_done_by_an_input(task: Task, profile: Profile) -> bool:
    """`is_paused` pauses and unpauses, and `assignee` assigns."""
    words = [task.verb, task.verb.removeprefix("un"), *IMPLIED.get(task.verb, ())]
    roots = {other for word in words for other in (_root(word), *synonyms(_root(word)))}
    return any(name.startswith(root) if len(root) > 4 else name == root for root in roots for name in profile.fields)


def _match_thing(task: Task, profile: Profile) -> tuple[list[str], list[float]] | None:
    """The words of the task's thing as this operation has them, and how well each fits."""
    thing = list(map(_root, task.thing.split()))
    # An API may write as one word what a goal writes as two: to log work is to add a worklog.
    joined = (_root(task.thing.replace(" ", "")), _root(task.thing + task.verb))
    thing = [word for word in joined if word in profile.named][:1] or thing
    fits = [_word_fit(word, profile) for word in thing]
    if max(fits) < _NAMED_OTHERWISE:
        if not _is_meant_unnamed(task, profile):
            return None
        fits = [_NAMED_OTHERWISE]
    if len(fits) > 1 and fits[-1] < _NAMED_OTHERWISE and not profile.outline.deletes and thing[-1] in profile.fields:
        # An account balance is a field of an account.
        fits[-1], thing = _NAMED_OTHERWISE, thing[:-1]
    return thing, fits


def _rate_subject(task: Task, profile: Profile, thing: str, verb: str) -> float:
    """For an operation whose own subject is the task's thing, or what its verb makes."""
    if thing in profile.subjects or (verb in profile.subjects and not generic_kind(task.verb)):
        return _FOR_THE_SUBJECT + (_FOR_ITS_OWN_PATH if profile.last == [verb] else 0)
    if not generic_kind(task.verb) and not task.only_reads and not profile.subjects.isdisjoint(_synonyms(verb)):
        return _FOR_THE_SUBJECT
    if not profile.subjects.isdisjoint(synonyms(thing)) or (profile.is_search and task.verb in SEARCH_VERBS):
        return _FOR_THE_SUBJECT * _NAMED_OTHERWISE
    return 0


def _thing_fit(task: Task, profile: Profile, around: set[str]) -> float | None:
    """None where the operation is not about the task's thing."""
    matched = _match_thing(task, profile)
    if matched is None:
        return None
    (thing, fits), context = matched, list(map(_root, task.context))
    score = _FOR_THE_THING * (sum(fits) + fits[-1]) / (len(fits) + 1)
    score += _FOR_CONTEXT * max((_word_fit(word, profile) for word in context), default=0)
    if profile.near & {*map(_root, task.states)}:
        score += _FOR_A_STATE
    if profile.owners & around:
        score += _FOR_THE_GOAL
    if profile.last == thing:
        score += _FOR_ITS_OWN_PATH
    verb = "" if task.verb in LIGHT_VERBS else _root(task.verb)
    # The verb may be the thing that is made: to comment on a file is to create a comment.
    wanted = {other for word in (*thing, *context, verb) for other in (word, *synonyms(word))}
    wanted |= {profile.verb, *map(_root, task.states)}
    if not task.only_reads and not generic_kind(task.verb):
        wanted |= _STATE_FIELDS
    score += _rate_subject(task, profile, thing[-1], verb)
    # To delete a branch's protection is not to delete the branch.
    is_about_it = thing[-1] in profile.objects and profile.subjects <= wanted
    own_words = {*thing, *_synonyms(thing[-1]), verb, _root(task.verb.removeprefix("un"))}
    if profile.outline.deletes and profile.subjects.isdisjoint(own_words) and not is_about_it:
        return None
    score -= _PER_OTHER_SUBJECT * len(profile.subjects - wanted) / max(len(profile.subjects), 1)
    score -= _PER_OTHER_WORD * min(len(profile.near - wanted - around), 4)
    return score - _PER_OTHER_OWNER * len(profile.owners - wanted - around)


def _is_meant_unnamed(task: Task, profile: Profile) -> bool:
    """Whether the operation is about the task's thing, though it is not named for it."""
    thing = _root(task.thing.rpartition(" ")[2])
    # `POST /comments` comments on a file, and `GET /search` finds one.
    if profile.is_search:
        return task.verb in SEARCH_VERBS and profile.mentions(thing)
    if profile.outline.kind == "create" and not profile.subjects.isdisjoint(
        {_root(task.verb), *_synonyms(_root(task.verb))}
    ):
        return not generic_kind(task.verb) and profile.mentions(thing)
    # The status of an order is a field of the order. But removing a field is not removing its owner.
    has_owner = any(_root(word) in profile.named for word in task.context)
    return has_owner and not profile.outline.deletes and profile.mentions(thing)


def _word_fit(root: str, profile: Profile) -> float:
    if root in profile.named:
        return _NAMED
    if not profile.named.isdisjoint(_synonyms(root)):
        return _NAMED_OTHERWISE
    return _IN_PROSE if root in profile.prose else 0


@lru_cache(maxsize=1024)
def _synonyms(root: str) -> frozenset[str]:
    return frozenset(synonyms(root))


def _root(word: str) -> str:
    return stem(singular(word))


def _nouns(words: Iterable[str]) -> list[str]:
    """The stems of those that may name a thing."""
    meaningful = (word for word in words if is_meaningful(word) and not PATH_NOISE.fullmatch(word))
    return [_root(word) for word in meaningful if not _is_generic_verb(word) and singular(word) not in _SAYS_NOTHING]


def _is_generic_verb(word: str) -> bool:
    """`posts`, `lists` and `checks` are things."""
    return generic_kind(word) is not None and word not in _VERBS_AS_THINGS


def _without(words: list[str], verb: str) -> list[str]:
    return [word for word in words if word != verb]
