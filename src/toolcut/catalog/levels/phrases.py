"""What an operation's name, path and summary each say that it does."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from toolcut.common.casing import singular, split_words
from toolcut.common.placeholders import BRACED
from toolcut.conventions.effects import (
    COLLECTIONS,
    LEAD_INS,
    MORE_OFTEN_THINGS,
    NAME_LEAD_INS,
    NAME_NOISE,
    PARTS,
    SURE_VERBS,
    VERB_PARAMETERS,
    VERBS,
)
from toolcut.conventions.english import CLAUSE_OPENERS, CONJUNCTIONS, PATH_NOISE
from toolcut.conventions.harm import MESSAGES, RUNS, SECRETS
from toolcut.conventions.notation import regex
from toolcut.model.operation import Operation

_NAMESPACE = regex(r".*(?:[./:#]|_(?=[A-Z]))(?=.)")
_FILE_TYPE = regex(r"\.(?:json|xml|php|aspx?|cgi|do|html?)$")
_RUN_TOGETHER = regex(
    r"(delete|remove|purge|destroy|clear|reset|revoke|cancel|restore|reload|restart|send|create|update|close)"
    r"(?!ed|er|ing|able|lation|led|grid|st$|d[^aeo])([a-z]{3,})"
)
_MARKUP = regex(r"<[^<>]*>|\]\([^()]*\)|https?://\S+")
_SENTENCE_END = regex(r"[.!?](?:\s|$)|\n\s*\n")
_NEED = regex(r"(?i)\b(?:requir(?:es?|ed|ing)|need(?:s|ed)?|must|only|restricted to|(?:permission|scope)s?\W*:)")
_RIGHT = regex(r"(?i)permission|scope|\brole|privilege|\bright|access|token|auth|admin|owner|member|api.?key")
_RIGHT_IS_NEEDED = regex(r"(?i)\W*\S+ (?:permission|scope|role|access)s? (?:is |are )?(?:required|needed)")
_LETS_SOMEONE = regex(r"(?i)^(?:this \w+ )?(?:enables?|allows?) (?:\w+ ){1,4}?to ")
_SPELLINGS = {
    ("roll", "back"): "rollback",
    ("shut", "down"): "shutdown",
    ("power", "off"): "poweroff",
    ("fail", "over"): "failover",
    ("log", "in"): "login",
    ("log", "out"): "logout",
    ("sign", "in"): "signin",
    ("sign", "up"): "signup",
    ("sign", "out"): "signout",
    ("allow", "list"): "allowlist",
    ("white", "list"): "whitelist",
    ("top", "up"): "topup",
    ("open", "id"): "openid",
    ("key", "pair"): "keypair",
    ("gift", "card"): "giftcard",
    ("credit", "note"): "creditnote",
    ("shipping", "label"): "shippinglabel",
    ("pricing", "plan"): "pricingplan",
    ("billing", "plan"): "pricingplan",
    ("subscription", "plan"): "pricingplan",
    ("service", "level"): "servicelevel",
    ("shared", "link"): "sharedlink",
    ("private", "link"): "privatelink",
    ("safe", "list"): "safelist",
    ("git", "hook"): "githook",
    ("receive", "hook"): "githook",
    ("hang", "up"): "hangup",
    ("cash", "out"): "cashout",
}
_OF_A_THING = COLLECTIONS | PARTS
_PARTICLES = frozenset(second for _, second in _SPELLINGS)


class Phrase(NamedTuple):
    """A name or a sentence, taken apart. Its words are singular, which also turns `deletes` into `delete`."""

    words: tuple[str, ...] = ()
    lead: str = ""
    """The first word that says anything, whether or not it is a known verb."""
    verbs: frozenset[str] = frozenset()
    """The first verb, and those joined on by `and`, `or` or a comma."""
    subject: tuple[str, ...] = ()
    """The words before the phrase turns to circumstances: `create a note` of `create a note for an order`."""
    head: str = ""
    """The thing that it is about: `note` of `createOrderNote`."""


def own_name(operation: Operation) -> str:
    """The id without its namespace: `Disks_Delete`, `calendar.events.delete` and `GET_DeleteDisk` lead with delete."""
    name = operation.id or ""
    prefix = _NAMESPACE.match(name)
    return name[prefix.end() :] if prefix else name


def name_words(operation: Operation) -> list[str]:
    """The words of its own name, without the HTTP method that generators end a name with."""
    found = identifier_words(own_name(operation))
    if len(found) > 1 and found[-1] == operation.method.lower():
        return found[:-2] if found[-2] == "using" else found[:-1]
    return found


def identifier_words(name: str) -> list[str]:
    """The words of a name or of a path's segment, as written. `deleteuser` has two."""
    found = split_words(name)
    if found and (parts := _RUN_TOGETHER.fullmatch(found[0])):
        found[:1] = parts.groups()
    return _join_particles(found)


