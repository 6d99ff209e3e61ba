"""How much harm an operation can do, inferred from its name, path and summary. Inference leans to caution."""

import dataclasses
import re
from itertools import dropwhile
from operator import itemgetter

from toolcut.catalog.phrases import Phrase, name_phrase, own_name, path_end, path_phrase, summary_phrase
from toolcut.common.casing import split_words
from toolcut.conventions import harm
from toolcut.conventions.harm import WRITE_METHODS
from toolcut.conventions.verbs import PATH_READ_VERBS, READ_VERBS
from toolcut.model.operation import Operation
from toolcut.model.tool import CHANGE, IRREVERSIBLE, READ, SENSITIVE

_APPROVAL_FLAGS = ("x-agent-requires-approval", "x-openai-isConsequential")
_FOREVER = re.compile(r"(?:cannot|can not|can't) be (?:undone|reversed)|irreversibl|permanently (?:delet|remov)")


def infer_level(operation: Operation) -> tuple[int, str]:
    """The level, and the reason for it. Never reads the operation's inputs, which would be slow."""
    level, reason = _of_read(operation) if operation.read_only else _of_write(operation)
    # An operation from a .graphql file has whatever name its author chose, so the fields that it calls count too.
    for name in operation.called_fields:
        called = dataclasses.replace(operation, id=name, route=name, summary="", description="", called_fields=())
        level, reason = max((level, reason), infer_level(called), key=itemgetter(0))
    if level < SENSITIVE and operation.extensions:
        for flag in _APPROVAL_FLAGS:
            if operation.extensions.get(flag) is True:
                return SENSITIVE, f"the description sets {flag}"
    return level, reason


def _of_read(operation: Operation) -> tuple[int, str]:
    # Not made singular: `updates` and `refunds` are lists.
    verb, *rest = split_words(own_name(operation) or path_end(operation)[1]) or [""]
    if operation.method in ("HEAD", "OPTIONS") or not _is_action(operation, verb, rest):
        return READ, "it only reads"
    level, reason = _level_of_harm(operation)
    return level, f"its name says '{verb}', so it is no read" if level == CHANGE else reason


def _is_action(operation: Operation, verb: str, rest: list[str]) -> bool:
    if verb in harm.ACTIONS:
        said = summary_phrase(operation)
        # The summary of a purge may well begin with what it returns.
        is_erasing = verb in harm.ERASES and bool(rest) and "status" not in rest
        return is_erasing or not (said.verbs & READ_VERBS or "check" in said.verbs)
    return verb in harm.MAYBE_ACTIONS and summary_phrase(operation).words[:1] == (verb,)


def _of_write(operation: Operation) -> tuple[int, str]:
    # An RPC method's name is its whole path, and its summary often only repeats that, so the two are not two witnesses.
    may_read = operation.protocol == "http" and operation.method not in WRITE_METHODS
    if may_read and _path_says_read(operation) and _summary_says_read(operation):
        return READ, "both its path and its summary say that it only reads"
    return _level_of_harm(operation)


def _path_says_read(operation: Operation) -> bool:
    words = split_words(path_end(operation)[1])
    if not words or path_phrase(operation).verbs - READ_VERBS or harm.NOT_ONLY_READ.intersection(words):
        return False
    # The verb may follow a namespace, as in `eth_getBalance`, or come last, as in `productList`.
    return not PATH_READ_VERBS.isdisjoint((*words[:2], words[-1])) or "/search/" in operation.path


def _summary_says_read(operation: Operation) -> bool:
    said, name = summary_phrase(operation), name_phrase(operation)
    words = list(dropwhile(harm.LEAD_INS.__contains__, said.words))
    # A bare `Query` does not say whether the query may write.
    if not words or words == ["query"] or not (words[0] in READ_VERBS or words[-1] == "search"):
        return False
    every_word = {*said.words, *name.words}
    return not (
        said.verbs - READ_VERBS
        or name.verbs & (harm.ACTIONS | harm.MAYBE_ACTIONS)
        or every_word & (harm.NOT_ONLY_READ | harm.ERASES)
    )


def _level_of_harm(operation: Operation) -> tuple[int, str]:
    """The level of an operation that is taken to write."""
    said, name = summary_phrase(operation), name_phrase(operation)
    unlinks = _undoes_link(operation, said) or (not said.verbs & harm.ERASES and _undoes_link(operation, name))
    if operation.method == "DELETE" and not unlinks:
        return IRREVERSIBLE, "DELETE cannot be undone"
    if _FOREVER.search(operation.description.lower()):
        return IRREVERSIBLE, "its description says that it cannot be undone"
    end = path_phrase(operation)
    verbs, subject = name.verbs | said.verbs | end.verbs, {*name.subject, *end.subject, *said.subject}
    if unlinks and not subject & harm.MONEY - {"subscription"}:
        return CHANGE, "it undoes a link between two things that both remain"
    if not unlinks and (found := verbs & harm.DESTROYS or subject & harm.ERASES):
        return IRREVERSIBLE, f"'{min(found)}' cannot be undone"
    only_fetches = verbs <= READ_VERBS and (name.verbs | end.verbs) & PATH_READ_VERBS
    if only_fetches and operation.method not in WRITE_METHODS and not subject & harm.NOT_ONLY_READ:
        return CHANGE, "it may only read, but its path and its summary do not both say so"
    is_creating = bool(verbs & harm.CREATES) or (operation.method == "POST" and not verbs)
    return _sensitivity(verbs, subject, is_creating) or (CHANGE, "a write that nobody has reviewed")


def _sensitivity(verbs: frozenset[str], subject: set[str], is_creating: bool) -> tuple[int, str] | None:
    sent = subject & harm.MESSAGES if is_creating and not subject & harm.UNSENT else set()
    keys = subject & {"key", "secret"} if subject & harm.KEY_KINDS else set()
    for found, effect in (
        (verbs & harm.PAYS or subject & harm.MONEY, "move money"),
        (verbs & harm.SENDS or sent, "send a message"),
        (verbs & harm.GRANTS or subject & harm.ACCESS or keys, "grant access"),
    ):
        if found:
            return SENSITIVE, f"it says '{min(found)}', so it may {effect}"
    return None


def _undoes_link(operation: Operation, said: Phrase) -> bool:
    if said.verbs != {"remove"}:
        return bool(said.verbs) and said.verbs <= harm.UNLINKS
    if "from" in said.words:
        return said.subject[-1] in harm.LINKS or said.words[-1] in harm.GATHERINGS
    # `DELETE /labels/{id}` removes the label itself, however its summary puts it.
    has_other_end = operation.protocol != "http" or "{" in operation.path.rpartition("/")[0]
    return has_other_end and said.subject[-1] in harm.LINKS
