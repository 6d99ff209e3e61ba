"""How much harm an operation can do, inferred from its name, path and summary. Inference leans to caution."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from toolcut.catalog import level_words as known
from toolcut.catalog.verbs import PLAIN_VERBS
from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, IRREVERSIBLE, READ, SENSITIVE
from toolcut.model.words import singular, split_words

_APPROVAL_FLAGS = ("x-agent-requires-approval", "x-openai-isConsequential")
_METHOD_PREFIX = re.compile(r"^(?:GET|POST|PUT|PATCH)_")
_NAMESPACE = re.compile(r".*(?:[./:]|_(?=[A-Z]))(?=.)")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|https?://\S+")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n\s*\n")
_FOREVER = re.compile(r"(?i)\b(?:can ?not|can't) be (?:undone|reversed)|\birreversibl|\bpermanently (?:delet|remov)")
_CONJUNCTIONS = frozenset({"and", "or", "then"})
_PREPOSITIONS = frozenset({"for", "from", "in", "by", "with", "of", "on", "that", "which", "using", "when", "if"})
_QUERY_LANGUAGES = frozenset({"sql", "graphql", "gremlin", "cypher", "sparql", "statement", "mutation", "command"})


class _Phrase(NamedTuple):
    """A name, a path's end or a summary."""

    words: tuple[str, ...]
    verbs: frozenset[str]
    """The first verb, and those joined on by `and` or `or`."""
    subject: frozenset[str]
    """The words before the phrase turns to circumstances: `create a note` of `create a note for an order`."""


def infer_level(operation: Operation) -> tuple[int, str]:
    """The level, and the reason for it."""
    level, reason = _read_level(operation) if operation.read_only else _write_level(operation)
    flag = next((flag for flag in _APPROVAL_FLAGS if operation.extensions.get(flag) is True), None)
    return (SENSITIVE, f"the description sets {flag}") if flag and level < SENSITIVE else (level, reason)


def _read_level(operation: Operation) -> tuple[int, str]:
    words = (_name(operation) if operation.id else _path_end(operation)).words
    verb = words[0] if words else ""
    if verb in known.ACTIONS or verb in known.MAYBE_ACTIONS:
        said = _summary(operation)
        # `updates` and `refunds` are lists, though `singular` makes verbs of them.
        is_plural = f"{verb}s" in split_words(operation.id or operation.path)
        is_action = not said.verbs & known.READS if verb in known.ACTIONS else said.words[:1] == (verb,)
        if (is_action or (verb in known.ERASES and len(words) > 1 and words[-1] not in known.READS)) and not is_plural:
            level, reason = _harm(operation)
            return level, f"its name says '{verb}', so it is no read" if level == CHANGE else reason
    return READ, "it only reads"


def _write_level(operation: Operation) -> tuple[int, str]:
    if operation.method not in ("PUT", "PATCH", "DELETE", "mutation") and _only_reads(operation):
        return READ, "both its path and its summary say that it only reads"
    return _harm(operation)


def _only_reads(operation: Operation) -> bool:
    end = _path_end(operation)
    if not end.verbs or not end.verbs <= known.READS or operation.path.endswith("}"):
        return False
    said, name = _summary(operation), _name(operation)
    words = {*end.words, *said.words, *name.words}
    return (
        bool(said.verbs)
        and said.verbs <= known.READS
        # `return` and `list` also name acts (return an order, list an item), which a summary then leads with.
        and not (end.verbs & {"return", "view", "read"} and end.verbs == said.verbs and len(end.words) == 1)
        and not name.verbs & (known.ACTIONS | known.MAYBE_ACTIONS)
        and not words & (_QUERY_LANGUAGES | known.ERASES)
        and not {"token", "credential", "key", "secret", "password"} & {*end.words, *name.words}
    )


