"""What a tool does to what, in words that a name or a sentence can use."""

import re
from functools import cached_property
from itertools import dropwhile, takewhile

from toolcut.authoring.breadth import is_bulk, leading_verbs, may_delete
from toolcut.catalog.search.entries import Entry, headline
from toolcut.catalog.search.terms import generic_kind, specific_kinds, stem
from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED, path_shape
from toolcut.conventions.english import ARTICLES, FILLERS, PATH_NOISE, PLURALS_OF_ONE, PREPOSITIONS
from toolcut.conventions.ids import NATURAL_KEYS
from toolcut.conventions.verbs import METHOD_VERBS, NOUN_VERBS, PLAIN_VERBS
from toolcut.model.operation import Operation
from toolcut.model.tool import Tool

_NAMESPACE = re.compile(r".*[ /]|^[a-z]+_(?=[a-z]+[A-Z])")
_ASIDE = re.compile(r"\([^()]*\)|['’]\w+|(?<=\b[Rr]e)-")
_PADDING = FILLERS | {"new", "single", "object", "details", "information", "info", "list", "full", "available"}
_ENDS_OBJECT = PREPOSITIONS | {"that", "which", "and", "or", "so", "if", "when", "using", "given", "you", "matching"}
_KEY_WORDS = (*NATURAL_KEYS, "sha", "username", "path")
_KEPT_VERBS = frozenset({"search", "find", "add", "remove", "set", "check", "clear", "purge", "replace"})
_MOST_OBJECT_WORDS = 3


