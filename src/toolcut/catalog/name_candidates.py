"""The names that an operation could have, as words, from its id or else from its route."""

import re
from collections.abc import Iterator

from toolcut.common.casing import singular, split_words
from toolcut.common.jsontext import digest
from toolcut.common.placeholders import BRACED
from toolcut.conventions.english import (
    ABBREVIATIONS,
    NAME_FILLERS,
    NAME_PREPOSITIONS,
    PATH_NOISE,
)
from toolcut.conventions.verbs import (
    FETCH_VERBS,
    MOSTLY_NOUNS,
    NOUN_VERBS,
    PLAIN_VERBS,
    verb_index,
    verb_span,
)
from toolcut.model.operation import Operation

AIMED_LENGTH = 40

_METHOD_VERBS = {"POST": "create", "PUT": "update", "PATCH": "update", "HEAD": "check", "QUERY": "search"}
_FEWEST_WORDS = 5


def candidate_names(operation: Operation) -> Iterator[list[str]]:
    """From the best to the last resort, which no other operation can want."""
    words = split_words(operation.id or "")
    if isinstance(given := operation.extensions.get("x-toolcut-name"), str) and split_words(given):
        yield split_words(given)
    if own := handler_of(operation):
        yield name_from_handler(own, operation)
    if words:
        # `repos/codeowners-errors` is a namespace and a noun. Without the separator, its first word may be a verb.
        if verb_index(words) is None and operation.method == "GET" and re.search("[./]", operation.id or ""):
            words = [*words, "get"]
        index = _verb_place(words, operation)
        whole = verb_first(words, index)
        yield shortened(whole, _qualifiers(whole, words, index)) if index else whole
        yield whole
        yield words
        yield [*whole, operation.method.lower()]
        yield [*whole, *(word for word in split_words(operation.path) if word not in whole)]
    else:
        whole = name_from_route(operation)
        yield shortened(whole, range(1, len(whole)))
        yield whole
        yield [*whole, "by", *split_words(" ".join(BRACED.findall(operation.path)[-1:]))]
        yield [operation.method.lower(), *whole[1:]]
        yield split_words(operation.route)
    for length in range(6, 41):
        yield [*whole, digest(operation.route)[:length]]


def handler_of(operation: Operation) -> list[str]:
    """Some frameworks append the path and the method to a function's name: `read_item_items__id__get`."""
    if operation.protocol != "http" or not (operation.id or "").endswith(f"_{operation.method.lower()}"):
        return []
    words, tail = split_words(operation.id or ""), [*split_words(operation.path), operation.method.lower()]
    is_appended = words[-len(tail) :] == tail and re.sub(r"\W", "_", operation.path) in (operation.id or "")
    return words[: -len(tail)] if is_appended else []


def name_from_handler(handler: list[str], operation: Operation) -> list[str]:
    index = verb_index(handler)
    return [name_from_route(operation)[0], *handler] if index is None else verb_first(handler, index)


def _verb_place(words: list[str], operation: Operation) -> int | None:
    index = verb_index(words)
    # In `compute.instances.list`, only the last part can hold the verb.
    last_part = split_words(re.split("[./]", operation.id or "")[-1])
    if last_part and last_part[0] in PLAIN_VERBS and words[-len(last_part) :] == last_part:
        index = len(words) - len(last_part)
    if index is None or operation.protocol == "http":
        return index
    # GraphQL fields and RPC methods are often noun phrases: the query `projectUpdate`, or `eth_blockNumber`.
    if operation.read_only:
        return index if words[index] in FETCH_VERBS else None
    is_last_of_mutation = operation.method == "mutation" and index == len(words) - 1
    is_verb = words[index] in PLAIN_VERBS or (is_last_of_mutation and words[index] not in MOSTLY_NOUNS)
    return index if is_verb else None


def verb_first(words: list[str], index: int | None) -> list[str]:
    if not index:
        return words
    start, end = verb_span(words, index)
    rest = [word for word in words[:start] + words[end:] if word not in NAME_FILLERS]
    return [*words[start:end], *_without_repeats(rest)]


def _qualifiers(whole: list[str], words: list[str], index: int) -> range:
    """Where the words that stood before the verb are now."""
    start, end = verb_span(words, index)
    after = set(map(singular, words[end:]))
    count = sum(singular(word) not in after for word in _without_repeats(words[:start]) if word not in NAME_FILLERS)
    return range(end - start, min(end - start + count, len(whole)))


def _without_repeats(words: list[str]) -> list[str]:
    """Each word once, where it last stands: `issue issues` gives `issues`."""
    last = {singular(word): index for index, word in enumerate(words)}
    return [word for index, word in enumerate(words) if last[singular(word)] == index]


def name_from_route(operation: Operation) -> list[str]:
    segments = [segment for segment in operation.path.partition("?")[0].split("/") if segment]
    nouns: list[str] = []
    last: list[str] = []
    for segment in segments:
        last = [word for word in split_words(BRACED.sub(" ", segment)) if not PATH_NOISE.fullmatch(word)]
        if "{" in segment and nouns:
            nouns[-1] = singular(nouns[-1])
        nouns += last
    # AWS tells operations on one path apart by a fragment: `/#Action=DescribeInstances`.
    if action := split_words(operation.route.partition("#")[2].rpartition("=")[2]):
        return verb_first(action, verb_index(action))
    if last and (last[0] in PLAIN_VERBS or (last[0] in NOUN_VERBS and operation.method == "POST")):
        return [last[0], *_without_repeats(nouns[: -len(last)] + last[1:])]
    verb = _METHOD_VERBS.get(operation.method, operation.method.lower())
    if last and verb == "get" and singular(last[-1]) != last[-1]:
        verb = "list"
    elif last and verb == "create":
        nouns[-1] = singular(nouns[-1])
    return [verb, *(_without_repeats(nouns) or ["root"])]


def shortened(words: list[str], qualifiers: range) -> list[str]:
    """Abbreviated, then without the outermost qualifiers, then without prepositions, until the name is short enough.

    What follows the verb says what the operation acts on, so it stays even when the name is then longer.
    """

    def is_long() -> bool:
        return len("_".join(words)) > AIMED_LENGTH

    if is_long():
        words = [ABBREVIATIONS.get(word, word) for word in words]
    for _ in qualifiers:
        if is_long() and len(words) > _FEWEST_WORDS:
            words = words[: qualifiers.start] + words[qualifiers.start + 1 :]
    return [word for word in words if word not in NAME_PREPOSITIONS] if is_long() else words