def name_phrase(operation: Operation) -> Phrase:
    found = name_words(operation)
    # `postUsersIdBan` was made from its route, and does not say that it posts anything.
    if found[:1] == ["post"] and operation.method == "POST":
        found = found[1:]
    own = _parse(tuple(found))
    if own.head:
        return own
    # In `Refunds_Create`, the namespace says what is created.
    namespace = (operation.id or "").removesuffix(own_name(operation)).rstrip("./:_")
    return _about(own, re.split(r"[./:]", namespace)[-1])


def path_segments(operation: Operation) -> tuple[str, ...]:
    """The parts of the route that are no placeholder. An action that a fixed query names comes last."""
    return _segments(operation.route)


@lru_cache(maxsize=64)
def _segments(route: str) -> tuple[str, ...]:
    path, *fixed = re.split(r"[?#&]", BRACED.sub("", route.rpartition(" ")[2]))
    path = _FILE_TYPE.sub("", path)
    for pair in fixed:
        key, _, value = pair.partition("=")
        if key.lower() in VERB_PARAMETERS or key == "X-Amz-Target":
            path += f"/{value}"
        elif key in SURE_VERBS and value != "false":
            path += f"/{key}"
    return tuple(part for part in re.split(r"[/.:]", path) if part and not PATH_NOISE.fullmatch(part))


def path_phrase(operation: Operation) -> Phrase:
    """What the last segment says. If that is only a verb, the one before it says to what."""
    *before, last = path_segments(operation) or ("",)
    found = identifier_words(last)
    own = _parse(tuple(found))
    if len(found) == 1 and found[0] != own.words[0]:
        # `/refunds` is a collection, and no verb.
        return own._replace(verbs=frozenset(), head=own.words[0])
    return _about(own, before[-1]) if before and not own.head else own


def _about(verb: Phrase, thing: str) -> Phrase:
    named = _parse(tuple(split_words(thing))).words
    return verb._replace(subject=named + verb.subject, head=named[-1]) if named else verb


@lru_cache(maxsize=8192)
def text_phrase(text: str) -> Phrase:
    """The first sentence that says what the call does, and not which permission its caller needs."""
    for sentence in _SENTENCE_END.split(_MARKUP.sub(" ", text[:400]).strip(), 3)[:3]:
        need = _NEED.search(sentence)
        if not need or not _RIGHT.search(sentence):
            return _parse_sentence(sentence)
        before = _parse_sentence(sentence[: need.start()])
        if before.lead in VERBS and not _RIGHT_IS_NEEDED.match(sentence):
            return before
    return Phrase()


def _parse_sentence(sentence: str) -> Phrase:
    found = split_words(_LETS_SOMEONE.sub("", sentence).replace(",", " or ").replace("/", " or "))
    return _parse(tuple(_join_particles(found[:30])), is_sentence=True)


def _join_particles(found: list[str]) -> list[str]:
    """The words, with `rolls back` and its like as one."""
    if _PARTICLES.isdisjoint(found):
        return found
    joined = found[:1]
    for word in found[1:]:
        if whole := _SPELLINGS.get((singular(joined[-1]), singular(word))):
            joined[-1] = whole
        else:
            joined.append(word)
    return joined


@lru_cache(maxsize=8192)
def _parse(written: tuple[str, ...], is_sentence: bool = False) -> Phrase:
    words = tuple(map(_base_form, written))
    lead_ins = LEAD_INS if is_sentence else NAME_LEAD_INS
    start = next((index for index, word in enumerate(words) if word not in lead_ins), 0)
    first = _first_verb(words, start)
    rest = range((start if first is None else first) + 1, len(words))
    # In `the list of administrators`, the subject goes on.
    ends = (index for index in rest if words[index] in CLAUSE_OPENERS and words[index - 1] not in _OF_A_THING)
    subject = words[start : next(ends, None)]
    verbs = set()
    if first is not None:
        verbs = {words[first], *_list_joined_verbs(words[first:])}
        # `Run the update` runs, whatever else it says.
        if words[start] in (VERBS if is_sentence else RUNS):
            verbs.add(words[start])
    things = [word for word in subject if word not in verbs and word not in NAME_NOISE and word not in CONJUNCTIONS]
    return Phrase(words, words[start] if words else "", frozenset(verbs), subject, things[-1] if things else "")


@lru_cache(maxsize=16384)
def _base_form(word: str) -> str:
    # `singular` is made for plain nouns: it leaves `sm` of `sms`, and `searche` of `searches`.
    if word in MESSAGES or word in SECRETS:
        return word
    return word[:-2] if word.endswith("ches") and word[:-2] in VERBS else singular(word)


def _list_joined_verbs(words: tuple[str, ...]) -> list[str]:
    """The verbs that follow an `and` or an `or`."""
    joined = (word for before, word in pairwise(words) if before in CONJUNCTIONS)
    return [word for word in joined if word in SURE_VERBS or word == "list"]


def _first_verb(words: tuple[str, ...], start: int) -> int | None:
    found = [
        index for index, word in enumerate(words) if word in VERBS and (index == start or word not in MORE_OFTEN_THINGS)
    ]
    # `releaseDelete` leads with a word that is no verb there.
    if len(found) > 1 and words[found[0]] not in SURE_VERBS and words[found[1]] in SURE_VERBS:
        return found[1]
    return found[0] if found else None
