"""Finding the action in a call that its protocol calls a read, such as `GET /sms/send`."""

from collections.abc import Sequence, Set
from itertools import chain, pairwise
from typing import NamedTuple

from toolcut.catalog.levels.evidence import summary_phrases
from toolcut.catalog.levels.phrases import Phrase, identifier_words, name_words, path_segments
from toolcut.common.casing import singular
from toolcut.conventions import harm
from toolcut.conventions.effects import (
    ACTIONS,
    ASKS,
    DETERMINERS,
    DRY_RUNS,
    FORCEFUL_ACTIONS,
    LEADING_ACTIONS,
    MAKES,
    MAYBE_ACTIONS,
    READ_JOBS,
    REPORTS,
    SENTENCE_ACTIONS,
    SIGN_IN_SEGMENTS,
)
from toolcut.conventions.english import CONJUNCTIONS, PREPOSITIONS
from toolcut.conventions.notation import regex
from toolcut.model.operation import Operation

_ANY_ACTION = ACTIONS | MAYBE_ACTIONS | MAKES
_BEFORE_STATE = PREPOSITIONS | ASKS - {"get"}
# A mailed link uses its token up, and OAuth's endpoint issues one.
_TOKEN_PATH = regex(r"(?i)/(?:(verify)/\{\w*token\}|oauth2?/(token))$")
_PLAINLY_READS = regex(r"(?i)(?:<p>)?\s*(?:get|list|return|retrieve|fetch|describe)s? (?!(?:\w+ ){0,2}(?:or|and) )")


class Action(NamedTuple):
    verb: str
    place: str


def find_action(operation: Operation, shared: Set[str]) -> Action | None:
    """The verb that makes this read a write, if it has one."""
    # Names and paths are not made singular: `updates` and `refunds` are lists.
    name = name_words(operation)
    last_two = path_segments(operation)[-2:] if operation.protocol == "http" else ()
    segments = [identifier_words(each) for each in last_two]
    if found := _TOKEN_PATH.search(operation.path):
        return Action(found[1] or found[2], "path")
    # Most reads end here, which spares taking their summary apart.
    if _ANY_ACTION.isdisjoint(chain(name, *segments)) and _PLAINLY_READS.match(
        operation.summary or operation.description
    ):
        return None
    summary, _ = summary_phrases(operation, shared)
    return _weigh_phrases(operation, name, segments, summary)


def _weigh_phrases(operation: Operation, name: list[str], segments: list[list[str]], summary: Phrase) -> Action | None:
    """The action that the summary tells of, or else the name, or else the path."""
    named = set(name).union(*segments)
    is_named_read = not ASKS.isdisjoint(name[:1] + name[-1:])
    # A collection's GET often has the summary of its POST.
    is_listing = summary.lead == "create" and "list" in name[:1] + name[-1:]
    if is_named_read:
        # `get_authorize` was made from the route, so a path that ends in the summary's verb still agrees with it.
        named = set(segments[-1]) if segments and len(segments[-1]) == 1 else set()
    if not is_listing and (verb := _summary_action(summary, named)):
        return Action(verb, "summary")
    if verb := _name_action(name, summary):
        return Action(verb, "name")
    if name and name[0] in ACTIONS and segments and segments[-1] == name[:1] and not _is_report(name, summary):
        return Action(name[0], "name")
    if name and (name[0] in DRY_RUNS or (is_named_read and name[-1] in REPORTS)):
        return None
    if verb := _path_action(operation, segments, summary, is_named_read):
        return Action(verb, "path")
    return None


def _summary_action(summary: Phrase, named: Set[str]) -> str | None:
    verb = summary.lead
    if verb not in _ANY_ACTION and verb not in SENTENCE_ACTIONS:
        return _joined_action(summary.subject) or _made_secret(summary.words)
    after = summary.words[summary.words.index(verb) + 1 :]
    if verb in MAKES:
        return _made_secret(summary.subject)
    if _is_way_to_read(summary):
        return None
    if after and after[0] in DETERMINERS:
        return verb
    if after and after[-1] in REPORTS and len(after) < 3 and verb not in named:
        return None
    # `Updates for a project` is a list.
    is_sure = verb in FORCEFUL_ACTIONS or (verb in ACTIONS and PREPOSITIONS.isdisjoint(after[:1]))
    return verb if is_sure or (verb in named and verb in _ANY_ACTION and REPORTS.isdisjoint(after[:2])) else None


