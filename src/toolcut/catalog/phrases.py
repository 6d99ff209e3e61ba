"""What an operation's name, path and summary each say that it does."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import CLAUSE_OPENERS, CONJUNCTIONS
from toolcut.conventions.harm import ACTIONS, VERBS
from toolcut.conventions.verbs import PLAIN_VERBS, READ_VERBS
from toolcut.model.operation import Operation

_NAMESPACE = re.compile(r".*(?:[./:]|_(?=[A-Z]))(?=.)")
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|https?://\S+")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n\s*\n")
_SURE_VERBS = PLAIN_VERBS | READ_VERBS | ACTIONS


class Phrase(NamedTuple):
    """Its words are singular, which also turns `deletes` into `delete`."""

    words: tuple[str, ...]
    verbs: frozenset[str]
    """The first verb, and those joined on by `and` or `or`."""
    subject: tuple[str, ...]
    """The words before the phrase turns to circumstances: `create a note` of `create a note for an order`."""


def own_name(operation: Operation) -> str:
    """The id without its namespace: `Disks_Delete`, `calendar.events.delete` and `GET_DeleteDisk` lead with delete."""
    name = operation.id or ""
    prefix = _NAMESPACE.match(name)
    return name[prefix.end() :] if prefix else name


def name_phrase(operation: Operation) -> Phrase:
    own = phrase(own_name(operation))
    if len(own.words) != 1:
        return own
    # In `Refunds_Create`, the namespace says what is created.
    return own._replace(subject=phrase((operation.id or "")[-60:]).words[-3:])


def path_end(operation: Operation) -> tuple[str, str]:
    """The last part of the route that is no placeholder, as a namespace and a name: `chat.postMessage`, `jobs:run`."""
    path, _, fragment = operation.route.rpartition(" ")[2].partition("#")
    if "=" in fragment:  # AWS names the action there.
        return "", re.split(r"[=.]", fragment)[-1]
    segment = BRACED.sub("", path.partition("?")[0]).rstrip("/.").rpartition("/")[2]
    *namespaces, name = segment.removesuffix(".json").replace(":", ".").split(".")
    return namespaces[-1] if namespaces else "", name


def path_phrase(operation: Operation) -> Phrase:
    namespace, name = path_end(operation)
    own = phrase(name)
    return own._replace(subject=phrase(namespace).words + own.subject) if namespace else own


def summary_phrase(operation: Operation) -> Phrase:
    text = operation.summary or _MARKUP.sub(" ", operation.description[:400])
    return phrase(_SENTENCE_END.split(text.strip(), 1)[0])


@lru_cache(maxsize=8192)
def phrase(text: str) -> Phrase:
    words = tuple(map(singular, split_words(text)))
    first = _first_verb(words)
    rest = range((first or 0) + 1, len(words))
    subject = words[: next((index for index in rest if words[index] in CLAUSE_OPENERS), None)]
    if first is None:
        return Phrase(words, frozenset(), subject)
    joined = [words[index] for index in rest if words[index - 1] in CONJUNCTIONS and words[index] in _SURE_VERBS]
    return Phrase(words, frozenset((words[first], *joined)), subject)


def _first_verb(words: Sequence[str]) -> int | None:
    found = [index for index, word in enumerate(words) if word in VERBS][:2]
    # `postUsersRemove` and `releaseDelete` lead with a word that is no verb there.
    if len(found) == 2 and words[found[0]] not in _SURE_VERBS and words[found[1]] in _SURE_VERBS:
        return found[1]
    return found[0] if found else None