class Outline:
    def __init__(self, tool: Tool) -> None:
        assert tool.operation
        self.tool = tool
        self.operation: Operation = tool.operation
        self.entry = Entry(tool)
        self.kind = self.entry.kind
        self.reads = self.kind in ("get", "list")
        self.has_path = self.operation.protocol == "http"
        path = path_shape(self.operation.path)
        fragment = re.split(r"[=.]", self.operation.route.partition("#")[2])[-1]
        self.route = f"{path}/{fragment}".rstrip("/") if self.has_path else ""
        """Its path without the names of its placeholders. A fragment, which marks another action, is a segment."""
        self.collection = self.route.removesuffix("/{}")

    @cached_property
    def is_bulk(self) -> bool:
        return is_bulk(self.operation)

    @cached_property
    def deletes(self) -> bool:
        """Whether it deletes, if only among other things."""
        return not self.reads and (self.kind == "delete" or may_delete(self.operation))

    @cached_property
    def has_several_verbs(self) -> bool:
        """Whether it deletes and also does something else."""
        return self.deletes and self.kind != "delete" and len(set(leading_verbs(self.operation))) > 1

    @property
    def changes_a_collection(self) -> bool:
        """Whether it updates or deletes at a plural path, which is often all of its items."""
        last_word = split_words(self.route.rpartition("/")[2])[-1:]
        is_plural = any(_is_plural(word) and word not in PLURALS_OF_ONE for word in last_word)
        return is_plural and self.kind in ("update", "delete")

    @cached_property
    def verb(self) -> str:
        """Its own where that says something, and else the usual one for its kind."""
        if self.has_several_verbs:
            return "change_or_delete"
        told, named = self._summary[:1], self._list_named_verbs()
        # The summary of a read may lead with a noun that is also a verb: `Issue priorities`.
        told = [word for word in told if not self.reads or word in PLAIN_VERBS or "get" in specific_kinds(word)]
        said = next(iter([*told, *named] if self.has_path else [*named, *told]), "")
        is_own = said in _KEPT_VERBS or (said and not generic_kind(said)) or (said and self.kind == "act")
        if is_own:
            return said
        return "run" if self.kind == "act" else self.kind

    def _list_named_verbs(self) -> list[str]:
        """The verbs of its path and its id, the surest first."""
        own, lead = self._own_words, split_words(self.operation.id or "")[:1]
        named = [word for word in own if word in PLAIN_VERBS]
        named += [word for word in own[:1] if word in NOUN_VERBS and not self.reads]
        named += [word for word in lead if word in PLAIN_VERBS]
        is_action = not self.reads and self.has_path and self.kind == "act"
        if is_action and lead and own == lead and not _is_plural(own[0]):
            named += own  # `bootServer`, at `/servers/{id}/boot`.
        return named

    @cached_property
    def thing(self) -> list[str]:
        """What it acts on. A summary may complete the path's word for it: `pulls` are pull requests."""
        if not self.has_path:
            said = next((word for word in self._own_words if word == self.verb or word in PLAIN_VERBS), None)
            return [word for word in self._own_words if word != said] or ["item"]
        own = next(filter(None, map(self._nouns_in, reversed(self.route.split("/")))), [""])[-_MOST_OBJECT_WORDS:]
        told = self._object_in_summary(own[-1])
        agrees = not own[-1] or singular(own[-1]) in map(singular, told)
        words = own if own[-1] else ["item"]
        if agrees and 0 < len(told) <= _MOST_OBJECT_WORDS:
            words = told
        is_many = self.kind == "list" or self.is_bulk or self.changes_a_collection
        is_one = not is_many and (words is own or self.route.endswith("{}"))
        return [*map(singular, words[:-1]), singular(words[-1]) if is_one else words[-1]]

    def _object_in_summary(self, path_word: str) -> list[str]:
        """What its summary says that it acts on, without the owners that its path names."""
        # With no verb, a summary still completes a word that cannot stand alone: `monthly` is the monthly report.
        is_modifier = path_word.endswith("ly") and not self._summary
        wording = split_words(headline(self.tool)) if is_modifier else self._summary[1:]
        after_verb = dropwhile(lambda word: word in _PADDING or word in PLAIN_VERBS, wording)
        phrase = takewhile(lambda word: word not in _ENDS_OBJECT, after_verb)
        owners = tuple(singular(word) for word in split_words(self.parent) if len(word) > 2)
        told = [word for word in phrase if word not in _PADDING and not word.endswith("ed") and not word.isdigit()]
        told = list(dropwhile(lambda word: word.startswith(owners), told))
        # A plural in the middle names the owner: `merge requests notes`.
        plurals = [at for at, word in enumerate(told[:-1]) if _is_plural(word)]
        return told[plurals[-1] + 1 :] if owners and plurals else told

    @cached_property
    def nouns(self) -> frozenset[str]:
        """The stems that its path or method name is made of. Operations on one kind of thing have the same."""
        words = split_words(self.route) if self.has_path else takewhile("by".__ne__, self._own_words)
        return frozenset(stem(singular(word)) for word in self._nouns_in(" ".join(words)))

    @property
    def parent(self) -> str:
        """The collection of the item that it hangs below, as issues are for an issue's comments."""
        return self.collection.rpartition("/{}/")[0]

    @property
    def key_word(self) -> str:
        """What identifies its thing: `number`, `name`, or else `id`."""
        words = split_words("".join(BRACED.findall(self.operation.path)[-1:]))
        return next((word for word in words if word in _KEY_WORDS), "id")

    @cached_property
    def _summary(self) -> list[str]:
        """The words of its summary, with the verb in its plain form. Empty unless a verb leads."""
        words = split_words(_ASIDE.sub("", headline(self.tool)))
        if len(words) > 2 and words[0] in METHOD_VERBS - {"get", "delete"} and words[1] in PLAIN_VERBS - {"list"}:
            words = words[1:]  # A summary that was made from a function's name: `Post Clear Tasks`.
        verb = next(filter(is_verb, (*words[:1], *map(singular, words[:1]))), None)
        if not verb and not self.reads and ARTICLES.intersection(words[1:2]) and words[0] not in _PADDING:
            verb = singular(words[0])  # Whatever stands before an article is a verb.
        if not verb and not self.reads and words[:1] and words[:1] == self._own_words[:1] and len(words) > 1:
            verb = None if _is_plural(words[0]) else words[0]  # `Unpause backfill`, at `/backfills/{id}/unpause`.
        return [verb, *words[1:]] if verb else []

    @cached_property
    def _own_words(self) -> list[str]:
        last_segment = self.collection.rpartition("/")[2]
        return split_words(last_segment if self.has_path else _NAMESPACE.sub("", self.operation.route))

    def _nouns_in(self, text: str) -> list[str]:
        return [
            word
            for word in split_words(text)
            if word not in _PADDING and word not in PLAIN_VERBS and not PATH_NOISE.fullmatch(word)
            if word != "post" and (word != self.verb or self.reads)
        ]


def _is_plural(word: str) -> bool:
    return singular(word) != word


def is_verb(word: str) -> bool:
    is_generic = singular(word) == word and generic_kind(word) is not None
    return is_generic or word in PLAIN_VERBS or word in NOUN_VERBS or bool(specific_kinds(word))