def _is_way_to_read(summary: Phrase) -> bool:
    """Whether it says `Run a query`, or `Send a word to get its meaning`."""
    if summary.lead in ("run", "execute"):
        return summary.head in READ_JOBS and harm.QUERY_LANGUAGES.isdisjoint(summary.words)
    is_asking = not {("to", "receive"), ("to", "get")}.isdisjoint(pairwise(summary.words))
    return summary.lead == "send" and is_asking and harm.MESSAGES.isdisjoint(summary.words)


def _name_action(name: list[str], summary: Phrase) -> str | None:
    if not name:
        return None
    if verb := _joined_action(name) or _made_secret(name):
        return verb
    first, last = name[0], name[-1]
    if _is_way_to_read(summary):
        return None
    if summary.lead in ASKS:
        # The summary of a purge may well begin with what it returns.
        return first if first in FORCEFUL_ACTIONS and not _is_report(name, summary) else None
    if first in ASKS or last in ASKS:
        return None
    if singular(last) in REPORTS:
        return first if first in ACTIONS and (not summary.words or first in harm.ERASES) else None
    if first in ACTIONS or (first in LEADING_ACTIONS and len(name) > 1 and not summary.words):
        return first
    return _find_later_action(name)


def _find_later_action(name: list[str]) -> str | None:
    """A verb that follows a namespace, as in `filestation_delete`. In `daysToSell` nothing is sold."""
    return next((word for before, word in pairwise(name) if word in ACTIONS and before not in _BEFORE_STATE), None)


def _path_action(operation: Operation, segments: list[list[str]], summary: Phrase, is_named_read: bool) -> str | None:
    if not segments or not segments[-1]:
        return None
    last = segments[-1]
    if _is_sure_action(operation, last) and not _is_report(last, summary):
        return last[0]
    if summary.lead in ASKS or (is_named_read and summary.words):
        return None
    if verb := _name_action(last, summary) or _made_secret([word for each in segments for word in each]):
        return verb
    # `/delete/all` acts, and `/delete/status` does not.
    if len(segments[0]) == 1 and segments[0][0] in FORCEFUL_ACTIONS and singular(last[-1]) not in REPORTS:
        return segments[0][0]
    # `/servers/{id}/start` acts, and `/transfer/{id}` fetches a transfer.
    stands_alone = len(last) == 1 and not operation.path.endswith("}") and not is_named_read
    return last[0] if stands_alone and last[0] in MAYBE_ACTIONS and summary.head not in REPORTS else None


def _is_sure_action(operation: Operation, segment: list[str]) -> bool:
    """Whether a path's last segment is one word that can hardly name a thing to fetch."""
    signs_in = segment[0] in SIGN_IN_SEGMENTS and not operation.path.endswith("}")
    return len(segment) == 1 and (segment[0] in FORCEFUL_ACTIONS or signs_in)


def _is_report(name: list[str], summary: Phrase) -> bool:
    """Whether a call that is named for an action says that it only tells about that action."""
    asks = summary.lead in ASKS and (summary.head in REPORTS or not {"whether", "if", "list"}.isdisjoint(summary.words))
    return asks or singular(name[-1]) in REPORTS


def _joined_action(words: Sequence[str]) -> str | None:
    """The second verb of `getOrCreateUser`, or of `Get the cart or create one`."""
    if not words or words[0] not in ASKS:
        return None
    # Further on, `and` joins nouns as often: `Get the id and delete time`.
    pairs = enumerate(pairwise(words[1:5]))
    joined = (word for index, (before, word) in pairs if before == "or" or (index == 0 and before in CONJUNCTIONS))
    return next((word for word in joined if word in ACTIONS), None)


def _made_secret(words: Sequence[str]) -> str | None:
    """The verb of `generateKey` or `/token/generate`."""
    if not words or words[0] in ASKS - MAKES or words[-1] in ASKS:
        return None
    verb = words[0] if words[0] in MAKES else "generate" if "generate" in words else None
    things = set(map(singular, words))
    return verb if things & harm.SECRETS or things & {"key", "keypair"} else None