def _harm(operation: Operation) -> tuple[int, str]:
    """The level of an operation that is taken to write."""
    name, end, said = _name(operation), _path_end(operation), _summary(operation)
    verbs = name.verbs | said.verbs | (end.verbs & PLAIN_VERBS) | (end.verbs & known.DESTROYS)
    subject = name.subject | end.subject | said.subject
    if _FOREVER.search(operation.description) and not subject & known.UNLINKS:
        return IRREVERSIBLE, "its description says that it cannot be undone"
    if _undoes_link(operation, name, said):
        if not subject & known.MONEY - {"subscription"}:
            return CHANGE, "it undoes a link between two things that both remain"
    elif operation.method == "DELETE":
        return IRREVERSIBLE, "DELETE cannot be undone"
    elif found := verbs & known.DESTROYS or subject & known.ERASES:
        return IRREVERSIBLE, f"'{min(found)}' cannot be undone"
    if found := verbs & known.PAYS or subject & known.MONEY:
        return SENSITIVE, f"'{min(found)}' suggests that it moves money"
    creates = verbs & known.CREATES or (operation.method == "POST" and not verbs)
    created = subject if creates else frozenset()
    if found := (verbs | end.verbs) & known.SENDS or created & known.MESSAGES:
        return SENSITIVE, f"'{min(found)}' suggests that it sends a message"
    keys = subject & {"key", "secret"} if subject & known.KEY_KINDS else frozenset()
    if found := (verbs | end.verbs) & known.GRANTS or subject & known.ACCESS or keys:
        return SENSITIVE, f"'{min(found)}' suggests that it grants access"
    return CHANGE, "a write that nobody has reviewed"


def _undoes_link(operation: Operation, name: _Phrase, said: _Phrase) -> bool:
    # Generated names say `delete` for every DELETE, so the summary is believed first.
    phrase = said if said.verbs else name
    if phrase.verbs and phrase.verbs <= known.UNLINKS:
        return True
    if phrase.verbs != {"remove"}:
        return False
    removed = list(takewhile(lambda word: word not in _PREPOSITIONS, phrase.words[phrase.words.index("remove") :]))
    # `DELETE /labels/{id}` removes the label itself, however its summary puts it.
    has_other_end = "from" in phrase.words or operation.protocol != "http" or "{" in operation.path.rpartition("/")[0]
    return has_other_end and removed[-1] in known.LINKS


def _name(operation: Operation) -> _Phrase:
    """The id without its namespace: `Disks_Delete`, `calendar.events.delete` and `GET_DeleteDisk` lead with delete."""
    whole = _METHOD_PREFIX.sub("", operation.id or "")
    own = _phrase(_NAMESPACE.sub("", whole))
    if operation.read_only or len(own.words) > 1:
        return own
    return own._replace(subject=own.subject.union(_phrase(whole).words[-3:]))


def _path_end(operation: Operation) -> _Phrase:
    """The last part of the route that is no placeholder. AWS puts the action after a `#`."""
    path, _, fragment = operation.route.partition(" ")[2].partition("#") if " " in operation.route else ("", "", "")
    action = fragment.rpartition("=")[2] if "=" in fragment else ""
    segment = (
        action or _PLACEHOLDER.sub("", (path or operation.route).partition("?")[0]).rstrip("/.").rpartition("/")[2]
    )
    *holder, last = re.split(r"[.:]", segment.removesuffix(".json"))
    own = _phrase(last)
    return own._replace(subject=own.subject.union(_phrase(holder[-1]).words)) if holder and not action else own


def _summary(operation: Operation) -> _Phrase:
    text = operation.summary or _MARKUP.sub(" ", operation.description[:400])
    return _phrase(_SENTENCE_END.split(text.strip(), 1)[0])


@lru_cache(maxsize=4096)
def _phrase(text: str) -> _Phrase:
    words = tuple(map(singular, split_words(text)))
    first = _first_verb(words)
    if first is None:
        return _Phrase(words, frozenset(), _subject(words, 0))
    joined = (word for before, word in zip(words[first:], words[first + 1 :], strict=False) if before in _CONJUNCTIONS)
    verbs = {words[first], *(word for word in joined if word in PLAIN_VERBS or word in known.ACTIONS)}
    return _Phrase(words, frozenset(verbs), _subject(words, first))


def _first_verb(words: Sequence[str]) -> int | None:
    found = [index for index, word in enumerate(words) if word in known.VERBS]
    # `postUsersRemove` and `releaseDelete` lead with a word that is no verb there.
    plain = [index for index in found[:2] if words[index] in PLAIN_VERBS or words[index] in known.READS]
    return next(iter(plain or found), None)


def _subject(words: Sequence[str], verb: int) -> frozenset[str]:
    end = next((index for index in range(verb + 1, len(words)) if words[index] in _PREPOSITIONS), len(words))
    return frozenset(words[:end])
